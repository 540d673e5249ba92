/* spread.c - deal a job out over the leaves of a dragonfly network */
#include "src/common/place/spread.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

#define NO_LEAF UINT32_MAX

struct cop_spread {
	cop_sort_list_t leaves;
	cop_sort_list_t turns; /* free nodes, by the round that deals them */
	uint32_t *nodes;
	bool *dealt; /* by node */
};

extern cop_spread_t *cop_spread_create(const cop_fabric_t *fabric)
{
	cop_spread_t *spread = cop_calloc(1, sizeof(*spread));

	cop_sort_init(&spread->leaves, fabric->switch_count);
	cop_sort_init(&spread->turns, fabric->node_count);
	spread->nodes = cop_calloc(fabric->node_count, sizeof(uint32_t));
	spread->dealt = cop_calloc(fabric->node_count, sizeof(bool));
	return spread;
}

extern void cop_spread_destroy(cop_spread_t *spread)
{
	cop_sort_fini(&spread->leaves);
	cop_sort_fini(&spread->turns);
	free(spread->nodes);
	free(spread->dealt);
	free(spread);
}

static void _sort_leaves(cop_spread_t *spread, cop_ids_t leaves)
{
	spread->leaves.count = 0;
	for (size_t i = 0; i < leaves.count; i++)
		cop_sort_add(&spread->leaves, leaves.at[i], leaves.at[i]);
	cop_sort(&spread->leaves);
}

/* RET the one leaf in use, or with none the roomiest; else NO_LEAF */
static uint32_t _find_home(const cop_spread_t *spread, const cop_table_t *table)
{
	uint32_t roomiest = spread->leaves.at[0].id, used = NO_LEAF;

	for (size_t i = 0; i < spread->leaves.count; i++) {
		uint32_t leaf = spread->leaves.at[i].id;

		if (table->in_use[leaf] && (used != NO_LEAF))
			return NO_LEAF;
		if (table->in_use[leaf])
			used = leaf;
		if (table->room[leaf] > table->room[roomiest])
			roomiest = leaf;
	}
	return (used != NO_LEAF) ? used : roomiest;
}

static bool _holds_minimum(const cop_table_t *table, uint32_t leaf)
{
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;
	cop_goal_t goal = table->task->goal;

	goal.least = cop_less(goal.least, table->task->optional);
	for (size_t i = 0; i < nodes.count; i++)
		if (table->task->role[nodes.at[i]] == COP_ROLE_FREE)
			cop_goal_take(&goal, nodes.at[i]);
	return cop_goal_is_met(&goal);
}

/* IN stride - 1 for a node each round, 0 for all before the first round */
static void _deal_leaf(cop_spread_t *spread, const cop_table_t *table,
		       uint32_t leaf, uint64_t stride)
{
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;
	uint64_t round = 0;

	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t node = nodes.at[i];

		if ((table->task->role[node] != COP_ROLE_FREE) ||
		    spread->dealt[node])
			continue;
		spread->dealt[node] = true;
		round += stride;
		cop_sort_add(&spread->turns, round, node);
	}
}

extern void cop_spread(cop_spread_t *spread, const cop_table_t *table,
		       cop_best_t *best)
{
	/* Any single leaf beats it, and of two roots the first wins. */
	const cop_rank_t rank = { .level = 1 };
	cop_sort_list_t *turns = &spread->turns;
	uint32_t home;

	_sort_leaves(spread, table->task->leaves);
	turns->count = 0;
	home = table->task->optional ? _find_home(spread, table) : NO_LEAF;
	if ((home != NO_LEAF) && _holds_minimum(table, home))
		_deal_leaf(spread, table, home, 0);
	for (size_t i = 0; i < spread->leaves.count; i++)
		_deal_leaf(spread, table, spread->leaves.at[i].id, 1);
	cop_sort(turns);
	for (size_t i = 0; i < turns->count; i++) {
		spread->nodes[i] = turns->at[i].id;
		spread->dealt[turns->at[i].id] = false;
	}
	cop_best_take_nodes(best, &rank,
			    (cop_ids_t){ spread->nodes, turns->count });
}
