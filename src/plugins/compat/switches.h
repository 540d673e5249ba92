/* switches.h - the switches of topology/tree, as seen from outside it */
#ifndef COP_COMPAT_SWITCHES_H
#define COP_COMPAT_SWITCHES_H

#include "src/plugins/compat/compat.h"

/* RET a number that partitions share if they share their topology */
static inline int compat_topology_index(const part_record_t *part_ptr)
{
#if COP_SLURM_SINCE(25, 5)
	return part_ptr->topology_idx;
#else
	(void) part_ptr;
	return 0;
#endif
}

/* RET for xfree(), a line for each switch of the partition; or NULL if none */
static inline char *compat_print_switches(const part_record_t *part_ptr)
{
	dynamic_plugin_data_t *info = NULL;
	char *text = NULL;

	if (!compat_has_tree(part_ptr))
		return NULL;
#if COP_SLURM_SINCE(25, 5)
	topology_g_get(TOPO_DATA_TOPOLOGY_PTR, part_ptr->topology_name, &info);
#else
	topology_g_get(TOPO_DATA_TOPOLOGY_PTR, &info);
#endif
	if (!info)
		return NULL;
#if COP_SLURM_SINCE(25, 11)
	topology_g_topoinfo_print(info, NULL, NULL, &text);
	topology_g_topoinfo_free(info);
#elif COP_SLURM_SINCE(25, 5)
	topology_g_topology_print(info, NULL, NULL, &text);
	topology_g_topology_free(info);
#else
	topology_g_topology_print(info, NULL, &text);
	topology_g_topology_free(info);
#endif
	return text;
}

#endif
