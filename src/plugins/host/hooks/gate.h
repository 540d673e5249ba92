/* gate.h - the veto that each of Slurm's schedulers asks for */
#ifndef COP_HOST_GATE_H
#define COP_HOST_GATE_H

#include "src/plugins/host/host.h"

/*
 * OUT job_part - for the partition that the record points at, or NULL
 * RET the waiting job, or NULL
 */
extern cop_job_t *host_gate_find(job_record_t *job_ptr,
				 cop_job_part_t **job_part);

/* RET who in slurmctld is asking about the job */
extern cop_caller_t host_caller(const job_record_t *job_ptr);

#endif
