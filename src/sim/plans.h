/* plans.h - the nodes that one cycle of backfill keeps, and for what times */
#ifndef COP_SIM_PLANS_H
#define COP_SIM_PLANS_H

#include "src/common/cluster/future.h"

typedef struct cop_plans cop_plans_t;

/* RET no plans. All that are added must end after now, and start by horizon. */
extern cop_plans_t *cop_plans_create(uint32_t node_count, time_t now,
				     time_t horizon);

/* Accepts NULL, as the two questions below do, for no plans. */
extern void cop_plans_destroy(cop_plans_t *plans);

extern void cop_plans_add(cop_plans_t *plans, const cop_nodes_t *nodes,
			  time_t from, time_t until);

/*
 * Removes the nodes that are kept at any time in that span.
 * RET the first end of those plans, or COP_NEVER if there are none
 */
extern time_t cop_plans_avoid(const cop_plans_t *plans, time_t from,
			      time_t until, cop_nodes_t *nodes);

/* RET whether any of a few nodes is kept at any time in that span */
extern bool cop_plans_meet(const cop_plans_t *plans, time_t from, time_t until,
			   const cop_nodes_t *nodes);

#endif
