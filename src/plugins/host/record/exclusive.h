/* exclusive.h - which jobs Slurm keeps off one another's nodes */
#ifndef COP_HOST_EXCLUSIVE_H
#define COP_HOST_EXCLUSIVE_H

#include "src/plugins/host/host.h"

/* RET whether the job closes its nodes to other users, or other MCS labels */
extern bool host_closes_nodes(job_record_t *job_ptr);

/* RET whether it closes the blocks that it runs in to all other jobs */
extern bool host_closes_blocks(const job_record_t *job_ptr);

/* Clears the nodes that the jobs there keep a waiting job off. */
extern void host_exclusive_mask(job_record_t *job_ptr, const cop_job_t *job,
				bitstr_t *nodes);

/* Fills in the request's guarded nodes, and what the job closes. */
extern void host_exclusive_describe(const cop_job_test_t *test,
				    cop_request_t *request);

#endif
