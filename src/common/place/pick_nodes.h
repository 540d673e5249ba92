/* pick_nodes.h - choose among nodes by weight and size, ignoring switches */
#ifndef COP_PICK_NODES_H
#define COP_PICK_NODES_H

#include "src/common/place/demand.h"
#include "src/common/place/workspace.h"

typedef struct cop_node_picker cop_node_picker_t;

extern cop_node_picker_t *cop_node_picker_create(cop_workspace_t *work);

/*
 * Meets the demand with the lowest heaviest weight, then the most nodes of each
 * lighter weight; then, if there are resources besides CPUs, with the fewest
 * nodes; then with the nodes that come first.
 * OUT picks - by rising weight; valid until the next call
 * RET whether the demand is met
 */
extern bool cop_pick_nodes(cop_node_picker_t *picker,
			   const cop_demand_t *demand, cop_ids_t nodes,
			   cop_ids_t *picks);

#endif
