/* estimate.c - when the queues' rules will let a waiting job start */
#include "src/common/gate/estimate.h"

#include "src/common/policy/window.h"
#include "src/common/util/alloc.h"

static bool _counts_in(const cop_job_t *job, const cop_meter_t *meter)
{
	const cop_seat_t *seat = job->bids->seat;

	COP_EACH (const cop_tally_t, tally, &seat->tallies[COP_LIMIT_RUNNING])
		if (&tally->meter == meter)
			return true;
	for (const cop_share_t *up = seat->share; up; up = up->parent)
		if (&up->meter == meter)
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
		    _counts_in(job, verdict->meter))
			cop_vec_add(&jobs, job);
	cop_vec_sort(&jobs, _compare_ends);
	COP_EACH (const cop_job_t, job, &jobs) {
		if (!cop_above(used + verdict->need, verdict->max))
			break;
		used -= job->layout->total->of[verdict->resource];
		when = job->end;
	}
	cop_vec_free(&jobs, NULL);
	return when;
}

extern time_t cop_gate_estimate(const cop_ledger_t *ledger, cop_job_t *job,
				cop_bid_t *bid, time_t earliest)
{
	cop_attempt_t attempt = { .job = job,
				  .bid = bid,
				  .reserved = job->reserved };
	time_t horizon = ledger->now + COP_ESTIMATE_HORIZON;
	time_t start = COP_MAX(earliest, ledger->now);
	cop_verdict_t verdict;

	if (!cop_gate_further(ledger, &attempt, &verdict) && verdict.meter) {
		time_t room = _time_of_room(ledger, &verdict);

		start = COP_MAX(start, room);
	}
	while (start < horizon && !cop_gate_time(ledger, bid, start, &verdict))
		start = verdict.window ?
				cop_window_at(verdict.window, start).changes :
				horizon;
	return bid->barred ? horizon : COP_MIN(start, horizon);
}
