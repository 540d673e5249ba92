/* search.c - an offer of nodes to one job, and its placement */
#include "src/common/plan/search.h"

#include <string.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"

static size_t _count_resources(const cop_shape_t *shape)
{
	return shape->gres_per_job ? 2 : 1;
}

static int64_t _need(const cop_shape_t *shape, size_t resource)
{
	return resource == COP_PLACE_CPUS ? shape->cpus : shape->gres_per_job;
}

static bool _takes_part(const cop_planner_t *planner)
{
	const cop_shape_t *shape = planner->shape;

	if (!shape->gres_count || shape->whole || shape->alone)
		return false;
	COP_EACH (const cop_node_kind_t, kind, &planner->timeline->kinds)
		if (kind->gres[COP_ROOM_GPUS].name == shape->gres[0].id.name &&
		    kind->capacity.of[COP_ROOM_GPUS] > planner->least.gres)
			return true;
	return false;
}

extern void cop_search_begin(cop_planner_t *planner, const cop_shape_t *shape)
{
	cop_yield_t most = { 0 };

	COP_EACH (const cop_node_kind_t, kind, &planner->timeline->kinds) {
		int place =
			shape->gres_count ?
				cop_node_kind_place(kind, shape->gres[0].id) :
				0;
		cop_shape_fit_t fit = { .shape = shape,
					.kind = kind,
					.gres_place = place,
					.all_types_place = place };
		cop_yield_t all =
			cop_shape_yield_at_most(&fit, &kind->capacity);

		most.cpus = COP_MAX(most.cpus, all.cpus);
		most.gres = COP_MAX(most.gres, all.gres);
	}
	planner->shape = shape;
	planner->least = cop_shape_least_yield(shape, most);
	planner->takes_part = _takes_part(planner);
	planner->fit.kind = NULL;
}

extern void cop_search_withdraw(cop_planner_t *planner)
{
	while (planner->offered_count) {
		uint32_t node = planner->offered[--planner->offered_count];

		planner->amount[0][node] = planner->amount[1][node] = 0;
	}
}

/* Where many nodes have room, most are empty, and like the one before. */
extern void cop_search_offer_at(cop_planner_t *planner, time_t when,
				const cop_nodes_t *nodes)
{
	const cop_node_kind_t *empty_kind = NULL;
	cop_yield_t empty_yield = { 0 };

	cop_search_withdraw(planner);
	COP_EACH_NODE (node, nodes) {
		const cop_node_line_t *line = &planner->timeline->nodes[node];
		const cop_node_kind_t *kind = line->kind;

		if (!kind)
			continue;
		if (line->count && when != COP_NEVER) {
			cop_room_t room = cop_room_at(line, when);

			cop_search_offer(
				planner, node,
				cop_shape_yield(cop_search_fit(planner, kind),
						&room));
			continue;
		}
		if (kind != empty_kind)
			empty_yield = cop_shape_yield(
				cop_search_fit(planner, kind), &kind->capacity);
		empty_kind = kind;
		cop_search_offer(planner, node, empty_yield);
	}
}

static bool _largest_have(cop_planner_t *planner, size_t resource)
{
	uint32_t count = planner->offered_count;
	uint32_t taken = COP_MIN(count, planner->shape->max_nodes);
	int64_t *amounts = planner->scratch, sum = 0;
	int64_t need = _need(planner->shape, resource);

	for (uint32_t i = 0; i < taken && sum < need; i++)
		sum += planner->amount[resource][planner->offered[i]];
	if (sum >= need || taken == count)
		return sum >= need;
	for (uint32_t i = 0; i < count; i++)
		amounts[i] = planner->amount[resource][planner->offered[i]];
	cop_sort_nth(amounts, count, count - taken);
	for (uint32_t i = count - taken; i < count; i++)
		need -= amounts[i];
	return need <= 0;
}

extern bool cop_search_adds_up(cop_planner_t *planner)
{
	const cop_shape_t *shape = planner->shape;

	if (planner->offered_count < shape->min_nodes)
		return false;
	if (shape->required)
		COP_EACH_NODE (node, shape->required)
			if (!planner->amount[COP_PLACE_CPUS][node])
				return false;
	for (size_t r = 0; r < _count_resources(shape); r++)
		if (!_largest_have(planner, r))
			return false;
	return true;
}

static void _weigh_offer(cop_planner_t *planner,
			 const cop_plan_choice_t *choice)
{
	for (uint32_t i = 0; i < planner->offered_count; i++) {
		uint32_t node = planner->offered[i];
		uint64_t weight = choice->weigh(node);

		if (planner->shape->gres_count)
			weight = (weight | COP_WEIGHT_OF_GPUS) -
				 planner->spare_gpus[node];
		planner->weight[node] = weight;
	}
}

static cop_place_request_t _make_request(cop_planner_t *planner, bool spread)
{
	const cop_shape_t *shape = planner->shape;
	cop_place_request_t request = {
		.need = { shape->cpus, shape->gres_per_job },
		.min_nodes = shape->min_nodes,
		.want_nodes = shape->want_nodes,
		.max_nodes = shape->max_nodes,
		.max_leaves = COP_PLACE_NO_BOUND,
		.required = { planner->required, 0 },
		.spread = spread,
	};

	if (shape->required)
		COP_EACH_NODE (node, shape->required)
			planner->required[request.required.count++] = node;
	return request;
}

extern bool cop_search_place(cop_planner_t *planner,
			     const cop_plan_choice_t *choice,
			     cop_nodes_t *nodes)
{
	cop_offer_t offer = {
		.resource_count = _count_resources(planner->shape),
		.amount = { planner->amount[0], planner->amount[1] },
		.weight = planner->weight,
		.nodes = { planner->offered, planner->offered_count },
		.company = choice->company,
	};
	cop_place_request_t request = _make_request(planner, choice->spread);
	cop_placement_t placement;

	if (!cop_search_adds_up(planner))
		return false;
	_weigh_offer(planner, choice);
	if (nodes && choice->packs && planner->takes_part)
		offer.free_gpus = planner->free_gpus;
	if (cop_place(choice->placer, &offer, &request, &placement) !=
	    COP_PLACE_FOUND)
		return false;
	if (!nodes)
		return true;
	memset(nodes->words, 0, nodes->word_count * sizeof(*nodes->words));
	for (size_t i = 0; i < placement.nodes.count; i++)
		cop_nodes_add(nodes, placement.nodes.at[i]);
	return true;
}
