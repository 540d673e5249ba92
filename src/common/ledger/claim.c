/* claim.c - room that is held for a waiting job */
#include "src/common/ledger/claim.h"

#include <stdlib.h>

#include "src/common/ledger/forfeit.h"
#include "src/common/util/alloc.h"

/* Both have their nodes in rising order. */
static uint32_t _common_nodes(const cop_layout_t *a, const cop_layout_t *b)
{
	uint32_t common = 0;

	for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
		uint32_t x = a->slots[i].node, y = b->slots[j].node;

		common += x == y;
		i += x <= y;
		j += y <= x;
	}
	return common;
}

extern cop_plea_t *cop_plea_get(const cop_ledger_t *ledger, cop_job_t *job)
{
	if (!job->plea) {
		job->plea = cop_alloc(1, sizeof(*job->plea));
		job->plea->since = ledger->now;
	}
	return job->plea;
}

extern cop_claim_t *cop_claim_add(cop_ledger_t *ledger, cop_job_t *job,
				  cop_bid_t *bid, cop_layout_t *layout)
{
	cop_plea_t *plea = cop_plea_get(ledger, job);
	cop_claim_t *claim = cop_alloc(1, sizeof(*claim));

	claim->job = job;
	claim->bid = bid;
	claim->layout = layout;
	claim->next = plea->claims;
	plea->claims = claim;
	plea->claim_count++;
	cop_vec_add(&ledger->claims, claim);
	cop_claim_charge(ledger, claim, 1);
	ledger->claims_version++;
	ledger->changed = true;
	return claim;
}

extern void cop_claim_charge(cop_ledger_t *ledger, const cop_claim_t *claim,
			     int sign)
{
	const cop_layout_t *layout = cop_layout_extent(claim->layout);
	const cop_seat_t *seat = claim->bid->seat;

	cop_layout_charge_limits(layout, seat, COP_LIMIT_RUNNING, COP_CLAIMED,
				 sign);
	cop_layout_charge_limits(layout, seat, COP_LIMIT_SOFT, COP_CLAIMED,
				 sign);
	cop_layout_charge_shares(layout, seat, COP_CLAIMED, sign);
	cop_meter_add(&ledger->license_use, COP_CLAIMED, layout->total, sign);
}

extern void cop_claim_detach(cop_ledger_t *ledger, cop_claim_t *claim)
{
	cop_plea_t *plea = claim->job->plea;
	cop_claim_t **link = &plea->claims;

	while (*link != claim)
		link = &(*link)->next;
	*link = claim->next;
	plea->claim_count--;
	cop_vec_remove(&ledger->claims, claim);
	cop_claim_charge(ledger, claim, -1);
	ledger->claims_version++;
	ledger->changed = true;
}

extern void cop_claim_remove(cop_ledger_t *ledger, cop_claim_t *claim)
{
	cop_claim_detach(ledger, claim);
	cop_layout_destroy(ledger, claim->layout);
	free(claim->awaited);
	free(claim);
}

extern void cop_claim_abandon(cop_ledger_t *ledger, cop_claim_t *claim)
{
	claim->bid->seat->share->history.abandoned++;
	cop_claim_remove(ledger, claim);
}

extern void cop_claims_abandon(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_claim_t *claim = job->plea ? job->plea->claims : NULL, *next;

	for (; claim; claim = next) {
		next = claim->next;
		cop_claim_forfeit(ledger, claim);
	}
}

extern void cop_claim_fulfil(cop_ledger_t *ledger, cop_job_t *job,
			     const cop_layout_t *layout)
{
	cop_claim_t *best = job->plea ? job->plea->claims : NULL;
	cop_history_t *history;

	if (!best)
		return;
	for (cop_claim_t *claim = best->next; claim; claim = claim->next)
		if (_common_nodes(claim->layout, layout) >=
		    _common_nodes(best->layout, layout))
			best = claim;
	history = &best->bid->seat->share->history;
	history->served++;
	history->waited += ledger->now - job->plea->since;
	cop_claim_remove(ledger, best);
}
