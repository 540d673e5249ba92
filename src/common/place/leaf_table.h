/*
 * leaf_table.h - what each leaf switch would add to a job
 *
 * A condition is a sum that the leaves of any placement must reach, such as "12
 * free nodes" or "400 CPUs". The table has a row for each leaf, with the leaf's
 * part of each sum. A set of leaves that fits the job meets every condition.
 * The reverse does not hold, so cop_pick_nodes() has the last word.
 */
#ifndef COP_LEAF_TABLE_H
#define COP_LEAF_TABLE_H

#include "src/common/place/demand.h"
#include "src/common/place/workspace.h"

#define COP_MAX_CONDITIONS 24

typedef enum {
	COP_NODE_EXCLUDED,
	COP_NODE_FREE, /* the search may take the node */
	COP_NODE_FIXED, /* the job has the node in any case */
} cop_node_role_t;

/* The problem: on which leaves below a root do the free nodes meet demand? */
typedef struct {
	cop_demand_t demand;
	cop_ids_t switches; /* the root, then all switches below it */
	cop_ids_t leaves;
	uint32_t max_leaves;
	const uint8_t *role; /* by node below the root */
	cop_ids_t free;
	cop_ids_t fixed;
	const uint64_t *bonus; /* by free node: larger for a lighter weight */
	uint64_t min_bonus; /* summed over the picked nodes; may be 0 */
	bool avail_in_cpus; /* what is available counts CPUs, not nodes */
	uint32_t optional; /* nodes of demand.min_nodes that a range may lack */
} cop_problem_t;

typedef struct {
	cop_node_role_t role; /* of the nodes that count */
	const uint64_t *amount; /* by node; NULL if each counts as 1 */
	uint64_t floor; /* only what a node has above this counts */
	uint64_t need;
	uint64_t avail; /* a leaf's avail per unit of sum; 0 if it varies */
} cop_condition_t;

typedef struct {
	const cop_fabric_t *fabric;
	const cop_problem_t *problem;
	cop_condition_t conditions[COP_MAX_CONDITIONS];
	size_t condition_count;
	uint64_t *cells; /* a row for each leaf */
	uint64_t *avail; /* by leaf: what its free and fixed nodes have */
	bool *is_fixed; /* by leaf: it is the only leaf of a fixed node */
} cop_leaf_table_t;

extern void cop_leaf_table_init(cop_leaf_table_t *table, cop_workspace_t *work);

/* Keeps the pointer to problem. RET false if the free nodes are too small */
extern bool cop_leaf_table_load(cop_leaf_table_t *table,
				const cop_problem_t *problem);

static inline uint64_t *cop_leaf_table_row(const cop_leaf_table_t *table,
					   uint32_t leaf)
{
	return table->cells + (leaf * table->condition_count);
}

static inline uint64_t cop_leaf_table_sum(const cop_leaf_table_t *table,
					  size_t condition, cop_ids_t leaves)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < leaves.count; i++)
		sum += cop_leaf_table_row(table, leaves.at[i])[condition];
	return sum;
}

/* RET whether the rows of the leaves add up to the need of every condition */
static inline bool cop_leaf_table_meets(const cop_leaf_table_t *table,
					cop_ids_t leaves)
{
	for (size_t c = 0; c < table->condition_count; c++)
		if (cop_leaf_table_sum(table, c, leaves) <
		    table->conditions[c].need)
			return false;
	return true;
}

static inline uint64_t cop_condition_value(const cop_condition_t *condition,
					   const uint8_t *role, uint32_t node)
{
	uint64_t value = 1;

	if (condition->amount)
		value = cop_excess(condition->amount[node], condition->floor);
	return value * (role[node] == condition->role);
}

extern uint64_t cop_condition_sum(cop_condition_t condition,
				  const uint8_t *role, cop_ids_t nodes);

#endif
