/*
 * exact.c - branch and bound over every set of a few candidates
 *
 * The selector is slow to ask. So a set that it refuses is grown for as long
 * as it still refuses, and nothing within that set is asked about again.
 */
#include "src/common/reclaim/choice.h"

typedef struct {
	cop_choice_t *choice;
	const cop_moves_t *jobs;
	uint64_t until;
	cop_mask_t refused[COP_MAX_CONFIRMS]; /* by place in jobs */
	size_t refusals;
} tree_t;

static cop_candidate_t *_candidate(const tree_t *tree, size_t index)
{
	return tree->jobs->members.items[tree->jobs->moves[index].first];
}

static bool _was_refused(const tree_t *tree, cop_mask_t set)
{
	for (size_t i = 0; i < tree->refusals; i++)
		if (!(set & ~tree->refused[i]))
			return true;
	return false;
}

static void _note_refusal(tree_t *tree, cop_mask_t set)
{
	cop_choice_t *choice = tree->choice;
	size_t count = choice->chosen.count;

	for (size_t i = 0; i < tree->jobs->count; i++) {
		if (set & COP_BIT(i))
			continue;
		cop_choice_take(choice, _candidate(tree, i));
		if (cop_choice_fits(choice))
			cop_choice_put_back(choice, choice->chosen.count - 1);
		else
			set |= COP_BIT(i);
	}
	cop_choice_put_back(choice, count);
	tree->refused[tree->refusals++] = set;
}

static bool _fits(tree_t *tree, cop_mask_t set)
{
	if (!cop_fit_fits(tree->choice->model) || _was_refused(tree, set))
		return false;
	if (!tree->choice->wary || cop_choice_fits(tree->choice))
		return true;
	if (tree->refusals < COP_MAX_CONFIRMS)
		_note_refusal(tree, set);
	return false;
}

static void _branch(tree_t *tree, cop_mask_t set, size_t first)
{
	cop_choice_t *choice = tree->choice;
	size_t count = choice->chosen.count;

	if (_fits(tree, set)) {
		cop_choice_record(choice);
		return;
	}
	for (size_t i = first;
	     i < tree->jobs->count && choice->model->work < tree->until &&
	     cop_choice_is_cheaper(choice,
				   choice->cost + tree->jobs->moves[i].price);
	     i++) {
		if (!cop_choice_move(choice, tree->jobs, i))
			continue;
		_branch(tree, set | COP_BIT(i), i + 1);
		cop_choice_put_back(choice, count);
	}
}

extern void cop_choice_try_all(cop_choice_t *choice, const cop_moves_t *jobs,
			       uint64_t until)
{
	tree_t tree = { .choice = choice, .jobs = jobs, .until = until };

	choice->reorder_until = until;
	cop_choice_put_back(choice, 0);
	_branch(&tree, 0, 0);
}
