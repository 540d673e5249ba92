/*
 * compat.h - Slurm's headers, and all that differs between its releases
 *
 * Hooks whose form differs are in preempt.c and tree.c. No other
 * file asks which release it is built for.
 */
#ifndef COP_COMPAT_H
#define COP_COMPAT_H

#include "config.h"

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

#include "src/common/assoc_mgr.h"
#include "src/common/group_cache.h"
#include "src/common/job_resources.h"
#include "src/common/node_features.h"
#include "src/common/parse_time.h"
#include "src/common/read_config.h"
#include "src/common/run_in_daemon.h"
#include "src/common/uid.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/interfaces/accounting_storage.h"
#include "src/interfaces/cred.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/mcs.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/interfaces/topology.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/node_scheduler.h"
#include "src/slurmctld/proc_req.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"
#include "src/slurmctld/state_save.h"
#include "src/stepmgr/gres_stepmgr.h"

#define COP_SLURM_SINCE(year, month)                                           \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

#define COMPAT_TOPOLOGY_YAML COP_SLURM_SINCE(25, 5)

/*
 * Whether the selector may refuse nodes that have room for a job with GRES, if
 * its last node has fewer tasks, or its tasks leave GRES of whole nodes over
 */
#define COMPAT_GRES_NEED_EVEN_TASKS COP_SLURM_SINCE(25, 5)

/* Goes before a hook that only such releases look up. */
#if COP_SLURM_SINCE(26, 5)
#define COP_HOOK_SINCE_26_05 extern
#else
#define COP_HOOK_SINCE_26_05 static __attribute__((unused))
#endif

#if COP_SLURM_SINCE(25, 11)
#define CR_CORE SELECT_CORE
#define CR_CORE_DEFAULT_DIST_BLOCK SELECT_CORE_DEFAULT_DIST_BLOCK
#define CR_LLN SELECT_LLN
#define CR_MEMORY SELECT_MEMORY
#define CR_ONE_TASK_PER_CORE SELECT_ONE_TASK_PER_CORE
#define CR_SOCKET SELECT_SOCKET
#define MULTIPLE_SHARING_GRES_PJ SELECT_MULTIPLE_SHARING_GRES_PJ
#endif

/*
 * RET a bitmap's words, which follow its magic and its size.
 * Slurm has no function that hands them over, and a walk by bits would cost
 * more than all the rest of a plan.
 */
static inline uint64_t *compat_bitmap_words(bitstr_t *bitmap)
{
	return (uint64_t *) bitmap + 2;
}

/* Turns a word from Slurm's order of bits to lowest first, or back. */
static inline uint64_t compat_bitmap_word(uint64_t word)
{
#ifdef SLURM_BIGENDIAN
	uint64_t reversed = 0;

	for (int bit = 0; bit < 64; bit++)
		reversed = reversed << 1 | (word >> bit & 1);
	return reversed;
#else
	return word;
#endif
}

/*
 * RET when the selector expects a running job to end. Since 25.05 that may be
 * its --time-min, and once that is past, half way to its limit.
 */
static inline time_t compat_expected_end(const job_record_t *job_ptr,
					 time_t now)
{
#if COP_SLURM_SINCE(25, 5)
	time_t end = job_ptr->start_time + (time_t) job_ptr->time_min * 60;

	if (job_ptr->time_min &&
	    xstrcasestr(slurm_conf.sched_params, "time_min_as_soft_limit"))
		return end < now ? now + (job_ptr->end_time - now) / 2 : end;
#else
	(void) now;
#endif
	return job_ptr->end_time;
}

/* RET whether a plan takes this node only where no node that is up will do */
static inline bool compat_weighs_as_powered_down(const node_record_t *node_ptr)
{
	return IS_NODE_POWERED_DOWN(node_ptr) ||
	       IS_NODE_POWERING_DOWN(node_ptr) ||
	       (COP_SLURM_SINCE(25, 5) && IS_NODE_POWERING_UP(node_ptr));
}

/* RET a new list of the licences in text that the cluster has, or NULL */
static inline list_t *compat_parse_licenses(char *text)
{
	bool valid;

#if COP_SLURM_SINCE(26, 5)
	return license_validate(text, false, false, true, NULL, &valid, NULL);
#elif COP_SLURM_SINCE(25, 5)
	return license_validate(text, false, false, true, NULL, &valid);
#else
	return license_validate(text, false, false, NULL, &valid);
#endif
}

/* Since 25.05 a copy of the cluster's licences has their ids, and no names. */
static inline int compat_is_same_license(void *x, void *key)
{
	const licenses_t *a = x, *b = key;

#if COP_SLURM_SINCE(25, 5)
	return a->id.lic_id == b->id.lic_id;
#else
	return !xstrcmp(a->name, b->name);
#endif
}

/* RET a new list of the cluster's licences and their use, or NULL */
static inline list_t *compat_copy_licenses(void)
{
#if COP_SLURM_SINCE(25, 5)
	return cluster_license_copy();
#else
	return license_copy(cluster_license_list);
#endif
}

