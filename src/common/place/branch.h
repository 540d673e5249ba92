/* branch.h - try every set of leaves that could beat the best */
#ifndef COP_BRANCH_H
#define COP_BRANCH_H

#include "src/common/place/tally.h"

typedef struct cop_branch cop_branch_t;

/* Works on the tally's scope, and offers what it finds to the scope's best. */
extern cop_branch_t *cop_branch_create(cop_tally_t *tally);

extern void cop_branch_destroy(cop_branch_t *branch);

/*
 * Uses up the scope's set. Stops early if the budget runs out.
 * IN any - the first set that fits will do
 */
extern void cop_branch_search(cop_branch_t *branch, bool any);

#endif
