/* order.h - demand, the order of the waiting jobs, and who has a claim */
#ifndef COP_ORDER_H
#define COP_ORDER_H

#include "src/common/gate/gate.h"

/* The scheduler sees higher steps first. */
enum {
	COP_STEP_BLOCKED, /* last, so that it uses up no depth of a pass */
	COP_STEP_REST,
	COP_STEP_TARGET,
	/*
	 * Plus the depth of the ancestor whose guarantee it fits. A job that
	 * fits a nearer one goes first, or it would have to preempt the other.
	 */
	COP_STEP_GUARANTEE,
	COP_STEP_OWN_GUARANTEE = COP_STEP_GUARANTEE + COP_MAX_DEPTH,
	COP_STEP_EXPRESS,
	COP_STEP_CLAIM,
};

/* The grounds on which a job may preempt, a bit each */
enum {
	COP_RIGHT_OWN_NODES = 1,
	COP_RIGHT_GUARANTEE = 2,
	COP_RIGHT_EXPRESS = 4,
	COP_RIGHT_BALANCE = 8,
	COP_RIGHT_SOFT = 16,
};

static inline bool cop_order_is_stale(const cop_ledger_t *ledger)
{
	return ledger->changed || ledger->surveyed != ledger->waiting.count;
}

/* RET whether the scheduler would not start the bid, however much were free */
static inline bool cop_bid_is_stuck(const cop_bid_t *bid)
{
	return bid->stuck || bid->unreachable;
}

/* RET that, or whether another component of its job is held or stuck */
extern bool cop_order_is_stuck(const cop_job_t *job, const cop_bid_t *bid);

/* Sets demand, and each bid's step and rights, if anything has changed. */
extern void cop_order_survey(cop_ledger_t *ledger);

/* The same for only the jobs that have come since, as if they were the last */
extern void cop_order_survey_newcomers(cop_ledger_t *ledger);

/* RET whether that queue's access lists let the job in */
typedef bool cop_access_t(const cop_job_t *job, const cop_queue_t *queue);

/* The periodic work: leaves, shares, PullFrom, a survey and targets. */
extern void cop_order_review(cop_ledger_t *ledger, cop_access_t *lets_in);

/* RET a number that is higher for a higher step, and then queue */
static inline int64_t cop_order_standing(const cop_bid_t *bid)
{
	return ((int64_t) bid->step << 33) + bid->priority;
}

/* RET a number that is higher for a bid that the scheduler is to see first */
static inline int64_t cop_order_rank(const cop_ledger_t *ledger,
				     const cop_bid_t *bid)
{
	if (ledger->one_queue)
		return (bid->step != COP_STEP_BLOCKED) +
		       (bid->step == COP_STEP_CLAIM);
	return cop_order_standing(bid);
}

/*
 * The scheduler starts task after task of an array on the step of the first.
 * Call this as each starts. RET true, once, when it has lost that step
 */
extern bool cop_order_task_started(cop_bid_t *bid);

/*
 * RET the job's grounds in all its partitions, by the last survey; none unless
 *	each component of a heterogeneous job has some
 */
extern unsigned cop_job_rights(const cop_job_t *job);

/* RET the grounds that a job has now, if it is ready and its limits let it */
extern unsigned cop_order_rights(const cop_ledger_t *ledger,
				 const cop_job_t *job, const cop_bid_t *bid);

/* RET the deepest guarantee below root that size fits, or NULL */
extern const cop_share_t *cop_order_fit(const cop_share_t *leaf,
					const cop_size_t *size);

/* RET whether the queue is guaranteed all that the pool has for such a job */
extern bool cop_order_has_whole_pool(const cop_share_t *leaf,
				     const cop_size_t *size);

extern bool cop_order_fits_target(const cop_share_t *leaf,
				  const cop_size_t *size);

/* RET whether a job of that size would leave the seat within its soft limits */
extern bool cop_order_within_soft(const cop_seat_t *seat,
				  const cop_size_t *size);

#endif
