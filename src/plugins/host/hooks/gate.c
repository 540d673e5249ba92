/*
 * gate.c - the veto that each of Slurm's schedulers asks for
 *
 * When the main scheduler finds no room for a job, it closes the job's whole
 * partition for the rest of the pass. That is wrong where the job may use only
 * some of the nodes, or where a limit is what stopped it. For such a job the
 * gate tries the placement itself, and closes only the nodes that it waits for.
 */
#include "src/plugins/host/hooks/gate.h"

#include "src/common/order/order.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/mask.h"
#include "src/plugins/host/record/names.h"
#include "src/plugins/host/place.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/record/reservation.h"
#include "src/plugins/host/hooks/select.h"
#include "src/plugins/host/hooks/submit.h"
#include "src/plugins/host/sync/sync.h"

/* After one job came out too large, its like are tried out for this long. */
#define WARY_SECONDS 60

/* What Slurm overwrites in a job that is vetoed */
typedef struct {
	uint32_t id;
	uint32_t reason;
	time_t start_time;
} veto_t;

static struct {
	cop_vec_t vetoes;
	bitstr_t *closed;
	uint32_t cycle; /* that closed belongs to */
} pass;

static bool _in_main_pass(const job_record_t *job_ptr)
{
	return !host_in_request() && !(job_ptr->bit_flags & BACKFILL_SCHED);
}

static bitstr_t *_closed(void)
{
	if (pass.cycle != slurmctld_diag_stats.schedule_cycle_counter)
		FREE_NULL_BITMAP(pass.closed);
	pass.cycle = slurmctld_diag_stats.schedule_cycle_counter;
	return pass.closed;
}

/* With no start time, Slurm calls back at the end of the pass. RET false */
static bool _veto(job_record_t *job_ptr, uint32_t reason)
{
	veto_t *veto = cop_calloc(1, sizeof(*veto));

	*veto = (veto_t){ job_ptr->job_id, reason, job_ptr->start_time };
	cop_vec_add(&pass.vetoes, veto);
	job_ptr->start_time = 0;
	return false;
}

static bool _needs_trial(const job_record_t *job_ptr, const cop_job_t *job,
			 const cop_job_part_t *job_part,
			 const cop_verdict_t *verdict)
{
	if (!_in_main_pass(job_ptr) || job_ptr->resv_name || !job->ready ||
	    (!host.own_preempt && slurm_preemption_enabled()))
		return false;
	return host_is_masked(job_part) || _closed() || verdict->tight ||
	       job->over_limit || job->shown ||
	       host.ledger->now - job_part->assoc->overran < WARY_SECONDS;
}

static void _close(const cop_selection_t *selection,
		   const cop_job_part_t *job_part)
{
	const job_record_t *job_ptr = selection->job_ptr;
	bitstr_t *required = job_ptr->details->req_node_bitmap;
	bitstr_t *nodes = bit_copy(job_ptr->part_ptr->node_bitmap);

	host_mask_fixed(job_part, job_ptr->part_ptr, nodes);
	if (required &&
	    (uint32_t) bit_set_count(required) >= selection->min_nodes)
		bit_and(nodes, required);
	if (!_closed())
		pass.closed = bit_alloc(node_record_count);
	bit_or(pass.closed, nodes);
	FREE_NULL_BITMAP(nodes);
}

/* RET whether the job would fit, were the nodes open to it all idle */
static bool _could_fit(cop_selection_t *selection,
		       const cop_job_part_t *job_part)
{
	host_mask_fixed(job_part, selection->job_ptr->part_ptr,
			selection->nodes);
	selection->mode = SELECT_MODE_TEST_ONLY;
	return host.stock_select(selection) == SLURM_SUCCESS;
}

/* RET whether jobs ahead have closed all that it could have */
static bool _is_behind(const job_record_t *job_ptr, const cop_job_t *job,
		       const cop_job_part_t *job_part)
{
	bitstr_t *open;
	bool behind;

	if (!_closed() || cop_job_claims(job))
		return false;
	open = bit_copy(job_ptr->part_ptr->node_bitmap);
	host_mask_fixed(job_part, job_ptr->part_ptr, open);
	bit_and_not(open, pass.closed);
	behind = (uint32_t) bit_set_count(open) < job_ptr->details->min_nodes;
	FREE_NULL_BITMAP(open);
	return behind;
}

/* RET as the selector. Leaves the record and the selection as they were. */
static int _try(const cop_selection_t *reach, cop_job_t *job,
		cop_job_part_t *job_part)
{
	job_record_t *job_ptr = reach->job_ptr;
	job_details_t *details = job_ptr->details;
	uint64_t memory = details->pn_min_memory;
	uint8_t whole_node = details->whole_node;
	cop_selection_t selection = *reach;
	int rc;

	if (job_part->whole_nodes)
		details->whole_node |= WHOLE_NODE_REQUIRED;
	selection.mode = SELECT_MODE_RUN_NOW;
	selection.nodes = bit_copy(reach->nodes);
	bit_and(selection.nodes, share_node_bitmap);
	bit_and_not(selection.nodes, cg_node_bitmap);
	host_exclusive_mask(job_ptr, job, selection.nodes);
	rc = host_select_now(&selection, job, job_part);
	FREE_NULL_BITMAP(selection.nodes);
	free_job_resources(&job_ptr->job_resrcs);
	details->pn_min_memory = memory;
	details->whole_node = whole_node;
	return rc;
}

