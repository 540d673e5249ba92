/* forfeit.c - claims that their job gave up after victims were chosen */
#include "src/common/ledger/forfeit.h"

#include <stdlib.h>

#include "src/common/util/alloc.h"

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
	COP_EACH_PART (part, claim->job)
		if (part->plea)
			part->plea->victims_after =
				ledger->now + ledger->policy->reclaim_after;
	forfeit = cop_alloc(1, sizeof(*forfeit));
	*forfeit = (cop_forfeit_t){ claim->bid->seat, claim->layout,
				    claim->awaited, claim->awaited_count };
	forfeit->seat->users++;
	cop_vec_add(&ledger->forfeits, forfeit);
	forfeit->seat->share->history.abandoned++;
	cop_claim_detach(ledger, claim);
	free(claim);
}

extern void cop_forfeits_charge(const cop_ledger_t *ledger, int sign)
{
	COP_EACH (const cop_forfeit_t, forfeit, &ledger->forfeits)
		cop_layout_charge_shares(forfeit->layout, forfeit->seat,
					 COP_CLAIMED, sign);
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
		forfeit->seat->users--;
		cop_layout_destroy(ledger, forfeit->layout);
		free(forfeit->awaited);
		free(forfeit);
	}
	cop_vec_truncate(forfeits, kept);
}
