/*
 * topology_tree.c - topology/coppice under the name of topology/tree
 *
 * topology.yaml names no plugin: for a tree, Slurm loads the first
 * topology_tree.so in PluginDir. This one is linked to topology/coppice, where
 * Slurm finds the hooks. It has a folder of its own, as it is not for all.
 */
#include "src/plugins/host/compat.h"

const char plugin_name[] = "Coppice topology plugin, as topology/tree";
const char plugin_type[] = "topology/tree";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;
