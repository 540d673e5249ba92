/* remedy.c - what would let a waiting job start */
#include "src/common/report/remedy.h"

#include <stdlib.h>

#include "src/common/order/order.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

extern cop_formatted_t cop_moment_text(time_t when)
{
	cop_formatted_t result = { "?" };
	struct tm local;

	if (localtime_r(&when, &local))
		strftime(result.text, sizeof(result.text), "%Y-%m-%dT%H:%M:%S",
			 &local);
	return result;
}

static char *_wait_for_window(const cop_window_t *window,
			      cop_window_state_t state)
{
	const char *verb = state.open ? "ends" : "begins";

	if (state.changes == COP_UNLIMITED)
		return cop_format("%s never %s; an admin has to change it",
				  window->name, verb);
	return cop_format("wait until %s %s, at %s", window->name, verb,
			  cop_moment_text(state.changes).text);
}

static char *_for_window(const cop_ledger_t *ledger,
			 const cop_verdict_t *verdict)
{
	const cop_window_t *window = verdict->window;
	cop_window_state_t state = cop_ledger_clock(ledger, window)->state;
	int64_t left = state.changes - ledger->now;

	if (verdict->cause == COP_CAUSE_CLOSED ||
	    (verdict->cause == COP_CAUSE_DEDICATED && state.open))
		return _wait_for_window(window, state);
	if (verdict->cause == COP_CAUSE_SPILL && window->spill != COP_UNLIMITED)
		left += window->spill;
	return cop_format("lower its time limit below %s, or wait: %s %s at %s",
			  cop_format_duration(left).text, window->name,
			  state.open ? "ends" : "begins",
			  cop_moment_text(state.changes).text);
}

/* RET whether the job would fit the rule, were all nodes of its pool there */
static bool _shrinks_with_pool(const cop_verdict_t *verdict)
{
	const cop_pool_t *pool = verdict->assoc->share->pool;
	int r = verdict->resource;

	return !verdict->never && pool->total.of[r] < pool->whole.of[r] &&
	       (verdict->cause == COP_CAUSE_CEILING ||
		verdict->cause == COP_CAUSE_GUARANTEE ||
		(verdict->bound && verdict->bound->pool));
}

/* RET whether the job would fit the rule while other Share lines hold */
static bool _grows_in_window(const cop_ledger_t *ledger,
			     const cop_verdict_t *verdict)
{
	bool of_ceiling = verdict->cause == COP_CAUSE_CEILING;

	if (!of_ceiling && verdict->cause != COP_CAUSE_GUARANTEE)
		return false;
	COP_EACH (const cop_phase_t, phase, &ledger->policy->phases) {
		cop_top_t then;

		if (phase->until <= ledger->now ||
		    phase->open == ledger->open_windows)
			continue;
		then = cop_share_foresee(
			cop_queue_share(verdict->queue,
					verdict->assoc->share->pool),
			verdict->resource, phase->open);
		if (!cop_above(verdict->need,
			       of_ceiling ? then.ceiling : then.guaranteed))
			return true;
	}
	return false;
}

static char *_for_amount(const cop_ledger_t *ledger,
			 const cop_verdict_t *verdict)
{
	int r = verdict->resource;
	const char *name = ledger->policy->resources.names[r];
	double excess = verdict->used + verdict->need - verdict->max;

	if (!cop_above(verdict->need, verdict->max))
		return cop_format(
			"wait until the jobs under that rule give up %s=%s",
			name,
			cop_format_amount(r, ceil(excess - COP_SLACK)).text);
	if (_grows_in_window(ledger, verdict))
		return cop_strdup(
			"ask for less, or wait until the window of a Share line turns");
	if (_shrinks_with_pool(verdict))
		return cop_strdup(
			"ask for less, or wait for nodes to return: that bound shrinks with the pool");
	if (verdict->max < 1)
		return cop_strdup("an admin has to change that line");
	return cop_format(
		"it is too large even alone: ask for at most %s=%s, or have an admin change that line",
		name,
		cop_format_amount(r, floor(verdict->max + COP_SLACK)).text);
}

/* No comment lowers the class that MaxPreemptions gives. */
static char *_for_guarantee(const cop_ledger_t *ledger, const cop_job_t *job,
			    const cop_verdict_t *verdict)
{
	int r = verdict->resource;
	double excess = verdict->used + verdict->need - verdict->max;
	char *first, *text;

	if (cop_above(verdict->need, verdict->max))
		first = _for_amount(ledger, verdict);
	else
		first = cop_format(
			"wait until the guaranteed jobs of %s give up %s=%s",
			verdict->queue->name,
			ledger->policy->resources.names[r],
			cop_format_amount(r, ceil(excess - COP_SLACK)).text);
	if (job->preemptions >= verdict->queue->conf->max_preemptions)
		return first;
	text = cop_format(
		"%s; or put class=normal in its comment, so that it may borrow and be preempted",
		first);
	free(first);
	return text;
}

