/* trial.h - ask Slurm whether a job would start with some others gone */
#ifndef COP_HOST_TRIAL_H
#define COP_HOST_TRIAL_H

#include "src/plugins/host/host.h"

/* For cop_backend_t */
extern bool host_trial(void *arg, cop_trial_t *trial);

extern bool host_in_trial(void);

/* Only in a trial. RET the answer to one slurm_preemption_enabled() */
extern bool host_trial_needs_preemption(void);

/* What the selector does during a trial */
extern int host_trial_select(const cop_job_test_t *test);

/* RET whether a trial is under way in which the job gives up only its CPUs */
extern bool host_trial_suspends(const job_record_t *job_ptr);

#endif
