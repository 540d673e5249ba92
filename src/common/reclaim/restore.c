/*
 * restore.c - take up the claims that were in progress before a restart
 *
 * The claims and the scheduler's jobs were saved at different moments, and the
 * policy may have changed since. So each claim is checked against the ledger.
 */
#include "src/common/reclaim/restore.h"

#include <stdlib.h>

#include "src/common/order/order.h"
#include "src/common/util/memory.h"

/* What stays on each node once the jobs that are going have gone */
typedef struct {
	const cop_ledger_t *ledger;
	double *of; /* by node, then by resource */
} staying_t;

static double *_on_node(const staying_t *staying, uint32_t node)
{
	return &staying->of[(size_t) node * staying->ledger->resources];
}

static void _add(const staying_t *staying, const cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];

		COP_EACH_BIT (r, node_alloc->tres->has)
			_on_node(staying, node_alloc->node)[r] +=
				node_alloc->tres->of[r];
	}
}

static void _add_running(const staying_t *staying, const cop_vec_t *saved)
{
	cop_map_t awaited = { 0 };

	COP_EACH (const cop_claim_t, claim, saved)
		for (uint32_t i = 0; i < claim->awaited_count; i++)
			cop_map_set(&awaited, &claim->awaited[i],
				    sizeof(uint32_t), claim);
	COP_EACH (const cop_job_t, job, &staying->ledger->running)
		if (!job->leaving &&
		    !cop_map_get(&awaited, &job->id, sizeof(job->id)))
			_add(staying, job->alloc);
	cop_map_free(&awaited, NULL);
}

static bool _has_room(const staying_t *staying, const cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];
		const cop_tres_t *capacity =
			staying->ledger->nodes[node_alloc->node].capacity;

		COP_EACH_BIT (r, node_alloc->tres->has)
			if (cop_above(_on_node(staying, node_alloc->node)[r] +
					      node_alloc->tres->of[r],
				      capacity->of[r]))
				return false;
	}
	return true;
}

/* Room that cost victims stays held even if the new policy gives no claim. */
static bool _is_wanted(const cop_ledger_t *ledger, const cop_claim_t *claim)
{
	return cop_job_claims(claim->job) < claim->job->ready &&
	       (claim->victims ||
		cop_order_rights(ledger, claim->job, claim->job_part));
}

static void _hold(cop_ledger_t *ledger, const cop_claim_t *saved)
{
	cop_claim_t *claim;

	cop_reclaim_resume(ledger, saved->job);
	claim = cop_claim_add(ledger, saved->job, saved->job_part,
			      saved->alloc);
	claim->awaited = saved->awaited;
	claim->awaited_count = saved->awaited_count;
	claim->victims = saved->victims;
	claim->made = saved->made;
	/* The time for which the scheduler was down does not make it overdue.
	 */
	claim->free_by = COP_MAX(saved->free_by, ledger->now);
}

extern void cop_claims_restore(cop_ledger_t *ledger, const cop_vec_t *saved)
{
	staying_t staying = { ledger, NULL };

	if (!saved->count)
		return;
	staying.of = cop_calloc((size_t) ledger->node_count * ledger->resources,
				sizeof(double));
	_add_running(&staying, saved);
	COP_EACH (const cop_claim_t, claim, saved) {
		if (_is_wanted(ledger, claim) &&
		    _has_room(&staying, claim->alloc)) {
			_add(&staying, claim->alloc);
			_hold(ledger, claim);
		} else {
			cop_alloc_destroy(ledger, claim->alloc);
			free(claim->awaited);
		}
	}
	free(staying.of);
}

extern void cop_round_restore(cop_pool_t *pool, time_t ends)
{
	pool->round_ends = ends;
	pool->taken = pool->total;
}
