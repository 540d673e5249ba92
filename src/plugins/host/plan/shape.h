/* shape.h - a job's request, as the planner counts */
#ifndef COP_HOST_SHAPE_H
#define COP_HOST_SHAPE_H

#include "src/plugins/host/host.h"

#include "src/common/plan/shape.h"

/* Why a question is left to select/cons_tres */
typedef enum {
	HOST_JUDGED,
	HOST_UNJUDGED_LAYOUT, /* options that bind tasks to sockets or cores */
	HOST_UNJUDGED_GRES,
	HOST_UNJUDGED_NETWORK, /* --switches, --contiguous, another topology */
	HOST_UNJUDGED_LICENSES,
	HOST_UNJUDGED_RESERVATION, /* of cores or GRES */
	HOST_UNJUDGED_SHARING, /* of CPUs between jobs */
	HOST_UNJUDGED_PREEMPTION, /* by another plugin than Coppice's */
	HOST_UNJUDGED_NODES,
	HOST_UNJUDGED_REFUSED, /* the selector would not take the answer */
	HOST_UNJUDGED_KINDS
} host_unjudged_t;

/*
 * RET whether the job could get room that the planner takes to be in use, so
 * that no shape stands for it
 */
extern bool host_shape_escapes(const cop_job_test_t *test);

/*
 * Fills in all but the required nodes. The shape of a job that is not judged
 * asks for no more than the job does.
 * IN has_threads - some node has several CPUs on a core
 */
extern host_unjudged_t host_shape_read(const cop_job_test_t *test,
				       bool has_threads, cop_shape_t *shape);

#endif
