/* judge.h - which jobs the planner leaves to select/cons_tres */
#ifndef COP_HOST_JUDGE_H
#define COP_HOST_JUDGE_H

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

/* RET why the shape does not say all that matters of the job, or HOST_JUDGED */
extern host_unjudged_t host_judge_shape(const cop_job_test_t *test,
					uint16_t cr_type,
					const cop_shape_t *shape);

/* RET an option's value, or 0 if it was not given */
static inline uint16_t host_given(uint16_t value)
{
	return value == NO_VAL16 || value == INFINITE16 ? 0 : value;
}

#endif
