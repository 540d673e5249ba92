/* suspend.h - suspend a victim, and know it from the jobs of an admin */
#ifndef COP_HOST_SUSPEND_H
#define COP_HOST_SUSPEND_H

#include "src/plugins/host/backend/victim_record.h"

/* RET whether Slurm could suspend the job, and later give it its CPUs alone */
extern bool host_suspend_is_possible(job_record_t *job_ptr);

/* RET whether its nodes may still be starting, stopping or resuming the job */
extern bool host_suspend_is_too_soon(const job_record_t *job_ptr);

extern void host_suspend(job_record_t *job_ptr, const host_victim_t *victim);

/* RET whether the job is suspended, and by Coppice */
extern bool host_is_suspended(const job_record_t *job_ptr);

/* RET a new list of all such job_record_t, the last to be suspended first */
extern cop_vec_t host_suspended(void);

/* RET a number that changes whenever such a job does, or comes or goes */
extern uint32_t host_suspended_version(void);

/* For any hook that tells of a change to a job */
extern void host_suspend_changed(job_record_t *job_ptr);

/* For a job that resumes: takes off the mark, and gives back its priority. */
extern void host_suspend_unmark(job_record_t *job_ptr);

/* Each second: looks for what has been done to such jobs without a hook. */
extern void host_suspended_review(void);

/*
 * Before the selector reads all jobs anew. It would give a suspended job that
 * has a priority its cores, as under gang scheduling.
 */
extern void host_suspended_zero_priorities(void);

/* At start: finds such jobs among Slurm's records. */
extern void host_suspended_adopt(void);

extern void host_suspended_free(void);

#endif
