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

#include "src/common/ledger/suspension.h"
#include "src/common/ledger/whatif.h"
#include "src/common/order/standing.h"
#include "src/common/util/memory.h"

/* The most trials for the question which victims may keep all but their CPUs */
#define MAX_TRIALS 32

#define CPU_AND_MEM (COP_BIT(COP_CPU) | COP_BIT(COP_MEM))

static const cop_node_t *_node(const cop_victim_search_t *search,
			       const cop_holding_t *holding)
{
	return &search->ledger->cluster.nodes[holding->fit_node->node];
}

/* RET whether the job would bar the claimant from a node even without CPUs */
static bool _bars_node(const cop_victim_search_t *search,
		       const cop_holding_t *holding)
{
	return holding->tres == _node(search, holding)->capacity ||
	       (holding->tres->has & search->request.whole & ~CPU_AND_MEM);
}

static bool _frees_more_than_cpus(const cop_victim_search_t *search,
				  const cop_candidate_t *candidate)
{
	for (size_t i = 0; i < search->needs.count; i++) {
		const cop_need_t *need = search->needs.items[i];

		if (need->resource != COP_CPU && candidate->frees[i] > 0)
			return true;
	}
	return false;
}

static bool _can_split(const cop_victim_search_t *search,
		       const cop_candidate_t *candidate)
{
	const cop_job_t *job = candidate->job;

	if (!job->parts->assoc->queue->conf->suspend || !job->can_suspend ||
	    job->state != COP_RUNNING || job->next_comp || job->alloc->closed ||
	    cop_job_is_leaving(job, search->whatif))
		return false;
	for (uint32_t i = 0; i < candidate->holding_count; i++)
		if (_bars_node(search, &candidate->holdings[i]))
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
		holding->other =
			cop_tres_keep(&search->ledger->tres_table, &cpus);
		cop_vec_add(&search->blocked, holding->other);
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
	candidate->may_suspend = !_frees_more_than_cpus(search, candidate);
	_split_holdings(search, candidate);
}

static void _charge_as_resumed(const cop_victim_search_t *search,
			       const cop_job_t *job, int sign)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;
	const cop_alloc_t *resumed = job->suspension->alloc;

	cop_alloc_charge_shares(job->alloc, assoc, COP_CLAIMED, -sign,
				search->whatif);
	cop_alloc_charge_shares(resumed, assoc, COP_CLAIMED, sign,
				search->whatif);
	cop_alloc_charge_limits(resumed, assoc, COP_LIMIT_SOFT, COP_CLAIMED,
				sign, search->whatif);
}

/* RET whether the claimant could preempt the suspended job, if that ran */
static bool _yields(const cop_victim_search_t *search,
		    const cop_candidate_t *candidate)
{
	cop_victim_search_t deepest = *search;
	cop_candidate_t as_resumed = *candidate;
	cop_job_t running = *candidate->job;
	bool yields;

	running.alloc = running.suspension->alloc;
	as_resumed.job = &running;
	as_resumed.lacked = COP_BIT(COP_CPU);
	deepest.depth = cop_search_deepest(search);
	_charge_as_resumed(search, candidate->job, 1);
	yields = !cop_rights_bar(search, candidate->job) &&
		 cop_rights_grounds(&deepest, &as_resumed);
	_charge_as_resumed(search, candidate->job, -1);
	return yields;
}

/* A job that shares no node may still start beside a suspended one. */
static void _note_suspended(cop_victim_search_t *search,
			    cop_candidate_t *candidate)
{
	cop_tres_t cpus = { 0 };

	candidate->yields = _yields(search, candidate);
	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		const cop_holding_t *holding = &candidate->holdings[i];
		cop_fit_node_t *fit_node = holding->fit_node;

		if (candidate->yields) {
			fit_node->occupants -= !_bars_node(search, holding);
			continue;
		}
		cop_tres_set(
			&cpus, COP_CPU,
			cop_suspension_cpus(candidate->job, fit_node->node));
		cop_fit_occupy(search->model, fit_node, &cpus, 1);
	}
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
			_note_suspended(search, each);
		else
			_note_running(search, each);
	}
}

extern bool cop_suspend_spares(const cop_victim_search_t *search,
			       const cop_candidate_t *candidate)
{
	return candidate->job->suspension && !candidate->yields &&
	       !candidate->gone &&
	       !cop_job_is_leaving(candidate->job, search->whatif);
}

extern bool cop_suspend_needs_hold(const cop_victim_search_t *search)
{
	if (!search->ledger->suspended.count)
		return false;
	EACH_CANDIDATE (each, search->model)
		if (each->yields && cop_candidate_is_picked(each))
			return true;
	return false;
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
