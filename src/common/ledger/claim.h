/* claim.h - room that is held for a waiting job */
#ifndef COP_CLAIM_H
#define COP_CLAIM_H

#include "src/common/ledger/job.h"

/* What stands in the way of a claim */
typedef enum {
	COP_OBSTACLE_NONE,
	COP_OBSTACLE_FORFEIT, /* victims of a forfeited claim still run */
	COP_OBSTACLE_ROUND, /* this round has taken enough */
	COP_OBSTACLE_LONG_RUN, /* see reclaim/patience.h */
	COP_OBSTACLE_GUARANTEE, /* jobs that the claimant may not preempt */
	COP_OBSTACLE_EXEMPT, /* PreemptExemptTime, or a rule of the scheduler */
	COP_OBSTACLE_EXPRESS, /* or of a higher Priority, under PreemptWithin */
	COP_OBSTACLE_CLASS, /* jobs of the class guaranteed */
	COP_OBSTACLE_PROTECTED,
	/* The claimant would not start even with the jobs gone */
	COP_OBSTACLE_FIT,
	COP_OBSTACLE_FAILED, /* room was made, but the claimant did not start */
} cop_obstacle_t;

/* A claim for one task, which is charged as running from when it is made */
typedef struct cop_claim {
	cop_job_t *job;
	cop_job_part_t *job_part;
	cop_alloc_t *alloc;
	struct cop_claim *next; /* of the same job */

	uint32_t *awaited; /* the jobs that still have to go first */
	uint32_t awaited_count;
	/* The suspended jobs on its nodes whose idle CPUs it may not have */
	uint32_t *spared;
	uint32_t spared_count;
	uint32_t victims; /* how many jobs were preempted for the claim */
	time_t made;
	time_t free_by; /* when the last awaited job should be gone */
	time_t free_since; /* 0 until the awaited jobs are gone */
} cop_claim_t;

/* reclaim/ writes all but claims and claim_count. */
typedef struct cop_claimant {
	time_t since; /* when the job gained grounds */
	time_t next_try;
	uint64_t tried_at_change; /* see cop_reclaim_t; 0 if time may help */
	time_t patient_until; /* when time alone may help after all */
	/* After a forfeit, the job takes no victims before this time. */
	time_t victims_after;
	uint16_t rights; /* the job's grounds at the last try */
	cop_claim_t *claims;
	uint32_t claim_count;
	bool room_is_free; /* of some claim, at the last review */
	cop_obstacle_t obstacle;
	const cop_queue_conf_t *blocker; /* the queue in the way, or NULL */
	uint32_t would_preempt; /* as last reported, where Mode forbids it */
} cop_claimant_t;

/* RET the job's claimant state, which is created on first use */
extern cop_claimant_t *cop_claimant_get(const cop_ledger_t *ledger,
					cop_job_t *job);

static inline uint32_t cop_job_claims(const cop_job_t *job)
{
	return job->claimant ? job->claimant->claim_count : 0;
}

/* RET whether the last try met more than the round, so that no start is near */
static inline bool cop_claimant_is_blocked(const cop_claimant_t *claimant)
{
	return claimant && claimant->obstacle > COP_OBSTACLE_ROUND;
}

/* COP_EACH_CLAIM (claim, job) { ... }: the job's claims, the newest first */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define COP_EACH_CLAIM(claim, job)                                             \
	for (const cop_claim_t *claim =                                        \
		     (job)->claimant ? (job)->claimant->claims : NULL;         \
	     claim; claim = claim->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Takes the claim, whose room is held from now on. */
extern void cop_claim_add(cop_ledger_t *ledger, cop_claim_t *claim);

/* Adds the claim (sign 1) to limits and shares, or takes it off. */
extern void cop_claim_charge(cop_ledger_t *ledger, const cop_claim_t *claim,
			     int sign, cop_whatif_t *whatif);

/* The claim stops waiting for jobs that have ended, or that is_gone names. */
extern void cop_claim_prune(cop_ledger_t *ledger, cop_claim_t *claim,
			    bool (*is_gone)(const cop_claim_t *claim,
					    const cop_job_t *job));

/* RET whether some claim in the ledger waits for the job to go */
static inline bool cop_job_is_awaited(const cop_ledger_t *ledger,
				      const cop_job_t *job)
{
	return cop_map_get(&ledger->awaited, &job->id, sizeof(job->id));
}

/* Takes the claim out of the ledger, and frees nothing. */
extern void cop_claim_detach(cop_ledger_t *ledger, cop_claim_t *claim);

/* Frees a claim that is not in the ledger. */
extern void cop_claim_destroy(cop_ledger_t *ledger, cop_claim_t *claim);

/* Ends a claim whose room is lost, or went unused. */
extern void cop_claim_abandon(cop_ledger_t *ledger, cop_claim_t *claim);

/* Ends all claims of a job that gives them up: see forfeit.h. */
extern void cop_claims_forfeit(cop_ledger_t *ledger, cop_job_t *job);

/* A task of the job has started on alloc: ends the most similar claim. */
extern void cop_claim_fulfil(cop_ledger_t *ledger, cop_job_t *job,
			     const cop_alloc_t *alloc);

#endif
