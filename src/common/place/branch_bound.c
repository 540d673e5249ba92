/*
 * branch_bound.c - try every set of leaves that could beat the best
 *
 * Sets with fewer leaves are tried first. Leaves are added by falling size,
 * where a leaf's size is the sum of the fractions that it has of each
 * condition's need.
 */
#include "src/common/place/branch_bound.h"

struct cop_branch_bound {
	cop_leaf_set_t *set;
	cop_sort_list_t ranked; /* the candidates, by falling size */
	uint64_t *sum_before; /* by rank: the size of all earlier leaves */
	uint64_t *largest; /* by rank and condition: the most from there on */
	uint32_t *path; /* the ranks of the leaves added */
	size_t depth;
	uint64_t size; /* of the leaves added */
	uint64_t target; /* the least size of any set that fits */
};

extern cop_branch_bound_t *cop_branch_bound_create(cop_workspace_t *work,
						   cop_leaf_set_t *set)
{
	size_t count = work->fabric->switch_count + 1;
	cop_branch_bound_t *branch =
		cop_workspace_alloc(work, 1, sizeof(*branch));

	branch->set = set;
	branch->ranked = cop_workspace_list(work, count);
	branch->sum_before = cop_workspace_alloc(work, count, sizeof(uint64_t));
	branch->largest = cop_workspace_alloc(work, count * COP_MAX_CONDITIONS,
					      sizeof(uint64_t));
	branch->path = cop_workspace_alloc(work, count, sizeof(uint32_t));
	return branch;
}

/* Sorts the candidates by size, and works out the bounds for pruning. */
static void _rank_candidates(cop_branch_bound_t *branch)
{
	const cop_leaf_set_t *set = branch->set;
	size_t conditions = set->table->condition_count,
	       count = set->candidate_count;
	const cop_sort_item_t *ranked;

	branch->ranked.count = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t leaf = set->candidates[i];
		const uint64_t *row = cop_leaf_table_row(set->table, leaf);
		uint64_t size = 0;

		for (size_t c = 0; c < conditions; c++)
			size += cop_fraction(row[c], set->need[c]);
		cop_sort_add(&branch->ranked, ~size, leaf);
	}
	cop_sort(&branch->ranked);
	ranked = branch->ranked.at;
	for (size_t i = 0; i < count; i++)
		branch->sum_before[i + 1] =
			branch->sum_before[i] + ~ranked[i].key;
	branch->target = 0;
	for (size_t c = 0; c < conditions; c++) {
		uint64_t largest = 0;

		branch->target += set->need[c] ? COP_FRACTION_ONE : 0;
		for (size_t i = count; i--;) {
			const uint64_t *row =
				cop_leaf_table_row(set->table, ranked[i].id);

			largest = COP_MAX(largest, row[c]);
			branch->largest[(i * conditions) + c] = largest;
		}
	}
}

/* RET whether count more leaves, from this rank on, might complete the set */
static bool _may_complete(const cop_branch_bound_t *branch, size_t rank,
			  size_t count)
{
	size_t conditions = branch->set->table->condition_count;
	const uint64_t *before = branch->sum_before;

	if (!count || ((rank + count) > branch->ranked.count) ||
	    ((branch->size + before[rank + count] - before[rank]) <
	     branch->target))
		return false;
	for (size_t c = 0; c < conditions; c++)
		if ((count * branch->largest[(rank * conditions) + c]) <
		    cop_leaf_set_lack(branch->set, c))
			return false;
	return true;
}

/*
 * RET whether a set of count added leaves that includes this leaf might beat
 * the best. Price and avail only grow as leaves are added.
 */
static bool _may_beat_best(const cop_leaf_set_t *set, uint32_t leaf,
			   size_t count)
{
	cop_set_rank_t rank = set->rank;

	if (!set->best->found)
		return true;
	rank.leaf_count = set->fixed_count + count;
	rank.price += cop_leaf_set_price(set, leaf);
	rank.avail += set->table->avail[leaf];
	return cop_set_rank_compare(&rank, &set->best->rank) <= 0;
}

/* Removes the leaf that was added last. RET its rank */
static size_t _step_up(cop_branch_bound_t *branch)
{
	size_t rank = branch->path[--branch->depth];

	branch->size -= ~branch->ranked.at[rank].key;
	cop_leaf_set_remove(branch->set, branch->set->rank.leaf_count - 1);
	return rank;
}

/* Tries each way to add count leaves to the set. */
static void _try_sets(cop_branch_bound_t *branch, size_t count, bool any)
{
	cop_leaf_set_t *set = branch->set;
	const cop_sort_item_t *ranked = branch->ranked.at;
	size_t steps = 2 + set->table->condition_count;

	for (size_t rank = 0;
	     !(any && set->best->found) && cop_budget_spend(set->budget, steps);
	     rank++) {
		if (!_may_complete(branch, rank, count - branch->depth)) {
			if (!branch->depth)
				break;
			rank = _step_up(branch);
		} else if (_may_beat_best(set, ranked[rank].id, count)) {
			branch->path[branch->depth++] = rank;
			branch->size += ~ranked[rank].key;
			cop_leaf_set_add(set, ranked[rank].id);
			if ((branch->depth == count) &&
			    cop_leaf_set_is_enough(set))
				cop_leaf_set_propose(set);
		}
	}
	while (branch->depth)
		_step_up(branch);
}

extern void cop_branch_bound_search(cop_branch_bound_t *branch, bool any)
{
	cop_leaf_set_t *set = branch->set;

	if (!cop_budget_spend(set->budget,
			      set->candidate_count *
				      (4 + set->table->condition_count)))
		return;
	cop_leaf_set_reset(set);
	_rank_candidates(branch);
	for (size_t count = COP_MAX(set->fewest, 1);
	     (count <= set->candidate_count) &&
	     ((set->fixed_count + count) <= cop_best_set_max_leaves(set->best));
	     count++)
		_try_sets(branch, count, any);
}
