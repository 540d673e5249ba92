/* offer.c - build a cop_offer_t from what cons_tres says that each node has */
#include "src/plugins/topology/offer.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

/* A node as it was before it was examined. */
typedef struct {
	uint32_t node;
	uint16_t avail_cpus;
	uint64_t avail_res_cnt;
} node_backup_t;

struct cop_offer_builder {
	size_t node_count;
	topology_eval_t *eval;
	cop_offer_t offer;
	uint64_t *amount[COP_PLACE_RESOURCES];
	uint64_t *weight;
	uint8_t *free_gpus;
	gres_state_t *gres[COP_PLACE_RESOURCES]; /* the job's, by resource */
	int shift[COP_PLACE_RESOURCES]; /* scales down a huge count */

	uint32_t *nodes;
	size_t loaded;
	bool *examined; /* by node */
	node_backup_t *backups;
	size_t backup_count;
	bitstr_t **saved_cores; /* by node; made once, then written over */
};

extern cop_offer_builder_t *cop_offer_builder_create(size_t node_count)
{
	cop_offer_builder_t *builder = cop_calloc(1, sizeof(*builder));

	builder->node_count = node_count;
	for (size_t r = 0; r < COP_PLACE_RESOURCES; r++) {
		builder->amount[r] = cop_calloc(node_count, sizeof(uint64_t));
		builder->offer.amount[r] = builder->amount[r];
	}
	builder->weight = cop_calloc(node_count, sizeof(uint64_t));
	builder->offer.weight = builder->weight;
	builder->free_gpus = cop_calloc(node_count, sizeof(uint8_t));
	builder->nodes = cop_calloc(node_count + 1, sizeof(uint32_t));
	builder->examined = cop_calloc(node_count, sizeof(bool));
	builder->backups = cop_calloc(node_count, sizeof(node_backup_t));
	builder->saved_cores = cop_calloc(node_count, sizeof(bitstr_t *));
	return builder;
}

extern void cop_offer_builder_destroy(cop_offer_builder_t *builder)
{
	for (size_t r = 0; r < COP_PLACE_RESOURCES; r++)
		free(builder->amount[r]);
	for (size_t i = 0; i < builder->node_count; i++)
		FREE_NULL_BITMAP(builder->saved_cores[i]);
	free(builder->saved_cores);
	free(builder->weight);
	free(builder->free_gpus);
	free(builder->nodes);
	free(builder->examined);
	free(builder->backups);
	free(builder);
}

static const gres_job_state_t *_asked(const cop_offer_builder_t *builder,
				      size_t r)
{
	return builder->gres[r]->gres_data;
}

/* A GRES that does not fit in the offer is left to Slurm's final check. */
static int _add_resource(void *item, void *arg)
{
	gres_state_t *gres = item;
	const gres_job_state_t *asked = gres->gres_data;
	cop_offer_builder_t *builder = arg;
	size_t r = builder->offer.resource_count;

	if (!asked->gres_per_job || (r == COP_PLACE_RESOURCES))
		return 0;
	builder->gres[r] = gres;
	builder->shift[r] = 0;
	while ((asked->gres_per_job >> builder->shift[r]) >=
	       COP_PLACE_MAX_AMOUNT)
		builder->shift[r]++;
	builder->offer.resource_count++;
	return 0;
}

/* IN upper_bound - use the counts from before the node was examined */
static void _read_gres(cop_offer_builder_t *builder, uint32_t node,
		       bool upper_bound)
{
	list_t *sockets = builder->eval->avail_res_array[node]->sock_gres_list;

	for (size_t r = 1; r < builder->offer.resource_count; r++) {
		const gres_job_state_t *asked = _asked(builder, r);
		const sock_gres_t *has = NULL;
		uint64_t count = 0;

		if (sockets)
			has = list_find_first(sockets,
					      gres_find_sock_by_job_state,
					      builder->gres[r]);
		if (has)
			count = MAX(has->total_cnt,
				    upper_bound ? has->total_cnt_before_filter :
						  0);
		if (asked->cpus_per_gres)
			count = MIN(count,
				    builder->amount[COP_PLACE_CPUS][node] /
					    asked->cpus_per_gres);
		builder->amount[r][node] =
			MIN(count, asked->gres_per_job) >> builder->shift[r];
	}
}

