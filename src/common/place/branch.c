/*
 * branch.c - try every set of leaves that could beat the best
 *
 * Sets are tried by rising size, and built from options in falling order of
 * strength: the sum of a leaf's shares of what the columns need.
 */
#include "src/common/place/branch.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

struct cop_branch {
	cop_tally_t *tally;
	cop_scope_t *scope;
	cop_sort_list_t ranked;
	uint64_t *sum_before; /* by rank: the strength of all stronger leaves */
	uint64_t *largest; /* a row a rank: each column's most from there on */
	uint32_t *path; /* the ranks of the leaves added */
	size_t depth;
	uint64_t strength; /* of those leaves */
	uint64_t target; /* the strength that any answer has at least */
};

extern cop_branch_t *cop_branch_create(cop_tally_t *tally)
{
	size_t count = tally->scope->table->fabric->switch_count + 1;
	cop_branch_t *branch = cop_calloc(1, sizeof(*branch));

	branch->tally = tally;
	branch->scope = tally->scope;
	cop_sort_init(&branch->ranked, count);
	branch->sum_before = cop_calloc(count, sizeof(uint64_t));
	branch->largest = cop_calloc(count * COP_COLUMNS, sizeof(uint64_t));
	branch->path = cop_calloc(count, sizeof(uint32_t));
	return branch;
}

extern void cop_branch_destroy(cop_branch_t *branch)
{
	cop_sort_fini(&branch->ranked);
	free(branch->sum_before);
	free(branch->largest);
	free(branch->path);
	free(branch);
}

static void _rank_options(cop_branch_t *branch)
{
	const cop_scope_t *scope = branch->scope;
	size_t columns = scope->table->column_count;

	branch->target = 0;
	for (size_t c = 0; c < columns; c++)
		branch->target += scope->need[c] ? COP_WHOLE_SHARE : 0;
	branch->ranked.count = 0;
	for (size_t i = 0; i < scope->option_count; i++) {
		uint32_t leaf = scope->options[i];
		const uint64_t *row = cop_table_row(scope->table, leaf);
		uint64_t strength = 0;

		for (size_t c = 0; c < columns; c++)
			strength += cop_share(row[c], scope->need[c]);
		cop_sort_add(&branch->ranked, ~strength, leaf);
	}
	cop_sort(&branch->ranked);
}

static void _find_bounds(cop_branch_t *branch)
{
	const cop_table_t *table = branch->scope->table;
	const cop_sort_item_t *ranked = branch->ranked.at;
	size_t count = branch->ranked.count;

	for (size_t i = 0; i < count; i++)
		branch->sum_before[i + 1] =
			branch->sum_before[i] + ~ranked[i].key;
	for (size_t c = 0; c < table->column_count; c++) {
		uint64_t largest = 0;

		for (size_t i = count; i--;) {
			largest = COP_MAX(
				largest, cop_table_row(table, ranked[i].id)[c]);
			branch->largest[(i * table->column_count) + c] =
				largest;
		}
	}
}

/* RET whether so many leaves, from this rank on, might complete the set */
static bool _may_complete(const cop_branch_t *branch, size_t rank, size_t count)
{
	size_t columns = branch->scope->table->column_count;
	const uint64_t *before = branch->sum_before;

	if (!count || ((rank + count) > branch->ranked.count) ||
	    ((branch->strength + before[rank + count] - before[rank]) <
	     branch->target))
		return false;
	for (size_t c = 0; c < columns; c++)
		if ((count * branch->largest[(rank * columns) + c]) <
		    cop_tally_lack(branch->tally, c))
			return false;
	return true;
}

/* Price and room only grow as leaves are added. */
static bool _may_beat_best(const cop_scope_t *scope, uint32_t leaf, size_t size)
{
	cop_rank_t rank = scope->rank;

	if (!scope->best->found)
		return true;
	rank.leaves = scope->in_use + size;
	rank.price += cop_scope_price(scope, leaf);
	rank.room += scope->table->room[leaf];
	return cop_rank_compare(&rank, &scope->best->rank) <= 0;
}

static void _step_down(cop_branch_t *branch, size_t rank)
{
	branch->path[branch->depth++] = rank;
	branch->strength += ~branch->ranked.at[rank].key;
	cop_tally_add(branch->tally, branch->ranked.at[rank].id);
}

/* RET the rank of the leaf taken out */
static size_t _step_up(cop_branch_t *branch)
{
	size_t rank = branch->path[--branch->depth];

	branch->strength -= ~branch->ranked.at[rank].key;
	cop_tally_remove(branch->tally, branch->scope->rank.leaves - 1);
	return rank;
}

static void _try_size(cop_branch_t *branch, size_t size, bool any)
{
	cop_scope_t *scope = branch->scope;
	size_t steps = 2 + scope->table->column_count;

	for (size_t rank = 0; !(any && scope->best->found) &&
			      cop_budget_spend(branch->tally->budget, steps);
	     rank++) {
		if (!_may_complete(branch, rank, size - branch->depth)) {
			if (!branch->depth)
				break;
			rank = _step_up(branch);
		} else if (_may_beat_best(scope, branch->ranked.at[rank].id,
					  size)) {
			_step_down(branch, rank);
			if ((branch->depth == size) &&
			    cop_tally_is_enough(branch->tally))
				cop_scope_offer(scope);
		}
	}
	while (branch->depth)
		_step_up(branch);
}

extern void cop_branch_search(cop_branch_t *branch, bool any)
{
	cop_scope_t *scope = branch->scope;

	if (!cop_budget_spend(branch->tally->budget,
			      scope->option_count *
				      (4 + scope->table->column_count)))
		return;
	cop_tally_reset(branch->tally);
	_rank_options(branch);
	_find_bounds(branch);
	for (size_t size = COP_MAX(scope->fewest, 1);
	     (size <= scope->option_count) &&
	     ((scope->in_use + size) <= cop_best_leaf_limit(scope->best));
	     size++)
		_try_size(branch, size, any);
}
