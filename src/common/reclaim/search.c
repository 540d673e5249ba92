/*
 * search.c - the cheapest set of victims that makes room
 *
 * The search runs on the model, and the selector confirms only its result.
 * Where the selector disagrees, the search starts again and asks it about each
 * set that would be the best so far. All bounds are counts, not times, so the
 * same cluster gives the same victims.
 */
#include "src/common/reclaim/search.h"

#include <stdlib.h>

#include "src/common/reclaim/moves.h"
#include "src/common/util/alloc.h"

/* In the room's units of work */
#define MAX_VARYING_WORK 30000

#define MAX_CONFIRMS 96
#define MAX_REORDERED 32
#define MAX_ZONES 6

enum {
	BY_NODE_USE,
	BY_NODE,
	BY_JOB_USE,
	BY_JOB,
	LISTS
};

typedef struct {
	cop_room_t *room;
	const cop_judge_t *judge;
	cop_moves_t lists[LISTS];
	bool *zone; /* by group: where moves may be made; NULL for anywhere */

	cop_vec_t chosen, best;
	double cost, best_cost;

	bool wary; /* the model has been wrong */
	int confirms;
} search_t;

static void _set_gone(search_t *search, cop_candidate_t *candidate, bool gone)
{
	cop_room_set_gone(search->room, candidate, gone);
	search->judge->mark(search->judge->arg, candidate, gone ? 1 : -1);
	search->cost += gone ? candidate->cost : -candidate->cost;
}

static void _take(search_t *search, cop_candidate_t *candidate)
{
	_set_gone(search, candidate, true);
	cop_vec_add(&search->chosen, candidate);
}

static void _put_back(search_t *search, size_t keep)
{
	for (size_t i = keep; i < search->chosen.count; i++)
		_set_gone(search, search->chosen.items[i], false);
	cop_vec_truncate(&search->chosen, keep);
	if (!keep)
		search->cost = 0;
}

static void _load(search_t *search, const cop_vec_t *set, size_t count)
{
	_put_back(search, 0);
	for (size_t i = 0; i < count; i++)
		_take(search, set->items[i]);
}

/*
 * Builds the order from its end: any that may go with all others gone can be
 * the last. RET whether each of the set, which is marked, may then go next
 */
static bool _put_in_order(search_t *search, void **set, size_t count)
{
	const cop_judge_t *judge = search->judge;
	size_t left = count, before;

	do {
		before = left;
		search->room->work += left;
		for (size_t i = left; i--;) {
			cop_candidate_t *last = set[i];

			judge->mark(judge->arg, last, -1);
			if (!judge->may_go(judge->arg, last)) {
				judge->mark(judge->arg, last, 1);
				continue;
			}
			set[i] = set[--left];
			set[left] = last;
		}
	} while (left && left < before);
	for (size_t i = left; i < count; i++)
		judge->mark(judge->arg, set[i], 1);
	return !left;
}

static bool _has_order(search_t *search)
{
	void *set[MAX_REORDERED + 1];

	for (size_t i = 0; i < search->chosen.count; i++)
		set[i] = search->chosen.items[i];
	return _put_in_order(search, set, search->chosen.count);
}

/* Takes the candidate, if the set is still allowed with it. */
static bool _admit(search_t *search, cop_candidate_t *candidate)
{
	size_t count = search->chosen.count;
	bool as_last;

	if (candidate->gone || !candidate->open)
		return candidate->gone;
	as_last = search->judge->may_go(search->judge->arg, candidate);
	if (!as_last && count > MAX_REORDERED)
		return false;
	_take(search, candidate);
	if (as_last || _has_order(search))
		return true;
	_put_back(search, count);
	return false;
}

static bool _make_move(search_t *search, const cop_moves_t *list, size_t index)
{
	const cop_move_t *move = &list->moves[index];
	size_t count = search->chosen.count;

	for (uint32_t i = 0; i < move->count; i++) {
		if (!_admit(search, list->members.items[move->first + i])) {
			_put_back(search, count);
			return false;
		}
	}
	return search->chosen.count > count;
}

static bool _confirm(search_t *search)
{
	search->confirms++;
	return search->judge->confirm(search->judge->arg);
}

static bool _fits(search_t *search)
{
	if (!cop_room_fits(search->room))
		return false;
	return !search->wary ||
	       (search->confirms < MAX_CONFIRMS && _confirm(search));
}

