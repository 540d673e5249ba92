/* restore.h - take up the claims that were in progress before a restart */
#ifndef COP_RESTORE_H
#define COP_RESTORE_H

#include "src/common/ledger/claim.h"

/*
 * Holds room again for each saved cop_claim_t whose room is still to be had,
 * and looks for no victims. Takes the claims.
 */
extern void cop_claims_restore(cop_ledger_t *ledger, const cop_vec_t *saved);

/* A job whose victims were chosen before a restart does not wait again. */
extern void cop_claimant_resume(cop_ledger_t *ledger, cop_job_t *job);

#endif
