/* order.c - the periodic work on the order, and questions about its ranks */
#include "src/common/order/order.h"

#include <stdlib.h>

#include "src/common/admit/class.h"
#include "src/common/ledger/whatif.h"
#include "src/common/order/standing.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* More than a pass would start; the other jobs get their turn later. */
#define MAX_PULLS 256

static bool _has_pullers(const cop_ledger_t *ledger)
{
	COP_EACH (const cop_queue_t, queue, &ledger->declared)
		if (queue->pullers.count)
			return true;
	return false;
}

static bool _may_be_pulled(const cop_job_t *job)
{
	bool has_pullers = false;

	for (size_t i = 0; i < job->part_count; i++)
		has_pullers |= job->parts[i].home->queue->pullers.count > 0;
	return has_pullers && !job->next_comp && !cop_job_claims(job);
}

static bool _admits(const cop_ledger_t *ledger, const cop_queue_t *queue,
		    const cop_job_part_t *job_part)
{
	char *refusal = cop_admit_size(ledger, queue, job_part->tres,
				       job_part->time_limit);
	bool admits = !refusal;

	free(refusal);
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent)
		admits &= up->state == COP_STATE_UP;
	return admits;
}

/*
 * Moves the job to an idle queue with PullFrom, if the job is better off there.
 * RET whether the job was moved
 */
static bool _pull(cop_order_t *order, cop_job_t *job, cop_job_part_t *job_part,
		  cop_access_t *lets_in, void *arg)
{
	const cop_rank_t *rank = cop_order_rank(order, job, job_part);
	const cop_queue_assoc_t *home = job_part->home;
	cop_ledger_t *ledger = order->ledger;
	bool needs_guarantee =
		rank->tier != COP_TIER_BLOCKED || rank->crowded_out;
	cop_job_part_t there = *job_part;
	cop_attempt_t attempt = { .job = job,
				  .job_part = &there,
				  .reserved = job->reserved };
	cop_verdict_t verdict;

	if (rank->tier >= COP_TIER_GUARANTEE || !job->ready ||
	    job_part->job_class == COP_CLASS_IDLE)
		return false;
	COP_EACH (cop_queue_t, puller, &home->queue->pullers) {
		if (cop_ptrmap_find(&order->busy_pullers, puller))
			continue;
		there.assoc =
			cop_queue_assoc_get(ledger, puller, home->partition,
					    (const char *const *) home->names);
		if ((needs_guarantee &&
		     cop_share_guarantees(there.assoc->share, there.charge,
					  &order->planned) < 1) ||
		    !cop_limits_check(ledger, &attempt, &verdict) ||
		    !_admits(ledger, puller, job_part) ||
		    !lets_in(arg, job, puller))
			continue;
		cop_usage_add(&there.assoc->share->usage, COP_CLAIMED,
			      there.charge, job->ready, &order->planned);
		cop_job_set_assoc(ledger, job, job_part, there.assoc);
		return true;
	}
	return false;
}

/* Returns each pulled job that still waits to its home, then pulls again. */
static void _pull_anew(cop_order_t *order, cop_access_t *lets_in, void *arg)
{
	cop_ledger_t *ledger = order->ledger;
	size_t pulls = 0;

	COP_EACH (cop_job_t, job, &ledger->waiting)
		for (size_t i = 0; _may_be_pulled(job) && i < job->part_count;
		     i++)
			cop_job_set_assoc(ledger, job, &job->parts[i],
					  job->parts[i].home);
	cop_order_rank_pending(order);
	COP_EACH (cop_job_t, job, &ledger->waiting)
		for (size_t i = 0; pulls < MAX_PULLS && _may_be_pulled(job) &&
				   i < job->part_count;
		     i++)
			pulls +=
				_pull(order, job, &job->parts[i], lets_in, arg);
}

extern cop_order_t *cop_order_create(cop_ledger_t *ledger)
{
	cop_order_t *order = cop_calloc(1, sizeof(*order));

	order->ledger = ledger;
	order->first_rank = cop_calloc(1, sizeof(*order->first_rank));
	order->ranked_room = 1;
	return order;
}

extern void cop_order_destroy(cop_order_t *order)
{
	if (!order)
		return;
	cop_whatif_free(&order->planned);
	cop_whatif_free(&order->aimed);
	cop_whatif_free(&order->demand);
	cop_ptrmap_free(&order->shares);
	cop_ptrmap_free(&order->busy_pullers);
	cop_ptrmap_free(&order->leftovers);
	free(order->first_rank);
	free(order->ranks);
	free(order);
}

extern void cop_order_refresh(cop_order_t *order, cop_access_t *lets_in,
			      void *arg)
{
	cop_ledger_t *ledger = order->ledger;

	cop_ledger_tidy(ledger);
	cop_shares_divide(ledger);
	cop_leaves_review(ledger);
	cop_shares_divide(ledger);
	COP_EACH (cop_job_t, job, &ledger->waiting)
		if (job->id)
			cop_class_settle(ledger, job);
	cop_ledger_touch(ledger);
	if (_has_pullers(ledger))
		_pull_anew(order, lets_in, arg);
	cop_order_rank_pending(order);
	cop_standing_review(order);
	cop_shares_set_targets(ledger, &order->demand);
	cop_order_rank_pending(order);
}

extern bool cop_order_is_blocked(const cop_order_t *order, const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (cop_order_rank(order, job, &job->parts[i])->tier !=
		    COP_TIER_BLOCKED)
			return false;
	return true;
}

extern unsigned cop_job_rights(const cop_order_t *order, const cop_job_t *job)
{
	unsigned own = 0;

	COP_EACH_HET_COMP (comp, job) {
		unsigned rights = 0;

		for (size_t i = 0; i < comp->part_count; i++)
			rights |= cop_order_rank(order, comp, &comp->parts[i])
					  ->rights;
		if (!rights)
			return 0;
		own = comp == job ? rights : own;
	}
	return own;
}

extern bool cop_order_is_starving(const cop_order_t *order,
				  const cop_share_t *share)
{
	const cop_share_notes_t *notes = cop_ptrmap_find(&order->shares, share);

	return notes && notes->starving;
}
