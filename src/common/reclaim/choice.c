/* choice.c - a set of victims as the search tries it, and the best so far */
#include "src/common/reclaim/choice.h"

/* A larger set is allowed only in the order in which it was chosen. */
#define MAX_REORDERED 32

static void _mark(const cop_choice_t *choice, const cop_candidate_t *candidate,
		  int sign)
{
	choice->judge->mark(choice->judge->arg, candidate, sign);
}

static bool _may_go(const cop_choice_t *choice,
		    const cop_candidate_t *candidate)
{
	choice->model->work++;
	return choice->judge->may_go(choice->judge->arg, candidate);
}

static void _set_gone(cop_choice_t *choice, cop_candidate_t *candidate,
		      bool gone)
{
	cop_fit_set_gone(choice->model, candidate, gone);
	_mark(choice, candidate, gone ? 1 : -1);
	choice->cost += gone ? candidate->cost : -candidate->cost;
}

static bool _has_order(cop_choice_t *choice)
{
	void *set[MAX_REORDERED + 1];

	for (size_t i = 0; i < choice->chosen.count; i++)
		set[i] = choice->chosen.items[i];
	return cop_choice_order(choice, set, choice->chosen.count);
}

/* Takes the candidate, if the chosen set is still allowed with it. */
static bool _admit(cop_choice_t *choice, cop_candidate_t *candidate)
{
	size_t count = choice->chosen.count;
	bool as_last;

	if (candidate->gone || !candidate->open)
		return candidate->gone;
	as_last = _may_go(choice, candidate);
	if (!as_last && (count > MAX_REORDERED ||
			 choice->model->work > choice->reorder_until))
		return false;
	cop_choice_take(choice, candidate);
	if (as_last || _has_order(choice))
		return true;
	cop_choice_put_back(choice, count);
	return false;
}

static int _compare_costliest(const void *a, const void *b)
{
	const cop_candidate_t *x = *(cop_candidate_t *const *) a;
	const cop_candidate_t *y = *(cop_candidate_t *const *) b;

	if (x->cost != y->cost)
		return x->cost > y->cost ? -1 : 1;
	return (x > y) - (x < y);
}

/* Puts the candidate back if the job still fits. RET whether it was put back */
static bool _try_drop(cop_choice_t *choice, cop_candidate_t *candidate)
{
	cop_fit_set_gone(choice->model, candidate, false);
	if (!cop_fit_fits(choice->model)) {
		cop_fit_set_gone(choice->model, candidate, true);
		return false;
	}
	_mark(choice, candidate, -1);
	choice->cost -= candidate->cost;
	/*
	 * A candidate on none of the picked nodes cannot spoil the placement.
	 */
	if (!choice->wary || !cop_candidate_is_picked(candidate) ||
	    cop_choice_fits(choice))
		return true;
	_set_gone(choice, candidate, true);
	return false;
}

extern void cop_choice_take(cop_choice_t *choice, cop_candidate_t *candidate)
{
	_set_gone(choice, candidate, true);
	cop_vec_add(&choice->chosen, candidate);
}

extern void cop_choice_put_back(cop_choice_t *choice, size_t keep)
{
	for (size_t i = keep; i < choice->chosen.count; i++)
		_set_gone(choice, choice->chosen.items[i], false);
	cop_vec_truncate(&choice->chosen, keep);
	if (!keep)
		choice->cost = 0;
}

extern void cop_choice_load_best(cop_choice_t *choice)
{
	cop_choice_put_back(choice, 0);
	COP_EACH (cop_candidate_t, candidate, &choice->best)
		cop_choice_take(choice, candidate);
}

extern bool cop_choice_move(cop_choice_t *choice, const cop_moves_t *list,
			    size_t index)
{
	const cop_move_t *move = &list->moves[index];
	size_t count = choice->chosen.count;

	for (uint32_t i = 0; i < move->count; i++) {
		if (!_admit(choice, list->members.items[move->first + i])) {
			cop_choice_put_back(choice, count);
			return false;
		}
	}
	return choice->chosen.count > count;
}

extern bool cop_choice_confirm(cop_choice_t *choice)
{
	choice->confirms++;
	return choice->judge->confirm(choice->judge->arg);
}

extern bool cop_choice_fits(cop_choice_t *choice)
{
	if (!cop_fit_fits(choice->model))
		return false;
	return !choice->wary || (choice->confirms < COP_MAX_CONFIRMS &&
				 !choice->judge->overdue(choice->judge->arg) &&
				 cop_choice_confirm(choice));
}

extern void cop_choice_prune(cop_choice_t *choice, const cop_candidate_t *keep)
{
	cop_vec_t *chosen = &choice->chosen;
	size_t kept = 0;

	cop_vec_sort(chosen, _compare_costliest);
	for (size_t i = 0; i < chosen->count; i++)
		if (chosen->items[i] == keep ||
		    !_try_drop(choice, chosen->items[i]))
			chosen->items[kept++] = chosen->items[i];
	cop_vec_truncate(chosen, kept);
}

extern bool cop_choice_record(cop_choice_t *choice)
{
	double cost = 0;

	/* The running sum has lost digits to costly victims since dropped. */
	COP_EACH (const cop_candidate_t, candidate, &choice->chosen)
		cost += candidate->cost;
	if (!cop_choice_is_cheaper(choice, cost))
		return false;
	choice->best_cost = cost;
	cop_vec_truncate(&choice->best, 0);
	COP_EACH (cop_candidate_t, candidate, &choice->chosen)
		cop_vec_add(&choice->best, candidate);
	return true;
}

/*
 * Orders from the end: a victim that may go with all the other victims gone can
 * be the last.
 */
extern bool cop_choice_order(cop_choice_t *choice, void **set, size_t count)
{
	size_t left = count, before;

	do {
		before = left;
		choice->model->work += left;
		for (size_t i = left; i--;) {
			cop_candidate_t *last = set[i];

			_mark(choice, last, -1);
			if (!_may_go(choice, last)) {
				_mark(choice, last, 1);
				continue;
			}
			set[i] = set[--left];
			set[left] = last;
		}
	} while (left && left < before);
	for (size_t i = left; i < count; i++)
		_mark(choice, set[i], 1);
	return !left;
}
