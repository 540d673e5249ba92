/* refresh.c - the periodic work on shares and peer queues */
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
	return job->id && job->parts->home->queue->pullers.count &&
	       !job->next_comp && !cop_job_claims(job);
}

static bool _takes(const cop_ledger_t *ledger, const cop_queue_t *peer,
		   const cop_job_part_t *job_part)
{
	char *refusal = cop_admit_size(ledger, peer, job_part->tres,
				       job_part->time_limit);
	bool takes = !refusal;

	free(refusal);
	for (const cop_queue_conf_t *up = peer->conf; up; up = up->parent)
		takes &= up->state == COP_STATE_UP;
	return takes;
}

/* RET whether the job is better off in peer, where it then stays */
static bool _pull(cop_ledger_t *ledger, cop_job_t *job,
		  cop_job_part_t *job_part, cop_queue_t *peer,
		  cop_access_t *lets_in)
{
	cop_queue_assoc_t *assoc = cop_queue_assoc_get(
		ledger, peer, job_part->home->partition,
		(const char *const *) job_part->home->names);
	cop_usage_t *usage = &assoc->share->usage;
	cop_job_part_t there = *job_part;
	cop_attempt_t attempt = { job, &there, NULL, job->reserved, false };
	cop_verdict_t verdict;

	there.assoc = assoc;
	cop_usage_begin_ranking(usage, ledger->ranking);
	if (((job_part->tier != COP_TIER_BLOCKED || job_part->crowded_out) &&
	     cop_share_guarantees(assoc->share, job_part->tres, true) < 1) ||
	    !cop_limits_check(ledger, &attempt, &verdict) ||
	    !_takes(ledger, peer, job_part) || !lets_in(job, peer))
		return false;
	cop_usage_add(usage, COP_PLANNED, job_part->tres, job->ready);
	cop_job_set_assoc(ledger, job, job_part, assoc);
	return true;
}

/* RET whether a peer took the job part */
static bool _offer(cop_ledger_t *ledger, cop_job_t *job,
		   cop_job_part_t *job_part, cop_access_t *lets_in)
{
	if (job_part->tier >= COP_TIER_GUARANTEE || !job->ready)
		return false;
	COP_EACH (cop_queue_t, peer, &job_part->home->queue->pullers)
		if (peer->waiting_ranking != ledger->ranking &&
		    _pull(ledger, job, job_part, peer, lets_in))
			return true;
	return false;
}

/* A job is lent to a peer only until the next review, unless it starts. */
static void _review_peers(cop_ledger_t *ledger, cop_access_t *lets_in)
{
	size_t pulls = 0;

	COP_EACH (cop_job_t, job, &ledger->waiting)
		for (size_t i = 0; _may_move(job) && i < job->part_count; i++)
			cop_job_set_assoc(ledger, job, &job->parts[i],
					  job->parts[i].home);
	cop_order_rank_pending(ledger);
	COP_EACH (cop_job_t, job, &ledger->waiting)
		for (size_t i = 0;
		     pulls < MAX_PULLS && _may_move(job) && i < job->part_count;
		     i++)
			pulls += _offer(ledger, job, &job->parts[i], lets_in);
}

extern void cop_order_refresh(cop_ledger_t *ledger, cop_access_t *lets_in)
{
	cop_ledger_tidy(ledger);
	cop_shares_divide(ledger);
	cop_leaves_review(ledger);
	ledger->changed = true;
	if (_has_peers(ledger))
		_review_peers(ledger, lets_in);
	cop_order_rank_pending(ledger);
	cop_shares_aim(ledger);
	cop_order_rank_pending(ledger);
}
