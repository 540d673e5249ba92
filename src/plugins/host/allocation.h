/* allocation.h - what Slurm has given a job, or is about to */
#ifndef COP_HOST_ALLOCATION_H
#define COP_HOST_ALLOCATION_H

#include "src/plugins/host/host.h"

/* A suspended job has given up its CPUs, and keeps the rest. */
extern cop_layout_t *host_layout_of_record(job_record_t *job_ptr,
					   const cop_queue_t *queue,
					   bool suspended);

/* RET whether what a started job closes or has reserved is no longer so */
extern bool host_layout_is_stale(job_record_t *job_ptr,
				 const cop_layout_t *layout);

/*
 * After the selector has succeeded. Exact for a start now; for a later one,
 * or one that preempts, it errs low in memory and GRES.
 */
extern cop_layout_t *host_layout_of_selection(job_record_t *job_ptr,
					      const cop_bid_t *bid,
					      bitstr_t *nodes);

#endif
