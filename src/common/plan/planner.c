/* planner.c - whether and where a job fits at a given time */
#include "src/common/plan/search.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern cop_planner_t *cop_planner_create(const cop_timeline_t *timeline)
{
	cop_planner_t *planner = cop_calloc(1, sizeof(*planner));
	uint32_t count = timeline->node_count;

	planner->timeline = timeline;
	for (int r = 0; r < COP_PLAN_RESOURCES; r++)
		planner->amount[r] = cop_calloc(count, sizeof(uint64_t));
	planner->weight = cop_calloc(count, sizeof(uint64_t));
	planner->spare_gpus = cop_calloc(count, sizeof(uint8_t));
	planner->free_gpus = cop_calloc(count, sizeof(uint8_t));
	planner->offered = cop_calloc(count, sizeof(uint32_t));
	planner->scratch = cop_calloc(count, sizeof(int64_t));
	planner->required = cop_calloc(count, sizeof(uint32_t));
	planner->ready = cop_calloc(count, sizeof(time_t));
	return planner;
}

extern void cop_planner_destroy(cop_planner_t *planner)
{
	if (!planner)
		return;
	for (int r = 0; r < COP_PLAN_RESOURCES; r++)
		free(planner->amount[r]);
	free(planner->weight);
	free(planner->spare_gpus);
	free(planner->free_gpus);
	free(planner->offered);
	free(planner->scratch);
	free(planner->required);
	free(planner->ready);
	free(planner->spells);
	free(planner);
}

/* Sifts by what the job needs of the kind of node that needs least. */
static void _sift(cop_planner_t *planner, cop_nodes_t *nodes)
{
	const cop_timeline_t *timeline = planner->timeline;
	cop_room_t least = { { INT64_MAX, INT64_MAX, INT64_MAX } };

	COP_EACH (const cop_node_kind_t, kind, &timeline->kinds) {
		const cop_room_t *room = &cop_search_fit(planner, kind)->least;

		if (!cop_room_covers(&kind->capacity, room))
			continue;
		for (int place = 0; place < COP_INDEXED_PLACES; place++)
			least.of[place] =
				COP_MIN(least.of[place], room->of[place]);
	}
	cop_timeline_sift(timeline, &least, planner->shape->whole, nodes);
}

extern bool cop_plan_could_fit(cop_planner_t *planner, const cop_shape_t *shape,
			       time_t when, cop_nodes_t *nodes)
{
	const cop_timeline_t *timeline = planner->timeline;

	cop_search_begin(planner, shape);
	if (when == COP_PRESENT)
		_sift(planner, nodes);
	if (!cop_nodes_reach(nodes, shape->min_nodes))
		return false;
	cop_search_withdraw(planner);
	COP_EACH_NODE (node, nodes) {
		const cop_node_line_t *line = &timeline->nodes[node];
		const cop_shape_fit_t *fit;
		cop_room_t room;

		if (!line->kind ||
		    cop_nodes_has(timeline->doubted[COP_DOUBT_ALL], node)) {
			cop_search_offer(
				planner, node,
				(cop_yield_t){ .cpus = COP_MAX(shape->cpus, 1),
					       .gres = shape->gres_per_job });
			continue;
		}
		fit = cop_search_fit(planner, line->kind);
		room = cop_room_at(line, when);
		if (cop_room_covers(&room, &fit->least))
			cop_search_offer(planner, node,
					 cop_shape_yield_at_most(fit, &room));
		else
			cop_nodes_remove(nodes, node);
	}
	return cop_search_adds_up(planner);
}

extern bool cop_plan_takes_part(cop_planner_t *planner,
				const cop_shape_t *shape)
{
	cop_search_begin(planner, shape);
	return planner->takes_part;
}

extern bool cop_plan_place(cop_planner_t *planner, const cop_shape_t *shape,
			   const cop_plan_choice_t *choice, time_t when,
			   cop_nodes_t *nodes)
{
	cop_search_begin(planner, shape);
	cop_search_offer_at(planner, when, nodes);
	return cop_search_place(planner, choice, nodes);
}

extern bool cop_plan_is_doubtful(const cop_timeline_t *timeline,
				 const cop_shape_t *shape,
				 const cop_nodes_t *nodes)
{
	cop_doubt_t doubt = shape->gres_count || shape->whole ? COP_DOUBT_GRES :
								COP_DOUBT_ALL;

	return cop_nodes_overlap(nodes, timeline->doubted[doubt]);
}
