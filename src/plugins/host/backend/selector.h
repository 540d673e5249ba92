/* selector.h - the core's selections, on select/cons_tres */
#ifndef COP_HOST_SELECTOR_H
#define COP_HOST_SELECTOR_H

#include "src/plugins/host/backend/point.h"

/* What a selection's call points at */
typedef struct {
	cop_job_test_t test;
	struct host_offer *offer; /* NULL where Slurm itself has asked */
	/* The records are not as the planner knows them, as in a trial. */
	bool past_planner;
	list_t *suspended; /* in a trial: jobs that give up their CPUs, or NULL
			    */
} host_call_t;

/* Fills in all that the job's record tells, but not the node sets. */
extern void host_selection_init(cop_selection_t *selection, host_call_t *call,
				cop_job_t *job, cop_job_part_t *job_part);

/* Then fills in the rest from the call's arguments. */
extern void host_selection_read(cop_selection_t *selection);

/* Gives Slurm the core's answer, and frees the sets. RET as the selector */
extern int host_selection_finish(cop_selection_t *selection, bool placed);

/* The rest is for cop_backend_t. */
extern bool host_selector_open(void *arg, cop_selection_t *selection);
extern void host_selector_close(void *arg, cop_selection_t *selection);
extern bool host_selector_run(void *arg, cop_selection_t *selection);
extern cop_alloc_t *host_selector_read_alloc(void *arg,
					     const cop_selection_t *selection);
extern void host_selector_discard(void *arg, const cop_selection_t *selection);

#endif
