/* resume.h - what keeps a suspended victim waiting once its CPUs are free */
#ifndef COP_RESUME_H
#define COP_RESUME_H

#include "src/common/sched/sched.h"

/*
 * For a job that has a suspension. Whether its CPUs are free is for the backend
 * to say.
 * RET why the job may not resume yet, or NULL
 */
extern const char *cop_resume_obstacle(cop_sched_t *sched,
				       const cop_job_t *job);

#endif
