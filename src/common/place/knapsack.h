/* knapsack.h - the exact choice of leaves for one column */
#ifndef COP_KNAPSACK_H
#define COP_KNAPSACK_H

#include "src/common/place/scope.h"

typedef struct cop_knapsack cop_knapsack_t;

extern cop_knapsack_t *cop_knapsack_create(const cop_fabric_t *fabric);

extern void cop_knapsack_destroy(cop_knapsack_t *knapsack);

/*
 * Both add scope->fewest options to the scope's set, which must be as loaded.
 * These reach the need of scope->column at the lowest price.
 * RET false, with nothing added, if the work or the memory runs out
 */

/* Has a budget of its own, large enough that no test or benchmark meets it. */
extern bool cop_knapsack_cheapest(cop_knapsack_t *knapsack, cop_scope_t *scope);

/*
 * Also has the least sum in the column, and then the lowest order.
 * IN price - that of the cheapest set
 */
extern bool cop_knapsack_tightest(cop_knapsack_t *knapsack, cop_scope_t *scope,
				  uint64_t price, cop_budget_t *budget);

#endif
