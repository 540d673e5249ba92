/*
 * promised.h - the nodes on which backfill has planned a starving job
 *
 * An idle job may fill the time before such a start. A claim on that job does
 * not go through backfill, and so could keep the starving job waiting for ever.
 */
#ifndef COP_PROMISED_H
#define COP_PROMISED_H

#include "src/common/sched/sched.h"

/* RET whether the job is starving while idle jobs run, so its plan is noted */
extern bool cop_promised_heeds(const cop_sched_t *sched, const cop_job_t *job);

extern void cop_promised_note(cop_sched_t *sched,
			      const cop_selection_t *selection, time_t start);

/*
 * For a job whose only grounds are idle jobs: removes the nodes on which it
 * would delay a starving job.
 */
extern void cop_mask_by_promises(const cop_sched_t *sched,
				 cop_selection_t *selection);

#endif
