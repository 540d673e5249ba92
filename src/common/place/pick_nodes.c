/*
 * pick_nodes.c - choose among nodes by weight and size, ignoring switches
 *
 * A tier is all the nodes of one weight.
 */
#include "src/common/place/pick_nodes.h"

#include <string.h>

#include "src/common/place/largest.h"

typedef enum {
	PICK_NO,
	PICK_FOR_NOW, /* until a preferred node can replace this node */
	PICK_YES,
} pick_state_t;

struct cop_node_picker {
	cop_budget_t *budget;
	cop_largest_t *largest;
	cop_sort_list_t by_weight; /* the nodes to choose from */
	cop_sort_list_t preferred; /* positions in a slice, the best first */
	uint8_t *state; /* by position in a slice: pick_state_t */
	uint32_t *picks;
	size_t picked;
};

/* Consecutive nodes of by_weight, and the demand that they have to meet. */
typedef struct {
	cop_demand_t demand;
	const cop_sort_item_t *nodes;
	size_t count;
	size_t picked_before; /* picks from before the slice */
} node_slice_t;

extern cop_node_picker_t *cop_node_picker_create(cop_workspace_t *work)
{
	size_t node_count = work->fabric->node_count;
	cop_node_picker_t *picker =
		cop_workspace_alloc(work, 1, sizeof(*picker));

	picker->budget = &work->budget;
	picker->largest = cop_largest_create(work);
	picker->by_weight = cop_workspace_list(work, node_count);
	picker->preferred = cop_workspace_list(work, node_count);
	picker->state = cop_workspace_alloc(work, node_count, sizeof(uint8_t));
	picker->picks = cop_workspace_alloc(work, node_count, sizeof(uint32_t));
	return picker;
}

/* Takes nodes in order, ignoring max_nodes. RET whether the demand is met */
static bool _take_in_order(cop_node_picker_t *picker,
			   const cop_demand_t *demand)
{
	const cop_sort_item_t *by_weight = picker->by_weight.at;
	size_t count = demand->min_nodes, end = picker->by_weight.count;

	for (size_t r = 0; r < demand->offer->resource_count; r++) {
		const uint64_t *amount = demand->offer->amount[r];
		uint64_t sum = 0;
		size_t taken = 0;

		while ((sum < demand->need[r]) && (taken < end))
			sum += amount[by_weight[taken++].id];
		if (sum < demand->need[r])
			return false;
		count = COP_MAX(count, taken);
	}
	if (count > end)
		return false;
	for (size_t i = 0; i < count; i++)
		picker->picks[i] = by_weight[i].id;
	picker->picked = count;
	return true;
}

/*
 * Lighter nodes come first. Within each tier but the heaviest, larger nodes
 * come first, since that lets the job have the most nodes of the tier.
 */
static void _sort_by_preference(cop_node_picker_t *picker,
				const node_slice_t *slice,
				const cop_sort_item_t *ranked)
{
	uint64_t heaviest = slice->nodes[slice->count - 1].key;

	picker->preferred.count = 0;
	for (size_t i = 0; i < slice->count; i++) {
		uint64_t weight = slice->nodes[ranked[i].id].key;

		if (weight < heaviest)
			cop_sort_add(&picker->preferred, weight, ranked[i].id);
	}
	cop_sort(&picker->preferred);
	for (size_t i = picker->preferred.count; i < slice->count; i++)
		cop_sort_add(&picker->preferred, heaviest, i);
}

/* Swaps node in for node out if every need stays met. RET whether it did */
static bool _exchange(const cop_offer_t *offer, uint64_t *surplus, uint32_t in,
		      uint32_t out)
{
	for (size_t r = 0; r < offer->resource_count; r++)
		if ((surplus[r] + offer->amount[r][in]) < offer->amount[r][out])
			return false;
	for (size_t r = 0; r < offer->resource_count; r++)
		surplus[r] += offer->amount[r][in] - offer->amount[r][out];
	return true;
}

/*
 * Puts the node at position in the place of one of the first count ranked
 * nodes, smallest first. With one resource, only the smallest is worth a try.
 */
static void _try_to_swap_in(cop_node_picker_t *picker,
			    const node_slice_t *slice, uint32_t position,
			    const cop_sort_item_t *ranked, size_t count,
			    uint64_t *surplus)
{
	const cop_offer_t *offer = slice->demand.offer;

	while (count--) {
		uint32_t other = ranked[count].id;

		if ((picker->state[other] == PICK_FOR_NOW) &&
		    _exchange(offer, surplus, slice->nodes[position].id,
			      slice->nodes[other].id)) {
			picker->state[other] = PICK_NO;
			picker->state[position] = PICK_YES;
			return;
		}
		if ((offer->resource_count == 1) ||
		    !cop_budget_spend(picker->budget, 1))
			return;
	}
}

/* Starts from the largest nodes, then swaps in preferred nodes that fit. */
static void _choose_nodes(cop_node_picker_t *picker, const node_slice_t *slice,
			  const cop_sort_item_t *ranked)
{
	const cop_offer_t *offer = slice->demand.offer;
	uint64_t surplus[COP_PLACE_RESOURCES];
	size_t for_now = slice->demand.max_nodes;

	memset(picker->state, PICK_NO, slice->count);
	for (size_t i = 0; i < for_now; i++)
		picker->state[ranked[i].id] = PICK_FOR_NOW;
	for (size_t r = 0; r < offer->resource_count; r++) {
		surplus[r] = -slice->demand.need[r];
		for (size_t i = 0; i < for_now; i++)
			surplus[r] +=
				offer->amount[r][slice->nodes[ranked[i].id].id];
	}
	_sort_by_preference(picker, slice, ranked);
	for (size_t i = 0; for_now && (i < slice->count); i++) {
		uint32_t position = picker->preferred.at[i].id;

		if (picker->state[position] == PICK_FOR_NOW)
			picker->state[position] = PICK_YES;
		else
			_try_to_swap_in(picker, slice, position, ranked,
					for_now, surplus);
		while (for_now &&
		       (picker->state[ranked[for_now - 1].id] != PICK_FOR_NOW))
			for_now--;
	}
}

