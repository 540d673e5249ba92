/* compat_client.h - libslurm's headers, for programs that name jobs by id */
#ifndef COP_COMPAT_CLIENT_H
#define COP_COMPAT_CLIENT_H

/* From 26.05, calls take a plain id only with this. */
#define SLURM_BACKWARD_COMPAT

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

static inline uint32_t
compat_allocated_id(const resource_allocation_response_msg_t *response)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
	return response->step_id.job_id;
#else
	return response->job_id;
#endif
}

#endif
