/* place.h - run Slurm's selector within a queue's rules */
#ifndef COP_HOST_PLACE_H
#define COP_HOST_PLACE_H

#include "src/plugins/host/host.h"

typedef struct {
	cop_job_t *job;
	cop_job_part_t *job_part;
	bool weigh; /* hold the result against limits and ceilings */
	cop_verdict_t
		verdict; /* OUT: has a cause if only they were in the way */
} host_placing_t;

/* Tries the selection's nodes tier by tier. RET as the selector */
extern int host_place(const cop_selection_t *selection,
		      host_placing_t *placing);

/*
 * The nodes that Slurm would offer the job now in the partition that it points
 * at, busy or not, with its counts of nodes.
 * RET false if it would offer too few; else free with host_reach_free()
 */
extern bool host_reach(job_record_t *job_ptr, cop_selection_t *selection,
		       resv_exc_t *resv_exc);

extern void host_reach_free(cop_selection_t *selection);

#endif
