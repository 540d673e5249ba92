/* warning.h - how a job, its owner and the log are told of a preemption */
#ifndef COP_HOST_WARNING_H
#define COP_HOST_WARNING_H

#include "src/plugins/host/backend/victim_record.h"

/*
 * Each of these takes the leader of a heterogeneous job, and acts on the whole.
 * They lock het_job_list, so no hook may call them.
 */

/* Adds the job's records to components. */
extern void host_job_components(job_record_t *job_ptr, cop_vec_t *components);

/* RET whether a warning would send a signal to any process of the job */
extern bool host_warning_reaches(job_record_t *job_ptr, uint32_t grace);

extern void host_warning_signal(job_record_t *job_ptr);

/* Writes the line on the job's terminal, or in its output. */
extern void host_warning_write(job_record_t *job_ptr,
			       const host_victim_t *victim);

/* Writes the word in the job's AdminComment. */
extern void host_warning_note(job_record_t *job_ptr,
			      const host_victim_t *victim);

/* verb is "preempting" or "would preempt". */
extern void host_warning_log(job_record_t *job_ptr, const host_victim_t *victim,
			     const char *verb);

/* RET whether PrivateData lets a victim know whom it gave way to */
extern bool host_may_name_claimant(void);

#endif
