/* choose.c - answer cons_tres's request for nodes from a search */
#include "src/plugins/topology/choose.h"

#include <stdlib.h>
#include <time.h>

#include "src/common/util/memory.h"
#include "src/plugins/topology/supply.h"

/* Searches in one attempt. Each after the second makes up for refused nodes. */
#define ROUNDS 8

/* The nodes that Slurm has accepted, and its account of what is left. */
typedef struct {
	uint32_t *nodes;
	size_t count;
	int nodes_left; /* to the job's minimum */
	int64_t cpus_left;
	int64_t max_cpus_left;
	uint64_t max_tasks;
} grant_t;

struct cop_chooser {
	cop_fabric_t *fabric;
	cop_placer_t *placer;
	cop_supply_t *supply;
	bool dragonfly;

	topology_eval_t *eval;
	const cop_offer_t *offer;
	cop_place_request_t request;
	cop_placement_t placement;
	grant_t grant;
};

extern cop_chooser_t *cop_chooser_create(cop_fabric_t *fabric, bool dragonfly)
{
	cop_chooser_t *chooser = cop_calloc(1, sizeof(*chooser));

	chooser->fabric = fabric;
	chooser->placer = cop_placer_create(fabric);
	chooser->supply = cop_supply_create(fabric->node_count);
	chooser->dragonfly = dragonfly;
	chooser->grant.nodes = cop_calloc(fabric->node_count, sizeof(uint32_t));
	return chooser;
}

extern void cop_chooser_destroy(cop_chooser_t *chooser)
{
	if (!chooser)
		return;
	free(chooser->grant.nodes);
	cop_supply_destroy(chooser->supply);
	cop_placer_destroy(chooser->placer);
	cop_fabric_destroy(chooser->fabric);
	free(chooser);
}

static void _start_grant(cop_chooser_t *chooser)
{
	topology_eval_t *eval = chooser->eval;
	job_record_t *job = eval->job_ptr;
	grant_t *grant = &chooser->grant;
	uint32_t nodes = MAX(eval->min_nodes, eval->req_nodes);

	eval->gres_per_job = gres_sched_init(job->gres_list_req);
	if (eval->gres_per_job)
		nodes = MIN(eval->min_nodes, eval->req_nodes);
	grant->count = 0;
	grant->nodes_left = (int) eval->min_nodes;
	grant->cpus_left = job->details->min_cpus;
	grant->max_cpus_left =
		eval_nodes_get_rem_max_cpus(job->details, (int) nodes);
	grant->max_tasks = eval_nodes_set_max_tasks(job, grant->max_cpus_left,
						    chooser->request.max_nodes);
}

static uint16_t _cpus_on_offer(const cop_chooser_t *chooser, uint32_t node)
{
	return chooser->offer->amount[COP_PLACE_CPUS][node];
}

/*
 * Slurm trims a node's CPUs to leave work for the nodes after it, which it
 * supposes to be as large. IN least - what they would leave undone
 */
static void _trim_cpus(cop_chooser_t *chooser, uint32_t node, int64_t least)
{
	topology_eval_t *eval = chooser->eval;
	const grant_t *grant = &chooser->grant;

	least = MIN(least, eval->avail_cpus);
	eval_nodes_cpus_to_use(eval, (int) node, grant->max_cpus_left,
			       grant->nodes_left, NULL, false);
	if (eval->avail_cpus < least)
		eval->avail_res_array[node]->avail_cpus = eval->avail_cpus =
			least;
}

/*
 * Has Slurm lay out the job's part on a node.
 * IN cpus_after - on the nodes that will follow it
 * RET whether it could
 */
static bool _grant_node(cop_chooser_t *chooser, uint32_t node,
			int64_t cpus_after)
{
	topology_eval_t *eval = chooser->eval;
	grant_t *grant = &chooser->grant;

	cop_supply_examine(chooser->supply, node, grant->nodes_left);
	if (!(eval->avail_cpus = _cpus_on_offer(chooser, node)))
		return false;
	_trim_cpus(chooser, node, grant->cpus_left - cpus_after);
	if (eval->gres_per_job && eval->avail_cpus &&
	    !eval_nodes_gres(eval, &grant->max_tasks, eval->job_ptr,
			     node_record_table_ptr[node], grant->nodes_left,
			     (int) node, 0))
		eval->avail_cpus = 0;
	cop_supply_note(chooser->supply, node, eval->avail_cpus);
	if (!eval->avail_cpus)
		return false;
	grant->nodes[grant->count++] = node;
	grant->nodes_left--;
	grant->cpus_left -= eval->avail_cpus;
	grant->max_cpus_left -= eval->avail_cpus;
	return true;
}

