/*
 * forfeit.h - claims that their job gave up after victims were chosen
 *
 * Such a claim holds no room. Until its victims have gone it still uses up the
 * queue's right to more victims, or one small job that is changed after each
 * warning could empty the cluster.
 */
#ifndef COP_FORFEIT_H
#define COP_FORFEIT_H

#include "src/common/ledger/claim.h"

typedef struct {
	cop_queue_assoc_t *assoc;
	cop_alloc_t *alloc;
	uint32_t *awaited;
	uint32_t awaited_count;
	bool assured; /* the job was of the class guaranteed */
} cop_forfeit_t;

/* Ends a claim whose job was changed, ended, or held by scontrol. */
extern void cop_claim_forfeit(cop_ledger_t *ledger, cop_claim_t *claim);

/* Charges all forfeited claims to their shares (sign 1), or takes them off. */
extern void cop_forfeits_charge(const cop_ledger_t *ledger, int sign,
				cop_whatif_t *whatif);

/* Forgets the forfeited claims whose victims have gone. */
extern void cop_forfeits_review(cop_ledger_t *ledger);

#endif
