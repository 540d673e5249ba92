/*
 * resume.c - what keeps a suspended victim waiting once its CPUs are free
 *
 * Such a job never stopped counting for its Running limits. Rules for a start,
 * such as windows and BorrowMaxTime, do not bind it, as they would not have
 * stopped its run.
 */
#include "src/common/sched/resume.h"

#include <stdlib.h>

#include "src/common/ledger/claim.h"
#include "src/common/ledger/suspension.h"
#include "src/common/sched/nodes.h"

static bool _is_on_held_node(cop_sched_t *sched, const cop_job_t *job)
{
	cop_nodes_t *open = cop_nodes_create(sched->ledger->cluster.node_count);
	bool held;

	cop_alloc_add_nodes(job->alloc, open);
	cop_mask_by_holds(sched, job, open);
	held = cop_nodes_count(open) < job->alloc->count;
	free(open);
	return held;
}

/* The job would wait for ever for a ceiling that has shrunk below its size. */
static bool _would_pass_ceiling(const cop_job_t *job)
{
	double cpus = cop_suspension_pooled_cpus(job);

	for (const cop_share_t *up = job->parts->assoc->share; cpus > 0 && up;
	     up = up->parent) {
		double ceiling = up->of[COP_CPU].ceiling;

		if ((up->capped & COP_BIT(COP_CPU)) &&
		    !cop_above(cpus, ceiling) &&
		    cop_above(cop_usage_held(&up->usage, COP_CPU, NULL) + cpus,
			      ceiling))
			return true;
	}
	return false;
}

extern const char *cop_resume_obstacle(cop_sched_t *sched, const cop_job_t *job)
{
	if (job->leaving)
		return "it has been preempted for what else it holds";
	if (_is_on_held_node(sched, job))
		return "one of its nodes is held for a job that reclaims it";
	if (sched->enforcing && _would_pass_ceiling(job))
		return "its CPUs would take a queue past its ceiling";
	/* A claim that missed its victim's stop would give its room up. */
	if (cop_job_is_awaited(sched->ledger, job))
		return "it has only just been suspended";
	return NULL;
}
