/* prospect.h - whether room is all that a waiting job lacks */
#ifndef COP_HOST_PROSPECT_H
#define COP_HOST_PROSPECT_H

#include "src/plugins/host/host.h"

/*
 * Once a second, outside any pass of a scheduler. For the next few waiting
 * jobs, sets unreachable and kept_off_by in each job part.
 */
extern void host_prospects_review(void);

/* For cop_reclaim_ops_t */
extern bool host_prospect_lasts(void *arg, const cop_job_t *job,
				const cop_job_part_t *job_part,
				const cop_alloc_t *alloc, time_t start);

#endif