/*
 * cons_tres fills avail_res_array only for the nodes of node_map, and then
 * drops the nodes without CPUs from the map. The array is much quicker to walk
 * than the map.
 */
static void _read_nodes(cop_offer_builder_t *builder)
{
	avail_res_t *const *avail = builder->eval->avail_res_array;
	const job_details_t *details = builder->eval->job_ptr->details;
	node_record_t *const *records = node_record_table_ptr;
	size_t end = MIN((size_t) node_record_count, builder->node_count);
	uint64_t *cpus = builder->amount[COP_PLACE_CPUS];
	uint64_t *weight = builder->weight;
	uint32_t *nodes = builder->nodes, max_cpus = NO_VAL;
	size_t count = 0;

	/* A job that takes whole nodes cannot have a node above max_cpus. */
	if (details->whole_node & WHOLE_NODE_REQUIRED)
		max_cpus = details->max_cpus;
	for (size_t node = 0; node < end; node++) {
		nodes[count] = node;
		count += (avail[node] != NULL);
	}
	builder->loaded = count;
	memset(cpus, 0, builder->node_count * sizeof(*cpus));
	for (size_t i = 0; i < count; i++) {
		uint32_t node = nodes[i];
		uint16_t has = avail[node]->avail_cpus;

		/* Cache misses on weights are an ordinary job's main cost. */
		__builtin_prefetch(&records[node]->sched_weight);
		cpus[node] = (has <= max_cpus) ? has : 0;
	}
	for (size_t i = 0; i < count; i++)
		weight[nodes[i]] = records[nodes[i]]->sched_weight;
	if (builder->offer.resource_count > 1)
		for (size_t i = 0; i < count; i++)
			_read_gres(builder, nodes[i], true);
}

/* RET the state of the GPUs in a job's or a node's list, or NULL */
static const void *_find_gpus(list_t *gres_list)
{
	uint32_t id = gres_get_gpu_plugin_id();
	const gres_state_t *gres =
		gres_list ? list_find_first_ro(gres_list, gres_find_id, &id) :
			    NULL;

	return gres ? gres->gres_data : NULL;
}

/* RET whether cons_tres counts all free GPUs as ones that the job could use */
static bool _may_use_any(const job_record_t *job, const gres_job_state_t *asked)
{
	return !asked->type_name && !asked->gres_per_socket &&
	       !asked->mem_per_gres && !asked->def_mem_per_gres &&
	       !(job->bit_flags & GRES_ENFORCE_BIND);
}

static uint64_t _count_free_gpus(const node_record_t *node_ptr)
{
	const gres_node_state_t *has = _find_gpus(node_ptr->gres_list);

	return has ? has->gres_cnt_avail -
			       MIN(has->gres_cnt_alloc, has->gres_cnt_avail) :
		     0;
}

/* RET whether packing could make a difference to the job */
static bool _read_free_gpus(cop_offer_builder_t *builder)
{
	const topology_eval_t *eval = builder->eval;
	const job_record_t *job = eval->job_ptr;
	const gres_job_state_t *asked = _find_gpus(job->gres_list_req);
	uint64_t most = 0;
	bool is_told;

	if (!asked || (job->details->whole_node & WHOLE_NODE_REQUIRED) ||
	    (builder->loaded <= eval->min_nodes))
		return false;
	is_told = _may_use_any(job, asked);
	for (size_t i = 0; i < builder->loaded; i++) {
		uint32_t node = builder->nodes[i];
		uint64_t count =
			is_told ? eval->avail_res_array[node]->avail_gpus :
				  _count_free_gpus(node_record_table_ptr[node]);

		builder->free_gpus[node] = MIN(count, UINT8_MAX);
		most = MAX(most, count);
	}
	return builder->offer.company.mixing ||
	       (most > MAX(asked->gres_per_node, 1));
}

extern const cop_offer_t *cop_offer_builder_load(cop_offer_builder_t *builder,
						 topology_eval_t *eval,
						 cop_company_t company,
						 uint64_t *need)
{
	job_record_t *job = eval->job_ptr;

	while (builder->backup_count)
		builder->examined[builder->backups[--builder->backup_count]
					  .node] = false;
	builder->eval = eval;
	builder->offer.resource_count = 1;
	if (job->gres_list_req)
		list_for_each(job->gres_list_req, _add_resource, builder);
	_read_nodes(builder);
	builder->offer.company = company;
	builder->offer.free_gpus =
		_read_free_gpus(builder) ? builder->free_gpus : NULL;

	need[COP_PLACE_CPUS] = job->details->min_cpus;
	for (size_t r = 1; r < builder->offer.resource_count; r++)
		need[r] = 1 + ((_asked(builder, r)->gres_per_job - 1) >>
			       builder->shift[r]);
	return &builder->offer;
}

