/* client.h - libslurm's headers, for programs that name jobs by id */
#ifndef COP_CLIENT_H
#define COP_CLIENT_H

/* From 26.05, calls take a plain id only with this. */
#define SLURM_BACKWARD_COMPAT

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

/* The field of a request or a response that has the job's id */
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
#define COMPAT_JOB_ID(message) ((message)->step_id.job_id)
#else
#define COMPAT_JOB_ID(message) ((message)->job_id)
#endif

/* RET whether the error says that the topology has no room for a job now */
static inline bool compat_is_topology_error(int error)
{
#ifdef IS_TOPO_ERROR
	return IS_TOPO_ERROR(error);
#else
	(void) error;
	return false;
#endif
}

#endif
