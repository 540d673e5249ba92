/* top.c - the guarantees and ceilings that each queue can come to have
 */
#include <math.h>

#include "src/common/share/wants.h"
#include "src/common/util/memory.h"

/* One resource of a pool in one phase, while it is being divided */
typedef struct {
	const cop_ledger_t *ledger;
	const cop_pool_t *pool;
	int resource;
	cop_mask_t open;
} division_t;

/* What a queue gets in that division */
typedef struct {
	double guaranteed, max, ceiling;
} part_t;

static const cop_capacity_t *_capacity(const division_t *division,
				       const cop_queue_conf_t *conf,
				       cop_capacity_key_t key, bool *from_line)
{
	return cop_queue_conf_capacity(conf, division->pool->name,
				       division->open, key, from_line);
}

static void _add_wants(const division_t *division, const cop_queue_conf_t *conf,
		       cop_capacity_key_t key, cop_wants_t *wants)
{
	bool first = false;
	const cop_capacity_t *capacity = _capacity(division, conf, key, &first);

	cop_wants_add(wants, division->ledger, capacity, first,
		      division->resource);
}

/* key is a guarantee, and the next key is its ceiling. */
static part_t _part(const division_t *division, const cop_queue_conf_t *conf,
		    cop_capacity_key_t key, const cop_wants_t *rates,
		    part_t parent)
{
	const cop_capacity_t *max = _capacity(division, conf, key + 1, NULL);
	part_t part = parent;
	cop_wants_t own = { 0 };

	if (max->kind == COP_CAPACITY_PERCENT) {
		part.max *= fmin(max->value, 1);
		part.ceiling *= fmin(max->value, 1);
	} else if (max->amounts.named & COP_BIT(division->resource)) {
		part.ceiling = max->amounts.values[division->resource];
		part.max = fmin(part.max, part.ceiling);
	}
	_add_wants(division, conf, key, &own);
	part.guaranteed = fmin(cop_wants_worth(&own, rates), part.max);
	return part;
}

/* RET the rates at which the children, or one leaf, get of the queue's part */
static cop_wants_t _rates(const division_t *division,
			  const cop_queue_conf_t *conf, part_t part)
{
	cop_wants_t all = { 0 };

	if (conf->auto_create != COP_EVERYONE)
		_add_wants(division, conf, COP_LEAF_CAPACITY, &all);
	COP_EACH (const cop_queue_conf_t, child, &conf->children)
		_add_wants(division, child, COP_CAPACITY, &all);
	return cop_wants_rates(&all, part.guaranteed);
}

static part_t _part_of_total(const division_t *division,
			     const cop_queue_t *queue)
{
	double total = division->pool->total.of[division->resource];
	cop_wants_t rates;
	part_t above;

	if (!queue->parent)
		return (part_t){ total, total, total };
	above = _part_of_total(division, queue->parent);
	rates = _rates(division, queue->parent->conf, above);
	return _part(division, queue->conf,
		     queue->automatic ? COP_LEAF_CAPACITY : COP_CAPACITY,
		     &rates, above);
}

static void _raise_top(const division_t *division, cop_top_t *top, part_t part)
{
	if (division->open == division->ledger->open_windows)
		top->today = part.guaranteed;
	top->guaranteed = fmax(top->guaranteed, part.guaranteed);
	top->ceiling = fmax(top->ceiling, part.ceiling);
}

/* Raises the tops of a queue that gets part, and of all below it. */
static void _raise(const division_t *division, const cop_queue_conf_t *conf,
		   part_t part)
{
	const cop_queue_t *queue =
		division->ledger->declared.items[conf->index];
	cop_tres_share_t *tres_share =
		&cop_queue_share(queue, division->pool)->of[division->resource];
	cop_wants_t rates = _rates(division, conf, part);

	_raise_top(division, &tres_share->top, part);
	if (conf->auto_create != COP_EVERYONE)
		_raise_top(
			division, &tres_share->leaf_top,
			_part(division, conf, COP_LEAF_CAPACITY, &rates, part));
	COP_EACH (const cop_queue_conf_t, child, &conf->children)
		_raise(division, child,
		       _part(division, child, COP_CAPACITY, &rates, part));
}

static void _renew(const cop_ledger_t *ledger, const cop_pool_t *pool,
		   int resource)
{
	double whole = pool->whole.of[resource];

	COP_EACH (const cop_queue_t, queue, &ledger->declared) {
		cop_tres_share_t *tres_share =
			&cop_queue_share(queue, pool)->of[resource];

		tres_share->top = tres_share->leaf_top = (cop_top_t){ 0 };
	}
	_raise(&(division_t){ ledger, pool, resource, ledger->open_windows },
	       ledger->root->conf, (part_t){ whole, whole, whole });
	COP_EACH (const cop_phase_t, phase, &ledger->policy->phases)
		if (phase->until > ledger->now &&
		    phase->open != ledger->open_windows)
			_raise(&(division_t){ ledger, pool, resource,
					      phase->open },
			       ledger->root->conf,
			       (part_t){ whole, whole, whole });
}

static time_t _first_end_of_phase(const cop_ledger_t *ledger)
{
	time_t first = COP_UNLIMITED;

	COP_EACH (const cop_phase_t, phase, &ledger->policy->phases)
		if (phase->until > ledger->now)
			first = COP_MIN(first, phase->until);
	return first;
}

static const cop_top_t *_top(const cop_share_t *share, int resource)
{
	if (share->queue->automatic)
		return &share->parent->of[resource].leaf_top;
	return &share->of[resource].top;
}

/* Root's top is the size of the pool for which the tops were found. */
extern void cop_tops_renew(cop_ledger_t *ledger, cop_pool_t *pool)
{
	const cop_share_t *root = cop_queue_share(ledger->root, pool);
	bool outdated = ledger->now >= pool->tops_until ||
			pool->tops_open != ledger->open_windows;

	for (int r = 0; r < ledger->resources; r++)
		if (outdated || root->of[r].top.guaranteed != pool->whole.of[r])
			_renew(ledger, pool, r);
	pool->tops_open = ledger->open_windows;
	if (outdated)
		pool->tops_until = _first_end_of_phase(ledger);
}

extern double cop_share_top_guarantee(const cop_share_t *share, int resource)
{
	return _top(share, resource)->guaranteed;
}

extern double cop_share_whole_guarantee(const cop_share_t *share, int resource)
{
	return _top(share, resource)->today;
}

extern double cop_share_top_ceiling(const cop_share_t *share, int resource)
{
	return _top(share, resource)->ceiling;
}

extern cop_top_t cop_share_foresee(const cop_share_t *share, int resource,
				   cop_mask_t open)
{
	division_t division = { share->pool->ledger, share->pool, resource,
				open };
	part_t part = _part_of_total(&division, share->queue);

	return (cop_top_t){ .guaranteed = part.guaranteed,
			    .ceiling = part.ceiling };
}
