/*
 * fetch.h - bring what a ranking will read into the processor's cache
 *
 * Most of a long ranking is otherwise spent waiting for memory. Each pointer is
 * followed a few jobs after its target was asked for.
 */
#ifndef COP_FETCH_H
#define COP_FETCH_H

#include "src/common/order/order.h"

/* Out of line, GCC takes such a function to do nothing, and drops the call. */
#define COP_FETCHER static inline __attribute__((always_inline)) void

#define COP_FETCH_REACH 12
#define COP_CACHE_LINE 64

COP_FETCHER _fetch(const void *start, size_t size)
{
	for (size_t at = 0; at < size; at += COP_CACHE_LINE)
		__builtin_prefetch((const char *) start + at);
	__builtin_prefetch((const char *) start + size - 1);
}

COP_FETCHER _fetch_slot(const cop_ptrmap_t *table, const void *key)
{
	if (table->count)
		__builtin_prefetch(&table->slots[cop_ptrmap_home(table, key)]);
}

COP_FETCHER _fetch_added(const cop_whatif_t *whatif, const cop_usage_t *usage)
{
	__builtin_prefetch(cop_usage_added(usage, COP_CPU, whatif));
}

COP_FETCHER _fetch_from_assoc(const cop_queue_assoc_t *assoc)
{
	_fetch(assoc->queue, sizeof(*assoc->queue));
	_fetch(assoc->share, sizeof(*assoc->share));
	__builtin_prefetch(assoc->bounds[COP_LIMIT_RUNNING].items);
	__builtin_prefetch(assoc->limit_usages[COP_LIMIT_RUNNING].items);
}

COP_FETCHER _fetch_bounds(const cop_order_t *order,
			  const cop_queue_assoc_t *assoc)
{
	_fetch_slot(&order->planned.added, &assoc->share->usage);
	_fetch_slot(&order->aimed.added, &assoc->share->usage);
	_fetch_slot(&order->demand.added, &assoc->share->usage);
	_fetch_slot(&order->shares, assoc->share);
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[COP_LIMIT_RUNNING])
		_fetch(bound, sizeof(*bound));
	__builtin_prefetch(&assoc->queue->conf->priority);
	__builtin_prefetch(&assoc->queue->conf->pull_from);
	__builtin_prefetch(&assoc->queue->conf->borrow_max_time);
	__builtin_prefetch(&assoc->share->of[COP_CPU]);
	__builtin_prefetch(assoc->share->usage.of[COP_CPU]);
}

COP_FETCHER _fetch_limits(const cop_order_t *order,
			  const cop_queue_assoc_t *assoc)
{
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[COP_LIMIT_RUNNING]) {
		__builtin_prefetch(&bound->limit_usage->usage);
		_fetch_slot(&order->planned.added, &bound->limit_usage->usage);
		__builtin_prefetch(&bound->limit->max.values);
	}
}

COP_FETCHER _fetch_amounts(const cop_order_t *order,
			   const cop_queue_assoc_t *assoc)
{
	_fetch_added(&order->planned, &assoc->share->usage);
	_fetch_added(&order->aimed, &assoc->share->usage);
	_fetch_added(&order->demand, &assoc->share->usage);
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[COP_LIMIT_RUNNING]) {
		const cop_usage_t *usage = &bound->limit_usage->usage;

		_fetch(usage->of, usage->resources * sizeof(*usage->of));
		_fetch_added(&order->planned, usage);
		__builtin_prefetch(bound->limit->max.values);
	}
}

/* Call it for each index of the waiting jobs, before ranking that job. */
COP_FETCHER cop_fetch_ahead(const cop_order_t *order, size_t place)
{
	const cop_vec_t *line = &order->ledger->waiting;
	cop_job_t *const *jobs = (cop_job_t *const *) line->items + place;

	if (place + COP_FETCH_REACH >= line->count)
		return;
	_fetch(jobs[COP_FETCH_REACH], sizeof(cop_job_t));
	_fetch(jobs[10]->parts, sizeof(cop_job_part_t));
	_fetch(jobs[8]->parts->assoc, offsetof(cop_queue_assoc_t, key));
	_fetch_from_assoc(jobs[6]->parts->assoc);
	_fetch_bounds(order, jobs[4]->parts->assoc);
	_fetch_limits(order, jobs[2]->parts->assoc);
	_fetch_amounts(order, jobs[1]->parts->assoc);
}

#endif
