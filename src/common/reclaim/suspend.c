/*
 * suspend.c - PreemptMode=SUSPEND in a search for victims
 *
 * A job of such a queue can go in two ways: whole, or by giving up only its
 * CPUs, which costs no work. A candidate is switched between the two while it
 * is not gone. The search runs first with all of them suspending. Only if that
 * loses work, finds no room, or may have passed over idle jobs, does it run
 * again with all of them whole.
 */
#include "src/common/reclaim/suspend.h"

#include "src/common/ledger/whatif.h"
#include "src/common/order/standing.h"
#include "src/common/reclaim/paused.h"
#include "src/common/util/memory.h"

/* The most trials for the question which victims may keep all but their CPUs */
#define MAX_TRIALS 32

static bool _can_split(const cop_victim_search_t *search,
		       const cop_candidate_t *candidate)
{
	const cop_job_t *job = candidate->job;

	if (!job->parts->assoc->queue->conf->suspend || !job->can_suspend ||
	    job->state != COP_RUNNING || job->next_comp || job->alloc->closed ||
	    cop_job_is_leaving(job, search->whatif))
		return false;
	for (uint32_t i = 0; i < candidate->holding_count; i++)
		if (cop_paused_bars_node(search, &candidate->holdings[i]))
			return false;
	return true;
}

/* Gives each holding, and what is freed, its other form: the CPUs alone. */
static void _split_holdings(cop_victim_search_t *search,
			    cop_candidate_t *candidate)
{
	cop_tres_t cpus = { 0 };

	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		cop_holding_t *holding = &candidate->holdings[i];

		cop_tres_set(&cpus, COP_CPU,
			     cop_alloc_on_node(candidate->job->alloc,
					       holding->fit_node->node)
				     ->tres->of[COP_CPU]);
		holding->other = cop_search_keep_tres(search, &cpus);
	}
	for (size_t i = 0; i < search->needs.count; i++)
		if (((cop_need_t *) search->needs.items[i])->resource ==
		    COP_CPU)
			candidate->other_frees[i] = candidate->frees[i];
}

/* The candidate must not be gone. */
static void _switch(cop_candidate_t *candidate, bool suspends)
{
	double *frees = candidate->frees;

	if (candidate->suspends == suspends)
		return;
	candidate->suspends = suspends;
	candidate->frees = candidate->other_frees;
	candidate->other_frees = frees;
	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		cop_holding_t *holding = &candidate->holdings[i];
		const cop_tres_t *tres = holding->tres;

		holding->tres = holding->other;
		holding->other = tres;
	}
}

/* An earlier claim's victim that is about to be suspended frees only CPUs. */
static void _note_suspending(cop_victim_search_t *search,
			     cop_candidate_t *candidate)
{
	_split_holdings(search, candidate);
	_switch(candidate, true);
}

/* One that holds what is needed is first tried whole, and settled afterwards.
 */
static void _note_running(cop_victim_search_t *search,
			  cop_candidate_t *candidate)
{
	if (!(candidate->is_split = _can_split(search, candidate)))
		return;
	candidate->may_suspend = !cop_paused_keeps_a_need(search, candidate);
	_split_holdings(search, candidate);
}

/* RET whether any open candidate can go either way */
static bool _switch_open(const cop_victim_search_t *search, bool suspends)
{
	bool any = false;

	EACH_CANDIDATE (each, search->model) {
		if (!each->open ||
		    !(suspends ? each->may_suspend : each->is_split))
			continue;
		_switch(each, suspends);
		any = true;
	}
	return any;
}

static void _set_gone(const cop_victim_search_t *search,
		      const cop_judge_t *judge, cop_candidate_t *victim,
		      bool gone)
{
	cop_fit_set_gone(search->model, victim, gone);
	judge->mark(judge->arg, victim, gone ? 1 : -1);
}

