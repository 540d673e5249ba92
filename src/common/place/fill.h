/* fill.h - choose among nodes by weight and size, whatever their switches */
#ifndef COP_FILL_H
#define COP_FILL_H

#include "src/common/place/goal.h"

typedef struct cop_fill cop_fill_t;

extern cop_fill_t *cop_fill_create(size_t node_count, cop_budget_t *budget);

extern void cop_fill_destroy(cop_fill_t *fill);

/*
 * Meets the goal with the lowest heaviest weight, then the most nodes of each
 * lighter weight; then, if there are resources besides CPUs, with the fewest
 * nodes; then with the nodes that come first.
 * OUT picks - by rising weight; valid until the next call
 * RET whether the goal is met
 */
extern bool cop_fill(cop_fill_t *fill, const cop_goal_t *goal, cop_ids_t nodes,
		     cop_ids_t *picks);

#endif
