/* estimate.h - when the queues' rules will let a waiting job start */
#ifndef COP_ESTIMATE_H
#define COP_ESTIMATE_H

#include "src/common/limits/limits.h"

/* What is further off than this is not told apart from never. */
#define COP_ESTIMATE_HORIZON (365 * 86400L)

/*
 * Supposes that running jobs last until their time limits, and that no other
 * starts. Of several limits that stop the job, only the first is waited out.
 * RET a time from earliest on; COP_ESTIMATE_HORIZON from now if there is none
 */
extern time_t cop_limits_estimate(const cop_ledger_t *ledger, cop_job_t *job,
				  cop_job_part_t *job_part, time_t earliest);

#endif
