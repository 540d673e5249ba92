/*
 * cover.c - choose the leaves for a task, and the nodes in them
 *
 * Goes up level by level until some switch can hold the job. Below each such
 * switch the knapsack solves the column that needs the most leaves. No set is
 * better than its answer, so if that fits, as it always does for a plain count
 * of nodes or of CPUs, the search there is over. If not, the greedy search
 * finds a set and branching spends the budget on beating it.
 */
#include "src/common/place/cover.h"

#include <stdlib.h>

#include "src/common/place/branch.h"
#include "src/common/place/greedy.h"
#include "src/common/place/knapsack.h"
#include "src/common/place/spread.h"
#include "src/common/util/memory.h"

struct cop_cover {
	cop_budget_t *budget;
	cop_table_t table;
	cop_best_t best;
	cop_scope_t scope;
	cop_tally_t tally;
	cop_knapsack_t *knapsack;
	cop_greedy_t *greedy;
	cop_branch_t *branch;
	cop_spread_t *spread;
	cop_sort_list_t
		tops; /* the switches to try, the most promising first */
};

extern cop_cover_t *cop_cover_create(const cop_fabric_t *fabric,
				     cop_fill_t *fill, cop_budget_t *budget)
{
	cop_cover_t *cover = cop_calloc(1, sizeof(*cover));

	cover->budget = budget;
	cop_table_init(&cover->table, fabric);
	cop_best_init(&cover->best, fabric, fill, budget);
	cop_scope_init(&cover->scope, &cover->table, &cover->best);
	cop_tally_init(&cover->tally, &cover->scope, budget);
	cover->knapsack = cop_knapsack_create(fabric);
	cover->greedy = cop_greedy_create(&cover->tally);
	cover->branch = cop_branch_create(&cover->tally);
	cover->spread = cop_spread_create(fabric);
	cop_sort_init(&cover->tops, fabric->switch_count);
	return cover;
}

extern void cop_cover_destroy(cop_cover_t *cover)
{
	cop_sort_fini(&cover->tops);
	cop_spread_destroy(cover->spread);
	cop_branch_destroy(cover->branch);
	cop_greedy_destroy(cover->greedy);
	cop_knapsack_destroy(cover->knapsack);
	cop_tally_fini(&cover->tally);
	cop_scope_fini(&cover->scope);
	cop_best_fini(&cover->best);
	cop_table_fini(&cover->table);
	free(cover);
}

static bool _reaches_columns(const cop_table_t *table, uint32_t leaf)
{
	for (size_t c = 0; c < table->column_count; c++)
		if (cop_table_row(table, leaf)[c] < table->columns[c].need)
			return false;
	return true;
}

static void _search_single_leaves(cop_cover_t *cover)
{
	const cop_table_t *table = &cover->table;
	cop_ids_t leaves = table->task->leaves;

	for (size_t i = 0; i < leaves.count; i++) {
		uint64_t room = table->room[leaves.at[i]];
		cop_rank_t rank = { .leaves = 1, .room = room, .hole = room };

		if (_reaches_columns(table, leaves.at[i]))
			cop_best_offer(&cover->best, &rank,
				       (cop_ids_t){ &leaves.at[i], 1 });
	}
}

/* Each switch gets half of what is left, so the first cannot take it all. */
static void _branch(cop_cover_t *cover, bool any)
{
	int64_t kept = cop_budget_halve(cover->budget);

	cop_branch_search(cover->branch, any);
	cover->budget->left += kept;
}

/* Starts from the scope's set, whatever it holds. */
static void _search_roughly(cop_cover_t *cover, bool any)
{
	cop_tally_start(&cover->tally);
	if (cop_greedy_build(cover->greedy) && !(any && cover->best.found)) {
		if (!any)
			cop_greedy_improve(cover->greedy);
		_branch(cover, any);
	}
	cop_tally_stop(&cover->tally);
}

/* RET whether a set with these leaves and this price could beat the best */
static bool _is_promising(const cop_cover_t *cover, uint64_t price,
			  uint64_t room_in_use)
{
	const cop_scope_t *scope = &cover->scope;
	uint64_t unit = cover->table.columns[scope->column].room;
	cop_rank_t bound = scope->rank;

	bound.leaves = scope->in_use + scope->fewest;
	bound.price = price;
	bound.room = room_in_use + (unit * scope->need[scope->column]);
	if (!cover->best.found)
		return bound.leaves <= cop_best_leaf_limit(&cover->best);
	return cop_rank_compare(&bound, &cover->best.rank) <= 0;
}

