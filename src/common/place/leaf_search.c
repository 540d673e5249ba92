/*
 * leaf_search.c - choose the leaves for a problem, and the nodes in them
 *
 * Goes up level by level until some switch can hold the job. Below each such
 * switch, knapsack.c solves the condition that takes the most leaves. No set is
 * better than that answer, so the search below the switch is over if the answer
 * fits, as it always does for a plain count of nodes or of CPUs. If it does not
 * fit, greedy.c finds a set and branch_bound.c spends the budget on beating it.
 */
#include "src/common/place/leaf_search.h"

#include "src/common/place/branch_bound.h"
#include "src/common/place/greedy.h"
#include "src/common/place/knapsack.h"
#include "src/common/place/spread.h"

struct cop_leaf_search {
	cop_leaf_table_t table;
	cop_best_set_t best;
	cop_leaf_set_t set;
	cop_knapsack_t *knapsack;
	cop_greedy_t *greedy;
	cop_branch_bound_t *branch;
	cop_spread_t *spread;
	cop_sort_list_t tops; /* the switches of a level, the best first */
};

extern cop_leaf_search_t *cop_leaf_search_create(cop_workspace_t *work,
						 cop_node_picker_t *picker)
{
	cop_leaf_search_t *search =
		cop_workspace_alloc(work, 1, sizeof(*search));

	cop_leaf_table_init(&search->table, work);
	cop_best_set_init(&search->best, work, picker);
	cop_leaf_set_init(&search->set, work, &search->table, &search->best);
	search->knapsack = cop_knapsack_create(work, &search->set);
	search->greedy = cop_greedy_create(work, &search->set);
	search->branch = cop_branch_bound_create(work, &search->set);
	search->spread = cop_spread_create(work);
	search->tops = cop_workspace_list(work, work->fabric->switch_count);
	return search;
}

/*
 * Goes on from the leaves that the set already has.
 * IN any - stop at the first set that fits
 */
static void _search_greedily(cop_leaf_search_t *search, bool any)
{
	cop_leaf_set_t *set = &search->set;

	cop_leaf_set_start_sums(set);
	if (cop_greedy_build(search->greedy) && !(any && search->best.found)) {
		int64_t kept;

		if (!any) {
			cop_greedy_drop_switches(search->greedy);
			cop_greedy_exchange(search->greedy);
		}
		/* Leave half of the budget to the switches still to try. */
		kept = cop_budget_halve(set->budget);
		cop_branch_bound_search(search->branch, any);
		set->budget->left += kept;
	}
	cop_leaf_set_stop_sums(set);
}

/*
 * IN fixed_avail - what is available in the fixed leaves
 * RET whether the fewest leaves, at the set's price, could beat the best
 */
static bool _is_promising(const cop_leaf_set_t *set, uint64_t fixed_avail)
{
	uint64_t unit = set->table->conditions[set->hardest].avail;
	cop_set_rank_t bound = set->rank;

	bound.leaf_count = set->fixed_count + set->fewest;
	bound.avail = fixed_avail + (unit * set->need[set->hardest]);
	if (!set->best->found)
		return bound.leaf_count <= cop_best_set_max_leaves(set->best);
	return cop_set_rank_compare(&bound, &set->best->rank) <= 0;
}

/*
 * Replaces the set with the tightest set of the same price. If that takes too
 * long, exchanges single leaves instead.
 * RET as cop_leaf_set_propose()
 */
static bool _tighten(cop_leaf_search_t *search)
{
	cop_leaf_set_t *set = &search->set;
	int64_t kept = cop_budget_halve(set->budget);
	uint64_t price = set->rank.price;
	bool solved, fits;

	cop_leaf_set_save(set);
	cop_leaf_set_reset(set);
	solved = cop_knapsack_tightest(search->knapsack, price);
	set->budget->left = kept + COP_MAX(set->budget->left, 0);
	if (solved)
		return cop_leaf_set_propose(set);
	set->budget->ran_out = true;
	cop_leaf_set_restore(set);
	cop_leaf_set_start_sums(set);
	fits = cop_greedy_exchange(search->greedy);
	cop_leaf_set_stop_sums(set);
	return fits;
}