static void _switch_gone(const cop_victim_search_t *search,
			 cop_candidate_t *victim, bool suspends)
{
	cop_fit_set_gone(search->model, victim, false);
	_switch(victim, suspends);
	cop_fit_set_gone(search->model, victim, true);
}

/* RET whether the claimant still starts if all that can are only suspended */
static bool _suspend_all(cop_victim_search_t *search, const cop_vec_t *some)
{
	COP_EACH (cop_candidate_t, victim, some)
		_switch_gone(search, victim, true);
	if (cop_fit_fits(search->model) && cop_search_confirm(search))
		return true;
	COP_EACH (cop_candidate_t, victim, some)
		_switch_gone(search, victim, false);
	return false;
}

static int _compare_dearest(const void *a, const void *b)
{
	const cop_candidate_t *x = *(cop_candidate_t *const *) a;
	const cop_candidate_t *y = *(cop_candidate_t *const *) b;

	if (x->cost != y->cost)
		return x->cost > y->cost ? -1 : 1;
	return (x->job->id > y->job->id) - (x->job->id < y->job->id);
}

static void _suspend_dearest(cop_victim_search_t *search, cop_vec_t *some)
{
	int trials = 0;

	cop_vec_sort(some, _compare_dearest);
	COP_EACH (cop_candidate_t, victim, some) {
		_switch_gone(search, victim, true);
		if (!cop_fit_fits(search->model) || trials++ >= MAX_TRIALS ||
		    !cop_search_confirm(search))
			_switch_gone(search, victim, false);
	}
}

/* Suspends each victim with which the selector still places the claimant. */
static void _settle(cop_victim_search_t *search, const cop_judge_t *judge,
		    const cop_vec_t *victims)
{
	cop_vec_t some = { 0 };

	COP_EACH (cop_candidate_t, victim, victims)
		if (victim->is_split)
			cop_vec_add(&some, victim);
	if (!some.count)
		return;
	COP_EACH (cop_candidate_t, victim, victims)
		_set_gone(search, judge, victim, true);
	if (!_suspend_all(search, &some) && some.count > 1)
		_suspend_dearest(search, &some);
	COP_EACH (cop_candidate_t, victim, victims)
		_set_gone(search, judge, victim, false);
	cop_vec_free(&some, NULL);
}

/* RET whether a settled victim goes whole, though it could be suspended */
static bool _any_goes_whole(const cop_vec_t *victims)
{
	COP_EACH (const cop_candidate_t, victim, victims)
		if (victim->is_split && !victim->suspends)
			return true;
	return false;
}

/* RET whether each victim has grounds once those before it are gone */
static bool _all_may_go(const cop_judge_t *judge, const cop_vec_t *victims)
{
	bool all = true;

	COP_EACH (const cop_candidate_t, victim, victims) {
		all = all && judge->may_go(judge->arg, victim);
		judge->mark(judge->arg, victim, 1);
	}
	COP_EACH (const cop_candidate_t, victim, victims)
		judge->mark(judge->arg, victim, -1);
	return all;
}

/* RET the victims' cost, by the prices of whole jobs. Standing still counts. */
static double _cost(const cop_vec_t *victims, bool all_suspend)
{
	double cost = 0;

	COP_EACH (const cop_candidate_t, victim, victims)
		if (!(all_suspend ? victim->may_suspend : victim->suspends) ||
		    cop_standing_of_whole(victim->job) ==
			    COP_STANDING_GUARANTEED)
			cost += victim->cost;
	return cost;
}

static bool _all_may_suspend(const cop_vec_t *victims)
{
	COP_EACH (const cop_candidate_t, victim, victims)
		if (!victim->may_suspend ||
		    cop_standing_of_whole(victim->job) ==
			    COP_STANDING_GUARANTEED)
			return false;
	return true;
}

static bool _all_idle(const cop_vec_t *victims)
{
	COP_EACH (const cop_candidate_t, victim, victims)
		if (victim->job->standing != COP_STANDING_IDLE)
			return false;
	return true;
}

