/* estimate.h - when the queues' rules will let a waiting job start */
#ifndef COP_ESTIMATE_H
#define COP_ESTIMATE_H

#include "src/common/limits/limits.h"

/* What is further off than this is not told apart from never. */
#define COP_ESTIMATE_HORIZON (365 * 86400L)

typedef enum {
	COP_OUTLOOK_OPEN, /* no rule stops the job now */
	COP_OUTLOOK_START,
	COP_OUTLOOK_LAST, /* not before start: the job is idle */
	COP_OUTLOOK_LATER, /* not before start: too many jobs are ahead of it */
	/* With these no start is in sight. */
	COP_OUTLOOK_ENDLESS, /* a job in its way has no end */
	COP_OUTLOOK_FAR, /* past the horizon */
	COP_OUTLOOK_NEVER, /* the job, a rule or the pool has to change */
} cop_outlook_t;

typedef struct {
	cop_outlook_t outlook;
	time_t start; /* the horizon if none is in sight */
	bool behind_others; /* waiting jobs go before it under its rules */
} cop_estimate_t;

/*
 * Supposes that each job lasts until its time limit, that none is preempted,
 * and that no others start but those that wait ahead of this one for one of its
 * rules. It is for the next task of an array, and for all components of a
 * heterogeneous job. Whether nodes are free then is not asked, but an idle
 * job waits until its pool has enough left over by all other jobs.
 * RET an estimate whose start is not before earliest
 */
extern cop_estimate_t cop_limits_estimate(cop_ledger_t *ledger, cop_job_t *job,
					  cop_job_part_t *job_part,
					  time_t earliest);

/* RET whether a gives the earlier start, or else the better hope of one */
extern bool cop_estimate_is_better(const cop_estimate_t *a,
				   const cop_estimate_t *b);

#endif
