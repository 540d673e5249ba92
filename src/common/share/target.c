/* target.c - hierarchical water-filling */
#include <math.h>
#include <stdlib.h>

#include "src/common/share/borrowing.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

#define MAX_BREAKPOINTS 3 /* of one queue */

/*
 * One queue in one resource. The queue holds the level times its weight, until
 * at level 1 it has its guarantee. From there on it rises by surplus_weight.
 */
typedef struct item {
	cop_share_t *share;
	double floor, ceiling, weight, surplus_weight;
	double preemptable;
	double holds;
	struct item *children;
	size_t count;
} fill_queue_t;

/* A level at which a queue starts or stops rising, or changes its pace */
typedef struct {
	double level, slope;
} breakpoint_t;

typedef struct {
	const cop_whatif_t *demand;
	int resource;
	fill_queue_t *next; /* not handed out yet */
	breakpoint_t *breakpoints;
	bool changed;
} filling_t;

static double _used(const cop_share_t *share, int resource)
{
	return share->usage.of[resource][COP_USED];
}

static bool _is_idle(const cop_whatif_t *demand, const cop_share_t *share,
		     int resource)
{
	return _used(share, resource) <= 0 && share->of[resource].target <= 0 &&
	       cop_share_demand(share, resource, demand) <= 0;
}

/*
 * Sets floor, ceiling and weight from the leaves up. Queues that are idle, and
 * were so before, are left out.
 */
static void _measure(filling_t *filling, fill_queue_t *item)
{
	const cop_share_t *share = item->share;
	const cop_queue_t *queue = share->queue;
	int r = filling->resource;
	const cop_tres_share_t *tres_share = &share->of[r];
	double used = _used(share, r), below = 0, wanted;
	double extra = fmax(used - tres_share->guaranteed, 0);

	item->children = filling->next;
	COP_EACH (const cop_queue_t, child, &queue->children) {
		cop_share_t *part = cop_queue_share(child, share->pool);

		if (!_is_idle(filling->demand, part, r))
			item->children[item->count++] =
				(fill_queue_t){ .share = part };
	}
	filling->next += item->count;
	for (size_t i = 0; i < item->count; i++) {
		_measure(filling, &item->children[i]);
		below += item->children[i].preemptable;
	}
	if (queue->children.count)
		item->preemptable = fmin(extra, below);
	else if (!queue->conf->disable_preemption)
		item->preemptable = extra;
	item->floor = used - item->preemptable;
	wanted = used + cop_share_demand(share, r, filling->demand);
	item->ceiling = fmax(item->floor, fmin(tres_share->max, wanted));
	item->weight = tres_share->guaranteed;
	item->surplus_weight = (item->weight > 0 ? item->weight : 1) *
			       cop_share_weight_factor(share, r);
}

static double _holds_at(const fill_queue_t *item, double level)
{
	if (item->weight <= 0)
		return level * item->surplus_weight;
	if (level <= 1 || item->surplus_weight == item->weight)
		return level * item->weight;
	return item->weight + (level - 1) * item->surplus_weight;
}

static double _level_of(const fill_queue_t *item, double holds)
{
	if (item->weight <= 0)
		return holds / item->surplus_weight;
	if (holds <= item->weight || item->surplus_weight == item->weight)
		return holds / item->weight;
	return 1 + (holds - item->weight) / item->surplus_weight;
}

/* RET how many it has written, which is at most MAX_BREAKPOINTS */
static size_t _add_breakpoints(const fill_queue_t *item, breakpoint_t *to)
{
	double slope = item->floor < item->weight ? item->weight :
						    item->surplus_weight;
	size_t count = 0;

	to[count++] = (breakpoint_t){ _level_of(item, item->floor), slope };
	if (item->ceiling > item->weight && slope != item->surplus_weight) {
		to[count++] = (breakpoint_t){ 1, item->surplus_weight - slope };
		slope = item->surplus_weight;
	}
	to[count++] = (breakpoint_t){ _level_of(item, item->ceiling), -slope };
	return count;
}

static int _compare_breakpoints(const void *a, const void *b)
{
	const breakpoint_t *x = a, *y = b;

	return (x->level > y->level) - (x->level < y->level);
}

/* RET the level at which the queues hold spare more than their floors */
static double _level(breakpoint_t *breakpoints, size_t count, double spare)
{
	double level = 0, slope = 0;

	qsort(breakpoints, count, sizeof(*breakpoints), _compare_breakpoints);
	for (size_t i = 0; i < count && spare > 0; i++) {
		double step = slope * (breakpoints[i].level - level);

		if (step >= spare)
			return level + spare / slope;
		spare -= step;
		level = breakpoints[i].level;
		slope += breakpoints[i].slope;
	}
	return level;
}

