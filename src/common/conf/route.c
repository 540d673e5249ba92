/* route.c - link route queues, and refuse loops and overlong chains */
#include "src/common/conf/queue.h"

#include <stdio.h>
#include <string.h>

typedef struct {
	cop_reader_t *reader;
	cop_queue_draft_t *path[COP_MAX_HOPS];
	int length;
	bool too_long; /* reported already; one error is enough */
} route_walk_t;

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
		next = cop_queues_non_parent(reader, ref);
		if (next)
			cop_vec_add(&queue->conf.route, &next->conf);
	}
	cop_map_free(&seen, NULL);
}

/* Blame the loop on whichever of its lines comes last in the file. */
static void _report_loop(const route_walk_t *walk,
			 const cop_queue_draft_t *again)
{
	cop_origin_t origin = again->conf.origin;
	char names[512] = "";
	int first = 0;

	while (walk->path[first] != again)
		first++;
	for (int i = first; i < walk->length; i++) {
		const cop_queue_conf_t *queue = &walk->path[i]->conf;
		size_t length = strlen(names);

		snprintf(names + length, sizeof(names) - length, "%s -> ",
			 queue->name);
		origin = cop_origin_later(origin, queue->origin);
	}
	cop_reader_error(walk->reader, origin, "Route makes a loop: %s%.255s",
			 names, again->conf.name);
}

static void _report_length(route_walk_t *walk, const cop_queue_draft_t *queue)
{
	if (!walk->too_long)
		cop_reader_error(
			walk->reader, queue->conf.origin,
			"Route leads through more than %d route queues",
			COP_MAX_HOPS);
	walk->too_long = true;
}

/* RET the length of the longest chain of route queues that starts at queue */
static int _follow(route_walk_t *walk, cop_queue_draft_t *queue)
{
	if (!queue->conf.route.count || queue->route_state == COP_ROUTE_DONE)
		return queue->hops;
	if (queue->route_state == COP_ROUTE_ON_PATH) {
		_report_loop(walk, queue);
		return 0;
	}
	if (walk->length == COP_MAX_HOPS) {
		_report_length(walk, queue);
		return 0;
	}
	queue->route_state = COP_ROUTE_ON_PATH;
	walk->path[walk->length++] = queue;
	COP_EACH (cop_queue_conf_t, next, &queue->conf.route) {
		int hops = 1 + _follow(walk, cop_queue_draft_of(next));

		queue->hops = COP_MAX(queue->hops, hops);
	}
	walk->length--;
	queue->route_state = COP_ROUTE_DONE;
	if (queue->hops > COP_MAX_HOPS)
		_report_length(walk, queue);
	return queue->hops;
}

extern void cop_route_link(cop_reader_t *reader)
{
	route_walk_t walk = { .reader = reader };

	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_link(reader, queue);
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_follow(&walk, queue);
}
