/* devices.c - GPUs that are also handed out in parts */
#include "src/plugins/host/record/devices.h"

#include "src/plugins/host/record/cluster.h"

/* Parts of a GPU are multiples of 1 / GRAIN, so that their sums are exact. */
#define GRAIN 1048576.0

/* What some jobs hold of each device of one node */
typedef struct {
	int node, devices;
	uint64_t *parts;
	bool *whole;
	int offset; /* of the node, in the job being read */
} device_use_t;

typedef struct {
	const cop_map_t *gone;
	bitstr_t *nodes;
} check_t;

static int _is_gpu_with_parts(void *x, void *arg)
{
	const gres_state_t *gres = x;

	(void) arg;
	return gres_id_sharing(gres->plugin_id) &&
	       ((gres_node_state_t *) gres->gres_data)->alt_gres;
}

/* RET the node's GPUs, or NULL unless it hands them out in parts too */
static const gres_state_t *_gpus(int node)
{
	list_t *list = node_record_table_ptr[node]->gres_list;

	return list ? list_find_first(list, _is_gpu_with_parts, NULL) : NULL;
}

static const gres_node_state_t *_state(const gres_state_t *gres)
{
	return gres->gres_data;
}

static void _open_usage(device_use_t *usage, int node, const gres_state_t *gpus)
{
	*usage = (device_use_t){ .node = node,
				 .devices = _state(gpus)->gres_cnt_avail };
	usage->parts = cop_calloc(usage->devices, sizeof(*usage->parts));
	usage->whole = cop_calloc(usage->devices, sizeof(*usage->whole));
}

static void _close_usage(device_use_t *usage)
{
	free(usage->parts);
	free(usage->whole);
}

static int _add_held(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *held = gres->gres_data;
	device_use_t *usage = arg;
	uint32_t n = usage->offset;
	bitstr_t *bits = held->gres_bit_alloc && n < held->node_cnt ?
				 held->gres_bit_alloc[n] :
				 NULL;

	for (int i = 0; bits && i < MIN(bit_size(bits), usage->devices); i++) {
		if (!bit_test(bits, i))
			continue;
		if (gres_id_sharing(gres->plugin_id))
			usage->whole[i] = true;
		else if (gres_id_shared(gres->config_flags) &&
			 held->gres_per_bit_alloc &&
			 held->gres_per_bit_alloc[n])
			usage->parts[i] += held->gres_per_bit_alloc[n][i];
	}
	return 0;
}

static void _add_job(device_use_t *usage, const cop_job_t *job)
{
	const job_record_t *job_ptr = find_job_record(job->id);
	const job_resources_t *resources = job_ptr ? job_ptr->job_resrcs : NULL;

	if (!resources || !job_ptr->gres_list_alloc ||
	    !resources->node_bitmap ||
	    !bit_test(resources->node_bitmap, usage->node))
		return;
	usage->offset =
		bit_set_count_range(resources->node_bitmap, 0, usage->node);
	list_for_each_ro(job_ptr->gres_list_alloc, _add_held, usage);
}

/* RET the device of an entry in a node's table of parts, or -1 */
static int _device(const gres_node_state_t *parts, int entry,
		   const device_use_t *usage)
{
	bitstr_t *bits = parts->topo_gres_bitmap[entry];
	int device = bits ? bit_ffs(bits) : -1;

	return device < usage->devices ? device : -1;
}

/* Jobs that share a GPU block it together, each in proportion to its use. */
static void _add_blocked(const device_use_t *usage, const gres_state_t *gpus,
			 cop_tres_t *tres)
{
	const gres_state_t *alt = _state(gpus)->alt_gres;
	const gres_node_state_t *parts = _state(alt);

	for (int i = 0; i < parts->topo_cnt; i++) {
		int device = _device(parts, i, usage);
		double part;

		if (device < 0)
			continue;
		if (usage->whole[device])
			host_add_gres(tres, alt, parts->topo_type_name[i],
				      parts->topo_gres_cnt_avail[i]);
		if (!usage->parts[device])
			continue;
		part = (double) usage->parts[device] /
		       MAX(parts->topo_gres_cnt_alloc[i], usage->parts[device]);
		host_add_gres(tres, gpus, parts->topo_type_name[i],
			      floor(part * GRAIN) / GRAIN);
	}
}

