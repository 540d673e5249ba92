/* between.c - Share windows, past borrowing and node share, for people */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/common/util/memory.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define DEFAULT_BORROWERS 15

static int _compare_factors(const void *a, const void *b, void *resource)
{
	double x = cop_json_get_amount(*(json_object *const *) a,
				       "weight_factor", resource);
	double y = cop_json_get_amount(*(json_object *const *) b,
				       "weight_factor", resource);

	return (x > y) - (x < y);
}

extern char *cop_share_window_text(json_object *holder)
{
	json_object *window = cop_json_get(holder, "share_window");
	time_t until = cop_json_get_number(window, "until");
	char end[64] = "";
	struct tm fields;

	if (!window)
		return NULL;
	if (until && localtime_r(&until, &fields))
		strftime(end, sizeof(end), ", until %Y-%m-%d %H:%M", &fields);
	return cop_format("the Share for When=%s%s (%s)",
			  cop_json_get_text(window, "when"), end,
			  cop_json_get_text(window, "line"));
}

extern void cop_print_borrowers(json_object *pool, const char *resource,
				const cop_detail_t *detail)
{
	cop_vec_t queues = { 0 };
	char *list = NULL;
	size_t shown;

	COP_JSON_EACH (queue, cop_json_get(pool, "queues"))
		if (cop_json_get_amount(queue, "recent_borrowing", resource) >
		    0)
			cop_vec_add(&queues, queue);
	if (!queues.count)
		return;
	qsort_r(queues.items, queues.count, sizeof(void *), _compare_factors,
		(void *) resource);
	shown = detail->all ? queues.count :
			      COP_MIN(queues.count, DEFAULT_BORROWERS);
	for (size_t i = 0; i < shown; i++)
		cop_list_add(&list, "%s %s (%.2g)",
			     cop_json_get_text(queues.items[i], "name"),
			     cop_brief_field(queues.items[i],
					     "recent_borrowing", resource)
				     .text,
			     cop_json_get_amount(queues.items[i],
						 "weight_factor", resource));
	if (shown < queues.count)
		cop_list_add(&list, "and %zu more", queues.count - shown);
	cop_say("",
		"Hours borrowed of late, and the factor on the weight in the surplus: %s.",
		list);
	cop_vec_free(&queues, NULL);
	free(list);
}

/* Auto-created leaves all have the same line, and may be thousands. */
extern void cop_print_share_rules(json_object *pool)
{
	const char *told = "";

	if (!strcmp(cop_json_get_text(pool, "charge"), "NodeShare"))
		cop_say("",
			"Pool %s has Charge=NodeShare: on each node, a job counts by its largest fraction of any resource.",
			cop_json_get_text(pool, "name"));
	COP_JSON_EACH (queue, cop_json_get(pool, "queues")) {
		const char *parent = cop_json_get_text(queue, "parent");
		char *text = cop_share_window_text(queue);

		if (text && !cop_json_get_bool(queue, "automatic")) {
			cop_say("", "%s has %s.",
				cop_json_get_text(queue, "name"), text);
		} else if (text && strcmp(parent, told) != 0) {
			cop_say("", "The leaves of %s have %s.", parent, text);
			told = parent;
		}
		free(text);
	}
}
