/* subtree.h - list the switches below a given switch */
#ifndef COP_SUBTREE_H
#define COP_SUBTREE_H

#include "src/common/place/workspace.h"

/* A switch with several parents is listed once, under the first one found. */
typedef struct {
	const cop_fabric_t *fabric;
	uint32_t *switches; /* breadth first, from the top */
	size_t switch_count;
	uint32_t *leaves;
	size_t leaf_count;
	uint32_t *parent; /* by switch; the top is its own parent */
	bool *reached; /* by switch */
} cop_subtree_t;

extern void cop_subtree_init(cop_subtree_t *subtree, cop_workspace_t *work);

extern void cop_subtree_load(cop_subtree_t *subtree, uint32_t top);

#endif
