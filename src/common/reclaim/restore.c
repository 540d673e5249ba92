/*
 * restore.c - take up the claims that were in progress before a restart
 *
 * The claims and the scheduler's jobs were saved at different moments, and the
 * policy may have changed since. So each claim is checked against the ledger.
 */
#include "src/common/reclaim/restore.h"

#include <stdlib.h>

#include "src/common/order/grounds.h"
#include "src/common/util/memory.h"

typedef struct {
	const cop_ledger_t *ledger;
	cop_map_t awaited; /* by id: the jobs that some saved claim waits for */
	double *held; /* by node, then by resource: for the claims so far */
} restoring_t;

/* RET whether the node has that much free once the awaited jobs have gone */
static bool _has_room(const restoring_t *restoring,
		      const cop_node_alloc_t *wanted)
{
	const cop_cluster_t *cluster = &restoring->ledger->cluster;
	const cop_node_t *node = &cluster->nodes[wanted->node];
	const double *held =
		&restoring->held[(size_t) wanted->node * cluster->resources];

	COP_EACH_BIT (r, wanted->tres->has) {
		double room = cop_node_free(node, r) - held[r];

		COP_EACH_NODE_JOB (entry, node)
			if (entry->job->leaving ||
			    cop_map_get(&restoring->awaited, &entry->job->id,
					sizeof(uint32_t)))
				room += entry->tres->of[r];
		if (cop_above(wanted->tres->of[r], room))
			return false;
	}
	return true;
}

/* Room that cost victims stays held even if the new policy gives no claim. */
static bool _is_valid(const restoring_t *restoring, const cop_claim_t *claim)
{
	for (uint32_t i = 0; i < claim->alloc->count; i++)
		if (!_has_room(restoring, &claim->alloc->node_allocs[i]))
			return false;
	return cop_job_claims(claim->job) < claim->job->ready &&
	       (claim->victims ||
		cop_grounds_find(restoring->ledger, claim->job, claim->job_part,
				 NULL));
}

extern void cop_claims_restore(cop_ledger_t *ledger, const cop_vec_t *saved)
{
	size_t resources = ledger->resources;
	restoring_t restoring = { .ledger = ledger };

	if (!saved->count)
		return;
	restoring.held = cop_calloc(ledger->cluster.node_count * resources,
				    sizeof(double));
	COP_EACH (const cop_claim_t, claim, saved)
		for (uint32_t i = 0; i < claim->awaited_count; i++)
			cop_map_set(&restoring.awaited, &claim->awaited[i],
				    sizeof(uint32_t), claim);
	COP_EACH (cop_claim_t, claim, saved) {
		if (!_is_valid(&restoring, claim)) {
			cop_claim_destroy(ledger, claim);
			continue;
		}
		for (uint32_t i = 0; i < claim->alloc->count; i++) {
			const cop_node_alloc_t *on =
				&claim->alloc->node_allocs[i];

			COP_EACH_BIT (r, on->tres->has)
				restoring.held[on->node * resources + r] +=
					on->tres->of[r];
		}
		/* The scheduler's downtime does not make the claim overdue. */
		claim->free_by = COP_MAX(claim->free_by, ledger->now);
		cop_claimant_resume(ledger, claim->job);
		cop_claim_add(ledger, claim);
	}
	cop_map_free(&restoring.awaited, NULL);
	free(restoring.held);
}

extern void cop_claimant_resume(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_claimant_get(ledger, job)->since =
		ledger->now -
		COP_MIN(ledger->policy->reclaim_after, ledger->now);
}
