/* spread.c - spread a job over the leaves of a dragonfly network */
#include "src/common/place/spread.h"

#define NO_LEAF UINT32_MAX

struct cop_spread {
	cop_sort_list_t leaves;
	cop_sort_list_t turns; /* free nodes, by the round that takes them */
	uint32_t *nodes;
	bool *listed; /* by node */
};

extern cop_spread_t *cop_spread_create(cop_workspace_t *work)
{
	const cop_fabric_t *fabric = work->fabric;
	cop_spread_t *spread = cop_workspace_alloc(work, 1, sizeof(*spread));

	spread->leaves = cop_workspace_list(work, fabric->switch_count);
	spread->turns = cop_workspace_list(work, fabric->node_count);
	spread->nodes =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint32_t));
	spread->listed =
		cop_workspace_alloc(work, fabric->node_count, sizeof(bool));
	return spread;
}

/*
 * RET the leaf with the fixed nodes, or NO_LEAF if several have some. Without
 * fixed nodes, the leaf with the most available.
 */
static uint32_t _find_first_leaf(const cop_spread_t *spread,
				 const cop_leaf_table_t *table)
{
	uint32_t largest = spread->leaves.at[0].id, fixed = NO_LEAF;

	for (size_t i = 0; i < spread->leaves.count; i++) {
		uint32_t leaf = spread->leaves.at[i].id;

		if (table->is_fixed[leaf] && (fixed != NO_LEAF))
			return NO_LEAF;
		if (table->is_fixed[leaf])
			fixed = leaf;
		if (table->avail[leaf] > table->avail[largest])
			largest = leaf;
	}
	return (fixed != NO_LEAF) ? fixed : largest;
}

static bool _holds_minimum(const cop_leaf_table_t *table, uint32_t leaf)
{
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;
	cop_demand_t demand = table->problem->demand;

	demand.min_nodes =
		cop_excess(demand.min_nodes, table->problem->optional);
	for (size_t i = 0; i < nodes.count; i++)
		if (table->problem->role[nodes.at[i]] == COP_NODE_FREE)
			cop_demand_take(&demand, nodes.at[i]);
	return cop_demand_is_met(&demand);
}

/* IN stride - 1 to take a node each round, 0 to take all before round 1 */
static void _list_leaf(cop_spread_t *spread, const cop_leaf_table_t *table,
		       uint32_t leaf, uint64_t stride)
{
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;
	uint64_t round = 0;

	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t node = nodes.at[i];

		if ((table->problem->role[node] != COP_NODE_FREE) ||
		    spread->listed[node])
			continue;
		spread->listed[node] = true;
		round += stride;
		cop_sort_add(&spread->turns, round, node);
	}
}

extern void cop_spread(cop_spread_t *spread, const cop_leaf_table_t *table,
		       cop_best_set_t *best)
{
	/* This rank loses to any single leaf, and is equal for all roots. */
	const cop_set_rank_t rank = { .level = 1 };
	cop_sort_list_t *turns = &spread->turns;
	cop_ids_t leaves = table->problem->leaves, picks;
	uint32_t first;

	spread->leaves.count = 0;
	for (size_t i = 0; i < leaves.count; i++)
		cop_sort_add(&spread->leaves, leaves.at[i], leaves.at[i]);
	cop_sort(&spread->leaves);
	turns->count = 0;
	first = table->problem->optional ? _find_first_leaf(spread, table) :
					   NO_LEAF;
	if ((first != NO_LEAF) && _holds_minimum(table, first))
		_list_leaf(spread, table, first, 0);
	for (size_t i = 0; i < spread->leaves.count; i++)
		_list_leaf(spread, table, spread->leaves.at[i].id, 1);
	cop_sort(turns);
	for (size_t i = 0; i < turns->count; i++) {
		spread->nodes[i] = turns->at[i].id;
		spread->listed[turns->at[i].id] = false;
	}
	if (cop_pick_nodes(best->picker, &table->problem->demand,
			   (cop_ids_t){ spread->nodes, turns->count }, &picks))
		cop_best_set_keep(best, &rank, picks);
}
