/* queues.c - the tree of queues in each pool, as coppice status shows it */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/util/text.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define BAR_WIDTH 12

enum {
	NAME,
	GUARANTEE,
	USED,
	BORROWED,
	WAITING,
	CEILING,
	BAR,
	NOTE,
	COLUMNS
};

/* # is use within the guarantee, + is borrowed, - is guaranteed but idle. */
static cop_formatted_t _bar(json_object *queue, const char *resource,
			    double total)
{
	double used = cop_json_get_amount(queue, "used", resource);
	double guaranteed = cop_json_get_amount(queue, "guaranteed", resource);
	double cell = total > 0 ? total / BAR_WIDTH : INFINITY;
	int filled = ceil(used / cell), owned = ceil(guaranteed / cell);
	cop_formatted_t bar = { "" };

	if (used > guaranteed && owned == filled)
		owned--;
	for (int i = 0; i < BAR_WIDTH; i++) {
		if (i < filled)
			bar.text[i] = i < owned ? '#' : '+';
		else
			bar.text[i] = i < owned ? '-' : '.';
	}
	return bar;
}

/* RET a new string, or NULL */
static char *_notes(json_object *queue)
{
	static const char *const flags[] = { "protected", "express", "route" };
	const char *state = cop_json_get_text(queue, "state");
	char *notes = NULL;

	if (strcmp(state, "UP") != 0)
		cop_list_add(&notes, "%s", state);
	for (size_t i = 0; i < COP_COUNT(flags); i++)
		if (cop_json_get_bool(queue, flags[i]))
			cop_list_add(&notes, "%s", flags[i]);
	return notes;
}

static void _add_queue(struct libscols_table *table, json_object *queue,
		       const char *name, const char *resource, double total)
{
	static const char *const keys[] = {
		[GUARANTEE] = "guaranteed", [USED] = "used",
		[BORROWED] = "borrowed",    [WAITING] = "pending",
		[CEILING] = "max",
	};
	bool borrows = cop_json_get_amount(queue, "borrowed", resource) > 0;
	cop_formatted_t figures[COLUMNS];
	char *notes = _notes(queue);
	const char *cells[COLUMNS] = { [NAME] = name, [NOTE] = notes };

	for (int column = GUARANTEE; column <= CEILING; column++) {
		figures[column] =
			cop_brief_field(queue, keys[column], resource);
		cells[column] = cop_json_get(queue, keys[column]) ?
					figures[column].text :
					"-";
	}
	figures[BAR] = _bar(queue, resource, total);
	if (cop_json_get(queue, "used"))
		cells[BAR] = figures[BAR].text;
	scols_cell_set_color(
		scols_line_get_cell(cop_table_add(table, cells), BAR),
		borrows ? "brown" : "green");
	free(notes);
}

static void _print_table(json_object *pool, const char *resource)
{
	static const cop_heading_t headings[COLUMNS + 1] = {
		{ "QUEUE", 0 },
		{ "GUARANTEE", SCOLS_FL_RIGHT },
		{ "USED", SCOLS_FL_RIGHT },
		{ "BORROWED", SCOLS_FL_RIGHT },
		{ "WAITING", SCOLS_FL_RIGHT },
		{ "CEILING", SCOLS_FL_RIGHT },
		{ "USE", 0 },
		{ "NOTE", 0 },
	};
	struct libscols_table *table = cop_table_create(headings);
	cop_map_t depths = { 0 };

	COP_JSON_EACH (queue, cop_json_get(pool, "queues")) {
		char *name = cop_indented_name(queue, &depths);

		_add_queue(table, queue, name, resource,
			   cop_json_get_amount(pool, "total", resource));
		free(name);
	}
	if (!isatty(STDOUT_FILENO) ||
	    cop_table_width(table) > cop_screen_width())
		scols_column_set_flags(scols_table_get_column(table, BAR),
				       SCOLS_FL_HIDDEN);
	cop_table_print_named(table);
	scols_unref_table(table);
	cop_map_free(&depths, NULL);
}

/* RET what the jobs hold of the nodes that make up the pool's size */
static double _used_inside(json_object *pool, const char *resource)
{
	return cop_json_get_amount(pool, "used", resource) -
	       cop_json_get_amount(pool, "used_outside", resource);
}

static void _print_title(json_object *pool, const char *resource)
{
	const char *name = cop_json_get_text(pool, "name");
	double total = cop_json_get_amount(pool, "total", resource);
	double used = fmin(_used_inside(pool, resource), total);

	putchar('\n');
	if (total <= 0 && cop_json_get_amount(pool, "idle_used", resource) > 0)
		cop_say("", "Pool %s, %s: none to share; idle jobs use %s",
			name, resource,
			cop_brief_field(pool, "idle_used", resource).text);
	else if (cop_json_get_amount(pool, "idle_used", resource) > 0)
		cop_say("", "Pool %s, %s: %s of %s in use, and %s by idle jobs",
			name, resource, cop_brief_amount(resource, used).text,
			cop_brief_amount(resource, total).text,
			cop_brief_field(pool, "idle_used", resource).text);
	else if (cop_json_get(pool, "used"))
		cop_say("", "Pool %s, %s: %s of %s in use", name, resource,
			cop_brief_amount(resource, used).text,
			cop_brief_amount(resource, total).text);
	else
		cop_say("", "Pool %s, %s: %s in all", name, resource,
			cop_brief_amount(resource, total).text);
}

