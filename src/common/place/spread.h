/* spread.h - deal a job out over the leaves of a dragonfly network */
#ifndef COP_SPREAD_H
#define COP_SPREAD_H

#include "src/common/place/best.h"

typedef struct cop_spread cop_spread_t;

extern cop_spread_t *cop_spread_create(const cop_fabric_t *fabric);

extern void cop_spread_destroy(cop_spread_t *spread);

/*
 * Takes a free node from each leaf in turn, in the order of configuration. A
 * range first takes the whole of a leaf that could hold its minimum.
 * OUT best - found if the table's task can be done
 */
extern void cop_spread(cop_spread_t *spread, const cop_table_t *table,
		       cop_best_t *best);

#endif
