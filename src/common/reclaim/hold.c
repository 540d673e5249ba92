/* hold.c - the life of a claim once its victims are chosen */
#include "src/common/reclaim/hold.h"

#include "src/common/ledger/forfeit.h"
#include "src/common/ledger/whatif.h"

typedef enum {
	ROOM_FREE,
	ROOM_BUSY,
	ROOM_LOST
} room_state_t;

static room_state_t _check_room(const cop_reclaim_t *reclaim,
				cop_claim_t *claim)
{
	const cop_ledger_t *ledger = reclaim->ledger;
	room_state_t state = ROOM_FREE;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < claim->alloc->count; i++) {
		uint32_t node = claim->alloc->node_allocs[i].node;

		if (!ledger->cluster.nodes[node].usable)
			return ROOM_LOST;
		if (reclaim->ops->is_completing(reclaim->arg, node))
			state = ROOM_BUSY;
	}
	for (uint32_t i = 0; i < claim->awaited_count; i++) {
		const cop_job_t *job = cop_job_find(ledger, claim->awaited[i]);

		/* A job that has started since the claim is on another run. */
		if (!job || job->state == COP_WAITING ||
		    (!job->leaving && job->suspension) ||
		    (!job->leaving && job->since > claim->made))
			continue;
		claim->awaited[kept++] = job->id;
		/* The job's time limit has been raised. */
		if (!job->leaving && job->end > claim->free_by)
			state = ROOM_LOST;
		else if (state == ROOM_FREE)
			state = ROOM_BUSY;
	}
	claim->awaited_count = kept;
	return state;
}

static bool _is_whole(const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (!cop_job_claims(comp) || comp->ready < cop_job_claims(comp))
			return false;
	return true;
}

static bool _passes_as_placed(cop_ledger_t *ledger, const cop_claim_t *claim,
			      cop_attempt_t attempt)
{
	cop_whatif_t others = { 0 };
	cop_verdict_t verdict;
	bool passes;

	attempt.alloc = claim->alloc;
	attempt.whatif = &others;
	cop_claim_charge(ledger, claim, -1, &others);
	passes = cop_limits_check_task(ledger, &attempt, &verdict);
	cop_whatif_free(&others);
	return passes;
}

/* OwnNodes seem full while victims are on them, and the job to need the pool.
 */
static bool _still_wanted(cop_ledger_t *ledger, const cop_claim_t *claim)
{
	cop_attempt_t attempt = { .job = claim->job,
				  .job_part = claim->job_part,
				  .past_ceilings = true };
	cop_verdict_t verdict;

	if (!_is_whole(claim->job) || cop_job_part_is_stuck(claim->job_part))
		return false;
	return cop_limits_check(ledger, &attempt, &verdict) ||
	       (verdict.cause == COP_CAUSE_GUARANTEE &&
		_passes_as_placed(ledger, claim, attempt));
}

/*
 * A heterogeneous job can use no room until all components have theirs, so the
 * holds of its components expire together. The first component bears the
 * penalty.
 */
static bool _expire(const cop_ledger_t *ledger, const cop_claim_t *claim)
{
	const cop_job_t *first = claim->job;
	bool victims = false;

	if (!claim->free_since)
		return ledger->now >= cop_hold_expiry(claim);
	COP_EACH_HET_COMP (comp, claim->job) {
		const cop_claim_t *its =
			comp == claim->job ? claim : comp->claimant->claims;

		if (!its->free_since || ledger->now < cop_hold_expiry(its))
			return false;
		victims |= its->victims > 0;
		if (comp->id < first->id)
			first = comp;
	}
	cop_hold_penalise(ledger, first->claimant, victims);
	return true;
}

/* Room that is of no use to its job must not cost the next claim a victim. */
static void _forfeit_orphans(cop_ledger_t *ledger)
{
	for (size_t i = ledger->claims.count; i--;) {
		cop_claim_t *claim = ledger->claims.items[i];

		if (!_is_whole(claim->job))
			cop_claim_forfeit(ledger, claim);
	}
}

/* Without a penalty the same victims would be taken again and again. */
extern void cop_hold_penalise(const cop_ledger_t *ledger,
			      cop_claimant_t *claimant, bool victims)
{
	claimant->obstacle = COP_OBSTACLE_FAILED;
	claimant->next_try =
		ledger->now + (victims ? COP_CLAIM_PENALTY : COP_HOLD_UNUSED);
}

extern time_t cop_hold_expiry(const cop_claim_t *claim)
{
	if (claim->free_since)
		return claim->free_since + COP_HOLD_UNUSED + 1;
	return claim->free_by + COP_HOLD_OVERDUE + 1;
}

extern bool cop_holds_review(const cop_reclaim_t *reclaim)
{
	cop_ledger_t *ledger = reclaim->ledger;
	bool any_free = false;

	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		claim->job->claimant->room_is_free = false;
	for (size_t i = ledger->claims.count; i--;) {
		cop_claim_t *claim = ledger->claims.items[i];
		room_state_t state = _check_room(reclaim, claim);

		if (state == ROOM_FREE && !claim->free_since)
			claim->free_since = ledger->now;
		if (state != ROOM_LOST && !_still_wanted(ledger, claim))
			cop_claim_forfeit(ledger, claim);
		else if (state == ROOM_LOST || _expire(ledger, claim))
			cop_claim_abandon(ledger, claim);
		else if (state == ROOM_FREE)
			any_free = claim->job->claimant->room_is_free = true;
	}
	_forfeit_orphans(ledger);
	cop_forfeits_review(ledger);
	return any_free;
}

extern bool cop_hold_is_free(const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (!cop_job_claims(comp) || !comp->claimant->room_is_free)
			return false;
	return true;
}
