/*
 * relax.c - what a job gives up to stay within its bound on leaves
 *
 * Each preference in turn is pushed as far as it goes by bisection, while
 * those before it stay where they got to.
 */
#include "src/common/place/relax.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

/* These many probes of each preference are made whatever the budget. */
#define SURE_PROBES 2

struct cop_relax {
	cop_network_t *network;
	cop_cover_t *cover;
	cop_budget_t *budget;
	cop_sort_list_t sorted;
	uint32_t *picks; /* from the last probe that succeeded */
	size_t picked;
};

/* Asks for at least *level, and raises it to what it got. RET whether it did */
typedef bool probe_t(cop_relax_t *relax, uint64_t *level);

extern cop_relax_t *cop_relax_create(cop_network_t *network, cop_cover_t *cover,
				     cop_budget_t *budget)
{
	const cop_fabric_t *fabric = network->fabric;
	cop_relax_t *relax = cop_calloc(1, sizeof(*relax));

	relax->network = network;
	relax->cover = cover;
	relax->budget = budget;
	cop_sort_init(&relax->sorted,
		      COP_MAX(fabric->node_count, fabric->switch_count));
	relax->picks = cop_calloc(fabric->node_count, sizeof(uint32_t));
	return relax;
}

extern void cop_relax_destroy(cop_relax_t *relax)
{
	cop_sort_fini(&relax->sorted);
	free(relax->picks);
	free(relax);
}

/* A probe that finds nothing must leave some of the budget to the next. */
static bool _try_task(cop_relax_t *relax)
{
	int64_t kept = cop_budget_halve(relax->budget);
	const cop_best_t *best =
		cop_cover(relax->cover, &relax->network->task, COP_COVER_ANY);

	relax->budget->left += kept;
	if (!best)
		return false;
	relax->picked = best->picked;
	memcpy(relax->picks, best->picks, best->picked * sizeof(uint32_t));
	return true;
}

/* RET the highest level up to high that succeeds, given that low does */
static uint64_t _push(cop_relax_t *relax, probe_t *probe, uint64_t low,
		      uint64_t high)
{
	uint64_t level = high;

	for (int probes = 0; low < high; probes++) {
		if ((probes >= SURE_PROBES) &&
		    !cop_budget_spend(relax->budget,
				      relax->network->pool_count))
			break;
		if (probe(relax, &level))
			low = level;
		else
			high = level - 1;
		level = high - (cop_less(high, low) / 2);
	}
	return low;
}

/* RET the most of an amount, or with NULL of free nodes, within the bound */
static uint64_t _ceiling(cop_relax_t *relax, const uint64_t *amount)
{
	const cop_task_t *task = &relax->network->task;
	cop_column_t column = { .role = COP_ROLE_FREE, .amount = amount };
	cop_sort_list_t *sorted = &relax->sorted;
	uint64_t sum = 0;

	sorted->count = 0;
	for (size_t i = 0; i < task->leaves.count; i++) {
		uint32_t leaf = task->leaves.at[i];
		cop_ids_t nodes = relax->network->fabric->switches[leaf].nodes;

		cop_sort_add(sorted, ~cop_column_sum(column, task->role, nodes),
			     leaf);
	}
	cop_sort(sorted);
	for (size_t i = 0; i < COP_MIN(sorted->count, task->max_leaves); i++)
		sum += ~sorted->at[i].key;
	return sum;
}

static bool _probe_count(cop_relax_t *relax, uint64_t *level)
{
	relax->network->task.goal.least = *level;
	return _try_task(relax);
}

static bool _take_most_nodes(cop_relax_t *relax)
{
	cop_network_t *network = relax->network;
	uint64_t low = network->min_nodes, high;

	cop_network_offer_up_to(network, COP_ANY_WEIGHT);
	high = COP_MIN(network->goal.least, _ceiling(relax, NULL));
	if (high < low)
		return false;
	if (!_probe_count(relax, &high)) {
		if ((low == high) || !_probe_count(relax, &low))
			return false;
		high = _push(relax, _probe_count, low, high - 1);
	}
	network->goal.least = high;
	return true;
}

static uint64_t _heaviest_pick(const cop_relax_t *relax)
{
	return relax->network->offer->weight[relax->picks[relax->picked - 1]];
}

/* Lists the pool's weights up to the heaviest pick, from that one down. */
static void _list_weights(cop_relax_t *relax)
{
	const cop_network_t *network = relax->network;
	cop_sort_list_t *sorted = &relax->sorted;
	uint64_t heaviest = _heaviest_pick(relax);
	size_t count = 0;

	sorted->count = 0;
	for (size_t i = 0; i < network->pool_count; i++)
		cop_sort_add(sorted, ~network->offer->weight[network->pool[i]],
			     0);
	cop_sort(sorted);
	for (size_t i = 0; i < sorted->count; i = cop_sort_run_end(sorted, i))
		if (~sorted->at[i].key <= heaviest)
			sorted->at[count++] = sorted->at[i];
	sorted->count = count;
}

/* IN level - how many of the listed weights to do without */
static bool _probe_weight(cop_relax_t *relax, uint64_t *level)
{
	cop_network_offer_up_to(relax->network, ~relax->sorted.at[*level].key);
	return _try_task(relax);
}

static uint64_t _lightness_of_picks(const cop_relax_t *relax)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < relax->picked; i++)
		sum += relax->network->lightness[relax->picks[i]];
	return sum;
}

static bool _probe_lightness(cop_relax_t *relax, uint64_t *level)
{
	relax->network->task.need_lightness = *level;
	if (!_try_task(relax))
		return false;
	*level = _lightness_of_picks(relax);
	return true;
}

static void _take_lightest(cop_relax_t *relax)
{
	cop_network_t *network = relax->network;

	if (_heaviest_pick(relax) > network->lightest) {
		_list_weights(relax);
		_push(relax, _probe_weight, 0, relax->sorted.count - 1);
	}
	cop_network_offer_up_to(network, _heaviest_pick(relax));
	if (_heaviest_pick(relax) == network->lightest)
		return;
	relax->budget->ran_out |=
		!cop_network_grade(network, _heaviest_pick(relax));
	network->task.need_lightness =
		_push(relax, _probe_lightness, _lightness_of_picks(relax),
		      _ceiling(relax, network->lightness));
}

/* IN level - how many of the nodes that the job may have to do without */
static bool _probe_fewer(cop_relax_t *relax, uint64_t *level)
{
	cop_network_t *network = relax->network;

	network->task.goal.most = network->goal.most - *level;
	if (!_try_task(relax))
		return false;
	*level = network->goal.most - relax->picked;
	return true;
}

extern bool cop_relax(cop_relax_t *relax, cop_ids_t *picks)
{
	const cop_goal_t *goal = &relax->network->goal;

	if (!_take_most_nodes(relax))
		return false;
	if (relax->picked)
		_take_lightest(relax);
	if (relax->picked && relax->network->fewest_of_range)
		_push(relax, _probe_fewer, goal->most - relax->picked,
		      goal->most - goal->least);
	*picks = (cop_ids_t){ relax->picks, relax->picked };
	return true;
}
