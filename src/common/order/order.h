/* order.h - demand, the order of the waiting jobs, and who has a claim */
#ifndef COP_ORDER_H
#define COP_ORDER_H

#include "src/common/limits/limits.h"

/* The scheduler sees higher tiers first. */
enum {
	COP_TIER_BLOCKED, /* last, so that it uses up no depth of a pass */
	COP_TIER_REST,
	COP_TIER_TARGET,
	/*
	 * Plus the depth of the ancestor whose guarantee it fits. A job that
	 * fits a nearer one goes first, or it would have to preempt the other.
	 */
	COP_TIER_GUARANTEE,
	COP_TIER_OWN_GUARANTEE = COP_TIER_GUARANTEE + COP_MAX_DEPTH,
	COP_TIER_EXPRESS,
	COP_TIER_CLAIM,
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
	return ledger->changed || ledger->ranked != ledger->waiting.count;
}

/* RET whether the scheduler would not start the job part, however much were
 * free */
static inline bool cop_job_part_is_stuck(const cop_job_part_t *job_part)
{
	return job_part->stuck || job_part->unreachable;
}

/* RET that, or whether another component of its job is held or stuck */
extern bool cop_order_is_stuck(const cop_job_t *job,
			       const cop_job_part_t *job_part);

/* Sets demand, and each job part's tier and rights, if anything has changed. */
extern void cop_order_rank_pending(cop_ledger_t *ledger);

/* The same for only the jobs that have come since, as if they were the last */
extern void cop_order_rank_newcomers(cop_ledger_t *ledger);

/* RET whether that queue's access lists let the job in */
typedef bool cop_access_t(const cop_job_t *job, const cop_queue_t *queue);

/* The periodic work: leaves, shares, PullFrom, a ranking and targets. */
extern void cop_order_refresh(cop_ledger_t *ledger, cop_access_t *lets_in);

/* RET a number that is higher for a higher tier, and then queue */
static inline int64_t cop_order_standing(const cop_job_part_t *job_part)
{
	return ((int64_t) job_part->tier << 33) + job_part->priority;
}

/* RET a number that is higher for a job part that the scheduler is to see first
 */
static inline int64_t cop_order_sort_key(const cop_ledger_t *ledger,
					 const cop_job_part_t *job_part)
{
	if (ledger->one_queue)
		return (job_part->tier != COP_TIER_BLOCKED) +
		       (job_part->tier == COP_TIER_CLAIM);
	return cop_order_standing(job_part);
}

/*
 * The scheduler starts task after task of an array on the tier of the first.
 * Call this as each starts. RET true, once, when it has lost that tier
 */
extern bool cop_order_task_started(cop_job_part_t *job_part);

/*
 * RET the job's grounds in all its partitions, by the last ranking; none unless
 *	each component of a heterogeneous job has some
 */
extern unsigned cop_job_rights(const cop_job_t *job);

/* RET the grounds that a job has now, if it is ready and its limits let it */
extern unsigned cop_order_rights(const cop_ledger_t *ledger,
				 const cop_job_t *job,
				 const cop_job_part_t *job_part);

/* RET the deepest guarantee below root that size fits, or NULL */
extern const cop_share_t *cop_order_fit(const cop_share_t *leaf,
					const cop_tres_t *tres);

/* RET whether the queue is guaranteed all that the pool has for such a job */
extern bool cop_order_has_whole_pool(const cop_share_t *leaf,
				     const cop_tres_t *tres);

extern bool cop_order_fits_target(const cop_share_t *leaf,
				  const cop_tres_t *tres);

/* RET whether a job of that size would leave the association within its soft
 * limits */
extern bool cop_order_within_soft(const cop_queue_assoc_t *assoc,
				  const cop_tres_t *tres);

#endif
