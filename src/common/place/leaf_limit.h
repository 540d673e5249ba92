/* leaf_limit.h - the best nodes that a job can have within its --switches */
#ifndef COP_LEAF_LIMIT_H
#define COP_LEAF_LIMIT_H

#include "src/common/place/leaf_search.h"
#include "src/common/place/network.h"

typedef struct cop_leaf_limit cop_leaf_limit_t;

extern cop_leaf_limit_t *cop_leaf_limit_create(cop_workspace_t *work,
					       cop_network_t *network,
					       cop_leaf_search_t *search);

/*
 * Finds the best number and weights of nodes that max_leaves allows in the
 * loaded network, and lowers the network's demand to that number.
 * OUT picks - such nodes, by rising weight; valid until the next call
 * RET false if nothing fits within max_leaves
 */
extern bool cop_leaf_limit_search(cop_leaf_limit_t *limit, cop_ids_t *picks);

#endif
