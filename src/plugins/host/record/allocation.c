/* allocation.c - what Slurm has given a job, or is about to */
#include "src/plugins/host/record/allocation.h"

#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/record/reservation.h"

typedef struct {
	job_record_t *job_ptr;
	bitstr_t *nodes;
	uint32_t count;
	bitstr_t *blocks; /* with the nodes that --exclusive=topo closes */
	const cop_job_part_t *job_part; /* NULL once the job has started */
	bool suspended;

	/* The node being read */
	int index;
	uint32_t n; /* among the job's own nodes */
	cop_tres_t *tres;
} reader_t;

static int _add_allocated(void *x, void *arg)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	const reader_t *reader = arg;

	if (state->gres_cnt_node_alloc && reader->n < state->node_cnt &&
	    state->gres_cnt_node_alloc[reader->n] != NO_CONSUME_VAL64)
		host_add_gres(reader->tres, gres, state->type_name,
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
			host_add_gres_type(reader->tres, gres,
					   node->type_name[i],
					   MIN(count, node->type_cnt_avail[i]));
		return;
	}
	for (int i = 0; i < node->topo_cnt; i++)
		if (node->topo_gres_bitmap[i] &&
		    bit_size(node->topo_gres_bitmap[i]) == bit_size(devices))
			host_add_gres_type(
				reader->tres, gres, node->topo_type_name[i],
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
	host_add_gres(reader->tres, gres, state->type_name, count);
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

/* On a node for which Slurm lists no CPUs, a job holds cores and no more. */
static void _read_resources(reader_t *reader, job_resources_t *resources)
{
	const job_record_t *job_ptr = reader->job_ptr;
	list_t *gres = reader->job_part ? job_ptr->gres_list_req :
					  job_ptr->gres_list_alloc;

	cop_tres_set(reader->tres, COP_CPU, _cpus_taken(reader, resources));
	if (!resources->cpus[reader->n])
		return;
	if (resources->memory_allocated)
		cop_tres_set(reader->tres, COP_MEM,
			     resources->memory_allocated[reader->n]);
	if (gres)
		list_for_each_ro(
			gres, reader->job_part ? _add_selected : _add_allocated,
			reader);
}

static void _read_estimate(const reader_t *reader)
{
	cop_tres_add(reader->tres, reader->job_part->tres, 1.0 / reader->count);
	COP_EACH_BIT (r, host.ledger->licenses | COP_BIT(COP_JOBS))
		cop_tres_set(reader->tres, r, 0);
	cop_tres_set(reader->tres, COP_CPU,
		     (double) reader->job_ptr->total_cpus / reader->count);
}

/* Until it starts, Slurm lists only the GRES that such a job asked for. */
static void _take_whole_node(const reader_t *reader)
{
	const cop_tres_t *capacity =
		host.ledger->cluster.nodes[reader->index].capacity;

	COP_EACH_BIT (r, reader->job_part || reader->blocks ?
				 host_exclusive_resources() :
				 COP_BIT(COP_CPU))
		cop_tres_set(reader->tres, r, capacity->of[r]);
}

static uint32_t _read_node_alloc(void *arg, uint32_t n, cop_tres_t *tres)
{
	reader_t *reader = arg;
	const job_record_t *job_ptr = reader->job_ptr;
	bitstr_t *nodes = reader->blocks ? reader->blocks : reader->nodes;

	(void) n;
	reader->index = bit_ffs_from_bit(nodes, reader->index + 1);
	reader->tres = tres;
	if (bit_test(reader->nodes, reader->index)) {
		if (job_ptr->job_resrcs)
			_read_resources(reader, job_ptr->job_resrcs);
		else
			_read_estimate(reader);
		reader->n++;
	}
	if (reader->blocks ||
	    (job_ptr->details->whole_node & WHOLE_NODE_REQUIRED))
		_take_whole_node(reader);
	if (reader->suspended)
		cop_tres_set(tres, COP_CPU, 0);
	return reader->index;
}

static void _mark_reserved(const job_record_t *job_ptr, cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++)
		if (host_is_reserved_on(job_ptr, alloc->node_allocs[i].node))
			alloc->node_allocs[i].ownership = COP_RESERVED;
	cop_alloc_recount(host.ledger, alloc);
}

/* A suspended job keeps its nodes closed, but not the rest of its blocks. */
static cop_alloc_t *_read(reader_t *reader, const cop_queue_t *queue,
			  const cop_tres_t *licenses)
{
	job_record_t *job_ptr = reader->job_ptr;
	cop_alloc_t *alloc;
	uint32_t count = reader->nodes ? bit_set_count(reader->nodes) : 0;

	reader->index = -1;
	reader->count = count;
	if (count && !reader->suspended && host_closes_blocks(job_ptr)) {
		reader->blocks = bit_copy(reader->nodes);
		compat_fill_leaves(job_ptr->part_ptr, reader->blocks);
		count = bit_set_count(reader->blocks);
	}
	alloc = cop_alloc_create(host.ledger, queue, count, _read_node_alloc,
				 reader, licenses);
	FREE_NULL_BITMAP(reader->blocks);
	if (job_ptr->resv_name)
		_mark_reserved(job_ptr, alloc);
	if (host_closes_nodes(job_ptr))
		cop_alloc_close(host.ledger, alloc, host_exclusive_resources());
	return alloc;
}

extern cop_alloc_t *host_alloc_of_record(job_record_t *job_ptr,
					 const cop_queue_t *queue,
					 bool suspended)
{
	const job_resources_t *resources = job_ptr->job_resrcs;
	reader_t reader = { .job_ptr = job_ptr, .suspended = suspended };
	cop_tres_t licenses = { 0 };

	if (resources && resources->cpus && resources->node_bitmap &&
	    (uint32_t) bit_set_count(resources->node_bitmap) ==
		    resources->nhosts)
		reader.nodes = resources->node_bitmap;
	host_add_licenses(&licenses, compat_held_licenses(job_ptr));
	return _read(&reader, queue, &licenses);
}

extern bool host_alloc_is_stale(job_record_t *job_ptr, const cop_alloc_t *alloc)
{
	if (host_closes_nodes(job_ptr) != (alloc->closed != NULL))
		return true;
	if (!job_ptr->resv_name)
		return alloc->on[COP_RESERVED];
	for (uint32_t i = 0; i < alloc->count; i++)
		if (host_is_reserved_on(job_ptr, alloc->node_allocs[i].node) !=
		    (alloc->node_allocs[i].ownership == COP_RESERVED))
			return true;
	return false;
}

extern cop_alloc_t *host_alloc_of_selection(job_record_t *job_ptr,
					    const cop_job_part_t *job_part,
					    bitstr_t *nodes)
{
	reader_t reader = { .job_ptr = job_ptr,
			    .nodes = nodes,
			    .job_part = job_part };

	if (job_ptr->job_resrcs)
		reader.nodes = job_ptr->job_resrcs->node_bitmap;
	return _read(&reader, job_part->assoc->queue, job_part->tres);
}
