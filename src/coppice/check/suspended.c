/* suspended.c - jobs left suspended since gang scheduling was turned off */
#include "src/coppice/check/query.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/plugins/compat/client.h"

/*
 * select/cons_tres still counts such a job's CPUs, and "scontrol resume" counts
 * them a second time. After the job ends, its nodes would stay closed to
 * partitions with OverSubscribe=EXCLUSIVE or FORCE. A reconfigure makes the
 * plugin count anew.
 */
static void _warn_of_stranded(const job_info_msg_t *jobs, cop_vec_t *warnings)
{
	size_t size, count = 0;
	char *ids;
	FILE *list = open_memstream(&ids, &size);

	if (!list)
		abort();
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		/* "scontrol suspend" sets the priority to 0; gang does not. */
		if ((job->job_state & JOB_STATE_BASE) != JOB_SUSPENDED ||
		    !job->priority || (job->het_job_id && job->het_job_offset))
			continue;
		if (count++)
			putc(',', list);
		/* The plain id of a task may be that of its whole array. */
		if (job->array_job_id)
			fprintf(list, "%u_%u", job->array_job_id,
				job->array_task_id);
		else
			fprintf(list, "%u", COMPAT_JOB_ID(job));
	}
	fclose(list);
	if (count)
		cop_warn(
			warnings, (cop_origin_t){ 0 },
			"%zu job%s suspended under an earlier PreemptMode=GANG, and nothing will resume %s; when the jobs on the same CPUs have ended, run: scontrol resume %s && scontrol reconfigure",
			count, count == 1 ? " was" : "s were",
			count == 1 ? "it" : "them", ids);
	free(ids);
}

extern int cop_query_suspended(const cop_policy_t *policy, cop_vec_t *warnings)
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
	cop_query_answered();
	_warn_of_stranded(jobs, warnings);
	return 0;
}
