/*
 * tree.h - topology/tree's headers, and how its releases differ
 *
 * Include this before any header of Slurm.
 */
#ifndef COP_COMPAT_TREE_H
#define COP_COMPAT_TREE_H

#include "config.h"

/* GCC before 14 would silently call the renamed functions undeclared. */
#ifdef COP_COMPAT_H
#error "Include compat/tree.h before compat/compat.h."
#endif

/* This comes first: in a client, Slurm's functions go by other names. */
#include "src/common/slurm_xlator.h"

#include "src/plugins/compat/compat.h"

/* These are Slurm's own. */
#include "src/common/parse_config.h"
#include "src/plugins/topology/common/eval_nodes.h"
#include "src/plugins/topology/common/gres_sched.h"
#include "src/plugins/topology/tree/switch_record.h"

/* Slurm's record of a tree. NULL before 25.05, when there is only one tree. */
typedef struct topology_ctx compat_tree_t;

/* What the hooks in tree.c call, the same for every release. */
typedef struct {
	/* Slurm asks for the tree's switches to be read. */
	void (*build)(compat_tree_t *tree);
	/* The tree is about to be freed. */
	void (*forget)(const compat_tree_t *tree);
	/* A node is about to move to another switch. */
	void (*changed)(const compat_tree_t *tree);
	/* RET whether topology/tree can read the tree without a fatal error */
	bool (*is_readable)(const compat_tree_t *tree);
} compat_tree_ops_t;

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

static inline bool compat_tree_serves(const compat_tree_t *tree,
				      const part_record_t *part_ptr)
{
#if COP_SLURM_SINCE(25, 5)
	return tree->idx == part_ptr->topology_idx;
#else
	(void) tree;
	(void) part_ptr;
	return true;
#endif
}

/* RET the tree's switches, valid until the tree changes */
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

/*
 * Call this from the plugin's init(). Keeps the pointer to plugin_ops.
 * RET whether all the hooks that we need of topology/tree were found
 */
extern bool compat_tree_init(const compat_tree_ops_t *plugin_ops);

/* RET the path of topology.conf, or NULL for a tree of topology.yaml */
extern char *compat_tree_file(const compat_tree_t *tree);

/* Has topology/tree read the switches. It calls fatal() if they are wrong. */
extern void compat_tree_read(compat_tree_t *tree);

/* Leaves the tree without switches. */
extern void compat_tree_clear(compat_tree_t *tree);

/* Has topology/tree choose the nodes. RET as topology_p_eval_nodes() */
extern int compat_tree_choose(topology_eval_t *eval);

#endif
