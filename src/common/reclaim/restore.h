/* restore.h - take up the claims that were in progress before a restart */
#ifndef COP_RESTORE_H
#define COP_RESTORE_H

#include "src/common/reclaim/reclaim.h"

/*
 * Holds room again for each saved cop_claim_t whose room is still to be had.
 * It looks for no victims. Takes the allocation and the awaited jobs of each.
 */
extern void cop_claims_restore(cop_ledger_t *ledger, const cop_vec_t *saved);

/* The pool's round takes no more victims before that time. */
extern void cop_round_restore(cop_pool_t *pool, time_t ends);

#endif
