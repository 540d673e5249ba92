/*
 * victim_search.c - a claimant's rights, and the order in which they are used
 *
 * Own nodes come first, then idle jobs, then other queues' use, and the
 * claimant's own team last. room.c makes each of these searches.
 */
#include "src/common/reclaim/victim_search.h"

#include <stdlib.h>

#include "src/common/ledger/whatif.h"
#include "src/common/reclaim/room.h"
#include "src/common/share/share.h"

/* Searches the pool for victims on some of the job's grounds, if it has any. */
static bool _search_on(cop_victim_search_t *search, unsigned grounds,
		       cop_preempt_plan_t *plan)
{
	search->rights = search->all_rights & grounds;
	search->outgrown = false;
	return search->rights && cop_search_nodes(search, false, true, plan);
}

/* A job that comes out larger than its share may have other grounds. */
static bool _search_other_queues(cop_victim_search_t *search,
				 cop_preempt_plan_t *plan)
{
	return _search_on(search, COP_RIGHTS_BY_SHARE | COP_RIGHTS_BY_RANK,
			  plan) ||
	       (search->outgrown && (search->rights & COP_RIGHTS_BY_SHARE) &&
		_search_on(search, COP_RIGHTS_BY_RANK, plan));
}

/*
 * A job of the class guaranteed fits its guarantee once enough of its queue's
 * borrowed jobs have gone. So with those it may take other queues' borrowers.
 */
static bool _search_past_own_borrowing(cop_victim_search_t *search,
				       cop_preempt_plan_t *plan)
{
	const cop_share_t *leaf = search->job_part->assoc->share;

	if (!(search->all_rights & COP_RIGHT_OWN_BORROWING) ||
	    search->fits == leaf)
		return false;
	search->fits = leaf;
	search->judged = cop_share_judged(leaf, search->job_part->charge) |
			 search->types;
	search->all_rights |= COP_RIGHT_GUARANTEE;
	return _search_on(search, COP_RIGHT_GUARANTEE | COP_RIGHT_OWN_BORROWING,
			  plan);
}

static bool _search_own_team(cop_victim_search_t *search,
			     cop_preempt_plan_t *plan)
{
	return _search_on(search, COP_RIGHTS_INSIDE, plan) ||
	       (search->outgrown && (search->rights & COP_RIGHT_USER_SHARE) &&
		_search_on(search, COP_RIGHTS_INSIDE & ~COP_RIGHT_USER_SHARE,
			   plan)) ||
	       _search_past_own_borrowing(search, plan);
}

/* Room that costs no victim comes first, and then own nodes before the pool. */
static bool _search(cop_victim_search_t *search, cop_preempt_plan_t *plan)
{
	bool may_preempt = search->reach != COP_REACH_NONE;
	bool own = search->all_rights & COP_RIGHT_OWN_NODES;
	bool pool = search->all_rights & ~COP_RIGHT_OWN_NODES;

	search->rights = search->all_rights & ~COP_RIGHTS_INSIDE;
	if ((!may_preempt || (own && pool)) &&
	    ((own && cop_search_nodes(search, true, false, plan)) ||
	     (pool && cop_search_nodes(search, false, false, plan))))
		return true;
	if (may_preempt &&
	    ((own && cop_search_nodes(search, true, true, plan)) ||
	     _search_on(search, COP_RIGHT_IDLE, plan)))
		return true;
	return search->reach >= COP_REACH_BORROWED &&
	       (_search_other_queues(search, plan) ||
		_search_own_team(search, plan));
}

/* RET whether some component of the job may take nothing but idle jobs */
static bool _any_has_only_idle(const cop_order_t *order, const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp != job &&
		    cop_job_rights(order, comp) == COP_RIGHT_IDLE)
			return true;
	return false;
}

static void _find_team(cop_victim_search_t *search, const cop_tres_t *pooled)
{
	const cop_share_t *leaf = search->job_part->assoc->share;
	const cop_queue_t *top = leaf->queue->within;

	if (!top || leaf->queue->conf->priority >= top->highest_priority)
		return;
	search->team = top;
	search->team_fits = cop_deepest_guarantee(
		cop_queue_share(top, leaf->pool), pooled, search->whatif);
}

/*
 * The ranking's rights are from before the newer claims. Idle jobs somewhere do
 * not give a heterogeneous job the grounds that one of its components lacks.
 */
static void _find_rights(cop_victim_search_t *search)
{
	const cop_order_t *order = search->reclaim->order;
	const cop_job_part_t *job_part = search->job_part;
	const cop_share_t *share = job_part->assoc->share;
	cop_tres_t rest;
	const cop_tres_t *pooled =
		cop_pooled_charge(job_part, search->whatif, &rest);

	if (!pooled->has)
		pooled = job_part->charge;
	search->all_rights =
		cop_order_rank(order, search->job, job_part)->rights &
		cop_grounds_find(search->ledger, search->job, job_part,
				 search->whatif);
	if (_any_has_only_idle(order, search->job))
		search->all_rights &= COP_RIGHT_IDLE;
	search->fits = cop_deepest_guarantee(share, pooled, search->whatif);
	_find_team(search, pooled);
	search->judged =
		cop_share_judged(search->fits ? search->fits : share, pooled);
	if (job_part->job_class != COP_CLASS_GUARANTEED)
		return;
	COP_EACH_BIT (r, pooled->has & search->ledger->gres)
		search->types |= search->ledger->kin[r] & share->named;
	search->judged |= search->types;
}

extern bool cop_victim_search(cop_reclaim_t *reclaim, cop_whatif_t *whatif,
			      cop_job_t *job, cop_job_part_t *job_part,
			      cop_reach_t reach, cop_preempt_plan_t *plan)
{
	cop_victim_search_t search = { .reclaim = reclaim,
				       .ledger = reclaim->ledger,
				       .whatif = whatif,
				       .job = job,
				       .job_part = job_part,
				       .reach = reach };
	cop_attempt_t attempt = { .job = job,
				  .job_part = job_part,
				  .past_ceilings = true,
				  .whatif = whatif };
	cop_verdict_t verdict;
	bool found;

	_find_rights(&search);
	if (!search.all_rights ||
	    !cop_limits_check_task(search.ledger, &attempt, &verdict) ||
	    !(search.eligible = reclaim->describe(reclaim->arg, job, job_part,
						  &search.request)))
		return false;
	/* Or a user could pick the teammate's job that is to go. */
	if (search.request.required)
		search.all_rights &= ~COP_RIGHT_USER_SHARE;
	/* The scheduler gives each component of a job nodes of its own. */
	COP_EACH (const cop_claim_t, claim, &whatif->claims)
		for (uint32_t i = 0; i < claim->alloc->count; i++)
			cop_nodes_remove(search.eligible,
					 claim->alloc->node_allocs[i].node);
	found = _search(&search, plan);
	cop_alloc_destroy(search.ledger, search.alloc);
	cop_request_free(&search.request);
	free(search.eligible);
	return found;
}
