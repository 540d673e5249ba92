/* forfeit.c - claims that their job gave up after victims were chosen */
#include "src/common/ledger/forfeit.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

static bool _has_victims_left(const cop_ledger_t *ledger,
			      const cop_forfeit_t *forfeit)
{
	for (uint32_t i = 0; i < forfeit->awaited_count; i++) {
		const cop_job_t *job =
			cop_job_find(ledger, forfeit->awaited[i]);

		if (job && job->leaving)
			return true;
	}
	return false;
}

extern void cop_claim_forfeit(cop_ledger_t *ledger, cop_claim_t *claim)
{
	cop_forfeit_t *forfeit;

	if (!claim->victims) {
		cop_claim_abandon(ledger, claim);
		return;
	}
	COP_EACH_HET_COMP (comp, claim->job)
		if (comp->claimant)
			comp->claimant->victims_after =
				ledger->now + ledger->policy->reclaim_after;
	forfeit = cop_calloc(1, sizeof(*forfeit));
	*forfeit = (cop_forfeit_t){ claim->job_part->assoc, claim->alloc,
				    claim->awaited, claim->awaited_count,
				    claim->job_part->job_class ==
					    COP_CLASS_GUARANTEED };
	forfeit->assoc->users++;
	cop_vec_add(&ledger->forfeits, forfeit);
	forfeit->assoc->share->history.abandoned++;
	cop_claim_detach(ledger, claim);
	free(claim->spared);
	free(claim);
}

extern void cop_forfeits_charge(const cop_ledger_t *ledger, int sign,
				cop_whatif_t *whatif)
{
	COP_EACH (const cop_forfeit_t, forfeit, &ledger->forfeits) {
		cop_alloc_charge_shares(forfeit->alloc, forfeit->assoc,
					COP_CLAIMED, sign, whatif);
		if (forfeit->assured)
			cop_alloc_charge_assured(forfeit->alloc, forfeit->assoc,
						 COP_CLAIMED, sign, whatif);
	}
}

extern void cop_forfeits_review(cop_ledger_t *ledger)
{
	cop_vec_t *forfeits = &ledger->forfeits;
	size_t kept = 0;

	for (size_t i = 0; i < forfeits->count; i++) {
		cop_forfeit_t *forfeit = forfeits->items[i];

		if (_has_victims_left(ledger, forfeit)) {
			forfeits->items[kept++] = forfeit;
			continue;
		}
		forfeit->assoc->users--;
		cop_alloc_destroy(ledger, forfeit->alloc);
		free(forfeit->awaited);
		free(forfeit);
	}
	cop_vec_truncate(forfeits, kept);
}
