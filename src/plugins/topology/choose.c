/*
 * choose.c - answer cons_tres's request for nodes with cop_place()
 *
 * Slurm has the last word on each node that the search picks. If it refuses a
 * node, or gives less than was on offer, the search runs again for the rest.
 */
#include "src/plugins/topology/choose.h"

#include <stdlib.h>
#include <time.h>

#include "src/common/util/memory.h"
#include "src/plugins/topology/offer.h"

/* Searches in one attempt: two to get exact amounts, the rest for refusals. */
#define ROUNDS 8

/* The nodes that Slurm has accepted, and what the job still needs. */
typedef struct {
	uint32_t *nodes;
	size_t count;
	int nodes_left; /* to the job's minimum */
	int64_t cpus_left;
	int64_t max_cpus_left;
	uint64_t max_tasks;
} accepted_t;

struct cop_chooser {
	cop_fabric_t *fabric;
	cop_placer_t *placer;
	cop_offer_builder_t *builder;
	bool dragonfly;

	topology_eval_t *eval;
	bool first_pass_only;
	const cop_offer_t *offer;
	cop_place_request_t request;
	cop_placement_t placement;
	accepted_t accepted;
};

extern cop_chooser_t *cop_chooser_create(cop_fabric_t *fabric, bool dragonfly)
{
	cop_chooser_t *chooser = cop_calloc(1, sizeof(*chooser));

	chooser->fabric = fabric;
	chooser->placer = cop_placer_create(fabric);
	chooser->builder = cop_offer_builder_create(fabric->node_count);
	chooser->dragonfly = dragonfly;
	chooser->accepted.nodes =
		cop_calloc(fabric->node_count, sizeof(uint32_t));
	return chooser;
}

extern void cop_chooser_destroy(cop_chooser_t *chooser)
{
	if (!chooser)
		return;
	free(chooser->accepted.nodes);
	cop_offer_builder_destroy(chooser->builder);
	cop_placer_destroy(chooser->placer);
	cop_fabric_destroy(chooser->fabric);
	free(chooser);
}

extern cop_placing_t cop_chooser_placing(const cop_chooser_t *chooser)
{
	return (cop_placing_t){ .placer = chooser->placer,
				.by_tree = true,
				.dragonfly = chooser->dragonfly };
}

static void _start_accepting(cop_chooser_t *chooser)
{
	topology_eval_t *eval = chooser->eval;
	job_record_t *job = eval->job_ptr;
	accepted_t *accepted = &chooser->accepted;
	uint32_t nodes = MAX(eval->min_nodes, eval->req_nodes);

	eval->gres_per_job = gres_sched_init(job->gres_list_req);
	if (eval->gres_per_job)
		nodes = MIN(eval->min_nodes, eval->req_nodes);
	accepted->count = 0;
	accepted->nodes_left = (int) eval->min_nodes;
	accepted->cpus_left = job->details->min_cpus;
	accepted->max_cpus_left =
		eval_nodes_get_rem_max_cpus(job->details, (int) nodes);
	accepted->max_tasks = eval_nodes_set_max_tasks(
		job, accepted->max_cpus_left, chooser->request.max_nodes);
}

static uint16_t _cpus_on_offer(const cop_chooser_t *chooser, uint32_t node)
{
	return chooser->offer->amount[COP_PLACE_CPUS][node];
}

/*
 * Has Slurm lay out the job's CPUs and GRES on a node.
 * IN cpus_after - on offer on the nodes that will follow this one
 * RET whether Slurm accepts the node
 */
static bool _accept_node(cop_chooser_t *chooser, uint32_t node,
			 int64_t cpus_after)
{
	topology_eval_t *eval = chooser->eval;
	accepted_t *accepted = &chooser->accepted;
	int64_t least;

	cop_offer_builder_examine(chooser->builder, node, accepted->nodes_left);
	if (!(eval->avail_cpus = _cpus_on_offer(chooser, node)))
		return false;
	/*
	 * Slurm trims a node's CPUs to leave work for the later nodes, which it
	 * takes to be as large. Keep the CPUs that those nodes cannot supply.
	 */
	least = MIN(accepted->cpus_left - cpus_after, eval->avail_cpus);
	eval_nodes_cpus_to_use(eval, (int) node, accepted->max_cpus_left,
			       accepted->nodes_left, NULL, false);
	if (eval->avail_cpus < least)
		eval->avail_res_array[node]->avail_cpus = eval->avail_cpus =
			least;
	if (eval->gres_per_job && eval->avail_cpus &&
	    !eval_nodes_gres(eval, &accepted->max_tasks, eval->job_ptr,
			     node_record_table_ptr[node], accepted->nodes_left,
			     (int) node, 0))
		eval->avail_cpus = 0;
	cop_offer_builder_update(chooser->builder, node, eval->avail_cpus);
	if (!eval->avail_cpus)
		return false;
	accepted->nodes[accepted->count++] = node;
	accepted->nodes_left--;
	accepted->cpus_left -= eval->avail_cpus;
	accepted->max_cpus_left -= eval->avail_cpus;
	return true;
}

