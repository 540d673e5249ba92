/* headroom.h - the rules on amounts that bind a waiting job, as a list */
#ifndef COP_HEADROOM_H
#define COP_HEADROOM_H

#include "src/common/limits/limits.h"

/* One rule on one resource */
typedef struct {
	enum {
		COP_UNDER_LIMIT,
		COP_UNDER_CEILING,
		COP_UNDER_BORROW_TIME, /* idle jobs do not count */
		COP_UNDER_GUARANTEE, /* only guaranteed jobs count */
		COP_UNDER_OWN_NODES,
		COP_UNDER_POOL, /* with all OwnNodes in it: for an idle job */
	} kind;
	const cop_usage_t *usage;
	const cop_share_t *share; /* NULL for a limit */
	int resource;
	double used, need, max;
} cop_headroom_rule_t;

/* The use is a copy, which changes as jobs are supposed to end and start. */
typedef struct {
	const cop_ledger_t *ledger;
	cop_vec_t rules; /* cop_headroom_rule_t */
} cop_headroom_t;

/*
 * Lists the rules for the job in that partition, with its other components.
 * IN verdict - what stops it now, which may know its size better
 * IN on_own_nodes - suppose that it runs on its queue's OwnNodes
 */
extern void cop_headroom_init(cop_headroom_t *headroom,
			      const cop_ledger_t *ledger, const cop_job_t *job,
			      const cop_job_part_t *job_part,
			      const cop_verdict_t *verdict, bool on_own_nodes);

extern void cop_headroom_fini(cop_headroom_t *headroom);

/* Sets guarantees and ceilings as they are while those share_windows are open.
 */
extern void cop_headroom_set_windows(cop_headroom_t *headroom, cop_mask_t open);

/* RET whether the job passes all the rules */
extern bool cop_headroom_suffices(const cop_headroom_t *headroom);

/* RET whether it would, were it alone under them */
extern bool cop_headroom_could_suffice(const cop_headroom_t *headroom);

/* RET whether one of the rules counts by that usage record */
extern bool cop_headroom_has_usage(const cop_headroom_t *headroom,
				   const cop_usage_t *usage);

/* RET whether such a job counts under one of the rules */
extern bool cop_headroom_counts_waiting(const cop_headroom_t *headroom,
					const cop_job_part_t *job_part);
extern bool cop_headroom_counts_started(const cop_headroom_t *headroom,
					const cop_job_t *job);

/* RET how many of another job's waiting tasks the rules have room for */
extern double cop_headroom_fit(const cop_headroom_t *headroom,
			       const cop_job_part_t *job_part, double tasks);

/* Adds that many waiting tasks to the use; fewer than 0 to take them off. */
extern void cop_headroom_charge(cop_headroom_t *headroom,
				const cop_job_part_t *job_part, double tasks);

/* Takes a started job off the use. Call it in the order of their ends. */
extern void cop_headroom_release(cop_headroom_t *headroom,
				 const cop_job_t *job);

/* RET the part in which to suppose that another component starts */
extern const cop_job_part_t *cop_headroom_part_of(const cop_job_t *comp);

#endif