extern char *cop_remedy_for_verdict(const cop_ledger_t *ledger,
				    const cop_job_t *job,
				    const cop_job_part_t *job_part,
				    const cop_verdict_t *verdict)
{
	switch (verdict->cause) {
	case COP_CAUSE_BARRED:
		return cop_format(
			"change its partition, size or time limit to what %s takes, or submit it anew",
			job_part->assoc->queue->name);
	case COP_CAUSE_DOWN:
		return cop_format("an admin has to set State=UP for %s",
				  verdict->queue->name);
	case COP_CAUSE_CLOSED:
	case COP_CAUSE_SPILL:
	case COP_CAUSE_DEDICATED:
		return _for_window(ledger, verdict);
	case COP_CAUSE_BORROW_TIME:
		return cop_format(
			"lower its time limit to %s, or wait until it fits the guarantee of %s",
			cop_format_duration(
				verdict->queue->conf->borrow_max_time)
				.text,
			verdict->queue->name);
	case COP_CAUSE_GUARANTEE:
		return _for_guarantee(ledger, job, verdict);
	case COP_CAUSE_RIVAL:
		return cop_format(
			"ask for less, or wait until %s has no more jobs waiting; no nodes are kept for it until then",
			verdict->queue->name);
	case COP_CAUSE_OWN_NODES:
		return cop_strdup(
			"wait for other nodes, or use a partition and a queue whose jobs can be preempted");
	case COP_CAUSE_NODES:
		return cop_strdup("wait for other nodes");
	case COP_CAUSE_LICENSE:
		return cop_strdup("wait until that job has started");
	default:
		return _for_amount(ledger, verdict);
	}
}

static char *_for_size(const cop_ledger_t *ledger,
		       const cop_job_part_t *job_part)
{
	const cop_partition_t *partition = job_part->assoc->partition;

	COP_EACH_BIT (r, job_part->tres->has & ~COP_BIT(COP_JOBS))
		if (job_part->tres->of[r] > partition->usable.of[r])
			return cop_format(
				"ask for less %s, or wait for nodes to return: those of %s that are up have too little",
				ledger->policy->resources.names[r],
				partition->name);
	return NULL;
}

static char *_for_claim(const cop_ledger_t *ledger,
			const cop_claimant_t *claimant)
{
	time_t due = claimant->since + ledger->policy->reclaim_after;

	if (claimant->claims && !claimant->claims->free_since)
		return cop_format(
			"wait: its room should be free by %s",
			cop_moment_text(claimant->claims->free_by).text);
	if (claimant->claims)
		return cop_strdup(
			"wait: it starts in the scheduler's next pass");
	if (claimant->obstacle)
		return cop_format(
			"wait for other jobs to end; its claim is tried again at %s",
			cop_moment_text(
				COP_MAX(claimant->next_try, ledger->now))
				.text);
	return cop_format(
		"wait: unless room comes free, it may preempt from %s",
		cop_moment_text(COP_MAX(due, ledger->now)).text);
}

extern char *cop_remedy_for_room(const cop_order_t *order, const cop_job_t *job,
				 const cop_job_part_t *job_part, bool preempts)
{
	unsigned rights = cop_order_rank(order, job, job_part)->rights;
	const cop_ledger_t *ledger = order->ledger;
	char *text = _for_size(ledger, job_part);

	if (text)
		return text;
	if (job->requeue_wait && job->ready)
		return cop_strdup(
			"wait: Slurm lets a requeued job start again after about two minutes");
	COP_EACH_HET_COMP (comp, job)
		if ((comp->state == COP_WAITING && !comp->ready) ||
		    job_part->stuck)
			return cop_strdup(
				"no queue's rule stops it; Slurm's reason has to clear");
	if (cop_job_is_stuck(job, job_part))
		return cop_strdup(
			"no queue's rule stops it, and no preemption would help: what it needs is down or reserved, or its deadline is too near");
	if (job_part->job_class == COP_CLASS_IDLE)
		return cop_strdup(
			"wait for room that no other job can use; an idle job preempts none");
	if (!preempts)
		return cop_strdup(
			"wait for other jobs to end; Coppice preempts none here");
	if (rights && !cop_job_rights(order, job) && !cop_job_claims(job))
		return cop_strdup(
			"wait for other jobs to end; another of its components has no claim on their room");
	if (rights == COP_RIGHT_IDLE && !cop_job_claims(job))
		return cop_strdup(
			"wait for other jobs to end; it may preempt only idle jobs, once that would give it room");
	if (job->claimant && (rights || job->claimant->claims))
		return _for_claim(ledger, job->claimant);
	if (rights)
		return _for_claim(ledger,
				  &(cop_claimant_t){ .since = ledger->now });
	if (!cop_fits_soft_limits(job_part->assoc, job_part->tres, NULL))
		return cop_strdup(
			"wait for other jobs to end; it would pass a soft limit, so it has no claim");
	return cop_strdup(
		"wait for other jobs to end; only a job that fits a guarantee has a claim on their room");
}
