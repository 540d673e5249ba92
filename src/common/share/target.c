/* target.c - hierarchical water-filling */
#include <math.h>
#include <stdlib.h>

#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* A queue in one resource. Its level times its weight is what it holds. */
typedef struct vessel {
	cop_share_t *share;
	double floor, ceiling, weight;
	double preemptable;
	double holds;
	struct vessel *children;
	size_t count;
} vessel_t;

/* The level at which a vessel starts or stops rising */
typedef struct {
	double level, slope;
} kink_t;

typedef struct {
	const cop_whatif_t *demand;
	int resource;
	vessel_t *next; /* not handed out yet */
	kink_t *kinks;
	bool changed;
} filling_t;

static double _used(const cop_share_t *share, int resource)
{
	return share->usage.of[resource][COP_USED];
}

static bool _idle(const cop_whatif_t *demand, const cop_share_t *share,
		  int resource)
{
	return _used(share, resource) <= 0 && share->of[resource].target <= 0 &&
	       cop_share_demand(share, resource, demand) <= 0;
}

/* Upwards. Queues that are idle, and were so before, are left out. */
static void _measure(filling_t *filling, vessel_t *vessel)
{
	const cop_share_t *share = vessel->share;
	const cop_queue_t *queue = share->queue;
	int r = filling->resource;
	const cop_tres_share_t *tres_share = &share->of[r];
	double used = _used(share, r), below = 0, wanted;
	double extra = fmax(used - tres_share->guaranteed, 0);

	vessel->children = filling->next;
	COP_EACH (const cop_queue_t, child, &queue->children) {
		cop_share_t *part = cop_queue_share(child, share->pool);

		if (!_idle(filling->demand, part, r))
			vessel->children[vessel->count++] =
				(vessel_t){ .share = part };
	}
	filling->next += vessel->count;
	for (size_t i = 0; i < vessel->count; i++) {
		_measure(filling, &vessel->children[i]);
		below += vessel->children[i].preemptable;
	}
	if (queue->children.count)
		vessel->preemptable = fmin(extra, below);
	else if (!queue->conf->disable_preemption)
		vessel->preemptable = extra;
	vessel->floor = used - vessel->preemptable;
	wanted = used + cop_share_demand(share, r, filling->demand);
	vessel->ceiling = fmax(vessel->floor, fmin(tres_share->max, wanted));
	vessel->weight = tres_share->guaranteed;
}

static int _compare_kinks(const void *a, const void *b)
{
	const kink_t *x = a, *y = b;

	return (x->level > y->level) - (x->level < y->level);
}

/* RET the level at which the vessels hold spare more than their floors */
static double _level(kink_t *kinks, size_t count, double spare)
{
	double level = 0, slope = 0;

	qsort(kinks, count, sizeof(*kinks), _compare_kinks);
	for (size_t i = 0; i < count && spare > 0; i++) {
		double step = slope * (kinks[i].level - level);

		if (step >= spare)
			return level + spare / slope;
		spare -= step;
		level = kinks[i].level;
		slope += kinks[i].slope;
	}
	return level;
}

/* Fills the children that have a guarantee, or the others. RET what is left */
static double _pour(filling_t *filling, const vessel_t *parent, bool guaranteed,
		    double spare)
{
	size_t count = 0;
	double level;

	for (size_t i = 0; i < parent->count; i++) {
		const vessel_t *child = &parent->children[i];
		double weight = guaranteed ? child->weight : 1;

		if ((child->weight > 0) != guaranteed)
			continue;
		filling->kinks[count++] =
			(kink_t){ child->floor / weight, weight };
		filling->kinks[count++] =
			(kink_t){ child->ceiling / weight, -weight };
	}
	level = _level(filling->kinks, count, spare);
	for (size_t i = 0; i < parent->count; i++) {
		vessel_t *child = &parent->children[i];

		if ((child->weight > 0) != guaranteed)
			continue;
		child->holds = level * (guaranteed ? child->weight : 1);
		child->holds =
			fmin(fmax(child->holds, child->floor), child->ceiling);
		spare -= child->holds - child->floor;
	}
	return spare;
}

/* Downwards */
static void _fill(filling_t *filling, const vessel_t *vessel)
{
	cop_tres_share_t *tres_share = &vessel->share->of[filling->resource];
	double spare = vessel->holds;

	filling->changed |=
		fabs(tres_share->target - vessel->holds) > COP_SLACK;
	tres_share->target = vessel->holds;
	/* What is not in a child is in jobs that no queue took: it stays. */
	spare -= _used(vessel->share, filling->resource);
	for (size_t i = 0; i < vessel->count; i++)
		spare += vessel->children[i].preemptable;
	spare = _pour(filling, vessel, true, spare);
	_pour(filling, vessel, false, spare);
	for (size_t i = 0; i < vessel->count; i++)
		_fill(filling, &vessel->children[i]);
}

/* RET what balancing could take from a leaf, were a round unlimited */
static double _surplus(const cop_share_t *leaf, int resource)
{
	return fmax(_used(leaf, resource) - leaf->of[resource].target, 0);
}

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
		sum = _surplus(share, resource);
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
	vessel_t *vessels = cop_realloc(NULL, queues, sizeof(*vessels));
	filling_t filling = {
		.demand = demand,
		.kinks = cop_realloc(NULL, 2 * queues, sizeof(kink_t)),
	};

	COP_EACH (const cop_pool_t, pool, &ledger->pools) {
		COP_EACH_BIT (r, pool->resources) {
			vessel_t root = {
				.share = cop_queue_share(ledger->root, pool),
				.holds = pool->total.of[r],
			};

			filling.resource = r;
			filling.next = vessels;
			_measure(&filling, &root);
			_fill(&filling, &root);
		}
	}
	free(filling.kinks);
	free(vessels);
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
