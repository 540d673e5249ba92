/* history.c - libFuzzer target: the readers of sacct and SWF */
#include <stdlib.h>

#include "src/common/util/text.h"
#include "src/coppice/history/history.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless the job is as history.h promises. */
static void _check_job(const cop_history_t *history, const cop_past_job_t *job,
		       const cop_past_job_t *before)
{
	if (!job->cpus || job->cpus < job->nodes || job->submit < 0 ||
	    job->eligible < job->submit ||
	    job->run_time > COP_HISTORY_MAX_DURATION ||
	    (history->has_starts && !job->runs) ||
	    (before && before->eligible > job->eligible))
		abort();
	if (job->leader && (!before || (before != job->leader &&
					before->leader != job->leader)))
		abort();
	for (const cop_past_run_t *run = job->runs; run; run = run->next)
		if (run->start < 0 || run->end < run->start)
			abort();
}

static void _read(const uint8_t *data, size_t size, const char *fields)
{
	FILE *stream = fmemopen((void *) data, size, "r");
	const cop_past_job_t *before = NULL;
	char *error = NULL;
	cop_history_t *history = cop_history_read(stream, fields, &error);

	if (history) {
		COP_EACH (const cop_past_job_t, job, &history->jobs) {
			_check_job(history, job, before);
			before = job;
		}
	} else if (!cop_text_is_printable(error)) {
		abort();
	}
	cop_history_destroy(history);
	free(error);
	fclose(stream);
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_read(data, size,
	      (size % 8) ? NULL :
			   "JobID,JobName,User,ReqMem,State,Submit,Start,End,"
			   "CPUTime,Timelimit,ReqGRES,AllocTRES,Constraints,"
			   "NodeList,Comment");
	return 0;
}
