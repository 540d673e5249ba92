/* hold.h - the life of a claim once its victims are chosen */
#ifndef COP_HOLD_H
#define COP_HOLD_H

#include "src/common/reclaim/victim_search.h"

/* Takes the plan's allocation. */
extern cop_claim_t *cop_hold_begin(cop_ledger_t *ledger, cop_job_t *job,
				   cop_job_part_t *job_part,
				   cop_preempt_plan_t *plan);

/* Ends the claims that are over. RET whether one has its room free */
extern bool cop_holds_review(cop_ledger_t *ledger,
			     const cop_reclaim_ops_t *ops);

/* RET whether the pool's round has room for those cop_preemption_t */
extern bool cop_round_allows(const cop_ledger_t *ledger, const cop_pool_t *pool,
			     const cop_vec_t *preemptions);

/* Begins a round, unless one is under way. */
extern void cop_round_count(const cop_ledger_t *ledger, cop_pool_t *pool,
			    const cop_job_t *victim);

#endif
