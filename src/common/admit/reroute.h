/* reroute.h - where today's policy would put a job that is in already */
#ifndef COP_REROUTE_H
#define COP_REROUTE_H

#include "src/common/admit/admit.h"

typedef struct {
	cop_queue_t *queue; /* NULL if no queue takes the job */
	cop_class_t job_class; /* of a started job */
	bool differs; /* from what the job has */
} cop_destination_t;

/*
 * Sorts the job as if it were new, though State and the limits on submission do
 * not refuse it. The submission's part_descs get the result. The job stays as
 * it is.
 */
extern cop_destination_t cop_reroute_find(const cop_router_t *router,
					  cop_ledger_t *ledger,
					  const cop_job_t *job,
					  cop_submission_t *submission);

#endif
