/*
 * patience.h - when a claimant waits, rather than cut short a long, safe run
 *
 * A team that borrows one GPU can be made to give up a guaranteed job of forty,
 * if only its nodes would do. Other room mostly comes free long before the
 * claimant has lost as much by waiting as that job would by going.
 */
#ifndef COP_PATIENCE_H
#define COP_PATIENCE_H

#include "src/common/reclaim/search.h"

/*
 * IN victims - cop_candidate_t, of a claim on a guarantee
 * OUT plan - if so, the obstacle and how long the wait lasts at least
 * RET whether the claimant still waits for the sake of some victim
 */
extern bool cop_patience_spares(const cop_victim_search_t *search,
				const cop_vec_t *victims,
				cop_preempt_plan_t *plan);

#endif
