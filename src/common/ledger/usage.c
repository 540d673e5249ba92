/* usage.c - what a set of jobs holds, and is about to hold or give up */
#include "src/common/ledger/usage.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern void cop_usage_init(cop_usage_t *usage, int resources)
{
	*usage = (cop_usage_t){
		.of = cop_calloc(resources, sizeof(*usage->of)),
		.resources = resources,
	};
}

extern void cop_usage_free(cop_usage_t *usage)
{
	cop_map_free(&usage->nodes, free);
	free(usage->of);
}

extern void cop_usage_count_node(cop_usage_t *usage, uint32_t node, int sign)
{
	cop_map_tally(&usage->nodes, node, sign);
	usage->of[COP_NODE][COP_USED] = usage->nodes.count;
}

extern bool cop_usage_has_node(const cop_usage_t *usage, uint32_t node)
{
	return cop_map_get(&usage->nodes, &node, sizeof(node));
}

extern bool cop_usage_has_jobs_beside(const cop_usage_t *usage,
				      const cop_usage_t *part)
{
	for (int r = 0; r < usage->resources; r++)
		if (cop_above(usage->of[r][COP_USED],
			      part ? part->of[r][COP_USED] : 0))
			return true;
	return false;
}
