/* shape.h - a job's request, as the planner counts */
#ifndef COP_HOST_SHAPE_H
#define COP_HOST_SHAPE_H

#include "src/plugins/host/plan/judge.h"

/*
 * Fills in all but the required nodes. The shape of a job that is not judged
 * asks for no more than the job does.
 * IN has_threads - some node has several CPUs on a core
 */
extern host_unjudged_t host_shape_read(const cop_job_test_t *test,
				       bool has_threads, cop_shape_t *shape);

#endif
