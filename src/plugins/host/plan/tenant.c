/* tenant.c - a node's hardware and a job's part of it, for the planner */
#include "src/plugins/host/plan/tenant.h"

typedef struct {
	const cop_node_kind_t *kind;
	uint32_t n;
	cop_tenant_t *tenant;
} tenant_reader_t;

static void _add_place(cop_node_kind_t *kind, cop_gres_id_t id, uint64_t count)
{
	bool is_gpus = id.name == gres_get_gpu_plugin_id() && !id.type;
	int place = is_gpus ? COP_ROOM_GPUS : COP_ROOM_GPUS + 1;

	while (place < COP_ROOM_PLACES && kind->gres[place].name)
		place++;
	if (place == COP_ROOM_PLACES || count > INT64_MAX / 8) {
		kind->doubts |= COP_BIT(COP_DOUBT_GRES);
		return;
	}
	kind->gres[place] = id;
	kind->capacity.of[place] = (int64_t) count;
}

/* Without device files, a job takes all that it gets on a node of one type. */
static int _add_node_gres(void *x, void *kind_ptr)
{
	const gres_state_t *gres = x;
	const gres_node_state_t *state = gres->gres_data;
	cop_node_kind_t *kind = kind_ptr;

	if (!state || !state->gres_cnt_avail ||
	    gres_id_shared(gres->config_flags))
		return 0;
	if (!state->topo_cnt && state->type_cnt > 1)
		kind->doubts |= COP_BIT(COP_DOUBT_GRES);
	_add_place(kind, (cop_gres_id_t){ gres->plugin_id, 0 },
		   state->gres_cnt_avail);
	for (int i = 0; i < state->type_cnt; i++)
		if (state->type_id[i] && state->type_cnt_avail[i])
			_add_place(kind,
				   (cop_gres_id_t){ gres->plugin_id,
						    state->type_id[i] },
				   state->type_cnt_avail[i]);
	return 0;
}

/* node_spec_bitmap has the cores that are not specialized. */
extern void host_node_kind_read(const node_record_t *node_ptr,
				cop_node_kind_t *kind)
{
	memset(kind, 0, sizeof(*kind));
	kind->threads = MAX(node_ptr->tpc, 1);
	kind->capacity.of[COP_ROOM_CORES] =
		node_ptr->node_spec_bitmap ?
			bit_set_count(node_ptr->node_spec_bitmap) :
			node_ptr->tot_cores;
	kind->capacity.of[COP_ROOM_MEMORY] =
		(int64_t) (node_ptr->real_memory - node_ptr->mem_spec_limit);
	if (node_ptr->gres_list)
		list_for_each_ro(node_ptr->gres_list, _add_node_gres, kind);
	if (node_ptr->gpu_spec_bitmap ||
	    node_ptr->cpus != node_ptr->tot_cores * kind->threads)
		kind->doubts |= COP_BIT(COP_DOUBT_ALL);
}

static void _take_gres(const tenant_reader_t *reader, cop_gres_id_t id,
		       uint64_t count)
{
	int place = cop_node_kind_place(reader->kind, id);

	if (place)
		reader->tenant->room.of[place] += (int64_t) count;
}

/* A shard blocks its whole GPU, unless another shard does so already. */
static int _add_job_gres(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	const tenant_reader_t *reader = arg;
	uint64_t count;

	if (!state->gres_cnt_node_alloc || reader->n >= state->node_cnt)
		return 0;
	count = state->gres_cnt_node_alloc[reader->n];
	if (!count || count == NO_CONSUME_VAL64)
		return 0;
	if (gres_id_shared(gres->config_flags)) {
		reader->tenant->doubts |= COP_BIT(COP_DOUBT_GRES);
		return 0;
	}
	_take_gres(reader, (cop_gres_id_t){ gres->plugin_id, 0 }, count);
	if (state->type_id)
		_take_gres(reader,
			   (cop_gres_id_t){ gres->plugin_id, state->type_id },
			   count);
	return 0;
}

static void _take_cores(job_resources_t *resources, uint32_t n, int node,
			cop_tenant_t *tenant)
{
	int first = get_job_resources_offset(resources, n, 0, 0);
	int64_t count = node_record_table_ptr[node]->tot_cores;
	int64_t end = MIN(first + count, bit_size(resources->core_bitmap));
	int64_t taken, core = first - 1;

	if (first < 0 || first >= end)
		return;
	taken = bit_set_count_range(resources->core_bitmap, first, end);
	tenant->room.of[COP_ROOM_CORES] = taken;
	if (taken == count) {
		tenant->cores = UINT64_MAX;
		return;
	}
	while (taken--) {
		core = bit_ffs_from_bit(resources->core_bitmap, core + 1);
		tenant->cores |= UINT64_C(1) << ((core - first) % 64);
	}
}

/* A job of whole nodes also blocks the cores that --core-spec has spared. */
static void _take_spared_cores(const cop_node_kind_t *kind,
			       cop_tenant_t *tenant)
{
	tenant->room.of[COP_ROOM_CORES] =
		MAX(tenant->room.of[COP_ROOM_CORES],
		    kind->capacity.of[COP_ROOM_CORES]);
	tenant->cores = UINT64_MAX;
}

/*
 * A suspended job keeps its memory and GRES. A job that has more nodes than
 * tasks, for its --gpus, may be listed with no CPUs on some. There the selector
 * counts its cores as taken, and nothing else.
 */
extern cop_tenant_t host_tenant_read(const job_record_t *job_ptr, uint32_t n,
				     int node, const cop_node_kind_t *kind)
{
	job_resources_t *resources = job_ptr->job_resrcs;
	cop_tenant_t tenant = { .job = job_ptr->job_id,
				.resumed = job_ptr->suspend_time,
				.taskless = !resources->cpus[n] };
	tenant_reader_t reader = { kind, n, &tenant };

	if (resources->node_req == NODE_CR_AVAILABLE)
		tenant.doubts |= COP_BIT(COP_DOUBT_ALL);
	if (!IS_JOB_SUSPENDED(job_ptr)) {
		_take_cores(resources, n, node, &tenant);
		if (resources->whole_node == WHOLE_NODE_REQUIRED)
			_take_spared_cores(kind, &tenant);
	}
	if (tenant.taskless)
		return tenant;
	if (resources->memory_allocated)
		tenant.room.of[COP_ROOM_MEMORY] =
			(int64_t) resources->memory_allocated[n];
	if (job_ptr->gres_list_alloc)
		list_for_each_ro(job_ptr->gres_list_alloc, _add_job_gres,
				 &reader);
	return tenant;
}
