/* blocks.h - how topology/block keeps a job's nodes together */
#ifndef COP_HOST_BLOCKS_H
#define COP_HOST_BLOCKS_H

#include "src/plugins/host/host.h"

/* Groups the request's nodes by block, under topology/block only. */
extern void host_blocks_describe(const cop_job_test_t *test,
				 cop_request_t *request);

#endif
