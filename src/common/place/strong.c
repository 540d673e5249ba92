/*
 * strong.c - find a given number of nodes that together meet every need
 *
 * A node's strength is a blend of its shares of the needs. If the strongest
 * nodes fall short of the blend, no others will do. If they only lack one
 * resource, that one counts for more in the next blend.
 */
#include "src/common/place/strong.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

#define BLENDS 6
#define STEPS_PER_NODE 16

struct cop_strong {
	cop_budget_t *budget;
	cop_sort_list_t ranked;
	uint64_t *sum_before; /* by rank: the strength of all stronger nodes */
	uint32_t *path; /* the ranks of the nodes being tried */

	const cop_goal_t *goal;
	const cop_sort_item_t *nodes;
	size_t count;
	uint64_t blend[COP_PLACE_RESOURCES];
	uint64_t target; /* the strength that any answer has at least */
	uint64_t got[COP_PLACE_RESOURCES];
};

extern cop_strong_t *cop_strong_create(size_t node_count, cop_budget_t *budget)
{
	cop_strong_t *strong = cop_calloc(1, sizeof(*strong));

	strong->budget = budget;
	cop_sort_init(&strong->ranked, node_count);
	strong->sum_before = cop_calloc(node_count + 1, sizeof(uint64_t));
	strong->path = cop_calloc(node_count, sizeof(uint32_t));
	return strong;
}

extern void cop_strong_destroy(cop_strong_t *strong)
{
	cop_sort_fini(&strong->ranked);
	free(strong->sum_before);
	free(strong->path);
	free(strong);
}

static uint64_t _amount(const cop_strong_t *strong, size_t r, size_t rank)
{
	uint32_t node = strong->nodes[strong->ranked.at[rank].id].id;

	return strong->goal->offer->amount[r][node];
}

/*
 * Blends the resources in which the choice of nodes matters.
 * RET how many they are, or -1 if even the largest node is too small
 */
static int _start_blend(cop_strong_t *strong)
{
	const cop_goal_t *goal = strong->goal;
	int scarce = 0;

	for (size_t r = 0; r < goal->offer->resource_count; r++) {
		uint64_t low = UINT64_MAX, high = 0;

		for (size_t i = 0; i < strong->count; i++) {
			uint64_t amount =
				goal->offer->amount[r][strong->nodes[i].id];

			low = COP_MIN(low, amount);
			high = COP_MAX(high, amount);
		}
		if ((high * goal->most) < goal->need[r])
			return -1;
		strong->blend[r] =
			((low * goal->most) < goal->need[r]) ? 16 : 0;
		scarce += (strong->blend[r] > 0);
	}
	return scarce;
}

static void _add_resource(cop_strong_t *strong, size_t r, bool alone)
{
	const uint64_t *amount = strong->goal->offer->amount[r];
	uint64_t need = strong->goal->need[r], blend = strong->blend[r];

	for (size_t i = 0; i < strong->count; i++) {
		uint64_t has = amount[strong->nodes[i].id];

		strong->ranked.at[i].key -=
			alone ? has : (blend * cop_share(has, need));
	}
	strong->target += alone ? need : (blend * COP_WHOLE_SHARE);
}

static void _rank_nodes(cop_strong_t *strong, bool one_resource)
{
	cop_sort_list_t *ranked = &strong->ranked;

	strong->budget->left -= (int64_t) (STEPS_PER_NODE * strong->count);
	ranked->count = 0;
	strong->target = 0;
	for (size_t i = 0; i < strong->count; i++)
		cop_sort_add(ranked, UINT64_MAX, i);
	for (size_t r = 0; r < strong->goal->offer->resource_count; r++)
		if (strong->blend[r])
			_add_resource(strong, r, one_resource);
	cop_sort(ranked);
	for (size_t i = 0; i < strong->count; i++)
		strong->sum_before[i + 1] =
			strong->sum_before[i] + ~ranked->at[i].key;
}

/* RET whether the strongest nodes will do; if not, shifts the blend */
static bool _try_strongest(cop_strong_t *strong, int round)
{
	const cop_goal_t *goal = strong->goal;
	bool enough = true;

	for (size_t r = 0; r < goal->offer->resource_count; r++) {
		uint64_t got = 0;

		for (size_t rank = 0; rank < goal->most; rank++)
			got += _amount(strong, r, rank);
		if (got >= goal->need[r])
			continue;
		strong->blend[r] += (4 * strong->blend[r]) >> round;
		enough = false;
	}
	return enough;
}

/* Adds a node to got, or with a sign of -1 takes it out. RET whether enough */
static bool _count_node(cop_strong_t *strong, size_t rank, int64_t sign)
{
	bool enough = true;

	for (size_t r = 0; r < strong->goal->offer->resource_count; r++) {
		strong->got[r] += (uint64_t) sign * _amount(strong, r, rank);
		enough &= (strong->got[r] >= strong->goal->need[r]);
	}
	return enough;
}

static size_t _next_unlike(const cop_strong_t *strong, size_t rank)
{
	for (size_t next = rank + 1; next < strong->count; next++)
		for (size_t r = 0; r < strong->goal->offer->resource_count; r++)
			if (strong->blend[r] && (_amount(strong, r, next) !=
						 _amount(strong, r, rank)))
				return next;
	return strong->count;
}

/* Tries each set that is strong enough. RET whether path holds an answer */
static bool _backtrack(cop_strong_t *strong)
{
	const uint64_t *before = strong->sum_before;
	size_t most = strong->goal->most, depth = 0, rank = 0;
	uint64_t strength = 0;

	for (size_t r = 0; r < COP_PLACE_RESOURCES; r++)
		strong->got[r] = 0;
	while (cop_budget_spend(strong->budget, 4)) {
		size_t end = rank + (most - depth);

		if ((depth < most) && (end <= strong->count) &&
		    ((strength + before[end] - before[rank]) >=
		     strong->target)) {
			strong->path[depth++] = rank;
			strength += ~strong->ranked.at[rank].key;
			if (_count_node(strong, rank++, 1) && (depth == most))
				return true;
		} else if (depth) {
			size_t dropped = strong->path[--depth];

			strength -= ~strong->ranked.at[dropped].key;
			_count_node(strong, dropped, -1);
			rank = _next_unlike(strong, dropped);
			cop_budget_spend(strong->budget, rank - dropped);
		} else {
			break;
		}
	}
	return false;
}

static void _put_path_first(cop_strong_t *strong)
{
	for (size_t rank = 0; rank < strong->count; rank++)
		strong->ranked.at[rank].key = 1;
	for (size_t i = 0; i < strong->goal->most; i++)
		strong->ranked.at[strong->path[i]].key = 0;
	cop_sort(&strong->ranked);
}

extern const cop_sort_item_t *cop_strong_find(cop_strong_t *strong,
					      const cop_goal_t *goal,
					      const cop_sort_item_t *nodes,
					      size_t count)
{
	int scarce;

	strong->goal = goal;
	strong->nodes = nodes;
	strong->count = count;
	if ((scarce = _start_blend(strong)) < 0)
		return NULL;
	for (int round = 0; round < BLENDS; round++) {
		_rank_nodes(strong, scarce == 1);
		if (strong->sum_before[goal->most] < strong->target)
			return NULL;
		if (_try_strongest(strong, round))
			return strong->ranked.at;
	}
	if (!_backtrack(strong))
		return NULL;
	_put_path_first(strong);
	return strong->ranked.at;
}
