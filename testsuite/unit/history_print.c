/* history_print.c - a history as text, for tests to compare */
#include "testsuite/unit/history_print.h"

static void _text(FILE *out, const char *key, const char *value)
{
	if (value)
		fprintf(out, " %s=%s", key, value);
}

static void _number(FILE *out, const char *key, long long value)
{
	if (value)
		fprintf(out, " %s=%lld", key, value);
}

static void _print_job(FILE *out, const cop_past_job_t *job, time_t origin)
{
	fputs(job->id, out);
	_text(out, "with", job->leader ? job->leader->id : NULL);
	_text(out, "user", job->user);
	_text(out, "group", job->group);
	_text(out, "account", job->account);
	_text(out, "qos", job->qos);
	_text(out, "queue", job->queue);
	_text(out, "partition", job->partitions);
	_text(out, "constraints", job->constraints);
	_text(out, "reservation", job->reservation);
	_text(out, "comment", job->comment);
	_number(out, "interactive",
		job->submitted == COP_SUBMITTED_INTERACTIVE);
	_number(out, "nodes", job->nodes);
	_number(out, "cpus", job->cpus);
	_number(out, "mem", (long long) job->mem);
	_number(out, "gpus", job->gpus);
	_text(out, "type", job->gpu_type);
	_text(out, "gres", job->gres);
	_text(out, "licenses", job->licenses);
	_number(out, "submit", job->submit - origin);
	_number(out, "held", job->eligible - job->submit);
	_number(out, "time", job->run_time);
	_number(out, "limit", job->time_limit);
	for (const cop_past_run_t *run = job->runs; run; run = run->next)
		fprintf(out, " %s@%ld-%ld%s", run->nodes ? run->nodes : "",
			(long) (run->start - origin),
			(long) (run->end - origin), run->preempted ? "!" : "");
	fputc('\n', out);
}

extern void history_print(FILE *out, const cop_history_t *history,
			  time_t origin)
{
	COP_EACH (const cop_past_job_t, job, &history->jobs)
		_print_job(out, job, origin);
	COP_EACH (const cop_omission_t, omission, &history->omissions) {
		fprintf(out, "%zu: %s", omission->count, omission->cause);
		COP_EACH (const char, example, &omission->examples)
			fprintf(out, "; %s", example);
		fputc('\n', out);
	}
	COP_EACH (const char, note, &history->notes)
		fprintf(out, "%s\n", note);
}
