/*
 * largest.c - find a given number of nodes that together meet every need
 *
 * A node's size is the sum of the fractions that it has of each need, each
 * times a factor for the resource. If the largest nodes fall short of the size
 * of the needs, no other nodes will do. If they reach that size but lack some
 * resource, its factor is raised and the nodes are ranked again. After a few
 * rounds, the search backtracks over all sets.
 */
#include "src/common/place/largest.h"

#include <string.h>

#define RANKING_ROUNDS 6
#define STEPS_PER_NODE 16

struct cop_largest {
	cop_budget_t *budget;
	cop_sort_list_t ranked;
	uint64_t *sum_before; /* by rank: the size of all earlier nodes */
	uint32_t *path; /* the ranks of the nodes being tried */

	const cop_demand_t *demand;
	const cop_sort_item_t *nodes;
	size_t count;
	uint64_t factor[COP_PLACE_RESOURCES];
	uint64_t target; /* the least size of any set that meets the needs */
	uint64_t got[COP_PLACE_RESOURCES];
};

extern cop_largest_t *cop_largest_create(cop_workspace_t *work)
{
	size_t node_count = work->fabric->node_count;
	cop_largest_t *largest = cop_workspace_alloc(work, 1, sizeof(*largest));

	largest->budget = &work->budget;
	largest->ranked = cop_workspace_list(work, node_count);
	largest->sum_before =
		cop_workspace_alloc(work, node_count + 1, sizeof(uint64_t));
	largest->path = cop_workspace_alloc(work, node_count, sizeof(uint32_t));
	return largest;
}

static uint64_t _amount(const cop_largest_t *largest, size_t r, size_t rank)
{
	uint32_t node = largest->nodes[largest->ranked.at[rank].id].id;

	return largest->demand->offer->amount[r][node];
}

/*
 * Gives a factor to each resource that the smallest nodes have too little of.
 * RET how many such resources there are, or -1 if even the largest node is too
 * small
 */
static int _start_factors(cop_largest_t *largest)
{
	const cop_demand_t *demand = largest->demand;
	int scarce = 0;

	for (size_t r = 0; r < demand->offer->resource_count; r++) {
		uint64_t low = UINT64_MAX, high = 0;

		for (size_t i = 0; i < largest->count; i++) {
			uint64_t amount =
				demand->offer->amount[r][largest->nodes[i].id];

			low = COP_MIN(low, amount);
			high = COP_MAX(high, amount);
		}
		if ((high * demand->max_nodes) < demand->need[r])
			return -1;
		largest->factor[r] =
			((low * demand->max_nodes) < demand->need[r]) ? 16 : 0;
		scarce += (largest->factor[r] > 0);
	}
	return scarce;
}

/* IN one_resource - only one has a factor, so its exact amount is the size */
static void _rank_nodes(cop_largest_t *largest, bool one_resource)
{
	const cop_demand_t *demand = largest->demand;
	cop_sort_list_t *ranked = &largest->ranked;

	largest->budget->left -= (int64_t) (STEPS_PER_NODE * largest->count);
	ranked->count = 0;
	largest->target = 0;
	for (size_t i = 0; i < largest->count; i++)
		cop_sort_add(ranked, UINT64_MAX, i);
	for (size_t r = 0; r < demand->offer->resource_count; r++) {
		const uint64_t *amount = demand->offer->amount[r];
		uint64_t need = demand->need[r], factor = largest->factor[r];

		if (!factor)
			continue;
		for (size_t i = 0; i < largest->count; i++) {
			uint64_t has = amount[largest->nodes[i].id];

			ranked->at[i].key -=
				one_resource ?
					has :
					(factor * cop_fraction(has, need));
		}
		largest->target +=
			one_resource ? need : (factor * COP_FRACTION_ONE);
	}
	cop_sort(ranked);
	for (size_t i = 0; i < largest->count; i++)
		largest->sum_before[i + 1] =
			largest->sum_before[i] + ~ranked->at[i].key;
}

/*
 * Raises the factor of each resource that the largest nodes lack.
 * RET whether they lack nothing
 */
static bool _try_largest(cop_largest_t *largest, int round)
{
	const cop_demand_t *demand = largest->demand;
	bool enough = true;

	for (size_t r = 0; r < demand->offer->resource_count; r++) {
		uint64_t got = 0;

		for (size_t rank = 0; rank < demand->max_nodes; rank++)
			got += _amount(largest, r, rank);
		if (got >= demand->need[r])
			continue;
		largest->factor[r] += (4 * largest->factor[r]) >> round;
		enough = false;
	}
	return enough;
}

/*
 * Adds a node to got, or with a sign of -1 takes it out.
 * RET whether got meets every need
 */
static bool _count_node(cop_largest_t *largest, size_t rank, int64_t sign)
{
	bool enough = true;

	for (size_t r = 0; r < largest->demand->offer->resource_count; r++) {
		largest->got[r] += (uint64_t) sign * _amount(largest, r, rank);
		enough &= (largest->got[r] >= largest->demand->need[r]);
	}
	return enough;
}

/* RET the next rank whose node differs from this one in a scarce resource */
static size_t _next_different(const cop_largest_t *largest, size_t rank)
{
	for (size_t next = rank + 1; next < largest->count; next++)
		for (size_t r = 0; r < largest->demand->offer->resource_count;
		     r++)
			if (largest->factor[r] && (_amount(largest, r, next) !=
						   _amount(largest, r, rank)))
				return next;
	return largest->count;
}

/* Tries each set that reaches the target. RET whether path holds an answer */
static bool _backtrack(cop_largest_t *largest)
{
	const uint64_t *before = largest->sum_before;
	size_t max_nodes = largest->demand->max_nodes, depth = 0, rank = 0;
	uint64_t size = 0;

	memset(largest->got, 0, sizeof(largest->got));
	while (cop_budget_spend(largest->budget, 4)) {
		size_t end = rank + (max_nodes - depth);

		if ((depth < max_nodes) && (end <= largest->count) &&
		    ((size + before[end] - before[rank]) >= largest->target)) {
			largest->path[depth++] = rank;
			size += ~largest->ranked.at[rank].key;
			if (_count_node(largest, rank++, 1) &&
			    (depth == max_nodes))
				return true;
		} else if (depth) {
			size_t dropped = largest->path[--depth];

			size -= ~largest->ranked.at[dropped].key;
			_count_node(largest, dropped, -1);
			rank = _next_different(largest, dropped);
			cop_budget_spend(largest->budget, rank - dropped);
		} else {
			break;
		}
	}
	return false;
}

extern const cop_sort_item_t *cop_largest_find(cop_largest_t *largest,
					       const cop_demand_t *demand,
					       const cop_sort_item_t *nodes,
					       size_t count)
{
	int scarce;

	largest->demand = demand;
	largest->nodes = nodes;
	largest->count = count;
	if ((scarce = _start_factors(largest)) < 0)
		return NULL;
	for (int round = 0; round < RANKING_ROUNDS; round++) {
		_rank_nodes(largest, scarce == 1);
		if (largest->sum_before[demand->max_nodes] < largest->target)
			return NULL;
		if (_try_largest(largest, round))
			return largest->ranked.at;
	}
	if (!_backtrack(largest))
		return NULL;
	/* Move the nodes of the path to the front. */
	for (size_t rank = 0; rank < count; rank++)
		largest->ranked.at[rank].key = 1;
	for (size_t i = 0; i < demand->max_nodes; i++)
		largest->ranked.at[largest->path[i]].key = 0;
	cop_sort(&largest->ranked);
	return largest->ranked.at;
}
