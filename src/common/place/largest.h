/* largest.h - find a given number of nodes that together meet every need */
#ifndef COP_LARGEST_H
#define COP_LARGEST_H

#include "src/common/place/demand.h"
#include "src/common/place/workspace.h"

typedef struct cop_largest cop_largest_t;

extern cop_largest_t *cop_largest_create(cop_workspace_t *work);

/*
 * Looks for demand->max_nodes of the nodes; count must be larger than that.
 * The search is exact for one resource, and for several while the budget lasts.
 * RET NULL, or count items whose ids are positions in nodes, valid until the
 * next call: first the nodes found, then the others, each by falling size
 */
extern const cop_sort_item_t *cop_largest_find(cop_largest_t *largest,
					       const cop_demand_t *demand,
					       const cop_sort_item_t *nodes,
					       size_t count);

#endif
