/* rights.c - who may be preempted for whom, and at what cost */
#include <strings.h>

#include "src/common/reclaim/case.h"
#include "src/common/share/share.h"
#include "src/common/util/alloc.h"

static const cop_seat_t *_seat(const cop_job_t *job)
{
	return job->bids->seat;
}

/* RET what keeps a component from being a victim, and its whole job with it */
static cop_obstacle_t _bar_part(const cop_case_t *suit, const cop_job_t *job)
{
	const cop_queue_t *queue = _seat(job)->queue;

	if (job->state != COP_RUNNING)
		return COP_OBSTACLE_EXEMPT;
	if (queue->conf->disable_preemption || job->pinned || !queue->parent)
		return COP_OBSTACLE_PROTECTED;
	if (cop_queue_is_express(suit->ledger, queue) &&
	    queue->conf->priority > suit->bid->seat->queue->conf->priority)
		return COP_OBSTACLE_EXPRESS;
	if (suit->ledger->now - job->since < queue->conf->exempt_time)
		return COP_OBSTACLE_EXEMPT;
	return COP_OBSTACLE_NONE;
}

/*
 * RET why a running component gives no grounds to preempt its job. That does
 * not shield the other components, or one CPU there would keep any number of
 * borrowed nodes.
 */
static cop_obstacle_t _shelter(const cop_case_t *suit, const cop_job_t *job)
{
	const cop_layout_t *layout = job->layout;

	if (job->reserved)
		return COP_OBSTACLE_EXEMPT;
	if (layout->on[COP_OWN] && !layout->on[COP_SHARED] &&
	    !layout->on[COP_FOREIGN])
		return COP_OBSTACLE_PROTECTED;
	return suit->site->exempt(suit->site->arg, job) ? COP_OBSTACLE_EXEMPT :
							  COP_OBSTACLE_NONE;
}

/* For a job of one component, cop_rights_bar() has asked already. */
static bool _is_exposed(const cop_case_t *suit, const cop_job_t *part)
{
	return !part->next_part || (part->layout && !_shelter(suit, part));
}

static bool _is_on_nodes_of(const cop_ledger_t *ledger, const cop_job_t *job,
			    const cop_queue_t *owner)
{
	const cop_layout_t *layout = job->layout;

	for (uint32_t i = 0; i < layout->count; i++)
		if (layout->slots[i].ground == COP_FOREIGN &&
		    ledger->nodes[layout->slots[i].node].owner == owner)
			return true;
	return false;
}

/* Being a guest on one node is no reason to lose another that is shared. */
static bool _is_guest(const cop_case_t *suit, const cop_candidate_t *candidate)
{
	const cop_queue_t *owner = suit->bid->seat->queue->owner;

	if (!owner || !candidate->piece_count)
		return false;
	for (uint32_t i = 0; i < candidate->piece_count; i++)
		if (suit->ledger->nodes[candidate->pieces[i].spot->node]
			    .owner != owner)
			return false;
	COP_EACH_PART (part, candidate->job)
		if (_is_exposed(suit, part) &&
		    _is_on_nodes_of(suit->ledger, part, owner))
			return true;
	return false;
}

static double _floor(const cop_case_t *suit, const cop_share_t *share,
		     int resource, bool balancing)
{
	const cop_stake_t *stake = &share->stakes[resource];
	double guaranteed = stake->guaranteed;

	if (balancing)
		guaranteed *= 1 + suit->ledger->policy->dead_zone;
	else if (suit->depth != COP_TO_TARGET)
		return guaranteed;
	return fmax(guaranteed, stake->target);
}

static bool _above_floor(const cop_case_t *suit, const cop_share_t *share,
			 cop_mask_t resources, bool balancing)
{
	COP_EACH_BIT (r, resources & share->pool->resources)
		if (cop_above(cop_meter_standing(&share->meter, r),
			      _floor(suit, share, r, balancing)))
			return true;
	return false;
}

/*
 * RET whether a GRES or licence outranks all of others. The rank is that of the
 * names, which puts a GRES before its types and those before licences, and does
 * not depend on the order of the lines that mention them.
 */
