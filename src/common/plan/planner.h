/*
 * planner.h - when and where a job can start, by the timeline
 *
 * In each call, nodes is the offer, and becomes the answer if there is one.
 * A time is one by which the jobs that end then have gone; see COP_PRESENT.
 */
#ifndef COP_PLANNER_H
#define COP_PLANNER_H

#include "src/common/place/place.h"
#include "src/common/plan/shape.h"

/* The working memory of searches on one timeline, one search at a time */
typedef struct cop_planner cop_planner_t;

/* How to choose among the nodes that have room */
typedef struct {
	cop_placer_t *placer;
	bool spread; /* as in cop_place_request_t */
	/* RET a node's weight. Its low byte is replaced for jobs with GRES. */
	uint64_t (*weigh)(uint32_t node);
	bool packs; /* jobs that take only some of a node's GPUs */
	cop_company_t company;
} cop_plan_choice_t;

/* The timeline must outlive the planner. Free with cop_planner_destroy(). */
extern cop_planner_t *cop_planner_create(const cop_timeline_t *timeline);

/* Accepts NULL. */
extern void cop_planner_destroy(cop_planner_t *planner);

/*
 * Removes the nodes that are of no use to the job then, even if it fails. This
 * errs only towards the job, also where it has options that the shape lacks,
 * and on doubted nodes. For COP_PRESENT it looks only at nodes that have some
 * room. RET false if the job cannot fit
 */
extern bool cop_plan_could_fit(cop_planner_t *planner, const cop_shape_t *shape,
			       time_t when, cop_nodes_t *nodes);

/* RET whether the job asks for GPUs, and may leave some free on its nodes */
extern bool cop_plan_takes_part(cop_planner_t *planner,
				const cop_shape_t *shape);

/* RET whether the job fits then */
extern bool cop_plan_place(cop_planner_t *planner, const cop_shape_t *shape,
			   const cop_plan_choice_t *choice, time_t when,
			   cop_nodes_t *nodes);

/*
 * RET the earliest time at which the job fits: from, or the end of some job up
 * to until; or else COP_NEVER
 */
extern time_t cop_plan_earliest(cop_planner_t *planner,
				const cop_shape_t *shape,
				const cop_plan_choice_t *choice, time_t from,
				time_t until, cop_nodes_t *nodes);

/* RET whether the answers on those nodes could be wrong for the job */
extern bool cop_plan_is_doubtful(const cop_timeline_t *timeline,
				 const cop_shape_t *shape,
				 const cop_nodes_t *nodes);

#endif
