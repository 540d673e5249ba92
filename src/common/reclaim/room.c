/*
 * room.c - make room for one job on one set of nodes, with given rights
 *
 * The ways to make room are tried from the mildest on: jobs that are going
 * anyway, time limits that are near, use above targets, then above guarantees.
 * Jobs of guaranteed standing come last.
 */
#include "src/common/reclaim/room.h"

#include <stdlib.h>

#include "src/common/ledger/whatif.h"
#include "src/common/reclaim/cheapest.h"
#include "src/common/reclaim/draft.h"
#include "src/common/reclaim/patience.h"
#include "src/common/reclaim/paused.h"
#include "src/common/reclaim/shortlist.h"
#include "src/common/reclaim/suspend.h"

/* Seconds between the scheduler's looks for jobs past their time limits */
#define TIME_LIMIT_LAG 30

/* A search for more victims than this takes too long to be made twice. */
#define MAX_SPARED 256

/* These four are the cop_judge_t of a search. */
static void _count_as_gone(void *arg, const cop_candidate_t *candidate,
			   int sign)
{
	const cop_victim_search_t *search = arg;

	cop_whatif_set_gone(search->whatif, candidate->job, sign);
}

static bool _may_go(void *search, const cop_candidate_t *candidate)
{
	return cop_rights_grounds(search, candidate);
}

static bool _confirm(void *search)
{
	return cop_search_confirm(search);
}

static bool _is_overdue(void *arg)
{
	const cop_victim_search_t *search = arg;
	const cop_reclaim_t *reclaim = search->reclaim;

	return cop_shortlist_has_failed(search) ||
	       reclaim->ops->is_overdue(reclaim->arg);
}

static cop_judge_t _judge(cop_victim_search_t *search)
{
	return (cop_judge_t){ _count_as_gone, _may_go, _confirm, _is_overdue,
			      search };
}

static void _set_gone(cop_victim_search_t *search, cop_candidate_t *candidate,
		      bool gone)
{
	if (gone == candidate->gone)
		return;
	cop_fit_set_gone(search->model, candidate, gone);
	_count_as_gone(search, candidate, gone ? 1 : -1);
}

/* Counts as gone the jobs that end within seconds of the end of a grace. */
static void _let_end(cop_victim_search_t *search, int64_t seconds)
{
	EACH_CANDIDATE (each, search->model)
		_set_gone(search, each, each->late <= seconds);
}

/*
 * RET the resources that the claimant is short of where the candidate runs. If
 *	the selector has refused, what is free may lie in the wrong place.
 */
static cop_mask_t _lacked(const cop_victim_search_t *search,
			  const cop_candidate_t *candidate)
{
	const cop_fit_model_t *model = search->model;
	cop_mask_t lacked = COP_BIT(COP_NODE);

	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		const cop_fit_node_t *fit_node =
			candidate->holdings[i].fit_node;

		lacked |= model->request->whole;
		if (model->request->exclusive)
			lacked |= COP_BIT(COP_CPU);
		for (int d = 0; d < model->dimensions; d++)
			if (fit_node->free[d] < model->most[d] ||
			    search->refused)
				lacked |= COP_BIT(model->resource[d]);
	}
	COP_EACH_BIT (r, lacked & search->ledger->gres)
		lacked |= search->types & search->ledger->kin[r];
	if (lacked & search->ledger->gres)
		lacked |= search->request.blocked_by;
	for (size_t i = 0; i < search->needs.count; i++) {
		const cop_need_t *need = search->needs.items[i];

		if (candidate->frees[i] > 0)
			lacked |= COP_BIT(need->resource);
	}
	return lacked;
}

/* Sets bar and lacked. RET whether the claimant lacks more than was thought */
static bool _examine_candidates(cop_victim_search_t *search)
{
	bool more = false;

	EACH_CANDIDATE (each, search->model) {
		cop_mask_t lacked = _lacked(search, each);

		each->bar = cop_rights_bar(search, each->job);
		more |= lacked & ~each->lacked;
		each->lacked = lacked;
	}
	return more;
}