static void _add_blocked_by(const cop_job_t *other, uint32_t node,
			    cop_tres_t *tres)
{
	const gres_state_t *gpus = _gpus(node);
	device_use_t usage;

	if (!gpus)
		return;
	/* A claim has no devices yet, and may come to take any. */
	if (!other->alloc) {
		COP_EACH_BIT (r, host_gpu_resources() | host_gpu_parts())
			cop_tres_set(tres, r,
				     host.ledger->cluster.nodes[node]
					     .capacity->of[r]);
		return;
	}
	_open_usage(&usage, node, gpus);
	_add_job(&usage, other);
	_add_blocked(&usage, gpus, tres);
	_close_usage(&usage);
}

static bool _is_of_type(const gres_job_state_t *wanted,
			const gres_node_state_t *state, int entry)
{
	return !wanted->type_name ||
	       wanted->type_id == state->topo_type_id[entry];
}

static uint64_t _free_gpus(const gres_job_state_t *wanted,
			   const gres_node_state_t *gpus,
			   const device_use_t *usage)
{
	uint64_t count = 0;

	for (int device = 0; device < usage->devices; device++) {
		bool fits = !wanted->type_name || !gpus->topo_cnt;

		for (int i = 0; !fits && i < gpus->topo_cnt; i++) {
			bitstr_t *bits = gpus->topo_gres_bitmap[i];

			fits = _is_of_type(wanted, gpus, i) && bits &&
			       device < bit_size(bits) &&
			       bit_test(bits, device);
		}
		count += fits && !usage->whole[device] && !usage->parts[device];
	}
	return count;
}

static uint64_t _free_parts(const gres_job_state_t *wanted,
			    const gres_node_state_t *parts,
			    const device_use_t *usage)
{
	bool one_device =
		!(slurm_conf.select_type_param & MULTIPLE_SHARING_GRES_PJ);
	uint64_t count = 0;

	for (int i = 0; i < parts->topo_cnt; i++) {
		int device = _device(parts, i, usage);
		uint64_t left = parts->topo_gres_cnt_avail[i];

		if (device < 0 || usage->whole[device] ||
		    !_is_of_type(wanted, parts, i))
			continue;
		left -= MIN(left, usage->parts[device]);
		count = one_device ? MAX(count, left) : count + left;
	}
	return count;
}

/* RET how much of a job's GRES the node would have free */
static uint64_t _free_on(const check_t *check, const gres_state_t *gres,
			 int node)
{
	const gres_node_state_t *state = host_node_gres(node, gres);
	const gres_state_t *gpus = _gpus(node);
	uint64_t count;
	device_use_t usage;

	if (!state || !gpus)
		return state ? state->gres_cnt_avail : 0;
	_open_usage(&usage, node, gpus);
	COP_EACH_NODE_JOB (entry, &host.ledger->cluster.nodes[node])
		if (!cop_map_get(check->gone, &entry->job->id,
				 sizeof(uint32_t)))
			_add_job(&usage, entry->job);
	count = gres_id_sharing(gres->plugin_id) ?
			_free_gpus(gres->gres_data, state, &usage) :
			_free_parts(gres->gres_data, state, &usage);
	_close_usage(&usage);
	return count;
}

/* RET -1, which ends the walk, if the nodes fall short of that GRES */
static int _check_gres(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *wanted = gres->gres_data;
	const check_t *check = arg;
	uint64_t each = MAX(wanted->gres_per_node, wanted->gres_per_task);
	uint64_t sum = 0;

	if (!gres_id_sharing(gres->plugin_id) &&
	    !gres_id_shared(gres->config_flags))
		return 0;
	for (int i = 0; next_node_bitmap(check->nodes, &i); i++) {
		uint64_t count = _free_on(check, gres, i);

		if (count < MAX(each, 1))
			bit_clear(check->nodes, i);
		else
			sum += count;
	}
	return sum < MAX(wanted->gres_per_job, 1) ? -1 : 0;
}

extern void host_devices_describe(cop_request_t *request)
{
	cop_mask_t wanted = request->total.has;

	request->add_blocked = _add_blocked_by;
	if (wanted & host_gpu_resources())
		request->blocked_by = host_gpu_parts();
	else if (wanted & host_gpu_parts())
		request->blocked_by = host_gpu_resources();
}

extern bool host_devices_suffice(const job_record_t *job_ptr,
				 const cop_map_t *gone, bitstr_t *nodes)
{
	check_t check = { gone, nodes };

	return !host_gpu_parts() || !job_ptr->gres_list_req ||
	       list_for_each_ro(job_ptr->gres_list_req, _check_gres, &check) >=
		       0;
}
