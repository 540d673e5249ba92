/* gate.h - the veto that each of Slurm's schedulers asks for */
#ifndef COP_HOST_GATE_H
#define COP_HOST_GATE_H

#include "src/plugins/host/host.h"

/* RET the waiting job, or NULL; job part is for the partition that it points at
 */
extern cop_job_t *host_gate_find(job_record_t *job_ptr,
				 cop_job_part_t **job_part);

/* Clears the nodes that a job ahead of this one, in this pass, waits for. */
extern void host_gate_mask_closed(const job_record_t *job_ptr, bitstr_t *nodes);

/* Asks for another pass of the main scheduler, if this is one. */
extern void host_gate_pass_again(const job_record_t *job_ptr);

#endif
