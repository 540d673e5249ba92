/* forecast.c - tell a submitter that the queues' rules will keep a job waiting
 */
#include "src/plugins/host/forecast.h"

#include "src/common/limits/estimate.h"
#include "src/common/limits/reason.h"

static char *_rule_text(const cop_verdict_t *verdict)
{
	const char *word = cop_verdict_word(verdict);
	char *rule, *text;

	if (!word)
		return NULL;
	rule = cop_verdict_text(host.ledger, verdict);
	text = cop_format("%s: %s", word, rule);
	free(rule);
	return text;
}

/* As in PBS such a job is accepted, since the limit may be raised. */
static char *_too_large_note(const cop_submission_t *submission,
			     cop_queue_t *queue)
{
	cop_verdict_t verdict = { 0 };
	char *rule, *text;

	for (size_t i = 0; i < submission->part_count; i++) {
		const cop_part_desc_t *part_desc = &submission->part_descs[i];

		if (!part_desc->barred &&
		    cop_limits_could_pass(
			    cop_queue_assoc_get(host.ledger, queue,
						part_desc->partition,
						submission->names),
			    &part_desc->tres, &verdict))
			return NULL;
	}
	rule = cop_verdict_text(host.ledger, &verdict);
	text = cop_format(
		"this job is too large ever to start, and will wait: it needs %s=%.0f, and %s",
		host.policy->resources.names[verdict.resource], verdict.need,
		rule);
	free(rule);
	return text;
}

static bool _may_start(const job_desc_msg_t *desc,
		       const cop_part_desc_t *part_desc,
		       cop_queue_assoc_t *assoc, cop_verdict_t *verdict)
{
	cop_job_part_t job_part = { .assoc = assoc,
				    .home = assoc,
				    .tres = &part_desc->tres,
				    .time_limit = part_desc->time_limit,
				    .whole_nodes = part_desc->whole_nodes };
	cop_job_t job = { .tasks = 1, .parts = &job_part, .part_count = 1 };
	cop_attempt_t attempt = { .job = &job,
				  .job_part = &job_part,
				  .reserved = desc->reservation };

	/* A leaf that AutoCreate makes gets its guarantee with its first job.
	 */
	return cop_limits_check_task(host.ledger, &attempt, verdict) ||
	       (verdict->cause == COP_CAUSE_BORROW_TIME &&
		assoc->queue->automatic && !assoc->share->jobs);
}

static char *_waiting_note(const job_desc_msg_t *desc,
			   const cop_submission_t *submission,
			   cop_queue_t *queue)
{
	cop_verdict_t verdict = { 0 };
	char *rule, *text;

	for (size_t i = submission->part_count; i--;) {
		const cop_part_desc_t *part_desc = &submission->part_descs[i];

		if (!part_desc->barred &&
		    _may_start(desc, part_desc,
			       cop_queue_assoc_get(host.ledger, queue,
						   part_desc->partition,
						   submission->names),
			       &verdict))
			return NULL;
	}
	if (!(rule = _rule_text(&verdict)))
		return NULL;
	text = cop_format("this job would wait: %s", rule);
	free(rule);
	return text;
}

/* Slurm tells a submit plugin of --test-only in no way but the command line. */
extern char *host_forecast_note(const job_desc_msg_t *desc,
				const cop_submission_t *submission,
				cop_queue_t *queue)
{
	char *note = _too_large_note(submission, queue);

	if (note || !xstrstr(desc->submit_line, " --test-only"))
		return note;
	return _waiting_note(desc, submission, queue);
}

extern char *host_forecast_rule(cop_job_t *job)
{
	cop_verdict_t verdict = { 0 };

	if (cop_limits_check_job(host.ledger, job, &verdict))
		return NULL;
	return _rule_text(&verdict);
}

/* Slurm does not say which of the job's partitions it asks about. */
extern void host_forecast_start(job_record_t *job_ptr, cop_job_t *job)
{
	time_t earliest =
		MAX(job_ptr->start_time, job_ptr->details->begin_time);
	time_t start = COP_UNLIMITED;

	for (size_t i = 0; i < job->part_count; i++) {
		time_t there = cop_limits_estimate(host.ledger, job,
						   &job->parts[i], earliest);

		start = MIN(start, there);
	}
	job_ptr->start_time = MAX(job_ptr->start_time, start);
}
