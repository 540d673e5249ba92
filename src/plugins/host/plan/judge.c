/* judge.c - which jobs the planner leaves to select/cons_tres */
#include "src/plugins/host/plan/judge.h"

static bool _shares_cpus(const job_record_t *job_ptr)
{
	uint16_t max_share = job_ptr->part_ptr->max_share;

	return (max_share & SHARED_FORCE) ||
	       (max_share > 1 && job_ptr->details->share_res == 1);
}

static bool _binds_tasks(const job_record_t *job_ptr, uint16_t cr_type)
{
	const job_details_t *details = job_ptr->details;
	const multi_core_data_t *layout = details->mc_ptr;
	const part_record_t *part_ptr = job_ptr->part_ptr;
	uint32_t dist = details->task_dist & SLURM_DIST_STATE_BASE;

	if (layout && (host_given(layout->sockets_per_node) > 1 ||
		       host_given(layout->cores_per_socket) > 1 ||
		       host_given(layout->ntasks_per_socket) ||
		       host_given(layout->ntasks_per_board) ||
		       host_given(layout->ntasks_per_core) > 1))
		return true;
	return details->overcommit || details->job_size_bitmap ||
	       dist == SLURM_DIST_PLANE || dist == SLURM_DIST_ARBITRARY ||
	       (cr_type & CR_SOCKET) ||
	       part_ptr->max_cpus_per_node != INFINITE ||
	       part_ptr->max_cpus_per_socket != INFINITE;
}

/*
 * RET whether the job's CPUs and its tasks disagree, as --mincpus or
 * MaxMemPerCPU may have them do
 */
static bool _has_odd_cpus(const job_details_t *details,
			  const cop_shape_t *shape)
{
	int64_t tasks = shape->tasks_per_node;

	if ((!shape->cpus_per_gres &&
	     shape->cpus < shape->tasks * shape->cpus_per_task) ||
	    details->pn_min_cpus > details->orig_pn_min_cpus ||
	    (shape->cpu_memory && (details->orig_pn_min_memory & MEM_PER_CPU) &&
	     details->pn_min_memory < details->orig_pn_min_memory))
		return true;
	if (!tasks && !shape->gres_count && shape->cpus_per_task == 1)
		return false;
	tasks = MAX(MAX(tasks, 1), shape->max_nodes == 1 ? shape->tasks : 0);
	return shape->node_cpus >
	       MAX(tasks * shape->cpus_per_task,
		   MAX(shape->gres[0].per_node, 1) * shape->cpus_per_gres);
}

/*
 * RET whether the CPUs for each GRES are at odds with the job's tasks, threads
 * or other GRES. What the selector does then depends on the order of its steps.
 */
static bool _has_tangled_cpus(const cop_shape_t *shape)
{
	if (shape->gres_per_task && shape->threads_per_core)
		return true;
	if (!shape->cpus_per_gres)
		return shape->gres_count && shape->core_per_task &&
		       shape->cpus_per_task > 1 && shape->cpu_memory;
	return shape->gres_count > 1 || shape->core_per_task ||
	       (shape->gres_per_job &&
		shape->cpus > shape->gres_per_job * shape->cpus_per_gres);
}

static bool _has_uneven_gres(const cop_shape_t *shape)
{
	bool fills_nodes =
		shape->gres_per_task && (shape->whole || shape->alone);
	int64_t most_on_a_node = shape->tasks - (shape->min_nodes - 1);

	if (fills_nodes && shape->tasks &&
	    most_on_a_node < shape->tasks_per_node)
		return true;
	return COMPAT_GRES_NEED_EVEN_TASKS && shape->gres_count &&
	       (fills_nodes || (shape->tasks_per_node &&
				shape->tasks % shape->tasks_per_node));
}

/* RET whether cores or GRES are reserved on some node of the offer */
static bool _meets_reservation(const cop_job_test_t *test)
{
	const resv_exc_t *reserved = test->resv_exc;

	if (!reserved || !reserved->exc_cores)
		return reserved && reserved->gres_list_exc;
	for (int i = 0; i < node_record_count; i++)
		if (reserved->exc_cores[i] && bit_test(test->nodes, i) &&
		    bit_ffs(reserved->exc_cores[i]) >= 0)
			return true;
	return reserved->gres_list_exc;
}

extern host_unjudged_t host_judge_shape(const cop_job_test_t *test,
					uint16_t cr_type,
					const cop_shape_t *shape)
{
	const job_record_t *job_ptr = test->job_ptr;

	if (_binds_tasks(job_ptr, cr_type) ||
	    _has_odd_cpus(job_ptr->details, shape))
		return HOST_UNJUDGED_LAYOUT;
	if ((job_ptr->gres_list_req &&
	     (job_ptr->bit_flags & GRES_ENFORCE_BIND)) ||
	    _has_tangled_cpus(shape) || _has_uneven_gres(shape))
		return HOST_UNJUDGED_GRES;
	if (job_ptr->req_switch || job_ptr->details->contiguous ||
	    (job_ptr->bit_flags & SPREAD_JOB))
		return HOST_UNJUDGED_NETWORK;
	if (_meets_reservation(test))
		return HOST_UNJUDGED_RESERVATION;
	return HOST_JUDGED;
}

/*
 * A job with --core-spec may take a node's specialized cores. With features
 * that need a reboot, backfill waives the memory of the CPUs that a job did not
 * ask for.
 */
extern bool host_shape_escapes(const cop_job_test_t *test)
{
	const job_record_t *job_ptr = test->job_ptr;

	return _shares_cpus(job_ptr) ||
	       job_ptr->details->core_spec != NO_VAL16 ||
	       (job_ptr->bit_flags & BF_WHOLE_NODE_TEST) ||
	       (test->resv_exc && test->resv_exc->gres_list_inc);
}
