/* load.c - put a policy in force, as slurmctld's start or reconfigure does */
#include <stdlib.h>
#include <string.h>

#include "src/common/reclaim/restore.h"
#include "src/common/reclaim/round.h"
#include "src/sim/internal.h"

static void _carry_jobs_over(cop_sim_t *sim)
{
	COP_EACH (cop_sim_job_t, job, &sim->live) {
		const cop_alloc_t *old = job->record->alloc;
		cop_queue_t *queue;

		cop_sim_read_tres(sim, job);
		queue = cop_sim_reroute(sim, job);
		cop_sim_enter(
			sim, job, queue,
			old ? cop_sim_copy_alloc(sim, job, queue, old, true) :
			      NULL);
		job->record->queue_gone = old && !queue->parent;
	}
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (job->leader)
			cop_job_join(job->leader->record, job->record);
}

static uint32_t *_copy_ids(const uint32_t *ids, uint32_t count)
{
	uint32_t *copy = cop_calloc(count, sizeof(*copy));

	for (uint32_t i = 0; i < count; i++)
		copy[i] = ids[i];
	return copy;
}

static cop_claim_t *_copy_claim(const cop_sim_t *sim, const cop_claim_t *old)
{
	const cop_sim_job_t *job = cop_sim_job(sim, old->job->id);
	cop_claim_t *claim = cop_calloc(1, sizeof(*claim));

	*claim = *old;
	claim->job = job->record;
	claim->job_part = cop_job_find_part(
		job->record, old->job_part->assoc->partition->name);
	claim->alloc = cop_sim_copy_alloc(
		sim, job, claim->job_part->assoc->queue, old->alloc, true);
	claim->awaited = _copy_ids(old->awaited, old->awaited_count);
	claim->spared = _copy_ids(old->spared, old->spared_count);
	claim->free_since = 0;
	return claim;
}

/* This is what the plugins keep in their journal. */
static void _carry_claims_over(cop_sim_t *sim, const cop_sched_t *old)
{
	cop_vec_t claims = { 0 };

	COP_EACH (const cop_claim_t, claim, &old->ledger->claims) {
		cop_vec_add(&claims, _copy_claim(sim, claim));
		cop_claimant_resume(sim->ledger,
				    cop_sim_job(sim, claim->job->id)->record);
	}
	sim->sched->warming = claims.count;
	cop_claims_restore(sim->ledger, &claims);
	cop_vec_free(&claims, NULL);
	COP_EACH (const cop_pool_t, pool, &sim->ledger->pools)
		COP_EACH (const cop_pool_t, before, &old->ledger->pools)
			if (!strcmp(before->name, pool->name))
				cop_round_restore(
					&sim->sched->reclaim, pool,
					cop_round_ends(&old->reclaim, before));
}

extern void cop_sim_load(cop_sim_t *sim, cop_policy_t *policy)
{
	cop_policy_t *old_policy = sim->policy;
	cop_sched_t *old = sim->sched;

	cop_sim_name_resources(sim, &policy->resources);
	sim->policy = policy;
	sim->sched = cop_sched_create(policy, &sim->backend, true, sim->now);
	sim->sched->owner = sim;
	sim->ledger = sim->sched->ledger;
	cop_sim_read_nodes(sim);
	if (!old)
		return;
	_carry_jobs_over(sim);
	cop_sim_refresh(sim);
	if (sim->sched->reclaiming)
		_carry_claims_over(sim, old);
	cop_sched_destroy(old);
	cop_policy_destroy(old_policy);
}