/* Slurm restarts from this count, but saves it only on a first pass. */
static int _back_up_gres(void *item, void *arg)
{
	sock_gres_t *gres = item;

	(void) arg;
	if (!gres->total_cnt_before_filter)
		gres->total_cnt_before_filter = gres->total_cnt;
	return 0;
}

/* Only jobs with GRES have cores taken off their nodes. */
static bitstr_t *_cores_to_save(const cop_offer_builder_t *builder,
				uint32_t node)
{
	const topology_eval_t *eval = builder->eval;

	return eval->job_ptr->gres_list_req ? eval->avail_core[node] : NULL;
}

static void _back_up(cop_offer_builder_t *builder, uint32_t node)
{
	avail_res_t *avail = builder->eval->avail_res_array[node];
	node_backup_t *backup = &builder->backups[builder->backup_count++];
	bitstr_t *cores = _cores_to_save(builder, node);
	bitstr_t **saved = &builder->saved_cores[node];

	backup->node = node;
	backup->avail_cpus = avail->avail_cpus;
	backup->avail_res_cnt = avail->avail_res_cnt;
	if (avail->sock_gres_list)
		list_for_each(avail->sock_gres_list, _back_up_gres, NULL);
	if (!cores)
		return;
	if (*saved && (bit_size(*saved) != bit_size(cores)))
		FREE_NULL_BITMAP(*saved);
	COPY_BITMAP(*saved, cores);
}

/*
 * Under CR_ONE_TASK_PER_CORE, Slurm also counts cores for which the GRES allow
 * no task. It then holds a job that relies on those cores, so leave them out.
 */
static uint16_t _usable_cpus(const topology_eval_t *eval, uint32_t node)
{
	const avail_res_t *avail = eval->avail_res_array[node];
	uint64_t for_tasks =
		(uint64_t) avail->gres_max_tasks * eval->mc_ptr->cpus_per_task;

	if (!eval->job_ptr->gres_list_req ||
	    !(slurm_conf.select_type_param & CR_ONE_TASK_PER_CORE))
		return eval->avail_cpus;
	return MIN(eval->avail_cpus, MAX(for_tasks, avail->gres_min_cpus));
}

extern void cop_offer_builder_examine(cop_offer_builder_t *builder,
				      uint32_t node, int nodes_left)
{
	if (builder->examined[node] || !builder->amount[COP_PLACE_CPUS][node])
		return;
	builder->examined[node] = true;
	_back_up(builder, node);
	eval_nodes_select_cores(builder->eval, (int) node, nodes_left);
	cop_offer_builder_update(builder, node,
				 _usable_cpus(builder->eval, node));
}

extern void cop_offer_builder_examine_all(cop_offer_builder_t *builder,
					  int nodes_left)
{
	for (size_t i = 0; i < builder->loaded; i++)
		cop_offer_builder_examine(builder, builder->nodes[i],
					  nodes_left);
}

extern void cop_offer_builder_update(cop_offer_builder_t *builder,
				     uint32_t node, uint16_t cpus)
{
	builder->amount[COP_PLACE_CPUS][node] = cpus;
	_read_gres(builder, node, false);
}

extern void cop_offer_builder_restore(cop_offer_builder_t *builder)
{
	while (builder->backup_count) {
		const node_backup_t *backup =
			&builder->backups[--builder->backup_count];
		uint32_t node = backup->node;
		avail_res_t *avail = builder->eval->avail_res_array[node];
		bitstr_t *cores = _cores_to_save(builder, node);

		avail->avail_cpus = backup->avail_cpus;
		avail->avail_res_cnt = backup->avail_res_cnt;
		if (cores)
			bit_copybits(cores, builder->saved_cores[node]);
		builder->examined[node] = false;
		builder->amount[COP_PLACE_CPUS][node] = backup->avail_cpus;
		_read_gres(builder, node, true);
	}
}