static int _compare_dearest(const void *a, const void *b)
{
	const cop_candidate_t *x = *(cop_candidate_t *const *) a;
	const cop_candidate_t *y = *(cop_candidate_t *const *) b;

	if (x->cost != y->cost)
		return x->cost > y->cost ? -1 : 1;
	return (x > y) - (x < y);
}

static bool _is_picked(const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < candidate->piece_count; i++)
		if (candidate->pieces[i].spot->picked)
			return true;
	return false;
}

/* Spares each that the job fits without, the dearest first; stay does stay. */
static void _prune(search_t *search, const cop_candidate_t *stay)
{
	cop_vec_t *chosen = &search->chosen;
	size_t kept = 0;

	cop_vec_sort(chosen, _compare_dearest);
	for (size_t i = 0; i < chosen->count; i++) {
		cop_candidate_t *candidate = chosen->items[i];

		if (candidate != stay) {
			_set_gone(search, candidate, false);
			/* The selector's last placement holds without it. */
			if (search->wary && !_is_picked(candidate) ?
				    cop_room_fits(search->room) :
				    _fits(search))
				continue;
			_set_gone(search, candidate, true);
		}
		chosen->items[kept++] = candidate;
	}
	cop_vec_truncate(chosen, kept);
}

static bool _is_cheaper(const search_t *search, double cost)
{
	return cost < search->best_cost * (1 - 1e-12);
}

/* RET whether the chosen, which fit, are the new best */
static bool _record(search_t *search)
{
	if (!_is_cheaper(search, search->cost))
		return false;
	search->best_cost = search->cost;
	cop_vec_truncate(&search->best, 0);
	COP_EACH (cop_candidate_t, candidate, &search->chosen)
		cop_vec_add(&search->best, candidate);
	return true;
}

static void _make_room(search_t *search, const cop_moves_t *list)
{
	bool fit = cop_room_nodes_fit(search->room);

	for (size_t i = 0; i < list->count && !fit; i++)
		if ((!search->zone || search->zone[list->moves[i].group]) &&
		    _make_move(search, list, i))
			fit = cop_room_nodes_fit(search->room);
}

/* Adds to the chosen until the job fits. RET whether that is the new best */
static bool _complete(search_t *search, int first_list)
{
	const cop_moves_t *jobs = &search->lists[BY_JOB_USE];

	_make_room(search, &search->lists[first_list]);
	_make_room(search, jobs);
	for (size_t i = 0; search->room->need_count && i < jobs->count; i++)
		if (cop_room_needs(search->room,
				   jobs->members.items[jobs->moves[i].first]))
			_make_move(search, jobs, i);
	if (!cop_room_fits(search->room))
		return false;
	_prune(search, NULL);
	return _record(search);
}

static void _start_afresh(search_t *search, int lists)
{
	for (int list = 0; list < lists; list++) {
		_put_back(search, 0);
		_complete(search, list);
	}
}

/* Under --switches, room is of use only where it lies together. */
static void _try_zones(search_t *search)
{
	const cop_room_t *room = search->room;
	uint32_t *order =
		cop_moves_rank_groups(room, &search->lists[BY_NODE_USE]);
	uint32_t zones =
		COP_MIN(MAX_ZONES, room->groups - room->max_groups + 1);

	search->zone = cop_alloc(room->groups, sizeof(bool));
	for (uint32_t first = 0; first < zones; first++) {
		for (uint32_t i = 0; i < room->groups; i++)
			search->zone[order[i]] =
				i >= first && i < first + room->max_groups;
		_start_afresh(search, LISTS);
	}
	free(search->zone);
	search->zone = NULL;
	free(order);
}

/* One job in place of several. RET whether that was better */
static bool _vary_by_adding(search_t *search, uint64_t until)
{
	const cop_moves_t *jobs = &search->lists[BY_JOB];
	bool better = false;

	for (size_t i = 0; i < jobs->count && search->room->work < until &&
			   _is_cheaper(search, jobs->moves[i].price);
	     i++) {
		_load(search, &search->best, search->best.count);
		if (!_make_move(search, jobs, i))
			continue;
		_prune(search, jobs->members.items[jobs->moves[i].first]);
		_prune(search, NULL);
		better |= _record(search);
	}
	return better;
}

