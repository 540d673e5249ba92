/*
 * backfill.c - which jobs get a planned start, and what that keeps from others
 *
 * Backfill keeps no nodes for a start that lies past bf_window, so long small
 * jobs could pass a starving one for ever. The starving job's plan is kept
 * here, however far.
 */
#include "src/common/sched/backfill.h"

#include <stdlib.h>

#include "src/common/sched/promised.h"
#include "src/common/util/memory.h"

/* The plans of one queue in this cycle */
typedef struct {
	uint32_t count, last_job;
} depth_t;

/* RET whether BackfillDepth has room for the job's plan, and counts it */
static bool _within_depth(cop_backfill_t *backfill, const cop_job_t *job,
			  const cop_queue_t *queue)
{
	depth_t *depth =
		cop_ptrmap_get(&backfill->depths, queue, sizeof(*depth));

	if (depth->last_job == job->id)
		return true;
	if (depth->count >= queue->conf->backfill_depth)
		return false;
	depth->count++;
	depth->last_job = job->id;
	return true;
}

static void _merge_last_plan(cop_backfill_t *backfill, uint32_t node_count)
{
	if (!backfill->nodes) {
		backfill->nodes = cop_nodes_create(node_count);
		/* The cycle may add nodes, up to the set's last word. */
		backfill->earliest =
			cop_calloc((size_t) backfill->nodes->word_count * 64,
				   sizeof(*backfill->earliest));
	}
	COP_EACH_NODE (i, backfill->last_nodes)
		if (i / 64 < backfill->nodes->word_count &&
		    (!cop_nodes_has(backfill->nodes, i) ||
		     backfill->last.start < backfill->earliest[i].start))
			backfill->earliest[i] = backfill->last;
	cop_nodes_or(backfill->nodes, backfill->last_nodes);
}

static bool _delays(const cop_sched_t *sched, const cop_selection_t *selection,
		    const cop_planned_start_t *plan)
{
	return plan->job != selection->job->id &&
	       sched->ledger->now + selection->job_part->time_limit >
		       plan->start;
}

extern void cop_backfill_end_cycle(cop_sched_t *sched)
{
	cop_backfill_t *backfill = &sched->backfill;

	cop_ptrmap_free(&backfill->depths);
	free(backfill->last_nodes);
	free(backfill->nodes);
	free(backfill->earliest);
	*backfill = (cop_backfill_t){ 0 };
	sched->promised.cycle++;
}

extern bool cop_backfill_may_plan(const cop_sched_t *sched,
				  const cop_selection_t *selection)
{
	cop_job_t *job = selection->job;
	cop_attempt_t attempt = { .job = job,
				  .job_part = selection->job_part,
				  .reserved = selection->has_reserved_room };
	cop_verdict_t verdict;

	/* Backfill must not keep nodes for a job that may not start. */
	if (sched->warming ||
	    !cop_limits_check(sched->ledger, &attempt, &verdict))
		return false;
	/*
	 * A heterogeneous job that is crowded out gets no plan. Backfill would
	 * keep idle the nodes of those of its components that fit.
	 */
	return !job->next_comp ||
	       !cop_order_rank(sched->order, job, selection->job_part)
			->crowded_out;
}

extern bool cop_backfill_keep_plan(cop_sched_t *sched,
				   const cop_selection_t *selection)
{
	const cop_job_t *job = selection->job;
	const cop_job_part_t *job_part = selection->job_part;
	const cop_rank_t *rank = cop_order_rank(sched->order, job, job_part);
	time_t start = COP_MAX(selection->start, selection->not_before);
	cop_backfill_t *backfill = &sched->backfill;
	cop_verdict_t verdict;

	if (!start)
		return true;
	if (rank->crowded_out ||
	    !cop_limits_check_time(sched->ledger, job_part, start, &verdict) ||
	    !_within_depth(backfill, job, job_part->assoc->queue))
		return false;
	cop_promised_note(sched, selection, start);
	if (!rank->starving || !sched->ordering || sched->ledger->one_queue)
		return true;
	if (backfill->last_nodes && backfill->last.job != job->id)
		_merge_last_plan(backfill, sched->ledger->cluster.node_count);
	free(backfill->last_nodes);
	backfill->last = (cop_planned_start_t){ job->id, start };
	backfill->last_nodes = cop_nodes_copy(selection->nodes);
	return true;
}

extern bool cop_backfill_binds(const cop_sched_t *sched,
			       const cop_selection_t *selection)
{
	return selection->caller >= COP_CALLER_BACKFILL &&
	       sched->backfill.last_nodes;
}

extern void cop_mask_by_plans(const cop_sched_t *sched,
			      cop_selection_t *selection)
{
	const cop_backfill_t *backfill = &sched->backfill;

	if (!backfill->last_nodes)
		return;
	if (_delays(sched, selection, &backfill->last))
		cop_nodes_and_not(selection->nodes, backfill->last_nodes);
	if (!backfill->nodes)
		return;
	COP_EACH_NODE (i, selection->nodes)
		if (cop_nodes_has(backfill->nodes, i) &&
		    _delays(sched, selection, &backfill->earliest[i]))
			cop_nodes_remove(selection->nodes, i);
}
