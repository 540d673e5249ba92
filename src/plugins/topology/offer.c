/* supply.c - what cons_tres says that each node has for a job */
#include "src/plugins/topology/supply.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

/* A node as it was before it was examined. */
typedef struct {
	uint32_t node;
	uint16_t avail_cpus;
	uint64_t avail_res_cnt;
} backup_t;

struct cop_supply {
	size_t node_count;
	topology_eval_t *eval;
	cop_offer_t offer;
	uint64_t *amount[COP_PLACE_RESOURCES];
	uint64_t *weight;
	gres_state_t *gres[COP_PLACE_RESOURCES]; /* the job's, by resource */
	int shift[COP_PLACE_RESOURCES]; /* scales down a huge count */

	uint32_t *nodes;
	size_t loaded;
	bool *examined; /* by node */
	backup_t *backups;
	size_t backup_count;
	bitstr_t **saved_cores; /* by node; made once, then written over */
};

extern cop_supply_t *cop_supply_create(size_t node_count)
{
	cop_supply_t *supply = cop_calloc(1, sizeof(*supply));

	supply->node_count = node_count;
	for (size_t r = 0; r < COP_PLACE_RESOURCES; r++) {
		supply->amount[r] = cop_calloc(node_count, sizeof(uint64_t));
		supply->offer.amount[r] = supply->amount[r];
	}
	supply->weight = cop_calloc(node_count, sizeof(uint64_t));
	supply->offer.weight = supply->weight;
	supply->nodes = cop_calloc(node_count + 1, sizeof(uint32_t));
	supply->examined = cop_calloc(node_count, sizeof(bool));
	supply->backups = cop_calloc(node_count, sizeof(backup_t));
	supply->saved_cores = cop_calloc(node_count, sizeof(bitstr_t *));
	return supply;
}

extern void cop_supply_destroy(cop_supply_t *supply)
{
	for (size_t r = 0; r < COP_PLACE_RESOURCES; r++)
		free(supply->amount[r]);
	for (size_t i = 0; i < supply->node_count; i++)
		FREE_NULL_BITMAP(supply->saved_cores[i]);
	free(supply->saved_cores);
	free(supply->weight);
	free(supply->nodes);
	free(supply->examined);
	free(supply->backups);
	free(supply);
}

static const gres_job_state_t *_asked(const cop_supply_t *supply, size_t r)
{
	return supply->gres[r]->gres_data;
}

/* A GRES beyond the offer's room is left to Slurm's check of the result. */
static int _add_resource(void *item, void *arg)
{
	gres_state_t *gres = item;
	const gres_job_state_t *asked = gres->gres_data;
	cop_supply_t *supply = arg;
	size_t r = supply->offer.resource_count;

	if (!asked->gres_per_job || (r == COP_PLACE_RESOURCES))
		return 0;
	supply->gres[r] = gres;
	supply->shift[r] = 0;
	while ((asked->gres_per_job >> supply->shift[r]) >=
	       COP_PLACE_MAX_AMOUNT)
		supply->shift[r]++;
	supply->offer.resource_count++;
	return 0;
}

/* IN bound - ignore what examining the node has taken off */
static void _read_gres(cop_supply_t *supply, uint32_t node, bool bound)
{
	list_t *sockets = supply->eval->avail_res_array[node]->sock_gres_list;

	for (size_t r = 1; r < supply->offer.resource_count; r++) {
		const gres_job_state_t *asked = _asked(supply, r);
		const sock_gres_t *has = NULL;
		uint64_t count = 0;

		if (sockets)
			has = list_find_first(sockets,
					      gres_find_sock_by_job_state,
					      supply->gres[r]);
		if (has)
			count = MAX(has->total_cnt,
				    bound ? has->total_cnt_before_filter : 0);
		if (asked->cpus_per_gres)
			count = MIN(count,
				    supply->amount[COP_PLACE_CPUS][node] /
					    asked->cpus_per_gres);
		supply->amount[r][node] =
			MIN(count, asked->gres_per_job) >> supply->shift[r];
	}
}

/*
 * cons_tres fills avail_res_array for the nodes of node_map alone, and drops
 * from the map those without CPUs. The array is much the quicker to walk.
 */
static void _list_nodes(cop_supply_t *supply)
{
	avail_res_t *const *avail = supply->eval->avail_res_array;
	size_t end = MIN((size_t) node_record_count, supply->node_count);
	uint32_t *nodes = supply->nodes;
	size_t count = 0;

	for (size_t node = 0; node < end; node++) {
		nodes[count] = node;
		count += (avail[node] != NULL);
	}
	supply->loaded = count;
}

