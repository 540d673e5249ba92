/* goal.h - what the steps of a search tell each other */
#ifndef COP_GOAL_H
#define COP_GOAL_H

#include "src/common/place/place.h"

/* What is left of a request once some nodes are settled. */
typedef struct {
	const cop_offer_t *offer;
	uint64_t need[COP_PLACE_RESOURCES];
	uint32_t least; /* nodes */
	uint32_t most;
} cop_goal_t;

/* Steps that a search may still spend on improving what it has. */
typedef struct {
	int64_t left;
	bool ran_out;
} cop_budget_t;

/* The share of a resource that meets the whole need for it. */
#define COP_WHOLE_SHARE (UINT64_C(1) << 22)

/* RET a - b, but not below 0 */
static inline uint64_t cop_less(uint64_t a, uint64_t b)
{
	return (a > b) ? (a - b) : 0;
}

/* RET -1, 0 or 1 as a is below, at or above b */
static inline int cop_order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* Rounds up, so amounts that meet a need have shares that make a whole. */
static inline uint64_t cop_share(uint64_t amount, uint64_t need)
{
	if (!amount || !need)
		return 0;
	if (amount >= need)
		return COP_WHOLE_SHARE;
	return (uint64_t) ((double) amount * COP_WHOLE_SHARE / (double) need) +
	       1;
}

static inline bool cop_budget_spend(cop_budget_t *budget, size_t steps)
{
	budget->left -= (int64_t) steps;
	budget->ran_out |= (budget->left < 0);
	return budget->left >= 0;
}

/* Sets half aside. RET it, for the caller to add back to what is left */
static inline int64_t cop_budget_halve(cop_budget_t *budget)
{
	int64_t kept = budget->left / 2;

	budget->left -= kept;
	return kept;
}

/* Counts a node as the job's. */
static inline void cop_goal_take(cop_goal_t *goal, uint32_t node)
{
	for (size_t r = 0; r < goal->offer->resource_count; r++)
		goal->need[r] =
			cop_less(goal->need[r], goal->offer->amount[r][node]);
	goal->least -= (goal->least > 0);
	goal->most -= (goal->most > 0);
}

static inline bool cop_goal_is_met(const cop_goal_t *goal)
{
	for (size_t r = 0; r < goal->offer->resource_count; r++)
		if (goal->need[r])
			return false;
	return !goal->least;
}

#endif
