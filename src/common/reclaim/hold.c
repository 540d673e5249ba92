/* hold.c - the life of a claim once its victims are chosen */
#include "src/common/reclaim/hold.h"

#include "src/common/ledger/forfeit.h"
#include "src/common/ledger/whatif.h"

typedef enum {
	ROOM_FREE,
	ROOM_BUSY,
	ROOM_LOST
} room_state_t;

/*
 * A job whose end a claim awaits may be suspended for another claim, and then
 * keeps its memory. Without victims, it costs nothing to look for room anew.
 */
static bool _awaits_ends(const cop_claim_t *claim)
{
	COP_EACH_HET_COMP (comp, claim->job)
		if (comp != claim->job && cop_job_claims(comp) &&
		    comp->claimant->claims->victims)
			return false;
	return !claim->victims && claim->free_by > claim->made;
}

/* A job that has started since the claim is on another run. */
static bool _has_made_way(const cop_claim_t *claim, const cop_job_t *job)
{
	return job->state == COP_WAITING ||
	       (!job->leaving && (job->suspension || job->since > claim->made));
}

/* An awaited job may be suspended before its end, or get more time. */
static bool _will_stay(const cop_claim_t *claim, const cop_job_t *job)
{
	if (job->leaving)
		return false;
	if (job->suspension)
		return _awaits_ends(claim);
	return !_has_made_way(claim, job) && job->end > claim->free_by;
}

static room_state_t _check_room(const cop_reclaim_t *reclaim,
				cop_claim_t *claim)
{
	cop_ledger_t *ledger = reclaim->ledger;
	room_state_t state = ROOM_FREE;

	for (uint32_t i = 0; i < claim->alloc->count; i++) {
		uint32_t node = claim->alloc->node_allocs[i].node;

		if (!ledger->cluster.nodes[node].usable)
			return ROOM_LOST;
		if (reclaim->ops->is_completing(reclaim->arg, node))
			state = ROOM_BUSY;
	}
	for (uint32_t i = 0; i < claim->awaited_count; i++) {
		const cop_job_t *job = cop_job_find(ledger, claim->awaited[i]);

		if (job && _will_stay(claim, job))
			state = ROOM_LOST;
	}
	cop_claim_prune(ledger, claim, _has_made_way);
	return state == ROOM_FREE && claim->awaited_count ? ROOM_BUSY : state;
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