/* RET how many candidates may be victims at the search's depth */
static size_t _open_candidates(cop_victim_search_t *search)
{
	size_t count = 0;

	EACH_CANDIDATE (each, search->model) {
		each->open = !each->gone && !each->bar &&
			     cop_rights_grounds(search, each);
		count += each->open;
	}
	return count;
}

/* RET whether the job fits now, or once the jobs that end soon have ended */
static bool _fits_without_victims(cop_victim_search_t *search)
{
	const int64_t waits[] = { 0, search->ledger->policy->reclaim_after };

	if (cop_fit_fits(search->model) && cop_search_confirm(search))
		return true;
	for (size_t i = 0; i < COP_COUNT(waits); i++) {
		uint64_t before = search->model->work;

		_let_end(search, waits[i]);
		if (search->model->work != before &&
		    cop_fit_fits(search->model) && cop_search_confirm(search))
			return true;
	}
	return false;
}

/* Adds to victims the cheapest cop_candidate_t that make room at that depth. */
static bool _choose_at_depth(cop_victim_search_t *search, cop_depth_t depth,
			     cop_vec_t *victims)
{
	cop_judge_t judge = _judge(search);
	bool found = false, by_soft = false;

	search->depth = depth;
	if (cop_shortlist_has_failed(search))
		return false;
	if (_open_candidates(search))
		found = cop_suspend_choose(search, &judge, victims, &by_soft);
	if (search->shortlist)
		cop_shortlist_judge(search, found ? victims : NULL, by_soft);
	return found;
}

/* RET the work that the victims would lose, and their size in all */
static double _loss(const cop_vec_t *victims, double *size)
{
	double loss = 0;

	COP_EACH (const cop_candidate_t, victim, victims) {
		loss += victim->size * victim->age;
		*size += victim->size;
	}
	return loss;
}

/* Has the selector place the job on the room of these victims once more. */
static bool _confirm_again(cop_victim_search_t *search,
			   const cop_vec_t *victims)
{
	bool agreed;

	COP_EACH (cop_candidate_t, victim, victims)
		_set_gone(search, victim, true);
	agreed = cop_search_confirm(search);
	COP_EACH (cop_candidate_t, victim, victims)
		_set_gone(search, victim, false);
	return agreed;
}

/*
 * The only jobs above a target may have run for days, while others that borrow
 * have just started. Takes those instead, if that saves most of the work.
 * Balancing would only take the spared jobs afterwards.
 * RET whether the selector still agrees
 */
static bool _spare_long_runs(cop_victim_search_t *search, cop_vec_t *victims)
{
	double size = 0, other_size = 0, loss = _loss(victims, &size);
	double bound = fmin(loss / 2, loss - size * COP_WORTH_SAVING);
	cop_vec_t others = { 0 };

	if (bound <= 0 || search->ledger->policy->balance ||
	    cop_search_deepest(search) == COP_TO_TARGET ||
	    victims->count > MAX_SPARED || _is_overdue(search))
		return true;
	if (_choose_at_depth(search, COP_TO_GUARANTEE, &others) &&
	    _loss(&others, &other_size) < bound) {
		cop_vec_free(victims, NULL);
		*victims = others;
		return true;
	}
	cop_vec_free(&others, NULL);
	search->depth = COP_TO_TARGET;
	if (_confirm_again(search, victims))
		return true;
	cop_vec_truncate(victims, 0);
	return false;
}

static bool _choose_at_any_depth(cop_victim_search_t *search,
				 cop_vec_t *victims)
{
	for (cop_depth_t depth = 0; depth <= cop_search_deepest(search);
	     depth++)
		if (_choose_at_depth(search, depth, victims) &&
		    (depth != COP_TO_TARGET ||
		     _spare_long_runs(search, victims)))
			return true;
	return false;
}

/* Lets guaranteed jobs be victims too. RET whether that opens any candidate */
static bool _open_guaranteed(cop_victim_search_t *search)
{
	size_t borrowed;

	search->depth = cop_search_deepest(search);
	borrowed = _open_candidates(search);
	search->takes_guaranteed = true;
	return _open_candidates(search) > borrowed;
}

