/* charge.c - what a job adds to limits and shares */
#include "src/common/ledger/closed.h"

static bool _charged_before(const cop_job_t *job, const cop_bid_t *bid,
			    cop_limit_kind_t kind, const cop_tally_t *tally)
{
	for (const cop_bid_t *other = job->bids; other < bid; other++)
		COP_EACH (const cop_tally_t, known,
			  &other->home->partition_tallies[kind])
			if (known == tally)
				return true;
	return false;
}

/* A job of several partitions counts once under the limits of each. */
static void _charge_bids(const cop_job_t *job, cop_limit_kind_t kind, int sign)
{
	for (size_t i = 0; i < job->bid_count; i++) {
		const cop_bid_t *bid = &job->bids[i];
		const cop_vec_t *tallies =
			i ? &bid->home->partition_tallies[kind] :
			    &bid->home->tallies[kind];

		if (i && bid->barred)
			break;
		COP_EACH (cop_tally_t, tally, tallies)
			if (!_charged_before(job, bid, kind, tally))
				cop_meter_add(&tally->meter, COP_USED,
					      bid->size,
					      (double) sign * job->tasks);
	}
}

extern void cop_job_charge_queued(const cop_job_t *job, int sign)
{
	_charge_bids(job, COP_LIMIT_SUBMITTED, sign);
	if (!job->started)
		_charge_bids(job, COP_LIMIT_PENDING, sign);
}

extern void cop_job_charge_leaving(const cop_job_t *job, int sign)
{
	const cop_seat_t *seat = job->bids->seat;

	if (job->state == COP_WAITING)
		return;
	if (job->state == COP_RUNNING)
		cop_layout_charge_limits(job->layout, seat, COP_LIMIT_SOFT,
					 COP_LEAVING, sign);
	if (!job->reserved)
		cop_layout_charge_shares(job->layout, seat, COP_LEAVING, sign);
	cop_closed_set_leaving(job, sign > 0);
}

extern void cop_job_charge(cop_ledger_t *ledger, const cop_job_t *job, int sign)
{
	const cop_seat_t *seat = job->bids->seat;

	ledger->changed |= sign < 0;
	cop_job_touch(ledger, job);
	cop_job_charge_queued(job, sign);
	if (job->state == COP_WAITING)
		return;
	if (job->state == COP_RUNNING) {
		cop_layout_charge_limits(job->layout, seat, COP_LIMIT_RUNNING,
					 COP_USED, sign);
		cop_layout_charge_limits(job->layout, seat, COP_LIMIT_SOFT,
					 COP_USED, sign);
	}
	if (!job->reserved)
		cop_layout_charge_shares(job->layout, seat, COP_USED, sign);
	cop_meter_add(&ledger->license_use, COP_USED, job->layout->total, sign);
	cop_closed_enter(ledger, job, sign);
	if (job->leaving)
		cop_job_charge_leaving(job, sign);
}
