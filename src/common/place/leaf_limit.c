/*
 * leaf_limit.c - the best nodes that a job can have within its --switches
 *
 * Bisects on each of the job's preferences in turn: the number of nodes, the
 * heaviest weight, the lighter weights, the fewest nodes of a range. Each
 * bisection keeps what the earlier ones reached.
 */
#include "src/common/place/leaf_limit.h"

#include <string.h>

/* Each bisection makes this many attempts even if the budget has run out. */
#define FREE_ATTEMPTS 2

struct cop_leaf_limit {
	cop_network_t *network;
	cop_leaf_search_t *search;
	cop_budget_t *budget;
	cop_sort_list_t sorted;
	uint32_t *picks; /* from the last attempt that succeeded */
	size_t picked;
};

/*
 * Looks for nodes that reach at least *value in one preference, and may raise
 * *value to what they do reach.
 * RET whether there are such nodes
 */
typedef bool attempt_fn_t(cop_leaf_limit_t *limit, uint64_t *value);

extern cop_leaf_limit_t *cop_leaf_limit_create(cop_workspace_t *work,
					       cop_network_t *network,
					       cop_leaf_search_t *search)
{
	const cop_fabric_t *fabric = network->fabric;
	cop_leaf_limit_t *limit = cop_workspace_alloc(work, 1, sizeof(*limit));

	limit->network = network;
	limit->search = search;
	limit->budget = &work->budget;
	limit->sorted = cop_workspace_list(
		work, COP_MAX(fabric->node_count, fabric->switch_count));
	limit->picks =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint32_t));
	return limit;
}

/* Solves the network's problem on half of the budget. RET whether it could */
static bool _solve(cop_leaf_limit_t *limit)
{
	int64_t kept = cop_budget_halve(limit->budget);
	const cop_best_set_t *best = cop_leaf_search(
		limit->search, &limit->network->problem, COP_LEAVES_ANY);

	limit->budget->left += kept;
	if (!best)
		return false;
	limit->picked = best->picked;
	memcpy(limit->picks, best->picks, best->picked * sizeof(uint32_t));
	return true;
}

/* RET the highest value up to high that succeeds, given that low does */
static uint64_t _bisect(cop_leaf_limit_t *limit, attempt_fn_t *attempt,
			uint64_t low, uint64_t high)
{
	uint64_t value = high;

	for (int attempts = 0; low < high; attempts++) {
		if ((attempts >= FREE_ATTEMPTS) &&
		    !cop_budget_spend(limit->budget,
				      limit->network->offered_count))
			break;
		if (attempt(limit, &value))
			low = value;
		else
			high = value - 1;
		value = high - (cop_excess(high, low) / 2);
	}
	return low;
}

/*
 * IN amount - by node, or NULL to count nodes
 * RET the most of the amount that the free nodes of max_leaves leaves can have
 */
static uint64_t _upper_bound(cop_leaf_limit_t *limit, const uint64_t *amount)
{
	const cop_problem_t *problem = &limit->network->problem;
	cop_condition_t condition = { .role = COP_NODE_FREE, .amount = amount };
	cop_sort_list_t *sorted = &limit->sorted;
	uint64_t sum = 0;

	sorted->count = 0;
	for (size_t i = 0; i < problem->leaves.count; i++) {
		uint32_t leaf = problem->leaves.at[i];
		cop_ids_t nodes = limit->network->fabric->switches[leaf].nodes;

		cop_sort_add(
			sorted,
			~cop_condition_sum(condition, problem->role, nodes),
			leaf);
	}
	cop_sort(sorted);
	for (size_t i = 0; i < COP_MIN(sorted->count, problem->max_leaves); i++)
		sum += ~sorted->at[i].key;
	return sum;
}

static bool _try_node_count(cop_leaf_limit_t *limit, uint64_t *value)
{
	limit->network->problem.demand.min_nodes = *value;
	return _solve(limit);
}

