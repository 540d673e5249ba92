/* fill.c - choose among nodes by weight and size, whatever their switches */
#include "src/common/place/fill.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/place/strong.h"
#include "src/common/util/memory.h"

typedef enum {
	SEAT_OUT,
	SEAT_HELD, /* in the job until a preferred node can replace it */
	SEAT_KEPT,
} seat_t;

struct cop_fill {
	cop_budget_t *budget;
	cop_strong_t *strong;
	cop_sort_list_t
		queue; /* nodes by weight; a tier is a run of one weight */
	cop_sort_list_t
		turns; /* positions in the queue, the most wanted first */
	uint8_t *seat; /* by position */
	uint32_t *picks;
	size_t picked;
};

/* A stretch of the queue, and what it has to supply. */
typedef struct {
	cop_goal_t goal;
	const cop_sort_item_t *nodes;
	size_t count;
	size_t picked_before; /* picks from earlier in the queue */
} part_t;

extern cop_fill_t *cop_fill_create(size_t node_count, cop_budget_t *budget)
{
	cop_fill_t *fill = cop_calloc(1, sizeof(*fill));

	fill->budget = budget;
	fill->strong = cop_strong_create(node_count, budget);
	cop_sort_init(&fill->queue, node_count);
	cop_sort_init(&fill->turns, node_count);
	fill->seat = cop_calloc(node_count, sizeof(uint8_t));
	fill->picks = cop_calloc(node_count, sizeof(uint32_t));
	return fill;
}

extern void cop_fill_destroy(cop_fill_t *fill)
{
	cop_strong_destroy(fill->strong);
	cop_sort_fini(&fill->queue);
	cop_sort_fini(&fill->turns);
	free(fill->seat);
	free(fill->picks);
	free(fill);
}

/* Takes nodes as they come, however many. RET whether the goal is met */
static bool _take_in_order(cop_fill_t *fill, const cop_goal_t *goal)
{
	const cop_sort_item_t *queue = fill->queue.at;
	size_t count = goal->least, end = fill->queue.count;

	for (size_t r = 0; r < goal->offer->resource_count; r++) {
		const uint64_t *amount = goal->offer->amount[r];
		uint64_t sum = 0;
		size_t taken = 0;

		while ((sum < goal->need[r]) && (taken < end))
			sum += amount[queue[taken++].id];
		if (sum < goal->need[r])
			return false;
		count = COP_MAX(count, taken);
	}
	if (count > end)
		return false;
	for (size_t i = 0; i < count; i++)
		fill->picks[i] = queue[i].id;
	fill->picked = count;
	return true;
}

static const cop_sort_item_t *_find_strong(cop_fill_t *fill, const part_t *part)
{
	return cop_strong_find(fill->strong, &part->goal, part->nodes,
			       part->count);
}

/* Lighter tiers go strongest first, as that lets the most of them in. */
static void _order_turns(cop_fill_t *fill, const part_t *part,
			 const cop_sort_item_t *ranked)
{
	uint64_t heaviest = part->nodes[part->count - 1].key;

	fill->turns.count = 0;
	for (size_t i = 0; i < part->count; i++) {
		uint64_t weight = part->nodes[ranked[i].id].key;

		if (weight < heaviest)
			cop_sort_add(&fill->turns, weight, ranked[i].id);
	}
	cop_sort(&fill->turns);
	for (size_t i = fill->turns.count; i < part->count; i++)
		cop_sort_add(&fill->turns, heaviest, i);
}

/* Exchanges two nodes if the job can afford it. RET whether it could */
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

/* With one resource, a node that cannot replace the weakest replaces none. */
static void _seek_seat(cop_fill_t *fill, const part_t *part, uint32_t position,
		       const cop_sort_item_t *seated, size_t count,
		       uint64_t *surplus)
{
	const cop_offer_t *offer = part->goal.offer;

	while (count--) {
		uint32_t rival = seated[count].id;

		if ((fill->seat[rival] == SEAT_HELD) &&
		    _exchange(offer, surplus, part->nodes[position].id,
			      part->nodes[rival].id)) {
			fill->seat[rival] = SEAT_OUT;
			fill->seat[position] = SEAT_KEPT;
			return;
		}
		if ((offer->resource_count == 1) ||
		    !cop_budget_spend(fill->budget, 1))
			return;
	}
}

/* Seats the strongest nodes, then lets in the preferred ones that can. */
static void _seat_nodes(cop_fill_t *fill, const part_t *part,
			const cop_sort_item_t *ranked)
{
	const cop_offer_t *offer = part->goal.offer;
	uint64_t surplus[COP_PLACE_RESOURCES];
	size_t held = part->goal.most;

	memset(fill->seat, SEAT_OUT, part->count);
	for (size_t i = 0; i < held; i++)
		fill->seat[ranked[i].id] = SEAT_HELD;
	for (size_t r = 0; r < offer->resource_count; r++) {
		surplus[r] = -part->goal.need[r];
		for (size_t i = 0; i < held; i++)
			surplus[r] +=
				offer->amount[r][part->nodes[ranked[i].id].id];
	}
	_order_turns(fill, part, ranked);
	for (size_t i = 0; held && (i < part->count); i++) {
		uint32_t position = fill->turns.at[i].id;

		if (fill->seat[position] == SEAT_HELD)
			fill->seat[position] = SEAT_KEPT;
		else
			_seek_seat(fill, part, position, ranked, held, surplus);
		while (held && (fill->seat[ranked[held - 1].id] != SEAT_HELD))
			held--;
	}
}

