/* promised.c - the nodes on which backfill has planned a starving job */
#include "src/common/sched/promised.h"

#include <string.h>

#include "src/common/util/memory.h"

static bool _is_starving(const cop_ledger_t *ledger, const cop_job_t *job)
{
	return job && job->ready &&
	       ledger->now - job->since >= ledger->policy->starve_after;
}

/*
 * A plan stands until the cycle after its own has ended. It binds all but the
 * starving jobs that are ahead of its own.
 */
static bool _binds(const cop_sched_t *sched, const cop_promise_t *promise,
		   const cop_job_t *claimant)
{
	const cop_ledger_t *ledger = sched->ledger;
	const cop_job_t *job =
		promise->job ? cop_job_find(ledger, promise->job) : NULL;

	return _is_starving(ledger, job) &&
	       sched->promised.cycle - promise->cycle <= 1 &&
	       (job->place < claimant->place ||
		!_is_starving(ledger, claimant));
}

static void _cover_all_nodes(cop_promised_t *promised, uint32_t count)
{
	if (promised->count >= count)
		return;
	promised->by_node =
		cop_realloc(promised->by_node, count, sizeof(cop_promise_t));
	memset(&promised->by_node[promised->count], 0,
	       (count - promised->count) * sizeof(cop_promise_t));
	promised->count = count;
}

extern bool cop_promised_heeds(const cop_sched_t *sched, const cop_job_t *job)
{
	return sched->ledger->idle_jobs &&
	       job->parts->job_class != COP_CLASS_IDLE &&
	       _is_starving(sched->ledger, job);
}

extern void cop_promised_note(cop_sched_t *sched,
			      const cop_selection_t *selection, time_t start)
{
	cop_promised_t *promised = &sched->promised;

	if (!cop_promised_heeds(sched, selection->job))
		return;
	_cover_all_nodes(promised, sched->ledger->cluster.node_count);
	COP_EACH_NODE (i, selection->nodes) {
		cop_promise_t *promise;

		if (i >= promised->count)
			break;
		promise = &promised->by_node[i];
		if (!promise->job || promise->cycle != promised->cycle ||
		    start < promise->start)
			*promise = (cop_promise_t){ selection->job->id,
						    promised->cycle, start };
	}
}

extern void cop_mask_by_promises(const cop_sched_t *sched,
				 cop_selection_t *selection)
{
	const cop_promised_t *promised = &sched->promised;
	const cop_job_part_t *job_part = selection->job_part;
	time_t end = sched->ledger->now + job_part->time_limit;

	if (cop_order_rank(sched->order, selection->job, job_part)->rights !=
	    COP_RIGHT_IDLE)
		return;
	for (uint32_t i = 0; i < promised->count; i++)
		if (end > promised->by_node[i].start &&
		    _binds(sched, &promised->by_node[i], selection->job))
			cop_nodes_remove(selection->nodes, i);
}
