/* allocation.h - what Slurm has given a job, or is about to */
#ifndef COP_HOST_ALLOCATION_H
#define COP_HOST_ALLOCATION_H

#include "src/plugins/host/host.h"

/* A suspended job has given up its CPUs, and keeps the rest. */
extern cop_alloc_t *host_alloc_of_record(job_record_t *job_ptr,
					 const cop_queue_t *queue,
					 bool suspended);

/* RET whether what a started job closes or has reserved is no longer so */
extern bool host_alloc_is_stale(job_record_t *job_ptr,
				const cop_alloc_t *alloc);

/*
 * After the selector has succeeded. Exact for a start now; for a later one,
 * or one that preempts, it errs low in memory and GRES.
 */
extern cop_alloc_t *host_alloc_of_selection(job_record_t *job_ptr,
					    const cop_job_part_t *job_part,
					    bitstr_t *nodes);

#endif
