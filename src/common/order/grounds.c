/*
 * grounds.c - on what grounds a waiting job may preempt
 *
 * A job is judged with what runs and what is claimed, and not with those that
 * wait before it: a claim that cannot be served must block no other.
 */
#include "src/common/order/order.h"
#include "src/common/share/share.h"

/*
 * RET whether the queue is guaranteed the whole pool and has lent none of it.
 *	A claim would then only take the job past those ahead in its own queue.
 */
static bool _has_lent_nothing(const cop_ledger_t *ledger,
			      const cop_share_t *leaf, const cop_size_t *size)
{
	const cop_share_t *root = cop_queue_share(ledger->root, leaf->pool);

	/* Jobs of other pools may hold licences. */
	if (!cop_order_has_whole_pool(leaf, size) ||
	    (size->has & ledger->licenses))
		return false;
	/* A suspended job holds no CPUs, and keeps all else. */
	COP_EACH_BIT (r, size->has | COP_BIT(COP_CPU))
		if (cop_above(cop_meter_held(&root->meter, r),
			      cop_meter_held(&leaf->meter, r)))
			return false;
	return true;
}

static unsigned _queue_rights(const cop_ledger_t *ledger, const cop_bid_t *bid)
{
	const cop_seat_t *seat = bid->seat;
	cop_size_t rest;
	const cop_size_t *pooled =
		cop_gate_beyond_own(seat, bid->size, false, &rest);
	unsigned rights = 0;

	/* Its own nodes may be of no use to it, for their features say. */
	if (!pooled->has) {
		rights |= COP_RIGHT_OWN_NODES;
		pooled = bid->size;
	}
	if (cop_queue_is_express(ledger, seat->queue))
		rights |= COP_RIGHT_EXPRESS;
	if (_has_lent_nothing(ledger, seat->share, pooled))
		return rights;
	if (cop_order_fit(seat->share, pooled))
		rights |= COP_RIGHT_GUARANTEE;
	if (ledger->policy->balance &&
	    cop_order_fits_target(seat->share, pooled))
		rights |= COP_RIGHT_BALANCE;
	return rights;
}

static bool _is_stuck_everywhere(const cop_job_t *job)
{
	if (job->state == COP_WAITING && !job->ready)
		return true;
	for (size_t i = 0; i < job->bid_count; i++)
		if (!cop_bid_is_stuck(&job->bids[i]))
			return false;
	return true;
}

extern bool cop_order_is_stuck(const cop_job_t *job, const cop_bid_t *bid)
{
	COP_EACH_PART (part, job)
		if (part != job && _is_stuck_everywhere(part))
			return true;
	return cop_bid_is_stuck(bid);
}

extern unsigned cop_job_rights(const cop_job_t *job)
{
	unsigned own = 0;

	COP_EACH_PART (part, job) {
		unsigned rights = 0;

		for (size_t i = 0; i < part->bid_count; i++)
			rights |= part->bids[i].rights;
		if (!rights)
			return 0;
		own = part == job ? rights : own;
	}
	return own;
}

extern unsigned cop_order_rights(const cop_ledger_t *ledger,
				 const cop_job_t *job, const cop_bid_t *bid)
{
	unsigned rights = ledger->over_soft ? COP_RIGHT_SOFT : 0;

	if (!bid->seat->queue->parent)
		return 0;
	/* A queue on its own has nobody to claim from. */
	if (!ledger->one_queue)
		rights |= _queue_rights(ledger, bid);
	if (job->preempted)
		rights &= COP_RIGHT_OWN_NODES | COP_RIGHT_GUARANTEE;
	return rights && cop_order_within_soft(bid->seat, bid->size) ? rights :
								       0;
}

extern const cop_share_t *cop_order_fit(const cop_share_t *leaf,
					const cop_size_t *size)
{
	for (const cop_share_t *up = leaf;
	     up->parent && cop_share_under_ceiling(up, size); up = up->parent)
		if (cop_share_guarantees(up, size, false) >= 1)
			return up;
	return NULL;
}

extern bool cop_order_has_whole_pool(const cop_share_t *leaf,
				     const cop_size_t *size)
{
	cop_mask_t judged = cop_share_judged(leaf, size);

	COP_EACH_BIT (r, judged)
		if (leaf->stakes[r].guaranteed <= 0 ||
		    cop_above(leaf->pool->total.of[r],
			      leaf->stakes[r].guaranteed))
			return false;
	return judged && leaf->parent;
}

extern bool cop_order_fits_target(const cop_share_t *leaf,
				  const cop_size_t *size)
{
	cop_mask_t judged = cop_share_judged(leaf, size);

	COP_EACH_BIT (r, judged)
		if (cop_above(cop_meter_standing(&leaf->meter, r) + size->of[r],
			      leaf->stakes[r].target))
			return false;
	return judged;
}

extern bool cop_order_within_soft(const cop_seat_t *seat,
				  const cop_size_t *size)
{
	COP_EACH (const cop_bound_t, bound, &seat->bounds[COP_LIMIT_SOFT])
		COP_EACH_BIT (r, bound->resources & size->has)
			if (cop_above(cop_meter_standing(&bound->tally->meter,
							 r) +
					      size->of[r],
				      cop_bound_max(bound, r)))
				return false;
	return true;
}
