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

#endif
