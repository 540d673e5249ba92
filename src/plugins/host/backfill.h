/* backfill.h - planned starts, and what they keep from other jobs */
#ifndef COP_HOST_BACKFILL_H
#define COP_HOST_BACKFILL_H

#include "src/plugins/host/host.h"

/* Backfill asks when the job could start. RET as the selector */
extern int host_backfill_plan(const cop_selection_t *selection, cop_job_t *job,
			      cop_job_part_t *job_part);

/* RET whether backfill is trying the job, and has a starving job's plan */
extern bool host_backfill_binds(const job_record_t *job_ptr);

/* Clears the nodes on which the job would delay a starving job. */
extern void host_backfill_mask(const cop_job_t *job,
			       const cop_job_part_t *job_part, bitstr_t *nodes);

#endif
