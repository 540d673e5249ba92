/* forecast.c - tell a submitter which rules will keep a job waiting */
#include "src/common/sched/forecast.h"

#include <stdlib.h>

#include "src/common/admit/class.h"
#include "src/common/ledger/node_share.h"
#include "src/common/limits/estimate.h"
#include "src/common/limits/reason.h"
#include "src/common/util/memory.h"

static char *_rule_text(const cop_ledger_t *ledger, const char *prefix,
			const cop_verdict_t *verdict)
{
	const char *word = cop_verdict_word(verdict);
	char *rule, *text;

	if (!word)
		return NULL;
	rule = cop_verdict_text(ledger, verdict);
	text = cop_format("%s%s: %s", prefix, word, rule);
	free(rule);
	return text;
}

extern char *cop_forecast_too_large(cop_ledger_t *ledger,
				    const cop_submission_t *submission,
				    cop_queue_t *queue)
{
	cop_verdict_t verdict = { 0 };
	char *rule, *text;

	for (size_t i = 0; i < submission->part_count; i++) {
		const cop_part_desc_t *desc = &submission->part_descs[i];

		if (!desc->barred &&
		    cop_limits_could_pass(
			    cop_queue_assoc_get(
				    ledger, cop_part_desc_queue(desc, queue),
				    desc->partition, submission->names),
			    &desc->tres, &verdict))
			return NULL;
	}
	rule = cop_verdict_text(ledger, &verdict);
	text = cop_format(
		"this job is too large ever to start, and will wait: it needs %s=%.0f, and %s",
		ledger->policy->resources.names[verdict.resource], verdict.need,
		rule);
	free(rule);
	return text;
}

extern char *cop_forecast_wait(cop_ledger_t *ledger,
			       const cop_submission_t *submission,
			       cop_queue_t *queue, bool reserved)
{
	cop_verdict_t verdict = { 0 };

	cop_class_give(ledger->policy, queue, submission);
	for (size_t i = submission->part_count; i--;) {
		const cop_part_desc_t *desc = &submission->part_descs[i];
		cop_tres_t charge;
		cop_job_part_t job_part = {
			.tres = &desc->tres,
			.charge = cop_least_charge(desc->partition, &desc->tres,
						   &charge),
			.job_class = desc->insists ? COP_CLASS_GUARANTEED :
						     COP_CLASS_NORMAL,
			.time_limit = desc->time_limit,
			.whole_nodes = desc->whole_nodes
		};
		cop_job_t job = { .tasks = 1,
				  .parts = &job_part,
				  .part_count = 1 };
		cop_attempt_t attempt = { .job = &job,
					  .job_part = &job_part,
					  .reserved = reserved };

		if (desc->barred)
			continue;
		job_part.assoc = job_part.home = cop_queue_assoc_get(
			ledger, cop_part_desc_queue(desc, queue),
			desc->partition, submission->names);
		if (cop_limits_check_task(ledger, &attempt, &verdict))
			return NULL;
		/* A new leaf gets its guarantee with its first job. */
		if (verdict.cause == COP_CAUSE_BORROW_TIME &&
		    job_part.assoc->queue->automatic &&
		    !job_part.assoc->share->jobs)
			return NULL;
	}
	return _rule_text(ledger, "this job would wait: ", &verdict);
}

extern char *cop_forecast_rule(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_verdict_t verdict = { 0 };

	if (cop_limits_check_job(ledger, job, &verdict))
		return NULL;
	return _rule_text(ledger, "", &verdict);
}

extern time_t cop_forecast_start(cop_ledger_t *ledger, cop_job_t *job,
				 time_t earliest)
{
	time_t start = COP_UNLIMITED;

	for (size_t i = 0; i < job->part_count; i++) {
		cop_estimate_t there = cop_limits_estimate(
			ledger, job, &job->parts[i], earliest);

		start = COP_MIN(start, there.start);
	}
	return start;
}
