/* kept.c - what suspended victims keep, as it counts against their claimant */
#include "src/common/ledger/exclusive.h"
#include "src/common/reclaim/suspend.h"

/* A victim counts as gone whole. Takes that back (sign 1), but for its CPUs. */
static void _count_kept(const cop_victim_search_t *search, const cop_job_t *job,
			int sign)
{
	cop_tres_t sums[COP_OWNERSHIPS];
	cop_alloc_t kept = { 0 };

	for (cop_ownership_t kind = 0; kind < COP_OWNERSHIPS; kind++) {
		if (!job->alloc->on[kind])
			continue;
		sums[kind] = *job->alloc->on[kind];
		cop_tres_set(&sums[kind], COP_CPU, 0);
		kept.on[kind] = &sums[kind];
	}
	cop_alloc_charge_shares(&kept, job->parts->assoc, COP_LEAVING, -sign,
				search->whatif);
}

/* RET the job's CPUs on the nodes that usage, or the claimant, closes */
static double _closed_cpus(const cop_job_t *job, const cop_usage_t *usage,
			   const cop_alloc_t *claimed)
{
	double cpus = 0;

	for (uint32_t i = 0; i < job->alloc->count; i++) {
		const cop_node_alloc_t *on = &job->alloc->node_allocs[i];

		if ((claimed->closed && cop_alloc_on_node(claimed, on->node)) ||
		    cop_closed_by(claimed->ledger, usage, on->node))
			cpus += on->tres->of[COP_CPU];
	}
	return cpus;
}

/*
 * A Running limit counts all of a closed node, and beside it the CPUs that a
 * suspended job will take back there. Like a guest's, they are held but no use.
 */
static void _count_closed(const cop_victim_search_t *search,
			  const cop_job_t *job, const cop_alloc_t *claimed,
			  int sign)
{
	COP_EACH (cop_limit_usage_t, each,
		  &job->parts->assoc->limit_usages[COP_LIMIT_RUNNING]) {
		cop_tres_t cpus = { 0 };

		cop_tres_set(&cpus, COP_CPU,
			     _closed_cpus(job, &each->usage, claimed));
		cop_usage_add(&each->usage, COP_GUEST_CLAIMED, &cpus, sign,
			      search->whatif);
	}
}

extern bool cop_suspend_rights_cover(const cop_victim_search_t *search,
				     const cop_vec_t *suspended,
				     const cop_alloc_t *alloc)
{
	cop_victim_search_t strict = *search;
	bool covered = cop_rights_cover(search, alloc);

	if (!covered || !suspended->count)
		return covered;
	/* A target is no promise, and not worth a victim's work. */
	strict.rights &= ~COP_RIGHT_BALANCE;
	COP_EACH (const cop_job_t, job, suspended) {
		_count_kept(search, job, 1);
		_count_closed(search, job, alloc, 1);
	}
	covered = cop_rights_cover(&strict, alloc);
	COP_EACH (const cop_job_t, job, suspended) {
		_count_kept(search, job, -1);
		_count_closed(search, job, alloc, -1);
	}
	return covered;
}
