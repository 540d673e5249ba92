/* evict.h - carry out the core's preemptions through Slurm */
#ifndef COP_HOST_EVICT_H
#define COP_HOST_EVICT_H

#include "src/plugins/host/host.h"

/* Ends the jobs whose grace is over, and serves the claims that are due. */
extern void host_reclaim(void);

/* The job has been warned, and must be ended when its grace is over. */
extern void host_evict_watch(uint32_t id);

/* Call it with NULL, then with each record: finds nodes stuck completing. */
extern void host_evict_note_cleaning(const job_record_t *job_ptr);

extern void host_evict_free(void);

#endif
