/* exclusive.h - which jobs Slurm keeps off one another's nodes */
#ifndef COP_HOST_EXCLUSIVE_H
#define COP_HOST_EXCLUSIVE_H

#include "src/plugins/host/host.h"

#include "src/common/reclaim/reclaim.h"

/* RET whether the job closes its nodes to other users, or other MCS labels */
extern bool host_closes_nodes(job_record_t *job_ptr);

/* RET whether it closes the blocks that it runs in to all other jobs */
extern bool host_closes_blocks(const job_record_t *job_ptr);

/* Clears the nodes that the company there keeps a waiting job off. */
extern void host_exclusive_mask(job_record_t *job_ptr, const cop_job_t *job,
				bitstr_t *nodes);

/* Marks the selection's guarded nodes in wish, and what the job closes. */
extern void host_exclusive_describe(const cop_selection_t *selection,
				    cop_wish_t *wish);

#endif
