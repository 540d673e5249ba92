/* best_set.c - the best set of leaves found so far, and its nodes */
#include "src/common/place/best_set.h"

#include <string.h>

#define STEPS_PER_NODE 4

extern void cop_best_set_init(cop_best_set_t *best, cop_workspace_t *work,
			      cop_node_picker_t *picker)
{
	const cop_fabric_t *fabric = work->fabric;
	size_t links = 0;

	for (size_t node = 0; node < fabric->node_count; node++)
		links += fabric->node_leaves[node].count;
	*best = (cop_best_set_t){
		.fabric = fabric,
		.picker = picker,
		.budget = &work->budget,
		.picks = cop_workspace_alloc(work, fabric->node_count,
					     sizeof(uint32_t)),
		.leaves = cop_workspace_list(work, fabric->switch_count),
		.trial = cop_workspace_list(work, fabric->switch_count),
		.members = cop_workspace_list(work, links),
		.free = cop_workspace_alloc(work, fabric->node_count,
					    sizeof(uint32_t)),
	};
}

extern int cop_set_rank_compare(const cop_set_rank_t *a,
				const cop_set_rank_t *b)
{
	if (a->level != b->level)
		return cop_compare(a->level, b->level);
	if (a->leaf_count != b->leaf_count)
		return cop_compare(a->leaf_count, b->leaf_count);
	if (a->price != b->price)
		return cop_compare(a->price, b->price);
	if (a->avail != b->avail)
		return cop_compare(a->avail, b->avail);
	return cop_compare(a->top_avail, b->top_avail);
}

static void _load_trial(cop_best_set_t *best, cop_ids_t leaves)
{
	best->trial.count = 0;
	for (size_t i = 0; i < leaves.count; i++)
		cop_sort_add(&best->trial,
			     best->fabric->switches[leaves.at[i]].order,
			     leaves.at[i]);
	cop_sort(&best->trial);
}

/* Breaks a tie in rank. RET whether the trial's leaves have the lower order */
static bool _trial_comes_first(const cop_best_set_t *best)
{
	for (size_t i = 0; i < best->trial.count; i++)
		if (best->trial.at[i].key != best->leaves.at[i].key)
			return best->trial.at[i].key < best->leaves.at[i].key;
	return false;
}

/* RET whether the trial's leaves have every fixed node and meet the demand */
static bool _pick_trial_nodes(cop_best_set_t *best, cop_ids_t *picks)
{
	const cop_problem_t *problem = best->problem;
	const uint8_t *role = problem->role;
	cop_sort_list_t members = best->members;
	size_t free_count = 0, fixed_count = 0;
	uint64_t bonus = 0;

	members.count = 0;
	for (size_t l = 0; l < best->trial.count; l++) {
		cop_ids_t nodes =
			best->fabric->switches[best->trial.at[l].id].nodes;

		for (size_t i = 0; i < nodes.count; i++) {
			cop_sort_add(&members, nodes.at[i], nodes.at[i]);
			members.count -=
				(role[nodes.at[i]] == COP_NODE_EXCLUDED);
		}
	}
	cop_sort(&members);
	best->members = members;
	for (size_t i = 0; i < members.count; i++) {
		uint32_t node = members.at[i].id;

		if (i && (node == members.at[i - 1].id))
			continue;
		if (role[node] == COP_NODE_FIXED)
			fixed_count++;
		else
			best->free[free_count++] = node;
	}
	best->budget->left -= (int64_t) (STEPS_PER_NODE * members.count);
	if ((fixed_count != problem->fixed.count) ||
	    !cop_pick_nodes(best->picker, &problem->demand,
			    (cop_ids_t){ best->free, free_count }, picks))
		return false;
	for (size_t i = 0; problem->min_bonus && (i < picks->count); i++)
		bonus += problem->bonus[picks->at[i]];
	return bonus >= problem->min_bonus;
}

extern void cop_best_set_keep(cop_best_set_t *best, const cop_set_rank_t *rank,
			      cop_ids_t picks)
{
	best->found = true;
	best->rank = *rank;
	best->picked = picks.count;
	memcpy(best->picks, picks.at, picks.count * sizeof(uint32_t));
}

extern bool cop_best_set_fits(cop_best_set_t *best, cop_ids_t leaves)
{
	cop_ids_t picks;

	_load_trial(best, leaves);
	return _pick_trial_nodes(best, &picks);
}

extern bool cop_best_set_propose(cop_best_set_t *best,
				 const cop_set_rank_t *rank, cop_ids_t leaves)
{
	int order = best->found ? cop_set_rank_compare(rank, &best->rank) : -1;
	cop_sort_list_t former = best->leaves;
	cop_ids_t picks;

	if ((order > 0) || (rank->leaf_count > best->problem->max_leaves))
		return true;
	_load_trial(best, leaves);
	if (!order && !_trial_comes_first(best))
		return true;
	if (!_pick_trial_nodes(best, &picks))
		return false;
	cop_best_set_keep(best, rank, picks);
	best->leaves = best->trial;
	best->trial = former;
	return true;
}