/* Says why the column USED does not add up to the figure in the title. */
static void _print_differences(json_object *pool, const char *resource)
{
	double outside = cop_json_get_amount(pool, "used_outside", resource);
	double excess = _used_inside(pool, resource) -
			cop_json_get_amount(pool, "total", resource);
	double unqueued = cop_json_get_amount(pool, "unqueued", resource);

	if (outside > 0)
		cop_say("",
			"USED includes %s more on nodes that are drained, not responding, reserved or no longer in the pool.",
			cop_brief_amount(resource, outside).text);
	if (excess > 0 &&
	    !strcmp(cop_json_get_text(pool, "charge"), "NodeShare"))
		cop_say("",
			"USED includes %s more than the pool has, as jobs on one node can be charged more than it has.",
			cop_brief_amount(resource, excess).text);
	else if (excess > 0)
		cop_say("",
			"USED includes %s more than the pool has: it is oversubscribed, or has shrunk under running jobs.",
			cop_brief_amount(resource, excess).text);
	if (unqueued > 0)
		cop_say("", "Jobs that no queue takes use %s.",
			cop_brief_amount(resource, unqueued).text);
}

static void _print_own_nodes(json_object *queue, const char *resource)
{
	const char *name = cop_json_get_text(queue, "name");
	double own = cop_json_get_amount(queue, "own_total", resource);
	double used = cop_json_get_amount(queue, "own_used", resource);
	double guest = cop_json_get_amount(queue, "guest_used", resource);

	if (used > own)
		cop_say("",
			"%s also uses %s on its own nodes, where only %s is usable now.",
			name, cop_brief_amount(resource, used).text,
			cop_brief_amount(resource, own).text);
	else if (own > 0)
		cop_say("", "%s also uses %s of %s on its own nodes.", name,
			cop_brief_amount(resource, used).text,
			cop_brief_amount(resource, own).text);
	if (guest > 0 && cop_json_get_bool(queue, "leaf"))
		cop_say("", "%s also uses %s on other queues' own nodes.", name,
			cop_brief_amount(resource, guest).text);
}

/* A line for each leaf with waiting jobs: "2 QueueUserLimit, 1 Resources" */
static void _print_waiting(json_object *pool)
{
	bool first = true;

	COP_JSON_EACH (queue, cop_json_get(pool, "queues")) {
		json_object *waiting =
			cop_json_get(cop_json_get(queue, "jobs"), "waiting");
		char *reasons = NULL;

		if (!cop_json_get_bool(queue, "leaf") ||
		    !cop_json_next_key(waiting, NULL))
			continue;
		COP_JSON_EACH_KEY (reason, waiting)
			cop_list_add(&reasons, "%.0f %s",
				     cop_json_get_number(waiting, reason),
				     reason);
		if (first)
			printf("\nJobs waiting in pool %s\n",
			       cop_json_get_text(pool, "name"));
		first = false;
		cop_say("  ", "%s: %s", cop_json_get_text(queue, "name"),
			reasons);
		free(reasons);
	}
}

static void _print_pool(json_object *pool, const cop_detail_t *detail)
{
	json_object *total = cop_json_get(pool, "total");

	if (!cop_json_next_key(total, NULL)) {
		putchar('\n');
		cop_say("", "Pool %s has no usable node to share.",
			cop_json_get_text(pool, "name"));
	}
	COP_JSON_EACH_KEY (resource, total) {
		if (!cop_detail_shows(detail, pool, resource))
			continue;
		_print_title(pool, resource);
		_print_table(pool, resource);
		_print_differences(pool, resource);
		COP_JSON_EACH (queue, cop_json_get(pool, "queues"))
			_print_own_nodes(queue, resource);
		cop_print_teams(pool, resource, detail);
		cop_print_borrowers(pool, resource, detail);
	}
	cop_print_share_rules(pool);
	_print_waiting(pool);
}

extern void cop_print_pools(json_object *status, const cop_detail_t *detail)
{
	bool any = false;

	COP_JSON_EACH (pool, cop_json_get(status, "pools")) {
		if (!cop_json_count(cop_json_get(pool, "queues")))
			continue;
		_print_pool(pool, detail);
		any = true;
	}
	if (any)
		return;
	putchar('\n');
	cop_say("", "No queue to show: no such job or node is in view.");
}
