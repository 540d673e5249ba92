/* hold.h - the life of a claim once its victims are chosen */
#ifndef COP_HOLD_H
#define COP_HOLD_H

#include "src/common/reclaim/reclaim.h"

/*
 * Ends each hold whose room is lost, unwanted or unused for too long.
 * RET whether a remaining hold has its room free
 */
extern bool cop_holds_review(const cop_reclaim_t *reclaim);

/* RET whether the last review found free room for each component of the job */
extern bool cop_hold_is_free(const cop_job_t *job);

/*
 * Keeps a job that did not start in its room from claiming for a while. The
 * claimant may be that of any component.
 */
extern void cop_hold_penalise(const cop_ledger_t *ledger,
			      cop_claimant_t *claimant, bool victims);

/* RET when the hold runs out, unless its job starts */
extern time_t cop_hold_expiry(const cop_claim_t *claim);

#endif
