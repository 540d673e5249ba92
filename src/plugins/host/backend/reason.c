/*
 * reason.c - the reason that squeue shows for a waiting job
 *
 * Slurm has no code of its own for a plugin's reasons, and shows state_desc in
 * place of the code where there is one. The burst buffer's code is the one
 * that Slurm leaves alone behind a blocked partition.
 */
#include "src/plugins/host/backend/reason.h"

#include "src/common/sched/reason.h"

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

static void _show(job_record_t *job_ptr, cop_job_t *job,
		  const cop_reason_t *reason)
{
	bool is_news = job->shown != reason->digest;

	job->shown = reason->digest;
	if (!host.enforcing) {
		char *text = is_news ?
				     cop_reason_text(host.sched, job, reason) :
				     NULL;

		if (text)
			info("coppice: would hold %pJ: %s: %s", job_ptr,
			     reason->word, text);
		free(text);
		return;
	}
	if (is_news || job_ptr->state_reason != OURS || !job_ptr->state_desc)
		_set(job_ptr, OURS, reason->word,
		     cop_reason_text(host.sched, job, reason));
	if (!reason->may_have_plan) {
		job_ptr->start_time = 0;
		xfree(job_ptr->sched_nodes);
	}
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
	cop_reason_t reason;
	bool let_go;

	cop_reason_find(host.sched, job,
			job_ptr->state_reason != WAIT_NO_REASON, &reason);
	if (reason.word) {
		_show(job_ptr, job, &reason);
		return false;
	}
	let_go = job->shown && job->ready && !job->requeue_wait;
	job->shown = 0;
	if (_is_ours(job_ptr) || (job_ptr->state_reason == WAIT_NO_REASON &&
				  otherwise != WAIT_NO_REASON))
		_set(job_ptr, reason.licenses_held ? WAIT_LICENSES : otherwise,
		     NULL, NULL);
	return let_go;
}

extern void host_reasons_show_all(void)
{
	bool any_let_go = false;

	COP_EACH (cop_job_t, job, &host.ledger->waiting) {
		job_record_t *job_ptr;

		/* Most jobs have nothing to show; their records stay cold. */
		if (cop_reason_is_possible(host.sched, job) &&
		    (job_ptr = find_job_record(job->id)))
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
