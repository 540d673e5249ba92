/* leaf_set.c - a set of leaves being built below one switch, the top */
#include "src/common/place/leaf_set.h"

#include <string.h>

#define ADD 1
#define SUBTRACT UINT64_MAX /* -1, as unsigned sums wrap */

extern void cop_leaf_set_init(cop_leaf_set_t *set, cop_workspace_t *work,
			      const cop_leaf_table_t *table,
			      cop_best_set_t *best)
{
	size_t count = work->fabric->switch_count;

	*set = (cop_leaf_set_t){
		.table = table,
		.best = best,
		.budget = &work->budget,
		.candidates =
			cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.leaves = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.refs = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.saved = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.sorted = cop_workspace_list(work, count),
	};
	cop_subtree_init(&set->subtree, work);
	if (!work->fabric->shares_nodes)
		return;
	set->node_refs = cop_workspace_alloc(work, work->fabric->node_count,
					     sizeof(uint32_t));
	set->counted = cop_workspace_alloc(work, count * COP_MAX_CONDITIONS,
					   sizeof(uint64_t));
}

static void _sum_node(cop_leaf_set_t *set, uint32_t node, uint64_t sign)
{
	const cop_leaf_table_t *table = set->table;
	cop_ids_t leaves = table->fabric->node_leaves[node];

	for (size_t c = 0; c < table->condition_count; c++) {
		uint64_t value =
			sign * cop_condition_value(&table->conditions[c],
						   table->problem->role, node);

		set->sum[c] += value;
		for (size_t i = 0; i < leaves.count; i++)
			set->counted[(leaves.at[i] * table->condition_count) +
				     c] += value;
	}
}

static void _sum_leaf(cop_leaf_set_t *set, uint32_t leaf, uint64_t sign)
{
	const cop_leaf_table_t *table = set->table;
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;

	set->budget->left -= (int64_t) table->condition_count;
	if (!set->counted) {
		for (size_t c = 0; c < table->condition_count; c++)
			set->sum[c] +=
				sign * cop_leaf_table_row(table, leaf)[c];
		return;
	}
	set->budget->left -=
		(int64_t) (nodes.count * (2 + (2 * table->condition_count)));
	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t *refs = &set->node_refs[nodes.at[i]];

		if (table->problem->role[nodes.at[i]] == COP_NODE_EXCLUDED)
			continue;
		if ((sign == ADD) ? !(*refs)++ : !--(*refs))
			_sum_node(set, nodes.at[i], sign);
	}
}

extern void cop_leaf_set_start_sums(cop_leaf_set_t *set)
{
	set->summing = true;
	for (size_t i = 0; i < set->rank.leaf_count; i++)
		_sum_leaf(set, set->leaves[i], ADD);
}

extern void cop_leaf_set_stop_sums(cop_leaf_set_t *set)
{
	set->summing = false;
	for (size_t i = 0; i < set->rank.leaf_count; i++)
		_sum_leaf(set, set->leaves[i], SUBTRACT);
}

extern bool cop_leaf_set_is_enough(const cop_leaf_set_t *set)
{
	for (size_t c = 0; c < set->table->condition_count; c++)
		if (cop_leaf_set_lack(set, c))
			return false;
	return true;
}

extern void cop_leaf_set_add(cop_leaf_set_t *set, uint32_t leaf)
{
	const cop_switch_t *switches = set->table->fabric->switches;

	set->leaves[set->rank.leaf_count++] = leaf;
	set->rank.avail += set->table->avail[leaf];
	for (uint32_t s = leaf; !set->refs[s]++; s = set->subtree.parent[s])
		set->rank.price += switches[s].price;
	if (set->summing)
		_sum_leaf(set, leaf, ADD);
}

extern void cop_leaf_set_remove(cop_leaf_set_t *set, size_t position)
{
	const cop_switch_t *switches = set->table->fabric->switches;
	uint32_t leaf = set->leaves[position];

	set->leaves[position] = set->leaves[--set->rank.leaf_count];
	set->rank.avail -= set->table->avail[leaf];
	for (uint32_t s = leaf; !--set->refs[s]; s = set->subtree.parent[s])
		set->rank.price -= switches[s].price;
	if (set->summing)
		_sum_leaf(set, leaf, SUBTRACT);
}

