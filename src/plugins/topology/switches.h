/* switches.h - topology/tree's switch table as a fabric */
#ifndef COP_TOPOLOGY_SWITCHES_H
#define COP_TOPOLOGY_SWITCHES_H

#include "src/common/place/fabric.h"
#include "src/plugins/topology/stock.h"

/* Caller frees with cop_fabric_destroy(). RET NULL with err if it is no use */
extern cop_fabric_t *cop_topology_fabric(const compat_tree_t *tree,
					 cop_error_t *err);

#endif
