/* limits.h - may a waiting job start? */
#ifndef COP_LIMITS_H
#define COP_LIMITS_H

#include "src/common/ledger/claim.h"

typedef enum {
	COP_CAUSE_NONE,
	/* The queue does not take the job in this partition */
	COP_CAUSE_BARRED,
	COP_CAUSE_DOWN,
	COP_CAUSE_CLOSED, /* outside the queue's When */
	COP_CAUSE_SPILL, /* the job would run past its window */
	COP_CAUSE_DEDICATED, /* the job would run in another queue's time */

	/* A job with one of these three may still try: see order/wait.h. */
	COP_CAUSE_RIVAL, /* another queue's guarantee keeps taking the room */
	COP_CAUSE_OWN_NODES, /* the job fits only another queue's OwnNodes */
	COP_CAUSE_NODES, /* the job fits only another queue's Nodes */

	COP_CAUSE_LIMIT,
	COP_CAUSE_JOB_SIZE, /* MaxPerJob, by the job's real size */
	COP_CAUSE_BORROW_TIME,
	COP_CAUSE_GUARANTEE, /* the class guaranteed, and no room there */
	COP_CAUSE_CEILING,
	COP_CAUSE_LICENSE, /* held for a claim */
} cop_cause_t;

/* A verdict's pointers last while the job keeps its queue association. */
typedef struct cop_verdict {
	cop_cause_t cause;
	/* The association that was checked; NULL for State and windows */
	const cop_queue_assoc_t *assoc;
	/* The rule's queue, except for a Limit line */
	const cop_queue_t *queue;
	const cop_window_t *window;
	const cop_bound_t *bound;

	/* From COP_CAUSE_LIMIT on: used + need is more than max. */
	const cop_usage_t *usage; /* NULL for COP_CAUSE_JOB_SIZE */
	int resource;
	double used, need, max;

	/* With no cause: the job passes only on nodes that its owner has. */
	bool tight;
	bool never; /* the job is too large for the rule even alone */
} cop_verdict_t;

typedef struct {
	cop_job_t *job;
	cop_job_part_t *job_part;
	/* The job's real size, or NULL for its least */
	const cop_alloc_t *alloc;
	/* The job may get reserved nodes; alloc overrides this */
	bool reserved;
	/* Skip ceilings: a claim would make room under them */
	bool past_ceilings;
	const cop_whatif_t *whatif; /* only for cop_limits_check_task() */
} cop_attempt_t;

static inline const cop_tres_t *cop_attempt_tres(const cop_attempt_t *attempt)
{
	return attempt->alloc ? cop_alloc_extent(attempt->alloc)->total :
				attempt->job_part->tres;
}

static inline bool cop_attempt_is_reserved(const cop_attempt_t *attempt)
{
	return attempt->alloc ? cop_alloc_is_reserved(attempt->alloc) :
				attempt->reserved;
}

/*
 * Checks one component, for a task beyond those that the job has claims for.
 * RET true if the component may start, else false with the first rule that
 * stops it
 */
extern bool cop_limits_check_task(const cop_ledger_t *ledger,
				  const cop_attempt_t *attempt,
				  cop_verdict_t *verdict);

/* Checks a job with all its components. The job may use its own claim. */
extern bool cop_limits_check(cop_ledger_t *ledger, const cop_attempt_t *attempt,
			     cop_verdict_t *verdict);

/*
 * Checks a suspended component with the allocation that it would have again,
 * and if it passes, adds it to whatif. Windows do not apply.
 */
extern bool cop_limits_check_resume(cop_job_t *comp, const cop_alloc_t *alloc,
				    cop_whatif_t *whatif,
				    cop_verdict_t *verdict);

/* Checks the job's least size, and what its last real size ran into. */
extern bool cop_limits_check_part(cop_ledger_t *ledger, cop_job_t *job,
				  cop_job_part_t *job_part,
				  cop_verdict_t *verdict);

/*
 * RET true if the job may start in any partition, else false with the verdict
 * of its first partition
 */
extern bool cop_limits_check_job(cop_ledger_t *ledger, cop_job_t *job,
				 cop_verdict_t *verdict);

/* Remembers why the job's real size was refused. NULL forgets it. */
extern void cop_limits_note_over(cop_ledger_t *ledger, cop_job_t *job,
				 const cop_verdict_t *verdict);

/* RET whether State and windows would let the job start at that time */
extern bool cop_limits_check_time(const cop_ledger_t *ledger,
				  const cop_job_part_t *job_part, time_t start,
				  cop_verdict_t *verdict);

/* RET false if tres is too large even with all nodes up and idle */
extern bool cop_limits_could_pass(const cop_queue_assoc_t *assoc,
				  const cop_tres_t *tres,
				  cop_verdict_t *verdict);

/*
 * RET what the queue may hold before BorrowMaxTime binds the job. Idle jobs use
 * none of the guarantee, so they are extra, and it always binds them.
 */
static inline double cop_borrow_time_bound(const cop_job_part_t *job_part,
					   int resource)
{
	const cop_share_t *share = job_part->assoc->share;

	if (job_part->job_class == COP_CLASS_IDLE)
		return 0;
	return share->of[resource].guaranteed +
	       share->idle.of[resource][COP_USED];
}

/* RET whether any rule for this association looks at the size of a job */
extern bool cop_limits_bind_size(const cop_queue_assoc_t *assoc);

/* RET the part of tres that the queue's OwnNodes have no room for, in rest */
extern const cop_tres_t *cop_beyond_own_nodes(const cop_queue_assoc_t *assoc,
					      const cop_tres_t *tres,
					      const cop_whatif_t *whatif,
					      cop_tres_t *rest);

/* RET the least that this part of one task would cost the shares */
extern const cop_tres_t *cop_pooled_charge(const cop_job_part_t *job_part,
					   const cop_whatif_t *whatif,
					   cop_tres_t *rest);

#endif
