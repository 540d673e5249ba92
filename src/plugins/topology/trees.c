/* trees.c - a chooser for each of Slurm's trees */
#include "src/plugins/topology/trees.h"

#include "src/common/util/memory.h"
#include "src/common/util/vec.h"
#include "src/plugins/topology/switches.h"
#include "src/plugins/topology/vet.h"

typedef struct {
	const compat_tree_t *tree;
	cop_chooser_t *chooser; /* NULL while the switches are no use */
	bool changed;
} entry_t;

static cop_vec_t entries;

static entry_t *_find(const compat_tree_t *tree)
{
	COP_EACH (entry_t, entry, &entries)
		if (entry->tree == tree)
			return entry;
	return NULL;
}

static bool _has_topology_param(const char *name)
{
	return xstrcasestr(slurm_conf.topology_param, name);
}

/* Faults in topology.yaml are left to Slurm, which reads it first. */
static int _vet(const compat_tree_t *tree, cop_error_t *err)
{
	char *path = compat_tree_file(tree);

	return path ? cop_topology_vet(path, err) : 0;
}

static void _complain(const compat_tree_t *tree, const cop_error_t *err)
{
	const char *path = compat_tree_file(tree);

	error("topology/coppice: cannot use %s: %s; jobs are placed without regard to switches",
	      path ? path : "a tree of topology.yaml", err->text);
}

static int _make_chooser(entry_t *entry, cop_error_t *err)
{
	cop_fabric_t *fabric = cop_topology_fabric(entry->tree, err);

	cop_chooser_destroy(entry->chooser);
	entry->chooser = NULL;
	entry->changed = false;
	if (!fabric)
		return -1;
	entry->chooser =
		cop_chooser_create(fabric, _has_topology_param("Dragonfly"));
	return 0;
}

static int _load(compat_tree_t *tree, cop_error_t *err)
{
	entry_t *entry;

	if (_vet(tree, err) < 0)
		return -1;
	compat_tree_read(tree);
	if (!running_in_slurmctld())
		return 0;
	entry = cop_calloc(1, sizeof(*entry));
	entry->tree = tree;
	cop_vec_add(&entries, entry);
	return _make_chooser(entry, err);
}

extern void cop_trees_build(compat_tree_t *tree)
{
	cop_error_t err;

	cop_trees_forget(tree);
	compat_tree_clear(tree);
	if (node_record_count && (_load(tree, &err) < 0))
		_complain(tree, &err);
}

extern void cop_trees_forget(const compat_tree_t *tree)
{
	entry_t *entry = _find(tree);

	if (!entry)
		return;
	cop_vec_remove(&entries, entry);
	cop_chooser_destroy(entry->chooser);
	free(entry);
	if (!entries.count)
		cop_vec_free(&entries, NULL);
}

extern void cop_trees_changed(const compat_tree_t *tree)
{
	entry_t *entry = _find(tree);

	if (entry)
		entry->changed = true;
}

extern cop_chooser_t *cop_trees_chooser(const compat_tree_t *tree)
{
	entry_t *entry = _find(tree);
	cop_error_t err;

	if (!entry)
		return NULL;
	if (entry->changed && (_make_chooser(entry, &err) < 0))
		_complain(tree, &err);
	return entry->chooser;
}

extern bool cop_trees_is_readable(const compat_tree_t *tree)
{
	return !_vet(tree, NULL);
}

extern bool cop_trees_ranks_nodes(const compat_tree_t *tree)
{
	return _has_topology_param("SwitchAsNodeRank") &&
	       cop_trees_is_readable(tree);
}