/*
 * Picks at most max_nodes from a slice that has more nodes than that.
 * RET whether they meet the demand of the slice
 */
static bool _take_max_nodes(cop_node_picker_t *picker,
			    const node_slice_t *slice)
{
	const cop_sort_item_t *ranked = cop_largest_find(
		picker->largest, &slice->demand, slice->nodes, slice->count);
	cop_demand_t left = slice->demand;

	if (!ranked)
		return false;
	_choose_nodes(picker, slice, ranked);
	picker->picked = slice->picked_before;
	for (size_t i = 0; (i < slice->count) && !cop_demand_is_met(&left);
	     i++) {
		if (picker->state[i] == PICK_NO)
			continue;
		picker->picks[picker->picked++] = slice->nodes[i].id;
		cop_demand_take(&left, slice->nodes[i].id);
	}
	return true;
}

/* RET the tier that ends at end, with the demand that lighter picks leave */
static node_slice_t _last_tier(const cop_node_picker_t *picker,
			       const cop_demand_t *demand, size_t end)
{
	const cop_sort_item_t *nodes = picker->by_weight.at;
	uint64_t weight = nodes[end - 1].key;
	node_slice_t slice = { .demand = *demand };

	while ((slice.count < end) &&
	       (nodes[end - slice.count - 1].key == weight))
		slice.count++;
	slice.nodes = nodes + end - slice.count;
	while ((slice.picked_before < picker->picked) &&
	       (demand->offer->weight[picker->picks[slice.picked_before]] <
		weight))
		cop_demand_take(&slice.demand,
				picker->picks[slice.picked_before++]);
	return slice;
}

/*
 * Finds the fewest whole tiers, at least up to end, that can meet the demand.
 * RET the end of the last of those tiers, or 0
 */
static size_t _find_last_tier(cop_node_picker_t *picker,
			      const cop_demand_t *demand, size_t end)
{
	node_slice_t slice = { .demand = *demand,
			       .nodes = picker->by_weight.at,
			       .count = end };
	size_t enough = 0, below = picker->by_weight.count;

	/* Doubles, then bisects. Untried tiers end between end and below. */
	while (end <= below) {
		size_t middle = slice.count - 1;

		slice.count = cop_sort_run_end(&picker->by_weight, middle);
		if (cop_largest_find(picker->largest, demand, slice.nodes,
				     slice.count)) {
			enough = slice.count;
			while (middle && (slice.nodes[middle].key ==
					  slice.nodes[middle - 1].key))
				middle--;
			below = middle;
		} else {
			end = slice.count + 1;
		}
		slice.count = enough ? ((end + below + 1) / 2) :
				       COP_MIN(2 * end, below);
	}
	return enough;
}

/* For when taking nodes in order takes more than max_nodes. */
static bool _take_larger_nodes(cop_node_picker_t *picker,
			       const cop_demand_t *demand)
{
	size_t end = cop_sort_run_end(&picker->by_weight, picker->picked - 1);
	node_slice_t slice = _last_tier(picker, demand, end);

	if (slice.demand.max_nodes && _take_max_nodes(picker, &slice))
		return true;
	if (!demand->max_nodes || !(end = _find_last_tier(picker, demand, end)))
		return false;
	slice = (node_slice_t){ .demand = *demand,
				.nodes = picker->by_weight.at,
				.count = end };
	return _take_max_nodes(picker, &slice);
}

/* Replaces the picks of the heaviest tier with fewer nodes, if possible. */
static void _take_fewer(cop_node_picker_t *picker, const cop_demand_t *demand)
{
	uint64_t weight =
		demand->offer->weight[picker->picks[picker->picked - 1]];
	size_t end = picker->picked, low, high;
	node_slice_t slice;

	while ((end < picker->by_weight.count) &&
	       (picker->by_weight.at[end].key <= weight))
		end++;
	slice = _last_tier(picker, demand, end);
	low = COP_MAX(slice.demand.min_nodes, 1);
	high = picker->picked - slice.picked_before;
	for (size_t fewer = high - 1; low < high; fewer = (low + high) / 2) {
		slice.demand.max_nodes = fewer;
		if (_take_max_nodes(picker, &slice))
			high = picker->picked - slice.picked_before;
		else
			low = fewer + 1;
	}
}

extern bool cop_pick_nodes(cop_node_picker_t *picker,
			   const cop_demand_t *demand, cop_ids_t nodes,
			   cop_ids_t *picks)
{
	const uint64_t *weight = demand->offer->weight;
	cop_sort_item_t *by_weight = picker->by_weight.at;

	for (size_t i = 0; i < nodes.count; i++)
		by_weight[i] =
			(cop_sort_item_t){ weight[nodes.at[i]], nodes.at[i] };
	picker->by_weight.count = nodes.count;
	cop_sort(&picker->by_weight);

	if (!_take_in_order(picker, demand))
		return false;
	if ((picker->picked > demand->max_nodes) &&
	    !_take_larger_nodes(picker, demand))
		return false;
	if ((demand->offer->resource_count > 1) &&
	    (picker->picked > demand->min_nodes))
		_take_fewer(picker, demand);
	*picks = (cop_ids_t){ picker->picks, picker->picked };
	return true;
}
