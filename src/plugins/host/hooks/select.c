/* select.c - what the wrapper around select/cons_tres does */
#include "src/plugins/host/hooks/select.h"

#include "src/common/limits/reason.h"
#include "src/plugins/host/record/allocation.h"
#include "src/plugins/host/backfill.h"
#include "src/plugins/host/forecast.h"
#include "src/plugins/host/hooks/gate.h"
#include "src/plugins/host/mask.h"
#include "src/plugins/host/place.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/record/reservation.h"
#include "src/plugins/host/hooks/submit.h"
#include "src/plugins/host/sync/sync.h"

static int _is_protected(void *x, void *arg)
{
	const cop_job_t *job =
		cop_job_find(host.ledger, ((job_record_t *) x)->job_id);

	(void) arg;
	COP_EACH_HET_COMP (comp, job)
		if (comp->queue_gone ||
		    comp->parts->assoc->queue->conf->disable_preemption)
			return 1;
	return 0;
}

/*
 * While backfill tries a job, it lowers the record's time limit to --time-min,
 * or to a minute under a NoReserve QOS. Once the job runs it may get all of it.
 */
static bool _hides_time_limit(const job_record_t *job_ptr)
{
	return (job_ptr->bit_flags & BACKFILL_TEST) &&
	       (job_ptr->time_limit == job_ptr->time_min ||
		job_ptr->time_limit == 1);
}

/* Leaves the reading of a record to a later call, and the job to the next
 * cycle. */
static int _put_off(job_record_t *job_ptr)
{
	cop_host_changed(job_ptr);
	last_job_update = time(NULL);
	return ESLURM_NODES_BUSY;
}

/* RET the reserved nodes of the selection, which no mask takes; or NULL */
static bitstr_t *_set_reserved_aside(const cop_selection_t *selection)
{
	bitstr_t *nodes = host_reserved_nodes(selection->job_ptr->resv_ptr);

	if (host_is_confined(selection->job_ptr))
		return bit_copy(selection->nodes);
	if (!nodes)
		return NULL;
	nodes = bit_copy(nodes);
	bit_and(nodes, selection->nodes);
	return nodes;
}

/* Takes reserved. */
static void _put_back(const cop_selection_t *selection, bitstr_t *reserved)
{
	if (reserved)
		bit_or(selection->nodes, reserved);
	FREE_NULL_BITMAP(reserved);
}

static int _dispatch(const cop_selection_t *selection, cop_job_t *job,
		     cop_job_part_t *job_part)
{
	job_record_t *job_ptr = selection->job_ptr;
	int rc;

	if (job_ptr->bit_flags & BACKFILL_TEST)
		return host_backfill_plan(selection, job, job_part);
	if (selection->mode == SELECT_MODE_RUN_NOW) {
		rc = host_select_now(selection, job, job_part);
		/* That blocks the partition; next pass, the gate knows. */
		if (rc != SLURM_SUCCESS && job->over_limit &&
		    !job_ptr->resv_name)
			host_gate_pass_again(job_ptr);
		return rc;
	}
	/* An estimate, or whether a job that is being submitted can ever run */
	if (host_is_masked(job_part)) {
		bitstr_t *reserved = _set_reserved_aside(selection);

		host_mask_fixed(job_part, job_ptr->part_ptr, selection->nodes);
		_put_back(selection, reserved);
	}
	if (job_ptr->details->req_node_bitmap &&
	    !bit_super_set(job_ptr->details->req_node_bitmap, selection->nodes))
		return ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
	rc = host.stock_select(selection);
	if (rc == SLURM_SUCCESS && selection->mode == SELECT_MODE_WILL_RUN &&
	    host_in_request())
		host_forecast_start(job_ptr, job);
	return rc;
}

extern int host_select_now(const cop_selection_t *selection, cop_job_t *job,
			   cop_job_part_t *job_part)
{
	job_record_t *job_ptr = selection->job_ptr;
	host_placing_t placing = {
		job, job_part, cop_limits_bind_size(job_part->assoc), { 0 }
	};
	cop_selection_t masked = *selection;
	bool planned = host_backfill_binds(job_ptr), over_limit;
	bitstr_t *reserved;
	int rc;

	if (!planned && !placing.weigh && !host_is_masked(job_part))
		return host.stock_select(selection);
	reserved = _set_reserved_aside(selection);
	if (planned)
		host_backfill_mask(job, job_part, selection->nodes);
	host_mask_fixed(job_part, job_ptr->part_ptr, selection->nodes);
	host_mask_holds(job, selection->nodes);
	host_gate_mask_closed(job_ptr, selection->nodes);
	_put_back(selection, reserved);
	/* Room was made for its least size; more would be taken back. */
	if (cop_job_claims(job))
		masked.req_nodes = masked.min_nodes;
	rc = host_place(&masked, &placing);
	over_limit =
		rc != SLURM_SUCCESS && placing.verdict.cause >= COP_CAUSE_LIMIT;
	if (over_limit)
		job_part->assoc->overran = host.ledger->now;
	if (over_limit || selection->mode == SELECT_MODE_RUN_NOW)
		cop_limits_note_over(host.ledger, job,
				     over_limit ? &placing.verdict : NULL);
	return rc;
}

