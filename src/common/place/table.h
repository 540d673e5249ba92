/*
 * table.h - what each leaf would add to a job
 *
 * A column is a sum that the leaves of any placement must reach. The columns
 * never refuse a set of leaves that fits. They may pass one that does not, so
 * cop_fill() has the last word.
 */
#ifndef COP_TABLE_H
#define COP_TABLE_H

#include "src/common/place/goal.h"

#define COP_COLUMNS 24

typedef enum {
	COP_ROLE_OUT,
	COP_ROLE_FREE, /* the search may take it */
	COP_ROLE_SETTLED, /* the job has it, whatever else it gets */
} cop_role_t;

/* One question: on which leaves below a root can free nodes meet a goal? */
typedef struct {
	cop_goal_t goal;
	cop_ids_t switches; /* the root, and then all below it */
	cop_ids_t leaves;
	uint32_t max_leaves;
	const uint8_t *role; /* by node below the root */
	cop_ids_t free;
	cop_ids_t settled;
	const uint64_t *lightness; /* by free node, if need_lightness */
	uint64_t need_lightness; /* summed over the picks */
	bool room_in_cpus;
	uint32_t optional; /* of goal.least, what a range could forgo */
} cop_task_t;

typedef struct {
	cop_role_t role; /* of the nodes that count */
	const uint64_t *amount; /* by node; NULL if each counts as 1 */
	uint64_t floor; /* only what a node has above this counts */
	uint64_t need;
	uint64_t room; /* that each unit stands for; 0 if not in proportion */
} cop_column_t;

typedef struct {
	const cop_fabric_t *fabric;
	const cop_task_t *task;
	cop_column_t columns[COP_COLUMNS];
	size_t column_count;
	uint64_t *cells; /* a row a leaf */
	uint64_t *room; /* by leaf */
	bool *in_use; /* by leaf: the only home of a settled node */
} cop_table_t;

extern void cop_table_init(cop_table_t *table, const cop_fabric_t *fabric);

extern void cop_table_fini(cop_table_t *table);

/* Keeps the pointer to task. RET false if the goal is plainly out of reach */
extern bool cop_table_load(cop_table_t *table, const cop_task_t *task);

extern uint64_t cop_table_sum(const cop_table_t *table, size_t column,
			      const uint32_t *leaves, size_t count);

static inline uint64_t *cop_table_row(const cop_table_t *table, uint32_t leaf)
{
	return table->cells + (leaf * table->column_count);
}

static inline uint64_t cop_column_value(const cop_column_t *column,
					const uint8_t *role, uint32_t node)
{
	uint64_t value = 1;

	if (column->amount)
		value = cop_less(column->amount[node], column->floor);
	return value * (role[node] == column->role);
}

extern uint64_t cop_column_sum(cop_column_t column, const uint8_t *role,
			       cop_ids_t nodes);

#endif