/*
 * Adds to victims the cheapest cop_candidate_t that make room. The selector's
 * first refusal may show that more is lacking, which opens more candidates.
 */
static bool _choose_victims(cop_victim_search_t *search, cop_vec_t *victims)
{
	bool refused;

	_let_end(search, 0);
	_examine_candidates(search);
	do {
		refused = search->refused;
		if (_choose_at_any_depth(search, victims))
			return true;
	} while (search->refused != refused && _examine_candidates(search));
	return false;
}

/* A shortlist knows nothing of the guaranteed jobs on other nodes. */
static bool _choose_by_standing(cop_victim_search_t *search, cop_vec_t *victims,
				cop_preempt_plan_t *plan)
{
	if (_choose_victims(search, victims))
		return true;
	if (search->shortlist || !_open_guaranteed(search))
		return false;
	if (search->reach == COP_REACH_GUARANTEED)
		return _choose_victims(search, victims);
	plan->beyond_reach = true;
	return false;
}

/*
 * A hold takes a job to the head of the line. So room that costs no victim is
 * held only for a job that would stand there anyway, or that could have had
 * victims in place of the time limits that it waits for.
 */
static bool _is_owed(cop_victim_search_t *search, const cop_claim_t *claim)
{
	unsigned rights = search->rights;

	if (claim->victims || cop_paused_needs_hold(search) ||
	    (search->all_rights & (COP_RIGHT_OWN_NODES | COP_RIGHT_EXPRESS)) ||
	    ((search->all_rights &
	      (COP_RIGHT_GUARANTEE | COP_RIGHT_OWN_BORROWING)) &&
	     !cop_order_is_starving(search->reclaim->order,
				    search->job_part->assoc->share)))
		return true;
	if (!claim->awaited_count)
		return false;
	EACH_CANDIDATE (each, search->model)
		_set_gone(search, each,
			  cop_job_is_leaving(each->job, search->whatif));
	search->rights = search->all_rights;
	search->takes_guaranteed = true;
	search->depth = cop_search_deepest(search);
	_examine_candidates(search);
	_open_candidates(search);
	search->rights = rights;
	EACH_CANDIDATE (each, search->model)
		if (each->open)
			_set_gone(search, each, true);
	return cop_fit_fits(search->model);
}

/*
 * Lets the candidates with that bar go, one by one; with borrowers, only those
 * that would be victims but for the bar.
 * RET the candidate whose going makes the job fit, or NULL
 */
static const cop_candidate_t *_let_go(cop_victim_search_t *search,
				      cop_obstacle_t bar, bool borrowers)
{
	EACH_CANDIDATE (each, search->model) {
		if (each->gone || each->bar != bar)
			continue;
		if (borrowers &&
		    (each->job->next_comp || !_may_go(search, each)))
			continue;
		if (!bar && !(each->open && _may_go(search, each))) {
			each->bar = COP_OBSTACLE_GUARANTEE;
			continue;
		}
		_set_gone(search, each, true);
		if (cop_fit_fits(search->model))
			return each;
	}
	return NULL;
}

/*
 * Finds what blocks the claim: lets all jobs go, the least entitled first, and
 * blames the last one that was needed.
 */
static void _find_obstacle(cop_victim_search_t *search,
			   cop_preempt_plan_t *plan)
{
	const cop_candidate_t *last = NULL;

	plan->obstacle = COP_OBSTACLE_FIT;
	plan->blocker = NULL;
	if (cop_fit_fits(search->model))
		return;
	if (!(last = _let_go(search, COP_OBSTACLE_NONE, false)) &&
	    !(last = _let_go(search, COP_OBSTACLE_PROTECTED, true)))
		last = _let_go(search, COP_OBSTACLE_CLASS, true);
	for (cop_obstacle_t bar = COP_OBSTACLE_GUARANTEE;
	     bar < COP_OBSTACLE_FIT && !last; bar++)
		last = _let_go(search, bar, false);
	if (last && last->bar) {
		plan->obstacle = last->bar;
		plan->blocker = last->job->parts->assoc->queue->conf;
	}
}

