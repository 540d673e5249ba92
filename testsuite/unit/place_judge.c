/* place_judge.c - the order of placements, written as plainly as possible */
#include "testsuite/unit/place_judge.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern const char *judge_name(criterion_t criterion)
{
	static const char *const names[] = {
		"node count",
		"heaviest weight",
		"lighter weights",
		"fewest nodes",
		"level",
		"leaves",
		"switches",
		"room",
		"hole",
		"node order",
	};

	return names[criterion];
}

static uint64_t _sum(const uint64_t *amount, uint64_t nodes)
{
	uint64_t sum = 0;

	for (; nodes; nodes &= nodes - 1)
		sum += amount[FIRST_BIT(nodes)];
	return sum;
}

static uint64_t _on_offer(const world_t *world, uint64_t heaviest)
{
	uint64_t nodes = 0;

	for (uint32_t node = 0; node < world->node_count; node++)
		if (world->amount[COP_PLACE_CPUS][node] &&
		    (world->weight[node] <= heaviest))
			nodes |= BIT(node);
	return nodes;
}

static int _compare_numbers(const uint64_t *a, const uint64_t *b, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (a[i] != b[i])
			return (a[i] < b[i]) ? -1 : 1;
	return 0;
}

static int _by_value(const void *a, const void *b)
{
	return _compare_numbers(a, b, 1);
}

static int _compare_by(const score_t *a, const score_t *b, criterion_t by)
{
	uint64_t differ = a->nodes ^ b->nodes;

	switch (by) {
	case BY_COUNT:
		return _by_value(&a->missing, &b->missing);
	case BY_HEAVIEST:
		return _by_value(&a->heaviest, &b->heaviest);
	case BY_LIGHTER:
		return _compare_numbers(a->weights, b->weights, WORLD_SIZE);
	case BY_FEWEST:
		return _by_value(&a->surplus, &b->surplus);
	case BY_LEVEL:
		return _by_value(&a->level, &b->level);
	case BY_LEAVES:
		return _by_value(&a->leaves, &b->leaves);
	case BY_SWITCHES:
		return _compare_numbers(a->switches, b->switches, JUDGE_LEVELS);
	case BY_ROOM:
		return _by_value(&a->room, &b->room);
	case BY_HOLE:
		return _by_value(&a->hole, &b->hole);
	default:
		if (!differ)
			return 0;
		return (a->nodes & BIT(FIRST_BIT(differ))) ? -1 : 1;
	}
}

extern int judge_compare(const score_t *a, const score_t *b, criterion_t last,
			 criterion_t *decider)
{
	for (criterion_t by = BY_COUNT; by <= last; by++) {
		int order = _compare_by(a, b, by);

		if (order && decider)
			*decider = by;
		if (order)
			return order;
	}
	return 0;
}

static void _keep_better(score_t *best, bool *found, const score_t *score)
{
	if (!*found || (judge_compare(score, best, BY_ORDER, NULL) < 0))
		*best = *score;
	*found = true;
}

static void _score_nodes(const world_t *world, uint64_t nodes, score_t *score)
{
	const cop_place_request_t *request = &world->request;
	uint32_t count = COUNT_BITS(nodes), chosen = 0;

	*score = (score_t){ .nodes = nodes };
	if ((world->resource_count == 1) && (count < request->want_nodes))
		score->missing = request->want_nodes - count;
	if ((world->resource_count > 1) &&
	    (request->want_nodes > request->min_nodes))
		score->surplus = count;
	for (nodes &= ~world->required; nodes; nodes &= nodes - 1)
		score->weights[chosen++] = world->weight[FIRST_BIT(nodes)];
	qsort(score->weights, chosen, sizeof(uint64_t), _by_value);
	score->heaviest = chosen ? score->weights[chosen - 1] : 0;
	while (chosen < WORLD_SIZE)
		score->weights[chosen++] = score->heaviest;
}

