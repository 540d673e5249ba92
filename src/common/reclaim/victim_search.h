/* victim_search.h - find room for one job, and the victims that it costs */
#ifndef COP_VICTIM_SEARCH_H
#define COP_VICTIM_SEARCH_H

#include "src/common/reclaim/reclaim.h"

/* The safest jobs that a search may take */
typedef enum {
	COP_REACH_NONE, /* only room that costs no victim */
	COP_REACH_IDLE, /* and guests on the queue's OwnNodes */
	COP_REACH_BORROWED,
	COP_REACH_GUARANTEED,
} cop_reach_t;

typedef struct {
	cop_claim_t *claim; /* not in the ledger */
	cop_vec_t preemptions; /* cop_preemption_t */
	bool owed; /* if not, the room goes by the order of the queue */

	/* Why there is no room */
	cop_obstacle_t obstacle;
	const cop_queue_conf_t *blocker;
	time_t patient_until; /* 0 unless it spares a long run */
	bool beyond_reach; /* there are guaranteed jobs that it has not tried */
} cop_preempt_plan_t;

/*
 * Changes neither the ledger nor whatif, which has the plans for the job's
 * other components.
 * RET whether there is room; the plan's claim and preemptions are the caller's
 */
extern bool cop_victim_search(cop_reclaim_t *reclaim, cop_whatif_t *whatif,
			      cop_job_t *job, cop_job_part_t *job_part,
			      cop_reach_t reach, cop_preempt_plan_t *plan);

#endif