/* A job that asked for "a|b" holds only one of them. */
static inline char *compat_held_licenses(const job_record_t *job_ptr)
{
#if COP_SLURM_SINCE(25, 5)
	if (job_ptr->licenses_allocated)
		return job_ptr->licenses_allocated;
#endif
	return job_ptr->licenses;
}

/* RET among how many licences a job may choose: 2 for "a|b", 0 for "a,b" */
static inline int compat_license_choices(const job_record_t *job_ptr)
{
#if COP_SLURM_SINCE(25, 5)
	const licenses_t *first =
		job_ptr->license_list ? list_peek(job_ptr->license_list) : NULL;

	return first && first->op_or ? list_count(job_ptr->license_list) : 0;
#else
	(void) job_ptr;
	return 0;
#endif
}

/*
 * Keeps the job's next selection to where its hierarchical resources are free
 * now. Slurm does that only when it means to start the job.
 */
static inline void compat_mask_hierarchies(job_record_t *job_ptr,
					   bitstr_t *nodes)
{
#if COP_SLURM_SINCE(25, 11)
	hres_pre_select(job_ptr, false);
#endif
#if COP_SLURM_SINCE(25, 5)
	hres_filter(job_ptr, nodes);
#else
	(void) job_ptr;
	(void) nodes;
#endif
}

/* RET the seconds for which Slurm keeps a requeued job from starting */
static inline int compat_requeue_delay(void)
{
#if COP_SLURM_SINCE(25, 11)
	const char *found =
		xstrcasestr(slurm_conf.sched_params, "requeue_delay=");

	if (found)
		return (int) strtol(strchr(found, '=') + 1, NULL, 10);
#endif
	return cred_expiration();
}

/* Slurm holds a job whose requeue it has expedited, unless an epilog fails. */
static inline void compat_end_expediting(job_record_t *job_ptr)
{
#if COP_SLURM_SINCE(25, 11)
	job_state_unset_flag(job_ptr, JOB_EXPEDITING);
#else
	(void) job_ptr;
#endif
}

/* RET whether the partition's topology is a tree of switches */
static inline bool compat_has_tree(const part_record_t *part_ptr)
{
#if COP_SLURM_SINCE(25, 5)
	dynamic_plugin_data_t *info = NULL;
	bool tree;

	if (topology_g_get(TOPO_DATA_TOPOLOGY_PTR, part_ptr->topology_name,
			   &info) ||
	    !info)
		return false;
	tree = info->plugin_id == TOPOLOGY_PLUGIN_TREE;
#if COP_SLURM_SINCE(25, 11)
	topology_g_topoinfo_free(info);
#else
	topology_g_topology_free(info);
#endif
	return tree;
#else
	(void) part_ptr;
	return topology_get_plugin_id() == TOPOLOGY_PLUGIN_TREE;
#endif
}

/* RET for xfree(), a line for each block of the partition; or NULL if none */
static inline char *compat_print_blocks(const part_record_t *part_ptr)
{
	dynamic_plugin_data_t *info = NULL;
	char *text = NULL;

#if COP_SLURM_SINCE(25, 5)
	topology_g_get(TOPO_DATA_TOPOLOGY_PTR, part_ptr->topology_name, &info);
#else
	(void) part_ptr;
	if (topology_get_plugin_id() == TOPOLOGY_PLUGIN_BLOCK)
		topology_g_get(TOPO_DATA_TOPOLOGY_PTR, &info);
#endif
	if (!info)
		return NULL;
#if COP_SLURM_SINCE(25, 11)
	if (info->plugin_id == TOPOLOGY_PLUGIN_BLOCK)
		topology_g_topoinfo_print(info, NULL, NULL, &text);
	topology_g_topoinfo_free(info);
#elif COP_SLURM_SINCE(25, 5)
	if (info->plugin_id == TOPOLOGY_PLUGIN_BLOCK)
		topology_g_topology_print(info, NULL, NULL, &text);
	topology_g_topology_free(info);
#else
	topology_g_topology_print(info, NULL, &text);
	topology_g_topology_free(info);
#endif
	return text;
}

/* RET whether the selector keeps other jobs away for --exclusive=topo */
static inline bool compat_has_exclusive_topo(void)
{
	int enforced = 0;

#if COP_SLURM_SINCE(25, 5)
	topology_g_get(TOPO_DATA_EXCLUSIVE_TOPO, NULL, &enforced);
#else
	topology_g_get(TOPO_DATA_EXCLUSIVE_TOPO, &enforced);
#endif
	return enforced;
}

/* Adds to nodes all that share a leaf with them in the partition's tree. */
static inline void compat_fill_leaves(const part_record_t *part_ptr,
				      bitstr_t *nodes)
{
#if COP_SLURM_SINCE(25, 5)
	topology_g_whole_topo(nodes, part_ptr->topology_idx);
#else
	(void) part_ptr;
	topology_g_whole_topo(nodes);
#endif
}

#endif
