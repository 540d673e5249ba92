/*
 * company.h - the jobs that a packed job would rather be beside
 *
 * Reclaim can free a whole node only if no job of guaranteed standing is there.
 */
#ifndef COP_SCHED_COMPANY_H
#define COP_SCHED_COMPANY_H

#include "src/common/place/place.h"
#include "src/common/sched/sched.h"

/* A waiting job that is being placed */
typedef struct {
	const cop_cluster_t *cluster;
	bool guaranteed;
} cop_newcomer_t;

/* Fills in newcomer. RET the company, which points to it */
extern cop_company_t cop_company_find(const cop_sched_t *sched,
				      const cop_job_part_t *job_part,
				      cop_newcomer_t *newcomer);

#endif
