/*
 * knapsack.h - the exact choice of leaves for one condition
 *
 * Both searches start from a set with only its fixed leaves, and add
 * set->fewest candidates that meet the condition set->hardest at the lowest
 * price. They return false, with nothing added, if the budget or the memory
 * runs out.
 */
#ifndef COP_KNAPSACK_H
#define COP_KNAPSACK_H

#include "src/common/place/leaf_set.h"

typedef struct cop_knapsack cop_knapsack_t;

extern cop_knapsack_t *cop_knapsack_create(cop_workspace_t *work,
					   cop_leaf_set_t *set);

/* Has a budget of its own, so large that no test or benchmark uses it up. */
extern bool cop_knapsack_cheapest(cop_knapsack_t *knapsack);

/*
 * Of the cheapest sets, finds the one with the least sum in the condition, and
 * then the lowest order.
 * IN price - of the set that cop_knapsack_cheapest() found
 */
extern bool cop_knapsack_tightest(cop_knapsack_t *knapsack, uint64_t price);

#endif
