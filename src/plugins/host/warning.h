/* warning.h - the signal and the line that tell a job of its preemption */
#ifndef COP_HOST_WARNING_H
#define COP_HOST_WARNING_H

#include "src/plugins/host/host.h"

/*
 * Each of these takes the leader of a heterogeneous job, and acts on the whole.
 * They lock het_job_list, so no hook may call them.
 */

/* Adds the job's records to components. */
extern void host_job_components(job_record_t *job_ptr, cop_vec_t *components);

/* RET whether a warning would send a signal to any process of the job */
extern bool host_warning_reaches(job_record_t *job_ptr, uint32_t grace);

extern void host_warning_signal(job_record_t *job_ptr);

/* queue is the claimant's, or NULL to leave it out. */
extern void host_warning_write(job_record_t *job_ptr, const char *queue);

#endif
