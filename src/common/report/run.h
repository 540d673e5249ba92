/* run.h - totals as one run in the result of a report or replay */
#ifndef COP_RUN_H
#define COP_RUN_H

#include "src/common/report/json.h"
#include "src/common/totals/summary.h"

/* A result is told in a GRES that is over this part as busy as the CPUs. */
#define COP_CPU_DISCOUNT 0.5

/*
 * Adds to run all but "policy", "recorded" and what only a replay has. Each
 * "p99_delay" comes from bins, and is right to about 3%. Flush the meter first.
 */
extern void cop_run_write_totals(const cop_totals_t *totals,
				 const cop_scope_t *scope, json_object *run);

/* The same for a summary, but the queues can be read only as written text. */
extern void cop_run_write_packed(const cop_summary_t *summary,
				 json_object *run);

#endif