static bool _accept_required(cop_chooser_t *chooser)
{
	bitstr_t *required = chooser->eval->job_ptr->details->req_node_bitmap;

	for (int node = 0; required && next_node_bitmap(required, &node);
	     node++)
		if (((size_t) node >= chooser->fabric->node_count) ||
		    !_accept_node(chooser, node, INT32_MAX))
			return false;
	return true;
}

/* Examines the placement's nodes. RET whether they still meet the request */
static bool _confirm_placement(cop_chooser_t *chooser)
{
	cop_ids_t nodes = chooser->placement.nodes;
	const cop_offer_t *offer = chooser->offer;

	for (size_t i = chooser->accepted.count; i < nodes.count; i++) {
		cop_offer_builder_examine(chooser->builder, nodes.at[i],
					  chooser->accepted.nodes_left);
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

/* RET whether Slurm accepts every node, and finds that they are enough */
static bool _accept_placement(cop_chooser_t *chooser)
{
	cop_ids_t nodes = chooser->placement.nodes;
	const job_record_t *job = chooser->eval->job_ptr;
	size_t first = chooser->accepted.count;
	int64_t cpus_after = 0;
	bool all = true;

	for (size_t i = first; i < nodes.count; i++)
		cpus_after += _cpus_on_offer(chooser, nodes.at[i]);
	for (size_t i = first; i < nodes.count; i++) {
		cpus_after -= _cpus_on_offer(chooser, nodes.at[i]);
		all &= _accept_node(chooser, nodes.at[i], cpus_after);
	}
	return all && (chooser->accepted.nodes_left <= 0) &&
	       (chooser->accepted.cpus_left <= 0) &&
	       gres_sched_test(job->gres_list_req, job->job_id);
}

/* Each search treats the nodes accepted so far as required nodes. */
static cop_place_status_t _attempt(cop_chooser_t *chooser)
{
	accepted_t *accepted = &chooser->accepted;

	cop_offer_builder_restore(chooser->builder);
	_start_accepting(chooser);
	if (!_accept_required(chooser))
		return COP_PLACE_NO_FIT;
	for (int round = 0; round < ROUNDS; round++) {
		cop_place_status_t status;

		chooser->request.required =
			(cop_ids_t){ accepted->nodes, accepted->count };
		status = cop_place(chooser->placer, chooser->offer,
				   &chooser->request, &chooser->placement);
		if (status != COP_PLACE_FOUND)
			return round ? COP_PLACE_NO_FIT : status;
		if (!_confirm_placement(chooser))
			cop_offer_builder_examine_all(chooser->builder,
						      accepted->nodes_left);
		else if (_accept_placement(chooser))
			return COP_PLACE_FOUND;
	}
	return COP_PLACE_NO_FIT;
}

/*
 * As in Slurm, the first pass uses only cores near the job's GRES, and no more
 * nodes than tasks. The second pass drops both restrictions.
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
	if ((status == COP_PLACE_FOUND) || chooser->first_pass_only ||
	    (!eval->job_ptr->gres_list_req &&
	     (request->max_nodes == eval->max_nodes)))
		return status;
	request->max_nodes = eval->max_nodes;
	eval->first_pass = false;
	return _attempt(chooser);
}

/* Starts the job's wait for switches. RET --switches until the wait is over */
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

static int _publish(cop_chooser_t *chooser)
{
	topology_eval_t *eval = chooser->eval;
	const accepted_t *accepted = &chooser->accepted;

	bit_clear_all(eval->node_map);
	for (size_t i = 0; i < accepted->count; i++)
		bit_set(eval->node_map, accepted->nodes[i]);
	log_flag(SELECT_TYPE, "topology/coppice: %pJ gets %zu nodes%s",
		 eval->job_ptr, accepted->count,
		 chooser->placement.cut_short ? ", the best found in time" :
						"");
	if (!eval->job_ptr->gres_list_req)
		return SLURM_SUCCESS;
	eval_nodes_clip_socket_cores(eval);
	/* Binding to GRES may have taken cores off a node, even all of them. */
	for (size_t i = 0; i < accepted->count; i++) {
		uint32_t node = accepted->nodes[i];
		uint16_t *cpus = &eval->avail_res_array[node]->avail_cpus;
		bitstr_t *cores = eval->avail_core[node];

		if (cores)
			*cpus = MIN(*cpus,
				    bit_set_count(cores) *
					    node_record_table_ptr[node]->tpc);
		if (!*cpus)
			return SLURM_ERROR;
	}
	return SLURM_SUCCESS;
}

extern int cop_choose(cop_chooser_t *chooser, topology_eval_t *eval,
		      bool first_pass_only, cop_company_t company)
{
	cop_place_request_t *request = &chooser->request;
	cop_place_status_t status;
	uint32_t bound;
	bool within;

	request->min_nodes = MAX(eval->min_nodes, 1);
	if ((uint32_t) bit_set_count(eval->node_map) < request->min_nodes)
		return SLURM_ERROR;
	chooser->eval = eval;
	chooser->first_pass_only = first_pass_only;
	chooser->offer = cop_offer_builder_load(chooser->builder, eval, company,
						request->need);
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
