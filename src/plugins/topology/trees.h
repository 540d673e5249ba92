/*
 * trees.h - a chooser for each of Slurm's trees
 *
 * In slurmctld the node write lock guards the choosers, as it guards cons_tres.
 */
#ifndef COP_TOPOLOGY_TREES_H
#define COP_TOPOLOGY_TREES_H

#include "src/plugins/topology/choose.h"

/* For compat_tree_init(). These keep the choosers in step with the trees. */
extern const compat_tree_ops_t cop_trees_ops;

/* RET a chooser, valid until the tree changes; NULL if the tree is unusable */
extern cop_chooser_t *cop_trees_chooser(const compat_tree_t *tree);

/* RET whether the partition's topology is one of the trees, usable or not */
extern bool cop_trees_find(const part_record_t *part_ptr, compat_tree_t **tree);

/* RET a placer that has all nodes on one leaf, borrowed */
extern cop_placer_t *cop_trees_flat_placer(void);

#endif
