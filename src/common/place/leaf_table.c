/* leaf_table.c - what each leaf switch would add to a job */
#include "src/common/place/leaf_table.h"

#define FLOORS 4

/* The least and the most of a resource that a free node has. */
typedef struct {
	uint64_t low;
	uint64_t high;
} amount_range_t;

extern void cop_leaf_table_init(cop_leaf_table_t *table, cop_workspace_t *work)
{
	size_t count = work->fabric->switch_count;

	table->fabric = work->fabric;
	table->cells = cop_workspace_alloc(work, count * COP_MAX_CONDITIONS,
					   sizeof(uint64_t));
	table->avail = cop_workspace_alloc(work, count, sizeof(uint64_t));
	table->is_fixed = cop_workspace_alloc(work, count, sizeof(bool));
}

static amount_range_t _find_range(const uint64_t *amount, cop_ids_t nodes)
{
	amount_range_t range = { nodes.count ? UINT64_MAX : 0, 0 };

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

/* Leaving a condition out is safe: that only makes the table less strict. */
static void _add_condition(cop_leaf_table_t *table, cop_condition_t condition)
{
	if (condition.need && (table->condition_count < COP_MAX_CONDITIONS))
		table->conditions[table->condition_count++] = condition;
}

static void _add_amount(cop_leaf_table_t *table, const uint64_t *amount,
			uint64_t floor, uint64_t need, uint64_t avail)
{
	_add_condition(table, (cop_condition_t){ COP_NODE_FREE, amount, floor,
						 need, avail });
}

/*
 * For a job that may have only n nodes. The largest n nodes of a set meet a
 * need if and only if, for every floor, what all nodes of the set have above
 * the floor is at least need - n * floor. Adds that condition for a few floors
 * between the smallest node and the job's average node.
 */
static void _add_floors(cop_leaf_table_t *table, size_t r, amount_range_t range)
{
	const cop_demand_t *demand = &table->problem->demand;
	const uint64_t *amount = demand->offer->amount[r];
	uint64_t top = (demand->need[r] - 1) / demand->max_nodes, last = 0;

	for (int step = 0; step < FLOORS; step++) {
		uint64_t limit =
			top - ((top - range.low) * step / (FLOORS - 1));
		uint64_t floor = range.low;

		if (step && (last <= limit))
			continue;
		if (limit > range.low)
			floor = _largest_up_to(amount, table->problem->free,
					       limit);
		if (floor)
			_add_amount(table, amount, floor,
				    demand->need[r] -
					    (demand->max_nodes * floor),
				    0);
		last = floor;
	}
}

/*
 * IN nodes - the fewest that could meet every need
 * RET whether the conditions added imply the condition on the node count
 */
static bool _add_resource(cop_leaf_table_t *table, size_t r,
			  amount_range_t range, uint64_t nodes)
{
	const cop_problem_t *problem = table->problem;
	const cop_demand_t *demand = &problem->demand;
	bool is_avail = problem->avail_in_cpus && (r == COP_PLACE_CPUS);

	if ((nodes * range.low) >= demand->need[r])
		return false;
	if ((demand->max_nodes * range.low) < demand->need[r]) {
		_add_floors(table, r, range);
		if (range.low && (nodes == demand->max_nodes))
			return false;
	}
	_add_amount(table, demand->offer->amount[r], 0, demand->need[r],
		    is_avail);
	return is_avail && (((nodes - 1) * range.high) < demand->need[r]);
}

/* RET false if even max_nodes of the largest free node would be too little */
static bool _choose_conditions(cop_leaf_table_t *table)
{
	const cop_problem_t *problem = table->problem;
	const cop_offer_t *offer = problem->demand.offer;
	cop_condition_t count = { .role = COP_NODE_FREE, .avail = 1 };
	amount_range_t ranges[COP_PLACE_RESOURCES] = { 0 };
	bool count_implied = false;

	/* Find the fewest nodes that could meet every need. */
	count.need = problem->demand.min_nodes;
	for (size_t r = 0; r < offer->resource_count; r++) {
		uint64_t need = problem->demand.need[r];

		ranges[r] = _find_range(offer->amount[r], problem->free);
		if (need > (count.need * ranges[r].high))
			count.need =
				1 + ((need - 1) / COP_MAX(ranges[r].high, 1));
	}
	if (count.need > problem->demand.max_nodes)
		return false;
	if (problem->avail_in_cpus) {
		amount_range_t cpus = ranges[COP_PLACE_CPUS];

		count.avail = (cpus.low == cpus.high) ? cpus.low : 0;
	}

	table->condition_count = 0;
	_add_condition(table,
		       (cop_condition_t){ .role = COP_NODE_FIXED,
					  .need = problem->fixed.count });
	_add_amount(table, problem->bonus, 0, problem->min_bonus, 0);
	for (size_t r = 0; r < offer->resource_count; r++)
		count_implied |= _add_resource(table, r, ranges[r], count.need);
	if (!count_implied)
		_add_condition(table, count);
	return true;
}

extern uint64_t cop_condition_sum(cop_condition_t condition,
				  const uint8_t *role, cop_ids_t nodes)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < nodes.count; i++)
		sum += cop_condition_value(&condition, role, nodes.at[i]);
	return sum;
}

static void _load_leaf(cop_leaf_table_t *table, uint32_t leaf,
		       const uint64_t *avail_of)
{
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;
	cop_condition_t avail = { .role = COP_NODE_FREE, .amount = avail_of };
	uint64_t *row = cop_leaf_table_row(table, leaf);
	const uint8_t *role = table->problem->role;
	bool avail_known = false;

	for (size_t c = 0; c < table->condition_count; c++) {
		row[c] = cop_condition_sum(table->conditions[c], role, nodes);
		if (table->conditions[c].avail) {
			table->avail[leaf] =
				row[c] * table->conditions[c].avail;
			avail_known = true;
		}
	}
	if (!avail_known)
		table->avail[leaf] = cop_condition_sum(avail, role, nodes);
	table->is_fixed[leaf] = false;
}

extern bool cop_leaf_table_load(cop_leaf_table_t *table,
				const cop_problem_t *problem)
{
	const uint64_t *avail_of = NULL;

	if (problem->avail_in_cpus)
		avail_of = problem->demand.offer->amount[COP_PLACE_CPUS];
	table->problem = problem;
	if (!_choose_conditions(table))
		return false;
	for (size_t i = 0; i < problem->leaves.count; i++)
		_load_leaf(table, problem->leaves.at[i], avail_of);
	for (size_t i = 0; i < problem->fixed.count; i++) {
		uint32_t node = problem->fixed.at[i];
		cop_ids_t leaves = table->fabric->node_leaves[node];

		for (size_t l = 0; l < leaves.count; l++) {
			table->avail[leaves.at[l]] +=
				avail_of ? avail_of[node] : 1;
			table->is_fixed[leaves.at[l]] |= (leaves.count == 1);
		}
		/* A shared node adds to the avail of leaves not yet chosen. */
		for (size_t c = 0;
		     (leaves.count > 1) && (c < table->condition_count); c++)
			table->conditions[c].avail = 0;
	}
	return true;
}