/* A job that takes whole nodes cannot have one above its limit on CPUs. */
static uint32_t _largest_node(const job_details_t *details)
{
	if (details->whole_node & WHOLE_NODE_REQUIRED)
		return details->max_cpus;
	return NO_VAL;
}

static void _read_nodes(cop_supply_t *supply)
{
	avail_res_t *const *avail = supply->eval->avail_res_array;
	node_record_t *const *records = node_record_table_ptr;
	uint32_t largest = _largest_node(supply->eval->job_ptr->details);
	uint64_t *cpus = supply->amount[COP_PLACE_CPUS];
	uint64_t *weight = supply->weight;
	cop_ids_t nodes = cop_supply_nodes(supply);

	memset(cpus, 0, supply->node_count * sizeof(*cpus));
	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t node = nodes.at[i];
		uint16_t count = avail[node]->avail_cpus;

		/* Waiting for these is the largest cost of an ordinary job. */
		__builtin_prefetch(&records[node]->sched_weight);
		cpus[node] = (count <= largest) ? count : 0;
	}
	for (size_t i = 0; i < nodes.count; i++)
		weight[nodes.at[i]] = records[nodes.at[i]]->sched_weight;
	if (supply->offer.resource_count > 1)
		for (size_t i = 0; i < nodes.count; i++)
			_read_gres(supply, nodes.at[i], true);
}

extern const cop_offer_t *cop_supply_load(cop_supply_t *supply,
					  topology_eval_t *eval, uint64_t *need)
{
	job_record_t *job = eval->job_ptr;

	while (supply->backup_count)
		supply->examined[supply->backups[--supply->backup_count].node] =
			false;
	supply->eval = eval;
	supply->offer.resource_count = 1;
	if (job->gres_list_req)
		list_for_each(job->gres_list_req, _add_resource, supply);
	_list_nodes(supply);
	_read_nodes(supply);

	need[COP_PLACE_CPUS] = job->details->min_cpus;
	for (size_t r = 1; r < supply->offer.resource_count; r++)
		need[r] = 1 + ((_asked(supply, r)->gres_per_job - 1) >>
			       supply->shift[r]);
	return &supply->offer;
}

extern cop_ids_t cop_supply_nodes(const cop_supply_t *supply)
{
	return (cop_ids_t){ supply->nodes, supply->loaded };
}

/* Slurm starts from this count again, but only saves it on a first pass. */
static int _back_up_gres(void *item, void *arg)
{
	sock_gres_t *gres = item;

	(void) arg;
	if (!gres->total_cnt_before_filter)
		gres->total_cnt_before_filter = gres->total_cnt;
	return 0;
}

/* Only jobs with GRES have cores taken off their nodes. */
static bitstr_t *_cores_at_risk(const cop_supply_t *supply, uint32_t node)
{
	const topology_eval_t *eval = supply->eval;

	return eval->job_ptr->gres_list_req ? eval->avail_core[node] : NULL;
}

static void _back_up(cop_supply_t *supply, uint32_t node)
{
	avail_res_t *avail = supply->eval->avail_res_array[node];
	backup_t *backup = &supply->backups[supply->backup_count++];
	bitstr_t *cores = _cores_at_risk(supply, node);
	bitstr_t **saved = &supply->saved_cores[node];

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
 * Under CR_ONE_TASK_PER_CORE, Slurm counts cores that the GRES leave no tasks
 * for. It holds a job that comes to rely on them.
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

extern void cop_supply_examine(cop_supply_t *supply, uint32_t node,
			       int nodes_left)
{
	if (supply->examined[node] || !supply->amount[COP_PLACE_CPUS][node])
		return;
	supply->examined[node] = true;
	_back_up(supply, node);
	eval_nodes_select_cores(supply->eval, (int) node, nodes_left);
	cop_supply_note(supply, node, _usable_cpus(supply->eval, node));
}

extern void cop_supply_note(cop_supply_t *supply, uint32_t node, uint16_t cpus)
{
	supply->amount[COP_PLACE_CPUS][node] = cpus;
	_read_gres(supply, node, false);
}

extern void cop_supply_restore(cop_supply_t *supply)
{
	while (supply->backup_count) {
		const backup_t *backup =
			&supply->backups[--supply->backup_count];
		uint32_t node = backup->node;
		avail_res_t *avail = supply->eval->avail_res_array[node];
		bitstr_t *cores = _cores_at_risk(supply, node);

		avail->avail_cpus = backup->avail_cpus;
		avail->avail_res_cnt = backup->avail_res_cnt;
		if (cores)
			bit_copybits(cores, supply->saved_cores[node]);
		supply->examined[node] = false;
		supply->amount[COP_PLACE_CPUS][node] = backup->avail_cpus;
		_read_gres(supply, node, true);
	}
}