/* Several jobs in place of one. RET whether that was better */
static bool _vary_by_sparing(search_t *search, uint64_t until)
{
	bool better = false;

	for (size_t i = 0; i < search->best.count && search->room->work < until;
	     i++) {
		cop_candidate_t *spared = search->best.items[i];

		_put_back(search, 0);
		COP_EACH (cop_candidate_t, other, &search->best)
			if (other != spared)
				_take(search, other);
		spared->open = false;
		better |= _complete(search, BY_NODE);
		spared->open = true;
	}
	return better;
}

static void _vary(search_t *search)
{
	const cop_room_t *room = search->room;
	uint64_t until = room->work + MAX_VARYING_WORK;
	bool better = true;

	while (better && room->work < until) {
		better = _vary_by_sparing(search, (room->work + until) / 2);
		better |= _vary_by_adding(search, until);
	}
}

/* Every set of the jobs from first on, which are in order of cost */
static void _try_all(search_t *search, size_t first)
{
	const cop_moves_t *jobs = &search->lists[BY_JOB];
	size_t count = search->chosen.count;

	if (_fits(search)) {
		_record(search);
		return;
	}
	for (size_t i = first;
	     i < jobs->count &&
	     _is_cheaper(search, search->cost + jobs->moves[i].price);
	     i++) {
		if (!_make_move(search, jobs, i))
			continue;
		_try_all(search, i + 1);
		_put_back(search, count);
	}
}

/* RET whether the selector agrees to the best set, which is then loaded */
static bool _finish(search_t *search)
{
	_put_back(search, 0);
	if (search->lists[BY_JOB].count <= COP_EXACT_CANDIDATES)
		_try_all(search, 0);
	_load(search, &search->best, search->best.count);
	return !isinf(search->best_cost) && _confirm(search);
}

static bool _search_model(search_t *search)
{
	if (search->room->max_groups)
		_try_zones(search);
	_start_afresh(search, LISTS);
	if (!isinf(search->best_cost) &&
	    search->lists[BY_JOB].count > COP_EXACT_CANDIDATES)
		_vary(search);
	return _finish(search);
}

/* Bisects the candidates, the best value first, for the fewest that do. */
static void _bisect(search_t *search)
{
	cop_vec_t all = { 0 };
	size_t few = 0, enough;

	for (int list = BY_NODE_USE; list <= BY_JOB_USE; list++)
		for (size_t i = 0; i < search->lists[list].count; i++)
			_make_move(search, &search->lists[list], i);
	if (!_fits(search))
		return;
	COP_EACH (cop_candidate_t, candidate, &search->chosen)
		cop_vec_add(&all, candidate);
	for (enough = all.count; few < enough;) {
		size_t middle = (few + enough) / 2;

		_load(search, &all, middle);
		if (_fits(search))
			enough = middle;
		else
			few = middle + 1;
	}
	_load(search, &all, enough);
	_prune(search, NULL);
	_record(search);
	cop_vec_free(&all, NULL);
}

static bool _search_warily(search_t *search)
{
	search->wary = true;
	search->best_cost = INFINITY;
	cop_vec_truncate(&search->best, 0);
	_put_back(search, 0);
	_bisect(search);
	return _finish(search);
}

extern bool cop_search_victims(cop_room_t *room, const cop_judge_t *judge,
			       cop_vec_t *victims)
{
	search_t search = { .room = room,
			    .judge = judge,
			    .best_cost = INFINITY };
	bool found;

	cop_moves_by_node(room, true, &search.lists[BY_NODE_USE]);
	cop_moves_by_node(room, false, &search.lists[BY_NODE]);
	cop_moves_by_job(room, true, &search.lists[BY_JOB_USE]);
	cop_moves_by_job(room, false, &search.lists[BY_JOB]);
	found = _search_model(&search) ||
		(search.confirms && _search_warily(&search));
	found = found &&
		_put_in_order(&search, search.best.items, search.best.count);
	for (size_t i = 0; found && i < search.best.count; i++)
		cop_vec_add(victims, search.best.items[i]);
	_put_back(&search, 0);
	for (int list = 0; list < LISTS; list++)
		cop_moves_free(&search.lists[list]);
	cop_vec_free(&search.chosen, NULL);
	cop_vec_free(&search.best, NULL);
	return found;
}