/* Only on OwnNodes has no earlier search tried the idle jobs alone. */
static bool _may_pass_idle_jobs(const cop_victim_search_t *search,
				const cop_vec_t *victims)
{
	return search->own_only && search->ledger->idle_jobs &&
	       !_all_idle(victims);
}

/* RET whether the selector places the job with just these victims gone whole */
static bool _confirm(cop_victim_search_t *search, const cop_judge_t *judge,
		     const cop_vec_t *victims)
{
	bool agreed;

	COP_EACH (cop_candidate_t, victim, victims)
		_set_gone(search, judge, victim, true);
	agreed = cop_search_confirm(search);
	COP_EACH (cop_candidate_t, victim, victims)
		_set_gone(search, judge, victim, false);
	return agreed;
}

/*
 * Searches with every candidate whole. victims has what the first search found,
 * if anything, and gets the cheaper of the two.
 */
static bool _choose_whole(cop_victim_search_t *search, const cop_judge_t *judge,
			  cop_vec_t *victims)
{
	cop_vec_t whole = { 0 };
	bool is_cheaper;

	cop_rights_price(search);
	is_cheaper = cop_cheapest_victims(search->model, judge, &whole);
	if (is_cheaper) {
		_settle(search, judge, &whole);
		is_cheaper = !victims->count ||
			     (_all_idle(&whole) && !_all_idle(victims)) ||
			     _cost(&whole, false) < _cost(victims, true);
	}
	COP_EACH (cop_candidate_t, victim, is_cheaper ? &whole : victims)
		if (is_cheaper ? victim->suspends : victim->may_suspend)
			victim->age = 0;
	_switch_open(search, false);
	if (is_cheaper) {
		cop_vec_free(victims, NULL);
		*victims = whole;
		return true;
	}
	cop_vec_free(&whole, NULL);
	if (victims->count && _confirm(search, judge, victims))
		return true;
	cop_vec_truncate(victims, 0);
	return false;
}

extern bool cop_suspend_is_in_use(const cop_ledger_t *ledger)
{
	return ledger->suspends || ledger->suspended.count;
}

extern void cop_suspend_prepare(cop_victim_search_t *search)
{
	if (!cop_suspend_is_in_use(search->ledger))
		return;
	EACH_CANDIDATE (each, search->model) {
		if (cop_job_is_suspending(each->job, search->whatif))
			_note_suspending(search, each);
		else if (each->job->suspension &&
			 !cop_job_is_leaving(each->job, search->whatif))
			cop_paused_note(search, each);
		else
			_note_running(search, each);
	}
}

extern bool cop_suspend_choose(cop_victim_search_t *search,
			       const cop_judge_t *judge, cop_vec_t *victims,
			       bool *by_soft)
{
	bool any = search->ledger->suspends && _switch_open(search, true);
	bool found;

	*by_soft = cop_rights_price(search);
	found = cop_cheapest_victims(search->model, judge, victims);
	if (!any)
		return found;
	_switch_open(search, false);
	return (found && _all_may_suspend(victims) &&
		!_may_pass_idle_jobs(search, victims)) ||
	       _choose_whole(search, judge, victims);
}

/*
 * What a suspended victim keeps may put the claimant over its share. That is no
 * reason to requeue victims that it may take without a share.
 */
extern void cop_suspend_settle(cop_victim_search_t *search,
			       const cop_judge_t *judge,
			       const cop_vec_t *victims)
{
	unsigned rights = search->rights;

	_settle(search, judge, victims);
	if (!search->outgrown || !(rights & COP_RIGHTS_BY_RANK) ||
	    !_any_goes_whole(victims))
		return;
	search->rights &= ~COP_RIGHTS_BY_SHARE;
	if (_all_may_go(judge, victims))
		_settle(search, judge, victims);
	else
		search->rights = rights;
}
