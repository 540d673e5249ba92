/*
 * exact.c - branch and bound over every set of a few candidates
 *
 * The selector is slow to ask. So a set that it refuses is grown for as long
 * as it still refuses, and nothing within that set is asked about again.
 */
#include <stdlib.h>

#include "src/common/reclaim/choice.h"
#include "src/common/util/memory.h"

typedef struct {
	cop_choice_t *choice;
	const cop_moves_t *jobs;
	uint64_t until;
	cop_mask_t refused[COP_MAX_CONFIRMS]; /* by place in jobs */
	size_t refusals;
	uint8_t *victims_on; /* by the model's node */
	uint32_t apart; /* victims that share no node with an earlier one */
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

/* RET whether the candidate's nodes had no other victim */
static bool _count_on_nodes(tree_t *tree, const cop_candidate_t *candidate,
			    int sign)
{
	const cop_fit_node_t *nodes = tree->choice->model->nodes;
	bool alone = true;

	for (uint32_t i = 0; i < candidate->holding_count; i++)
		alone &= !tree->victims_on[candidate->holdings[i].fit_node -
					   nodes];
	for (uint32_t i = 0; i < candidate->holding_count; i++)
		tree->victims_on[candidate->holdings[i].fit_node - nodes] +=
			sign;
	return alone;
}

/*
 * A victim that frees no licence or ceiling is of use only on the job's nodes.
 */
static void _branch(tree_t *tree, cop_mask_t set, size_t first)
{
	cop_choice_t *choice = tree->choice;
	const cop_fit_model_t *model = choice->model;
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
		uint32_t apart = tree->apart;

		tree->apart += _count_on_nodes(tree, _candidate(tree, i), 1);
		if ((model->need_count ||
		     tree->apart <= model->request->max_nodes) &&
		    cop_choice_move(choice, tree->jobs, i)) {
			_branch(tree, set | COP_BIT(i), i + 1);
			cop_choice_put_back(choice, count);
		}
		_count_on_nodes(tree, _candidate(tree, i), -1);
		tree->apart = apart;
	}
}

extern void cop_choice_try_all(cop_choice_t *choice, const cop_moves_t *jobs,
			       uint64_t until)
{
	tree_t tree = { .choice = choice, .jobs = jobs, .until = until };

	choice->reorder_until = until;
	cop_choice_put_back(choice, 0);
	tree.victims_on = cop_calloc(choice->model->node_count, 1);
	_branch(&tree, 0, 0);
	free(tree.victims_on);
}
