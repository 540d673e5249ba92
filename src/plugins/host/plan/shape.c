/* shape.c - a job's request, as the planner counts */
#include "src/plugins/host/plan/shape.h"

#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/request.h"

/* No sum of such counts overflows, and no node has more. */
#define MAX_COUNT (INT64_C(1) << 46)

typedef struct {
	const job_record_t *job_ptr;
	cop_shape_t *shape;
	bool has_lead; /* the first GRES has more than a count for each node */
	bool memory_by_gres;
	bool unjudged;
} gres_reader_t;

static int64_t _count(uint64_t count)
{
	return (int64_t) MIN(count, (uint64_t) MAX_COUNT);
}

/* RET whether the defaults of another partition still bind the job */
static bool _keeps_other_defaults(const job_record_t *job_ptr,
				  const gres_job_state_t *state,
				  const cop_shape_t *shape)
{
	const job_details_t *details = job_ptr->details;
	bool has_cpus = details->min_gres_cpu ||
			(state->gres_per_task && details->cpus_per_task > 1 &&
			 details->orig_cpus_per_task == NO_VAL16);

	return (has_cpus && !shape->cpus_per_gres) ||
	       (state->def_mem_per_gres && !shape->memory_per_gres &&
		!(job_ptr->bit_flags & JOB_MEM_SET));
}

/* The record gets a partition's defaults only as the selector tries it. */
static void _read_lead(gres_reader_t *reader, const gres_state_t *gres)
{
	const gres_job_state_t *state = gres->gres_data;
	const job_record_t *job_ptr = reader->job_ptr;
	cop_shape_t *shape = reader->shape;
	uint64_t cpus = 0, memory = 0;

	if (gres->plugin_id == gres_get_gpu_plugin_id()) {
		if (job_ptr->details->orig_cpus_per_task == NO_VAL16)
			cpus = host_gpu_default(job_ptr->part_ptr,
						JOB_DEF_CPU_PER_GPU);
		memory = host_gpu_default(job_ptr->part_ptr,
					  JOB_DEF_MEM_PER_GPU);
	}
	shape->gres_per_job = _count(state->gres_per_job);
	shape->gres_per_task = _count(state->gres_per_task);
	shape->cpus_per_gres =
		state->cpus_per_gres ? state->cpus_per_gres : (uint16_t) cpus;
	shape->memory_per_gres =
		_count(state->mem_per_gres ? state->mem_per_gres : memory);
	if (cpus && state->gres_per_task)
		shape->cpus_per_task =
			MAX(shape->cpus_per_task,
			    (uint16_t) (state->gres_per_task * cpus));
	reader->memory_by_gres |= shape->memory_per_gres > 0;
	reader->unjudged |= _keeps_other_defaults(job_ptr, state, shape);
	reader->has_lead = true;
}

static bool _is_read(const cop_shape_t *shape, const gres_state_t *gres)
{
	for (int i = 0; i < shape->gres_count; i++)
		if (shape->gres[i].id.name == gres->plugin_id)
			return true;
	return false;
}

static int _read_gres(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	gres_reader_t *reader = arg;
	cop_shape_t *shape = reader->shape;
	bool leads = gres->plugin_id == gres_get_gpu_plugin_id() ||
		     state->gres_per_job || state->gres_per_task ||
		     state->cpus_per_gres || state->mem_per_gres;
	bool counted = state->gres_per_node || state->gres_per_job ||
		       state->gres_per_task;
	int place = shape->gres_count;

	reader->memory_by_gres |=
		state->mem_per_gres || state->def_mem_per_gres;
	if (gres_id_shared(gres->config_flags) || state->gres_per_socket ||
	    host_given(state->ntasks_per_gres) || !counted ||
	    place == COP_SHAPE_GRES || _is_read(shape, gres) ||
	    (leads && reader->has_lead)) {
		reader->unjudged = true;
		return 0;
	}
	shape->gres_count++;
	if (leads) {
		shape->gres[place] = shape->gres[0];
		place = 0;
		_read_lead(reader, gres);
	}
	shape->gres[place] = (cop_shape_gres_t){
		.id = { gres->plugin_id,
			state->type_name ? state->type_id : 0 },
		.per_node = _count(state->gres_per_node),
	};
	return 0;
}

