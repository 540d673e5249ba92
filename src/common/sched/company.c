/* company.c - the jobs that a packed job would rather be beside */
#include "src/common/sched/company.h"

#include "src/common/order/standing.h"

enum {
	ALL_ALIKE,
	SOME_ALIKE,
	NONE_ALIKE
};

static uint8_t _mixing(const void *arg, uint32_t node)
{
	const cop_newcomer_t *newcomer = arg;
	bool alike = false, unlike = false;

	if (node >= newcomer->cluster->node_count)
		return ALL_ALIKE;
	COP_EACH_NODE_JOB (entry, &newcomer->cluster->nodes[node]) {
		if ((entry->job->standing == COP_STANDING_GUARANTEED) ==
		    newcomer->guaranteed)
			alike = true;
		else
			unlike = true;
		if (alike && unlike)
			return SOME_ALIKE;
	}
	return unlike ? NONE_ALIKE : ALL_ALIKE;
}

extern cop_company_t cop_company_find(const cop_sched_t *sched,
				      const cop_job_part_t *job_part,
				      cop_newcomer_t *newcomer)
{
	*newcomer = (cop_newcomer_t){
		.cluster = &sched->ledger->cluster,
		.guaranteed = cop_standing_foresee(sched->order, job_part) ==
			      COP_STANDING_GUARANTEED,
	};
	return (cop_company_t){ _mixing, newcomer };
}
