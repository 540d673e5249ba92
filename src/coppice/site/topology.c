/* topology.c - the switch tree, from topology.yaml or topology.conf */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/coppice/site/reader.h"

#define NO_LEAF UINT32_MAX

/* Leaves come first, so a leaf's number is also its number as a switch. */
typedef struct {
	cop_site_reader_t *reader;
	cop_vec_t lines; /* cop_site_line_t, by switch */
	cop_map_t by_name; /* cop_switch_spec_t */
	cop_switch_spec_t *specs;
	size_t count;
} tree_t;

static void _parse_conf(cop_site_reader_t *reader, const char *path)
{
	if (!access(path, F_OK))
		cop_site_parse(reader, path);
	COP_EACH (cop_site_line_t, line, &reader->lines)
		if (cop_site_is(line, "SwitchName"))
			return;
	cop_site_note(
		reader,
		"No switch is defined in %s, so jobs are placed without regard to switches.",
		path);
}

static void _parse_files(cop_site_reader_t *reader)
{
	const char *plugin = cop_site_text(&reader->globals, "TopologyPlugin");
	const char *yaml = cop_site_path(reader, "topology.yaml");
	const char *conf = cop_site_path(reader, "topology.conf");
	bool is_flat = !*plugin || strcasestr(plugin, "none") ||
		       strcasestr(plugin, "default") ||
		       strcasestr(plugin, "flat");

	if (!access(yaml, F_OK))
		cop_site_parse_yaml(reader, yaml);
	else if (strcasestr(plugin, "tree") || strcasestr(plugin, "coppice"))
		_parse_conf(reader, conf);
	else if (!is_flat)
		cop_site_note(
			reader,
			"%.40s is not modelled: jobs are placed without regard to it.",
			plugin);
	else if (!access(conf, F_OK))
		cop_site_note(
			reader,
			"topology.conf is not used, since TopologyPlugin names no tree.");
}

static void _list_switches(tree_t *tree, bool leaves)
{
	COP_EACH (cop_site_line_t, line, &tree->reader->lines)
		if (cop_site_is(line, "SwitchName") &&
		    leaves == !*cop_site_text(line, "Switches"))
			cop_vec_add(&tree->lines, line);
}

/* Slurm passes over a name that is no node's. */
static void _fill_leaf(const tree_t *tree, uint32_t leaf,
		       const cop_site_line_t *line)
{
	cop_site_reader_t *reader = tree->reader;
	cop_ids_t *ids = &tree->specs[leaf].nodes;
	cop_vec_t names = { 0 };
	uint32_t *at;

	cop_site_expand(reader, cop_site_find(line, "Nodes"), &names);
	ids->at = at = cop_calloc(names.count, sizeof(*at));
	COP_EACH (char, name, &names) {
		cop_sim_node_t *node = cop_map_get_name(&reader->nodes, name);

		if (!node)
			continue;
		at[ids->count++] = node - reader->site->nodes;
		node->leaf = COP_MIN(node->leaf, leaf);
	}
	cop_vec_free(&names, free);
}

static void _fill_parent(const tree_t *tree, cop_ids_t *ids,
			 const cop_site_line_t *line)
{
	cop_vec_t names = { 0 };
	uint32_t *at;

	if (*cop_site_text(line, "Nodes"))
		cop_site_refuse(tree->reader, &line->head,
				"a switch has either nodes or switches");
	cop_site_expand(tree->reader, cop_site_find(line, "Switches"), &names);
	ids->at = at = cop_calloc(names.count, sizeof(*at));
	COP_EACH (char, name, &names) {
		const cop_switch_spec_t *child =
			cop_map_get_name(&tree->by_name, name);

		if (child)
			at[ids->count++] = child - tree->specs;
		else
			cop_site_fail(tree->reader, line->head.place,
				      "switch %.80s has unknown child %s",
				      line->head.value, name);
	}
	cop_vec_free(&names, free);
}

/* Nodes that were added to a copy of slurm.conf alone are to take jobs too. */
static void _adopt_strays(tree_t *tree)
{
	cop_site_t *site = tree->reader->site;
	uint32_t *at = cop_calloc(site->node_count, sizeof(*at));
	cop_ids_t strays = { at, 0 };

	for (uint32_t i = 0; i < site->node_count; i++) {
		if (site->nodes[i].leaf != NO_LEAF)
			continue;
		site->nodes[i].leaf = tree->count;
		at[strays.count++] = i;
	}
	if (!strays.count) {
		free(at);
		return;
	}
	tree->specs[tree->count++].nodes = strays;
	cop_site_note(
		tree->reader,
		"Nodes that are on no switch, such as %s, get a leaf switch of their own, joined to no other: %zu.",
		site->nodes[at[0]].name, strays.count);
}

static void _make_fabric(tree_t *tree)
{
	cop_site_reader_t *reader = tree->reader;
	cop_site_t *site = reader->site;
	const cop_site_line_t *line = tree->lines.items[0];
	const char *file = line->head.place.file;

	for (size_t i = 0; i < tree->count; i++) {
		line = tree->lines.items[i];
		if (cop_map_get_name(&tree->by_name, line->head.value))
			cop_site_refuse(reader, &line->head,
					"the switch is defined twice");
		cop_map_set_name(&tree->by_name, line->head.value,
				 &tree->specs[i]);
	}
	for (uint32_t i = 0; i < site->node_count; i++)
		site->nodes[i].leaf = NO_LEAF;
	for (size_t i = 0; i < tree->count; i++) {
		line = tree->lines.items[i];
		if (*cop_site_text(line, "Switches"))
			_fill_parent(tree, &tree->specs[i].children, line);
		else
			_fill_leaf(tree, i, line);
	}
	_adopt_strays(tree);
	if (reader->error)
		return;
	site->fabric = cop_fabric_create(site->node_count, tree->specs,
					 tree->count, NULL);
	if (!site->fabric)
		cop_site_fail(reader, (cop_site_place_t){ file, 0 },
			      "the switches form a loop");
}

extern void cop_site_read_topology(cop_site_reader_t *reader)
{
	tree_t tree = { .reader = reader };

	_parse_files(reader);
	_list_switches(&tree, true);
	_list_switches(&tree, false);
	tree.count = tree.lines.count;
	tree.specs = cop_calloc(tree.count + 1, sizeof(*tree.specs));
	if (tree.count > COP_SITE_MAX_NODES)
		cop_site_fail(reader, (cop_site_place_t){ reader->path, 0 },
			      "there are more than %d switches",
			      COP_SITE_MAX_NODES);
	if (tree.count && !reader->error)
		_make_fabric(&tree);
	for (size_t i = 0; i < tree.count; i++) {
		free((void *) tree.specs[i].nodes.at);
		free((void *) tree.specs[i].children.at);
	}
	free(tree.specs);
	cop_map_free(&tree.by_name, NULL);
	cop_vec_free(&tree.lines, NULL);
}
