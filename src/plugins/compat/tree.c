/* tree.c - the hooks of topology/coppice that differ by release */
#include "src/plugins/compat/tree.h"

#include <dlfcn.h>

static const compat_tree_ops_t *ops;

/* The hooks of topology/tree. Their types differ by release. */
static void *stock_eval_nodes, *stock_ranking, *stock_split_hostlist;
static void *stock_add_rm_node;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a name */
#define AS(hook, function) ((__typeof__(hook) *) (function))

extern bool compat_tree_init(const compat_tree_ops_t *plugin_ops)
{
	ops = plugin_ops;
	stock_eval_nodes = dlsym(RTLD_NEXT, "topology_p_eval_nodes");
	stock_ranking = dlsym(RTLD_NEXT, "topology_p_generate_node_ranking");
	stock_split_hostlist = dlsym(RTLD_NEXT, "topology_p_split_hostlist");
	stock_add_rm_node = dlsym(RTLD_NEXT, "topology_p_add_rm_node");
	return stock_eval_nodes && stock_ranking && stock_split_hostlist &&
	       (stock_add_rm_node || !COP_SLURM_SINCE(25, 5));
}

extern int compat_tree_choose(topology_eval_t *eval)
{
	return AS(compat_tree_choose, stock_eval_nodes)(eval);
}

/* RET whether nodes are to be ranked by their switches, and can be */
static bool _ranks_nodes(const compat_tree_t *tree)
{
	return xstrcasestr(slurm_conf.topology_param, "SwitchAsNodeRank") &&
	       ops->is_readable(tree);
}

#if COP_SLURM_SINCE(25, 5)

extern char *compat_tree_file(const compat_tree_t *tree)
{
	return tree->config ? NULL : tree->topo_conf;
}

static void _free_context(compat_tree_t *tree)
{
	if (tree->plugin_ctx)
		switch_record_table_destroy(tree->plugin_ctx);
	xfree(tree->plugin_ctx);
}

extern void compat_tree_read(compat_tree_t *tree)
{
	_free_context(tree);
	switch_record_validate(tree);
}

/* topology/tree's other hooks take it for granted that there is a context. */
extern void compat_tree_clear(compat_tree_t *tree)
{
	_free_context(tree);
	tree->plugin_ctx = xmalloc(sizeof(tree_context_t));
}

extern int topology_p_build_config(compat_tree_t *tree)
{
	ops->build(tree);
	return SLURM_SUCCESS;
}

extern int topology_p_destroy_config(compat_tree_t *tree)
{
	ops->forget(tree);
	_free_context(tree);
	return SLURM_SUCCESS;
}

/* A move that fails may still have added switches. */
extern int topology_p_add_rm_node(node_record_t *node_ptr, char *unit,
				  compat_tree_t *tree)
{
	ops->changed(tree);
	return AS(topology_p_add_rm_node, stock_add_rm_node)(node_ptr, unit,
							     tree);
}

extern bool topology_p_generate_node_ranking(compat_tree_t *tree)
{
	return _ranks_nodes(tree) &&
	       AS(topology_p_generate_node_ranking, stock_ranking)(tree);
}

/* Without switches, topology/tree aborts slurmctld. */
extern int topology_p_split_hostlist(hostlist_t *hosts, hostlist_t ***parts,
				     int *count, uint16_t tree_width,
				     tree_context_t *context)
{
	if (!context || !context->switch_count)
		return common_topo_split_hostlist_treewidth(hosts, parts, count,
							    tree_width);
	return AS(topology_p_split_hostlist, stock_split_hostlist)(
		hosts, parts, count, tree_width, context);
}

/* If true, cons_tres gives a one-node job the first node, on any switch. */
COP_HOOK_SINCE_26_05 bool topology_p_allow_one_node(tree_context_t *context)
{
	return !context || !context->switch_count;
}

#else

extern char *compat_tree_file(const compat_tree_t *tree)
{
	(void) tree;
	return topo_conf;
}

extern void compat_tree_read(compat_tree_t *tree)
{
	(void) tree;
	switch_record_validate();
}

extern void compat_tree_clear(compat_tree_t *tree)
{
	(void) tree;
	switch_record_table_destroy();
}

extern int topology_p_build_config(void)
{
	ops->build(NULL);
	return SLURM_SUCCESS;
}

extern int fini(void)
{
	ops->forget(NULL);
	switch_record_table_destroy();
	return SLURM_SUCCESS;
}

extern bool topology_p_generate_node_ranking(void)
{
	return _ranks_nodes(NULL) &&
	       AS(topology_p_generate_node_ranking, stock_ranking)();
}

/*
 * Without switches, topology/tree aborts slurmctld. In any other program it
 * reads topology.conf, and dies if the file is wrong.
 */
extern int topology_p_split_hostlist(hostlist_t *hosts, hostlist_t ***parts,
				     int *count, uint16_t tree_width)
{
	if (common_topo_route_tree() && !switch_record_cnt &&
	    (running_in_slurmctld() || !ops->is_readable(NULL)))
		return common_topo_split_hostlist_treewidth(hosts, parts, count,
							    tree_width);
	return AS(topology_p_split_hostlist,
		  stock_split_hostlist)(hosts, parts, count, tree_width);
}

#endif
