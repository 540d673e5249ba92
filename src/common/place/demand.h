/* demand.h - what a job still needs, and arithmetic on amounts */
#ifndef COP_DEMAND_H
#define COP_DEMAND_H

#include "src/common/place/place.h"

/* What is left of a request once the job has some of its nodes. */
typedef struct {
	const cop_offer_t *offer;
	uint64_t need[COP_PLACE_RESOURCES];
	uint32_t min_nodes;
	uint32_t max_nodes;
} cop_demand_t;

/* 1.0 in the fixed-point numbers of cop_fraction() */
#define COP_FRACTION_ONE (UINT64_C(1) << 22)

/* RET a - b, but not below 0 */
static inline uint64_t cop_excess(uint64_t a, uint64_t b)
{
	return (a > b) ? (a - b) : 0;
}

/* RET -1, 0 or 1 as a is below, at or above b */
static inline int cop_compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/*
 * RET amount / need, at most COP_FRACTION_ONE. Rounds up, so the fractions of
 * amounts that meet a need add up to at least COP_FRACTION_ONE.
 */
static inline uint64_t cop_fraction(uint64_t amount, uint64_t need)
{
	if (!amount || !need)
		return 0;
	if (amount >= need)
		return COP_FRACTION_ONE;
	return (uint64_t) ((double) amount * COP_FRACTION_ONE / (double) need) +
	       1;
}

/* Gives the job a node, and lowers the demand by what the node has. */
static inline void cop_demand_take(cop_demand_t *demand, uint32_t node)
{
	for (size_t r = 0; r < demand->offer->resource_count; r++)
		demand->need[r] = cop_excess(demand->need[r],
					     demand->offer->amount[r][node]);
	demand->min_nodes -= (demand->min_nodes > 0);
	demand->max_nodes -= (demand->max_nodes > 0);
}

static inline bool cop_demand_is_met(const cop_demand_t *demand)
{
	for (size_t r = 0; r < demand->offer->resource_count; r++)
		if (demand->need[r])
			return false;
	return !demand->min_nodes;
}

#endif
