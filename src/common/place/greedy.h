/* greedy.h - find a good set of leaves quickly, for any columns */
#ifndef COP_GREEDY_H
#define COP_GREEDY_H

#include "src/common/place/tally.h"

typedef struct cop_greedy cop_greedy_t;

/* Works on the tally's scope, and offers what it finds to the scope's best. */
extern cop_greedy_t *cop_greedy_create(cop_tally_t *tally);

extern void cop_greedy_destroy(cop_greedy_t *greedy);

/*
 * Adds leaves until the set fits or is too large to be of use, whatever the
 * budget, and drops spare ones.
 * RET false if all the scope's leaves together do not fit
 */
extern bool cop_greedy_build(cop_greedy_t *greedy);

/* Replaces leaves, one for one, with cheaper or tighter ones. */
extern cop_verdict_t cop_greedy_exchange(cop_greedy_t *greedy);

/* Tries to do without each switch in use, and then exchanges leaves. */
extern void cop_greedy_improve(cop_greedy_t *greedy);

#endif
