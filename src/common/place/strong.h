/* strong.h - find a given number of nodes that together meet every need */
#ifndef COP_STRONG_H
#define COP_STRONG_H

#include "src/common/place/goal.h"
#include "src/common/util/sort.h"

typedef struct cop_strong cop_strong_t;

extern cop_strong_t *cop_strong_create(size_t node_count, cop_budget_t *budget);

extern void cop_strong_destroy(cop_strong_t *strong);

/*
 * Looks for goal->most of the nodes, which must be more than that. Exact for
 * one resource; for several, as far as the budget goes.
 * RET NULL, or all positions in nodes as ids, valid until the next call: those
 * found and then the others, each part with its strongest first
 */
extern const cop_sort_item_t *cop_strong_find(cop_strong_t *strong,
					      const cop_goal_t *goal,
					      const cop_sort_item_t *nodes,
					      size_t count);

#endif
