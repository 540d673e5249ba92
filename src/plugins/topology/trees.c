/* trees.c - a chooser for each of Slurm's trees */
#include "src/plugins/topology/trees.h"

#include <stdlib.h>

#include "src/common/util/memory.h"
#include "src/common/util/vec.h"
#include "src/plugins/topology/check_conf.h"

typedef struct {
	compat_tree_t *tree;
	cop_chooser_t *chooser; /* NULL while the switches are unusable */
	bool changed; /* read the switches again before the next job */
} tree_entry_t;

static cop_vec_t entries;

/* All nodes on one leaf, for jobs that are placed without regard to switches */
static struct {
	cop_fabric_t *fabric;
	cop_placer_t *placer;
} flat;

static tree_entry_t *_find(const compat_tree_t *tree)
{
	COP_EACH (tree_entry_t, entry, &entries)
		if (entry->tree == tree)
			return entry;
	return NULL;
}

/* Faults in topology.yaml are left to Slurm, which reads it first. */
static int _check_conf(const compat_tree_t *tree, cop_error_t *err)
{
	char *path = compat_tree_file(tree);

	return path ? cop_topology_check_conf(path, err) : 0;
}

static void _complain(const compat_tree_t *tree, const cop_error_t *err)
{
	const char *path = compat_tree_file(tree);

	error("topology/coppice: cannot use %s: %s; jobs are placed without regard to switches",
	      path ? path : "a tree of topology.yaml", err->text);
}

static size_t _count_nodes(const switch_record_t *record)
{
	return record->level ? 0 : bit_set_count(record->node_bitmap);
}

/* RET topology/tree's switches as a fabric, or NULL if they are unusable */
static cop_fabric_t *_make_fabric(const compat_tree_t *tree, cop_error_t *err)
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
	for (int s = 0; s < count; s++) {
		bitoff_t node = -1;

		specs[s].children = (cop_ids_t){ next, table[s].num_switches };
		for (size_t i = 0; i < specs[s].children.count; i++)
			*next++ = table[s].switch_index[i];
		specs[s].nodes = (cop_ids_t){ next, _count_nodes(&table[s]) };
		for (size_t i = 0; i < specs[s].nodes.count; i++)
			*next++ = node = bit_ffs_from_bit(table[s].node_bitmap,
							  node + 1);
	}
	fabric = cop_fabric_create(node_record_count, specs, count, err);
	free(ids);
	free(specs);
	return fabric;
}

static void _make_chooser(tree_entry_t *entry)
{
	bool dragonfly = xstrcasestr(slurm_conf.topology_param, "Dragonfly");
	cop_error_t err;
	cop_fabric_t *fabric = _make_fabric(entry->tree, &err);

	cop_chooser_destroy(entry->chooser);
	entry->chooser = fabric ? cop_chooser_create(fabric, dragonfly) : NULL;
	entry->changed = false;
	if (!fabric)
		_complain(entry->tree, &err);
}

static void _free_flat(void)
{
	cop_placer_destroy(flat.placer);
	cop_fabric_destroy(flat.fabric);
	flat.placer = NULL;
	flat.fabric = NULL;
}

static void _forget(const compat_tree_t *tree)
{
	tree_entry_t *entry = _find(tree);

	if (!entry)
		return;
	cop_vec_remove(&entries, entry);
	cop_chooser_destroy(entry->chooser);
	free(entry);
	if (entries.count)
		return;
	cop_vec_free(&entries, NULL);
	_free_flat();
}

/* If the switches are unusable, logs that and goes on without them. */
static void _build(compat_tree_t *tree)
{
	tree_entry_t *entry = NULL;
	cop_error_t err;

	_forget(tree);
	compat_tree_clear(tree);
	if (!node_record_count)
		return;
	if (running_in_slurmctld()) {
		entry = cop_calloc(1, sizeof(*entry));
		entry->tree = tree;
		cop_vec_add(&entries, entry);
	}
	if (_check_conf(tree, &err) < 0) {
		_complain(tree, &err);
		return;
	}
	compat_tree_read(tree);
	if (entry)
		_make_chooser(entry);
}

static void _changed(const compat_tree_t *tree)
{
	tree_entry_t *entry = _find(tree);

	if (entry)
		entry->changed = true;
}

static bool _is_readable(const compat_tree_t *tree)
{
	return !_check_conf(tree, NULL);
}

const compat_tree_ops_t cop_trees_ops = {
	.build = _build,
	.forget = _forget,
	.changed = _changed,
	.is_readable = _is_readable,
};

extern cop_chooser_t *cop_trees_chooser(const compat_tree_t *tree)
{
	tree_entry_t *entry = _find(tree);

	if (!entry)
		return NULL;
	if (entry->changed)
		_make_chooser(entry);
	return entry->chooser;
}

extern bool cop_trees_find(const part_record_t *part_ptr, compat_tree_t **tree)
{
	COP_EACH (tree_entry_t, entry, &entries) {
		if (!compat_tree_serves(entry->tree, part_ptr))
			continue;
		*tree = entry->tree;
		return true;
	}
	return false;
}

extern cop_placer_t *cop_trees_flat_placer(void)
{
	size_t count = node_record_count;

	if (flat.fabric && flat.fabric->node_count == count)
		return flat.placer;
	_free_flat();
	flat.fabric = cop_fabric_create_flat(count);
	return flat.placer = cop_placer_create(flat.fabric);
}
