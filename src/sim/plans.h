/* plans.h - the nodes that one cycle of backfill keeps, and for what times */
#ifndef COP_SIM_PLANS_H
#define COP_SIM_PLANS_H

#include "src/common/cluster/future.h"

/* One node that is kept for one job */
typedef struct {
	time_t from, until;
	uint32_t node;
	uint32_t earlier; /* 1 more than the node's previous slot, or 0 */
} cop_slot_t;

/* All zeros is none. */
typedef struct {
	cop_slot_t *slots;
	uint32_t count, room;
	uint32_t *last_on; /* by node, as a slot's earlier */
} cop_plans_t;

/* IN nodes - a set with room for all of the cluster's */
extern void cop_plans_add(cop_plans_t *plans, const cop_nodes_t *nodes,
			  time_t from, time_t until);

/* Takes back the slots that were added after there were that many. */
extern void cop_plans_truncate(cop_plans_t *plans, uint32_t count);

/*
 * Removes the nodes that are kept at any time in that span.
 * RET the first end of those plans, or COP_NEVER if there are none
 */
extern time_t cop_plans_avoid(const cop_plans_t *plans, time_t from,
			      time_t until, cop_nodes_t *nodes);

/* RET whether any of a few nodes is kept at any time in that span */
extern bool cop_plans_meet(const cop_plans_t *plans, time_t from, time_t until,
			   const cop_nodes_t *nodes);

extern void cop_plans_free(cop_plans_t *plans);

#endif
