/* claim.c - room that is held for a waiting job */
#include "src/common/ledger/claim.h"

#include <stdlib.h>

#include "src/common/ledger/forfeit.h"
#include "src/common/util/memory.h"

/* Both allocations have their nodes in rising order. */
static uint32_t _common_nodes(const cop_alloc_t *a, const cop_alloc_t *b)
{
	uint32_t common = 0;

	for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
		uint32_t x = a->node_allocs[i].node, y = b->node_allocs[j].node;

		common += x == y;
		i += x <= y;
		j += y <= x;
	}
	return common;
}

extern cop_claimant_t *cop_claimant_get(const cop_ledger_t *ledger,
					cop_job_t *job)
{
	if (!job->claimant) {
		job->claimant = cop_calloc(1, sizeof(*job->claimant));
		job->claimant->since = ledger->now;
	}
	return job->claimant;
}

extern void cop_claim_add(cop_ledger_t *ledger, cop_claim_t *claim)
{
	cop_claimant_t *claimant = cop_claimant_get(ledger, claim->job);

	claim->next = claimant->claims;
	claimant->claims = claim;
	claimant->claim_count++;
	cop_vec_add(&ledger->claims, claim);
	for (uint32_t i = 0; i < claim->awaited_count; i++)
		cop_map_tally(&ledger->awaited, claim->awaited[i], 1);
	cop_claim_charge(ledger, claim, 1, NULL);
	ledger->claims_version++;
	cop_ledger_touch(ledger);
}

extern void cop_claim_charge(cop_ledger_t *ledger, const cop_claim_t *claim,
			     int sign, cop_whatif_t *whatif)
{
	const cop_alloc_t *alloc = cop_alloc_extent(claim->alloc);
	const cop_queue_assoc_t *assoc = claim->job_part->assoc;

	cop_alloc_charge_limits(alloc, assoc, COP_LIMIT_RUNNING, COP_CLAIMED,
				sign, whatif);
	cop_alloc_charge_limits(alloc, assoc, COP_LIMIT_SOFT, COP_CLAIMED, sign,
				whatif);
	cop_alloc_charge_shares(alloc, assoc, COP_CLAIMED, sign, whatif);
	if (claim->job_part->job_class == COP_CLASS_GUARANTEED)
		cop_alloc_charge_assured(alloc, assoc, COP_CLAIMED, sign,
					 whatif);
	cop_usage_add(&ledger->license_use, COP_CLAIMED, alloc->total, sign,
		      whatif);
}

extern void cop_claim_prune(cop_ledger_t *ledger, cop_claim_t *claim,
			    bool (*is_gone)(const cop_claim_t *claim,
					    const cop_job_t *job))
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < claim->awaited_count; i++) {
		uint32_t id = claim->awaited[i];
		const cop_job_t *job = cop_job_find(ledger, id);

		if (!job || is_gone(claim, job))
			cop_map_tally(&ledger->awaited, id, -1);
		else
			claim->awaited[kept++] = id;
	}
	claim->awaited_count = kept;
}

extern void cop_claim_destroy(cop_ledger_t *ledger, cop_claim_t *claim)
{
	cop_alloc_destroy(ledger, claim->alloc);
	free(claim->awaited);
	free(claim->spared);
	free(claim);
}

extern void cop_claim_detach(cop_ledger_t *ledger, cop_claim_t *claim)
{
	cop_claimant_t *claimant = claim->job->claimant;
	cop_claim_t **link = &claimant->claims;

	while (*link != claim)
		link = &(*link)->next;
	*link = claim->next;
	claimant->claim_count--;
	cop_vec_remove(&ledger->claims, claim);
	for (uint32_t i = 0; i < claim->awaited_count; i++)
		cop_map_tally(&ledger->awaited, claim->awaited[i], -1);
	cop_claim_charge(ledger, claim, -1, NULL);
	ledger->claims_version++;
	cop_ledger_touch(ledger);
}

extern void cop_claim_abandon(cop_ledger_t *ledger, cop_claim_t *claim)
{
	claim->job_part->assoc->share->history.abandoned++;
	cop_claim_detach(ledger, claim);
	cop_claim_destroy(ledger, claim);
}

extern void cop_claims_forfeit(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_claim_t *claim = job->claimant ? job->claimant->claims : NULL,
		    *next;

	for (; claim; claim = next) {
		next = claim->next;
		cop_claim_forfeit(ledger, claim);
	}
}

extern void cop_claim_fulfil(cop_ledger_t *ledger, cop_job_t *job,
			     const cop_alloc_t *alloc)
{
	cop_claim_t *best = job->claimant ? job->claimant->claims : NULL;
	cop_share_t *share;
	int64_t waited;

	if (!best)
		return;
	for (cop_claim_t *claim = best->next; claim; claim = claim->next)
		if (_common_nodes(claim->alloc, alloc) >=
		    _common_nodes(best->alloc, alloc))
			best = claim;
	share = best->job_part->assoc->share;
	waited = ledger->now - job->claimant->since;
	share->history.served++;
	share->history.waited += waited;
	if (ledger->observer)
		ledger->observer->served(ledger->observer_arg, share, waited);
	cop_claim_detach(ledger, best);
	cop_claim_destroy(ledger, best);
}
