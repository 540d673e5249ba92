/* preempt.c - what Slurm asks the preempt plugin about a running job */
#include "src/plugins/host/host.h"

#include "src/plugins/host/backend/trial.h"

static const cop_job_t *_find(const job_record_t *job_ptr)
{
	return host.ledger ? cop_job_find(host.ledger, job_ptr->job_id) : NULL;
}

/* To requeue a job of scrontab ends this run, and keeps its schedule. */
extern uint16_t cop_host_preempt_mode(const job_record_t *job_ptr)
{
	const cop_job_t *job = _find(job_ptr);

	if (host_trial_suspends(job_ptr))
		return PREEMPT_MODE_SUSPEND;
	if (job && cop_job_is_cancelled_as_victim(job) &&
	    !(job_ptr->bit_flags & CRON_JOB))
		return PREEMPT_MODE_CANCEL;
	return PREEMPT_MODE_REQUEUE;
}

extern uint32_t cop_host_grace_time(const job_record_t *job_ptr)
{
	const cop_job_t *job = _find(job_ptr);

	return job ? MIN(cop_job_grace(job), YEAR_SECONDS) : 0;
}
