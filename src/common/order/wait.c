/* wait.c - what a job waits for, where that is not just room */
#include "src/common/order/wait.h"

#include <stdlib.h>

#include "src/common/admit/class.h"
#include "src/common/limits/reason.h"
#include "src/common/order/rivals.h"
#include "src/common/util/memory.h"

/* Replaces verdict if the job would be refused even on an empty cluster. */
static void _check_size(const cop_job_t *job, const cop_job_part_t *job_part,
			cop_verdict_t *verdict)
{
	cop_tres_t tres = *job_part->tres;
	cop_verdict_t alone = { 0 };

	/* A peer queue may take it under other rules. */
	if (job_part->home->queue->pullers.count)
		return;
	COP_EACH_HET_COMP (comp, job)
		if (comp != job && comp->part_count == 1 &&
		    comp->parts->assoc == job_part->assoc)
			cop_tres_add(&tres, comp->parts->tres, 1);
	verdict->never =
		verdict->cause == COP_CAUSE_GUARANTEE &&
		!cop_class_could_fit(job_part->assoc->share, job_part->charge);
	if (cop_limits_could_pass(job_part->assoc, &tres, &alone) ||
	    (job->reserved && alone.cause == COP_CAUSE_CEILING))
		return;
	*verdict = alone;
	verdict->never = true;
}

static bool _same_rule(const cop_verdict_t *a, const cop_verdict_t *b)
{
	return a->cause == b->cause && a->queue == b->queue &&
	       a->window == b->window && a->usage == b->usage &&
	       a->resource == b->resource && a->max == b->max;
}

/* A rule that may yet let the job start comes first, and gives the word. */
static bool _is_final(const cop_verdict_t *verdict)
{
	return verdict->never || verdict->cause == COP_CAUSE_BARRED;
}

static void _add(cop_wait_t *wait, const cop_job_part_t *job_part,
		 const cop_verdict_t *verdict)
{
	size_t at = wait->count;

	if (at && !_same_rule(&wait->in[0].verdict, verdict))
		wait->one_rule = false;
	if (at == COP_WAIT_PARTITIONS) {
		wait->more++;
		if (_is_final(verdict) || !_is_final(&wait->in[0].verdict))
			return;
		at--;
	} else {
		wait->count++;
	}
	if (at && _is_final(&wait->in[0].verdict) && !_is_final(verdict)) {
		wait->in[at] = wait->in[0];
		at = 0;
	}
	wait->in[at].partition = job_part->assoc->partition;
	wait->in[at].verdict = *verdict;
}

/* Takes text and more. RET a new string */
static char *_append(char *text, char *more)
{
	char *longer = cop_format("%s%s", text, more);

	free(text);
	free(more);
	return longer;
}

static char *_rule_text(const cop_ledger_t *ledger,
			const cop_verdict_t *verdict)
{
	const cop_queue_t *queue = verdict->queue;

	if (verdict->cause == COP_CAUSE_RIVAL)
		return cop_format(
			"it needs room that %s is guaranteed and has jobs waiting for",
			queue->name);
	if (verdict->cause == COP_CAUSE_OWN_NODES)
		return cop_format(
			"the OwnNodes of %s take only jobs that can be preempted",
			queue->name);
	if (verdict->cause == COP_CAUSE_NODES)
		return cop_format("the Nodes of %s take no other queue's jobs",
				  queue->name);
	return cop_verdict_rule(ledger, verdict);
}

static char *_text_by_partition(const cop_ledger_t *ledger,
				const cop_wait_t *wait)
{
	char *text = cop_strdup("");

	for (size_t i = 0; i < wait->count; i++) {
		text = _append(text,
			       cop_wait_rule(ledger, &wait->in[i].verdict));
		text = _append(text,
			       cop_format(" in partition %s%s",
					  wait->in[i].partition->name,
					  i + 1 < wait->count ? "; " : ""));
	}
	if (wait->more)
		text = _append(text, cop_format("; other rules in %zu more",
						wait->more));
	return text;
}

extern bool cop_wait_of_job_part(const cop_order_t *order, cop_job_t *job,
				 cop_job_part_t *job_part,
				 cop_verdict_t *verdict)
{
	if (!cop_limits_check_part(order->ledger, job, job_part, verdict)) {
		_check_size(job, job_part, verdict);
		return true;
	}
	*verdict = (cop_verdict_t){ 0 };
	if (cop_order_rank(order, job, job_part)->crowded_out &&
	    (verdict->queue = cop_rivals_find(order, job, job_part)))
		verdict->cause = COP_CAUSE_RIVAL;
	else if ((verdict->queue = job_part->kept_off_by))
		verdict->cause = job_part->kept_off_own ? COP_CAUSE_OWN_NODES :
							  COP_CAUSE_NODES;
	return verdict->cause;
}

extern const cop_verdict_t *cop_wait_of_job(const cop_order_t *order,
					    cop_job_t *job, cop_wait_t *wait)
{
	bool too_large = false;

	*wait = (cop_wait_t){ .one_rule = true };
	for (size_t i = 0; i < job->part_count; i++) {
		cop_verdict_t verdict;

		if (!cop_wait_of_job_part(order, job, &job->parts[i],
					  &verdict)) {
			*wait = (cop_wait_t){ 0 };
			break;
		}
		too_large |= verdict.never;
		_add(wait, &job->parts[i], &verdict);
	}
	wait->never = too_large && _is_final(&wait->in[0].verdict);
	return &wait->in[0].verdict;
}

extern const char *cop_wait_word(const cop_verdict_t *verdict)
{
	if (verdict->cause == COP_CAUSE_RIVAL)
		return "QueueMaxCapacity";
	if (verdict->cause == COP_CAUSE_OWN_NODES ||
	    verdict->cause == COP_CAUSE_NODES)
		return "QueueLimit";
	return cop_verdict_word(verdict);
}

extern char *cop_wait_rule(const cop_ledger_t *ledger,
			   const cop_verdict_t *verdict)
{
	return cop_cite(_rule_text(ledger, verdict),
			cop_verdict_origin(verdict));
}

extern char *cop_wait_text(const cop_ledger_t *ledger, const cop_wait_t *wait)
{
	const cop_verdict_t *verdict = &wait->in[0].verdict;
	char *text = wait->one_rule ? _rule_text(ledger, verdict) :
				      _text_by_partition(ledger, wait);

	if (wait->never)
		text = _append(text, cop_strdup(" and so it can never start"));
	return cop_cite(text, wait->one_rule ? cop_verdict_origin(verdict) :
					       (cop_origin_t){ 0 });
}

extern uint32_t cop_wait_digest(const cop_wait_t *wait)
{
	uint32_t digest = 4 * wait->more + 2 * wait->one_rule + wait->never;

	for (size_t i = 0; i < wait->count; i++)
		digest = digest * 31 + (uintptr_t) wait->in[i].partition +
			 cop_verdict_digest(&wait->in[i].verdict);
	return digest ? digest : 1;
}
