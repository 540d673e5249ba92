/* round.c - how much one round of preemptions may take from a pool */
#include "src/common/reclaim/round.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

typedef struct {
	time_t ends;
	cop_tres_t taken;
	cop_map_t taken_from; /* cop_tres_t, by the name of the queue */
} round_t;

/* RET what the component holds of the pool's shared nodes, or NULL */
static const cop_tres_t *_in_pool(const cop_job_t *comp, const cop_pool_t *pool)
{
	if (!comp->alloc || comp->parts->assoc->share->pool != pool)
		return NULL;
	return comp->alloc->on[COP_SHARED];
}

/* RET whether the queue loses at most TerminationFactor of some surplus */
static bool _within_factor(const round_t *round, const cop_share_t *share,
			   const cop_vec_t *preemptions,
			   const cop_whatif_t *whatif, double factor)
{
	const cop_tres_t *earlier =
		cop_map_get_name(&round->taken_from, share->queue->name);
	cop_tres_t sum = { 0 };
	bool surplus_seen = false;

	COP_EACH (const cop_preemption_t, preemption, preemptions)
		COP_EACH_HET_COMP (comp, preemption->victim)
			if (comp->parts->assoc->share == share &&
			    _in_pool(comp, share->pool))
				cop_tres_add(&sum, comp->alloc->on[COP_SHARED],
					     1);
	COP_EACH_BIT (r, sum.has & share->pool->resources) {
		double taken = (earlier ? earlier->of[r] : 0) + sum.of[r];
		double surplus = cop_usage_standing(&share->usage, r, whatif) +
				 taken - share->of[r].target;

		surplus_seen |= surplus > 0;
		if (!cop_above(taken, surplus * factor))
			return true;
	}
	return !surplus_seen;
}

extern bool cop_round_allows(const cop_reclaim_t *reclaim,
			     const cop_pool_t *pool,
			     const cop_vec_t *preemptions,
			     const cop_whatif_t *whatif)
{
	const cop_policy_t *policy = reclaim->ledger->policy;
	const round_t *round = cop_ptrmap_find(&reclaim->rounds, pool);
	cop_tres_t sum;

	/* The first claim of a round is served whatever its size. */
	if (!round || reclaim->ledger->now >= round->ends)
		return true;
	sum = round->taken;
	COP_EACH (const cop_preemption_t, preemption, preemptions) {
		COP_EACH_HET_COMP (comp, preemption->victim) {
			if (!_in_pool(comp, pool))
				continue;
			cop_tres_add(&sum, _in_pool(comp, pool), 1);
			if (policy->termination_factor < 1 &&
			    !_within_factor(round, comp->parts->assoc->share,
					    preemptions, whatif,
					    policy->termination_factor))
				return false;
		}
	}
	COP_EACH_BIT (r, sum.has & pool->share_by)
		if (sum.of[r] > round->taken.of[r] &&
		    cop_above(sum.of[r],
			      policy->round_limit * pool->total.of[r]))
			return false;
	return true;
}

extern void cop_round_count(cop_reclaim_t *reclaim, const cop_pool_t *pool,
			    const cop_job_t *victim)
{
	const cop_ledger_t *ledger = reclaim->ledger;
	round_t *round = cop_ptrmap_get(&reclaim->rounds, pool, sizeof(*round));

	COP_EACH_HET_COMP (comp, victim) {
		const char *queue = comp->parts->assoc->queue->name;
		const cop_tres_t *tres = _in_pool(comp, pool);
		cop_tres_t *from_queue;

		if (!tres)
			continue;
		if (ledger->now >= round->ends) {
			cop_map_free(&round->taken_from, free);
			round->taken = (cop_tres_t){ 0 };
			round->ends =
				ledger->now + ledger->policy->round_interval;
		}
		if (!(from_queue =
			      cop_map_get_name(&round->taken_from, queue))) {
			from_queue = cop_calloc(1, sizeof(*from_queue));
			cop_map_set_name(&round->taken_from, queue, from_queue);
		}
		cop_tres_add(&round->taken, tres, 1);
		cop_tres_add(from_queue, tres, 1);
	}
}

extern time_t cop_round_ends(const cop_reclaim_t *reclaim,
			     const cop_pool_t *pool)
{
	const round_t *round = cop_ptrmap_find(&reclaim->rounds, pool);

	return round ? round->ends : 0;
}

extern void cop_round_restore(cop_reclaim_t *reclaim, const cop_pool_t *pool,
			      time_t ends)
{
	round_t *round = cop_ptrmap_get(&reclaim->rounds, pool, sizeof(*round));

	round->ends = ends;
	round->taken = pool->total;
}

extern void cop_rounds_free(cop_reclaim_t *reclaim)
{
	COP_EACH (const cop_pool_t, pool, &reclaim->ledger->pools) {
		round_t *round = cop_ptrmap_find(&reclaim->rounds, pool);

		if (round)
			cop_map_free(&round->taken_from, free);
	}
	cop_ptrmap_free(&reclaim->rounds);
}
