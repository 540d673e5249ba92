/*
 * topology_coppice.c - topology/tree with another choice of nodes
 *
 * Slurm finds every hook that is not here, and plugin_id, in topology_tree.so,
 * which this plugin is linked to. slurmd and the clients load both.
 */
#include "src/plugins/topology/stock.h"

#include <dlfcn.h>

#include "src/plugins/topology/choose.h"
#include "src/plugins/topology/switches.h"
#include "src/plugins/topology/vet.h"

typedef int split_hostlist_t(hostlist_t *hosts, hostlist_t ***parts, int *count,
			     uint16_t tree_width);

const char plugin_name[] = "Coppice topology plugin";
const char plugin_type[] = "topology/coppice";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* Under slurmctld's node write lock, which cons_tres itself relies on. */
static cop_chooser_t *chooser; /* NULL without a usable topology */
static bool topo_optional;
static bool pack_serial_at_end;

static bool (*stock_generate_node_ranking)(void);
static split_hostlist_t *stock_split_hostlist;

extern int init(void)
{
	stock_generate_node_ranking =
		dlsym(RTLD_NEXT, "topology_p_generate_node_ranking");
	stock_split_hostlist = dlsym(RTLD_NEXT, "topology_p_split_hostlist");
	if (!stock_generate_node_ranking || !stock_split_hostlist)
		return error("%s: cannot find Slurm's topology/tree",
			     plugin_type);
	verbose("%s loaded", plugin_name);
	return SLURM_SUCCESS;
}

static void _forget_topology(void)
{
	cop_chooser_destroy(chooser);
	chooser = NULL;
	switch_record_table_destroy();
}

extern int fini(void)
{
	_forget_topology();
	return SLURM_SUCCESS;
}

static bool _has_topology_param(const char *name)
{
	return xstrcasestr(slurm_conf.topology_param, name);
}

static int _load_topology(cop_error_t *err)
{
	cop_fabric_t *fabric;

	if (cop_topology_vet(topo_conf, err) < 0)
		return -1;
	switch_record_validate();
	if (!running_in_slurmctld())
		return 0;
	if (!(fabric = cop_topology_fabric(err)))
		return -1;
	chooser = cop_chooser_create(fabric, _has_topology_param("Dragonfly"));
	topo_optional = _has_topology_param("TopoOptional");
	pack_serial_at_end =
		xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end");
	return 0;
}

extern int topology_p_build_config(void)
{
	cop_error_t err;

	_forget_topology();
	if (node_record_count && (_load_topology(&err) < 0))
		error("%s: cannot use %s: %s; jobs are placed without regard to switches",
		      plugin_type, topo_conf, err.text);
	return SLURM_SUCCESS;
}

extern bool topology_p_generate_node_ranking(void)
{
	return _has_topology_param("SwitchAsNodeRank") &&
	       !cop_topology_vet(topo_conf, NULL) &&
	       stock_generate_node_ranking();
}

/* Without switches, topology/tree aborts slurmctld and has others read some. */
extern int topology_p_split_hostlist(hostlist_t *hosts, hostlist_t ***parts,
				     int *count, uint16_t tree_width)
{
	if (common_topo_route_tree() && !switch_record_cnt &&
	    (running_in_slurmctld() || cop_topology_vet(topo_conf, NULL)))
		return common_topo_split_hostlist_treewidth(hosts, parts, count,
							    tree_width);
	return stock_split_hostlist(hosts, parts, count, tree_width);
}

/* RET whether Slurm has a method for the job that knows nothing of switches */
static bool _bypasses_tree(const topology_eval_t *eval)
{
	const job_record_t *job = eval->job_ptr;
	bool least_loaded =
		(eval->cr_type & CR_LLN) ||
		(job->part_ptr && (job->part_ptr->flags & PART_FLAG_LLN));
	bool serial = (job->details->min_cpus == 1) && (eval->req_nodes == 1);

	return (job->bit_flags & SPREAD_JOB) || job->details->contiguous ||
	       eval->prefer_alloc_nodes || least_loaded ||
	       (pack_serial_at_end && serial) ||
	       (topo_optional && !job->req_switch);
}

static int _eval_nodes(topology_eval_t *eval)
{
	if (chooser && !_bypasses_tree(eval))
		return cop_choose(chooser, eval);
	eval->eval_nodes = NULL;
	eval->trump_others = false;
	return common_topo_choose_nodes(eval);
}

/*
 * Slurm 24.11.5 follows a null pointer when it spreads a job that counts GRES
 * over all its nodes, so such a job is placed as if it had not asked for that.
 */
extern int topology_p_eval_nodes(topology_eval_t *eval)
{
	job_record_t *job = eval->job_ptr;
	int rc;

	if (!(job->bit_flags & SPREAD_JOB) ||
	    !gres_sched_init(job->gres_list_req))
		return _eval_nodes(eval);
	job->bit_flags &= ~SPREAD_JOB;
	rc = _eval_nodes(eval);
	job->bit_flags |= SPREAD_JOB;
	return rc;
}
