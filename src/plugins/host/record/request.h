/* request.h - what a job asks for, in the core's terms */
#ifndef COP_HOST_REQUEST_H
#define COP_HOST_REQUEST_H

#include "src/plugins/host/host.h"

#include "src/common/cluster/request.h"

/*
 * A job is sized from a job_desc_msg_t at every stage, so that submission,
 * update and restart agree. Memory that the user did not give is NO_VAL64.
 */

/* Fills desc with pointers into the record. */
extern void host_desc_of_record(job_desc_msg_t *desc,
				const job_record_t *job_ptr);

/* RET whether the changes touch what a queue's rules look at */
extern bool host_desc_apply(job_desc_msg_t *desc,
			    const job_desc_msg_t *changes);

extern void host_request(const job_desc_msg_t *desc,
			 const part_record_t *part_ptr, cop_request_t *request);

/* Sets all of part_desc but barred, which it clears. */
extern void host_part_desc(const job_desc_msg_t *desc,
			   const part_record_t *part_ptr,
			   cop_part_desc_t *part_desc);

/* RET seconds, or COP_NO_TIME_LIMIT, for Slurm's minutes */
extern uint32_t host_time_limit(uint32_t minutes,
				const part_record_t *part_ptr);

/* RET DefCpuPerGPU or DefMemPerGPU, by its JOB_DEF_ type; or 0 */
extern uint64_t host_gpu_default(const part_record_t *part_ptr, uint16_t type);

#endif
