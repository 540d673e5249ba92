/* route.c - link route queues, and refuse loops and chains without end */
#include "src/common/conf/queue.h"

#include <stdio.h>
#include <string.h>

typedef struct {
	cop_reader_t *reader;
	cop_queue_draft_t *path[COP_MAX_HOPS];
	int length;
	bool too_long; /* said once: every queue before it has the same fault */
} search_t;

static void _link(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	cop_map_t seen = { 0 };

	COP_EACH (cop_ref_t, ref, &queue->route) {
		cop_queue_draft_t *next;

		if (cop_map_get_name(&seen, ref->name)) {
			cop_reader_error(reader, ref->origin,
					 "Route names %.255s twice", ref->name);
			continue;
		}
		cop_map_set_name(&seen, ref->name, ref);
		next = cop_queues_entrance(reader, ref);
		if (next)
			cop_vec_add(&queue->conf.route, &next->conf);
	}
	cop_map_free(&seen, NULL);
}

/* The loop is closed by whichever of its lines comes last. */
static void _report_loop(const search_t *search, const cop_queue_draft_t *again)
{
	cop_origin_t origin = again->conf.origin;
	char names[512] = "";
	int first = 0;

	while (search->path[first] != again)
		first++;
	for (int i = first; i < search->length; i++) {
		const cop_queue_conf_t *queue = &search->path[i]->conf;
		size_t length = strlen(names);

		snprintf(names + length, sizeof(names) - length, "%s -> ",
			 queue->name);
		origin = cop_origin_later(origin, queue->origin);
	}
	cop_reader_error(search->reader, origin, "Route makes a loop: %s%.255s",
			 names, again->conf.name);
}

static void _report_length(search_t *search, const cop_queue_draft_t *queue)
{
	if (!search->too_long)
		cop_reader_error(
			search->reader, queue->conf.origin,
			"Route leads through more than %d route queues",
			COP_MAX_HOPS);
	search->too_long = true;
}

/* RET the most route queues that a job passes from here on, this one too */
static int _follow(search_t *search, cop_queue_draft_t *queue)
{
	if (!queue->conf.route.count || queue->route_state == COP_ROUTE_DONE)
		return queue->hops;
	if (queue->route_state == COP_ROUTE_ON_PATH) {
		_report_loop(search, queue);
		return 0;
	}
	if (search->length == COP_MAX_HOPS) {
		_report_length(search, queue);
		return 0;
	}
	queue->route_state = COP_ROUTE_ON_PATH;
	search->path[search->length++] = queue;
	COP_EACH (cop_queue_conf_t, next, &queue->conf.route) {
		int hops = 1 + _follow(search, cop_queue_draft_of(next));

		queue->hops = COP_MAX(queue->hops, hops);
	}
	search->length--;
	queue->route_state = COP_ROUTE_DONE;
	if (queue->hops > COP_MAX_HOPS)
		_report_length(search, queue);
	return queue->hops;
}

extern void cop_route_link(cop_reader_t *reader)
{
	search_t search = { .reader = reader };

	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_link(reader, queue);
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_follow(&search, queue);
}