static bool _grant_required(cop_chooser_t *chooser)
{
	bitstr_t *required = chooser->eval->job_ptr->details->req_node_bitmap;

	for (int node = 0; required && next_node_bitmap(required, &node);
	     node++)
		if (((size_t) node >= chooser->fabric->node_count) ||
		    !_grant_node(chooser, node, INT32_MAX))
			return false;
	return true;
}

static bool _has_enough(const cop_chooser_t *chooser)
{
	const job_record_t *job = chooser->eval->job_ptr;

	return (chooser->grant.nodes_left <= 0) &&
	       (chooser->grant.cpus_left <= 0) &&
	       gres_sched_test(job->gres_list_req, job->job_id);
}

/* RET whether the placement stands once its nodes have been examined */
static bool _confirm_placement(cop_chooser_t *chooser)
{
	cop_ids_t nodes = chooser->placement.nodes;
	const cop_offer_t *offer = chooser->offer;

	for (size_t i = chooser->grant.count; i < nodes.count; i++) {
		cop_supply_examine(chooser->supply, nodes.at[i],
				   chooser->grant.nodes_left);
		if (!_cpus_on_offer(chooser, nodes.at[i]))
			return false;
	}
	for (size_t r = 0; r < offer->resource_count; r++) {
		uint64_t sum = 0;

		for (size_t i = 0; i < nodes.count; i++)
			sum += offer->amount[r][nodes.at[i]];
		if (sum < chooser->request.need[r])
			return false;
	}
	return true;
}

static void _examine_all(cop_chooser_t *chooser)
{
	cop_ids_t nodes = cop_supply_nodes(chooser->supply);

	for (size_t i = 0; i < nodes.count; i++)
		cop_supply_examine(chooser->supply, nodes.at[i],
				   chooser->grant.nodes_left);
}

/* RET whether Slurm accepts every node, and finds that they are enough */
static bool _grant_placement(cop_chooser_t *chooser)
{
	cop_ids_t nodes = chooser->placement.nodes;
	size_t first = chooser->grant.count;
	int64_t cpus_after = 0;
	bool all = true;

	for (size_t i = first; i < nodes.count; i++)
		cpus_after += _cpus_on_offer(chooser, nodes.at[i]);
	for (size_t i = first; i < nodes.count; i++) {
		cpus_after -= _cpus_on_offer(chooser, nodes.at[i]);
		all &= _grant_node(chooser, nodes.at[i], cpus_after);
	}
	return all && _has_enough(chooser);
}

/* To the search, nodes granted so far are required, at what they gave. */
static cop_place_status_t _attempt(cop_chooser_t *chooser)
{
	grant_t *grant = &chooser->grant;

	cop_supply_restore(chooser->supply);
	_start_grant(chooser);
	if (!_grant_required(chooser))
		return COP_PLACE_NO_FIT;
	for (int round = 0; round < ROUNDS; round++) {
		cop_place_status_t status;

		chooser->request.required =
			(cop_ids_t){ grant->nodes, grant->count };
		status = cop_place(chooser->placer, chooser->offer,
				   &chooser->request, &chooser->placement);
		if (status != COP_PLACE_FOUND)
			return round ? COP_PLACE_NO_FIT : status;
		if (!_confirm_placement(chooser))
			_examine_all(chooser);
		else if (_grant_placement(chooser))
			return COP_PLACE_FOUND;
	}
	return COP_PLACE_NO_FIT;
}

/*
 * As in Slurm, a first pass keeps to cores near the job's GRES and to a node a
 * task at most, and a second does neither.
 */
