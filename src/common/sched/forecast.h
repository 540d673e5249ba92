/* forecast.h - tell a submitter which rules will keep a job waiting */
#ifndef COP_FORECAST_H
#define COP_FORECAST_H

#include "src/common/sched/sched.h"

/*
 * The first two are for a job that a queue takes, and that is not in the ledger
 * yet. Each of the three gives a new string, or NULL if there is nothing to
 * tell.
 */

/* As in PBS such a job is accepted, since the limit may be raised. */
extern char *cop_forecast_too_large(cop_ledger_t *ledger,
				    const cop_submission_t *submission,
				    cop_queue_t *queue);

/* The rule that the job would wait for */
extern char *cop_forecast_wait(cop_ledger_t *ledger,
			       const cop_submission_t *submission,
			       cop_queue_t *queue, bool reserved);

/* The rule that stops a job of the ledger in all its partitions */
extern char *cop_forecast_rule(cop_ledger_t *ledger, cop_job_t *job);

/*
 * RET the first time, from earliest on, at which the rules let the job start in
 * some partition
 */
extern time_t cop_forecast_start(cop_ledger_t *ledger, cop_job_t *job,
				 time_t earliest);

#endif
