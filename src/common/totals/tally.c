/* tally.c - hourly totals, with all else that must outlast a ledger */
#include "src/common/totals/tally.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

static void _free_counters(void *item)
{
	cop_counters_t *counters = item;

	free(counters->pool);
	free(counters->queue);
	free(counters);
}

static void _swap(cop_vec_t *a, cop_vec_t *b)
{
	cop_vec_t first = *a;

	*a = *b;
	*b = first;
}

static bool _is_blank(const cop_reclaim_counts_t *counts)
{
	for (int i = 0; i < COP_COUNTED_GROUNDS; i++)
		if (counts->ended[i])
			return false;
	return !counts->preempted && !counts->reported && !counts->served &&
	       !counts->abandoned && !counts->cpu_lost && !counts->gpu_lost;
}

static void _take_counters(cop_tally_t *tally, const cop_queue_t *queue)
{
	COP_EACH (const cop_share_t, share, &queue->shares)
		if (!_is_blank(&share->history))
			cop_tally_add_counters(tally, share->pool->name,
					       queue->name, &share->history);
	COP_EACH (const cop_queue_t, child, &queue->children)
		_take_counters(tally, child);
}

/* RET the queue of that name, or the nearest declared one above it, or NULL */
static const cop_queue_t *_find_heir(const cop_ledger_t *ledger,
				     const char *name)
{
	const cop_queue_t *queue = cop_queue_find(ledger, name);

	for (size_t length = strlen(name); !queue && length--;) {
		if (name[length] == '.')
			queue = cop_map_get(&ledger->queues, name, length);
		if (queue && queue->automatic)
			queue = NULL;
	}
	return queue;
}

static cop_share_t *_find_share(const cop_ledger_t *ledger,
				const cop_counters_t *counters)
{
	const cop_queue_t *queue = _find_heir(ledger, counters->queue);

	if (queue)
		COP_EACH (cop_share_t, share, &queue->shares)
			if (!strcmp(share->pool->name, counters->pool))
				return share;
	return NULL;
}

extern cop_tally_t *cop_tally_create(time_t start)
{
	cop_tally_t *tally = cop_calloc(1, sizeof(*tally));

	tally->totals = cop_totals_create(start, COP_HOUR);
	return tally;
}

extern void cop_tally_destroy(cop_tally_t *tally)
{
	if (!tally)
		return;
	cop_totals_destroy(tally->totals);
	cop_vec_free(&tally->counters, _free_counters);
	cop_vec_free(&tally->requeued, free);
	free(tally);
}

extern void cop_tally_update(cop_tally_t *tally, cop_tally_t *later)
{
	cop_totals_t *totals = tally->totals;

	cop_totals_merge(totals, later->totals, 0, COP_UNLIMITED);
	totals->start = COP_MIN(totals->start, later->totals->start);
	totals->end = later->totals->end;
	_swap(&tally->counters, &later->counters);
	_swap(&tally->requeued, &later->requeued);
	cop_tally_destroy(later);
}

extern void cop_tally_add_counters(cop_tally_t *tally, const char *pool,
				   const char *queue,
				   const cop_reclaim_counts_t *counts)
{
	cop_counters_t *copy = cop_calloc(1, sizeof(*copy));

	*copy = (cop_counters_t){ cop_strdup(pool), cop_strdup(queue),
				  *counts };
	cop_vec_add(&tally->counters, copy);
}

extern void cop_tally_add_requeued(cop_tally_t *tally,
				   const cop_requeued_t *requeued)
{
	cop_requeued_t *copy = cop_calloc(1, sizeof(*copy));

	*copy = *requeued;
	cop_vec_add(&tally->requeued, copy);
}

extern void cop_tally_take_counters(cop_tally_t *tally,
				    const cop_ledger_t *ledger)
{
	_take_counters(tally, ledger->root);
}

extern void cop_tally_restore_counters(const cop_tally_t *tally,
				       cop_ledger_t *ledger, cop_tally_t *left)
{
	COP_EACH (const cop_counters_t, counters, &tally->counters) {
		cop_share_t *share = _find_share(ledger, counters);

		if (share)
			cop_reclaim_counts_add(&share->history,
					       &counters->counts);
		else
			cop_tally_add_counters(left, counters->pool,
					       counters->queue,
					       &counters->counts);
	}
}
