/* job_submit/coppice - a queue's defaults, and updates within its rules */
#include "src/plugins/host/hooks.h"

const char plugin_name[] = "Coppice job submit plugin";
const char plugin_type[] = "job_submit/coppice";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

extern int init(void)
{
	return cop_host_check_setup();
}

extern int job_submit(job_desc_msg_t *job_desc, uint32_t submit_uid,
		      char **err_msg)
{
	(void) submit_uid;
	return cop_host_prepare(job_desc, err_msg);
}

/*
 * Without slurmdbd, Slurm goes on to fail a change of partition or account with
 * whatever errno holds.
 */
extern int job_modify(job_desc_msg_t *job_desc, job_record_t *job_ptr,
		      uint32_t submit_uid, char **err_msg)
{
	int rc = cop_host_update(job_desc, job_ptr, err_msg);

	(void) submit_uid;
	errno = 0;
	return rc;
}
