/* describe.h - a claimant's request, and where reservations let it run */
#ifndef COP_HOST_DESCRIBE_H
#define COP_HOST_DESCRIBE_H

#include "src/plugins/host/host.h"

/* These two are for cop_backend_t. */
extern void host_describe(void *arg, cop_selection_t *selection,
			  cop_request_t *request);
extern bool host_avoid_reservations(void *arg, const cop_job_t *job,
				    const cop_job_part_t *job_part,
				    time_t start, cop_nodes_t *nodes);

#endif
