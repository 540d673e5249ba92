/*
 * update.h - what may be changed in a job that has started
 *
 * Each function gives NULL if the change is allowed, or else a new, printable
 * string that says why not.
 */
#ifndef COP_UPDATE_H
#define COP_UPDATE_H

#include "src/common/sched/sched.h"

/* IN time_limit - the longer one, in seconds from the job's start */
extern char *cop_update_time_limit(const cop_ledger_t *ledger,
				   const cop_job_t *job, uint32_t time_limit);

/* The job's comment would change. A started job keeps its class. */
extern char *cop_update_comment(const cop_job_t *job, const char *before,
				const char *after);

/* The job would give its nodes to taker. */
extern char *cop_update_merge(const cop_job_t *job, const cop_job_t *taker);

/* RET a new allocation: what a suspended component would hold again; or NULL */
typedef cop_alloc_t *cop_resumed_alloc_t(const cop_job_t *comp);

/* Judges a job with all of its components that are still suspended. */
extern char *cop_update_resume(cop_sched_t *sched, cop_job_t *job,
			       cop_resumed_alloc_t *resumed_alloc);

#endif
