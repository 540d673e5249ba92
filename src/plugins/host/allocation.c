/* allocation.c - what Slurm has given a job, or is about to */
#include "src/plugins/host/allocation.h"

#include "src/plugins/host/cluster.h"

typedef struct {
	job_record_t *job_ptr;
	bitstr_t *nodes;
	uint32_t count;
	const cop_bid_t *bid; /* NULL once the job has started */
	bool suspended;

	/* The node being read */
	int index;
	uint32_t n;
	cop_size_t *size;
} reader_t;

static int _add_allocated(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	const reader_t *reader = arg;

	if (state->gres_cnt_node_alloc && reader->n < state->node_cnt &&
	    state->gres_cnt_node_alloc[reader->n] != NO_CONSUME_VAL64)
		host_add_gres(reader->size, gres, state->type_name,
			      state->gres_cnt_node_alloc[reader->n]);
	return 0;
}

/* A job that names no type is charged the types of the devices that it gets. */
static void _add_types(const reader_t *reader, const gres_state_t *gres,
		       const gres_node_state_t *node, double count)
{
	const gres_job_state_t *job = gres->gres_data;
	bitstr_t *devices = job->gres_bit_select ?
				    job->gres_bit_select[reader->index] :
				    NULL;

	if (!devices || !node->topo_cnt || gres_id_shared(gres->config_flags)) {
		for (int i = 0; i < node->type_cnt; i++)
			host_add_gres_type(reader->size, gres,
					   node->type_name[i],
					   MIN(count, node->type_cnt_avail[i]));
		return;
	}
	for (int i = 0; i < node->topo_cnt; i++)
		if (node->topo_gres_bitmap[i] &&
		    bit_size(node->topo_gres_bitmap[i]) == bit_size(devices))
			host_add_gres_type(
				reader->size, gres, node->topo_type_name[i],
				bit_overlap(node->topo_gres_bitmap[i],
					    devices));
}

static int _add_selected(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	const reader_t *reader = arg;
	const gres_node_state_t *node = host_node_gres(reader->index, gres);
	double count = state->gres_per_node;

	if (!node || node->no_consume)
		return 0;
	if (state->gres_cnt_node_select &&
	    (uint32_t) reader->index < state->total_node_cnt)
		count = state->gres_cnt_node_select[reader->index];
	host_add_gres(reader->size, gres, state->type_name, count);
	if (!state->type_name)
		_add_types(reader, gres, node, count);
	return 0;
}

/* No two jobs share a core, however few of its threads Slurm lists for one. */
static double _cpus_taken(const reader_t *reader, job_resources_t *resources)
{
	const node_record_t *node_ptr = node_record_table_ptr[reader->index];
	int cpus = 0;

	if (node_ptr && resources->core_bitmap) {
		cpus = count_job_resources_node(resources, reader->n);
		cpus = MIN(cpus * node_ptr->tpc, node_ptr->cpus_efctv);
	}
	return MAX(cpus, resources->cpus[reader->n]);
}

static void _read_resources(reader_t *reader, job_resources_t *resources)
{
	const job_record_t *job_ptr = reader->job_ptr;
	list_t *gres =
		reader->bid ? job_ptr->gres_list_req : job_ptr->gres_list_alloc;

	cop_size_set(reader->size, COP_CPU, _cpus_taken(reader, resources));
	if (resources->memory_allocated)
		cop_size_set(reader->size, COP_MEM,
			     resources->memory_allocated[reader->n]);
	if (gres)
		list_for_each_ro(gres,
				 reader->bid ? _add_selected : _add_allocated,
				 reader);
}

static void _read_estimate(const reader_t *reader)
{
	cop_size_add(reader->size, reader->bid->size, 1.0 / reader->count);
	COP_EACH_BIT (r, host.ledger->licenses | COP_BIT(COP_JOBS))
		cop_size_set(reader->size, r, 0);
	cop_size_set(reader->size, COP_CPU,
		     (double) reader->job_ptr->total_cpus / reader->count);
}

/* Until it starts, Slurm lists only the GRES that such a job asked for. */
static void _take_whole_node(const reader_t *reader)
{
	const cop_size_t *capacity = host.ledger->nodes[reader->index].capacity;

	COP_EACH_BIT (r, reader->bid ? host_exclusive_resources() :
				       COP_BIT(COP_CPU))
		cop_size_set(reader->size, r, capacity->of[r]);
}

static uint32_t _read_slot(void *arg, uint32_t n, cop_size_t *size)
{
	reader_t *reader = arg;
	const job_record_t *job_ptr = reader->job_ptr;

	reader->index = bit_ffs_from_bit(reader->nodes, reader->index + 1);
	reader->n = n;
	reader->size = size;
	if (job_ptr->job_resrcs)
		_read_resources(reader, job_ptr->job_resrcs);
	else
		_read_estimate(reader);
	if (job_ptr->details->whole_node & WHOLE_NODE_REQUIRED)
		_take_whole_node(reader);
	if (reader->suspended)
		cop_size_set(size, COP_CPU, 0);
	return reader->index;
}

static cop_layout_t *_read(reader_t *reader, const cop_queue_t *queue,
			   const cop_size_t *licenses)
{
	reader->index = -1;
	reader->count = reader->nodes ? bit_set_count(reader->nodes) : 0;
	return cop_layout_create(host.ledger, queue, reader->count, _read_slot,
				 reader, licenses);
}

extern cop_layout_t *host_layout_of_record(job_record_t *job_ptr,
					   const cop_queue_t *queue,
					   bool suspended)
{
	const job_resources_t *resources = job_ptr->job_resrcs;
	reader_t reader = { .job_ptr = job_ptr, .suspended = suspended };
	cop_size_t licenses = { 0 };

	if (resources && resources->cpus && resources->node_bitmap &&
	    (uint32_t) bit_set_count(resources->node_bitmap) ==
		    resources->nhosts)
		reader.nodes = resources->node_bitmap;
	host_add_licenses(&licenses, compat_held_licenses(job_ptr));
	return _read(&reader, queue, &licenses);
}

extern cop_layout_t *host_layout_of_selection(job_record_t *job_ptr,
					      const cop_bid_t *bid,
					      bitstr_t *nodes)
{
	reader_t reader = { .job_ptr = job_ptr, .nodes = nodes, .bid = bid };

	if (job_ptr->job_resrcs)
		reader.nodes = job_ptr->job_resrcs->node_bitmap;
	return _read(&reader, bid->seat->queue, bid->size);
}
