/* selector.c - the core's selections, on select/cons_tres */
#include "src/plugins/host/backend/selector.h"

#include "src/common/sched/company.h"
#include "src/plugins/host/backend/cores.h"
#include "src/plugins/host/plan/plan.h"
#include "src/plugins/host/record/allocation.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/record/nodes.h"
#include "src/plugins/host/record/reservation.h"

/* A selection that the core has opened, and what that changes in the record */
typedef struct host_offer {
	host_call_t call;
	resv_exc_t resv_exc;
	bool pointed;
	host_saved_t saved;
	uint64_t memory;
	uint8_t whole_node;
	double opened;
} host_offer_t;

static const uint16_t slurm_modes[] = {
	[COP_SELECT_NOW] = SELECT_MODE_RUN_NOW,
	[COP_SELECT_SOONEST] = SELECT_MODE_WILL_RUN,
	[COP_SELECT_EVER] = SELECT_MODE_TEST_ONLY,
};

/* Sets the nodes and counts that Slurm would offer now, busy nodes too. */
static bool _find_offer(cop_job_test_t *test)
{
	job_record_t *job_ptr = test->job_ptr;
	const job_details_t *details = job_ptr->details;
	time_t start = time(NULL);
	bool overlap = false;

	if (!job_ptr->part_ptr->node_bitmap ||
	    get_node_cnts(job_ptr,
			  job_ptr->qos_ptr ? job_ptr->qos_ptr->flags : 0,
			  job_ptr->part_ptr, &test->min_nodes, &test->req_nodes,
			  &test->max_nodes) ||
	    job_test_resv(job_ptr, &start, false, &test->nodes, test->resv_exc,
			  &overlap, true))
		return false;
	bit_and(test->nodes, job_ptr->part_ptr->node_bitmap);
	bit_and(test->nodes, avail_node_bitmap);
	if (details->exc_node_bitmap)
		bit_and_not(test->nodes, details->exc_node_bitmap);
	return !job_req_node_filter(job_ptr, test->nodes, true) &&
	       (uint32_t) bit_set_count(test->nodes) >= test->min_nodes &&
	       (!details->req_node_bitmap ||
		bit_super_set(details->req_node_bitmap, test->nodes));
}

static int _is_not_pending(void *job_ptr, void *arg)
{
	(void) arg;
	return !IS_JOB_PENDING(((job_record_t *) job_ptr));
}

/*
 * A node's failure may requeue some components of a job and end the others.
 * Slurm never starts the rest. No hook calls this, as it locks het_job_list.
 */
static bool _has_lost_component(const job_record_t *job_ptr)
{
	const job_record_t *leader =
		job_ptr->het_job_id ? find_job_record(job_ptr->het_job_id) :
				      NULL;

	return leader && leader->het_job_list &&
	       list_find_first_ro(leader->het_job_list, _is_not_pending, NULL);
}

static void _free_offer(host_offer_t *offer)
{
	FREE_NULL_BITMAP(offer->call.test.nodes);
	reservation_delete_resv_exc_parts(&offer->resv_exc);
	if (offer->pointed)
		host_point_back(offer->call.test.job_ptr, &offer->saved);
	else
		host_spend(HOST_TIME_GATE, offer->opened);
	free(offer);
}

static void _free_sets(cop_selection_t *selection)
{
	free(selection->nodes);
	free(selection->required);
	free(selection->reserved);
}

