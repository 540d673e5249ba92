/*
 * trees.h - a chooser for each of Slurm's trees
 *
 * In slurmctld the node write lock guards them; cons_tres itself relies on it.
 */
#ifndef COP_TOPOLOGY_TREES_H
#define COP_TOPOLOGY_TREES_H

#include "src/plugins/topology/choose.h"

/* Reads the switches. If they are no use, says so and goes on without. */
extern void cop_trees_build(compat_tree_t *tree);

extern void cop_trees_forget(const compat_tree_t *tree);

/* A node is moving; the switches are read again when they are next needed. */
extern void cop_trees_changed(const compat_tree_t *tree);

/* RET a chooser, borrowed until the tree changes; or NULL if it is no use */
extern cop_chooser_t *cop_trees_chooser(const compat_tree_t *tree);

/* RET whether topology/tree would live through reading it */
extern bool cop_trees_is_readable(const compat_tree_t *tree);

/* RET whether nodes are to be ranked by their switches, and can be */
extern bool cop_trees_ranks_nodes(const compat_tree_t *tree);

#endif
