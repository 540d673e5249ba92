/* greedy.h - find a good set of leaves quickly, for any conditions */
#ifndef COP_GREEDY_H
#define COP_GREEDY_H

#include "src/common/place/leaf_set.h"

typedef struct cop_greedy cop_greedy_t;

/* The functions below work on this set, need its sums, and propose results. */
extern cop_greedy_t *cop_greedy_create(cop_workspace_t *work,
				       cop_leaf_set_t *set);

/*
 * Adds leaves until the set fits or is too large to be of use, even if the
 * budget has run out. Then drops the leaves that the job does not need.
 * RET false if all the leaves below the top together do not fit
 */
extern bool cop_greedy_build(cop_greedy_t *greedy);

/* Tries to rebuild the set without each of the switches above its leaves. */
extern void cop_greedy_drop_switches(cop_greedy_t *greedy);

/*
 * Replaces leaves, one for one, with cheaper or tighter leaves.
 * RET as cop_leaf_set_propose()
 */
extern bool cop_greedy_exchange(cop_greedy_t *greedy);

#endif
