/* forecast.h - tell a submitter that the queues' rules will keep a job waiting
 */
#ifndef COP_HOST_FORECAST_H
#define COP_HOST_FORECAST_H

#include "src/plugins/host/host.h"

/*
 * For a job that a queue takes and that has no record yet: that it is too large
 * ever to start, or under --test-only, the rule that it would wait for.
 * RET a new string, or NULL if there is nothing to tell
 */
extern char *host_forecast_note(const job_desc_msg_t *desc,
				const cop_submission_t *submission,
				cop_queue_t *queue);

/* RET a new string, the rule that stops the job in all partitions; or NULL */
extern char *host_forecast_rule(cop_job_t *job);

/* After a selection for --test-only. Puts the start off to when rules allow. */
extern void host_forecast_start(job_record_t *job_ptr, cop_job_t *job);

#endif
