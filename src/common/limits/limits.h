/* limits.h - may a waiting job start? */
#ifndef COP_LIMITS_H
#define COP_LIMITS_H

#include "src/common/ledger/claim.h"

typedef enum {
	COP_CAUSE_NONE,
	COP_CAUSE_BARRED, /* its queue does not take it in this partition */
	COP_CAUSE_DOWN,
	COP_CAUSE_CLOSED, /* When */
	COP_CAUSE_SPILL, /* it would run past its window */
	COP_CAUSE_DEDICATED, /* it would run in another queue's time */

	/* The gate lets a job with one of these three try: see order/wait.h. */
	COP_CAUSE_RIVAL, /* it needs room that another guarantee keeps taking */
	COP_CAUSE_OWN_NODES, /* the room that it fits is another's OwnNodes */
	COP_CAUSE_NODES, /* or another's Nodes */

	COP_CAUSE_LIMIT,
	COP_CAUSE_JOB_SIZE, /* MaxPerJob, by what it would really be given */
	COP_CAUSE_BORROW_TIME,
	COP_CAUSE_CEILING,
	COP_CAUSE_LICENSE, /* held for a claim */
} cop_cause_t;

/* Pointers in it last while the job keeps its association. */
typedef struct cop_verdict {
	cop_cause_t cause;
	const cop_queue_assoc_t
		*assoc; /* that it is about; NULL for State and windows */
	const cop_queue_t *queue; /* whose rule it is, unless a Limit line's */
	const cop_window_t *window;
	const cop_bound_t *bound;

	/* From COP_CAUSE_LIMIT on: used + need is more than max. */
	const cop_usage_t *usage; /* NULL for COP_CAUSE_JOB_SIZE */
	int resource;
	double used, need, max;

	/* With no cause: it passes only on nodes that its owner already has. */
	bool tight;
	bool never; /* the job is too large for the rule even alone */
} cop_verdict_t;

typedef struct {
	cop_job_t *job;
	cop_job_part_t *job_part;
	const cop_alloc_t
		*alloc; /* its real size; NULL to use the job part's */
	bool reserved; /* it may get reserved nodes; an allocation knows better
			*/
	bool past_ceilings; /* they are what a claim would make room under */
} cop_attempt_t;

/*
 * Judges a heterogeneous job whole. Leaves the ledger as it was.
 * RET true if it may start, else false with the first rule that stops it
 */
extern bool cop_limits_check(cop_ledger_t *ledger, const cop_attempt_t *attempt,
			     cop_verdict_t *verdict);

/* The same for one component, and for a task more than it has claims for */
extern bool cop_limits_check_task(const cop_ledger_t *ledger,
				  const cop_attempt_t *attempt,
				  cop_verdict_t *verdict);

/*
 * Judges the suspended components of one job together, each with the allocation
 * that it would have again. Windows are for starting a job, and do not apply.
 */
extern bool cop_limits_check_resume(const cop_attempt_t *attempts, size_t count,
				    cop_verdict_t *verdict);

/* cop_limits_check() for a job part as it stands, or what its last real size
 * ran into */
extern bool cop_limits_check_part(cop_ledger_t *ledger, cop_job_t *job,
				  cop_job_part_t *job_part,
				  cop_verdict_t *verdict);

/* RET true if it may start in any partition, else false with the first's */
extern bool cop_limits_check_job(cop_ledger_t *ledger, cop_job_t *job,
				 cop_verdict_t *verdict);

/* Remembers why the job's real size was refused. NULL forgets it. */
extern void cop_limits_note_over(cop_ledger_t *ledger, cop_job_t *job,
				 const cop_verdict_t *verdict);

/* RET whether State and windows would let it start at that time */
extern bool cop_limits_check_time(const cop_ledger_t *ledger,
				  const cop_job_part_t *job_part, time_t start,
				  cop_verdict_t *verdict);

/* RET false if that size is too large even with all nodes up and idle */
extern bool cop_limits_could_pass(const cop_queue_assoc_t *assoc,
				  const cop_tres_t *tres,
				  cop_verdict_t *verdict);

/* RET whether any rule for this association looks at the size of a job */
extern bool cop_limits_bind_size(const cop_queue_assoc_t *assoc);

/* RET the part of size that the queue's OwnNodes have no room for, in rest */
extern const cop_tres_t *cop_beyond_own_nodes(const cop_queue_assoc_t *assoc,
					      const cop_tres_t *tres,
					      bool planned_too,
					      cop_tres_t *rest);

#endif