static uint64_t _room(const world_t *world, const score_t *score,
		      uint64_t leaves)
{
	uint64_t usable = _on_offer(world, score->heaviest) | world->required;
	bool in_cpus = (world->resource_count == 1) &&
		       (world->request.want_nodes < world->request.max_nodes);
	uint64_t room = 0;

	for (; leaves; leaves &= leaves - 1) {
		uint64_t nodes =
			world->switches[FIRST_BIT(leaves)].nodes & usable;

		room += in_cpus ? _sum(world->amount[COP_PLACE_CPUS], nodes) :
				  COUNT_BITS(nodes);
	}
	return room;
}

static score_t _score_switches(const world_t *world, score_t score,
			       uint64_t leaves, const world_switch_t *top)
{
	score.level = top->level;
	score.leaves = COUNT_BITS(leaves);
	for (uint32_t s = 0; s < world->switch_count; s++) {
		const world_switch_t *other = &world->switches[s];

		if (other->level && (other->level < top->level) &&
		    (other->leaves & leaves))
			score.switches[JUDGE_LEVELS - other->level]++;
	}
	score.room = _room(world, &score, leaves);
	score.hole = _room(world, &score, top->leaves);
	return score;
}

/* A node on several leaves may count for any of them, so each is tried. */
static void _try_leaves(const world_t *world, const score_t *base,
			uint64_t leaves, uint64_t uncovered, score_t *best,
			bool *found)
{
	if (COUNT_BITS(leaves) > world->request.max_leaves)
		return;
	for (uint32_t s = 0; s < world->switch_count; s++) {
		const world_switch_t *self = &world->switches[s];
		score_t score;

		if (uncovered && !self->level &&
		    (self->nodes & BIT(FIRST_BIT(uncovered))))
			_try_leaves(world, base, leaves | BIT(s),
				    uncovered & ~self->nodes, best, found);
		if (uncovered || (leaves & ~self->leaves))
			continue;
		score = _score_switches(world, *base, leaves, self);
		_keep_better(best, found, &score);
	}
}

extern bool judge_score(const world_t *world, uint64_t nodes, score_t *score)
{
	bool found = false;
	score_t base;

	_score_nodes(world, nodes, &base);
	_try_leaves(world, &base, 0, nodes, score, &found);
	return found;
}

static bool _is_enough(const world_t *world, uint64_t nodes)
{
	for (size_t r = 0; r < world->resource_count; r++)
		if (_sum(world->amount[r], nodes) < world->request.need[r])
			return false;
	return COUNT_BITS(nodes) >= world->request.min_nodes;
}

extern bool judge_accepts(const world_t *world, uint64_t nodes, score_t *score)
{
	return (COUNT_BITS(nodes) <= world->request.max_nodes) &&
	       !(world->required & ~nodes) && _is_enough(world, nodes) &&
	       !(nodes & ~_on_offer(world, UINT64_MAX)) &&
	       judge_score(world, nodes, score);
}

extern bool judge_best_of_nodes(const world_t *world, score_t *best)
{
	uint64_t all = _on_offer(world, UINT64_MAX);
	bool found = false;
	score_t score;

	for (uint64_t nodes = all; nodes; nodes = (nodes - 1) & all)
		if (judge_accepts(world, nodes, &score))
			_keep_better(best, &found, &score);
	return found;
}

/* RET the first nodes that are enough, or 0 */
static uint64_t _first_nodes(const world_t *world, uint64_t nodes)
{
	uint64_t taken = 0;

	if (!_is_enough(world, nodes))
		return 0;
	for (; !_is_enough(world, taken); nodes &= nodes - 1)
		taken |= BIT(FIRST_BIT(nodes));
	return taken;
}

extern bool judge_best_of_leaves(const world_t *world, score_t *best)
{
	uint64_t offered = _on_offer(world, UINT64_MAX), all = 0;
	bool found = false;
	score_t score;

	for (uint32_t s = 0; s < world->switch_count; s++)
		if (!world->switches[s].level &&
		    (world->switches[s].nodes & offered))
			all |= BIT(s);
	for (uint64_t leaves = all; leaves; leaves = (leaves - 1) & all) {
		uint64_t nodes = 0;

		for (uint64_t left = leaves; left; left &= left - 1)
			nodes |= world->switches[FIRST_BIT(left)].nodes;
		nodes = _first_nodes(world, nodes & offered);
		if (nodes && judge_accepts(world, nodes, &score))
			_keep_better(best, &found, &score);
	}
	return found;
}