/* Slurm tries a job with --prefer twice, and the second try decides. */
static bool _tries_preference(const job_details_t *details)
{
	return details->prefer && details->features_use == details->prefer;
}

/* RET whether to let Slurm go on; it has its own words for some failures */
static bool _try_out(job_record_t *job_ptr, cop_job_t *job,
		     cop_job_part_t *job_part)
{
	cop_selection_t selection;
	resv_exc_t resv_exc;
	bool passes;
	int rc;

	if (_is_behind(job_ptr, job, job_part))
		return _veto(job_ptr, WAIT_PRIORITY);
	if (!host_reach(job_ptr, &selection, &resv_exc))
		return true;
	rc = _try(&selection, job, job_part);
	passes = rc == SLURM_SUCCESS || rc == ESLURM_LICENSES_UNAVAILABLE;
	if (!passes && !job->over_limit && !cop_job_claims(job) &&
	    !_tries_preference(job_ptr->details) &&
	    _could_fit(&selection, job_part))
		_close(&selection, job_part);
	host_reach_free(&selection);
	return passes || _veto(job_ptr, WAIT_RESOURCES);
}

static bool _judge(job_record_t *job_ptr, cop_job_t *job,
		   cop_job_part_t *job_part, bool test_only)
{
	cop_attempt_t attempt = { job, job_part, NULL,
				  host_has_reserved_room(job_ptr), false };
	cop_verdict_t verdict;
	double started;
	bool passes;

	if (!job_part || host.warming || !host_names_known(job_ptr) ||
	    !cop_limits_check(host.ledger, &attempt, &verdict))
		return _veto(job_ptr, WAIT_PRIORITY);
	if (test_only)
		return true;
	if (host.own_preempt && host_sync_outran(job) &&
	    _in_main_pass(job_ptr)) {
		schedule(false);
		return _veto(job_ptr, WAIT_PRIORITY);
	}
	if (!_needs_trial(job_ptr, job, job_part, &verdict))
		return true;
	started = host_clock();
	passes = _try_out(job_ptr, job, job_part);
	host_spend(HOST_TIME_GATE, started);
	return passes;
}

/*
 * Each submission asks this of every waiting job, only to see whether the new
 * one may start before the next pass. The last ranking's word is enough.
 */
static bool _stands_in_line(const job_record_t *job_ptr)
{
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	for (size_t i = 0; job && i < job->part_count; i++)
		if (job->parts[i].tier != COP_TIER_BLOCKED)
			return true;
	/* One that no ranking has seen yet has no step. */
	return !job || !job->shown;
}

extern cop_job_t *host_gate_find(job_record_t *job_ptr,
				 cop_job_part_t **job_part)
{
	bool known;
	cop_job_t *job;

	if (host_in_request())
		host_settle();
	else
		host_settle_submitted();
	known = cop_job_find(host.ledger, job_ptr->job_id);
	if (!(job = host_sync_find(job_ptr)) || job->state != COP_WAITING)
		return NULL;
	/* It may be a job of --test-only, whose record goes without a word. */
	if (!known && host_in_request())
		host_sync_doubt(job);
	*job_part = cop_job_find_part(job, job_ptr->part_ptr->name);
	return job;
}

extern bool cop_host_gate(job_record_t *job_ptr, bool test_only)
{
	cop_job_t *job;
	cop_job_part_t *job_part;

	if (!host.ledger || host_is_probing())
		return true;
	if (!host.enforcing) {
		if (!test_only && (job = host_gate_find(job_ptr, &job_part)))
			host_reason_show(job_ptr, job, WAIT_NO_REASON);
		return true;
	}
	if (test_only && host_in_request() && !host_is_submitting(job_ptr))
		return _stands_in_line(job_ptr);
	/* A veto here would keep Slurm from checking that it can ever run. */
	if (test_only && host_in_request() && !host_is_immediate())
		return true;
	job = host_gate_find(job_ptr, &job_part);
	return !job || _judge(job_ptr, job, job_part, test_only);
}

/* The last veto of a job has its reason, and the first its start time. */
extern void cop_host_end_pass(void)
{
	if (!host.ledger)
		return;
	host_settle_submitted();
	for (size_t i = pass.vetoes.count; i--;) {
		const veto_t *veto = pass.vetoes.items[i];
		job_record_t *job_ptr = find_job_record(veto->id);
		cop_job_t *job = cop_job_find(host.ledger, veto->id);

		if (!job_ptr || !job || job->state != COP_WAITING)
			continue;
		job_ptr->start_time = veto->start_time;
		host_reason_show(job_ptr, job, veto->reason);
	}
	cop_vec_free(&pass.vetoes, free);
	FREE_NULL_BITMAP(pass.closed);
}

extern void host_gate_mask_closed(const job_record_t *job_ptr, bitstr_t *nodes)
{
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	if (_in_main_pass(job_ptr) && _closed() && !cop_job_claims(job))
		bit_and_not(nodes, pass.closed);
}

extern void host_gate_pass_again(const job_record_t *job_ptr)
{
	if (_in_main_pass(job_ptr) &&
	    (host.own_preempt || !slurm_preemption_enabled()))
		schedule(false);
}
