/* sched.c - make and free the scheduling step's state */
#include "src/common/sched/sched.h"

#include <stdlib.h>

#include "src/common/reclaim/round.h"
#include "src/common/sched/backfill.h"
#include "src/common/sched/nodes.h"
#include "src/common/sched/select.h"
#include "src/common/util/memory.h"

extern cop_sched_t *cop_sched_create(const cop_policy_t *policy,
				     const cop_backend_t *backend,
				     bool ordering, time_t now)
{
	cop_sched_t *sched = cop_calloc(1, sizeof(*sched));

	sched->backend = backend;
	sched->ledger = cop_ledger_create(policy, now);
	sched->router = cop_router_create(sched->ledger);
	sched->order = cop_order_create(sched->ledger);
	sched->enforcing = policy->mode != COP_MODE_REPORT;
	sched->ordering = ordering;
	sched->reclaiming = ordering && policy->mode == COP_MODE_RECLAIM;
	sched->reclaim = (cop_reclaim_t){ .ledger = sched->ledger,
					  .order = sched->order,
					  .ops = &backend->preempt,
					  .describe = cop_select_describe,
					  .arg = sched,
					  .act = sched->reclaiming };
	return sched;
}

extern void cop_sched_destroy(cop_sched_t *sched)
{
	if (!sched)
		return;
	free(sched->pass.closed);
	cop_ptrmap_free(&sched->pass.wary);
	cop_backfill_end_cycle(sched);
	free(sched->promised.by_node);
	cop_node_rules_free(sched);
	cop_rounds_free(&sched->reclaim);
	cop_order_destroy(sched->order);
	cop_router_destroy(sched->router);
	cop_ledger_destroy(sched->ledger);
	free(sched);
}

extern bool cop_job_is_protected(const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp->queue_gone ||
		    comp->parts->job_class == COP_CLASS_GUARANTEED ||
		    comp->parts->assoc->queue->conf->disable_preemption)
			return true;
	return false;
}

extern bool cop_job_is_cancelled_as_victim(const cop_job_t *job)
{
	return job->parts->assoc->queue->conf->cancel;
}
