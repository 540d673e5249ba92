/*
 * prospect.c - whether room is all that a waiting job lacks
 *
 * Slurm's reason cannot tell, since Coppice's own stands in its place. So each
 * job is tried on its partitions as if no job ran there. That costs a
 * selection, and so the jobs take turns within a budget of processor time.
 */
#include "src/plugins/host/prospect.h"

#include "src/common/order/order.h"
#include "src/plugins/host/mask.h"
#include "src/plugins/host/place.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/sync/sync.h"

/* Jobs that take turns. Times are seconds of processor time. */
typedef struct {
	bool claimants;
	double income; /* each second */
	double savings;
	size_t next; /* a place among the waiting jobs */
} rota_t;

/* A rota saves its income for this many seconds at most. */
#define MAX_SAVED 5

static rota_t rotas[] = {
	{ .claimants = true, .income = 0.005 },
	{ .claimants = false, .income = 0.001 },
};

static int _clear_use(void *x, void *arg)
{
	(void) arg;
	((licenses_t *) x)->used = 0;
	return 0;
}

/* RET whether reservations and other clusters leave the job its licences */
static bool _licenses_exist(job_record_t *job_ptr, time_t start)
{
	list_t *unused;
	bool exist;

	if (!job_ptr->license_list || !(unused = compat_copy_licenses()))
		return true;
	list_for_each(unused, _clear_use, NULL);
	exist = license_job_test_with_list(job_ptr, start, true, unused,
					   false) == SLURM_SUCCESS;
	FREE_NULL_LIST(unused);
	return exist;
}

/*
 * Clears the nodes on which a run from that time would meet a reservation.
 * RET false if the job could not start then on any
 */
static bool _narrow_to_start(job_record_t *job_ptr, time_t start,
			     bitstr_t *nodes)
{
	bitstr_t *unreserved = NULL;
	resv_exc_t resv_exc = { 0 };
	bool overlap, possible;

	possible = _licenses_exist(job_ptr, start) &&
		   job_test_resv(job_ptr, &start, false, &unreserved, &resv_exc,
				 &overlap, true) == SLURM_SUCCESS;
	if (possible)
		bit_and(nodes, unreserved);
	FREE_NULL_BITMAP(unreserved);
	reservation_delete_resv_exc_parts(&resv_exc);
	return possible;
}

/* RET whether the job's --deadline would pass before its claim is served */
static bool _claims_too_late(const cop_job_t *job,
			     const cop_job_part_t *job_part)
{
	time_t now = host.ledger->now;
	time_t since = job->claimant ? job->claimant->since : now;
	time_t due = MAX(since + host.policy->reclaim_after, now);

	return (job_part->rights || job_part->unreachable) && job->start_by &&
	       due + job_part->claim_delay > job->start_by;
}

/* RET the nodes that the selector picks among those, or NULL */
static bitstr_t *_pick(const cop_selection_t *reach, bitstr_t *among,
		       uint16_t mode)
{
	job_record_t *job_ptr = reach->job_ptr;
	job_details_t *details = job_ptr->details;
	uint64_t memory = details->pn_min_memory;
	cop_selection_t selection = *reach;

	selection.mode = mode;
	selection.nodes = bit_copy(among);
	if (mode == SELECT_MODE_RUN_NOW) {
		bit_and(selection.nodes, share_node_bitmap);
		bit_and_not(selection.nodes, cg_node_bitmap);
		filter_by_node_owner(job_ptr, selection.nodes);
	}
	if ((uint32_t) bit_set_count(selection.nodes) < selection.min_nodes ||
	    (details->req_node_bitmap &&
	     !bit_super_set(details->req_node_bitmap, selection.nodes)) ||
	    host.stock_select(&selection) != SLURM_SUCCESS)
		FREE_NULL_BITMAP(selection.nodes);
	free_job_resources(&job_ptr->job_resrcs);
	details->pn_min_memory = memory;
	return selection.nodes;
}

static bool _fits(const cop_selection_t *reach, bitstr_t *among, uint16_t mode)
{
	bitstr_t *picked = _pick(reach, among, mode);
	bool fits = picked;

	FREE_NULL_BITMAP(picked);
	return fits;
}

/* Notes a queue whose nodes the job would fit, were they open to it. */
static void _find_keeper(const cop_selection_t *reach, bitstr_t *open,
			 uint16_t mode, cop_job_part_t *job_part)
{
	bitstr_t *picked = _pick(reach, reach->nodes, mode);
	int node;

	if (!picked)
		return;
	bit_and_not(picked, open);
	if ((node = bit_ffs(picked)) >= 0) {
		job_part->kept_off_own = !host_mask_fencer(node);
		job_part->kept_off_by = job_part->kept_off_own ?
						host_mask_owner(node) :
						host_mask_fencer(node);
	}
	FREE_NULL_BITMAP(picked);
}