extern int host_select(const cop_selection_t *selection)
{
	job_record_t *job_ptr = selection->job_ptr;
	cop_selection_t narrowed = *selection;
	cop_job_t *job;
	cop_job_part_t *job_part;
	int rc;

	/* A reservation is placed as a job of id 0, within a probe too. */
	if (host_is_probing() && job_ptr->job_id)
		return host_probe_select(selection);
	if (!host.enforcing || !job_ptr->job_id || !job_ptr->details ||
	    (selection->mode == SELECT_MODE_TEST_ONLY &&
	     !host_is_submitting(job_ptr)))
		return host.stock_select(selection);
	if (_hides_time_limit(job_ptr) && host_sync_must_read(job_ptr))
		return _put_off(job_ptr);
	if (!(job = host_gate_find(job_ptr, &job_part)) || !job_part)
		return host.stock_select(selection);
	/* Slurm offers jobs that borrow a reservation's time without asking. */
	if (host.own_preempt && selection->candidates) {
		narrowed.candidates = list_shallow_copy(selection->candidates);
		list_delete_all(narrowed.candidates, _is_protected, NULL);
	}
	rc = _dispatch(&narrowed, job, job_part);
	if (narrowed.candidates != selection->candidates)
		FREE_NULL_LIST(narrowed.candidates);
	return rc;
}

/* RET whether a suspended job has a node that is held for a claimant */
static bool _is_on_held_node(const cop_job_t *job)
{
	const cop_alloc_t *alloc = job->alloc;
	bitstr_t *open = bit_alloc(node_record_count);
	bool held = false;

	bit_set_all(open);
	host_mask_holds(job, open);
	for (uint32_t i = 0; i < alloc->count; i++)
		held |= alloc->node_allocs[i].ownership != COP_RESERVED &&
			!bit_test(open, alloc->node_allocs[i].node);
	FREE_NULL_BITMAP(open);
	return held;
}

/*
 * Slurm resumes a heterogeneous job one component at a time, and undoes
 * nothing. So each is judged with all that are still suspended. RET a new
 * string: why the job must stay suspended; or NULL
 */
static char *_resume_refusal(cop_job_t *job)
{
	cop_attempt_t *attempts = NULL;
	size_t count = 0;
	cop_verdict_t verdict;
	char *text = NULL;

	COP_EACH_HET_COMP (comp, job)
		if (comp->state == COP_SUSPENDED && _is_on_held_node(comp))
			return cop_strdup(
				"one of its nodes is held for a job that reclaims it");
	COP_EACH_HET_COMP (comp, job) {
		job_record_t *comp_ptr = find_job_record(comp->id);

		if (!comp_ptr || comp->state != COP_SUSPENDED)
			continue;
		attempts = cop_realloc(attempts, count + 1, sizeof(*attempts));
		attempts[count++] = (cop_attempt_t){
			.job = comp,
			.job_part = comp->parts,
			.alloc = host_alloc_of_record(
				comp_ptr, comp->parts->assoc->queue, false),
		};
	}
	if (count && !cop_limits_check_resume(attempts, count, &verdict))
		text = cop_verdict_text(host.ledger, &verdict);
	while (count)
		cop_alloc_destroy(host.ledger,
				  (cop_alloc_t *) attempts[--count].alloc);
	free(attempts);
	return text;
}

extern bool host_may_resume(job_record_t *job_ptr)
{
	cop_job_t *job;
	char *text;

	if (!host.ledger)
		return true;
	host_settle_submitted();
	job = host_sync_find(job_ptr);
	if (!job || job->state != COP_SUSPENDED ||
	    !(text = _resume_refusal(job)))
		return true;
	if (host.enforcing)
		info("coppice: %pJ stays suspended: %s", job_ptr, text);
	else
		info("coppice: would keep %pJ suspended: %s", job_ptr, text);
	free(text);
	return !host.enforcing;
}
