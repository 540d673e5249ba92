/* request.c - what a job asks for, in the core's terms */
#include "src/plugins/host/record/request.h"

#include "src/plugins/host/record/cluster.h"

/* Slurm's own bound on a count of nodes */
#define MAX_NODES 500000

/* The counts that Slurm adjusts to agree with a job's GRES */
typedef struct {
	uint32_t min_nodes, max_nodes, min_cpus, tasks;
	uint16_t cpus_per_task, tasks_per_node, tasks_per_socket;
	uint16_t tasks_per_gres, sockets_per_node;
} counts_t;

typedef struct {
	const counts_t *counts;
	const part_record_t *part_ptr;
	cop_request_t *request;
	double cpus, memory; /* that go with the GRES */
} gres_sum_t;

static uint32_t _given(uint32_t value, uint32_t unset, uint32_t otherwise)
{
	return value && value != unset ? value : otherwise;
}

static int _is_default(void *x, void *type)
{
	return ((job_defaults_t *) x)->type == *(uint16_t *) type;
}

extern uint64_t host_gpu_default(const part_record_t *part_ptr, uint16_t type)
{
	list_t *lists[] = { part_ptr->job_defaults_list,
			    slurm_conf.job_defaults_list };

	for (size_t i = 0; i < COP_COUNT(lists); i++) {
		const job_defaults_t *found =
			lists[i] ?
				list_find_first(lists[i], _is_default, &type) :
				NULL;

		if (found)
			return found->value;
	}
	return 0;
}

static list_t *_parse_gres(const job_desc_msg_t *desc, counts_t *counts)
{
	list_t *list = NULL;
	gres_job_state_validate_t job = {
		.cpus_per_tres = desc->cpus_per_tres,
		.mem_per_tres = desc->mem_per_tres,
		.tres_per_job = desc->tres_per_job,
		.tres_per_node = desc->tres_per_node,
		.tres_per_socket = desc->tres_per_socket,
		.tres_per_task = desc->tres_per_task,
		.cpus_per_task = &counts->cpus_per_task,
		.max_nodes = &counts->max_nodes,
		.min_cpus = &counts->min_cpus,
		.min_nodes = &counts->min_nodes,
		.ntasks_per_node = &counts->tasks_per_node,
		.ntasks_per_socket = &counts->tasks_per_socket,
		.ntasks_per_tres = &counts->tasks_per_gres,
		.num_tasks = &counts->tasks,
		.sockets_per_node = &counts->sockets_per_node,
		.gres_list = &list,
	};

	/* Slurm refuses a wrong request itself, later. */
	if (gres_job_state_validate(&job) != SLURM_SUCCESS)
		FREE_NULL_LIST(list);
	return list;
}

static int _add_gres(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	gres_sum_t *sum = arg;
	cop_request_t *request = sum->request;
	bool gpu = gres->plugin_id == gres_get_gpu_plugin_id();
	double each = MAX(state->gres_per_node, state->gres_per_task);
	double cpus = state->cpus_per_gres, memory = state->mem_per_gres, total;

	each = MAX(MAX(each, state->gres_per_socket), 1);
	total = MAX(MAX(state->total_gres, state->gres_per_job),
		    each * request->min_nodes);
	if (host_gres_is_consumed(gres)) {
		host_add_gres(&request->per_node, gres, state->type_name, each);
		host_add_gres(&request->total, gres, state->type_name, total);
	}
	if (gpu && !cpus && sum->counts->cpus_per_task == NO_VAL16)
		cpus = host_gpu_default(sum->part_ptr, JOB_DEF_CPU_PER_GPU);
	if (gpu && !memory)
		memory = host_gpu_default(sum->part_ptr, JOB_DEF_MEM_PER_GPU);
	sum->cpus += total * cpus;
	sum->memory += total * memory;
	return 0;
}

static void _set_nodes(const counts_t *counts, const part_record_t *part_ptr,
		       cop_request_t *request)
{
	uint32_t tasks = _given(counts->tasks, NO_VAL, 0);
	uint32_t per_node = _given(counts->tasks_per_node, NO_VAL16, 0);
	uint32_t least = _given(counts->min_nodes, NO_VAL, 1);
	uint32_t most = _given(counts->max_nodes, NO_VAL, MAX_NODES);

	if (per_node)
		least = MAX(least, ROUNDUP((uint64_t) tasks, per_node));
	request->min_nodes = MAX(least, part_ptr->min_nodes);
	request->max_nodes =
		MAX(MIN(most, part_ptr->max_nodes), request->min_nodes);
}

