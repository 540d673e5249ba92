/* round.h - how much one round of preemptions may take from a pool */
#ifndef COP_ROUND_H
#define COP_ROUND_H

#include "src/common/reclaim/reclaim.h"

/*
 * IN preemptions - cop_preemption_t, whose victims whatif counts as gone
 * RET whether RoundLimit and TerminationFactor leave room for them in the pool
 */
extern bool cop_round_allows(const cop_reclaim_t *reclaim,
			     const cop_pool_t *pool,
			     const cop_vec_t *preemptions,
			     const cop_whatif_t *whatif);

/* Adds a victim to the pool's round, and begins one if none is under way. */
extern void cop_round_count(cop_reclaim_t *reclaim, const cop_pool_t *pool,
			    const cop_job_t *victim);

/* RET when the pool's last round ends or ended; 0 if it has had none */
extern time_t cop_round_ends(const cop_reclaim_t *reclaim,
			     const cop_pool_t *pool);

/* After a restart: the pool's round takes no more victims before that time. */
extern void cop_round_restore(cop_reclaim_t *reclaim, const cop_pool_t *pool,
			      time_t ends);

extern void cop_rounds_free(cop_reclaim_t *reclaim);

#endif
