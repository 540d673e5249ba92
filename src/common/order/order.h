/* order.h - the order of the waiting jobs, and each queue's demand */
#ifndef COP_ORDER_H
#define COP_ORDER_H

#include "src/common/limits/limits.h"
#include "src/common/order/grounds.h"
#include "src/common/share/borrowing.h"
#include "src/common/util/memory.h"

/* The scheduler sees the jobs of higher tiers first. */
enum {
	COP_TIER_BLOCKED, /* last, so that they use up no depth of a pass */
	COP_TIER_IDLE,
	COP_TIER_REST,
	COP_TIER_TARGET,
	/*
	 * Plus the depth of the ancestor whose guarantee the job fits. A job
	 * that fits a nearer one goes first, or it would preempt the other.
	 */
	COP_TIER_GUARANTEE,
	COP_TIER_OWN_GUARANTEE = COP_TIER_GUARANTEE + COP_MAX_DEPTH,
	COP_TIER_EXPRESS,
	COP_TIER_CLAIM,
	COP_TIER_FREE_ROOM, /* in sort keys only */
};

/* What the last ranking found for a waiting job in one of its partitions */
typedef struct {
	uint8_t tier;
	bool crowded_out : 1; /* other queues' guarantees leave too little */
	bool starving : 1;
	bool demands : 1; /* the job could run, so it counts as demand */
	uint16_t rights; /* the grounds on which the job may preempt */
	int priority; /* the queue's, copied here for the sort */
	uint32_t tasks; /* how many tasks of an array earn the tier */
} cop_rank_t;

/* Only this folder writes the order; others read it through functions. */
typedef struct {
	cop_ledger_t *ledger;

	/* The ranks of the ledger's first waiting jobs; newer jobs have none */
	size_t ranked, ranked_room;
	uint32_t *first_rank; /* by the job's place, and one more */
	cop_rank_t *ranks;
	size_t rank_room;
	bool any_starving;
	/* UserShare has moved jobs, so their places are the scheduler's order.
	 */
	bool by_place;
	/* Nobody is demoted, as the backend has yet to read its reservations.
	 */
	bool spares_standing;

	/* The jobs ranked so far, counted as claims */
	cop_whatif_t planned; /* as far as guarantees and limits have room */
	cop_whatif_t aimed; /* as far as targets have room */
	/* All that could run; in assured, all that waits for room there */
	cop_whatif_t demand;

	cop_ptrmap_t shares; /* cop_share_notes_t, of those with a job ranked */
	/* The queues with PullFrom and a ready job */
	cop_ptrmap_t busy_pullers;
	cop_ptrmap_t leftovers; /* for rivals.c */
} cop_order_t;

/* What the last ranking found in one queue and pool */
typedef struct {
	bool starving;
	cop_mask_t wanted; /* the resources that have a smallest_job */
	/* The least waiting job that fits the guarantee */
	double smallest_job[];
} cop_share_notes_t;

/* RET whether that queue's access lists let the job in */
typedef bool cop_access_t(void *arg, const cop_job_t *job,
			  const cop_queue_t *queue);

/* Borrows ledger. */
extern cop_order_t *cop_order_create(cop_ledger_t *ledger);

/* Accepts NULL. */
extern void cop_order_destroy(cop_order_t *order);

static inline bool cop_order_is_stale(const cop_order_t *order)
{
	const cop_ledger_t *ledger = order->ledger;

	return ledger->changed_from != SIZE_MAX ||
	       order->ranked != ledger->waiting.count;
}

/* Ranks the waiting jobs and sums their demand, if anything has changed. */
extern void cop_order_rank_pending(cop_order_t *order);

/* Ranks only the jobs that have come since, as if they were last in line. */
extern void cop_order_rank_newcomers(cop_order_t *order);

/* The periodic work: leaves, classes, PullFrom, ranks, standing and targets */
extern void cop_order_refresh(cop_order_t *order, cop_access_t *lets_in,
			      void *arg);

/* RET all zeros for a job that has not been ranked */
static inline const cop_rank_t *cop_order_rank(const cop_order_t *order,
					       const cop_job_t *job,
					       const cop_job_part_t *job_part)
{
	static const cop_rank_t none;

	if (job->state != COP_WAITING || job->aside ||
	    job->place >= order->ranked)
		return &none;
	return &order->ranks[order->first_rank[job->place] +
			     (job_part - job->parts)];
}

/* RET a number that is higher for a higher tier, and then queue priority */
static inline int64_t cop_rank_key(const cop_rank_t *rank)
{
	return ((int64_t) rank->tier << 33) + rank->priority;
}

/*
 * Of the borrowers with one rank, those go first whose queue has borrowed least
 * of late. A starving job is not kept back for its queue's past.
 */
static inline uint16_t cop_rank_turn(const cop_order_t *order,
				     const cop_rank_t *rank,
				     const cop_job_part_t *job_part)
{
	if (!order->ledger->policy->usage_half_life ||
	    (rank->tier != COP_TIER_REST && rank->tier != COP_TIER_TARGET))
		return 0;
	return rank->starving ? COP_FIRST_TURN :
				cop_share_turn(job_part->assoc->share);
}

/*
 * Claimants whose room is free go before those that still wait, which would use
 * up the depth of a pass, and before heterogeneous ones, at which a pass stops.
 * RET a number that is higher for a job that the scheduler is to see first
 */
static inline int64_t cop_order_sort_key(const cop_order_t *order,
					 const cop_job_t *job,
					 const cop_job_part_t *job_part)
{
	const cop_rank_t *rank = cop_order_rank(order, job, job_part);

	if (rank->tier == COP_TIER_CLAIM && !job->next_comp &&
	    cop_job_claims(job) && job->claimant->room_is_free)
		return cop_rank_key(
			       &(cop_rank_t){ .tier = COP_TIER_FREE_ROOM,
					      .priority = rank->priority }) *
		       (COP_FIRST_TURN + 1);
	if (order->ledger->one_queue)
		return COP_MIN(rank->tier, COP_TIER_REST) +
		       (rank->tier == COP_TIER_CLAIM);
	return cop_rank_key(rank) * (COP_FIRST_TURN + 1) +
	       cop_rank_turn(order, rank, job_part);
}

/* RET whether the last ranking found the job blocked in all its partitions */
extern bool cop_order_is_blocked(const cop_order_t *order,
				 const cop_job_t *job);

/*
 * RET the job's grounds in all its partitions, by the last ranking; none unless
 *	each component of a heterogeneous job has some
 */
extern unsigned cop_job_rights(const cop_order_t *order, const cop_job_t *job);

/* RET whether a starving job holds back the other jobs of its queue */
extern bool cop_order_is_starving(const cop_order_t *order,
				  const cop_share_t *share);

/*
 * The scheduler starts task after task of an array on the tier of the first.
 * Call this as each starts. RET true, once, when the array has lost that tier
 */
extern bool cop_order_task_started(cop_order_t *order, const cop_job_t *job,
				   const cop_job_part_t *job_part);

#endif
