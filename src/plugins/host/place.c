/* place.c - run Slurm's selector within a queue's rules */
#include "src/plugins/host/place.h"

#include "src/common/ledger/exclusive.h"
#include "src/plugins/host/record/allocation.h"
#include "src/plugins/host/mask.h"
#include "src/plugins/host/record/reservation.h"

#define MAX_REFITS 8

/* One tier, narrowed until what the selector picks is small enough */
typedef struct {
	cop_selection_t selection;
	bitstr_t *allowed;
	uint32_t max_nodes, req_nodes; /* as the job asked */
	bool shrunk;
} fitting_t;

/* A placement in the future, kept while a sooner one is looked for */
typedef struct {
	bitstr_t *nodes;
	time_t start;
	uint32_t cpus;
} plan_t;

static int _select(const cop_selection_t *selection, bitstr_t *allowed)
{
	job_details_t *details = selection->job_ptr->details;
	uint64_t memory = details->pn_min_memory;
	int rc;

	if (details->req_node_bitmap &&
	    !bit_super_set(details->req_node_bitmap, allowed))
		return ESLURM_NODES_BUSY;
	bit_copybits(selection->nodes, allowed);
	if (selection->victims)
		FREE_NULL_LIST(*selection->victims);
	if ((rc = host.stock_select(selection)) != SLURM_SUCCESS)
		details->pn_min_memory = memory;
	return rc;
}

/* A range of nodes takes as many as there is room for. */
static bool _shrink(fitting_t *fitting, const cop_alloc_t *alloc,
		    const cop_verdict_t *verdict)
{
	cop_selection_t *selection = &fitting->selection;
	double part = fmax(verdict->max - verdict->used, 0) / verdict->need;
	uint32_t nodes = MIN(alloc->count * part + COP_SLACK, alloc->count - 1);

	if (alloc->count <= selection->min_nodes || !fitting->max_nodes)
		return false;
	selection->max_nodes = MAX(nodes, selection->min_nodes);
	selection->req_nodes = MIN(selection->req_nodes, selection->max_nodes);
	return true;
}

/* Leaves the nodes that the owner has, and as many others as it may add. */
static bool _keep_to_own(fitting_t *fitting, const cop_alloc_t *alloc,
			 const cop_verdict_t *verdict)
{
	double more = verdict->max - verdict->used + COP_SLACK;
	bitstr_t *allowed = fitting->allowed;
	int before = bit_set_count(allowed);

	for (int i = 0; next_node_bitmap(allowed, &i); i++)
		if (!cop_usage_has_node(verdict->usage, i))
			bit_clear(allowed, i);
	for (uint32_t i = 0; i < alloc->count && more >= 1; i++) {
		more -= !bit_test(allowed, alloc->node_allocs[i].node);
		bit_set(allowed, alloc->node_allocs[i].node);
	}
	return bit_set_count(allowed) < before;
}

/* Leaves the closed nodes that are paid for, and as many others as fit. */
static bool _keep_to_closed(fitting_t *fitting, const cop_alloc_t *alloc,
			    const cop_verdict_t *verdict)
{
	const cop_alloc_t *extent = cop_alloc_extent(alloc);
	double room = verdict->max - verdict->used;
	bitstr_t *allowed = fitting->allowed;
	int before = bit_set_count(allowed);

	for (int i = 0; next_node_bitmap(allowed, &i); i++)
		if (!cop_closed_by(host.ledger, verdict->usage, i))
			bit_clear(allowed, i);
	for (uint32_t i = 0; i < extent->count; i++) {
		const cop_node_alloc_t *node_alloc = &extent->node_allocs[i];
		double amount = node_alloc->tres->of[verdict->resource];

		if (bit_test(allowed, node_alloc->node) ||
		    cop_above(amount, room))
			continue;
		room -= amount;
		bit_set(allowed, node_alloc->node);
	}
	return bit_set_count(allowed) < before;
}

/* Whole nodes, or GPUs of any type, cost less on nodes that have less. */
static bool _avoid_largest(fitting_t *fitting, const cop_alloc_t *alloc,
			   int resource)
{
	const cop_node_t *nodes = host.ledger->nodes;
	double largest = 0;

	for (uint32_t i = 0; i < alloc->count; i++)
		largest = fmax(largest, nodes[alloc->node_allocs[i].node]
						.capacity->of[resource]);
	for (int i = 0; next_node_bitmap(fitting->allowed, &i); i++)
		if (nodes[i].capacity->of[resource] >= largest)
			bit_clear(fitting->allowed, i);
	return bit_ffs(fitting->allowed) >= 0;
}

/* RET whether there is a way left to make the job smaller */
static bool _refit(fitting_t *fitting, const cop_alloc_t *alloc,
		   const cop_verdict_t *verdict)
{
	if (verdict->cause < COP_CAUSE_LIMIT || verdict->need <= 0)
		return false;
	if ((fitting->shrunk = _shrink(fitting, alloc, verdict)))
		return true;
	if (alloc->closed && verdict->usage &&
	    verdict->usage->of[verdict->resource][COP_IDLE] > 0)
		return _keep_to_closed(fitting, alloc, verdict);
	if (verdict->resource != COP_NODE)
		return _avoid_largest(fitting, alloc, verdict->resource);
	return verdict->usage && verdict->usage->counts_nodes &&
	       _keep_to_own(fitting, alloc, verdict);
}

