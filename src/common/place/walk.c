/* walk.c - the switches below one, as a tree */
#include "src/common/place/walk.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern void cop_walk_init(cop_walk_t *walk, const cop_fabric_t *fabric)
{
	size_t count = fabric->switch_count;

	*walk = (cop_walk_t){
		.fabric = fabric,
		.switches = cop_calloc(count, sizeof(uint32_t)),
		.leaves = cop_calloc(count, sizeof(uint32_t)),
		.parent = cop_calloc(count, sizeof(uint32_t)),
		.reached = cop_calloc(count, sizeof(bool)),
	};
}

extern void cop_walk_fini(cop_walk_t *walk)
{
	free(walk->switches);
	free(walk->leaves);
	free(walk->parent);
	free(walk->reached);
}

static void _reach(cop_walk_t *walk, uint32_t s, uint32_t parent)
{
	if (walk->reached[s])
		return;
	walk->reached[s] = true;
	walk->parent[s] = parent;
	walk->switches[walk->switch_count++] = s;
}

extern void cop_walk(cop_walk_t *walk, uint32_t top)
{
	while (walk->switch_count)
		walk->reached[walk->switches[--walk->switch_count]] = false;
	walk->leaf_count = 0;

	_reach(walk, top, top);
	for (size_t i = 0; i < walk->switch_count; i++) {
		uint32_t s = walk->switches[i];
		cop_ids_t children = walk->fabric->switches[s].children;

		if (!children.count)
			walk->leaves[walk->leaf_count++] = s;
		for (size_t c = 0; c < children.count; c++)
			_reach(walk, children.at[c], s);
	}
}
