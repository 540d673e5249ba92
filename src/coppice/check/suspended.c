/* suspended.c - jobs that gang scheduling suspended, and is not there to resume
 */
#include "src/coppice/check/inquiry.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/plugins/compat/client.h"

/* "scontrol suspend" sets the priority to 0, and gang scheduling does not. */
static bool _is_stranded(const slurm_job_info_t *job)
{
	return (job->job_state & JOB_STATE_BASE) == JOB_SUSPENDED &&
	       job->priority && (!job->het_job_id || !job->het_job_offset);
}

/* The plain id of a task may be that of its whole array. */
static void _write_id(FILE *list, const slurm_job_info_t *job)
{
	if (job->array_job_id)
		fprintf(list, "%u_%u", job->array_job_id, job->array_task_id);
	else
		fprintf(list, "%u", COMPAT_JOB_ID(job));
}

/*
 * Such a job still has its CPUs in the selector's books, and "scontrol resume"
 * enters them a second time. After its end, its nodes would stay closed to
 * partitions with OverSubscribe=EXCLUSIVE or FORCE. A reconfigure makes the
 * selector count anew.
 */
static void _advise(const job_info_msg_t *jobs, cop_vec_t *warnings)
{
	size_t size, count = 0;
	char *ids;
	FILE *list = open_memstream(&ids, &size);

	if (!list)
		abort();
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		if (!_is_stranded(&jobs->job_array[i]))
			continue;
		if (count++)
			putc(',', list);
		_write_id(list, &jobs->job_array[i]);
	}
	fclose(list);
	if (count)
		cop_advice_add(
			warnings, (cop_origin_t){ 0 },
			"%zu job%s suspended under an earlier PreemptMode=GANG, and nothing will resume %s; when the jobs on the same CPUs have ended, run: scontrol resume %s && scontrol reconfigure",
			count, count == 1 ? " was" : "s were",
			count == 1 ? "it" : "them", ids);
	free(ids);
}

extern int cop_inquire_suspended(const cop_policy_t *policy,
				 cop_vec_t *warnings)
{
	job_info_msg_t *jobs;
	slurm_conf_t *conf;

	(void) policy;
	slurm_init(NULL);
	if (slurm_load_ctl_conf(0, &conf) != SLURM_SUCCESS)
		return -1;
	if (conf->preempt_mode & PREEMPT_MODE_GANG)
		return 0;
	if (slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS)
		return -1;
	cop_inquiry_answered();
	_advise(jobs, warnings);
	return 0;
}