static void _set_cpus(const job_desc_msg_t *desc, const counts_t *counts,
		      double for_gres, cop_request_t *request)
{
	double per_task = _given(counts->cpus_per_task, NO_VAL16, 1);
	double per_node = MAX(_given(desc->pn_min_cpus, NO_VAL16, 1), per_task);
	double total = MAX(_given(counts->min_cpus, NO_VAL, 1), for_gres);
	double tasks = _given(counts->tasks, NO_VAL,
			      _given(counts->tasks_per_node, NO_VAL16, 1) *
				      request->min_nodes);

	if (desc->overcommit != 1) {
		total = MAX(total, tasks * per_task);
		request->cpus_per_task = per_task;
	}
	cop_tres_set(&request->per_node, COP_CPU, per_node);
	cop_tres_set(&request->total, COP_CPU,
		     MAX(total, per_node * request->min_nodes));
}

static cop_grain_t _grain(const part_record_t *part_ptr)
{
	uint16_t type = host_select_type(part_ptr);

	if (type & CR_SOCKET)
		return COP_BY_SOCKET;
	return type & CR_CORE ? COP_BY_CORE : COP_BY_THREAD;
}

static void _set_memory(const job_desc_msg_t *desc,
			const part_record_t *part_ptr, double for_gres,
			cop_request_t *request)
{
	uint64_t memory = desc->pn_min_memory;
	double each, total;

	if (memory == NO_VAL64 && for_gres > 0) {
		cop_tres_set(&request->total, COP_MEM, for_gres);
		return;
	}
	if (memory == NO_VAL64)
		memory = part_ptr->def_mem_per_cpu ? part_ptr->def_mem_per_cpu :
						     slurm_conf.def_mem_per_cpu;
	each = memory & ~MEM_PER_CPU;
	total = each * request->min_nodes;
	if (each == 0) {
		request->whole |= COP_BIT(COP_MEM);
	} else if (memory & MEM_PER_CPU) {
		request->mem_per_cpu = each;
		total = each * request->total.of[COP_CPU];
		each *= request->per_node.of[COP_CPU];
	}
	cop_tres_set(&request->per_node, COP_MEM, each);
	cop_tres_set(&request->total, COP_MEM, total);
}

static bool _specialises_cores(const job_desc_msg_t *desc)
{
	return desc->core_spec != NO_VAL16 &&
	       (slurm_conf.conf_flags & CONF_FLAG_ASRU);
}

/*
 * Such a job may be given the system's cores too, which no capacity counts. So
 * its CPUs say only how many of its whole nodes it needs at the least.
 */
static void _count_cpus_as_nodes(const part_record_t *part_ptr,
				 cop_request_t *request)
{
	double nodes = ceil(request->total.of[COP_CPU] /
			    MAX(part_ptr->max_cpu_cnt, 1));

	request->min_nodes =
		MIN(MAX(nodes, request->min_nodes), request->max_nodes);
	request->cpus_per_task = 0;
	cop_tres_set(&request->per_node, COP_CPU, 1);
	cop_tres_set(&request->total, COP_CPU, request->min_nodes);
}

/* OverSubscribe=FORCE shares even the CPUs of a job that takes whole nodes. */
static void _set_sharing(const job_desc_msg_t *desc,
			 const part_record_t *part_ptr, cop_request_t *request)
{
	uint16_t jobs = part_ptr->max_share & ~SHARED_FORCE;
	bool whole = desc->shared == JOB_SHARED_NONE || !jobs ||
		     _specialises_cores(desc);

	if ((part_ptr->max_share & SHARED_FORCE) ||
	    (desc->shared == JOB_SHARED_OK && !whole))
		request->jobs_per_cpu = jobs;
	request->exclusive = whole && request->jobs_per_cpu <= 1;
	if (whole)
		request->whole |= host_exclusive_resources();
}

extern void host_request(const job_desc_msg_t *desc,
			 const part_record_t *part_ptr, cop_request_t *request)
{
	counts_t counts = { desc->min_nodes,	     desc->max_nodes,
			    desc->min_cpus,	     desc->num_tasks,
			    desc->cpus_per_task,     desc->ntasks_per_node,
			    desc->ntasks_per_socket, desc->ntasks_per_tres,
			    desc->sockets_per_node };
	gres_sum_t sum = { &counts, part_ptr, request, 0, 0 };
	list_t *gres = _parse_gres(desc, &counts);

	*request = (cop_request_t){ 0 };
	_set_nodes(&counts, part_ptr, request);
	if (gres)
		list_for_each_ro(gres, _add_gres, &sum);
	FREE_NULL_LIST(gres);
	_set_cpus(desc, &counts, sum.cpus, request);
	if (_specialises_cores(desc))
		_count_cpus_as_nodes(part_ptr, request);
	request->grain = _grain(part_ptr);
	if (host_select_type(part_ptr) & CR_MEMORY)
		_set_memory(desc, part_ptr, sum.memory, request);
	host_add_licenses(&request->total, desc->licenses_tot ?
						   desc->licenses_tot :
						   desc->licenses);
	_set_sharing(desc, part_ptr, request);
}

