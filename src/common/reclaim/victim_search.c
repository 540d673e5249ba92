/*
 * victim_search.c - one job's case for room
 *
 * The ways to room are tried from the mildest on: jobs that are going anyway,
 * time limits that are near, then use above targets, then above guarantees.
 */
#include "src/common/reclaim/victim_search.h"

#include <stdlib.h>

#include "src/common/reclaim/cheapest.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* The scheduler looks for jobs past their time limits this often, in seconds.
 */
#define TIME_LIMIT_LAG 30

static void _mark(const cop_candidate_t *candidate, int sign)
{
	COP_EACH_HET_COMP (comp, candidate->job)
		if (comp->alloc && !comp->leaving)
			cop_job_charge_leaving(comp, sign);
}

static bool _may_go(void *arg, const cop_candidate_t *candidate)
{
	return cop_rights_grounds(arg, candidate);
}

static bool _overdue(void *arg)
{
	const cop_reclaim_ops_t *ops = ((cop_victim_search_t *) arg)->ops;

	return ops->overdue(ops->arg);
}

static bool _confirm(void *arg)
{
	return cop_case_confirm(arg);
}

/* RET when the last component ends; one that is past its limit may run on */
static time_t _end(const cop_victim_search_t *search, const cop_job_t *job)
{
	time_t now = search->ledger->now, end = 0;

	COP_EACH_HET_COMP (comp, job) {
		if (comp->leaving)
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

static void _set_gone(cop_victim_search_t *search, cop_candidate_t *candidate,
		      bool gone)
{
	if (gone == candidate->gone)
		return;
	cop_fit_set_gone(search->model, candidate, gone);
	_mark(candidate, gone ? 1 : -1);
}

/* Counts as gone just the jobs that end within their grace and more. */
static void _let_end(cop_victim_search_t *search, int64_t more)
{
	EACH_CANDIDATE (each, search->model)
		_set_gone(search, each, each->late <= more);
}

static void _put_all_back(cop_victim_search_t *search)
{
	EACH_CANDIDATE (each, search->model)
		_set_gone(search, each, false);
}

static void _note_ends(cop_victim_search_t *search)
{
	EACH_CANDIDATE (each, search->model)
		each->late = _end(search, each->job) - search->ledger->now -
			     cop_job_grace(each->job);
}

/* Where the selector has refused, what is free may lie in the wrong place. */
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
	if (lacked & search->ledger->gres)
		lacked |= search->wish.rivals;
	for (size_t i = 0; i < search->needs.count; i++)
		if (candidate->frees[i] > 0)
			lacked |=
				COP_BIT(((cop_need_t *) search->needs.items[i])
						->resource);
	return lacked;
}

/* RET how many may be victims at the case's depth */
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

/* Each has its grounds once those before it are gone. */
static void _add_preemptions(cop_victim_search_t *search,
			     const cop_vec_t *victims, cop_preempt_plan_t *plan)
{
	COP_EACH (cop_candidate_t, victim, victims) {
		cop_preemption_t *preemption =
			cop_calloc(1, sizeof(*preemption));

		preemption->victim = victim->job;
		preemption->claimant = search->job;
		preemption->assoc = search->job_part->assoc;
		preemption->grounds = cop_rights_grounds(search, victim);
		cop_preemption_measure(search->ledger, preemption);
		cop_preemption_justify(search, victim, preemption);
		cop_vec_add(&plan->preemptions, preemption);
		cop_vec_add(&plan->awaited, victim->job);
		plan->free_by = COP_MAX(plan->free_by,
					search->ledger->now +
						cop_job_grace(victim->job));
		_mark(victim, 1);
	}
	COP_EACH (cop_candidate_t, victim, victims)
		_mark(victim, -1);
}

static bool _in_the_way(const cop_victim_search_t *search,
			const cop_candidate_t *candidate)
{
	for (size_t i = 0; i < search->needs.count; i++)
		if (candidate->frees[i] > 0)
			return true;
	return cop_candidate_is_picked(candidate);
}

static void _find(cop_victim_search_t *search, cop_preempt_plan_t *plan)
{
	plan->alloc = search->alloc;
	search->alloc = NULL;
	plan->free_by = COP_MAX(plan->free_by, search->ledger->now);
	EACH_CANDIDATE (each, search->model) {
		if (!each->gone || !_in_the_way(search, each))
			continue;
		cop_vec_add(&plan->awaited, each->job);
		plan->free_by = COP_MAX(plan->free_by, _end(search, each->job));
	}
}

static bool _fits_as_it_is(cop_victim_search_t *search,
			   cop_preempt_plan_t *plan)
{
	if (!cop_fit_fits(search->model) || !cop_case_confirm(search))
		return false;
	_find(search, plan);
	return true;
}

static bool _without_victims(cop_victim_search_t *search,
			     cop_preempt_plan_t *plan)
{
	const int64_t waits[] = { 0, search->ledger->policy->reclaim_after };

	if (_fits_as_it_is(search, plan))
		return true;
	for (size_t i = 0; i < COP_COUNT(waits); i++) {
		uint64_t before = search->model->work;

		_let_end(search, waits[i]);
		if (search->model->work != before &&
		    _fits_as_it_is(search, plan))
			return true;
	}
	return false;
}

static cop_depth_t _deepest(const cop_victim_search_t *search)
{
	if (search->own_only)
		return COP_TO_TARGET;
	if (search->rights & COP_RIGHT_EXPRESS)
		return COP_TO_NOTHING;
	return search->rights & COP_RIGHT_GUARANTEE ? COP_TO_GUARANTEE :
						      COP_TO_TARGET;
}

/* RET whether the claimant lacks more than was thought */
static bool _examine(cop_victim_search_t *search)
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

static bool _search(cop_victim_search_t *search, cop_vec_t *victims)
{
	cop_judge_t judge = { _mark, _may_go, _confirm, _overdue, search };

	for (cop_depth_t depth = 0; depth <= _deepest(search); depth++) {
		search->depth = depth;
		if (!_open_candidates(search))
			continue;
		cop_rights_price(search);
		if (cop_search_victims(search->model, &judge, victims))
			return true;
	}
	return false;
}

static bool _with_victims(cop_victim_search_t *search, cop_preempt_plan_t *plan)
{
	bool refused = search->refused, found;
	cop_vec_t victims = { 0 };

	_let_end(search, 0);
	_examine(search);
	found = _search(search, &victims) ||
		(search->refused != refused && _examine(search) &&
		 _search(search, &victims));
	if (found) {
		_add_preemptions(search, &victims, plan);
		_find(search, plan);
	}
	cop_vec_free(&victims, NULL);
	return found;
}

/* RET whether the job could have had victims in place of time limits */
static bool _victims_would_do(cop_victim_search_t *search)
{
	EACH_CANDIDATE (each, search->model)
		_set_gone(search, each, each->job->leaving);
	search->depth = _deepest(search);
	_examine(search);
	_open_candidates(search);
	EACH_CANDIDATE (each, search->model)
		if (each->open)
			_set_gone(search, each, true);
	return cop_fit_fits(search->model);
}

/*
 * A hold takes a job to the head of the line. So room that costs no victim is
 * held only for a job that would stand there anyway, or that spares victims.
 */
static bool _is_owed(cop_victim_search_t *search,
		     const cop_preempt_plan_t *plan)
{
	bool held_back = search->job_part->assoc->share->starving_ranking ==
			 search->ledger->ranking;

	if (plan->preemptions.count ||
	    (search->rights & (COP_RIGHT_OWN_NODES | COP_RIGHT_EXPRESS)) ||
	    ((search->rights & COP_RIGHT_GUARANTEE) && !held_back))
		return true;
	return plan->awaited.count && _victims_would_do(search);
}

/* RET the candidate with that bar whose going makes the job fit, or NULL */
static const cop_candidate_t *_let_go(cop_victim_search_t *search,
				      cop_obstacle_t bar)
{
	EACH_CANDIDATE (each, search->model) {
		if (each->gone || each->bar != bar)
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

/* The same for the jobs that would be victims, were they not protected */
static const cop_candidate_t *_let_borrowers_go(cop_victim_search_t *search)
{
	EACH_CANDIDATE (each, search->model) {
		if (each->gone || each->bar != COP_OBSTACLE_PROTECTED ||
		    each->job->next_comp || !_may_go(search, each))
			continue;
		_set_gone(search, each, true);
		if (cop_fit_fits(search->model))
			return each;
	}
	return NULL;
}

/* Lets all go, the least entitled first, and blames the one that does it. */
static void _diagnose(cop_victim_search_t *search, cop_preempt_plan_t *plan)
{
	const cop_candidate_t *last = NULL;

	plan->obstacle = COP_OBSTACLE_FIT;
	plan->blocker = NULL;
	if (cop_fit_fits(search->model))
		return;
	if (!(last = _let_go(search, COP_OBSTACLE_NONE)))
		last = _let_borrowers_go(search);
	for (cop_obstacle_t bar = COP_OBSTACLE_GUARANTEE;
	     bar < COP_OBSTACLE_FIT && !last; bar++)
		last = _let_go(search, bar);
	if (last && last->bar) {
		plan->obstacle = last->bar;
		plan->blocker = last->job->parts->assoc->queue->conf;
	}
}

static bool _try(cop_victim_search_t *search, bool own_only, bool victims,
		 cop_preempt_plan_t *plan)
{
	bool found;

	search->own_only = own_only;
	cop_case_set_scene(search);
	_note_ends(search);
	found = _without_victims(search, plan) ||
		(victims && _with_victims(search, plan));
	if (found)
		plan->owed = _is_owed(search, plan);
	else if (victims)
		_diagnose(search, plan);
	_put_all_back(search);
	cop_case_clear_scene(search);
	return found;
}

/* The ranking's rights are from before the newer claims. */
static void _check_rights(cop_victim_search_t *search)
{
	const cop_job_part_t *job_part = search->job_part;
	cop_tres_t rest;
	const cop_tres_t *pooled = cop_beyond_own_nodes(
		job_part->assoc, job_part->tres, false, &rest);

	if (!pooled->has)
		pooled = job_part->tres;
	search->rights =
		job_part->rights &
		cop_order_rights(search->ledger, search->job, job_part);
	search->fits = cop_order_fit(job_part->assoc->share, pooled);
	search->judged = cop_share_judged(
		search->fits ? search->fits : job_part->assoc->share, pooled);
}

/* A job that comes out larger than its share may have other grounds left. */
static bool _try_pool(cop_victim_search_t *search, cop_preempt_plan_t *plan)
{
	unsigned by_share = COP_RIGHT_GUARANTEE | COP_RIGHT_BALANCE;

	if (_try(search, false, true, plan))
		return true;
	if (!search->outgrown || !(search->rights & by_share) ||
	    !(search->rights & (COP_RIGHT_EXPRESS | COP_RIGHT_SOFT)))
		return false;
	search->rights &= ~by_share;
	return _try(search, false, true, plan);
}

static bool _hear(cop_victim_search_t *search, bool victims,
		  cop_preempt_plan_t *plan)
{
	bool own = search->rights & COP_RIGHT_OWN_NODES;
	bool pool = search->rights & ~COP_RIGHT_OWN_NODES;

	if ((!victims || (own && pool)) &&
	    ((own && _try(search, true, false, plan)) ||
	     (pool && _try(search, false, false, plan))))
		return true;
	return victims && ((own && _try(search, true, true, plan)) ||
			   (pool && _try_pool(search, plan)));
}

extern bool cop_victim_search(cop_ledger_t *ledger,
			      const cop_reclaim_ops_t *ops, cop_job_t *job,
			      cop_job_part_t *job_part, bool victims,
			      cop_preempt_plan_t *plan)
{
	cop_victim_search_t search = {
		.ledger = ledger, .ops = ops, .job = job, .job_part = job_part
	};
	cop_attempt_t attempt = { job, job_part, NULL, false, true };
	cop_verdict_t verdict;
	bool found;

	_check_rights(&search);
	if (!search.rights ||
	    !cop_limits_check_task(ledger, &attempt, &verdict))
		return false;
	search.wish.nodes = cop_calloc(ledger->node_count, sizeof(cop_reach_t));
	found = ops->describe(ops->arg, job, job_part, &search.wish) &&
		_hear(&search, victims, plan);
	cop_alloc_destroy(ledger, search.alloc);
	free(search.wish.nodes);
	return found;
}

extern void cop_preempt_plan_free(cop_ledger_t *ledger,
				  cop_preempt_plan_t *plan)
{
	cop_alloc_destroy(ledger, plan->alloc);
	cop_vec_free(&plan->preemptions, free);
	cop_vec_free(&plan->awaited, NULL);
}