static void _read_nodes(const cop_job_test_t *test, cop_shape_t *shape)
{
	const job_details_t *details = test->job_ptr->details;

	shape->min_nodes = test->min_nodes;
	if (details->ntasks_per_node && details->num_tasks)
		shape->min_nodes = MAX(
			shape->min_nodes,
			ROUNDUP(details->num_tasks, details->ntasks_per_node));
	shape->want_nodes = MAX(shape->min_nodes, test->req_nodes);
	shape->max_nodes = MAX(shape->min_nodes, test->max_nodes);
	shape->whole = details->whole_node & WHOLE_NODE_REQUIRED;
	shape->alone = !test->job_ptr->part_ptr->max_share;
}

static void _read_cpus(const job_details_t *details, uint16_t cr_type,
		       cop_shape_t *shape)
{
	const multi_core_data_t *layout = details->mc_ptr;

	shape->cpus_per_task = 1;
	if (details->overcommit)
		return;
	shape->cpus = details->min_cpus;
	shape->node_cpus = details->pn_min_cpus;
	shape->max_node_cpus =
		details->max_cpus == NO_VAL ? 0 : details->max_cpus;
	shape->tasks = details->num_tasks == NO_VAL ? 0 : details->num_tasks;
	shape->tasks_per_node = host_given(details->ntasks_per_node);
	shape->cpus_per_task = MAX(host_given(details->cpus_per_task), 1);
	shape->only_tasks = details->share_res;
	shape->by_core = cr_type & CR_CORE;
	shape->threads_per_core =
		layout ? host_given(layout->threads_per_core) : 0;
	shape->core_per_task = layout && layout->ntasks_per_core == 1;
}

/* Memory for each GRES takes the place of a default, but not of --mem. */
static void _read_memory(const job_record_t *job_ptr, bool by_gres,
			 cop_shape_t *shape)
{
	uint64_t memory = job_ptr->details->pn_min_memory;

	if (by_gres && !(job_ptr->bit_flags & JOB_MEM_SET))
		return;
	if (memory & MEM_PER_CPU)
		shape->cpu_memory = _count(memory & ~MEM_PER_CPU);
	else
		shape->node_memory = _count(memory);
	shape->all_memory = !memory;
}

/*
 * For --gpus, Slurm may take more nodes than there are tasks. Unless something
 * else gives cores on those nodes, the job then fails for want of them.
 */
static bool _needs_task_on_each_node(const job_record_t *job_ptr,
				     uint16_t cr_type, const cop_shape_t *shape)
{
	uint32_t dist = job_ptr->details->task_dist;
	bool by_blocks = (cr_type & CR_CORE_DEFAULT_DIST_BLOCK) ||
			 (dist & SLURM_DIST_SOCKMASK) == SLURM_DIST_SOCKBLOCK ||
			 (dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE;

	return !shape->gres_per_job ||
	       (!shape->cpus_per_gres && !shape->whole && !shape->alone &&
		(cr_type & CR_CORE) && !by_blocks);
}

extern host_unjudged_t host_shape_read(const cop_job_test_t *test,
				       bool has_threads, cop_shape_t *shape)
{
	const job_record_t *job_ptr = test->job_ptr;
	uint16_t cr_type = host_select_type(job_ptr->part_ptr);
	gres_reader_t reader = { .job_ptr = job_ptr, .shape = shape };
	host_unjudged_t unjudged;

	*shape = (cop_shape_t){ 0 };
	_read_nodes(test, shape);
	_read_cpus(job_ptr->details, cr_type, shape);
	if (job_ptr->gres_list_req)
		list_for_each_ro(job_ptr->gres_list_req, _read_gres, &reader);
	if (!has_threads)
		shape->threads_per_core = shape->core_per_task = 0;
	if (cr_type & CR_MEMORY)
		_read_memory(job_ptr, reader.memory_by_gres, shape);
	else
		shape->memory_per_gres = 0;
	if (reader.unjudged) {
		/* A GRES that was passed over may replace these. */
		shape->cpu_memory = shape->node_memory = 0;
		shape->all_memory = false;
		return HOST_UNJUDGED_GRES;
	}
	if ((unjudged = host_judge_shape(test, cr_type, shape)))
		return unjudged;
	if (shape->tasks && _needs_task_on_each_node(job_ptr, cr_type, shape))
		shape->max_nodes = MAX(MIN(shape->max_nodes, shape->tasks),
				       shape->min_nodes);
	return HOST_JUDGED;
}
