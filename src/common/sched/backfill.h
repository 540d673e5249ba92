/* backfill.h - which jobs get a planned start, and which nodes that keeps */
#ifndef COP_BACKFILL_H
#define COP_BACKFILL_H

#include "src/common/sched/sched.h"

/* Forgets the plans. A backend calls it between two cycles of backfill. */
extern void cop_backfill_end_cycle(cop_sched_t *sched);

/* The rest is for select.c. RET whether to look for a start at all */
extern bool cop_backfill_may_plan(const cop_sched_t *sched,
				  const cop_selection_t *selection);

/* RET whether backfill may keep nodes for the start that the selector found */
extern bool cop_backfill_keep_plan(cop_sched_t *sched,
				   const cop_selection_t *selection);

/* RET whether this is backfill's selection, and a starving job has a plan */
extern bool cop_backfill_binds(const cop_sched_t *sched,
			       const cop_selection_t *selection);

/* Removes the nodes on which the job would delay a starving job. */
extern void cop_mask_by_plans(const cop_sched_t *sched,
			      cop_selection_t *selection);

#endif