static bool _outranks(const cop_ledger_t *ledger, int resource,
		      cop_mask_t others)
{
	char *const *names = ledger->policy->resources.names;

	if (others & COP_BIT(resource))
		return false;
	COP_EACH_BIT (other, others)
		if (strcasecmp(names[other], names[resource]) > 0)
			return false;
	return true;
}

/*
 * RET the resources in which a queue must be above its share to lose a job
 *
 * They are those that the job is judged by, so that one within a guarantee of
 * GPUs is not taken for its CPUs. A claimant's guarantee of a GRES, of a type
 * of one, or of a licence holds against a job that is judged by commoner
 * things. That goes one way only, or two such jobs would take turns for ever.
 */
static cop_mask_t _decisive(const cop_case_t *suit, const cop_share_t *share,
			    const cop_size_t *held, cop_mask_t lacked)
{
	const cop_ledger_t *ledger = suit->ledger;
	cop_mask_t common = COP_BIT(COP_FIRST_NAMED) - 1;
	cop_mask_t judged = cop_share_judged(share, held) &
			    (common | ledger->gres | ledger->licenses);
	cop_mask_t rarer = suit->judged & lacked & held->has & ~common;

	COP_EACH_BIT (r, rarer)
		if (!_outranks(ledger, r, judged & ~common))
			rarer &= ~COP_BIT(r);
	return judged | rarer;
}

/* Nobody is guaranteed a licence that the pool does not share out. */
static bool _borrows(const cop_case_t *suit, const cop_job_t *job,
		     cop_mask_t lacked, bool balancing)
{
	const cop_queue_t *claimant = suit->bid->seat->queue;
	const cop_size_t *held = cop_layout_extent(job->layout)->on[COP_SHARED];
	const cop_share_t *share = _seat(job)->share;
	bool unshared;

	if (!held || share->queue == claimant)
		return false;
	lacked &= held->has;
	unshared = lacked & suit->ledger->licenses & ~share->pool->resources;
	for (; !cop_queue_within(claimant, share->queue); share = share->parent)
		if (!(unshared ||
		      _above_floor(suit, share, lacked, balancing)) ||
		    !_above_floor(suit, share,
				  _decisive(suit, share, held, lacked),
				  balancing))
			return false;
	return true;
}

/* One component that borrows in the claimant's pool takes the others along. */
static bool _any_borrows(const cop_case_t *suit,
			 const cop_candidate_t *candidate, bool balancing)
{
	COP_EACH_PART (part, candidate->job) {
		const cop_share_t *share = _seat(part)->share;

		if (share->pool == suit->bid->seat->share->pool &&
		    (balancing ||
		     !cop_queue_within(share->queue, suit->fits->queue)) &&
		    _is_exposed(suit, part) &&
		    _borrows(suit, part, candidate->lacked, balancing))
			return true;
	}
	return false;
}

static bool _all_lower(const cop_case_t *suit, const cop_job_t *job)
{
	COP_EACH_PART (part, job)
		if (_seat(part)->queue->conf->priority >=
		    suit->bid->seat->queue->conf->priority)
			return false;
	return true;
}

static bool _over_soft(const cop_job_t *job)
{
	COP_EACH_PART (part, job)
		if (cop_seat_over_soft(
			    _seat(part),
			    cop_layout_extent(part->layout)->total->has))
			return true;
	return false;
}

static bool _can_requeue(const cop_job_t *job)
{
	COP_EACH_PART (part, job)
		if (part->can_requeue && !_seat(part)->queue->conf->cancel)
			return true;
	return false;
}

/* RET the job's largest part of its pool, and in which resource */
static double _dominant_share(const cop_job_t *job, int *resource)
{
	const cop_pool_t *pool = _seat(job)->share->pool;
	const cop_size_t *size = job->layout->total;
	const cop_size_t *whole = &pool->total;
	double share = 0;

	/* Where all the nodes are owned, the pool itself is empty. */
	if (!(whole->has & COP_BIT(COP_CPU)))
		whole = &_seat(job)->partition->usable;
	*resource = COP_CPU;
	COP_EACH_BIT (r, size->has & whole->has &
				 (pool->resources | COP_BIT(COP_CPU))) {
		if (size->of[r] / whole->of[r] > share) {
			share = size->of[r] / whole->of[r];
			*resource = r;
		}
	}
	return share;
}

