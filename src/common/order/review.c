/* review.c - the periodic work on shares and peer queues */
#include <stdlib.h>

#include "src/common/admit/admit.h"
#include "src/common/order/order.h"
#include "src/common/share/share.h"

/* More than a pass would start; the rest get their turn in later reviews. */
#define MAX_PULLS 256

static bool _has_peers(const cop_ledger_t *ledger)
{
	COP_EACH (const cop_queue_t, queue, &ledger->declared)
		if (queue->pullers.count)
			return true;
	return false;
}

static bool _may_move(const cop_job_t *job)
{
	return job->id && job->bids->home->queue->pullers.count &&
	       !job->next_part && !cop_job_claims(job);
}

static bool _takes(const cop_ledger_t *ledger, const cop_queue_t *peer,
		   const cop_bid_t *bid)
{
	char *refusal =
		cop_admit_size(ledger, peer, bid->size, bid->time_limit);
	bool takes = !refusal;

	free(refusal);
	for (const cop_queue_conf_t *up = peer->conf; up; up = up->parent)
		takes &= up->state == COP_STATE_UP;
	return takes;
}

/* RET whether the job is better off in peer, where it then stays */
static bool _pull(cop_ledger_t *ledger, cop_job_t *job, cop_bid_t *bid,
		  cop_queue_t *peer, cop_access_t *lets_in)
{
	cop_seat_t *seat = cop_seat_get(ledger, peer, bid->home->partition,
					(const char *const *) bid->home->names);
	cop_meter_t *meter = &seat->share->meter;
	cop_bid_t there = *bid;
	cop_attempt_t attempt = { job, &there, NULL, job->reserved, false };
	cop_verdict_t verdict;

	there.seat = seat;
	cop_meter_begin_survey(meter, ledger->survey);
	if (((bid->step != COP_STEP_BLOCKED || bid->crowded_out) &&
	     cop_share_guarantees(seat->share, bid->size, true) < 1) ||
	    !cop_gate(ledger, &attempt, &verdict) ||
	    !_takes(ledger, peer, bid) || !lets_in(job, peer))
		return false;
	cop_meter_add(meter, COP_PLANNED, bid->size, job->ready);
	cop_job_set_seat(ledger, job, bid, seat);
	return true;
}

/* RET whether a peer took the bid */
static bool _offer(cop_ledger_t *ledger, cop_job_t *job, cop_bid_t *bid,
		   cop_access_t *lets_in)
{
	if (bid->step >= COP_STEP_GUARANTEE || !job->ready)
		return false;
	COP_EACH (cop_queue_t, peer, &bid->home->queue->pullers)
		if (peer->waiting_survey != ledger->survey &&
		    _pull(ledger, job, bid, peer, lets_in))
			return true;
	return false;
}

/* A job is lent to a peer only until the next review, unless it starts. */
static void _review_peers(cop_ledger_t *ledger, cop_access_t *lets_in)
{
	size_t pulls = 0;

	COP_EACH (cop_job_t, job, &ledger->waiting)
		for (size_t i = 0; _may_move(job) && i < job->bid_count; i++)
			cop_job_set_seat(ledger, job, &job->bids[i],
					 job->bids[i].home);
	cop_order_survey(ledger);
	COP_EACH (cop_job_t, job, &ledger->waiting)
		for (size_t i = 0;
		     pulls < MAX_PULLS && _may_move(job) && i < job->bid_count;
		     i++)
			pulls += _offer(ledger, job, &job->bids[i], lets_in);
}

extern void cop_order_review(cop_ledger_t *ledger, cop_access_t *lets_in)
{
	cop_ledger_tidy(ledger);
	cop_shares_divide(ledger);
	cop_leaves_review(ledger);
	ledger->changed = true;
	if (_has_peers(ledger))
		_review_peers(ledger, lets_in);
	cop_order_survey(ledger);
	cop_shares_aim(ledger);
	cop_order_survey(ledger);
}
