/* bounds.c - the least that the use of each node could cost a claimant */
#include "src/common/reclaim/bounds.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

/* A tenant that may be a victim */
typedef struct {
	const cop_tenant_t *tenant;
	double cost;
} open_t;

typedef struct {
	const cop_lacks_t *lacks;
	const cop_stance_t *stances;
	double within_soft_cost; /* 0 unless that rank counts */
	/* The least cost of one unit of each resource, on any node */
	double rates[COP_MAX_RESOURCES];

	open_t *open; /* of one node, cheapest first */
	uint32_t open_count;
} bounding_t;

/* On the claimant's own nodes, any job may be a guest. */
static bool _is_open(const bounding_t *bounding, const cop_tenant_t *tenant,
		     uint32_t node)
{
	return bounding->stances[tenant->kind].open ||
	       (tenant->kind >= COP_FIRST_KIND &&
		bounding->lacks->search->ledger->cluster.nodes[node].owner);
}

static uint32_t _find_over_soft(const bounding_t *bounding)
{
	const cop_survey_t *survey = bounding->lacks->survey;
	bool any = false;

	for (size_t i = 0; i < survey->samples.count; i++)
		any |= bounding->stances[COP_FIRST_KIND + i].over_soft;
	if (!any)
		return COP_NO_NODE;
	COP_EACH_NODE (node, bounding->lacks->nodes)
		COP_EACH_TENANT(tenant, survey, node)
	if (bounding->stances[tenant->kind].over_soft &&
	    _is_open(bounding, tenant, node))
		return node;
	return COP_NO_NODE;
}

/*
 * A heterogeneous job bears the rank only once, so no component is given it.
 * An idle job never bears it.
 */
static double _soft_rank(const bounding_t *bounding, const cop_tenant_t *tenant)
{
	const cop_stance_t *stance = &bounding->stances[tenant->kind];

	return stance->over_soft || stance->unranked ?
		       0 :
		       bounding->within_soft_cost;
}

static void _add_open(bounding_t *bounding, uint32_t node, double rank)
{
	COP_EACH_TENANT(tenant, bounding->lacks->survey, node)
	if (_is_open(bounding, tenant, node) &&
	    _soft_rank(bounding, tenant) == rank)
		bounding->open[bounding->open_count++] =
			(open_t){ tenant, tenant->cost + rank };
}

static void _list_open(bounding_t *bounding, uint32_t node)
{
	bounding->open_count = 0;
	_add_open(bounding, node, 0);
	if (bounding->within_soft_cost > 0)
		_add_open(bounding, node, bounding->within_soft_cost);
}

/*
 * Victims that free enough include one that is no cheaper than the last of the
 * cheapest that would. Nor can they be fewer than the largest job would need.
 */
static double _bound_by_resource(const bounding_t *bounding, int resource,
				 double lack)
{
	const open_t *open = bounding->open;
	double freed = 0, largest = 0, bound = INFINITY;

	for (uint32_t i = 0; i < bounding->open_count; i++) {
		double held = cop_lacks_held(open[i].tenant->tres, resource);

		largest = COP_MAX(largest, held);
		freed += held;
		if (isinf(bound) && !cop_above(lack, freed))
			bound = open[i].cost;
	}
	freed = largest;
	for (uint32_t i = 0; i < bounding->open_count && cop_above(lack, freed);
	     i++) {
		if (cop_lacks_held(open[i].tenant->tres, resource) <= 0)
			continue;
		bound += open[i].cost;
		freed += largest;
	}
	return bound;
}

static void _find_rates(bounding_t *bounding)
{
	const cop_lacks_t *lacks = bounding->lacks;

	for (int i = 0; i < lacks->count; i++)
		bounding->rates[i] = INFINITY;
	COP_EACH_NODE (node, lacks->nodes) {
		_list_open(bounding, node);
		for (int i = 0; i < lacks->count; i++) {
			for (uint32_t j = 0;
			     lacks->in_all[i] > 0 && j < bounding->open_count;
			     j++) {
				const open_t *open = &bounding->open[j];
				double held = open->tenant->total
						      ->of[lacks->resources[i]];

				if (open->cost < bounding->rates[i] * held)
					bounding->rates[i] = open->cost / held;
			}
		}
	}
}

/* RET the least cost of what still lacks in all, once the tenant has gone */
static double _rest_cost(const bounding_t *bounding, const cop_tenant_t *tenant)
{
	const cop_lacks_t *lacks = bounding->lacks;
	double cost = 0;

	for (int i = 0; i < lacks->count; i++) {
		double rest = lacks->in_all[i] -
			      tenant->total->of[lacks->resources[i]];

		if (cop_above(rest, 0))
			cost = COP_MAX(cost, rest * bounding->rates[i]);
	}
	return cost;
}

/* A job that spreads has a victim on this node, and the rest anywhere. */
static double _bound_in_all(const bounding_t *bounding)
{
	const open_t *open = bounding->open;
	double bound = INFINITY;

	for (uint32_t i = 0; i < bounding->open_count && open[i].cost < bound;
	     i++) {
		double cost =
			open[i].cost + _rest_cost(bounding, open[i].tenant);

		bound = COP_MIN(bound, cost);
	}
	return bound;
}

static double _bound(bounding_t *bounding, uint32_t node)
{
	const cop_lacks_t *lacks = bounding->lacks;
	const double *lack = cop_lacks_on(lacks, node);
	double bound = 0, other;

	_list_open(bounding, node);
	for (int i = 0; i < lacks->count; i++) {
		if (!cop_above(lack[i], 0))
			continue;
		other = _bound_by_resource(bounding, lacks->resources[i],
					   lack[i]);
		bound = COP_MAX(bound, other);
	}
	other = lacks->spreads && bound > 0 ? _bound_in_all(bounding) : 0;
	return COP_MAX(bound, other);
}

extern uint32_t cop_bounds_find(const cop_lacks_t *lacks,
				const cop_stance_t *stances, double *bounds)
{
	bounding_t bounding = { .lacks = lacks, .stances = stances };
	uint32_t over_soft = _find_over_soft(&bounding);

	if (over_soft != COP_NO_NODE)
		bounding.within_soft_cost = lacks->survey->within_soft_cost;
	bounding.open = cop_calloc(lacks->survey->most_tenants, sizeof(open_t));
	if (lacks->spreads)
		_find_rates(&bounding);
	COP_EACH_NODE (node, lacks->nodes)
		bounds[node] = _bound(&bounding, node);
	free(bounding.open);
	return over_soft;
}
