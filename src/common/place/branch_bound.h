/* branch_bound.h - try every set of leaves that could beat the best */
#ifndef COP_BRANCH_BOUND_H
#define COP_BRANCH_BOUND_H

#include "src/common/place/leaf_set.h"

typedef struct cop_branch_bound cop_branch_bound_t;

/* The search works on this set, and proposes each set that it finds. */
extern cop_branch_bound_t *cop_branch_bound_create(cop_workspace_t *work,
						   cop_leaf_set_t *set);

/*
 * Needs the set's sums, and discards its added leaves. Stops early if the
 * budget runs out.
 * IN any - stop at the first set that fits
 */
extern void cop_branch_bound_search(cop_branch_bound_t *branch, bool any);

#endif
