/* backend.c - the core's backend, on slurmctld */
#include "src/plugins/host/backend/backend.h"

#include "src/plugins/host/backend/describe.h"
#include "src/plugins/host/backend/selector.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/backend/victim.h"
#include "src/plugins/host/backend/warning.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/record/nodes.h"
#include "src/plugins/host/record/submission.h"

static uint32_t min_exempt_priority = NO_VAL;

/* After a restart Slurm takes a node that is still booting for unavailable. */
static bool _is_booting(void *arg, uint32_t node)
{
	(void) arg;
	return host.ledger->cluster.nodes[node].usable &&
	       !bit_test(avail_node_bitmap, node);
}

static bool _lets_in(void *arg, const cop_job_t *job, const cop_queue_t *queue)
{
	job_record_t *job_ptr = find_job_record(job->id);
	host_submission_t submission;
	char *refusal;
	bool allowed;

	(void) arg;
	if (!job_ptr || !host_submission_of_record(&submission, job_ptr))
		return false;
	refusal = cop_admit_access(queue, &submission.core);
	allowed = !refusal;
	free(refusal);
	host_submission_free(&submission);
	return allowed;
}

static void _request_pass(void *arg)
{
	(void) arg;
	schedule(false);
}

static double _cpu_seconds(void *arg)
{
	(void) arg;
	return host_seconds(CLOCK_THREAD_CPUTIME_ID);
}

static bool _is_exempt(void *arg, const cop_job_t *job)
{
	job_record_t *job_ptr = find_job_record(job->id);

	(void) arg;
	return !job_ptr || !(IS_JOB_RUNNING(job_ptr) || job->suspension) ||
	       job_ptr->preempt_time ||
	       job_ptr->priority > min_exempt_priority ||
	       (host.own_preempt &&
		job_ptr->part_ptr->preempt_mode == PREEMPT_MODE_OFF) ||
	       acct_policy_is_job_preempt_exempt(job_ptr);
}

static bool _is_completing(void *arg, uint32_t node)
{
	(void) arg;
	return bit_test(cg_node_bitmap, node);
}

/* One claim may have thousands of victims, so their texts are written later. */
static void _preempt(void *arg, const cop_preemption_t *preemption)
{
	const cop_job_t *job = preemption->victim;
	job_record_t *job_ptr = find_job_record(job->id);
	host_figures_t figures = {
		.queue = job->parts->assoc->queue->name,
		.of_victim = (char *) preemption->victim_figures,
		.of_claimant = (char *) preemption->claimant_figures,
		.resource = preemption->resource,
		.amount = job->alloc->total->of[preemption->resource],
		.lost = preemption->lost,
	};
	host_victim_t chosen = {
		.suspends = preemption->suspends,
		.grace = MIN(cop_job_grace(job), YEAR_SECONDS),
		.claimant = preemption->claimant->id,
		.claimant_queue = preemption->assoc->queue->name,
		.grounds = (char *) preemption->grounds,
		.ran = preemption->ran,
		.figures = &figures,
	};

	(void) arg;
	if (job_ptr->het_job_id && find_job_record(job_ptr->het_job_id))
		job_ptr = find_job_record(job_ptr->het_job_id);
	if (host.reclaiming)
		host_victim_choose(job_ptr, &chosen);
	else
		host_warning_log(job_ptr, &chosen,
				 chosen.suspends ? "would suspend" :
						   "would preempt");
}

static bool _is_time_spent(void *arg)
{
	(void) arg;
	return host_lock_is_spent();
}

static bool _is_overdue(void *arg)
{
	(void) arg;
	return host_lock_is_overdue();
}

const cop_backend_t host_backend = {
	.open = host_selector_open,
	.close = host_selector_close,
	.select = host_selector_run,
	.read_alloc = host_selector_read_alloc,
	.discard = host_selector_discard,
	.describe = host_describe,
	.find_nodes = host_find_nodes,
	.find_feature = host_find_feature,
	.is_booting = _is_booting,
	.lets_in = _lets_in,
	.request_pass = _request_pass,
	.cpu_seconds = _cpu_seconds,
	.preempt = {
		.trial = host_trial,
		.avoid_reservations = host_avoid_reservations,
		.is_exempt = _is_exempt,
		.is_completing = _is_completing,
		.preempt = _preempt,
		.is_time_spent = _is_time_spent,
		.is_overdue = _is_overdue,
	},
};

extern void host_backend_read_parameters(void)
{
	const char *params = slurm_conf.preempt_params;
	const char *found = xstrcasestr(params, "min_exempt_priority=");

	min_exempt_priority =
		found ? strtoul(strchr(found, '=') + 1, NULL, 10) : NO_VAL;
	/* Slurm reads send_user_signal only when it preempts by itself. */
	if (host.own_preempt)
		preempt_send_user_signal =
			xstrcasestr(params, "send_user_signal") ||
			xstrcasestr(slurm_conf.slurmctld_params,
				    "preempt_send_user_signal");
}
