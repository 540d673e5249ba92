/*
 * cheapest.c - the cheapest set of victims that makes room
 *
 * The search runs on the model, and the selector confirms only its result.
 * Where the selector disagrees, the search starts again and asks it about each
 * set that would be the best so far. The bounds are counts, so that the same
 * cluster gives the same victims. Only among thousands of jobs, where each
 * answer is slow, does the judge's bound on time come first.
 */
#include "src/common/reclaim/cheapest.h"

#include <stdlib.h>

#include "src/common/reclaim/choice.h"
#include "src/common/util/memory.h"

/* In units of the fit model's work */
#define MAX_STARTING_WORK 100000
#define MAX_REORDERING_WORK 20000
#define MAX_VARYING_WORK 15000
#define MAX_BRANCHING_WORK 60000

#define MAX_ZONES 6
#define MAX_REFUSALS 128 /* in a row */
#define MANY_JOBS 1000
#define FIRST_TRIAL 64 /* candidates, where the selector has disagreed */

/*
 * The lists of moves. BY_AGE and BY_SIZE ensure that the search never loses
 * more than taking the youngest or the smallest jobs would.
 */
enum {
	BY_NODE_USE,
	BY_NODE,
	BY_JOB_USE,
	BY_JOB,
	BY_AGE,
	BY_SIZE,
	LISTS
};

typedef struct {
	cop_choice_t choice;
	cop_fit_model_t *model;
	cop_moves_t lists[LISTS];
	bool *zone; /* by group: where moves may be made; NULL for anywhere */
} search_t;

/* RET whether the job would fit with all open candidates gone */
static bool _fits_with_all_gone(cop_fit_model_t *model)
{
	uint32_t count = 0;
	bool fits = cop_fit_fits(model);

	for (; count < model->candidate_count && !fits; count++) {
		if (!model->candidates[count].open)
			continue;
		cop_fit_set_gone(model, &model->candidates[count], true);
		fits = cop_fit_fits(model);
	}
	while (count--)
		if (model->candidates[count].open)
			cop_fit_set_gone(model, &model->candidates[count],
					 false);
	return fits;
}

static void _list_jobs(search_t *search, double below)
{
	static const cop_price_t prices[LISTS] = {
		[BY_JOB_USE] = COP_COST_BY_USE,
		[BY_JOB] = COP_COST,
		[BY_AGE] = COP_AGE,
		[BY_SIZE] = COP_SIZE,
	};

	for (int list = BY_JOB_USE; list < LISTS; list++) {
		cop_moves_free(&search->lists[list]);
		search->lists[list] = (cop_moves_t){ 0 };
		cop_moves_by_job(search->model, prices[list], below,
				 &search->lists[list]);
	}
}

/*
 * Makes the list's moves until the job fits. Once a best set is known, gives up
 * after too many refused moves in a row.
 */
static void _make_room(search_t *search, const cop_moves_t *list)
{
	cop_choice_t *choice = &search->choice;
	size_t patience = isinf(choice->best_cost) ?
				  list->count :
				  MAX_REFUSALS + choice->chosen.count;
	bool fit = cop_fit_nodes_fit(search->model);

	for (size_t i = 0, refusals = 0;
	     i < list->count && !fit && refusals <= patience; i++) {
		if (search->zone && !search->zone[list->moves[i].group])
			continue;
		refusals++;
		if (!cop_choice_move(choice, list, i))
			continue;
		refusals = 0;
		fit = cop_fit_nodes_fit(search->model);
	}
}

static void _meet_needs(search_t *search, const cop_moves_t *jobs)
{
	for (size_t i = 0; search->model->need_count && i < jobs->count; i++)
		if (cop_fit_needs(search->model,
				  jobs->members.items[jobs->moves[i].first]))
			cop_choice_move(&search->choice, jobs, i);
}

/* Adds victims until the job fits. RET whether the set is the new best */
static bool _complete(search_t *search, int list)
{
	const cop_moves_t *jobs = &search->lists[COP_MAX(list, BY_JOB_USE)];

	_make_room(search, &search->lists[list]);
	if (list < BY_JOB_USE)
		_make_room(search, jobs);
	_meet_needs(search, jobs);
	if (!cop_fit_fits(search->model))
		return false;
	cop_choice_prune(&search->choice, NULL);
	return cop_choice_record(&search->choice);
}

/*
 * Where a queue may lose only a few jobs, the candidates that free what is
 * scarce must be chosen first.
 */
static void _start_with_needs(search_t *search)
{
	cop_choice_put_back(&search->choice, 0);
	_meet_needs(search, &search->lists[BY_JOB_USE]);
	_complete(search, BY_NODE_USE);
}