/* RET whether there is room, and on a shortlist whether it is the best */
static bool _search_model(cop_victim_search_t *search, bool may_preempt,
			  cop_preempt_plan_t *plan)
{
	cop_judge_t judge = _judge(search);
	cop_vec_t victims = { 0 };
	bool found;

	cop_search_build_model(search);
	EACH_CANDIDATE (each, search->model)
		each->late = cop_search_lateness(search, each->job);
	found = (_fits_without_victims(search) ||
		 (may_preempt &&
		  _choose_by_standing(search, &victims, plan))) &&
		!cop_shortlist_has_failed(search);
	if (found && cop_patience_spares(search, &victims, plan)) {
		found = false;
	} else if (found) {
		cop_suspend_settle(search, &judge, &victims);
		cop_draft_preemptions(search, &victims, &plan->preemptions);
		plan->claim = cop_draft_claim(search, &victims);
		plan->owed = _is_owed(search, plan->claim);
	} else if (may_preempt && !search->shortlist &&
		   !cop_search_takes_only_idle(search)) {
		_find_obstacle(search, plan);
	}
	EACH_CANDIDATE (each, search->model)
		if (each->gone)
			_count_as_gone(search, each, -1);
	search->takes_guaranteed = false;
	cop_search_free_model(search);
	cop_vec_free(&victims, NULL);
	return found;
}

/*
 * Only all nodes can show what is in the way, or whether a job that waits for
 * time limits could have had victims.
 * RET whether the shortlist has settled the claim, which is then in plan if any
 */
static bool _search_shortlist(cop_victim_search_t *search, bool may_preempt,
			      cop_preempt_plan_t *plan)
{
	bool found, settled;

	search->shortlist =
		cop_shortlist_create(search, cop_search_deepest(search));
	if (!search->shortlist)
		return false;
	do
		found = _search_model(search, may_preempt, plan);
	while (!found && cop_shortlist_widen(search));
	settled =
		found ? plan->owed || !plan->claim->awaited_count :
			(!may_preempt || cop_search_takes_only_idle(search)) &&
				!cop_shortlist_has_failed(search);
	if (found && !settled) {
		cop_claim_destroy(search->ledger, plan->claim);
		plan->claim = NULL;
	}
	cop_shortlist_destroy(search->shortlist);
	search->shortlist = NULL;
	search->refused = search->outgrown = false;
	return settled;
}

extern bool cop_search_nodes(cop_victim_search_t *search, bool own_only,
			     bool may_preempt, cop_preempt_plan_t *plan)
{
	search->own_only = own_only;
	cop_search_find_needs(search);
	if (!_search_shortlist(search, may_preempt, plan))
		_search_model(search, may_preempt, plan);
	cop_vec_free(&search->needs, free);
	return plan->claim;
}

extern cop_depth_t cop_search_deepest(const cop_victim_search_t *search)
{
	if (search->own_only)
		return COP_TO_TARGET;
	if (search->rights & COP_RIGHT_EXPRESS)
		return COP_TO_NOTHING;
	return search->rights & COP_RIGHT_GUARANTEE ? COP_TO_GUARANTEE :
						      COP_TO_TARGET;
}

extern time_t cop_search_end(const cop_victim_search_t *search,
			     const cop_job_t *job)
{
	time_t now = search->ledger->now, end = 0;

	COP_EACH_HET_COMP (comp, job) {
		if (cop_job_is_leaving(comp, search->whatif))
			end = COP_MAX(end, COP_MIN(comp->end,
						   now + cop_job_grace(job)));
		else if (comp->state != COP_RUNNING ||
			 comp->end < now - TIME_LIMIT_LAG)
			return COP_UNLIMITED;
		else if (comp->end <= now)
			end = COP_MAX(end, comp->end + TIME_LIMIT_LAG);
		else
			end = COP_MAX(end, comp->end);
	}
	return end;
}

extern int64_t cop_search_lateness(const cop_victim_search_t *search,
				   const cop_job_t *job)
{
	return cop_search_end(search, job) - search->ledger->now -
	       cop_job_grace(job);
}
