/* top.c - the greatest guarantee that each queue can come to have */
#include <math.h>

#include "src/common/share/wants.h"

/* One resource of a whole pool, while it is being divided */
typedef struct {
	const cop_ledger_t *ledger;
	const cop_pool_t *pool;
	int resource;
} division_t;

/* What a queue gets in that division */
typedef struct {
	double guaranteed, max;
} part_t;

static const cop_capacity_t *_capacity(const division_t *division,
				       const cop_queue_conf_t *conf,
				       cop_capacity_key_t key, bool *from_line)
{
	return cop_queue_conf_capacity(conf, division->pool->name, key,
				       from_line);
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
		    double max)
{
	const cop_capacity_t *ceiling =
		_capacity(division, conf, key + 1, NULL);
	cop_wants_t own = { 0 };

	if (ceiling->kind == COP_CAPACITY_PERCENT)
		max *= fmin(ceiling->value, 1);
	else if (ceiling->amounts.named & COP_BIT(division->resource))
		max = fmin(max, ceiling->amounts.values[division->resource]);
	_add_wants(division, conf, key, &own);
	return (part_t){ fmin(cop_wants_worth(&own, rates), max), max };
}

/* Raises the tops of a queue that gets part, and of all below it. */
static void _raise(const division_t *division, const cop_queue_conf_t *conf,
		   part_t part)
{
	const cop_queue_t *queue =
		division->ledger->declared.items[conf->index];
	cop_tres_share_t *tres_share =
		&cop_queue_share(queue, division->pool)->of[division->resource];
	cop_wants_t all = { 0 }, rates;

	tres_share->top = fmax(tres_share->top, part.guaranteed);
	if (conf->auto_create != COP_EVERYONE)
		_add_wants(division, conf, COP_LEAF_CAPACITY, &all);
	COP_EACH (const cop_queue_conf_t, child, &conf->children)
		_add_wants(division, child, COP_CAPACITY, &all);
	rates = cop_wants_rates(&all, part.guaranteed);
	if (conf->auto_create != COP_EVERYONE)
		tres_share->leaf_top =
			fmax(tres_share->leaf_top,
			     _part(division, conf, COP_LEAF_CAPACITY, &rates,
				   part.max)
				     .guaranteed);
	COP_EACH (const cop_queue_conf_t, child, &conf->children)
		_raise(division, child,
		       _part(division, child, COP_CAPACITY, &rates, part.max));
}

static void _renew(const cop_ledger_t *ledger, const cop_pool_t *pool,
		   int resource)
{
	division_t division = { ledger, pool, resource };
	double whole = pool->whole.of[resource];

	COP_EACH (const cop_queue_t, queue, &ledger->declared) {
		cop_tres_share_t *tres_share =
			&cop_queue_share(queue, pool)->of[resource];

		tres_share->top = tres_share->leaf_top = 0;
	}
	_raise(&division, ledger->root->conf, (part_t){ whole, whole });
}

/* Root's top is the size of the pool for which the tops were found. */
extern void cop_tops_renew(cop_ledger_t *ledger, const cop_pool_t *pool)
{
	const cop_share_t *root = cop_queue_share(ledger->root, pool);

	for (int r = 0; r < ledger->resources; r++)
		if (root->of[r].top != pool->whole.of[r])
			_renew(ledger, pool, r);
}

extern double cop_share_top_guarantee(const cop_share_t *share, int resource)
{
	if (share->queue->automatic)
		return share->parent->of[resource].leaf_top;
	return share->of[resource].top;
}
