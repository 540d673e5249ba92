/* standing.h - a job's class and standing, between its record and the ledger */
#ifndef COP_HOST_STANDING_H
#define COP_HOST_STANDING_H

#include "src/plugins/host/host.h"

/*
 * For a started job that is about to be entered: sets the standing in desc and
 * the class in its one part_desc, which comes with the class that the policy
 * gives today. IN source - what the ledger has of the job or its array, or NULL
 */
extern void host_standing_read(const job_record_t *job_ptr,
			       const cop_job_t *source, cop_job_desc_t *desc,
			       cop_part_desc_t *part_desc);

/* Writes the job's words into its AdminComment, if they have changed. */
extern void host_standing_show(job_record_t *job_ptr, cop_job_t *job);

/* Does that for each running job, if any standing has changed. */
extern void host_standing_show_all(void);

#endif
