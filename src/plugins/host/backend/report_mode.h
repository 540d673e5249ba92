/* report_mode.h - under Mode=Report, log what Mode=Limit would do to a job */
#ifndef COP_HOST_REPORT_MODE_H
#define COP_HOST_REPORT_MODE_H

#include "src/plugins/host/host.h"

/* A job has been submitted: the defaults that its queue would fill in */
extern void host_would_fill(const job_record_t *job_ptr,
			    const cop_routing_t *routing);

/* A job has been submitted or updated: partitions that it would be kept from */
extern void host_would_bar(const job_record_t *job_ptr,
			   const cop_queue_t *queue,
			   const cop_submission_t *submission);

/* A job has been submitted: whether Nodes and OwnNodes leave it too little */
extern void host_would_lack_nodes(const job_record_t *job_ptr,
				  const cop_job_t *job);

/* A waiting job has started: the nodes and size that it would not get */
extern void host_would_start(const job_record_t *job_ptr, cop_job_t *job,
			     const cop_alloc_t *alloc);

#endif
