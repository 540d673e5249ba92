/* select.c - what the wrapper around select/cons_tres does */
#include "src/plugins/host/hooks/select.h"

#include "src/common/sched/forecast.h"
#include "src/common/sched/pass.h"
#include "src/common/sched/select.h"
#include "src/common/sched/update.h"
#include "src/plugins/host/backend/cores.h"
#include "src/plugins/host/backend/selector.h"
#include "src/plugins/host/backend/suspend.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/hooks/gate.h"
#include "src/plugins/host/hooks/resume.h"
#include "src/plugins/host/hooks/submit.h"
#include "src/plugins/host/plan/plan.h"
#include "src/plugins/host/record/allocation.h"
#include "src/plugins/host/sync/sync.h"

static int _is_protected(void *x, void *arg)
{
	(void) arg;
	return cop_job_is_protected(
		cop_job_find(host.ledger, ((job_record_t *) x)->job_id));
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

/* An estimate, or whether a job that is being submitted can ever run */
static int _estimate(cop_selection_t *selection, const cop_job_test_t *test)
{
	job_record_t *job_ptr = test->job_ptr;
	bool has_required;
	int rc;

	cop_select_mask(host.sched, selection);
	has_required = cop_nodes_include(selection->nodes, selection->required);
	host_selection_finish(selection, true);
	if (!has_required)
		return ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
	rc = host_plan_select(test);
	/* Slurm does not say which of the job's partitions it asks about. */
	if (rc == SLURM_SUCCESS && test->mode == SELECT_MODE_WILL_RUN &&
	    host_in_request())
		job_ptr->start_time = cop_forecast_start(
			host.ledger, selection->job,
			MAX(job_ptr->start_time, job_ptr->details->begin_time));
	return rc;
}

static int _select(host_call_t *call, cop_job_t *job, cop_job_part_t *job_part)
{
	job_record_t *job_ptr = call->test.job_ptr;
	time_t planned = job_ptr->start_time;
	cop_selection_t selection;
	bool placed;

	host_selection_init(&selection, call, job, job_part);
	host_selection_read(&selection);
	selection.caller = host_caller(job_ptr);
	if (selection.caller != COP_CALLER_PLAN &&
	    selection.mode != COP_SELECT_NOW)
		return _estimate(&selection, &call->test);
	if (!(placed = cop_select(host.sched, &selection))) {
		job_ptr->start_time = planned;
		cop_pass_note_failure(host.sched, &selection);
	}
	return host_selection_finish(&selection, placed);
}

static cop_alloc_t *_resumed_alloc(const cop_job_t *comp)
{
	job_record_t *job_ptr = find_job_record(comp->id);

	if (!job_ptr)
		return NULL;
	return host_alloc_of_record(job_ptr, comp->parts->assoc->queue, false);
}

extern int host_select(const cop_job_test_t *test)
{
	job_record_t *job_ptr = test->job_ptr;
	host_call_t call = { .test = *test };
	cop_job_part_t *job_part;
	cop_job_t *job;
	int rc;

	/* A reservation is placed as a job of id 0, within a trial too. */
	if (host_in_trial() && job_ptr->job_id)
		return host_trial_select(test);
	if (!host.enforcing || !job_ptr->job_id || !job_ptr->details ||
	    (test->mode == SELECT_MODE_TEST_ONLY &&
	     !host_is_submitting(job_ptr)))
		return host_cores_select(test);
	/* The record is read by a later call, and the job waits a cycle. */
	if (_hides_time_limit(job_ptr) && host_sync_must_read(job_ptr)) {
		cop_host_changed(job_ptr);
		last_job_update = time(NULL);
		return ESLURM_NODES_BUSY;
	}
	if (!(job = host_gate_find(job_ptr, &job_part)) || !job_part)
		return host_cores_select(test);
	/* Slurm offers jobs that borrow a reservation's time without asking. */
	if (host.own_preempt && test->candidates) {
		call.test.candidates = list_shallow_copy(test->candidates);
		list_delete_all(call.test.candidates, _is_protected, NULL);
	}
	rc = _select(&call, job, job_part);
	if (call.test.candidates != test->candidates)
		FREE_NULL_LIST(call.test.candidates);
	return rc;
}

/* Slurm resumes a heterogeneous job by components, and undoes nothing. */
extern bool host_may_resume(job_record_t *job_ptr)
{
	cop_job_t *job;
	char *text;

	if (host_is_suspended(job_ptr))
		return host_resume_admit(job_ptr);
	if (!host.ledger)
		return true;
	host_settle_submitted();
	job = host_sync_find(job_ptr);
	if (!job || job->state != COP_SUSPENDED ||
	    !(text = cop_update_resume(host.sched, job, _resumed_alloc)))
		return true;
	if (host.enforcing)
		info("coppice: %pJ stays suspended: %s", job_ptr, text);
	else
		info("coppice: would keep %pJ suspended: %s", job_ptr, text);
	free(text);
	return !host.enforcing;
}
