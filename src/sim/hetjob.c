/*
 * hetjob.c - start heterogeneous claimants on their claims, as the plugins do
 *
 * Backfill alone might plan one component on the node that another needs.
 */
#include <stdlib.h>

#include "src/common/reclaim/hold.h"
#include "src/sim/internal.h"

/* RET a new set */
static cop_nodes_t *_claimed_nodes(const cop_sim_t *sim, const cop_job_t *comp)
{
	cop_nodes_t *nodes = cop_nodes_create(sim->node_count);

	cop_alloc_add_nodes(comp->claimant->claims->alloc, nodes);
	return nodes;
}

static bool _passes_trial(cop_sim_t *sim, cop_job_t *comp)
{
	const cop_claim_t *claim = comp->claimant->claims;
	cop_vec_t none = { 0 };
	cop_trial_t trial = { .job = comp,
			      .job_part = claim->job_part,
			      .gone = &none,
			      .other_comps = &none,
			      .claim = claim,
			      .nodes = _claimed_nodes(sim, comp) };
	bool passes = sim->backend.preempt.trial(sim->sched, &trial);

	free(trial.nodes);
	return passes;
}

static bool _start_comp(cop_sim_t *sim, cop_sim_job_t *comp)
{
	cop_nodes_t *nodes = _claimed_nodes(sim, comp->record);
	cop_sim_try_t result =
		cop_sim_try(sim, comp, comp->record->claimant->claims->job_part,
			    COP_CALLER_REQUEST, nodes);

	free(nodes);
	return result == COP_SIM_STARTED;
}

/* A component that fails takes back those that have started, at a penalty. */
static void _take_back(cop_sim_t *sim, cop_sim_job_t *refused, bool victims)
{
	cop_hold_penalise(sim->ledger, refused->record->claimant, victims);
	cop_sim_requeue(sim, refused);
}

static void _start(cop_sim_t *sim, cop_sim_job_t *leader)
{
	cop_vec_t comps = { 0 };
	bool ready = true, victims = false;
	size_t started = 0;

	COP_EACH_HET_COMP (comp, leader->record) {
		ready = ready && _passes_trial(sim, comp);
		victims |= comp->claimant->claims->victims > 0;
		cop_vec_add(&comps, cop_sim_job(sim, comp->id));
	}
	while (ready && started < comps.count &&
	       _start_comp(sim, comps.items[started]))
		started++;
	if (started && started < comps.count)
		_take_back(sim, comps.items[started], victims);
	cop_vec_free(&comps, NULL);
}

/* The jobs are listed first, since a start changes the ledger's claims. */
extern void cop_sim_start_hetjobs(cop_sim_t *sim)
{
	cop_vec_t ready = { 0 };

	if (!sim->sched->reclaiming || sim->frozen)
		return;
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims) {
		cop_sim_job_t *job = cop_sim_job(sim, claim->job->id);

		if (claim->job->next_comp && !job->leader &&
		    cop_hold_is_free(claim->job))
			cop_vec_add(&ready, job);
	}
	COP_EACH (cop_sim_job_t, job, &ready)
		_start(sim, job);
	cop_vec_free(&ready, NULL);
}