static void _start_afresh(search_t *search, int first, int last, uint64_t until)
{
	for (int list = first; list <= last && search->model->work < until;
	     list++) {
		/*
		 * Among many jobs, the youngest or smallest are the cheapest.
		 */
		if (list == BY_JOB && search->lists[list].count > MANY_JOBS)
			continue;
		cop_choice_put_back(&search->choice, 0);
		_complete(search, list);
	}
	cop_choice_put_back(&search->choice, 0);
}

/* Under --switches, room is of use only where it lies together. */
static void _try_zones(search_t *search, uint64_t until)
{
	const cop_fit_model_t *model = search->model;
	uint32_t *order =
		cop_moves_rank_groups(model, &search->lists[BY_NODE_USE]);
	uint32_t zones =
		COP_MIN(MAX_ZONES, model->groups - model->max_groups + 1);

	search->zone = cop_calloc(model->groups, sizeof(bool));
	for (uint32_t first = 0; first < zones; first++) {
		for (uint32_t i = 0; i < model->groups; i++)
			search->zone[order[i]] =
				i >= first && i < first + model->max_groups;
		_start_afresh(search, BY_NODE_USE, BY_JOB, until);
	}
	free(search->zone);
	search->zone = NULL;
	free(order);
}

/* Tries one move in place of several victims. RET whether that was cheaper */
static bool _vary_by_adding(search_t *search, const cop_moves_t *list,
			    uint64_t until)
{
	cop_choice_t *choice = &search->choice;
	bool better = false;

	for (size_t i = 0; i < list->count && search->model->work < until;
	     i++) {
		cop_candidate_t *first =
			list->members.items[list->moves[i].first];

		search->model->work++;
		if (!cop_choice_is_cheaper(choice, first->cost))
			continue;
		cop_choice_load_best(choice);
		if (!cop_choice_move(choice, list, i))
			continue;
		cop_choice_prune(choice, first);
		cop_choice_prune(choice, NULL);
		better |= cop_choice_record(choice);
	}
	return better;
}

/* Tries several jobs in place of one victim. RET whether that was cheaper */
static bool _vary_by_dropping(search_t *search, uint64_t until)
{
	cop_choice_t *choice = &search->choice;
	bool better = false;

	for (size_t i = 0;
	     i < choice->best.count && search->model->work < until; i++) {
		cop_candidate_t *spared = choice->best.items[i];

		cop_choice_put_back(choice, 0);
		COP_EACH (cop_candidate_t, other, &choice->best)
			if (other != spared)
				cop_choice_take(choice, other);
		spared->open = false;
		better |= _complete(search, BY_NODE);
		spared->open = true;
	}
	return better;
}

static void _vary(search_t *search)
{
	const cop_fit_model_t *model = search->model;
	uint64_t until = model->work + MAX_VARYING_WORK;
	bool better = search->choice.best.count <= MANY_JOBS;

	while (better && model->work < until) {
		better = _vary_by_dropping(search, (model->work + until) / 2);
		better |= _vary_by_adding(search, &search->lists[BY_NODE_USE],
					  (model->work + until) / 2);
		better |=
			_vary_by_adding(search, &search->lists[BY_JOB], until);
	}
}

/* A branch and bound that is cut short may miss a subset of its best set. */
static void _branch_within_budget(search_t *search)
{
	cop_choice_t *choice = &search->choice;

	cop_choice_try_all(choice, &search->lists[BY_JOB],
			   search->model->work + MAX_BRANCHING_WORK);
	if (isinf(choice->best_cost))
		return;
	cop_choice_load_best(choice);
	cop_choice_prune(choice, NULL);
	cop_choice_record(choice);
}

/* Beside another victim, an idle job may cost too little for sums to show. */
static void _drop_negligible(cop_choice_t *choice)
{
	bool any = false;

	COP_EACH (const cop_candidate_t, victim, &choice->best)
		any |= !cop_choice_is_cheaper(choice,
					      choice->best_cost - victim->cost);
	if (!any)
		return;
	cop_choice_prune(choice, NULL);
	choice->best_cost = INFINITY;
	cop_choice_record(choice);
}

/* RET whether the selector agrees to the best set, which is then loaded */
static bool _finish(search_t *search)
{
	cop_choice_t *choice = &search->choice;
	const cop_moves_t *jobs = &search->lists[BY_JOB];

	if (jobs->count <= COP_EXACT_CANDIDATES)
		cop_choice_try_all(choice, jobs, UINT64_MAX);
	else if (jobs->count <= COP_BRANCHED_CANDIDATES && !choice->wary)
		_branch_within_budget(search);
	if (isinf(choice->best_cost))
		return false;
	cop_choice_load_best(choice);
	_drop_negligible(choice);
	return cop_choice_confirm(choice);
}

