/*
 * network.c - the topology of Slurm's own plugins, for the placer
 *
 * topology/tree keeps its records to itself, so the switches are read from the
 * lines that "scontrol show topology" prints.
 */
#include "src/plugins/host/plan/network.h"

#include "src/plugins/compat/switches.h"

/* One of the site's topologies, or all nodes on one leaf */
typedef struct {
	int index;
	cop_fabric_t *fabric;
	host_network_t network;
} entry_t;

#define FLAT (-1)

static cop_vec_t entries;

/* RET for free(), the value of a key such as " Nodes=" in the line; or NULL */
static char *_read_value(const char *line, const char *key)
{
	const char *value = strstr(line, key);

	if (!value)
		return NULL;
	value += strlen(key);
	return cop_format("%.*s", (int) strcspn(value, " "), value);
}

static cop_ids_t _read_nodes(char *list)
{
	bitstr_t *nodes = NULL;
	uint32_t *ids;
	size_t count = 0;

	node_name2bitmap(list, true, &nodes, NULL);
	if (!nodes)
		return (cop_ids_t){ 0 };
	ids = cop_calloc(bit_set_count(nodes) + 1, sizeof(*ids));
	for (int node = 0; next_node_bitmap(nodes, &node); node++)
		ids[count++] = node;
	FREE_NULL_BITMAP(nodes);
	return (cop_ids_t){ ids, count };
}

/* IN by_name - each switch's place in specs */
static cop_ids_t _read_children(const char *list, const cop_map_t *by_name,
				const cop_switch_spec_t *specs)
{
	hostlist_t *names = hostlist_create(list);
	uint32_t *ids;
	size_t count = 0;

	if (!names)
		return (cop_ids_t){ 0 };
	ids = cop_calloc(hostlist_count(names) + 1, sizeof(*ids));
	for (char *name; (name = hostlist_shift(names)); free(name)) {
		const cop_switch_spec_t *child =
			cop_map_get_name(by_name, name);

		if (child)
			ids[count++] = child - specs;
	}
	hostlist_destroy(names);
	return (cop_ids_t){ ids, count };
}

static void _read_specs(const cop_vec_t *lines, cop_switch_spec_t *specs)
{
	cop_map_t by_name = { 0 };

	for (size_t i = 0; i < lines->count; i++) {
		char *name = _read_value(lines->items[i], "SwitchName=");

		if (name)
			cop_map_set_name(&by_name, name, &specs[i]);
		free(name);
	}
	for (size_t i = 0; i < lines->count; i++) {
		char *children = _read_value(lines->items[i], " Switches=");
		char *nodes = _read_value(lines->items[i], " Nodes=");

		if (children)
			specs[i].children =
				_read_children(children, &by_name, specs);
		else if (nodes)
			specs[i].nodes = _read_nodes(nodes);
		free(children);
		free(nodes);
	}
	cop_map_free(&by_name, NULL);
}

/* Cuts up text. RET its switches, or NULL if it has none that can be used */
static cop_fabric_t *_read_tree(char *text)
{
	cop_fabric_t *fabric = NULL;
	cop_switch_spec_t *specs;
	cop_vec_t lines = { 0 };
	char *rest = NULL;

	for (char *line = strtok_r(text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest))
		cop_vec_add(&lines, line);
	specs = cop_calloc(lines.count + 1, sizeof(*specs));
	_read_specs(&lines, specs);
	if (lines.count)
		fabric = cop_fabric_create(node_record_count, specs,
					   lines.count, NULL);
	for (size_t i = 0; i < lines.count; i++) {
		free((void *) specs[i].nodes.at);
		free((void *) specs[i].children.at);
	}
	free(specs);
	cop_vec_free(&lines, NULL);
	return fabric;
}

static void _read_topology(const part_record_t *part_ptr, entry_t *entry)
{
	char *text = compat_print_switches(part_ptr);

	if (text)
		entry->fabric = _read_tree(text);
	else if ((text = compat_print_blocks(part_ptr)))
		entry->network.has_blocks = true;
	entry->network.dragonfly =
		entry->fabric &&
		xstrcasestr(slurm_conf.topology_param, "Dragonfly");
	xfree(text);
}

static bool _bypasses_tree(const job_record_t *job_ptr)
{
	return !job_ptr->req_switch &&
	       xstrcasestr(slurm_conf.topology_param, "TopoOptional");
}

extern host_network_t host_network_find(const job_record_t *job_ptr)
{
	int index = _bypasses_tree(job_ptr) ?
			    FLAT :
			    compat_topology_index(job_ptr->part_ptr);
	entry_t *entry;

	COP_EACH (const entry_t, known, &entries)
		if (known->index == index)
			return known->network;
	entry = cop_calloc(1, sizeof(*entry));
	entry->index = index;
	if (index != FLAT)
		_read_topology(job_ptr->part_ptr, entry);
	if (!entry->fabric)
		entry->fabric = cop_fabric_create_flat(node_record_count);
	entry->network.placer = cop_placer_create(entry->fabric);
	cop_vec_add(&entries, entry);
	return entry->network;
}

static void _free_entry(void *item)
{
	entry_t *entry = item;

	cop_placer_destroy(entry->network.placer);
	cop_fabric_destroy(entry->fabric);
	free(entry);
}

extern void host_networks_forget(void)
{
	cop_vec_free(&entries, _free_entry);
}