/* RET whether a part with more nodes than the job may have meets its goal */
static bool _take_capped(cop_fill_t *fill, const part_t *part)
{
	const cop_sort_item_t *ranked = _find_strong(fill, part);
	cop_goal_t left = part->goal;

	if (!ranked)
		return false;
	_seat_nodes(fill, part, ranked);
	fill->picked = part->picked_before;
	for (size_t i = 0; (i < part->count) && !cop_goal_is_met(&left); i++) {
		if (fill->seat[i] == SEAT_OUT)
			continue;
		fill->picks[fill->picked++] = part->nodes[i].id;
		cop_goal_take(&left, part->nodes[i].id);
	}
	return true;
}

/* RET the tier that ends at end, for what the picks from lighter ones leave */
static part_t _last_tier(const cop_fill_t *fill, const cop_goal_t *goal,
			 size_t end)
{
	const cop_sort_item_t *nodes = fill->queue.at;
	uint64_t weight = nodes[end - 1].key;
	part_t part = { .goal = *goal };

	while ((part.count < end) &&
	       (nodes[end - part.count - 1].key == weight))
		part.count++;
	part.nodes = nodes + end - part.count;
	while ((part.picked_before < fill->picked) &&
	       (goal->offer->weight[fill->picks[part.picked_before]] < weight))
		cop_goal_take(&part.goal, fill->picks[part.picked_before++]);
	return part;
}

/* RET the end of the first tier, from that at end on, that suffices; or 0 */
static size_t _find_last_tier(cop_fill_t *fill, const cop_goal_t *goal,
			      size_t end)
{
	part_t part = { .goal = *goal, .nodes = fill->queue.at, .count = end };
	size_t enough = 0, below = fill->queue.count;

	/* Gallops up, then bisects. Untried tiers end from end to below. */
	while (end <= below) {
		size_t middle = part.count - 1;

		part.count = cop_sort_run_end(&fill->queue, middle);
		if (_find_strong(fill, &part)) {
			enough = part.count;
			while (middle && (part.nodes[middle].key ==
					  part.nodes[middle - 1].key))
				middle--;
			below = middle;
		} else {
			end = part.count + 1;
		}
		part.count = enough ? ((end + below + 1) / 2) :
				      COP_MIN(2 * end, below);
	}
	return enough;
}

/* For when the nodes that come first are too small, and so too many. */
static bool _take_strong(cop_fill_t *fill, const cop_goal_t *goal)
{
	size_t end = cop_sort_run_end(&fill->queue, fill->picked - 1);
	part_t part = _last_tier(fill, goal, end);

	if (part.goal.most && _take_capped(fill, &part))
		return true;
	if (!goal->most || !(end = _find_last_tier(fill, goal, end)))
		return false;
	part = (part_t){ .goal = *goal, .nodes = fill->queue.at, .count = end };
	return _take_capped(fill, &part);
}

/* Replaces the picks of the heaviest tier with fewer, if that can be done. */
static void _take_fewer(cop_fill_t *fill, const cop_goal_t *goal)
{
	uint64_t weight = goal->offer->weight[fill->picks[fill->picked - 1]];
	size_t end = fill->picked, low, high;
	part_t part;

	while ((end < fill->queue.count) && (fill->queue.at[end].key <= weight))
		end++;
	part = _last_tier(fill, goal, end);
	low = COP_MAX(part.goal.least, 1);
	high = fill->picked - part.picked_before;
	for (size_t fewer = high - 1; low < high; fewer = (low + high) / 2) {
		part.goal.most = fewer;
		if (_take_capped(fill, &part))
			high = fill->picked - part.picked_before;
		else
			low = fewer + 1;
	}
}

extern bool cop_fill(cop_fill_t *fill, const cop_goal_t *goal, cop_ids_t nodes,
		     cop_ids_t *picks)
{
	const uint64_t *weight = goal->offer->weight;
	cop_sort_item_t *queue = fill->queue.at;

	for (size_t i = 0; i < nodes.count; i++)
		queue[i] =
			(cop_sort_item_t){ weight[nodes.at[i]], nodes.at[i] };
	fill->queue.count = nodes.count;
	cop_sort(&fill->queue);

	if (!_take_in_order(fill, goal))
		return false;
	if ((fill->picked > goal->most) && !_take_strong(fill, goal))
		return false;
	if ((goal->offer->resource_count > 1) && (fill->picked > goal->least))
		_take_fewer(fill, goal);
	*picks = (cop_ids_t){ fill->picks, fill->picked };
	return true;
}
