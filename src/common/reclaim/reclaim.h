/* reclaim.h - give waiting jobs back the room that is theirs */
#ifndef COP_RECLAIM_H
#define COP_RECLAIM_H

#include "src/common/ledger/claim.h"
#include "src/common/cluster/request.h"

/* A hold ends this long after its room should have been free, at the latest. */
#define COP_HOLD_OVERDUE 600

/* And this long after the room is free, if the claimant has not started. */
#define COP_HOLD_UNUSED 120

/* A job that others were preempted for in vain has no claim for this long. */
#define COP_CLAIM_PENALTY 3600

/* One node, as a claimant sees it */
typedef struct {
	bool eligible; /* by partition, features, reservations and Nodes */
	bool required;
	bool guarded; /* a job there may keep it off, however much is free */
	uint32_t group;
} cop_reach_t;

typedef struct {
	cop_request_t request; /* at its fewest nodes */
	cop_reach_t *nodes; /* zeroed, one for each node of the ledger */
	uint32_t groups, max_groups; /* 0, or it may span only so many */

	/*
	 * RET whether other, which runs on a guarded node or has a claim on
	 * any, keeps job off that node. May be NULL.
	 */
	bool (*clashes)(const cop_job_t *job, const cop_job_t *other,
			uint32_t node);

	cop_mask_t
		closes; /* it would keep others from all of these on a node */

	/*
	 * Whoever holds some of rivals blocks more than that: a share of a GPU
	 * blocks the GPU. blocks() adds that to size, other's own on the node.
	 */
	cop_mask_t rivals;
	void (*blocks)(const cop_job_t *other, uint32_t node, cop_tres_t *tres);
} cop_wish_t;

/* A question to the scheduler's selector, and its answer */
typedef struct {
	const cop_job_t *job;
	const cop_job_part_t *job_part;
	const cop_vec_t *gone; /* cop_job_t; each with all its components */
	bool *nodes; /* by node: those that it may use; then, those it got */
	double cpus; /* that it got */
} cop_trial_t;

typedef struct {
	cop_job_t *victim;
	const cop_job_t *claimant;
	const cop_queue_assoc_t *assoc; /* the claimant's */
	const char *grounds; /* a word, such as guarantee or soft-limit */
	int resource; /* the one that the victim has most of */
	int64_t ran; /* seconds, earlier preempted runs included */
	double loss; /* that, times its share of the pool */

	/* What justifies the grounds: "cpu=8 used, guaranteed 4" */
	char victim_figures[384], claimant_figures[384];
} cop_preemption_t;

/* What reclaim needs of the scheduler. Each gets arg first. */
typedef struct {
	/* RET false if the job cannot be tried now */
	bool (*describe)(void *arg, const cop_job_t *job,
			 const cop_job_part_t *job_part, cop_wish_t *wish);

	/* RET whether it would start, by the scheduler's own limits too */
	bool (*confirm)(void *arg, cop_trial_t *trial);

	/* RET whether the scheduler's own rules keep it from being preempted */
	bool (*exempt)(void *arg, const cop_job_t *job);

	/* RET whether a job is still being cleaned off the node */
	bool (*cleaning)(void *arg, uint32_t node);

	/* Preempts, or with act unset only tells. Changes no ledger. */
	void (*evict)(void *arg, const cop_preemption_t *preemption);

	/* RET whether reservations would let it start there at that time */
	bool (*lasts)(void *arg, const cop_job_t *job,
		      const cop_job_part_t *job_part, const cop_alloc_t *alloc,
		      time_t start);

	/* RET whether to leave the other claims to the next call */
	bool (*out_of_time)(void *arg);

	void *arg;
	bool act;

	/* RET whether a search must stop asking the selector */
	bool (*overdue)(void *arg);
} cop_reclaim_ops_t;

/*
 * Ends the claims that are over and serves those that are due. Call it about
 * once a second.
 * RET whether a claimant's room is free, so that the scheduler should run
 */
extern bool cop_reclaim(cop_ledger_t *ledger, const cop_reclaim_ops_t *ops);

/* For a job whose victims were chosen before a restart: it waits no more. */
extern void cop_reclaim_resume(cop_ledger_t *ledger, cop_job_t *job);

#endif
