/* suspended.c - jobs that are suspended, and that nothing will resume */
#include "src/coppice/check/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/plugins/compat/client.h"

#define MARK "coppice:suspended="

typedef bool filter_t(const slurm_job_info_t *job);

/* "scontrol suspend" sets the priority to 0, as Coppice does; gang does not. */
static bool _is_of_gang(const slurm_job_info_t *job)
{
	return job->priority && !(job->het_job_id && job->het_job_offset);
}

/* A mark of another time is left over from an earlier suspension. */
static bool _is_of_coppice(const slurm_job_info_t *job)
{
	const char *mark =
		job->admin_comment ? strstr(job->admin_comment, MARK) : NULL;
	const char *since = mark ? strstr(mark, ",since:") : NULL;

	return since &&
	       strtoll(strchr(since, ':') + 1, NULL, 10) == job->suspend_time;
}

/* RET a new string: the ids of the suspended jobs that pass the filter */
static char *_list(const job_info_msg_t *jobs, filter_t *passes, size_t *count)
{
	size_t size;
	char *ids;
	FILE *list = open_memstream(&ids, &size);

	if (!list)
		abort();
	*count = 0;
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		if ((job->job_state & JOB_STATE_BASE) != JOB_SUSPENDED ||
		    !passes(job))
			continue;
		if ((*count)++)
			putc(',', list);
		/* The plain id of a task may be that of its whole array. */
		if (job->array_job_id)
			fprintf(list, "%u_%u", job->array_job_id,
				job->array_task_id);
		else
			fprintf(list, "%u", COMPAT_JOB_ID(job));
	}
	fclose(list);
	return ids;
}

/*
 * select/cons_tres still counts such a job's CPUs, and "scontrol resume" counts
 * them a second time. After the job ends, its nodes would stay closed to
 * partitions with OverSubscribe=EXCLUSIVE or FORCE. A reconfigure makes the
 * plugin count anew.
 */
static void _warn_of_gang(const job_info_msg_t *jobs, cop_vec_t *warnings)
{
	size_t count;
	char *ids = _list(jobs, _is_of_gang, &count);

	if (count)
		cop_warn(
			warnings, (cop_origin_t){ 0 },
			"%zu job%s suspended under an earlier PreemptMode=GANG, and nothing will resume %s; when the jobs on the same CPUs have ended, run: scontrol resume %s && scontrol reconfigure",
			count, count == 1 ? " was" : "s were",
			count == 1 ? "it" : "them", ids);
	free(ids);
}

static void _warn_of_victims(const job_info_msg_t *jobs, cop_vec_t *warnings)
{
	size_t count;
	char *ids = _list(jobs, _is_of_coppice, &count);

	if (count)
		cop_warn(
			warnings, (cop_origin_t){ 0 },
			"%zu job%s suspended under PreemptMode=SUSPEND, and without burst_buffer/coppice nothing will resume %s; when the jobs on the same CPUs have ended, run: scontrol resume %s",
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
	if (slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS)
		return -1;
	cop_query_answered();
	if (!(conf->preempt_mode & PREEMPT_MODE_GANG))
		_warn_of_gang(jobs, warnings);
	if (!conf->bb_type || !strstr(conf->bb_type, "coppice"))
		_warn_of_victims(jobs, warnings);
	return 0;
}
