/* prospect.h - whether room is all that a waiting job lacks */
#ifndef COP_PROSPECT_H
#define COP_PROSPECT_H

#include "src/common/sched/sched.h"

/*
 * Sets unreachable and kept_off_by for the next few waiting jobs. Call it about
 * once a second, outside any pass. RET whether that changed anything
 */
extern bool cop_prospects_review(cop_sched_t *sched);

/* The same for one waiting job, out of its turn */
extern bool cop_prospects_examine(cop_sched_t *sched, cop_job_t *job);

#endif
