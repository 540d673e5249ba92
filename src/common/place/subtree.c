/* subtree.c - list the switches below a given switch */
#include "src/common/place/subtree.h"

extern void cop_subtree_init(cop_subtree_t *subtree, cop_workspace_t *work)
{
	size_t count = work->fabric->switch_count;

	*subtree = (cop_subtree_t){
		.fabric = work->fabric,
		.switches = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.leaves = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.parent = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.reached = cop_workspace_alloc(work, count, sizeof(bool)),
	};
}

static void _reach(cop_subtree_t *subtree, uint32_t s, uint32_t parent)
{
	if (subtree->reached[s])
		return;
	subtree->reached[s] = true;
	subtree->parent[s] = parent;
	subtree->switches[subtree->switch_count++] = s;
}

extern void cop_subtree_load(cop_subtree_t *subtree, uint32_t top)
{
	while (subtree->switch_count)
		subtree->reached[subtree->switches[--subtree->switch_count]] =
			false;
	subtree->leaf_count = 0;

	_reach(subtree, top, top);
	for (size_t i = 0; i < subtree->switch_count; i++) {
		uint32_t s = subtree->switches[i];
		cop_ids_t children = subtree->fabric->switches[s].children;

		if (!children.count)
			subtree->leaves[subtree->leaf_count++] = s;
		for (size_t c = 0; c < children.count; c++)
			_reach(subtree, children.at[c], s);
	}
}