/* RET true if it passes; else whether to try again is in again */
static bool _weigh(fitting_t *fitting, host_placing_t *placing, bool *again)
{
	const cop_selection_t *selection = &fitting->selection;
	job_record_t *job_ptr = selection->job_ptr;
	cop_alloc_t *alloc = host_alloc_of_selection(job_ptr, placing->job_part,
						     selection->nodes);
	cop_attempt_t attempt = { placing->job, placing->job_part, alloc, false,
				  false };
	bool passes =
		cop_limits_check(host.ledger, &attempt, &placing->verdict);

	if (!passes) {
		*again = _refit(fitting, alloc, &placing->verdict);
		free_job_resources(&job_ptr->job_resrcs);
		if (selection->victims)
			FREE_NULL_LIST(*selection->victims);
	}
	cop_alloc_destroy(host.ledger, alloc);
	return passes;
}

/* Fewer nodes were not enough for its tasks: other ways may still do. */
static bool _unshrink(fitting_t *fitting)
{
	if (!fitting->shrunk)
		return false;
	fitting->selection.max_nodes = fitting->max_nodes;
	fitting->selection.req_nodes = fitting->req_nodes;
	fitting->max_nodes = 0;
	fitting->shrunk = false;
	return true;
}

static int _try_tier(const cop_selection_t *selection, bitstr_t *tier,
		     host_placing_t *placing)
{
	fitting_t fitting = { *selection, bit_copy(tier), selection->max_nodes,
			      selection->req_nodes, false };
	bool again = true;
	int rc = ESLURM_NODES_BUSY;

	for (int tries = 0; again && tries < MAX_REFITS; tries++) {
		rc = _select(&fitting.selection, fitting.allowed);
		if (rc != SLURM_SUCCESS)
			again = _unshrink(&fitting);
		else if (!placing->weigh || _weigh(&fitting, placing, &again))
			break;
		else
			rc = ESLURM_NODES_BUSY;
	}
	FREE_NULL_BITMAP(fitting.allowed);
	return rc;
}

static bool _is_later(const cop_selection_t *selection)
{
	time_t soonest = time(NULL);

	if (selection->will_run)
		soonest = MAX(soonest, selection->will_run->start);
	return selection->mode == SELECT_MODE_WILL_RUN &&
	       selection->job_ptr->start_time > soonest;
}

static int _try_tiers(const cop_selection_t *selection, const cop_vec_t *tiers,
		      host_placing_t *placing)
{
	job_record_t *job_ptr = selection->job_ptr;
	plan_t plan = { 0 };
	int rc = ESLURM_NODES_BUSY;

	COP_EACH (bitstr_t, tier, tiers) {
		if ((rc = _try_tier(selection, tier, placing)) != SLURM_SUCCESS)
			continue;
		if (!_is_later(selection)) {
			FREE_NULL_BITMAP(plan.nodes);
			return rc;
		}
		if (plan.nodes && plan.start <= job_ptr->start_time)
			continue;
		FREE_NULL_BITMAP(plan.nodes);
		plan = (plan_t){ bit_copy(selection->nodes),
				 job_ptr->start_time, job_ptr->total_cpus };
	}
	if (!plan.nodes)
		return rc;
	bit_copybits(selection->nodes, plan.nodes);
	job_ptr->start_time = plan.start;
	job_ptr->total_cpus = plan.cpus;
	FREE_NULL_BITMAP(plan.nodes);
	return SLURM_SUCCESS;
}

extern int host_place(const cop_selection_t *selection, host_placing_t *placing)
{
	cop_selection_t peaceful = *selection;
	cop_vec_t tiers = { 0 };
	int rc = ESLURM_NODES_BUSY;

	placing->verdict = (cop_verdict_t){ 0 };
	if (host_is_confined(selection->job_ptr))
		cop_vec_add(&tiers, bit_copy(selection->nodes));
	else
		host_mask_tiers(selection, placing->job, placing->job_part,
				&tiers);
	/* A site's own preemption is not for the sake of a better tier. */
	peaceful.candidates = NULL;
	if (selection->candidates && selection->mode == SELECT_MODE_RUN_NOW &&
	    tiers.count > 1)
		rc = _try_tiers(&peaceful, &tiers, placing);
	if (rc != SLURM_SUCCESS)
		rc = _try_tiers(selection, &tiers, placing);
	cop_vec_free(&tiers, host_free_bitmap);
	return rc;
}

extern bool host_reach(job_record_t *job_ptr, cop_selection_t *selection,
		       resv_exc_t *resv_exc)
{
	const job_details_t *details = job_ptr->details;
	time_t start = time(NULL);
	bool overlap = false;

	*selection =
		(cop_selection_t){ .job_ptr = job_ptr, .resv_exc = resv_exc };
	*resv_exc = (resv_exc_t){ 0 };
	if (job_ptr->part_ptr->node_bitmap &&
	    !get_node_cnts(job_ptr,
			   job_ptr->qos_ptr ? job_ptr->qos_ptr->flags : 0,
			   job_ptr->part_ptr, &selection->min_nodes,
			   &selection->req_nodes, &selection->max_nodes) &&
	    !job_test_resv(job_ptr, &start, false, &selection->nodes, resv_exc,
			   &overlap, true)) {
		bit_and(selection->nodes, job_ptr->part_ptr->node_bitmap);
		bit_and(selection->nodes, avail_node_bitmap);
		if (details->exc_node_bitmap)
			bit_and_not(selection->nodes, details->exc_node_bitmap);
		if (!job_req_node_filter(job_ptr, selection->nodes, true) &&
		    (uint32_t) bit_set_count(selection->nodes) >=
			    selection->min_nodes &&
		    (!details->req_node_bitmap ||
		     bit_super_set(details->req_node_bitmap, selection->nodes)))
			return true;
	}
	host_reach_free(selection);
	return false;
}

extern void host_reach_free(cop_selection_t *selection)
{
	FREE_NULL_BITMAP(selection->nodes);
	reservation_delete_resv_exc_parts(selection->resv_exc);
}
