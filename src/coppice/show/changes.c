/* changes.c - a plan as tables, with what differs from the status */
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define FIGURES 6

/* One pool, before and after */
typedef struct {
	json_object *before, *after;
	cop_map_t old, planned; /* queues by name */
	bool complete; /* the status has guarantees, so it lists all queues */
} pool_diff_t;

static void _index(cop_map_t *map, json_object *pool)
{
	COP_JSON_EACH (queue, cop_json_get(pool, "queues"))
		cop_map_set_name(map, cop_json_get_text(queue, "name"), queue);
}

/* RET a new string: 40, or 25->40 */
static char *_figure(json_object *old, json_object *queue, const char *key,
		     const char *resource)
{
	cop_formatted_t was = cop_brief_field(old, key, resource);
	cop_formatted_t is = cop_brief_field(queue, key, resource);

	if (!cop_json_get(cop_json_get(old, key), resource) ||
	    !strcmp(was.text, is.text))
		return cop_strdup(is.text);
	return cop_format("%s->%s", was.text, is.text);
}

/* RET whether the queue changes in that resource */
static bool _add_queue(struct libscols_table *table, json_object *old,
		       json_object *queue, char *name, const char *resource)
{
	static const char *const keys[FIGURES] = {
		"guaranteed", "max", "used", "pending", "target", "reclaim",
	};
	char *cells[1 + FIGURES] = { name };
	bool changes = false;

	for (int i = 0; i < FIGURES; i++) {
		cells[1 + i] = _figure(old, queue, keys[i], resource);
		changes |= strstr(cells[1 + i], "->") != NULL;
	}
	cop_table_add(table, (const char *const *) cells);
	for (int i = 0; i <= FIGURES; i++)
		free(cells[i]);
	return changes;
}

/*
 * Print the resource's table if it is asked for, or if it has the pool's first
 * change. changed says whether an earlier resource had one.
 * RET whether this resource has a change
 */
static bool _print_table(const pool_diff_t *diff, const char *resource,
			 const cop_detail_t *detail, bool changed)
{
	static const cop_heading_t headings[] = {
		{ "QUEUE", 0 },
		{ "GUARANTEE", SCOLS_FL_RIGHT },
		{ "CEILING", SCOLS_FL_RIGHT },
		{ "USED", SCOLS_FL_RIGHT },
		{ "WAITING", SCOLS_FL_RIGHT },
		{ "TARGET", SCOLS_FL_RIGHT },
		{ "RECLAIM", SCOLS_FL_RIGHT },
		{ 0 },
	};
	struct libscols_table *table = cop_table_create(headings);
	double total = cop_json_get_amount(diff->after, "total", resource);
	cop_map_t depths = { 0 };
	bool changes = false;

	COP_JSON_EACH (queue, cop_json_get(diff->after, "queues")) {
		json_object *old = cop_map_get_name(
			&diff->old, cop_json_get_text(queue, "name"));

		changes |=
			_add_queue(table, old, queue,
				   cop_indented_name(queue, &depths), resource);
	}
	cop_map_free(&depths, NULL);
	if (cop_detail_shows(detail, diff->after, resource) ||
	    (changes && !changed && !detail->resource)) {
		cop_say("", "Pool %s, %s: %s in all",
			cop_json_get_text(diff->after, "name"), resource,
			cop_brief_amount(resource, total).text);
		cop_table_print_named(table);
		putchar('\n');
	}
	scols_unref_table(table);
	return changes;
}

static void _list_team_changes(json_object *old, json_object *queue,
			       char **text)
{
	const char *share = cop_json_get_text(queue, "user_share");
	bool within = cop_json_get_bool(queue, "preempt_within");
	json_object *most = cop_json_get(queue, "max_preemptions");

	if (strcmp(cop_json_get_text(old, "user_share"), share) != 0)
		cop_list_add(text, "gets UserShare=%s", share);
	if (cop_json_get_bool(old, "preempt_within") != within)
		cop_list_add(text, "gets PreemptWithin=%s",
			     within ? "YES" : "NO");
	if (!json_object_equal(cop_json_get(old, "max_preemptions"), most))
		cop_list_add(text, "gets MaxPreemptions=%s",
			     most ? json_object_get_string(most) : "UNLIMITED");
}

