/* search.h - an offer of nodes to one job, for planner.c and earliest.c */
#ifndef COP_PLAN_SEARCH_H
#define COP_PLAN_SEARCH_H

#include "src/common/plan/planner.h"
#include "src/common/util/memory.h"

/* The resources of an offer: CPUs, and the GRES that is asked for per job */
#define COP_PLAN_RESOURCES 2

#define COP_WEIGHT_OF_GPUS 0xff /* the low byte of a weight */

/* What one node yields from one end of a job to the next that changes it */
typedef struct {
	time_t from, until; /* until is not included */
	cop_yield_t yield;
	uint32_t node;
} cop_spell_t;

struct cop_planner {
	const cop_timeline_t *timeline;

	/* The search in hand */
	const cop_shape_t *shape;
	cop_yield_t least;
	bool takes_part; /* the job may leave GPUs free on its nodes */
	cop_shape_fit_t fit; /* for the kind of node that was met last */

	/* The offer to the placer, by node. Other nodes have amounts of 0. */
	uint64_t *amount[COP_PLAN_RESOURCES], *weight;
	uint8_t *spare_gpus, *free_gpus;
	uint32_t *offered, offered_count;

	int64_t *scratch; /* as long as there are nodes */
	uint32_t *required;
	time_t *ready; /* by node: when it has the least that the job needs */
	cop_spell_t *spells;
	size_t spell_count, spell_room;
};

extern void cop_search_begin(cop_planner_t *planner, const cop_shape_t *shape);

static inline const cop_shape_fit_t *cop_search_fit(cop_planner_t *planner,
						    const cop_node_kind_t *kind)
{
	if (planner->fit.kind != kind)
		planner->fit =
			cop_shape_fit(planner->shape, kind, planner->least);
	return &planner->fit;
}

extern void cop_search_withdraw(cop_planner_t *planner);

/* Adds a node to the offer, unless it yields nothing. */
static inline void cop_search_offer(cop_planner_t *planner, uint32_t node,
				    cop_yield_t yield)
{
	if (yield.cpus <= 0)
		return;
	planner->offered[planner->offered_count++] = node;
	planner->amount[COP_PLACE_CPUS][node] = yield.cpus;
	planner->amount[1][node] =
		COP_MIN(yield.gres, planner->shape->gres_per_job);
	planner->spare_gpus[node] =
		COP_MIN(yield.spare_gpus, COP_WEIGHT_OF_GPUS);
	planner->free_gpus[node] = COP_MIN(yield.free_gpus, UINT8_MAX);
}

/* Offers what those nodes yield then, and no others. */
extern void cop_search_offer_at(cop_planner_t *planner, time_t when,
				const cop_nodes_t *nodes);

/* RET whether the largest nodes on offer have enough of each resource */
extern bool cop_search_adds_up(cop_planner_t *planner);

/* RET whether the job fits the offer; if so, sets nodes unless that is NULL */
extern bool cop_search_place(cop_planner_t *planner,
			     const cop_plan_choice_t *choice,
			     cop_nodes_t *nodes);

#endif
