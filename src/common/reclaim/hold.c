/* hold.c - the life of a claim once its victims are chosen */
#include "src/common/reclaim/hold.h"

#include "src/common/ledger/forfeit.h"
#include "src/common/util/alloc.h"

typedef enum {
	FREE,
	BUSY,
	LOST
} outlook_t;

/* A job that has started since the claim was made is on another run. */
static void _forget_the_gone(const cop_ledger_t *ledger, cop_claim_t *claim)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < claim->awaited_count; i++) {
		const cop_job_t *job = cop_job_find(ledger, claim->awaited[i]);

		if (job && job->state != COP_WAITING &&
		    (job->leaving || job->since <= claim->made))
			claim->awaited[kept++] = claim->awaited[i];
	}
	claim->awaited_count = kept;
}

static outlook_t _outlook(const cop_ledger_t *ledger, const cop_site_t *site,
			  cop_claim_t *claim)
{
	outlook_t outlook = FREE;

	for (uint32_t i = 0; i < claim->layout->count; i++) {
		uint32_t node = claim->layout->slots[i].node;

		if (!ledger->nodes[node].usable)
			return LOST;
		if (site->cleaning(site->arg, node))
			outlook = BUSY;
	}
	_forget_the_gone(ledger, claim);
	for (uint32_t i = 0; i < claim->awaited_count; i++) {
		const cop_job_t *job = cop_job_find(ledger, claim->awaited[i]);

		/* Its time limit has been raised. */
		if (!job->leaving && job->end > claim->free_by)
			return LOST;
		outlook = BUSY;
	}
	return outlook;
}

static bool _still_wanted(cop_ledger_t *ledger, const cop_claim_t *claim)
{
	cop_attempt_t attempt = { claim->job, claim->bid, NULL, false, true };
	cop_verdict_t verdict;

	COP_EACH_PART (part, claim->job)
		if (!cop_job_claims(part) || part->ready < cop_job_claims(part))
			return false;
	return !cop_bid_is_stuck(claim->bid) &&
	       cop_gate(ledger, &attempt, &verdict);
}

/*
 * A heterogeneous job can use no room until it has all, and is heard again by
 * the plea of its first component. Each component has a claim.
 */
static bool _expired(const cop_ledger_t *ledger, const cop_claim_t *claim)
{
	const cop_job_t *first = claim->job;
	bool victims = false;

	if (!claim->free_since)
		return ledger->now > claim->free_by + COP_HOLD_OVERDUE;
	COP_EACH_PART (part, claim->job) {
		const cop_claim_t *its =
			part == claim->job ? claim : part->plea->claims;

		if (!its->free_since ||
		    ledger->now <= its->free_since + COP_HOLD_UNUSED)
			return false;
		victims |= its->victims > 0;
		if (part->id < first->id)
			first = part;
	}
	/* Else the same victims would be taken again and again. */
	first->plea->obstacle = COP_OBSTACLE_FAILED;
	first->plea->next_try =
		ledger->now + (victims ? COP_CLAIM_PENALTY : COP_HOLD_UNUSED);
	return true;
}

static const cop_size_t *_in_pool(const cop_job_t *job, const cop_pool_t *pool)
{
	return job->bids->seat->share->pool == pool ?
		       job->layout->on[COP_SHARED] :
		       NULL;
}

static double _taken(const cop_share_t *share, int resource)
{
	return share->round == share->pool->round ?
		       share->stakes[resource].taken :
		       0;
}

/* The victims count as gone already. */
static bool _within_factor(const cop_ledger_t *ledger, const cop_share_t *share,
			   const cop_vec_t *evictions)
{
	cop_size_t sum = { 0 };
	bool surplus_seen = false;

	COP_EACH (const cop_eviction_t, eviction, evictions)
		COP_EACH_PART (part, eviction->victim)
			if (part->bids->seat->share == share &&
			    part->layout->on[COP_SHARED])
				cop_size_add(&sum, part->layout->on[COP_SHARED],
					     1);
	COP_EACH_BIT (r, sum.has & share->pool->resources) {
		double taken = _taken(share, r) + sum.of[r];
		double surplus = cop_meter_standing(&share->meter, r) + taken -
				 share->stakes[r].target;

		surplus_seen |= surplus > 0;
		if (!cop_above(taken,
			       surplus * ledger->policy->termination_factor))
			return true;
	}
	return !surplus_seen;
}

extern cop_claim_t *cop_hold_begin(cop_ledger_t *ledger, cop_job_t *job,
				   cop_bid_t *bid, cop_finding_t *finding)
{
	cop_claim_t *claim = cop_claim_add(ledger, job, bid, finding->layout);
	size_t parts = 0;

	finding->layout = NULL;
	COP_EACH (const cop_job_t, other, &finding->awaited)
		COP_EACH_PART (part, other)
			parts++;
	claim->awaited = cop_alloc(parts, sizeof(uint32_t));
	COP_EACH (const cop_job_t, other, &finding->awaited)
		COP_EACH_PART (part, other)
			claim->awaited[claim->awaited_count++] = part->id;
	claim->made = ledger->now;
	claim->victims = finding->evictions.count;
	claim->free_by = finding->free_by;
	return claim;
}

extern bool cop_holds_review(cop_ledger_t *ledger, const cop_site_t *site)
{
	bool any_free = false;

	for (size_t i = ledger->claims.count; i--;) {
		cop_claim_t *claim = ledger->claims.items[i];
		outlook_t outlook = _outlook(ledger, site, claim);

		if (outlook == FREE && !claim->free_since)
			claim->free_since = ledger->now;
		if (outlook != LOST && !_still_wanted(ledger, claim))
			cop_claim_forfeit(ledger, claim);
		else if (outlook == LOST || _expired(ledger, claim))
			cop_claim_abandon(ledger, claim);
		else
			any_free |= outlook == FREE;
	}
	cop_forfeits_review(ledger);
	return any_free;
}

extern bool cop_round_allows(const cop_ledger_t *ledger, const cop_pool_t *pool,
			     const cop_vec_t *evictions)
{
	const cop_policy_t *policy = ledger->policy;
	cop_size_t sum = pool->taken;

	if (ledger->now >= pool->round_ends)
		return true;
	COP_EACH (const cop_eviction_t, eviction, evictions) {
		COP_EACH_PART (part, eviction->victim) {
			if (!_in_pool(part, pool))
				continue;
			cop_size_add(&sum, _in_pool(part, pool), 1);
			if (policy->termination_factor < 1 &&
			    !_within_factor(ledger, part->bids->seat->share,
					    evictions))
				return false;
		}
	}
	COP_EACH_BIT (r, sum.has & pool->share_by)
		if (sum.of[r] > pool->taken.of[r] &&
		    cop_above(sum.of[r],
			      policy->round_limit * pool->total.of[r]))
			return false;
	return true;
}

extern void cop_round_count(const cop_ledger_t *ledger, cop_pool_t *pool,
			    const cop_job_t *victim)
{
	cop_share_t *share = victim->bids->seat->share;
	const cop_size_t *size = _in_pool(victim, pool);

	if (!size)
		return;
	if (ledger->now >= pool->round_ends) {
		pool->round++;
		pool->round_ends = ledger->now + ledger->policy->round_interval;
		pool->taken = (cop_size_t){ 0 };
	}
	cop_size_add(&pool->taken, size, 1);
	for (int r = 0; r < ledger->resources; r++)
		share->stakes[r].taken = _taken(share, r) + size->of[r];
	share->round = pool->round;
}
