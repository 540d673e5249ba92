/* suspension.h - a victim that is suspended, and will get its CPUs back */
#ifndef COP_SUSPENSION_H
#define COP_SUSPENSION_H

#include "src/common/ledger/job.h"

/* A job that an admin has suspended has none of this. */
typedef struct cop_suspension {
	cop_alloc_t *alloc; /* what the job holds once it has resumed */
	time_t since;
} cop_suspension_t;

/* RET the CPUs that the job will take back on the node; 0 for any other job */
extern double cop_suspension_cpus(const cop_job_t *job, uint32_t node);

/* RET what the job will take back of the CPUs that count for ceilings */
extern double cop_suspension_pooled_cpus(const cop_job_t *job);

/* The rest is for this folder. */

/* Takes the description's resumed, if it has one, before the job is charged. */
extern void cop_suspension_begin(cop_ledger_t *ledger, cop_job_t *job,
				 const cop_job_desc_t *desc);
extern void cop_suspension_end(cop_ledger_t *ledger, cop_job_t *job);

/* Keeps the job's room under Running limits and ceilings (sign 1), or not. */
extern void cop_suspension_charge(const cop_job_t *job, int sign);

#endif