/* Does what Slurm's schedulers would have done before they ask the selector. */
static bool _prepare(const cop_selection_t *selection, cop_job_test_t *test)
{
	const host_call_t *call = selection->call;
	job_record_t *job_ptr = test->job_ptr;
	job_details_t *details = job_ptr->details;

	if (call->offer && selection->job_part->whole_nodes)
		details->whole_node |= WHOLE_NODE_REQUIRED;
	if (call->offer && selection->mode == COP_SELECT_NOW) {
		bit_and(test->nodes, share_node_bitmap);
		bit_and_not(test->nodes, cg_node_bitmap);
		host_exclusive_mask(job_ptr, selection->job, test->nodes);
		if ((uint32_t) bit_set_count(test->nodes) < test->min_nodes ||
		    (details->req_node_bitmap &&
		     !bit_super_set(details->req_node_bitmap, test->nodes)))
			return false;
	}
	if (!selection->unfiltered)
		return true;
	/* Backfill puts the nodes that it keeps for others in this bitmap. */
	if (details->exc_node_bitmap && !(job_ptr->bit_flags & BACKFILL_SCHED))
		bit_and_not(test->nodes, details->exc_node_bitmap);
	return !job_req_node_filter(job_ptr, test->nodes, true);
}

/* The selector takes only the cores of candidates that would be suspended. */
static int _ask_stock(const host_call_t *call, cop_job_test_t test)
{
	if (call->suspended && test.mode == SELECT_MODE_WILL_RUN) {
		test.candidates = call->suspended;
		test.victims = NULL;
	}
	return host.stock_select(&test);
}

static int _ask(const cop_selection_t *selection, const cop_job_test_t *test)
{
	const host_call_t *call = selection->call;
	cop_newcomer_t newcomer;
	bool fits;

	if (call->past_planner)
		return _ask_stock(call, *test);
	if (host_cores_bind(test))
		return host_cores_select(test);
	if (selection->only_whether && selection->mode == COP_SELECT_NOW &&
	    host_plan_foresee(test, &fits))
		return fits ? SLURM_SUCCESS : ESLURM_NODES_BUSY;
	if (!test->job_ptr->gres_list_req)
		return host_plan_select(test);
	return host_plan_select_beside(
		test,
		cop_company_find(host.sched, selection->job_part, &newcomer));
}

extern void host_selection_init(cop_selection_t *selection, host_call_t *call,
				cop_job_t *job, cop_job_part_t *job_part)
{
	const job_record_t *job_ptr = call->test.job_ptr;
	const job_details_t *details = job_ptr->details;

	host_partition_catch_up(job_part->assoc->partition);
	*selection = (cop_selection_t){
		.job = job,
		.job_part = job_part,
		.min_nodes = details->min_nodes,
		.has_reservation = job_ptr->resv_name,
		.has_reserved_room = host_has_reserved_room(job_ptr),
		.confined = host_is_confined(job_ptr),
		.has_second_try = details->prefer &&
				  details->features_use == details->prefer,
		.site_preempts =
			!host.own_preempt && slurm_preemption_enabled(),
		.call = call,
	};
}

extern void host_selection_read(cop_selection_t *selection)
{
	const cop_job_test_t *test = &((host_call_t *) selection->call)->test;
	const job_record_t *job_ptr = test->job_ptr;

	for (size_t mode = 0; mode < COP_COUNT(slurm_modes); mode++)
		if (slurm_modes[mode] == test->mode)
			selection->mode = mode;
	selection->min_nodes = test->min_nodes;
	selection->max_nodes = test->max_nodes;
	selection->req_nodes = test->req_nodes;
	selection->with_victims = test->candidates;
	if (test->will_run && test->will_run->start > time(NULL))
		selection->not_before = test->will_run->start;
	selection->nodes = host_nodes_of(test->nodes);
	selection->required = host_nodes_of(job_ptr->details->req_node_bitmap);
	selection->reserved =
		host_nodes_of(host_reserved_nodes(job_ptr->resv_ptr));
}

extern int host_selection_finish(cop_selection_t *selection, bool placed)
{
	const cop_job_test_t *test = &((host_call_t *) selection->call)->test;

	/* The answer need not be that of the selector's last run. */
	if (placed)
		host_write_bitmap(test->nodes, selection->nodes);
	if (placed && selection->start) {
		test->job_ptr->start_time = selection->start;
		test->job_ptr->total_cpus = selection->cpus;
	}
	_free_sets(selection);
	if (placed)
		return SLURM_SUCCESS;
	return selection->error ? selection->error : ESLURM_NODES_BUSY;
}