static cop_place_status_t _attempt_passes(cop_chooser_t *chooser,
					  uint32_t max_leaves)
{
	topology_eval_t *eval = chooser->eval;
	const job_details_t *details = eval->job_ptr->details;
	cop_place_request_t *request = &chooser->request;
	cop_place_status_t status;

	request->max_leaves = max_leaves;
	request->max_nodes = eval->max_nodes;
	if (details->num_tasks && !details->ntasks_per_node)
		request->max_nodes =
			MIN(eval->max_nodes,
			    MAX(details->num_tasks, eval->min_nodes));
	eval->first_pass = true;
	status = _attempt(chooser);
	if ((status != COP_PLACE_NO_FIT) ||
	    (!eval->job_ptr->gres_list_req &&
	     (request->max_nodes == eval->max_nodes)))
		return status;
	request->max_nodes = eval->max_nodes;
	eval->first_pass = false;
	return _attempt(chooser);
}

/* Starts the job's wait for switches. RET its bound while the wait lasts */
static uint32_t _bound_on_leaves(const cop_chooser_t *chooser)
{
	job_record_t *job = chooser->eval->job_ptr;
	time_t now;

	if (chooser->dragonfly && (job->req_switch > 1)) {
		info("%pJ: ignoring --switches=%u, as Dragonfly allows only 1",
		     job, job->req_switch);
		job->req_switch = 0;
	}
	if (!job->req_switch)
		return COP_PLACE_NO_BOUND;
	now = time(NULL);
	if (!job->wait4switch_start)
		job->wait4switch_start = now;
	if ((now - job->wait4switch_start) >= (time_t) job->wait4switch)
		return COP_PLACE_NO_BOUND;
	return job->req_switch;
}

/* RET false if binding to GRES has left a node without cores */
static bool _fit_cpus_to_cores(topology_eval_t *eval, uint32_t node)
{
	uint16_t *cpus = &eval->avail_res_array[node]->avail_cpus;
	bitstr_t *cores = eval->avail_core[node];

	if (cores)
		*cpus = MIN(*cpus, bit_set_count(cores) *
					   node_record_table_ptr[node]->tpc);
	return *cpus;
}

static int _publish(cop_chooser_t *chooser)
{
	topology_eval_t *eval = chooser->eval;
	const grant_t *grant = &chooser->grant;

	bit_clear_all(eval->node_map);
	for (size_t i = 0; i < grant->count; i++)
		bit_set(eval->node_map, grant->nodes[i]);
	log_flag(SELECT_TYPE, "topology/coppice: %pJ gets %zu nodes%s",
		 eval->job_ptr, grant->count,
		 chooser->placement.cut_short ? ", the best found in time" :
						"");
	if (!eval->job_ptr->gres_list_req)
		return SLURM_SUCCESS;
	eval_nodes_clip_socket_cores(eval);
	for (size_t i = 0; i < grant->count; i++)
		if (!_fit_cpus_to_cores(eval, grant->nodes[i]))
			return SLURM_ERROR;
	return SLURM_SUCCESS;
}

extern int cop_choose(cop_chooser_t *chooser, topology_eval_t *eval)
{
	cop_place_request_t *request = &chooser->request;
	cop_place_status_t status;
	uint32_t bound;
	bool within;

	request->min_nodes = MAX(eval->min_nodes, 1);
	if ((uint32_t) bit_set_count(eval->node_map) < request->min_nodes)
		return SLURM_ERROR;
	chooser->eval = eval;
	chooser->offer = cop_supply_load(chooser->supply, eval, request->need);
	request->want_nodes = MAX(request->min_nodes, eval->req_nodes);
	request->spread = chooser->dragonfly;

	bound = _bound_on_leaves(chooser);
	status = _attempt_passes(chooser, bound);
	within = (status == COP_PLACE_FOUND);
	/* cons_tres tells "must wait" from "can never run" by best_switch. */
	if (!within && (bound != COP_PLACE_NO_BOUND))
		status = _attempt_passes(chooser, COP_PLACE_NO_BOUND);
	if (status == COP_PLACE_NO_NETWORK)
		return ESLURM_REQUESTED_TOPO_CONFIG_UNAVAILABLE;
	if (status != COP_PLACE_FOUND)
		return SLURM_ERROR;
	if (eval->job_ptr->req_switch)
		eval->job_ptr->best_switch = within;
	return _publish(chooser);
}
