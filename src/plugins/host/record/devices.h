/*
 * devices.h - GPUs that are also handed out in parts, as gres/shard or gres/mps
 *
 * Slurm gives a device either whole or in parts. So a job that holds one part
 * keeps the GPU from a claimant, and a job that holds the GPU keeps all parts.
 */
#ifndef COP_HOST_DEVICES_H
#define COP_HOST_DEVICES_H

#include "src/plugins/host/host.h"

/* Sets blocked_by and add_blocked in a request that has its amounts. */
extern void host_devices_describe(cop_request_t *request);

/*
 * Clears the nodes whose devices could not serve the job, with the jobs whose
 * ids are in gone away. The selector of Slurm 24.11 forgets in such a trial
 * that a GPU and its parts are the same device. RET whether the nodes that are
 * left have enough between them
 */
extern bool host_devices_suffice(const job_record_t *job_ptr,
				 const cop_map_t *gone, bitstr_t *nodes);

#endif
