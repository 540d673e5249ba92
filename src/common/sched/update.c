/* update.c - what may be changed in a job that has started */
#include "src/common/sched/update.h"

#include <stdlib.h>

#include "src/common/admit/class.h"
#include "src/common/ledger/whatif.h"
#include "src/common/limits/reason.h"
#include "src/common/sched/nodes.h"
#include "src/common/util/memory.h"

static bool _is_on_held_node(cop_sched_t *sched, const cop_job_t *comp)
{
	cop_nodes_t *open = cop_nodes_create(sched->ledger->cluster.node_count);
	const cop_alloc_t *alloc = comp->alloc;
	bool held = false;

	cop_alloc_add_nodes(alloc, open);
	cop_mask_by_holds(sched, comp, open);
	for (uint32_t i = 0; i < alloc->count; i++)
		held |= alloc->node_allocs[i].ownership != COP_RESERVED &&
			!cop_nodes_has(open, alloc->node_allocs[i].node);
	free(open);
	return held;
}

extern char *cop_update_time_limit(const cop_ledger_t *ledger,
				   const cop_job_t *job, uint32_t time_limit)
{
	cop_job_part_t rest = *job->parts;
	const cop_queue_t *queue = rest.assoc->queue;
	cop_verdict_t verdict;

	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent)
		if (up->max_time != COP_UNLIMITED && time_limit > up->max_time)
			return cop_admit_time(queue, time_limit);
	/* Windows judge the rest of the run, as if it started now. */
	rest.time_limit = time_limit;
	if (time_limit != COP_NO_TIME_LIMIT)
		rest.time_limit -=
			COP_MIN(ledger->now - job->since, time_limit);
	if (cop_limits_check_time(ledger, &rest, ledger->now, &verdict) ||
	    verdict.cause < COP_CAUSE_SPILL)
		return NULL;
	return cop_verdict_text(ledger, &verdict);
}

extern char *cop_update_comment(const cop_job_t *job, const char *before,
				const char *after)
{
	cop_class_t had, asked;

	if (!cop_comment_class(after, &asked) ||
	    asked == job->parts->job_class ||
	    (cop_comment_class(before, &had) && had == asked))
		return NULL;
	return cop_format("a job that has started keeps its class, which is %s",
			  cop_class_word(job->parts->job_class));
}

extern char *cop_update_merge(const cop_job_t *job, const cop_job_t *taker)
{
	if (taker->parts->job_class != job->parts->job_class ||
	    taker->parts->job_class == COP_CLASS_GUARANTEED)
		return cop_format(
			"it would join job %u, which is of the class %s",
			taker->id, cop_class_word(taker->parts->job_class));
	if (taker->parts->assoc == job->parts->assoc)
		return NULL;
	return cop_format(
		"it would join job %u, which has another queue, partition or owner",
		taker->id);
}

extern char *cop_update_resume(cop_sched_t *sched, cop_job_t *job,
			       cop_resumed_alloc_t *resumed_alloc)
{
	cop_whatif_t whatif = { 0 };
	cop_verdict_t verdict;
	char *refusal = NULL;

	COP_EACH_HET_COMP (comp, job)
		if (comp->state == COP_SUSPENDED &&
		    _is_on_held_node(sched, comp))
			return cop_strdup(
				"one of its nodes is held for a job that reclaims it");
	COP_EACH_HET_COMP (comp, job) {
		cop_alloc_t *alloc;

		if (refusal || comp->state != COP_SUSPENDED ||
		    !(alloc = resumed_alloc(comp)))
			continue;
		cop_alloc_set_pool(sched->ledger, alloc,
				   comp->parts->assoc->share->pool);
		if (!cop_limits_check_resume(comp, alloc, &whatif, &verdict))
			refusal = cop_verdict_text(sched->ledger, &verdict);
		cop_alloc_destroy(sched->ledger, alloc);
	}
	cop_whatif_free(&whatif);
	return refusal;
}
