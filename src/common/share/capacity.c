/* capacity.c - guarantees and ceilings */
#include <math.h>

#include "src/common/share/wants.h"

extern double cop_share_written_amount(const cop_ledger_t *ledger,
				       const cop_share_t *share, int resource)
{
	return cop_wants_amount(
		ledger, &cop_share_capacity(share, COP_CAPACITY, NULL)->amounts,
		resource);
}

static cop_mask_t _named(const cop_ledger_t *ledger, const cop_share_t *share)
{
	cop_mask_t named =
		cop_share_capacity(share, COP_CAPACITY, NULL)->amounts.named;

	COP_EACH_BIT (r, named & ~ledger->gres)
		if (!(named & ledger->kin[r] & ledger->gres))
			named |= ledger->kin[r];
	return named & share->pool->resources;
}

static void _add_wants(const cop_ledger_t *ledger, const cop_share_t *share,
		       int resource, cop_wants_t *wants)
{
	bool first = false;
	const cop_capacity_t *capacity =
		cop_share_capacity(share, COP_CAPACITY, &first);

	if (!share->queue->automatic || share->active)
		cop_wants_add(wants, ledger, capacity, first, resource);
}

static void _set_ceilings(cop_share_t *share, const cop_share_t *parent)
{
	const cop_capacity_t *max =
		cop_share_capacity(share, COP_MAX_CAPACITY, NULL);
	bool percent = max->kind == COP_CAPACITY_PERCENT && max->value < 1;

	share->capped = percent ? share->pool->share_by : max->amounts.named;
	for (cop_share_t *up = share->parent; percent && up; up = up->parent)
		share->capped |= up->capped;
	COP_EACH_BIT (r, share->pool->resources | share->pool->declared) {
		cop_tres_share_t *tres_share = &share->of[r];
		double above = parent->of[r].max;

		tres_share->ceiling = above;
		if (percent)
			tres_share->ceiling *= max->value;
		else if (share->capped & COP_BIT(r))
			tres_share->ceiling = max->amounts.values[r];
		tres_share->max = fmin(tres_share->ceiling, above);
	}
}

static void _divide_resource(const cop_ledger_t *ledger,
			     const cop_share_t *parent, int resource)
{
	cop_wants_t all = { 0 }, rates;

	COP_EACH (const cop_queue_t, child, &parent->queue->children)
		_add_wants(ledger, cop_queue_share(child, parent->pool),
			   resource, &all);
	rates = cop_wants_rates(&all, parent->of[resource].guaranteed);
	COP_EACH (const cop_queue_t, child, &parent->queue->children) {
		cop_share_t *share = cop_queue_share(child, parent->pool);
		cop_tres_share_t *tres_share = &share->of[resource];
		cop_wants_t own = { 0 };

		_add_wants(ledger, share, resource, &own);
		tres_share->guaranteed =
			fmin(cop_wants_worth(&own, &rates), tres_share->max);
	}
}

static void _divide(const cop_ledger_t *ledger, const cop_share_t *parent)
{
	const cop_pool_t *pool = parent->pool;

	COP_EACH (const cop_queue_t, child, &parent->queue->children) {
		cop_share_t *share = cop_queue_share(child, pool);

		share->named = _named(ledger, share);
		/* A part of a GPU guarantee is a GPU guarantee. */
		if (cop_share_capacity(share, COP_CAPACITY, NULL)->kind !=
		    COP_CAPACITY_AMOUNTS)
			share->named = parent->named;
		_set_ceilings(share, parent);
	}
	COP_EACH_BIT (r, pool->resources)
		_divide_resource(ledger, parent, r);
	COP_EACH (const cop_queue_t, child, &parent->queue->children)
		if (child->children.count)
			_divide(ledger, cop_queue_share(child, pool));
}

extern void cop_shares_divide(cop_ledger_t *ledger)
{
	COP_EACH (cop_pool_t, pool, &ledger->pools) {
		cop_share_t *root = cop_queue_share(ledger->root, pool);

		if (pool->open_windows != ledger->open_windows) {
			pool->open_windows = ledger->open_windows;
			pool->stale = true;
			pool->tops_until =
				0; /* the clock may have been set back */
		}
		cop_tops_renew(ledger, pool);
		if (!pool->stale)
			continue;
		for (int r = 0; r < ledger->resources; r++) {
			root->of[r].guaranteed = pool->total.of[r];
			root->of[r].max = pool->total.of[r];
			root->of[r].ceiling = pool->total.of[r];
		}
		_divide(ledger, root);
		pool->stale = false;
		ledger->may_demote = true;
		cop_ledger_touch(ledger);
		if (ledger->observer)
			ledger->observer->divided(ledger->observer_arg, pool);
	}
}

extern double cop_share_guarantees(const cop_share_t *share,
				   const cop_tres_t *tres,
				   const cop_whatif_t *whatif)
{
	cop_mask_t judged = cop_share_judged(share, tres);
	double count = judged ? INFINITY : 0;

	COP_EACH_BIT (r, judged)
		count = cop_fewer(
			count,
			share->of[r].guaranteed -
				cop_usage_standing(&share->usage, r, whatif),
			tres->of[r]);
	return count;
}