extern void host_part_desc(const job_desc_msg_t *desc,
			   const part_record_t *part_ptr,
			   cop_part_desc_t *part_desc)
{
	cop_request_t request;

	host_request(desc, part_ptr, &request);
	part_desc->partition = cop_partition_get(host.ledger, part_ptr->name);
	cop_request_size(&request, part_desc->partition, &part_desc->tres);
	part_desc->time_limit = host_time_limit(desc->time_limit, part_ptr);
	part_desc->whole_nodes = request.exclusive;
	part_desc->barred = false;
}

extern uint32_t host_time_limit(uint32_t minutes, const part_record_t *part_ptr)
{
	if (minutes == NO_VAL)
		minutes = part_ptr->default_time;
	if (minutes == NO_VAL)
		minutes = part_ptr->max_time;
	return minutes ? MIN(minutes * 60ULL, COP_NO_TIME_LIMIT) :
			 COP_NO_TIME_LIMIT;
}

static void _copy_counts(job_desc_msg_t *desc, const job_details_t *details)
{
	desc->min_nodes = details->min_nodes;
	desc->max_nodes = _given(details->max_nodes, 0, NO_VAL);
	desc->min_cpus = details->min_cpus;
	desc->pn_min_cpus = details->pn_min_cpus;
	desc->num_tasks = _given(details->num_tasks, 0, NO_VAL);
	desc->cpus_per_task = details->orig_cpus_per_task;
	desc->ntasks_per_node = _given(details->ntasks_per_node, 0, NO_VAL16);
	desc->ntasks_per_tres = _given(details->ntasks_per_tres, 0, NO_VAL16);
	desc->overcommit = details->overcommit;
	desc->core_spec = details->core_spec;
	if (details->mc_ptr) {
		desc->sockets_per_node = details->mc_ptr->sockets_per_node;
		desc->ntasks_per_socket =
			_given(details->mc_ptr->ntasks_per_socket, INFINITE16,
			       NO_VAL16);
	}
	if (details->whole_node & WHOLE_NODE_REQUIRED)
		desc->shared = JOB_SHARED_NONE;
	else if (details->share_res == 1)
		desc->shared = JOB_SHARED_OK;
}

extern void host_desc_of_record(job_desc_msg_t *desc,
				const job_record_t *job_ptr)
{
	slurm_init_job_desc_msg(desc);
	desc->user_id = job_ptr->user_id;
	desc->group_id = job_ptr->group_id;
	desc->account = job_ptr->account;
	desc->qos = job_ptr->details->qos_req;
	desc->wckey = job_ptr->wckey;
	desc->comment = job_ptr->comment;
	/* Only whether there is a script matters. */
	desc->script = job_ptr->batch_flag ? "" : NULL;
	desc->partition = job_ptr->partition;
	desc->time_limit = job_ptr->time_limit;
	desc->licenses = job_ptr->licenses;
	desc->cpus_per_tres = job_ptr->cpus_per_tres;
	desc->mem_per_tres = job_ptr->mem_per_tres;
	desc->tres_per_job = job_ptr->tres_per_job;
	desc->tres_per_node = job_ptr->tres_per_node;
	desc->tres_per_socket = job_ptr->tres_per_socket;
	desc->tres_per_task = job_ptr->tres_per_task;
	if (job_ptr->bit_flags & JOB_MEM_SET)
		desc->pn_min_memory = job_ptr->details->orig_pn_min_memory;
	_copy_counts(desc, job_ptr->details);
}

#define APPLY(field, unset)                                                    \
	(changes->field != (unset) && (desc->field = changes->field, true))

static bool _apply_names(job_desc_msg_t *desc, const job_desc_msg_t *changes)
{
	int count = APPLY(account, NULL) + APPLY(qos, NULL) +
		    APPLY(wckey, NULL) + APPLY(comment, NULL) +
		    APPLY(partition, NULL) + APPLY(licenses, NULL) +
		    APPLY(cpus_per_tres, NULL) + APPLY(mem_per_tres, NULL) +
		    APPLY(tres_per_job, NULL) + APPLY(tres_per_node, NULL) +
		    APPLY(tres_per_socket, NULL) + APPLY(tres_per_task, NULL);

	return count;
}

extern bool host_desc_apply(job_desc_msg_t *desc, const job_desc_msg_t *changes)
{
	int count = APPLY(time_limit, NO_VAL) + APPLY(min_nodes, NO_VAL) +
		    APPLY(max_nodes, NO_VAL) + APPLY(min_cpus, NO_VAL) +
		    APPLY(num_tasks, NO_VAL) + APPLY(pn_min_cpus, NO_VAL16) +
		    APPLY(cpus_per_task, NO_VAL16) +
		    APPLY(ntasks_per_node, NO_VAL16) + APPLY(shared, NO_VAL16) +
		    APPLY(pn_min_memory, NO_VAL64) + APPLY(core_spec, NO_VAL16);

	return _apply_names(desc, changes) || count;
}
