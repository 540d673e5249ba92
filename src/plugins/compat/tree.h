/* tree.h - topology/tree's headers, and how its releases differ */
#ifndef COP_TREE_H
#define COP_TREE_H

#include "src/plugins/compat/compat.h"

#include "src/plugins/topology/common/eval_nodes.h"
#include "src/plugins/topology/common/gres_sched.h"
#include "src/plugins/topology/tree/switch_record.h"

/* Slurm's record of a tree. NULL before 25.05, which has only one. */
typedef struct topology_ctx compat_tree_t;

/* Whether a switch may have nothing under it, for nodes to join later */
#define COMPAT_EMPTY_LEAVES COP_SLURM_SINCE(25, 5)

#if COP_SLURM_SINCE(25, 11)
#define avail_res_cnt avail_res_prod
#endif

static inline compat_tree_t *compat_tree_of(const topology_eval_t *eval)
{
#if COP_SLURM_SINCE(25, 5)
	return eval->tctx;
#else
	(void) eval;
	return NULL;
#endif
}

/* RET the tree's switches, borrowed until it changes */
static inline const switch_record_t *compat_switches(const compat_tree_t *tree,
						     int *count)
{
#if COP_SLURM_SINCE(25, 5)
	const tree_context_t *context = tree->plugin_ctx;

	*count = context ? context->switch_count : 0;
	return context ? context->switch_table : NULL;
#else
	(void) tree;
	*count = switch_record_cnt;
	return switch_record_table;
#endif
}

/* RET whether the job takes a hierarchical resource that is counted by node */
static inline bool compat_has_hierarchy(const job_record_t *job_ptr)
{
#if COP_SLURM_SINCE(25, 11)
	return job_ptr->hres_select;
#else
	(void) job_ptr;
	return false;
#endif
}

/* Finds topology/tree's own hooks. RET whether they are all there */
extern bool compat_tree_init(void);

/* RET the path of topology.conf, or NULL for a tree of topology.yaml */
extern char *compat_tree_file(const compat_tree_t *tree);

/* Has topology/tree read the switches. It calls fatal() if they are wrong. */
extern void compat_tree_read(compat_tree_t *tree);

/* Leaves the tree without switches. */
extern void compat_tree_clear(compat_tree_t *tree);

/* Has topology/tree choose the nodes. RET as topology_p_eval_nodes() */
extern int compat_tree_choose(topology_eval_t *eval);

#endif
