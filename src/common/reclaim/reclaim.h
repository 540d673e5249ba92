/* reclaim.h - give waiting jobs back the room that is theirs */
#ifndef COP_RECLAIM_H
#define COP_RECLAIM_H

#include "src/common/cluster/request.h"
#include "src/common/order/order.h"

/* A hold ends this long after its room should have been free, at the latest. */
#define COP_HOLD_OVERDUE 600

/* A hold ends this long after its room is free, if the job has not started. */
#define COP_HOLD_UNUSED 120

/* A job that others were preempted for in vain has no claim for this long. */
#define COP_CLAIM_PENALTY 3600

/* Would a job start now, if some running jobs were gone? */
typedef struct {
	cop_job_t *job;
	cop_job_part_t *job_part;
	const cop_vec_t *gone; /* cop_job_t; each with all its components */
	/* Other jobs that give up their CPUs, or NULL */
	const cop_vec_t *suspended;
	/* Suspended jobs whose idle CPUs the job may not have, or NULL */
	const cop_vec_t *spared;
	const cop_vec_t *other_comps; /* cop_claim_t, not yet in the ledger */
	const cop_claim_t *claim; /* on whose room the job is tried, or NULL */
	cop_nodes_t *nodes; /* IN: the nodes on offer; OUT: the nodes picked */
	double cpus; /* OUT */
} cop_trial_t;

typedef struct {
	cop_job_t *victim;
	const cop_job_t *claimant;
	const cop_queue_assoc_t *assoc; /* the claimant's */
	const char *grounds; /* a word, such as guarantee or soft-limit */
	bool suspends; /* the victim gives up only its CPUs, and loses nothing
			*/
	int resource; /* the resource that the victim has most of */
	int64_t ran; /* seconds, earlier preempted runs included */
	int64_t lost; /* the same, but no more than its checkpoint= */
	double loss; /* those seconds times the victim's share of the pool */

	/* What justifies the grounds: "cpu=8 used, guaranteed 4" */
	char victim_figures[384], claimant_figures[384];
} cop_preemption_t;

/* The part of sched/backend.h that reclaim needs. Each function gets arg. */
typedef struct {
	/* RET whether the job would start, by the scheduler's own limits too */
	bool (*trial)(void *arg, cop_trial_t *trial);

	/*
	 * Removes the nodes on which a run from that time would meet a
	 * reservation. RET false if the job could not start then on any node
	 */
	bool (*avoid_reservations)(void *arg, const cop_job_t *job,
				   const cop_job_part_t *job_part, time_t start,
				   cop_nodes_t *nodes);

	/* RET whether the scheduler's own rules keep the job from preemption */
	bool (*is_exempt)(void *arg, const cop_job_t *job);

	/* RET whether a job is still being cleaned off the node */
	bool (*is_completing)(void *arg, uint32_t node);

	/* Preempts, or only logs that it would. Must not change the ledger. */
	void (*preempt)(void *arg, const cop_preemption_t *preemption);

	/* RET whether to leave the other claims to the next call */
	bool (*is_time_spent)(void *arg);

	/* RET whether even a search that has begun must be cut short */
	bool (*is_overdue)(void *arg);
} cop_preempt_ops_t;

/*
 * Fills in the request of a job, at its fewest nodes.
 * RET a new set of the nodes that it may use, or NULL if it cannot be tried now
 */
typedef cop_nodes_t *cop_describe_t(void *arg, cop_job_t *job,
				    cop_job_part_t *job_part,
				    cop_request_t *request);

typedef struct cop_survey cop_survey_t;

typedef struct {
	cop_ledger_t *ledger;
	cop_order_t *order;
	const cop_preempt_ops_t *ops;
	cop_describe_t *describe;
	void *arg;
	bool act; /* or else claims are only reported */

	/*
	 * A backend that sees every change to its nodes and running jobs may
	 * count them here. A claim that other jobs are in the way of is then
	 * tried again only after a change.
	 */
	uint64_t changes;

	/* Tests compare with this, which turns shortlist.h off. */
	bool searches_all_nodes;

	cop_survey_t *survey; /* from its first use to the end of a run */
	cop_ptrmap_t rounds; /* for round.c */
	bool unsettled; /* the last run changed what a ranking depends on */
} cop_reclaim_t;

typedef struct {
	bool room_is_free; /* for some claimant, so the scheduler should run */
	bool cut_short; /* claims are left, for lack of time */
} cop_reclaim_result_t;

/* Ends the claims that are over, and serves those that are due. */
extern cop_reclaim_result_t cop_reclaim_run(cop_reclaim_t *reclaim);

/*
 * Call it after cop_reclaim_run().
 * RET when reclaim has work again even if no job changes, or COP_NEVER
 */
extern time_t cop_reclaim_next_due(const cop_reclaim_t *reclaim);

#endif