static bool _take_most_nodes(cop_leaf_limit_t *limit)
{
	cop_network_t *network = limit->network;
	uint64_t low = network->range_min, high;

	cop_network_allow_weights(network, COP_ANY_WEIGHT);
	high = COP_MIN(network->demand.min_nodes, _upper_bound(limit, NULL));
	if (high < low)
		return false;
	if (!_try_node_count(limit, &high)) {
		if ((low == high) || !_try_node_count(limit, &low))
			return false;
		high = _bisect(limit, _try_node_count, low, high - 1);
	}
	network->demand.min_nodes = high;
	return true;
}

static uint64_t _heaviest_pick(const cop_leaf_limit_t *limit)
{
	return limit->network->offer->weight[limit->picks[limit->picked - 1]];
}

/* Lists the distinct weights on offer, from that of the heaviest pick down. */
static void _list_weights(cop_leaf_limit_t *limit)
{
	const cop_network_t *network = limit->network;
	cop_sort_list_t *sorted = &limit->sorted;
	uint64_t heaviest = _heaviest_pick(limit);
	size_t count = 0;

	sorted->count = 0;
	for (size_t i = 0; i < network->offered_count; i++)
		cop_sort_add(sorted,
			     ~network->offer->weight[network->offered[i]], 0);
	cop_sort(sorted);
	for (size_t i = 0; i < sorted->count; i = cop_sort_run_end(sorted, i))
		if (~sorted->at[i].key <= heaviest)
			sorted->at[count++] = sorted->at[i];
	sorted->count = count;
}

/* IN value - how many of the heaviest listed weights to do without */
static bool _try_weight(cop_leaf_limit_t *limit, uint64_t *value)
{
	cop_network_allow_weights(limit->network,
				  ~limit->sorted.at[*value].key);
	return _solve(limit);
}

static uint64_t _bonus_of_picks(const cop_leaf_limit_t *limit)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < limit->picked; i++)
		sum += limit->network->bonus[limit->picks[i]];
	return sum;
}

static bool _try_bonus(cop_leaf_limit_t *limit, uint64_t *value)
{
	limit->network->problem.min_bonus = *value;
	if (!_solve(limit))
		return false;
	*value = _bonus_of_picks(limit);
	return true;
}

static void _take_lightest(cop_leaf_limit_t *limit)
{
	cop_network_t *network = limit->network;

	if (_heaviest_pick(limit) > network->lightest) {
		_list_weights(limit);
		_bisect(limit, _try_weight, 0, limit->sorted.count - 1);
	}
	cop_network_allow_weights(network, _heaviest_pick(limit));
	if (_heaviest_pick(limit) == network->lightest)
		return;
	limit->budget->ran_out |=
		!cop_network_set_bonuses(network, _heaviest_pick(limit));
	network->problem.min_bonus =
		_bisect(limit, _try_bonus, _bonus_of_picks(limit),
			_upper_bound(limit, network->bonus));
}

/* IN value - how many nodes fewer than max_nodes the job must have */
static bool _try_fewer(cop_leaf_limit_t *limit, uint64_t *value)
{
	cop_network_t *network = limit->network;

	network->problem.demand.max_nodes = network->demand.max_nodes - *value;
	if (!_solve(limit))
		return false;
	*value = network->demand.max_nodes - limit->picked;
	return true;
}

extern bool cop_leaf_limit_search(cop_leaf_limit_t *limit, cop_ids_t *picks)
{
	const cop_demand_t *demand = &limit->network->demand;

	if (!_take_most_nodes(limit))
		return false;
	if (limit->picked)
		_take_lightest(limit);
	if (limit->picked && limit->network->fewest_of_range)
		_bisect(limit, _try_fewer, demand->max_nodes - limit->picked,
			demand->max_nodes - demand->min_nodes);
	*picks = (cop_ids_t){ limit->picks, limit->picked };
	return true;
}
