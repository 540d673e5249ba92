/* suspend.h - suspend or resume one job, as "scontrol" would */
#ifndef COP_COMPAT_SUSPEND_H
#define COP_COMPAT_SUSPEND_H

#include "src/plugins/compat/compat.h"

/* RET whether the job's nodes have no slurmd, which could stop its processes */
static inline bool compat_is_external(const job_record_t *job_ptr)
{
#if COP_SLURM_SINCE(25, 5)
	return job_ptr->bit_flags & EXTERNAL_JOB;
#else
	(void) job_ptr;
	return false;
#endif
}

/* op is SUSPEND_JOB or RESUME_JOB. RET one of Slurm's error codes */
static inline int compat_suspend(const job_record_t *job_ptr, uint16_t op)
{
	suspend_msg_t request = { .op = op };

#if COP_SLURM_SINCE(25, 11)
	request.step_id.job_id = job_ptr->job_id;
#else
	request.job_id = job_ptr->job_id;
#endif
	return job_suspend(NULL, &request, 0, true, SLURM_PROTOCOL_VERSION);
}

#endif
