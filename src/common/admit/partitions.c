/*
 * partitions.c - sort a job into a queue in each partition that it lists
 *
 * The earliest line that matches in any partition gives the job its first
 * queue, which fills in the defaults. Each partition where that queue does not
 * take the job is then routed as if the job listed no other.
 */
#include <stdlib.h>
#include <string.h>

#include "src/common/admit/admit.h"
#include "src/common/util/memory.h"

/* A class that does not fit there only keeps the job waiting there. */
static cop_submission_t _alone_in(const cop_submission_t *submission,
				  cop_part_desc_t *part_desc)
{
	cop_submission_t alone = *submission;

	part_desc->barred = false;
	alone.part_descs = part_desc;
	alone.part_count = 1;
	alone.time = COP_TIME_GIVEN;
	alone.try_partition = NULL;
	alone.prefer = alone.comment = NULL;
	return alone;
}

/* Slurm may start a job under any QOS that it lists. */
static bool _takes_under_each_qos(const cop_router_t *router,
				  const cop_submission_t *alone,
				  const cop_queue_t *queue)
{
	const cop_vec_t *all = &alone->keys[COP_QOS];
	bool takes = true;

	for (size_t i = 0; all->count > 1 && takes && i < all->count; i++) {
		cop_part_desc_t part_desc = *alone->part_descs;
		cop_submission_t single = _alone_in(alone, &part_desc);
		cop_vec_t *one = &single.keys[COP_QOS];
		cop_routing_t routing;
		char *refusal = NULL;

		*one = (cop_vec_t){ 0 };
		cop_vec_add(one, all->items[i]);
		single.prefer = queue->name;
		single.accepted = true;
		takes = !cop_router_find_first(router, &single, &routing,
					       &refusal) &&
			routing.queue == queue;
		cop_vec_free(one, NULL);
		free(refusal);
	}
	return takes;
}

/*
 * A queue that is full refuses the whole job. To bar that partition would not
 * last, since an accepted job is sorted without those limits.
 * RET as cop_router_choose()
 */
static int _sort_barred(const cop_router_t *router,
			cop_submission_t *submission, cop_routing_t *first,
			char **refusal)
{
	for (size_t i = 0; !submission->named && i < submission->part_count;
	     i++) {
		cop_part_desc_t *part_desc = &submission->part_descs[i];
		cop_part_desc_t copy = *part_desc;
		cop_submission_t alone = _alone_in(submission, &copy);
		cop_routing_t routing;
		char *text = NULL;

		if (!part_desc->barred)
			continue;
		if (!cop_router_find_first(router, &alone, &routing, &text) &&
		    _takes_under_each_qos(router, &alone, routing.queue)) {
			part_desc->barred = false;
			if (routing.queue != first->queue)
				part_desc->queue = routing.queue;
		} else if (routing.closed) {
			*first = routing;
			*refusal = text;
			return -1;
		}
		free(text);
	}
	return 0;
}

static bool _has_queue(const cop_submission_t *submission,
		       const cop_queue_t *first, const char *name)
{
	for (size_t i = 0; i < submission->part_count; i++) {
		const cop_part_desc_t *part_desc = &submission->part_descs[i];

		if (!part_desc->barred &&
		    !strcmp(cop_part_desc_queue(part_desc, first)->name, name))
			return true;
	}
	return false;
}

/*
 * Sorts a copy of the job, with or without its preference, and takes the result
 * only if it has the queue of that name, where one is given.
 * RET as cop_router_choose(); but with a name, there may be no refusal
 */
static int _try(const cop_router_t *router, cop_submission_t *submission,
		const char *prefer, const char *name, cop_routing_t *routing,
		char **refusal)
{
	size_t size = submission->part_count * sizeof(cop_part_desc_t);
	cop_submission_t copy = *submission;
	int result = -1;

	copy.prefer = prefer;
	copy.part_descs = cop_calloc(1, size);
	memcpy(copy.part_descs, submission->part_descs, size);
	if (!cop_router_find_first(router, &copy, routing, refusal) &&
	    !_sort_barred(router, &copy, routing, refusal) &&
	    (!name || _has_queue(&copy, routing->queue, name))) {
		memcpy(submission->part_descs, copy.part_descs, size);
		result = 0;
	}
	free(copy.part_descs);
	return result;
}

/*
 * The queue that a requeued job had may take any partition. To prefer it would
 * cost the job its other queues. RET whether the job is sorted, and has that
 * one
 */
static bool _sort_around(const cop_router_t *router,
			 cop_submission_t *submission, const char *name,
			 cop_routing_t *routing)
{
	char *refusal = NULL;
	bool sorted = !_try(router, submission, NULL, name, routing, &refusal);

	free(refusal);
	return sorted;
}

extern int cop_router_choose(const cop_router_t *router,
			     cop_submission_t *submission,
			     cop_routing_t *routing, char **refusal)
{
	if (submission->part_count == 1)
		return cop_router_find_first(router, submission, routing,
					     refusal);
	if (submission->prefer &&
	    _sort_around(router, submission, submission->prefer, routing))
		return 0;
	return _try(router, submission, submission->prefer, NULL, routing,
		    refusal);
}

extern cop_queue_t *cop_router_keep(const cop_router_t *router,
				    cop_submission_t *submission,
				    cop_queue_t *present)
{
	cop_routing_t routing;
	char *refusal = NULL;

	if (submission->part_count == 1 || !present->parent)
		return present;
	submission->accepted = true;
	if (_sort_around(router, submission, present->name, &routing))
		return routing.queue;
	cop_admit_keep(present, submission);
	routing.queue = present;
	_sort_barred(router, submission, &routing, &refusal);
	return present;
}

extern char *cop_router_refusal_in(const cop_router_t *router,
				   const cop_submission_t *submission,
				   const char *partition)
{
	char *refusal = NULL;

	for (size_t i = 0; !refusal && i < submission->part_count; i++) {
		cop_part_desc_t copy = submission->part_descs[i];
		cop_submission_t alone = _alone_in(submission, &copy);
		cop_routing_t routing;

		if (!strcmp(copy.partition->name, partition))
			cop_router_find_first(router, &alone, &routing,
					      &refusal);
	}
	return refusal;
}
