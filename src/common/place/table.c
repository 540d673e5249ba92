/* table.c - what each leaf would add to a job */
#include "src/common/place/table.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

#define FLOORS 4

/* The least and the most of a resource that a free node has. */
typedef struct {
	uint64_t low;
	uint64_t high;
} range_t;

extern void cop_table_init(cop_table_t *table, const cop_fabric_t *fabric)
{
	size_t count = fabric->switch_count;

	table->fabric = fabric;
	table->cells = cop_calloc(count * COP_COLUMNS, sizeof(uint64_t));
	table->room = cop_calloc(count, sizeof(uint64_t));
	table->in_use = cop_calloc(count, sizeof(bool));
}

extern void cop_table_fini(cop_table_t *table)
{
	free(table->cells);
	free(table->room);
	free(table->in_use);
}

static range_t _find_range(const uint64_t *amount, cop_ids_t nodes)
{
	range_t range = { nodes.count ? UINT64_MAX : 0, 0 };

	for (size_t i = 0; i < nodes.count; i++) {
		range.low = COP_MIN(range.low, amount[nodes.at[i]]);
		range.high = COP_MAX(range.high, amount[nodes.at[i]]);
	}
	return range;
}

static uint64_t _largest_up_to(const uint64_t *amount, cop_ids_t nodes,
			       uint64_t limit)
{
	uint64_t largest = 0;

	for (size_t i = 0; i < nodes.count; i++) {
		uint64_t has = amount[nodes.at[i]];

		largest = COP_MAX(largest, has * (has <= limit));
	}
	return largest;
}

/* Leaving a column out is safe: it only makes the table less strict. */
static void _add_column(cop_table_t *table, cop_column_t column)
{
	if (column.need && (table->column_count < COP_COLUMNS))
		table->columns[table->column_count++] = column;
}

static void _add_amount(cop_table_t *table, const uint64_t *amount,
			uint64_t floor, uint64_t need, uint64_t room)
{
	_add_column(table,
		    (cop_column_t){ COP_ROLE_FREE, amount, floor, need, room });
}

/*
 * The largest n nodes of a set hold a need exactly if, for every floor, what
 * all its nodes have above the floor is at least need - n * floor. A few
 * floors between the smallest node and the job's average stand for them all.
 */
static void _add_floors(cop_table_t *table, size_t r, range_t range)
{
	const cop_goal_t *goal = &table->task->goal;
	const uint64_t *amount = goal->offer->amount[r];
	uint64_t top = (goal->need[r] - 1) / goal->most, last = 0;

	for (int step = 0; step < FLOORS; step++) {
		uint64_t limit =
			top - ((top - range.low) * step / (FLOORS - 1));
		uint64_t floor = range.low;

		if (step && (last <= limit))
			continue;
		if (limit > range.low)
			floor = _largest_up_to(amount, table->task->free,
					       limit);
		if (floor)
			_add_amount(table, amount, floor,
				    goal->need[r] - (goal->most * floor), 0);
		last = floor;
	}
}

/* RET the fewest nodes that could meet every need */
static uint64_t _fewest_nodes(const cop_goal_t *goal, const range_t *ranges)
{
	uint64_t fewest = goal->least;

	for (size_t r = 0; r < goal->offer->resource_count; r++)
		if (goal->need[r] > (fewest * ranges[r].high))
			fewest = 1 + ((goal->need[r] - 1) /
				      COP_MAX(ranges[r].high, 1));
	return fewest;
}

/* RET whether the resource's column makes one of node counts needless */
static bool _add_resource(cop_table_t *table, size_t r, range_t range,
			  uint64_t nodes)
{
	const cop_task_t *task = table->task;
	const cop_goal_t *goal = &task->goal;
	bool is_room = task->room_in_cpus && (r == COP_PLACE_CPUS);

	if ((nodes * range.low) >= goal->need[r])
		return false;
	if ((goal->most * range.low) < goal->need[r]) {
		_add_floors(table, r, range);
		if (range.low && (nodes == goal->most))
			return false;
	}
	_add_amount(table, goal->offer->amount[r], 0, goal->need[r], is_room);
	return is_room && (((nodes - 1) * range.high) < goal->need[r]);
}

/* RET false if the free nodes are plainly too small for the goal */
static bool _choose_columns(cop_table_t *table)
{
	const cop_task_t *task = table->task;
	const cop_offer_t *offer = task->goal.offer;
	cop_column_t count = { .role = COP_ROLE_FREE, .room = 1 };
	range_t ranges[COP_PLACE_RESOURCES] = { 0 };
	bool implied = false;

	for (size_t r = 0; r < offer->resource_count; r++)
		ranges[r] = _find_range(offer->amount[r], task->free);
	count.need = _fewest_nodes(&task->goal, ranges);
	if (count.need > task->goal.most)
		return false;
	if (task->room_in_cpus) {
		range_t cpus = ranges[COP_PLACE_CPUS];

		count.room = (cpus.low == cpus.high) ? cpus.low : 0;
	}

	table->column_count = 0;
	_add_column(table, (cop_column_t){ .role = COP_ROLE_SETTLED,
					   .need = task->settled.count });
	_add_amount(table, task->lightness, 0, task->need_lightness, 0);
	for (size_t r = 0; r < offer->resource_count; r++)
		implied |= _add_resource(table, r, ranges[r], count.need);
	if (!implied)
		_add_column(table, count);
	return true;
}

extern uint64_t cop_column_sum(cop_column_t column, const uint8_t *role,
			       cop_ids_t nodes)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < nodes.count; i++)
		sum += cop_column_value(&column, role, nodes.at[i]);
	return sum;
}

static void _load_leaf(cop_table_t *table, uint32_t leaf,
		       const uint64_t *room_of)
{
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;
	cop_column_t room = { .role = COP_ROLE_FREE, .amount = room_of };
	uint64_t *row = cop_table_row(table, leaf);
	const uint8_t *role = table->task->role;
	bool room_known = false;

	for (size_t c = 0; c < table->column_count; c++) {
		row[c] = cop_column_sum(table->columns[c], role, nodes);
		if (table->columns[c].room) {
			table->room[leaf] = row[c] * table->columns[c].room;
			room_known = true;
		}
	}
	if (!room_known)
		table->room[leaf] = cop_column_sum(room, role, nodes);
	table->in_use[leaf] = false;
}

static void _load_settled(cop_table_t *table, uint32_t node,
			  const uint64_t *room_of)
{
	cop_ids_t homes = table->fabric->homes[node];

	for (size_t i = 0; i < homes.count; i++) {
		table->room[homes.at[i]] += room_of ? room_of[node] : 1;
		table->in_use[homes.at[i]] |= (homes.count == 1);
	}
	/* It adds room to leaves that are still to be chosen. */
	for (size_t c = 0; (homes.count > 1) && (c < table->column_count); c++)
		table->columns[c].room = 0;
}

extern bool cop_table_load(cop_table_t *table, const cop_task_t *task)
{
	const uint64_t *room_of = NULL;

	if (task->room_in_cpus)
		room_of = task->goal.offer->amount[COP_PLACE_CPUS];
	table->task = task;
	if (!_choose_columns(table))
		return false;
	for (size_t i = 0; i < task->leaves.count; i++)
		_load_leaf(table, task->leaves.at[i], room_of);
	for (size_t i = 0; i < task->settled.count; i++)
		_load_settled(table, task->settled.at[i], room_of);
	return true;
}

extern uint64_t cop_table_sum(const cop_table_t *table, size_t column,
			      const uint32_t *leaves, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += cop_table_row(table, leaves[i])[column];
	return sum;
}
