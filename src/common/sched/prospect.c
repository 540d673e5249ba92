/*
 * prospect.c - whether room is all that a waiting job lacks
 *
 * The scheduler's reason cannot tell, since Coppice's own stands in its place.
 * So each job is tried on its partitions as if no job ran there. That costs a
 * selection, and so the jobs take turns within a budget of processor time.
 */
#include "src/common/sched/prospect.h"

#include <stdlib.h>

#include "src/common/sched/nodes.h"
#include "src/common/util/memory.h"

/* Seconds of processor time that each call adds to a rota's savings */
#define CLAIMANTS_INCOME 0.002
#define OTHERS_INCOME 0.0004

/* A rota saves the income of this many calls at most. */
#define MAX_SAVED 5

/* RET a new set of the nodes that the selector picks among those, or NULL */
static cop_nodes_t *_pick(cop_sched_t *sched, const cop_selection_t *offer,
			  const cop_nodes_t *among, cop_select_mode_t mode)
{
	cop_selection_t selection = *offer;

	if (!cop_nodes_reach(among, offer->min_nodes) ||
	    !cop_nodes_include(among, offer->required))
		return NULL;
	selection.mode = mode;
	selection.nodes = cop_nodes_copy(among);
	if (sched->backend->select(sched, &selection)) {
		sched->backend->discard(sched, &selection);
		return selection.nodes;
	}
	free(selection.nodes);
	return NULL;
}

static bool _fits(cop_sched_t *sched, const cop_selection_t *offer,
		  const cop_nodes_t *among, cop_select_mode_t mode)
{
	cop_selection_t question = *offer;
	cop_nodes_t *picked;
	bool fits;

	question.only_whether = true;
	fits = (picked = _pick(sched, &question, among, mode));
	free(picked);
	return fits;
}

/* Notes a queue whose nodes the job would fit, were they open to it. */
static void _find_keeper(cop_sched_t *sched, const cop_selection_t *offer,
			 const cop_nodes_t *open, cop_select_mode_t mode)
{
	cop_nodes_t *picked = _pick(sched, offer, offer->nodes, mode);
	cop_job_part_t *job_part = offer->job_part;
	uint32_t node;

	if (!picked)
		return;
	cop_nodes_and_not(picked, open);
	if ((node = cop_nodes_next(picked, 0)) != COP_NO_NODE) {
		const cop_queue_t *keeper = cop_node_rules_keeper(sched, node);

		job_part->kept_off_own = !keeper;
		job_part->kept_off_by =
			keeper ? keeper :
				 sched->ledger->cluster.nodes[node].owner;
	}
	free(picked);
}

static void _examine_nodes(cop_sched_t *sched, const cop_selection_t *offer)
{
	cop_job_part_t *job_part = offer->job_part;
	cop_nodes_t *open = cop_nodes_copy(offer->nodes);

	if (sched->enforcing)
		cop_mask_by_queue(sched, job_part, open);
	job_part->unreachable = !_fits(sched, offer, open, COP_SELECT_EVER);
	/* A queue that has Nodes has no business on any others. */
	if (!job_part->assoc->queue->nodes_queue &&
	    !cop_nodes_equal(open, offer->nodes)) {
		if (job_part->unreachable)
			_find_keeper(sched, offer, open, COP_SELECT_EVER);
		else if (!_fits(sched, offer, open, COP_SELECT_NOW))
			_find_keeper(sched, offer, open, COP_SELECT_NOW);
	}
	free(open);
}

/* RET whether the job may have a claim there, now or once it is reachable */
static bool _may_claim(const cop_sched_t *sched, const cop_job_t *job,
		       const cop_job_part_t *job_part)
{
	return cop_order_rank(sched->order, job, job_part)->rights ||
	       job_part->unreachable;
}

/* RET whether the job's --deadline would pass before its claim is served */
static bool _claims_too_late(const cop_sched_t *sched, const cop_job_t *job,
			     const cop_job_part_t *job_part)
{
	const cop_ledger_t *ledger = sched->ledger;
	time_t since = job->claimant ? job->claimant->since : ledger->now;
	time_t due =
		COP_MAX(since + ledger->policy->reclaim_after, ledger->now);

	return _may_claim(sched, job, job_part) && job->start_by &&
	       due + job_part->claim_delay > job->start_by;
}

/* RET whether anything about the job in that partition has changed */
static bool _examine(cop_sched_t *sched, cop_job_t *job,
		     cop_job_part_t *job_part)
{
	const cop_backend_t *backend = sched->backend;
	cop_selection_t offer = { .job = job, .job_part = job_part };
	bool too_late = _claims_too_late(sched, job, job_part);
	cop_job_part_t before = *job_part;

	job_part->unreachable = true;
	job_part->kept_off_by = NULL;
	if (!too_late && backend->open(sched, &offer)) {
		if (backend->preempt.avoid_reservations(
			    sched, job, job_part,
			    sched->ledger->now + job_part->claim_delay,
			    offer.nodes))
			_examine_nodes(sched, &offer);
		backend->close(sched, &offer);
	}
	if (!job_part->unreachable)
		job_part->claim_delay = 0;
	if (job_part->unreachable != before.unreachable)
		cop_job_touch(sched->ledger, job);
	return job_part->unreachable != before.unreachable ||
	       job_part->kept_off_by != before.kept_off_by;
}

/* RET whether the job takes its turns with the claimants, or with the others */
static bool _takes_turns(cop_sched_t *sched, const cop_job_t *job,
			 bool with_claimants)
{
	bool claimant = cop_job_claims(job);

	/* A job in a reservation has no claim, and no nodes are shut to it. */
	if (!job->id || !job->ready || job->requeue_wait || job->reserved)
		return false;
	for (size_t i = 0; i < job->part_count; i++)
		claimant |= _may_claim(sched, job, &job->parts[i]);
	if (claimant != with_claimants)
		return false;
	/* Keep a claim whose victims are warned while a node boots. */
	COP_EACH_CLAIM (claim, job)
		for (uint32_t i = 0; i < claim->alloc->count; i++)
			if (sched->backend->is_booting(
				    sched, claim->alloc->node_allocs[i].node))
				return false;
	return true;
}

/* RET whether anything about a job has changed */
static bool _run_rota(cop_sched_t *sched, bool claimants)
{
	const cop_vec_t *line = &sched->ledger->waiting;
	double income = claimants ? CLAIMANTS_INCOME : OTHERS_INCOME;
	cop_rota_t *rota = &sched->rotas[claimants];
	double now = sched->backend->cpu_seconds(sched);
	double spent_at =
		now + fmin(rota->savings + income, MAX_SAVED * income);
	bool changed = false;

	for (size_t left = line->count; left && now < spent_at; left--) {
		cop_job_t *job;

		rota->next %= line->count;
		job = line->items[rota->next++];
		if (!_takes_turns(sched, job, claimants))
			continue;
		changed |= cop_prospects_examine(sched, job);
		now = sched->backend->cpu_seconds(sched);
	}
	rota->savings = spent_at - sched->backend->cpu_seconds(sched);
	return changed;
}

extern bool cop_prospects_examine(cop_sched_t *sched, cop_job_t *job)
{
	bool changed = false;

	for (size_t i = 0; i < job->part_count; i++)
		changed |= _examine(sched, job, &job->parts[i]);
	return changed;
}

extern bool cop_prospects_review(cop_sched_t *sched)
{
	bool changed;

	/* After a restart, nodes have yet to report. */
	if (sched->warming)
		return false;
	changed = _run_rota(sched, true);
	return _run_rota(sched, false) || changed;
}