extern void cop_leaf_set_reset(cop_leaf_set_t *set)
{
	while (set->rank.leaf_count > set->fixed_count)
		cop_leaf_set_remove(set, set->rank.leaf_count - 1);
}

extern void cop_leaf_set_save(cop_leaf_set_t *set)
{
	set->saved_count = set->rank.leaf_count - set->fixed_count;
	memcpy(set->saved, set->leaves + set->fixed_count,
	       set->saved_count * sizeof(uint32_t));
}

extern void cop_leaf_set_restore(cop_leaf_set_t *set)
{
	cop_leaf_set_reset(set);
	for (size_t i = 0; i < set->saved_count; i++)
		cop_leaf_set_add(set, set->saved[i]);
}

extern uint64_t cop_leaf_set_price(const cop_leaf_set_t *set, uint32_t leaf)
{
	uint64_t price = 0;

	for (uint32_t s = leaf; !set->refs[s]; s = set->subtree.parent[s])
		price += set->table->fabric->switches[s].price;
	return price;
}

extern void cop_leaf_set_sort(cop_leaf_set_t *set, size_t condition)
{
	set->sorted.count = 0;
	for (size_t i = 0; i < set->candidate_count; i++) {
		uint32_t leaf = set->candidates[i];

		cop_sort_add(&set->sorted,
			     ~cop_leaf_table_row(set->table, leaf)[condition],
			     leaf);
	}
	cop_sort(&set->sorted);
}

extern bool cop_leaf_set_could_meet(const cop_leaf_set_t *set,
				    cop_ids_t candidates)
{
	for (size_t c = 0; c < set->table->condition_count; c++)
		if (cop_leaf_table_sum(set->table, c, candidates) <
		    set->need[c])
			return false;
	return true;
}

/*
 * Finds the condition that takes the most leaves. On a tie, prefers a condition
 * in proportion to avail, since the knapsack then also finds the tightest set.
 */
static void _find_hardest(cop_leaf_set_t *set)
{
	set->fewest = 0;
	set->hardest = 0;
	for (size_t c = 0; c < set->table->condition_count; c++) {
		uint64_t sum = 0;
		size_t count = 0;

		if (!set->need[c])
			continue;
		cop_leaf_set_sort(set, c);
		while (sum < set->need[c])
			sum += ~set->sorted.at[count++].key;
		if ((count > set->fewest) ||
		    ((count == set->fewest) &&
		     set->table->conditions[c].avail)) {
			set->fewest = count;
			set->hardest = c;
		}
	}
}

extern bool cop_leaf_set_load(cop_leaf_set_t *set, uint32_t top)
{
	const cop_leaf_table_t *table = set->table;

	cop_subtree_load(&set->subtree, top);
	for (size_t i = 0; i < set->subtree.switch_count; i++)
		set->refs[set->subtree.switches[i]] = 0;
	/* This stops every climb from a leaf at the top. */
	set->refs[top] = 1;
	set->rank =
		(cop_set_rank_t){ .level = table->fabric->switches[top].level };
	set->candidate_count = 0;
	for (size_t i = 0; i < set->subtree.leaf_count; i++) {
		uint32_t leaf = set->subtree.leaves[i];

		set->rank.top_avail += table->avail[leaf];
		if (table->is_fixed[leaf])
			cop_leaf_set_add(set, leaf);
		else if (table->avail[leaf])
			set->candidates[set->candidate_count++] = leaf;
	}
	set->fixed_count = set->rank.leaf_count;
	for (size_t c = 0; c < table->condition_count; c++)
		set->need[c] = cop_excess(
			table->conditions[c].need,
			cop_leaf_table_sum(table, c, cop_leaf_set_ids(set)));
	if (!cop_leaf_set_could_meet(
		    set, (cop_ids_t){ set->candidates, set->candidate_count }))
		return false;
	_find_hardest(set);
	return true;
}