/* In a pass the record is tried as it is: Slurm has pointed it already. */
extern bool host_selector_open(void *arg, cop_selection_t *selection)
{
	host_offer_t *offer = cop_calloc(1, sizeof(*offer));
	cop_job_test_t *test = &offer->call.test;
	cop_caller_t caller = selection->caller;

	(void) arg;
	offer->call.offer = offer;
	offer->pointed = caller != COP_CALLER_MAIN;
	offer->opened = host_clock();
	test->resv_exc = &offer->resv_exc;
	test->job_ptr = offer->pointed ?
				host_point(selection->job, selection->job_part,
					   &offer->saved) :
				((host_call_t *) selection->call)->test.job_ptr;
	if (!test->job_ptr) {
		free(offer);
		return false;
	}
	if ((offer->pointed &&
	     (!test->job_ptr->priority || _has_lost_component(test->job_ptr) ||
	      !host_point_at_qos(test->job_ptr, NULL, NULL))) ||
	    !_find_offer(test)) {
		_free_offer(offer);
		return false;
	}
	offer->memory = test->job_ptr->details->pn_min_memory;
	offer->whole_node = test->job_ptr->details->whole_node;
	host_selection_init(selection, &offer->call, selection->job,
			    selection->job_part);
	host_selection_read(selection);
	selection->caller = caller;
	return true;
}

extern void host_selector_close(void *arg, cop_selection_t *selection)
{
	(void) arg;
	_free_sets(selection);
	_free_offer(((host_call_t *) selection->call)->offer);
}

extern bool host_selector_run(void *arg, cop_selection_t *selection)
{
	const host_call_t *call = selection->call;
	cop_job_test_t test = call->test;
	job_record_t *job_ptr = test.job_ptr;
	uint64_t memory = job_ptr->details->pn_min_memory;
	bool only_asks = selection->mode == COP_SELECT_EVER;
	int rc = ESLURM_NODES_BUSY;

	test.mode = slurm_modes[selection->mode];
	test.min_nodes = selection->min_nodes;
	test.max_nodes = selection->max_nodes;
	test.req_nodes = selection->req_nodes;
	if (!selection->with_victims)
		test.candidates = NULL;
	if (only_asks)
		test.victims = NULL;
	else if (test.victims)
		FREE_NULL_LIST(*test.victims);
	host_write_bitmap(test.nodes, selection->nodes);
	if (_prepare(selection, &test))
		rc = _ask(selection, &test);

	selection->error = rc;
	selection->lacks_licenses |= rc == ESLURM_LICENSES_UNAVAILABLE;
	selection->cpus = job_ptr->total_cpus;
	selection->start = 0;
	if (selection->mode == COP_SELECT_SOONEST &&
	    job_ptr->start_time > time(NULL))
		selection->start = job_ptr->start_time;
	if (rc == SLURM_SUCCESS)
		host_read_bitmap(selection->nodes, test.nodes);
	else
		job_ptr->details->pn_min_memory = memory;
	if (call->offer && (only_asks || rc != SLURM_SUCCESS))
		host_selector_discard(arg, selection);
	return rc == SLURM_SUCCESS;
}

extern cop_alloc_t *host_selector_read_alloc(void *arg,
					     const cop_selection_t *selection)
{
	const host_call_t *call = selection->call;

	(void) arg;
	return host_alloc_of_selection(call->test.job_ptr, selection->job_part,
				       call->test.nodes);
}

extern void host_selector_discard(void *arg, const cop_selection_t *selection)
{
	const host_call_t *call = selection->call;
	job_record_t *job_ptr = call->test.job_ptr;

	(void) arg;
	free_job_resources(&job_ptr->job_resrcs);
	if (call->test.victims)
		FREE_NULL_LIST(*call->test.victims);
	if (!call->offer)
		return;
	job_ptr->details->pn_min_memory = call->offer->memory;
	job_ptr->details->whole_node = call->offer->whole_node;
}
