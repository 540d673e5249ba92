/* usage record.c - what a set of jobs holds, and is about to hold or give up */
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

extern void cop_usage_add(cop_usage_t *usage, cop_counter_t counter,
			  const cop_tres_t *tres, double times)
{
	COP_EACH_BIT (r, tres->has)
		usage->of[r][counter] += tres->of[r] * times;
}

extern void cop_usage_count_node(cop_usage_t *usage, uint32_t node, int sign)
{
	int *jobs = cop_map_get(&usage->nodes, &node, sizeof(node));

	if (!jobs) {
		jobs = cop_calloc(1, sizeof(*jobs));
		cop_map_set(&usage->nodes, &node, sizeof(node), jobs);
	}
	*jobs += sign;
	if (!*jobs) {
		cop_map_set(&usage->nodes, &node, sizeof(node), NULL);
		free(jobs);
	}
	usage->of[COP_NODE][COP_USED] = usage->nodes.count;
}

extern bool cop_usage_has_node(const cop_usage_t *usage, uint32_t node)
{
	return cop_map_get(&usage->nodes, &node, sizeof(node));
}

extern void cop_usage_begin_ranking(cop_usage_t *usage, uint32_t ranking)
{
	if (usage->ranking == ranking)
		return;
	usage->ranking = ranking;
	for (int r = 0; r < usage->resources; r++)
		for (int counter = COP_PLANNED; counter < COP_COUNTERS;
		     counter++)
			usage->of[r][counter] = 0;
}
