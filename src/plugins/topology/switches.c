/* switches.c - topology/tree's switch table as a fabric */
#include "src/plugins/topology/switches.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

static size_t _count_nodes(const switch_record_t *record)
{
	return record->level ? 0 : bit_set_count(record->node_bitmap);
}

/* RET the first free place in ids */
static uint32_t *_describe(cop_switch_spec_t *spec,
			   const switch_record_t *record, uint32_t *ids)
{
	bitoff_t node = -1;

	spec->children = (cop_ids_t){ ids, record->num_switches };
	for (size_t i = 0; i < spec->children.count; i++)
		*ids++ = record->switch_index[i];
	spec->nodes = (cop_ids_t){ ids, _count_nodes(record) };
	for (size_t i = 0; i < spec->nodes.count; i++)
		*ids++ = node = bit_ffs_from_bit(record->node_bitmap, node + 1);
	return ids;
}

extern cop_fabric_t *cop_topology_fabric(const compat_tree_t *tree,
					 cop_error_t *err)
{
	int count;
	const switch_record_t *table = compat_switches(tree, &count);
	size_t nodes = 0, children = 0;
	cop_switch_spec_t *specs;
	cop_fabric_t *fabric;
	uint32_t *ids, *next;

	for (int s = 0; s < count; s++) {
		nodes += _count_nodes(&table[s]);
		children += table[s].num_switches;
	}
	if (xstrcasestr(slurm_conf.select_type, "linear")) {
		cop_error_set(err, "select/linear does not look at it");
		return NULL;
	}
	if (!nodes) {
		cop_error_set(err, "no switch has a node of this cluster");
		return NULL;
	}
	specs = cop_calloc(count, sizeof(*specs));
	next = ids = cop_calloc(nodes + children, sizeof(*ids));
	for (int s = 0; s < count; s++)
		next = _describe(&specs[s], &table[s], next);
	fabric = cop_fabric_create(node_record_count, specs, count, err);
	free(ids);
	free(specs);
	return fabric;
}