/* RET a new string that says how the queue changes but for figures, or NULL */
static char *_other_changes(const pool_diff_t *diff, json_object *queue)
{
	json_object *old =
		cop_map_get_name(&diff->old, cop_json_get_text(queue, "name"));
	bool protected = cop_json_get_bool(queue, "protected");
	const char *state = cop_json_get_text(queue, "state");
	char *text = NULL;

	if (!old)
		return diff->complete ? cop_strdup("is added") : NULL;
	if (cop_json_get(old, "protected") &&
	    cop_json_get_bool(old, "protected") != protected)
		cop_list_add(&text, protected ? "becomes protected" :
						"loses its protection");
	if (cop_json_get(old, "state") &&
	    strcmp(cop_json_get_text(old, "state"), state) != 0)
		cop_list_add(&text, "becomes %s", state);
	if (cop_json_get(old, "user_share"))
		_list_team_changes(old, queue, &text);
	return text;
}

/* RET whether there was anything to say */
static bool _print_other_changes(const pool_diff_t *diff)
{
	const char *pool = cop_json_get_text(diff->after, "name");
	bool any = false;

	COP_JSON_EACH (queue, cop_json_get(diff->after, "queues")) {
		char *text = _other_changes(diff, queue);

		if (text)
			cop_say("", "In pool %s, %s %s.", pool,
				cop_json_get_text(queue, "name"), text);
		any |= text != NULL;
		free(text);
	}
	COP_JSON_EACH (old, cop_json_get(diff->before, "queues")) {
		const char *name = cop_json_get_text(old, "name");

		if (cop_map_get_name(&diff->planned, name))
			continue;
		cop_say("", "In pool %s, %s is gone.", pool, name);
		any = true;
	}
	if (any)
		putchar('\n');
	return any;
}

/* RET whether anything changes */
static bool _print_pool(pool_diff_t *diff, const cop_detail_t *detail)
{
	bool changed = false;

	_index(&diff->old, diff->before);
	_index(&diff->planned, diff->after);
	COP_JSON_EACH_KEY (resource, cop_json_get(diff->after, "total"))
		changed |= _print_table(diff, resource, detail, changed);
	changed |= _print_other_changes(diff);
	cop_map_free(&diff->old, NULL);
	cop_map_free(&diff->planned, NULL);
	return changed;
}

/* The plan has the pools in the order of the status. */
extern void cop_print_plan(json_object *status, json_object *plan,
			   const cop_detail_t *detail)
{
	json_object *pools = cop_json_get(status, "pools");
	const char *was = cop_json_get_text(status, "mode");
	const char *mode = cop_json_get_text(plan, "mode");
	bool changed = false, complete = true;

	for (size_t i = 0; i < cop_json_count(pools); i++) {
		pool_diff_t diff = {
			.before = cop_json_at(pools, i),
			.after = cop_json_at(cop_json_get(plan, "pools"), i),
		};

		diff.complete = cop_json_get(
			cop_json_at(cop_json_get(diff.before, "queues"), 0),
			"guaranteed");
		complete &= diff.complete;
		changed |= _print_pool(&diff, detail);
	}
	if (*was && strcmp(was, mode) != 0)
		cop_say("", "Mode changes from %s to %s.", was, mode);
	if (changed)
		cop_say("",
			"A->B is a change from the status. RECLAIM is what one round would take.");
	else if (complete)
		cop_say("",
			"No queue's share changes. RECLAIM is what one round would take.");
	else
		cop_say("", "RECLAIM is what one round would take.");
}
