/* teams.c - standing and users' parts, as coppice status shows them */
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define DEFAULT_USERS 15

static const char *const standings[] = { "guaranteed", "borrowed", "idle" };

/* There is no line for a queue whose jobs are all guaranteed. */
static void _print_standing(json_object *queue, const char *resource)
{
	json_object *use = cop_json_get(queue, "standing");
	char *list = NULL;

	if (cop_json_get_amount(use, "borrowed", resource) <= 0 &&
	    cop_json_get_amount(use, "idle", resource) <= 0)
		return;
	for (size_t i = 0; i < COP_COUNT(standings); i++)
		if (cop_json_get_amount(use, standings[i], resource) > 0)
			cop_list_add(
				&list, "%s %s",
				cop_brief_field(use, standings[i], resource)
					.text,
				standings[i]);
	cop_say("", "The jobs of %s, by standing: %s.",
		cop_json_get_text(queue, "name"), list);
	free(list);
}

/* Those above their part come first, so that a short list has them. */
static void _list_users(json_object *queue, const char *resource, bool above,
			size_t *room, char **list)
{
	double part = cop_json_get_amount(queue, "user_part", resource);

	COP_JSON_EACH (user, cop_json_get(queue, "users")) {
		if (!*room || (cop_json_get_amount(user, "used", resource) >
			       part) != above)
			continue;
		cop_list_add(list, "%s %s%s", cop_json_get_text(user, "name"),
			     cop_brief_field(user, "used", resource).text,
			     cop_json_get_bool(user, "waits") ? " (waits)" :
								"");
		--*room;
	}
}

static void _print_users(json_object *queue, const char *resource, bool all)
{
	size_t count = cop_json_count(cop_json_get(queue, "users"));
	size_t room = all ? count : DEFAULT_USERS;
	char *list = NULL;

	_list_users(queue, resource, true, &room, &list);
	_list_users(queue, resource, false, &room, &list);
	if (!all && count > DEFAULT_USERS)
		cop_list_add(&list, "and %zu more", count - DEFAULT_USERS);
	if (list)
		cop_say("", "A user's equal part of %s is %s: %s.",
			cop_json_get_text(queue, "name"),
			cop_brief_field(queue, "user_part", resource).text,
			list);
	free(list);
}

extern void cop_print_teams(json_object *pool, const char *resource,
			    const cop_detail_t *detail)
{
	COP_JSON_EACH (queue, cop_json_get(pool, "queues")) {
		if (!cop_json_get_bool(queue, "leaf"))
			continue;
		_print_standing(queue, resource);
		_print_users(queue, resource, detail->all);
	}
}

extern void cop_print_running(json_object *status)
{
	json_object *jobs = cop_json_get(status, "running");
	double more = cop_json_get_number(status, "more_running");

	if (cop_json_count(jobs))
		printf("\nRunning jobs, by standing\n");
	for (size_t i = 0; i < COP_COUNT(standings); i++) {
		char *list = NULL;

		COP_JSON_EACH (job, jobs)
			if (!strcmp(cop_json_get_text(job, "standing"),
				    standings[i]))
				cop_list_add(
					&list, "%.0f%s",
					cop_json_get_number(job, "job"),
					cop_json_get_bool(job, "suspended") ?
						" (suspended)" :
						"");
		if (list)
			cop_say("  ", "%s: %s", standings[i], list);
		free(list);
	}
	if (more)
		printf("... and %.0f more; AdminComment has each job's.\n",
		       more);
}
