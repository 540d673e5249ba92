/*
 * pass.c - which jobs may try to start, and who blocks whom in a pass
 *
 * When the main scheduler finds no room for a job, it closes the job's whole
 * partition for the rest of the pass. That is wrong where the job may use only
 * some of the nodes, or where a limit is what stopped it. Such a job is tried
 * out here first, and closes only the nodes that it waits for. That takes a
 * selection only where a limit needs the job's real size.
 */
#include "src/common/sched/pass.h"

#include <stdlib.h>

#include "src/common/sched/nodes.h"
#include "src/common/sched/select.h"

/*
 * After a job came out too large, or failed where room was foreseen, other jobs
 * of its queue association get a trial selection for this long.
 */
#define WARY_SECONDS 60

/* RET whether only a selection can tell, as where a limit needs the size */
static bool _needs_selection(const cop_sched_t *sched,
			     const cop_selection_t *asked,
			     const cop_verdict_t *verdict)
{
	const time_t *wary =
		cop_ptrmap_find(&sched->pass.wary, asked->job_part->assoc);

	return verdict->tight || asked->job->over_limit || asked->job->shown ||
	       (wary && sched->ledger->now - *wary < WARY_SECONDS);
}

/* RET whether others could use nodes of the partition that this job may not */
static bool _leaves_nodes_to_others(const cop_sched_t *sched,
				    const cop_job_part_t *job_part)
{
	cop_nodes_t *nodes;
	bool leaves;

	if (sched->ledger->claims.count)
		return true;
	if (!cop_node_rules_bind(sched, job_part))
		return false;
	nodes = cop_nodes_of_queue(sched, job_part);
	leaves = !cop_nodes_equal(nodes, job_part->assoc->partition->nodes);
	free(nodes);
	return leaves;
}

/* RET whether jobs ahead of this job have closed all nodes that it could use */
static bool _is_behind(const cop_sched_t *sched, const cop_selection_t *asked)
{
	cop_nodes_t *open;
	bool behind;

	if (!sched->pass.closed || cop_job_claims(asked->job))
		return false;
	open = cop_nodes_of_queue(sched, asked->job_part);
	cop_nodes_and_not(open, sched->pass.closed);
	behind = !cop_nodes_reach(open, asked->min_nodes);
	free(open);
	return behind;
}

/* Keeps the nodes that the job waits for from later jobs, if it fits them. */
static void _close_nodes(cop_sched_t *sched, cop_selection_t *selection)
{
	const cop_nodes_t *required = selection->required;
	cop_nodes_t *nodes;

	cop_mask_by_queue(sched, selection->job_part, selection->nodes);
	selection->mode = COP_SELECT_EVER;
	if (!sched->backend->select(sched, selection))
		return;
	nodes = cop_nodes_of_queue(sched, selection->job_part);
	if (required && cop_nodes_count(required) >= selection->min_nodes)
		cop_nodes_and(nodes, required);
	if (!sched->pass.closed)
		sched->pass.closed =
			cop_nodes_create(sched->ledger->cluster.node_count);
	cop_nodes_or(sched->pass.closed, nodes);
	free(nodes);
}

/* The scheduler has its own reasons for some failures, so such jobs may try. */
static cop_admission_t _try_out(cop_sched_t *sched,
				const cop_selection_t *asked, bool with_size)
{
	cop_selection_t offer = *asked, trial;
	const cop_job_t *job = asked->job;
	bool passes;

	if (!sched->backend->open(sched, &offer))
		return COP_MAY_TRY;
	trial = offer;
	trial.mode = COP_SELECT_NOW;
	trial.only_whether = !with_size;
	trial.nodes = cop_nodes_copy(offer.nodes);
	if ((passes = cop_select(sched, &trial)))
		sched->backend->discard(sched, &trial);
	sched->pass.foreseen = passes && !with_size ? job->id : 0;
	passes |= trial.lacks_licenses;
	if (!passes && !job->over_limit && !cop_job_claims(job) &&
	    !asked->has_second_try)
		_close_nodes(sched, &offer);
	free(trial.nodes);
	sched->backend->close(sched, &offer);
	return passes ? COP_MAY_TRY : COP_WAITS_FOR_ROOM;
}

extern cop_admission_t
cop_pass_judge(cop_sched_t *sched, const cop_selection_t *asked, bool test_only)
{
	cop_attempt_t attempt = { .job = asked->job,
				  .job_part = asked->job_part,
				  .reserved = asked->has_reserved_room };
	cop_verdict_t verdict;
	bool with_size;

	if (sched->warming ||
	    !cop_limits_check(sched->ledger, &attempt, &verdict))
		return COP_WAITS_IN_LINE;
	if (test_only)
		return COP_MAY_TRY;
	/* The array's other tasks take their new place in the next pass. */
	if (sched->ordering && sched->pass.outran == asked->job->id) {
		sched->pass.outran = 0;
		if (asked->caller == COP_CALLER_MAIN) {
			sched->backend->request_pass(sched);
			return COP_WAITS_IN_LINE;
		}
	}
	if (asked->caller != COP_CALLER_MAIN || asked->has_reservation ||
	    !asked->job->ready || asked->site_preempts)
		return COP_MAY_TRY;
	if (_is_behind(sched, asked))
		return COP_WAITS_IN_LINE;
	with_size = _needs_selection(sched, asked, &verdict);
	if (!with_size && !_leaves_nodes_to_others(sched, asked->job_part))
		return COP_MAY_TRY;
	return _try_out(sched, asked, with_size);
}

extern void cop_pass_note_failure(cop_sched_t *sched,
				  const cop_selection_t *selection)
{
	const cop_job_t *job = selection->job;
	bool misjudged = sched->pass.foreseen == job->id;

	if (selection->caller != COP_CALLER_MAIN ||
	    selection->has_reservation || selection->site_preempts)
		return;
	sched->pass.foreseen = 0;
	if (misjudged)
		cop_pass_be_wary(&sched->pass, selection->job_part->assoc,
				 sched->ledger->now);
	if (misjudged || job->over_limit)
		sched->backend->request_pass(sched);
}

extern void cop_pass_note_start(cop_sched_t *sched, cop_job_t *waiting,
				const cop_job_part_t *job_part, uint32_t id,
				const cop_alloc_t *alloc)
{
	cop_claim_fulfil(sched->ledger, waiting, alloc);
	if (waiting->id != id && job_part &&
	    cop_order_task_started(sched->order, waiting, job_part))
		sched->pass.outran = waiting->id;
}

extern void cop_pass_end(cop_sched_t *sched)
{
	cop_pass_t *pass = &sched->pass;

	free(pass->closed);
	pass->closed = NULL;
	if (sched->ledger->now - pass->last_wary >= WARY_SECONDS)
		cop_ptrmap_free(&pass->wary);
}
