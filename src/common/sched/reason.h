/* reason.h - the reason that Coppice gives for a waiting job, if any */
#ifndef COP_SCHED_REASON_H
#define COP_SCHED_REASON_H

#include "src/common/order/wait.h"
#include "src/common/sched/sched.h"

typedef struct {
	const char *word; /* such as QueueUserLimit; NULL for no reason */
	uint32_t digest; /* changes whenever the text would; 0 with no word */
	bool claims; /* the word is QueueReclaiming */
	bool may_have_plan; /* backfill may still plan a start for the job */
	/* With no word: the job waits for a claim's licences */
	bool licenses_held;
	cop_wait_t wait;
} cop_reason_t;

/* RET false if the job surely has no reason, and shows none; this is cheap */
extern bool cop_reason_is_possible(const cop_sched_t *sched,
				   const cop_job_t *job);

/* IN refused - whether the scheduler has looked for room, and found none */
extern void cop_reason_find(const cop_sched_t *sched, cop_job_t *job,
			    bool refused, cop_reason_t *reason);

/* RET a new, printable string, for a reason that has a word */
extern char *cop_reason_text(const cop_sched_t *sched, const cop_job_t *job,
			     const cop_reason_t *reason);

#endif
