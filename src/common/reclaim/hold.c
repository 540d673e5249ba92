/* hold.c - the life of a claim once its victims are chosen */
#include "src/common/reclaim/hold.h"

#include "src/common/ledger/forfeit.h"
#include "src/common/util/memory.h"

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

static outlook_t _outlook(const cop_ledger_t *ledger,
			  const cop_reclaim_ops_t *ops, cop_claim_t *claim)
{
	outlook_t outlook = FREE;

	for (uint32_t i = 0; i < claim->alloc->count; i++) {
		uint32_t node = claim->alloc->node_allocs[i].node;

		if (!ledger->nodes[node].usable)
			return LOST;
		if (ops->cleaning(ops->arg, node))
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
	cop_attempt_t attempt = { claim->job, claim->job_part, NULL, false,
				  true };
	cop_verdict_t verdict;

	COP_EACH_HET_COMP (comp, claim->job)
		if (!cop_job_claims(comp) || comp->ready < cop_job_claims(comp))
			return false;
	return !cop_job_part_is_stuck(claim->job_part) &&
	       cop_limits_check(ledger, &attempt, &verdict);
}

/*
 * A heterogeneous job can use no room until it has all, and is heard again by
 * the claimant state of its first component. Each component has a claim.
 */
static bool _expired(const cop_ledger_t *ledger, const cop_claim_t *claim)
{
	const cop_job_t *first = claim->job;
	bool victims = false;

	if (!claim->free_since)
		return ledger->now > claim->free_by + COP_HOLD_OVERDUE;
	COP_EACH_HET_COMP (comp, claim->job) {
		const cop_claim_t *its =
			comp == claim->job ? claim : comp->claimant->claims;

		if (!its->free_since ||
		    ledger->now <= its->free_since + COP_HOLD_UNUSED)
			return false;
		victims |= its->victims > 0;
		if (comp->id < first->id)
			first = comp;
	}
	/* Else the same victims would be taken again and again. */
	first->claimant->obstacle = COP_OBSTACLE_FAILED;
	first->claimant->next_try =
		ledger->now + (victims ? COP_CLAIM_PENALTY : COP_HOLD_UNUSED);
	return true;
}

static const cop_tres_t *_in_pool(const cop_job_t *job, const cop_pool_t *pool)
{
	return job->parts->assoc->share->pool == pool ?
		       job->alloc->on[COP_SHARED] :
		       NULL;
}

static double _taken(const cop_share_t *share, int resource)
{
	return share->round == share->pool->round ? share->of[resource].taken :
						    0;
}

/* The victims count as gone already. */
static bool _within_factor(const cop_ledger_t *ledger, const cop_share_t *share,
			   const cop_vec_t *preemptions)
{
	cop_tres_t sum = { 0 };
	bool surplus_seen = false;

	COP_EACH (const cop_preemption_t, preemption, preemptions)
		COP_EACH_HET_COMP (comp, preemption->victim)
			if (comp->parts->assoc->share == share &&
			    comp->alloc->on[COP_SHARED])
				cop_tres_add(&sum, comp->alloc->on[COP_SHARED],
					     1);
	COP_EACH_BIT (r, sum.has & share->pool->resources) {
		double taken = _taken(share, r) + sum.of[r];
		double surplus = cop_usage_standing(&share->usage, r) + taken -
				 share->of[r].target;

		surplus_seen |= surplus > 0;
		if (!cop_above(taken,
			       surplus * ledger->policy->termination_factor))
			return true;
	}
	return !surplus_seen;
}

extern cop_claim_t *cop_hold_begin(cop_ledger_t *ledger, cop_job_t *job,
				   cop_job_part_t *job_part,
				   cop_preempt_plan_t *plan)
{
	cop_claim_t *claim = cop_claim_add(ledger, job, job_part, plan->alloc);
	size_t comps = 0;

	plan->alloc = NULL;
	COP_EACH (const cop_job_t, other, &plan->awaited)
		COP_EACH_HET_COMP (comp, other)
			comps++;
	claim->awaited = cop_calloc(comps, sizeof(uint32_t));
	COP_EACH (const cop_job_t, other, &plan->awaited)
		COP_EACH_HET_COMP (comp, other)
			claim->awaited[claim->awaited_count++] = comp->id;
	claim->made = ledger->now;
	claim->victims = plan->preemptions.count;
	claim->free_by = plan->free_by;
	return claim;
}

extern bool cop_holds_review(cop_ledger_t *ledger, const cop_reclaim_ops_t *ops)
{
	bool any_free = false;

	for (size_t i = ledger->claims.count; i--;) {
		cop_claim_t *claim = ledger->claims.items[i];
		outlook_t outlook = _outlook(ledger, ops, claim);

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
			     const cop_vec_t *preemptions)
{
	const cop_policy_t *policy = ledger->policy;
	cop_tres_t sum = pool->taken;

	if (ledger->now >= pool->round_ends)
		return true;
	COP_EACH (const cop_preemption_t, preemption, preemptions) {
		COP_EACH_HET_COMP (comp, preemption->victim) {
			if (!_in_pool(comp, pool))
				continue;
			cop_tres_add(&sum, _in_pool(comp, pool), 1);
			if (policy->termination_factor < 1 &&
			    !_within_factor(ledger, comp->parts->assoc->share,
					    preemptions))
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
	cop_share_t *share = victim->parts->assoc->share;
	const cop_tres_t *tres = _in_pool(victim, pool);

	if (!tres)
		return;
	if (ledger->now >= pool->round_ends) {
		pool->round++;
		pool->round_ends = ledger->now + ledger->policy->round_interval;
		pool->taken = (cop_tres_t){ 0 };
	}
	cop_tres_add(&pool->taken, tres, 1);
	for (int r = 0; r < ledger->resources; r++)
		share->of[r].taken = _taken(share, r) + tres->of[r];
	share->round = pool->round;
}
