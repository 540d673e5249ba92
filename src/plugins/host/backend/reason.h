/* reason.h - the reason that squeue shows for a waiting job */
#ifndef COP_HOST_REASON_H
#define COP_HOST_REASON_H

#include "src/plugins/host/host.h"

/*
 * Shows the queue's reason if there is one. If not, and Slurm has none of its
 * own, shows otherwise.
 * RET whether a rule that held the job back no longer does
 */
extern bool host_reason_show(job_record_t *job_ptr, cop_job_t *job,
			     uint32_t otherwise);

/* For every waiting job. Asks for a pass if one has been let go. */
extern void host_reasons_show_all(void);

/* Takes off what was shown before a restart. */
extern void host_reasons_forget(void);

#endif
