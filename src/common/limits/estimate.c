/* estimate.c - when the queues' rules will let a waiting job start */
#include "src/common/limits/estimate.h"

#include "src/common/policy/window.h"
#include "src/common/util/memory.h"

static bool _counts_in(const cop_job_t *job, const cop_usage_t *usage)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;

	COP_EACH (const cop_limit_usage_t, limit_usage,
		  &assoc->limit_usages[COP_LIMIT_RUNNING])
		if (&limit_usage->usage == usage)
			return true;
	for (const cop_share_t *up = assoc->share; up; up = up->parent)
		if (&up->usage == usage)
			return !job->reserved;
	return false;
}

static int _compare_ends(const void *a, const void *b)
{
	time_t x = (*(cop_job_t *const *) a)->end;
	time_t y = (*(cop_job_t *const *) b)->end;

	return (x > y) - (x < y);
}

/* RET when enough of the jobs under the verdict's bound will have ended */
static time_t _time_of_room(const cop_ledger_t *ledger,
			    const cop_verdict_t *verdict)
{
	double used = verdict->used;
	time_t when = ledger->now;
	cop_vec_t jobs = { 0 };

	if (cop_above(verdict->need, verdict->max))
		return COP_UNLIMITED;
	COP_EACH (cop_job_t, job, &ledger->running)
		if (job->state == COP_RUNNING &&
		    _counts_in(job, verdict->usage))
			cop_vec_add(&jobs, job);
	cop_vec_sort(&jobs, _compare_ends);
	COP_EACH (const cop_job_t, job, &jobs) {
		if (!cop_above(used + verdict->need, verdict->max))
			break;
		used -= job->alloc->total->of[verdict->resource];
		when = job->end;
	}
	cop_vec_free(&jobs, NULL);
	return when;
}

extern time_t cop_limits_estimate(const cop_ledger_t *ledger, cop_job_t *job,
				  cop_job_part_t *job_part, time_t earliest)
{
	cop_attempt_t attempt = { .job = job,
				  .job_part = job_part,
				  .reserved = job->reserved };
	time_t horizon = ledger->now + COP_ESTIMATE_HORIZON;
	time_t start = COP_MAX(earliest, ledger->now);
	cop_verdict_t verdict;

	if (!cop_limits_check_task(ledger, &attempt, &verdict) &&
	    verdict.usage) {
		time_t room = _time_of_room(ledger, &verdict);

		start = COP_MAX(start, room);
	}
	while (start < horizon &&
	       !cop_limits_check_time(ledger, job_part, start, &verdict))
		start = verdict.window ?
				cop_window_at(verdict.window, start).changes :
				horizon;
	return job_part->barred ? horizon : COP_MIN(start, horizon);
}
