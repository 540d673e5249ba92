/*
 * topology_coppice.c - topology/tree with another choice of nodes
 *
 * This plugin is linked to topology_tree.so. There Slurm finds plugin_id, and
 * every hook that is not here or in compat/tree.c. slurmd and the clients load
 * both plugins.
 */
#include "src/plugins/topology/trees.h"

#include "src/plugins/topology/hooks.h"

const char plugin_name[] = "Coppice topology plugin";
const char plugin_type[] = "topology/coppice";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static bool topo_optional;
static bool pack_serial_at_end;
static bool first_pass_only;
static cop_company_t company;

extern int init(void)
{
	if (!compat_tree_init(&cop_trees_ops))
		return error("%s: cannot find Slurm's topology/tree",
			     plugin_type);
	topo_optional = xstrcasestr(slurm_conf.topology_param, "TopoOptional");
	pack_serial_at_end =
		xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end");
	verbose("%s loaded", plugin_name);
	return SLURM_SUCCESS;
}

/* RET whether Slurm places this job by a method that ignores switches */
static bool _bypasses_tree(const job_record_t *job, uint16_t cr_type,
			   uint32_t req_nodes)
{
	bool least_loaded =
		(cr_type & CR_LLN) ||
		(job->part_ptr && (job->part_ptr->flags & PART_FLAG_LLN));
	bool serial = (job->details->min_cpus == 1) && (req_nodes == 1);

	return (job->bit_flags & SPREAD_JOB) || job->details->contiguous ||
	       least_loaded || (pack_serial_at_end && serial) ||
	       (topo_optional && !job->req_switch);
}

static int _eval_nodes(topology_eval_t *eval)
{
	cop_chooser_t *chooser = cop_trees_chooser(compat_tree_of(eval));

	/* Our search does not know the layers of a hierarchical resource. */
	if (chooser && compat_has_hierarchy(eval->job_ptr))
		return compat_tree_choose(eval);
	if (chooser && !eval->prefer_alloc_nodes &&
	    !_bypasses_tree(eval->job_ptr, eval->cr_type, eval->req_nodes))
		return cop_choose(chooser, eval, first_pass_only, company);
	eval->eval_nodes = NULL;
	eval->trump_others = false;
	return common_topo_choose_nodes(eval);
}

/*
 * Slurm 24.11.5 follows a null pointer for a job with both --spread-job and a
 * per-job GRES count (--gpus). Such a job is placed without --spread-job.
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

static cop_placing_t _find_placing(const job_record_t *job_ptr,
				   uint16_t cr_type, uint32_t req_nodes)
{
	compat_tree_t *tree;
	cop_chooser_t *chooser;

	if (!cop_trees_find(job_ptr->part_ptr, &tree) ||
	    compat_has_hierarchy(job_ptr))
		return (cop_placing_t){ 0 };
	chooser = cop_trees_chooser(tree);
	if (!chooser || _bypasses_tree(job_ptr, cr_type, req_nodes))
		return (cop_placing_t){ .placer = cop_trees_flat_placer() };
	return cop_chooser_placing(chooser);
}

static void _keep_to_first_pass(bool on)
{
	first_pass_only = on;
}

static void _set_company(cop_company_t new)
{
	company = new;
}

const cop_topology_hooks_t cop_topology_hooks = {
	.find_placing = _find_placing,
	.keep_to_first_pass = _keep_to_first_pass,
	.set_company = _set_company,
};
