/* spread.h - spread a job over the leaves of a dragonfly network */
#ifndef COP_SPREAD_H
#define COP_SPREAD_H

#include "src/common/place/best_set.h"

typedef struct cop_spread cop_spread_t;

extern cop_spread_t *cop_spread_create(cop_workspace_t *work);

/*
 * Takes a free node from each leaf in turn, in configured order. A job with a
 * range of nodes first takes the whole of a leaf that could hold its minimum.
 * OUT best - the nodes, if they meet the demand of the table's problem
 */
extern void cop_spread(cop_spread_t *spread, const cop_leaf_table_t *table,
		       cop_best_set_t *best);

#endif
