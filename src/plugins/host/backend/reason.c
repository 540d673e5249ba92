/*
 * reason.c - the reason that squeue shows for a waiting job
 *
 * Slurm has no code of its own for a plugin's reasons, and shows state_desc in
 * place of the code where there is one. The burst buffer's code is the one
 * that Slurm leaves alone behind a blocked partition.
 */
#include "src/plugins/host/backend/reason.h"

#include "src/common/limits/reason.h"
#include "src/common/order/order.h"
#include "src/common/order/wait.h"

#define OURS WAIT_BURST_BUFFER_RESOURCE

static void _set(job_record_t *job_ptr, uint32_t code, const char *word,
		 char *text)
{
	job_ptr->state_reason = code;
	xfree(job_ptr->state_desc);
	if (word)
		job_ptr->state_desc = xstrdup_printf("%s: %s", word, text);
	free(text);
	last_job_update = host.ledger ? host.ledger->now : time(NULL);
}

/* The site's own burst buffer plugin gives the same code. */
static bool _is_ours(const job_record_t *job_ptr)
{
	return job_ptr->state_reason == OURS &&
	       (!job_ptr->burst_buffer ||
		!xstrncmp(job_ptr->state_desc, "Queue", 5));
}

static bool _is_shown(const job_record_t *job_ptr, const cop_job_t *job,
		      uint32_t digest)
{
	return job->shown == digest && job_ptr->state_reason == OURS &&
	       job_ptr->state_desc;
}

/* A job with a claim says so only once Slurm has found no room for it. */
static bool _is_reclaiming(const job_record_t *job_ptr, const cop_job_t *job)
{
	if (!host.reclaiming || !job->claimant)
		return false;
	return job->claimant->claims ||
	       ((cop_job_rights(job) & ~COP_RIGHT_SOFT) &&
		job_ptr->state_reason != WAIT_NO_REASON);
}

static void _show_claimant(job_record_t *job_ptr, cop_job_t *job)
{
	uint32_t digest = cop_claimant_digest(job->claimant);

	if (!_is_shown(job_ptr, job, digest))
		_set(job_ptr, OURS, COP_REASON_RECLAIMING,
		     cop_claimant_text(host.ledger, job->claimant));
	job->shown = digest;
}

/* A job that is only kept off some nodes has a planned start on the others. */
static bool _may_have_plan(const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (job->parts[i].kept_off_by &&
		    job->parts[i].tier != COP_TIER_BLOCKED)
			return true;
	return false;
}

static void _show_wait(job_record_t *job_ptr, cop_job_t *job,
		       const cop_wait_t *wait)
{
	const cop_verdict_t *verdict = &wait->in[0].verdict;
	uint32_t digest = cop_wait_digest(wait);
	const char *word = cop_wait_word(verdict);

	if (!host.enforcing && job->shown != digest) {
		char *text = cop_wait_text(host.ledger, wait);

		info("coppice: would hold %pJ: %s: %s", job_ptr, word, text);
		free(text);
	} else if (host.enforcing && !_is_shown(job_ptr, job, digest)) {
		_set(job_ptr, OURS, word, cop_wait_text(host.ledger, wait));
	}
	if (host.enforcing && !_may_have_plan(job)) {
		job_ptr->start_time = 0;
		xfree(job_ptr->sched_nodes);
	}
	job->shown = digest;
}

static int _forget(void *x, void *arg)
{
	job_record_t *job_ptr = x;

	(void) arg;
	if (IS_JOB_PENDING(job_ptr) && _is_ours(job_ptr))
		_set(job_ptr, WAIT_NO_REASON, NULL, NULL);
	return 0;
}

extern bool host_reason_show(job_record_t *job_ptr, cop_job_t *job,
			     uint32_t otherwise)
{
	bool judged = job->ready && !job->requeue_wait, let_go;
	cop_wait_t wait = { 0 };
	const cop_verdict_t *verdict = &wait.in[0].verdict;

	if (judged)
		cop_wait_of_job(host.ledger, job, &wait);
	if (judged && cop_verdict_is_about_room(verdict) &&
	    _is_reclaiming(job_ptr, job)) {
		_show_claimant(job_ptr, job);
		return false;
	}
	if (cop_wait_word(verdict)) {
		_show_wait(job_ptr, job, &wait);
		return false;
	}
	let_go = job->shown && judged;
	job->shown = 0;
	if (_is_ours(job_ptr) || (job_ptr->state_reason == WAIT_NO_REASON &&
				  otherwise != WAIT_NO_REASON))
		_set(job_ptr, verdict->cause ? WAIT_LICENSES : otherwise, NULL,
		     NULL);
	return let_go;
}

extern void host_reasons_show_all(void)
{
	bool any_let_go = false;

	COP_EACH (cop_job_t, job, &host.ledger->waiting) {
		job_record_t *job_ptr;

		/* Most jobs have nothing to show; their records stay cold. */
		if (!job->id || (!job->shown && !job->claimant &&
				 !job->parts->kept_off_by &&
				 job->parts->tier != COP_TIER_BLOCKED))
			continue;
		if ((job_ptr = find_job_record(job->id)))
			any_let_go |=
				host_reason_show(job_ptr, job, WAIT_NO_REASON);
	}
	if (any_let_go && host.enforcing)
		schedule(true);
}

extern void host_reasons_forget(void)
{
	list_for_each_ro(job_list, _forget, NULL);
}
