/*
 * reclaim_backdate.c - job_submit/backdate: gives running jobs an age
 *
 * An update of a job's Name to a number makes that its start time. It also
 * makes an allocation, which is quick to start, count as a batch job that may
 * be requeued.
 */
#include "src/plugins/compat/compat.h"

const char plugin_name[] = "Backdating of jobs, for a benchmark";
const char plugin_type[] = "job_submit/backdate";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

extern int job_submit(job_desc_msg_t *job_desc, uint32_t submit_uid,
		      char **err_msg)
{
	(void) job_desc;
	(void) submit_uid;
	(void) err_msg;
	return SLURM_SUCCESS;
}

extern int job_modify(job_desc_msg_t *job_desc, job_record_t *job_ptr,
		      uint32_t submit_uid, char **err_msg)
{
	(void) submit_uid;
	(void) err_msg;
	if (!job_desc->name)
		return SLURM_SUCCESS;
	job_ptr->start_time = strtol(job_desc->name, NULL, 10);
	job_ptr->batch_flag = job_ptr->details->requeue = 1;
	return SLURM_SUCCESS;
}
