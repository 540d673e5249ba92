/* refit.h - have the selector make a job small enough for its limits */
#ifndef COP_REFIT_H
#define COP_REFIT_H

#include "src/common/sched/sched.h"

/*
 * Runs the selector on the allowed nodes. Given a verdict, checks the result
 * against limits and ceilings, and narrows the selection until a result passes.
 * OUT verdict - the last rule that a result ran into; NULL checks none
 * RET whether the selection has nodes
 */
extern bool cop_select_within_limits(cop_sched_t *sched,
				     cop_selection_t *selection,
				     const cop_nodes_t *allowed,
				     cop_verdict_t *verdict);

#endif
