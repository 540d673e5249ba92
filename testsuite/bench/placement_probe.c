/*
 * placement_probe.c - topology/probe: stock and Coppice in one controller
 *
 * Linked to topology/coppice, where Slurm finds the other hooks.
 */
#include "src/plugins/compat/tree.h"

#include <dlfcn.h>
#include <time.h>

#include "testsuite/bench/placement_probe.h"

typedef int eval_nodes_t(topology_eval_t *eval);

const char plugin_name[] = "Probe of topology/tree and topology/coppice";
const char plugin_type[] = "topology/probe";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static probe_t *probe;
static eval_nodes_t *stock;
static eval_nodes_t *coppice;

static bool _start(void)
{
	void *tree = dlopen("topology_tree.so", RTLD_LAZY | RTLD_NOLOAD);

	stock = tree ? dlsym(tree, "topology_p_eval_nodes") : NULL;
	coppice = dlsym(RTLD_NEXT, "topology_p_eval_nodes");
	if (stock && coppice && (stock != coppice))
		probe = probe_open();
	return probe;
}

static uint64_t _to_set(bitstr_t *bitmap)
{
	uint64_t set = 0;

	for (int node = 0; bitmap && next_node_bitmap(bitmap, &node); node++)
		set |= BIT(node);
	return set;
}

static void _note_switches(world_t *world, const topology_eval_t *eval)
{
	int count;
	const switch_record_t *table =
		compat_switches(compat_tree_of(eval), &count);

	world->switch_count = count;
	for (int s = 0; s < count; s++) {
		const switch_record_t *record = &table[s];

		world->switches[s].nodes = _to_set(record->node_bitmap);
		for (int i = 0; i < record->num_switches; i++)
			world->switches[s].children |=
				BIT(record->switch_index[i]);
	}
}

static void _note_call(world_t *world, const topology_eval_t *eval)
{
	const job_record_t *job = eval->job_ptr;

	*world = (world_t){
		.node_count = node_record_count,
		.resource_count = gres_sched_init(job->gres_list_req) ? 2 : 1,
		.request = { .need = { job->details->min_cpus },
			     .min_nodes = eval->min_nodes,
			     .want_nodes =
				     MAX(eval->min_nodes, eval->req_nodes),
			     .max_nodes = eval->max_nodes },
		.required = _to_set(job->details->req_node_bitmap),
	};
	for (int node = 0; next_node_bitmap(eval->node_map, &node); node++) {
		world->amount[COP_PLACE_CPUS][node] =
			eval->avail_res_array[node]->avail_cpus;
		world->weight[node] = node_record_table_ptr[node]->sched_weight;
	}
	_note_switches(world, eval);
}

static uint64_t _cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (now.tv_sec * UINT64_C(1000000000)) + now.tv_nsec;
}

extern int topology_p_eval_nodes(topology_eval_t *eval)
{
	bool is_stock = !xstrcmp(eval->job_ptr->name, PROBE_STOCK_NAME);
	uint64_t start;
	int switches, rc;

	if (!probe && !_start())
		return error("%s: cannot start", plugin_type);
	compat_switches(compat_tree_of(eval), &switches);
	if ((node_record_count <= WORLD_SIZE) && (switches <= WORLD_SIZE))
		_note_call(&probe->world, eval);
	start = _cpu_time();
	rc = is_stock ? stock(eval) : coppice(eval);
	probe->nanoseconds += _cpu_time() - start;
	probe->calls++;
	probe->first_pass = eval->first_pass;
	return rc;
}