static void _examine_nodes(const cop_selection_t *reach,
			   cop_job_part_t *job_part)
{
	job_record_t *job_ptr = reach->job_ptr;
	bitstr_t *open = bit_copy(reach->nodes);
	bool shut_out;

	if (host.enforcing)
		host_mask_fixed(job_part, job_ptr->part_ptr, open);
	/* A queue that has Nodes has no business on any others. */
	shut_out = !job_part->assoc->queue->nodes_queue &&
		   !bit_equal(open, reach->nodes);
	if (job_part->whole_nodes)
		job_ptr->details->whole_node |= WHOLE_NODE_REQUIRED;
	job_part->unreachable = !_fits(reach, open, SELECT_MODE_TEST_ONLY);
	if (shut_out && job_part->unreachable)
		_find_keeper(reach, open, SELECT_MODE_TEST_ONLY, job_part);
	else if (shut_out && !_fits(reach, open, SELECT_MODE_RUN_NOW))
		_find_keeper(reach, open, SELECT_MODE_RUN_NOW, job_part);
	FREE_NULL_BITMAP(open);
}

static void _examine_job_part(const cop_job_t *job, cop_job_part_t *job_part)
{
	cop_selection_t reach;
	resv_exc_t resv_exc;
	host_saved_t saved;
	job_record_t *job_ptr = host_probe_point(job, job_part, &saved);
	bool too_late = _claims_too_late(job, job_part);

	if (!job_ptr)
		return;
	job_part->unreachable = true;
	job_part->kept_off_by = NULL;
	if (!too_late && host_probe_within_limits(job_ptr) &&
	    host_reach(job_ptr, &reach, &resv_exc)) {
		if (_narrow_to_start(job_ptr,
				     host.ledger->now + job_part->claim_delay,
				     reach.nodes))
			_examine_nodes(&reach, job_part);
		host_reach_free(&reach);
	}
	if (!job_part->unreachable)
		job_part->claim_delay = 0;
	host_probe_restore(job_ptr, &saved);
}

/* RET whether anything about the job has changed */
static bool _examine(cop_job_t *job)
{
	bool changed = false;

	for (size_t i = 0; i < job->part_count; i++) {
		cop_job_part_t *job_part = &job->parts[i], before = *job_part;

		_examine_job_part(job, job_part);
		if (job_part->unreachable != before.unreachable)
			cop_job_touch(host.ledger, job);
		changed |= job_part->unreachable != before.unreachable ||
			   job_part->kept_off_by != before.kept_off_by;
	}
	return changed;
}

/* An unreachable job may have a claim as soon as that ends. */
static bool _is_claimant(const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (job->parts[i].rights || job->parts[i].unreachable)
			return true;
	return cop_job_claims(job);
}

/*
 * After a restart Slurm takes a node that is still booting for unavailable.
 * That is no reason to give up room whose victims have been warned.
 */
static bool _holds_booting_node(const cop_job_t *job)
{
	for (const cop_claim_t *claim = job->claimant ? job->claimant->claims :
							NULL;
	     claim; claim = claim->next) {
		for (uint32_t i = 0; i < claim->alloc->count; i++) {
			uint32_t node = claim->alloc->node_allocs[i].node;

			if (host.ledger->nodes[node].usable &&
			    !bit_test(avail_node_bitmap, node))
				return true;
		}
	}
	return false;
}

/* A job in a reservation has no claim, and no queue's nodes are shut to it. */
static bool _is_on(const rota_t *rota, const cop_job_t *job)
{
	return job->id && job->ready && !job->requeue_wait && !job->reserved &&
	       _is_claimant(job) == rota->claimants;
}

/* RET whether anything about a job has changed */
static bool _take_turns(rota_t *rota)
{
	const cop_vec_t *line = &host.ledger->waiting;
	double now = host_seconds(CLOCK_THREAD_CPUTIME_ID), spent_at;
	bool changed = false;

	rota->savings =
		MIN(rota->savings + rota->income, MAX_SAVED * rota->income);
	spent_at = now + rota->savings;
	for (size_t left = line->count; left && now < spent_at; left--) {
		cop_job_t *job;

		rota->next %= line->count;
		job = line->items[rota->next++];
		if (!_is_on(rota, job) || _holds_booting_node(job))
			continue;
		changed |= _examine(job);
		now = host_seconds(CLOCK_THREAD_CPUTIME_ID);
	}
	rota->savings = spent_at - host_seconds(CLOCK_THREAD_CPUTIME_ID);
	return changed;
}

extern void host_prospects_review(void)
{
	double started = host_clock();
	bool changed = false;

	/* After a restart, nodes have yet to report. */
	if (host.warming)
		return;
	host_settle_submitted();
	for (size_t i = 0; i < COP_COUNT(rotas); i++)
		changed |= _take_turns(&rotas[i]);
	host_spend(HOST_TIME_GATE, started);
	if (changed && host_order_renew())
		host_reasons_show_all();
}

extern bool host_prospect_lasts(void *arg, const cop_job_t *job,
				const cop_job_part_t *job_part,
				const cop_alloc_t *alloc, time_t start)
{
	host_saved_t saved;
	job_record_t *job_ptr = host_probe_point(job, job_part, &saved);
	bitstr_t *nodes;
	bool lasts;

	(void) arg;
	if (!job_ptr)
		return false;
	nodes = bit_alloc(node_record_count);
	for (uint32_t i = 0; i < alloc->count; i++)
		bit_set(nodes, alloc->node_allocs[i].node);
	lasts = _narrow_to_start(job_ptr, start, nodes) &&
		(uint32_t) bit_set_count(nodes) == alloc->count;
	FREE_NULL_BITMAP(nodes);
	host_probe_restore(job_ptr, &saved);
	return lasts;
}
