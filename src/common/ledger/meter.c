/* meter.c - what a set of jobs holds, and is about to hold or give up */
#include "src/common/ledger/meter.h"

#include <stdlib.h>

#include "src/common/util/alloc.h"

extern void cop_meter_init(cop_meter_t *meter, int resources)
{
	*meter = (cop_meter_t){
		.of = cop_alloc(resources, sizeof(*meter->of)),
		.resources = resources,
	};
}

extern void cop_meter_free(cop_meter_t *meter)
{
	cop_map_free(&meter->nodes, free);
	free(meter->of);
}

extern void cop_meter_add(cop_meter_t *meter, cop_column_t column,
			  const cop_size_t *size, double times)
{
	COP_EACH_BIT (r, size->has)
		meter->of[r][column] += size->of[r] * times;
}

extern void cop_meter_count_node(cop_meter_t *meter, uint32_t node, int sign)
{
	int *jobs = cop_map_get(&meter->nodes, &node, sizeof(node));

	if (!jobs) {
		jobs = cop_alloc(1, sizeof(*jobs));
		cop_map_set(&meter->nodes, &node, sizeof(node), jobs);
	}
	*jobs += sign;
	if (!*jobs) {
		cop_map_set(&meter->nodes, &node, sizeof(node), NULL);
		free(jobs);
	}
	meter->of[COP_NODE][COP_USED] = meter->nodes.count;
}

extern bool cop_meter_has_node(const cop_meter_t *meter, uint32_t node)
{
	return cop_map_get(&meter->nodes, &node, sizeof(node));
}

extern void cop_meter_begin_survey(cop_meter_t *meter, uint32_t survey)
{
	if (meter->survey == survey)
		return;
	meter->survey = survey;
	for (int r = 0; r < meter->resources; r++)
		for (int column = COP_PLANNED; column < COP_COLUMNS; column++)
			meter->of[r][column] = 0;
}