static bool _under_ceilings(const cop_share_t *leaf, const cop_size_t *size)
{
	for (const cop_share_t *up = leaf; up; up = up->parent)
		if (!cop_share_under_ceiling(up, size))
			return false;
	return true;
}

extern bool cop_rights_cover(const cop_case_t *suit, const cop_layout_t *layout)
{
	const cop_seat_t *seat = suit->bid->seat;
	const cop_layout_t *extent = cop_layout_extent(layout);
	const cop_size_t *shared = extent->on[COP_SHARED];
	cop_attempt_t attempt = { suit->job, suit->bid, layout, false, true };
	cop_verdict_t verdict;

	if (!cop_gate_further(suit->ledger, &attempt, &verdict) ||
	    !cop_order_within_soft(seat, extent->total))
		return false;
	if (!shared)
		return true;
	if (!_under_ceilings(seat->share, shared))
		return false;
	if (suit->rights & COP_RIGHT_GUARANTEE)
		return cop_share_guarantees(suit->fits, shared, false) >= 1;
	return !(suit->rights & COP_RIGHT_BALANCE) ||
	       cop_order_fits_target(seat->share, shared);
}

extern cop_obstacle_t cop_rights_bar(const cop_case_t *suit,
				     const cop_job_t *job)
{
	cop_obstacle_t worst = COP_OBSTACLE_NONE,
		       least = COP_OBSTACLE_PROTECTED;

	COP_EACH_PART (part, job) {
		cop_obstacle_t bar = _bar_part(suit, part);
		cop_obstacle_t shelter =
			part->layout ? _shelter(suit, part) : bar;

		worst = COP_MAX(worst, bar);
		least = COP_MIN(least, shelter);
	}
	return COP_MAX(worst, least);
}

extern const char *cop_rights_grounds(const cop_case_t *suit,
				      const cop_candidate_t *candidate)
{
	unsigned rights = suit->rights;

	if (_is_guest(suit, candidate))
		return "own-nodes";
	if (suit->own_only)
		return NULL;
	if ((rights & COP_RIGHT_GUARANTEE) &&
	    _any_borrows(suit, candidate, false))
		return "guarantee";
	if ((rights & COP_RIGHT_SOFT) && _over_soft(candidate->job))
		return "soft-limit";
	if ((rights & COP_RIGHT_BALANCE) && _any_borrows(suit, candidate, true))
		return "balance";
	if (!(rights & COP_RIGHT_EXPRESS) || !_all_lower(suit, candidate->job))
		return NULL;
	COP_EACH_PART (part, candidate->job)
		if (suit->depth == COP_TO_NOTHING ||
		    (_is_exposed(suit, part) &&
		     _borrows(suit, part, candidate->lacked, false)))
			return "express";
	return NULL;
}

extern double cop_eviction_measure(const cop_ledger_t *ledger,
				   cop_eviction_t *eviction)
{
	const cop_job_t *job = eviction->victim;
	double share = _dominant_share(job, &eviction->resource);
	int other;

	COP_EACH_PART (part, job)
		if (part != job)
			share += _dominant_share(part, &other);
	eviction->ran = COP_MAX(ledger->now - job->since, 0) + job->earlier_run;
	eviction->loss = share * eviction->ran;
	return share;
}

/*
 * Each rank outweighs all of the next together. Where no candidate is over a
 * soft limit, the first rank would only count victims, and would put one old
 * job before two new ones; so then it is left out.
 */
extern void cop_rights_price(const cop_case_t *suit)
{
	double losses = 0, all = 0;
	bool any_soft = false;

	EACH_CANDIDATE (each, suit->room) {
		cop_eviction_t eviction = { .victim = each->job };

		if (!each->open)
			continue;
		/* A job that has only just started is still worth something. */
		each->size = cop_eviction_measure(suit->ledger, &eviction);
		each->age = eviction.ran;
		each->cost = eviction.loss + each->size / 256 + 1e-9;
		losses += each->cost;
		any_soft |= _over_soft(each->job);
	}
	EACH_CANDIDATE (each, suit->room) {
		if (each->open && !_can_requeue(each->job))
			each->cost += 2 * losses;
		all += each->open ? each->cost : 0;
	}
	EACH_CANDIDATE (each, suit->room)
		if (any_soft && each->open && !_over_soft(each->job))
			each->cost += 2 * all;
}
