/* lists.c - the limits and the claims, as coppice status shows them */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define DEFAULT_COUNT 15

/* RET the largest part of a maximum that is in use; -1 if it binds no job */
static double _fullness(json_object *limit)
{
	double fullness = -1;

	COP_JSON_EACH_KEY (resource, cop_json_get(limit, "used")) {
		double max = cop_json_get_amount(limit, "max", resource);
		double used = cop_json_get_amount(limit, "used", resource);

		fullness = fmax(fullness, max > 0 ? used / max : 1);
	}
	return fullness;
}

static int _fuller_first(const void *a, const void *b)
{
	double x = _fullness(*(json_object *const *) a);
	double y = _fullness(*(json_object *const *) b);

	return (x < y) - (x > y);
}

/* RET a new string: "user alice in physics on gpu" */
static char *_whose(json_object *limit)
{
	const char *entity = cop_json_get_text(limit, "entity");
	const char *name = cop_json_get_text(limit, "name");
	const char *queue = cop_json_get_text(limit, "queue");
	const char *place = cop_json_get_text(limit, "partition");
	bool each = !strcmp(name, "*");

	if (!*place)
		place = cop_json_get_text(limit, "pool");
	return cop_format("%s%s%s%s%s%s%s", each ? "each" : entity,
			  *name ? " " : "", each ? entity : name,
			  *queue ? " in " : "", queue, *place ? " on " : "",
			  place);
}

static void _add_amount(struct libscols_table *table, json_object *limit,
			const char *resource, cop_formatted_t max)
{
	char *whose = _whose(limit);
	cop_formatted_t used = cop_brief_field(limit, "used", resource);
	const char *cells[] = {
		cop_json_get_text(limit, "kind"),
		whose,
		resource,
		cop_json_get(limit, "used") ? used.text : "-",
		max.text,
		cop_json_get_text(limit, "line"),
	};

	cop_table_add(table, cells);
	free(whose);
}

static void _add_limit(struct libscols_table *table, json_object *limit)
{
	json_object *percent = cop_json_get(limit, "max_percent");

	COP_JSON_EACH_KEY (resource, cop_json_get(limit, "max"))
		_add_amount(table, limit, resource,
			    cop_brief_field(limit, "max", resource));
	COP_JSON_EACH_KEY (resource, percent) {
		double part = cop_json_get_number(percent, resource) / 100;

		_add_amount(table, limit, resource, cop_format_percent(part));
	}
}

/* RET how many of the array to show */
static size_t _shown(json_object *array, const cop_detail_t *detail)
{
	size_t count = cop_json_count(array);

	return detail->all ? count : COP_MIN(count, DEFAULT_COUNT);
}

static void _say_rest(json_object *array, size_t shown)
{
	if (shown < cop_json_count(array))
		printf("... and %zu more; --all shows them.\n",
		       cop_json_count(array) - shown);
}

extern void cop_print_limits(json_object *status, const cop_detail_t *detail)
{
	static const cop_heading_t headings[] = {
		{ "LIMIT", 0 },
		{ "FOR", SCOLS_FL_WRAP },
		{ "RESOURCE", 0 },
		{ "USED", SCOLS_FL_RIGHT },
		{ "MAX", SCOLS_FL_RIGHT },
		{ "LINE", 0 },
		{ 0 },
	};
	json_object *limits = cop_json_get(status, "limits");
	size_t shown = _shown(limits, detail);
	struct libscols_table *table;

	if (!shown)
		return;
	if (shown < cop_json_count(limits))
		json_object_array_sort(limits, _fuller_first);
	putchar('\n');
	table = cop_table_create(headings);
	for (size_t i = 0; i < shown; i++)
		_add_limit(table, cop_json_at(limits, i));
	cop_table_finish(table);
	_say_rest(limits, shown);
}

extern void cop_print_claims(json_object *status, const cop_detail_t *detail)
{
	json_object *claims = cop_json_get(status, "claims");
	size_t shown = _shown(claims, detail);

	if (shown)
		printf("\nClaims\n");
	for (size_t i = 0; i < shown; i++) {
		json_object *claim = cop_json_at(claims, i);

		cop_say("  ", "job %.0f of %s in %s, for %s: %s",
			cop_json_get_number(claim, "job"),
			cop_json_get_text(claim, "user"),
			cop_json_get_text(claim, "queue"),
			cop_format_duration(
				cop_json_get_number(claim, "waited"))
				.text,
			cop_json_get_text(claim, "text"));
	}
	_say_rest(claims, shown);
}
