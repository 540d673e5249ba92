/*
 * tick.h - the work that is due by the clock, and not by an event
 *
 * A tick is cop_tick_refresh(), cop_prospects_review() and cop_tick_reclaim().
 * They are apart so that a backend may let go of its locks between them.
 */
#ifndef COP_TICK_H
#define COP_TICK_H

#include "src/common/sched/sched.h"

/*
 * Measures what the queues leave for one another. With all set, first renews
 * shares, PullFrom, ranks and targets, which walks all waiting jobs.
 */
extern void cop_tick_refresh(cop_sched_t *sched, bool all);

/* Ends the holds that are over and serves claims. RET whether some are left */
extern bool cop_tick_reclaim(cop_sched_t *sched);

/*
 * Call it after a tick.
 * RET when the next tick has work even if no job or node changes, or COP_NEVER
 */
extern time_t cop_tick_next_due(const cop_sched_t *sched);

#endif