/* Empties whole nodes first: that cost rules out most single jobs. */
static bool _search_model(search_t *search)
{
	cop_choice_t *choice = &search->choice;
	cop_fit_model_t *model = search->model;
	uint64_t until;

	cop_moves_by_node(model, true, &search->lists[BY_NODE_USE]);
	cop_moves_by_node(model, false, &search->lists[BY_NODE]);
	choice->reorder_until = model->work + MAX_REORDERING_WORK;
	until = model->work + MAX_STARTING_WORK;
	if (!model->max_groups && !model->need_count)
		_start_afresh(search, BY_NODE_USE, BY_NODE, until);
	if (isinf(choice->best_cost) && !_fits_with_all_gone(model))
		return false;
	_list_jobs(search, choice->best_cost);
	until = model->work + MAX_STARTING_WORK;
	if (model->max_groups)
		_try_zones(search, (model->work + until) / 2);
	if (model->need_count)
		_start_with_needs(search);
	_start_afresh(search,
		      isinf(choice->best_cost) || model->max_groups ||
				      model->need_count ?
			      BY_NODE_USE :
			      BY_JOB_USE,
		      BY_SIZE, until);
	if (!isinf(choice->best_cost) &&
	    search->lists[BY_JOB].count > COP_EXACT_CANDIDATES)
		_vary(search);
	return _finish(search);
}

/* Grows or shrinks the chosen set to the first count candidates of all. */
static void _resize(cop_choice_t *choice, const cop_vec_t *all, size_t count)
{
	cop_choice_put_back(choice, count);
	while (choice->chosen.count < count)
		cop_choice_take(choice, all->items[choice->chosen.count]);
}

/*
 * The selector is slow to take many jobs away, so few are tried first.
 * RET whether the first *enough candidates of all make room; fewer than *few do
 * not
 */
static bool _widen(cop_choice_t *choice, const cop_vec_t *all, size_t *few,
		   size_t *enough)
{
	for (size_t count = FIRST_TRIAL;; count *= 4) {
		*enough = COP_MIN(count, all->count);
		_resize(choice, all, *enough);
		if (cop_choice_fits(choice))
			return true;
		if (*enough == all->count)
			return false;
		*few = *enough + 1;
	}
}

/* Bisects the candidates, best value first, for the fewest that make room. */
static void _bisect(search_t *search)
{
	cop_choice_t *choice = &search->choice;
	cop_vec_t all = { 0 };
	size_t few = 0, enough;

	for (int list = BY_NODE_USE; list <= BY_JOB_USE; list++)
		for (size_t i = 0; i < search->lists[list].count; i++)
			cop_choice_move(choice, &search->lists[list], i);
	COP_EACH (cop_candidate_t, candidate, &choice->chosen)
		cop_vec_add(&all, candidate);
	if (!_widen(choice, &all, &few, &enough)) {
		cop_vec_free(&all, NULL);
		return;
	}
	while (few < enough) {
		size_t middle = (few + enough) / 2;

		_resize(choice, &all, middle);
		if (cop_choice_fits(choice))
			enough = middle;
		else
			few = middle + 1;
	}
	_resize(choice, &all, enough);
	cop_choice_prune(choice, NULL);
	cop_choice_record(choice);
	cop_vec_free(&all, NULL);
}

static bool _search_warily(search_t *search)
{
	cop_choice_t *choice = &search->choice;

	choice->wary = true;
	choice->best_cost = INFINITY;
	cop_vec_truncate(&choice->best, 0);
	cop_choice_put_back(choice, 0);
	_list_jobs(search, INFINITY);
	_bisect(search);
	return _finish(search);
}

extern bool cop_cheapest_victims(cop_fit_model_t *model,
				 const cop_judge_t *judge, cop_vec_t *victims)
{
	search_t search = {
		.choice = { .model = model,
			    .judge = judge,
			    .best_cost = INFINITY },
		.model = model,
	};
	cop_choice_t *choice = &search.choice;
	bool found;

	found = _search_model(&search) ||
		(choice->confirms && _search_warily(&search));
	found = found && cop_choice_order(choice, choice->best.items,
					  choice->best.count);
	for (size_t i = 0; found && i < choice->best.count; i++)
		cop_vec_add(victims, choice->best.items[i]);
	cop_choice_put_back(choice, 0);
	for (int list = 0; list < LISTS; list++)
		cop_moves_free(&search.lists[list]);
	cop_vec_free(&choice->chosen, NULL);
	cop_vec_free(&choice->best, NULL);
	return found;
}
