/* cycle.h - one cycle of backfill, for backfill.c and planner.c */
#ifndef COP_SIM_CYCLE_H
#define COP_SIM_CYCLE_H

#include "src/sim/internal.h"
#include "src/sim/plans.h"

typedef struct {
	cop_sim_t *sim;
	cop_plans_t *plans; /* NULL until there is one */
	cop_vec_t runs; /* the components of the job whose turn it is */
	cop_sim_turn_t *line;
	size_t count;

	cop_sort_list_t longest; /* the turns that had room, by time limit */
	cop_nodes_t *at_stake; /* all nodes that those may use */
	time_t horizon; /* the end of bf_window */
	bool room_is_stale; /* a new plan may have taken the longest's room */
	cop_map_t times; /* at which plans start or end */
	cop_map_t hopeless; /* by kind of job: the least limit with no plan */
	cop_ptrmap_t arrays; /* uint32_t: the tasks that have not started */
} cop_cycle_t;

/* Starts one task of the job, or keeps nodes for it. RET whether it started */
extern bool cop_cycle_serve(cop_cycle_t *cycle, const cop_sim_turn_t *turn);

#endif
