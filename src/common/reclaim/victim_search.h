/* victim_search.h - one job's case for room: what it lacks, and who could give
 * it */
#ifndef COP_VICTIM_SEARCH_H
#define COP_VICTIM_SEARCH_H

#include "src/common/order/order.h"
#include "src/common/reclaim/reclaim.h"
#include "src/common/reclaim/fit.h"

/* A licence, or room under a ceiling, that the claimant is short of */
typedef struct {
	const cop_share_t *share; /* NULL for a licence */
	int resource;
	double amount;
} cop_need_t;

/* How far down a victim's queue may be taken */
typedef enum {
	COP_TO_TARGET,
	COP_TO_GUARANTEE,
	COP_TO_NOTHING, /* by an express job */
} cop_depth_t;

typedef struct {
	cop_ledger_t *ledger;
	const cop_reclaim_ops_t *ops;
	cop_job_t *job;
	cop_job_part_t *job_part;
	unsigned rights;
	cop_wish_t wish;
	cop_request_t on_nodes; /* the wish's request, without licences */

	bool own_only; /* the room is of the queue's own nodes alone */
	const cop_share_t *fits; /* the deepest guarantee that it fits */
	cop_mask_t judged; /* the resources that it fits it by */
	bool refused; /* the model has seen room where the selector did not */
	bool outgrown; /* its real size has been more than its rights cover */
	cop_depth_t depth;
	cop_vec_t needs;
	cop_vec_t blocked; /* kept sizes, of holdings that block more than they
			      hold */
	cop_fit_model_t *model;

	cop_alloc_t *alloc; /* where the selector last put it */
} cop_victim_search_t;

typedef struct {
	cop_alloc_t *alloc;
	cop_vec_t preemptions; /* cop_preemption_t */
	cop_vec_t awaited; /* cop_job_t: the victims, and those going anyway */
	time_t free_by;
	bool owed; /* or else the room goes by the order of the queue */

	/* Where there is no allocation */
	cop_obstacle_t obstacle;
	const cop_queue_conf_t *blocker;
} cop_preempt_plan_t;

/*
 * Changes nothing. With victims unset, looks only for room that costs nothing.
 * RET whether room can be made; free plan either way
 */
extern bool cop_victim_search(cop_ledger_t *ledger,
			      const cop_reclaim_ops_t *ops, cop_job_t *job,
			      cop_job_part_t *job_part, bool victims,
			      cop_preempt_plan_t *plan);

extern void cop_preempt_plan_free(cop_ledger_t *ledger,
				  cop_preempt_plan_t *plan);

/* scene.c: makes the case's room from the ledger, with all there still */
extern void cop_case_set_scene(cop_victim_search_t *search);
extern void cop_case_clear_scene(cop_victim_search_t *search);

/* scene.c: asks the selector; on success replaces the case's allocation */
extern bool cop_case_confirm(cop_victim_search_t *search);

/* rights.c: RET whether the claim holds for the size that it really has */
extern bool cop_rights_cover(const cop_victim_search_t *search,
			     const cop_alloc_t *alloc);

/* rights.c: RET what keeps the job from being this claimant's victim at all */
extern cop_obstacle_t cop_rights_bar(const cop_victim_search_t *search,
				     const cop_job_t *job);

/* rights.c: RET the grounds on which it may go next, or NULL */
extern const char *cop_rights_grounds(const cop_victim_search_t *search,
				      const cop_candidate_t *candidate);

/* figures.c: fills in the figures for its grounds, before the victim goes */
extern void cop_preemption_justify(const cop_victim_search_t *search,
				   const cop_candidate_t *victim,
				   cop_preemption_t *preemption);

/* rights.c: sets the cost of each open candidate */
extern void cop_rights_price(const cop_victim_search_t *search);

/* rights.c: fills in resource, ran and loss. RET the victim's share of pools */
extern double cop_preemption_measure(const cop_ledger_t *ledger,
				     cop_preemption_t *preemption);

#endif