/* Replaces the cheapest set with the tightest, or else tightens it. */
static cop_verdict_t _tighten(cop_cover_t *cover)
{
	cop_scope_t *scope = &cover->scope;
	int64_t kept = cop_budget_halve(cover->budget);
	uint64_t price = scope->rank.price;
	cop_verdict_t verdict;
	bool solved;

	cop_scope_save(scope);
	cop_scope_reset(scope);
	solved = cop_knapsack_tightest(cover->knapsack, scope, price,
				       cover->budget);
	cover->budget->left = kept + COP_MAX(cover->budget->left, 0);
	if (solved)
		return cop_scope_offer(scope);
	cover->budget->ran_out = true;
	for (size_t i = 0; i < scope->saved_count; i++)
		cop_scope_add(scope, scope->saved[i]);
	cop_tally_start(&cover->tally);
	verdict = cop_greedy_exchange(cover->greedy);
	cop_tally_stop(&cover->tally);
	return verdict;
}

/* With one column and no shared nodes, asking about the nodes can wait. */
static bool _may_fit(cop_scope_t *scope)
{
	const cop_table_t *table = scope->table;

	if ((table->column_count == 1) && !table->fabric->shares_nodes)
		return true;
	return cop_scope_reaches_columns(scope) &&
	       (cop_scope_offer(scope) != COP_UNFIT);
}

/* RET whether the knapsack settles it; if not, the set may hold a start */
static bool _search_exactly(cop_cover_t *cover)
{
	cop_scope_t *scope = &cover->scope;
	uint64_t room_in_use = scope->rank.room;

	if (!scope->fewest)
		return cop_scope_offer(scope) != COP_UNFIT;
	if (!cop_knapsack_cheapest(cover->knapsack, scope))
		return false;
	if (!_is_promising(cover, scope->rank.price, room_in_use))
		return true;
	if (_may_fit(scope)) {
		if (!cover->table.columns[scope->column].room)
			return false;
		if (_tighten(cover) != COP_UNFIT)
			return true;
	}
	cop_scope_reset(scope);
	return false;
}

static bool _load_top(cop_cover_t *cover, uint32_t top)
{
	cop_scope_t *scope = &cover->scope;

	return cop_scope_load(scope, top) &&
	       _is_promising(cover, scope->rank.price, scope->rank.room);
}

static void _list_tops(cop_cover_t *cover, uint32_t level)
{
	cop_ids_t switches = cover->table.task->switches;
	const cop_scope_t *scope = &cover->scope;

	cover->tops.count = 0;
	for (size_t i = 0; i < switches.count; i++) {
		uint32_t top = switches.at[i];
		uint64_t leaves;

		if ((cover->table.fabric->switches[top].level != level) ||
		    !_load_top(cover, top))
			continue;
		leaves = scope->in_use + scope->fewest;
		cop_sort_add(&cover->tops,
			     (leaves << 32) |
				     COP_MIN(scope->rank.hole, UINT32_MAX),
			     top);
	}
	cop_sort(&cover->tops);
}

static void _search_level(cop_cover_t *cover, uint32_t level)
{
	_list_tops(cover, level);
	for (size_t i = 0; i < cover->tops.count; i++) {
		cop_sort_item_t top = cover->tops.at[i];

		if ((top.key >> 32) > cop_best_leaf_limit(&cover->best))
			break;
		if (_load_top(cover, top.id) && !_search_exactly(cover))
			_search_roughly(cover, false);
	}
}

extern const cop_best_t *cop_cover(cop_cover_t *cover, const cop_task_t *task,
				   cop_cover_mode_t mode)
{
	uint32_t root = task->switches.at[0];
	uint32_t height = cover->table.fabric->switches[root].level;
	cop_best_t *best = &cover->best;

	cop_best_start(best, task);
	if (!cop_table_load(&cover->table, task))
		return NULL;
	_search_single_leaves(cover);
	if (best->found || !height)
		return best->found ? best : NULL;

	if (mode == COP_COVER_SPREAD)
		cop_spread(cover->spread, &cover->table, best);
	else if (mode == COP_COVER_BEST)
		for (uint32_t up = 1; !best->found && (up <= height); up++)
			_search_level(cover, up);
	else if (_load_top(cover, root))
		_search_roughly(cover, true);
	return best->found ? best : NULL;
}