/* Fills the children that have a guarantee, or the others. RET what is left */
static double _fill_children(filling_t *filling, const fill_queue_t *parent,
			     bool guaranteed, double spare)
{
	size_t count = 0;
	double level;

	for (size_t i = 0; i < parent->count; i++) {
		const fill_queue_t *child = &parent->children[i];

		if ((child->weight > 0) == guaranteed)
			count += _add_breakpoints(child,
						  filling->breakpoints + count);
	}
	level = _level(filling->breakpoints, count, spare);
	for (size_t i = 0; i < parent->count; i++) {
		fill_queue_t *child = &parent->children[i];

		if ((child->weight > 0) != guaranteed)
			continue;
		child->holds = _holds_at(child, level);
		child->holds =
			fmin(fmax(child->holds, child->floor), child->ceiling);
		spare -= child->holds - child->floor;
	}
	return spare;
}

/* Sets the targets from the root down. */
static void _fill(filling_t *filling, const fill_queue_t *item)
{
	cop_tres_share_t *tres_share = &item->share->of[filling->resource];
	double spare = item->holds;

	filling->changed |= fabs(tres_share->target - item->holds) > COP_SLACK;
	tres_share->target = item->holds;
	/* Use outside the children is by jobs that no queue took, and stays. */
	spare -= _used(item->share, filling->resource);
	for (size_t i = 0; i < item->count; i++)
		spare += item->children[i].preemptable;
	spare = _fill_children(filling, item, true, spare);
	_fill_children(filling, item, false, spare);
	for (size_t i = 0; i < item->count; i++)
		_fill(filling, &item->children[i]);
}

/* RET what balancing could take from a subtree, were a round unlimited */
static double _sum_surplus(const cop_ledger_t *ledger, const cop_share_t *share,
			   int resource, bool past_dead_zone)
{
	double zone = share->of[resource].guaranteed *
		      (1 + ledger->policy->dead_zone);
	double sum = 0;

	if (share->queue->children.count) {
		COP_EACH (const cop_queue_t, child, &share->queue->children)
			sum += _sum_surplus(ledger,
					    cop_queue_share(child, share->pool),
					    resource, past_dead_zone);
	} else if (!past_dead_zone || cop_above(_used(share, resource), zone)) {
		sum = fmax(_used(share, resource) - share->of[resource].target,
			   0);
	}
	return sum;
}

/* RET the demand that lies inside the guarantees at and below a queue */
static double _owed(const cop_whatif_t *demand, const cop_share_t *share,
		    int resource)
{
	double own = 0, below = 0;

	COP_EACH (const cop_queue_t, child, &share->queue->children)
		below += _owed(demand, cop_queue_share(child, share->pool),
			       resource);
	if (share->parent)
		own = fmin(share->of[resource].guaranteed -
				   _used(share, resource),
			   cop_share_demand(share, resource, demand));
	return fmax(own, below);
}

extern void cop_shares_set_targets(cop_ledger_t *ledger,
				   const cop_whatif_t *demand)
{
	size_t queues = ledger->queues.count;
	fill_queue_t *items = cop_realloc(NULL, queues, sizeof(*items));
	filling_t filling = {
		.demand = demand,
		.breakpoints = cop_realloc(NULL, MAX_BREAKPOINTS * queues,
					   sizeof(breakpoint_t)),
	};

	cop_borrowings_review(ledger);
	COP_EACH (const cop_pool_t, pool, &ledger->pools) {
		COP_EACH_BIT (r, pool->resources) {
			fill_queue_t root = {
				.share = cop_queue_share(ledger->root, pool),
				.holds = pool->total.of[r],
			};

			filling.resource = r;
			filling.next = items;
			_measure(&filling, &root);
			_fill(&filling, &root);
		}
	}
	free(filling.breakpoints);
	free(items);
	if (filling.changed)
		cop_ledger_touch(ledger);
}

extern void cop_round_measure(const cop_ledger_t *ledger,
			      const cop_pool_t *pool,
			      const cop_whatif_t *demand, cop_round_t *round)
{
	const cop_policy_t *policy = ledger->policy;
	const cop_share_t *root = cop_queue_share(ledger->root, pool);

	*round = (cop_round_t){ 0 };
	COP_EACH_BIT (r, pool->resources) {
		double total = pool->total.of[r];
		double surplus = _sum_surplus(ledger, root, r, false);
		double takeable = _sum_surplus(ledger, root, r, true);
		double idle = fmax(total - _used(root, r), 0);
		double needed = fmax(_owed(demand, root, r) - idle, 0);

		if (takeable <= 0)
			continue;
		round->scale[r] =
			policy->termination_factor *
			fmin(1, policy->round_limit * total / surplus);
		if (!policy->balance)
			round->scale[r] =
				fmin(round->scale[r], needed / takeable);
	}
}

extern double cop_round_take(const cop_ledger_t *ledger,
			     const cop_round_t *round, const cop_share_t *share,
			     int resource)
{
	return round->scale[resource] *
	       _sum_surplus(ledger, share, resource, true);
}
