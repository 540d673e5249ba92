/* select.h - run the scheduler's selector within a queue's rules */
#ifndef COP_SELECT_H
#define COP_SELECT_H

#include "src/common/sched/sched.h"

/*
 * For a job that is to start now, or whose start backfill plans. Takes away the
 * nodes that rules, holds and plans keep from the job, tries the rest in order
 * of preference, and checks the result against the job's limits.
 * RET whether the selection has nodes
 */
extern bool cop_select(cop_sched_t *sched, cop_selection_t *selection);

/* For a cop_trial_t: only the order of preference. RET as above */
extern bool cop_select_for_trial(cop_sched_t *sched,
				 cop_selection_t *selection);

/* For an estimate: takes away only what Nodes and OwnNodes forbid. */
extern void cop_select_mask(const cop_sched_t *sched,
			    cop_selection_t *selection);

/* Reclaim's cop_describe_t, with the cop_sched_t as arg */
extern cop_nodes_t *cop_select_describe(void *arg, cop_job_t *job,
					cop_job_part_t *job_part,
					cop_request_t *request);

#endif
