/* tick.c - the work that is due by the clock, and not by an event */
#include "src/common/sched/tick.h"

#include "src/common/order/rivals.h"
#include "src/common/util/memory.h"

extern void cop_tick_refresh(cop_sched_t *sched, bool all)
{
	if (all)
		cop_order_refresh(sched->order, sched->backend->lets_in, sched);
	if (sched->ordering)
		cop_rivals_measure(sched->order);
}

extern bool cop_tick_reclaim(cop_sched_t *sched)
{
	size_t holds = sched->ledger->claims.count;
	cop_reclaim_result_t result = cop_reclaim_run(&sched->reclaim);

	if (result.room_is_free || sched->warming ||
	    sched->ledger->claims.count < holds)
		sched->backend->request_pass(sched);
	sched->warming = false;
	return result.cut_short;
}

extern time_t cop_tick_next_due(const cop_sched_t *sched)
{
	const cop_ledger_t *ledger = sched->ledger;
	int64_t starve_after = ledger->policy->starve_after;
	time_t next = cop_reclaim_next_due(&sched->reclaim);

	if (ledger->clocks_change > ledger->now)
		next = COP_MIN(next, ledger->clocks_change);
	next = COP_MIN(next, cop_borrowings_next_due(ledger));
	if (starve_after == COP_UNLIMITED)
		return next;
	COP_EACH (const cop_job_t, job, &ledger->waiting)
		if (job->id && job->ready &&
		    job->since + starve_after > ledger->now)
			next = COP_MIN(next, job->since + starve_after);
	return next;
}