/*
 * RET whether the search below the set's top is over. If not, the set may hold
 * leaves for the greedy search to start from.
 */
static bool _search_exactly(cop_leaf_search_t *search)
{
	const cop_leaf_table_t *table = &search->table;
	cop_leaf_set_t *set = &search->set;
	uint64_t fixed_avail = set->rank.avail;

	if (!set->fewest)
		return cop_leaf_set_propose(set);
	if (!cop_knapsack_cheapest(search->knapsack))
		return false;
	if (!_is_promising(set, fixed_avail))
		return true;
	/* With one condition and no shared nodes, picking nodes can wait. */
	if (((table->condition_count == 1) && !table->fabric->shares_nodes) ||
	    (cop_leaf_table_meets(table, cop_leaf_set_ids(set)) &&
	     cop_leaf_set_propose(set))) {
		if (!table->conditions[set->hardest].avail)
			return false;
		if (_tighten(search))
			return true;
	}
	cop_leaf_set_reset(set);
	return false;
}

/* RET whether some set of leaves below top could beat the best */
static bool _load_top(cop_leaf_set_t *set, uint32_t top)
{
	return cop_leaf_set_load(set, top) &&
	       _is_promising(set, set->rank.avail);
}

/* Tries a level's switches, by fewest leaves and then by least available. */
static void _search_level(cop_leaf_search_t *search, uint32_t level)
{
	cop_ids_t switches = search->table.problem->switches;
	cop_leaf_set_t *set = &search->set;

	search->tops.count = 0;
	for (size_t i = 0; i < switches.count; i++) {
		uint32_t top = switches.at[i];
		uint64_t key;

		if ((search->table.fabric->switches[top].level != level) ||
		    !_load_top(set, top))
			continue;
		key = (uint64_t) (set->fixed_count + set->fewest) << 32;
		key |= COP_MIN(set->rank.top_avail, UINT32_MAX);
		cop_sort_add(&search->tops, key, top);
	}
	cop_sort(&search->tops);
	for (size_t i = 0; i < search->tops.count; i++) {
		cop_sort_item_t top = search->tops.at[i];

		if ((top.key >> 32) > cop_best_set_max_leaves(&search->best))
			break;
		if (_load_top(set, top.id) && !_search_exactly(search))
			_search_greedily(search, false);
	}
}

extern const cop_best_set_t *cop_leaf_search(cop_leaf_search_t *search,
					     const cop_problem_t *problem,
					     cop_leaf_search_mode_t mode)
{
	cop_leaf_table_t *table = &search->table;
	cop_best_set_t *best = &search->best;
	uint32_t root = problem->switches.at[0];
	uint32_t height = table->fabric->switches[root].level;

	best->problem = problem;
	best->found = false;
	if (!cop_leaf_table_load(table, problem))
		return NULL;
	for (size_t i = 0; i < problem->leaves.count; i++) {
		cop_ids_t leaf = { &problem->leaves.at[i], 1 };
		uint64_t avail = table->avail[*leaf.at];
		cop_set_rank_t rank = { .leaf_count = 1,
					.avail = avail,
					.top_avail = avail };

		if (cop_leaf_table_meets(table, leaf))
			cop_best_set_propose(best, &rank, leaf);
	}
	if (best->found || !height)
		return best->found ? best : NULL;

	if (mode == COP_LEAVES_SPREAD)
		cop_spread(search->spread, table, best);
	else if (mode == COP_LEAVES_BEST)
		for (uint32_t up = 1; !best->found && (up <= height); up++)
			_search_level(search, up);
	else if (_load_top(&search->set, root))
		_search_greedily(search, true);
	return best->found ? best : NULL;
}
