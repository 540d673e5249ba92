/* class.c - a job's class, and what else its --comment says of its safety */
#include "src/common/admit/class.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"
#include "src/common/ledger/node_share.h"
#include "src/common/limits/reason.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

#define CLASS "class="
#define CHECKPOINT "checkpoint="

static bool _is_within(const cop_queue_conf_t *queue,
		       const cop_queue_conf_t *top)
{
	while (queue->depth > top->depth)
		queue = queue->parent;
	return queue == top;
}

/* Sets job_class, insists and kept_idle. */
static void _give(const cop_policy_t *policy, const cop_queue_t *queue,
		  const cop_submission_t *submission, cop_part_desc_t *desc)
{
	const cop_class_conf_t *line = cop_class_find_line(
		policy, queue, submission, desc->partition->name);
	cop_class_t asked;
	bool asks = cop_comment_class(submission->comment, &asked);

	desc->job_class = line ? line->job_class : COP_CLASS_NORMAL;
	desc->kept_idle = desc->job_class == COP_CLASS_IDLE;
	if (asks && (!line || asked < desc->job_class))
		desc->job_class = asked;
	desc->insists = asks && desc->job_class == COP_CLASS_GUARANTEED;
}

/* RET what the queue's OwnNodes in that pool have, or NULL */
static const cop_tres_t *_owned(const cop_share_t *share)
{
	const cop_queue_t *owner = share->queue->owner;

	return owner && cop_queue_share(owner, share->pool)->has_own_nodes ?
		       owner->own_total :
		       NULL;
}

static double _most(const cop_share_t *share, int resource)
{
	const cop_tres_t *owned = _owned(share);

	return cop_share_top_guarantee(share, resource) +
	       (owned ? owned->of[resource] : 0);
}

/* RET a resource of which the job needs more than it could have, or -1 */
static int _find_excess(const cop_share_t *share, const cop_tres_t *charge)
{
	cop_mask_t judged = cop_share_judged(share, charge);

	/* A pool whose nodes are all owned shares nothing out. */
	if (!judged && !_owned(share))
		return COP_CPU;
	COP_EACH_BIT (r, judged ? judged : COP_BIT(COP_CPU))
		if (cop_above(charge->of[r], _most(share, r)))
			return r;
	return -1;
}

static char *_excess_text(const cop_ledger_t *ledger, const cop_share_t *share,
			  const cop_tres_t *charge)
{
	int r = _find_excess(share, charge);
	const char *name = ledger->policy->resources.names[r];

	return cop_cite(
		cop_format(
			"a job of the class guaranteed must fit its queue's guarantee: this needs %s=%s, and %s is guaranteed %s=%s in %s",
			name, cop_format_amount(r, charge->of[r]).text,
			share->queue->name, name,
			cop_format_amount(r, _most(share, r)).text,
			share->pool->name),
		share->queue->conf->origin);
}

/*
 * A job that did not ask for the class does not wait for a Share window that
 * lies ahead. RET whether it would fit as things are, with all nodes up
 */
static bool _could_fit_now(const cop_share_t *share, const cop_tres_t *charge)
{
	const cop_tres_t *owned = _owned(share);

	COP_EACH_BIT (r, cop_share_judged(share, charge))
		if (cop_above(charge->of[r] - (owned ? owned->of[r] : 0),
			      cop_share_whole_guarantee(share, r)))
			return false;
	return cop_class_could_fit(share, charge);
}

/* The components that must run in one pool have to fit there together. */
static bool _whole_job_could_fit(const cop_job_t *job,
				 const cop_job_part_t *job_part)
{
	const cop_share_t *share = job_part->home->share;
	cop_tres_t charge;

	if (!job->next_comp)
		return !job_part->outgrown &&
		       _could_fit_now(share, job_part->charge);
	charge = *job_part->charge;
	COP_EACH_HET_COMP (comp, job)
		if (comp != job && comp->part_count == 1 &&
		    comp->parts->home->share == share)
			cop_tres_add(&charge, comp->parts->charge, 1);
	return _could_fit_now(share, &charge);
}

/*
 * Only a selection shows a job's real size, as with --exclusive=user. A job
 * that did not ask for the class must not wait for ever because of it. One that
 * is too large even at its least, as while OwnNodes are down, may fit later.
 */
static void _note_real_size(const cop_job_t *job, cop_job_part_t *job_part)
{
	const cop_verdict_t *over = job->over_limit;

	if (over && over->cause == COP_CAUSE_GUARANTEE &&
	    over->assoc == job_part->home &&
	    _could_fit_now(over->assoc->share, job_part->charge) &&
	    cop_above(over->need, _most(over->assoc->share, over->resource)))
		job_part->outgrown = true;
}

/* A job that cannot be preempted must count as its queue's use. */
static bool _may_be_idle(const cop_queue_t *queue,
			 const cop_partition_t *partition)
{
	return queue->parent && !queue->conf->disable_preemption &&
	       !partition->no_preemption;
}

/* RET the class of one component, were it a job of its own */
static cop_class_t _class_alone(const cop_job_t *job,
				const cop_job_part_t *job_part)
{
	const cop_queue_assoc_t *home = job_part->home;
	cop_class_t given = (cop_class_t) job_part->given_class;

	if (!home->queue->parent)
		return COP_CLASS_NORMAL;
	if (job_part->insists ||
	    ((given == COP_CLASS_GUARANTEED ||
	      cop_class_is_earned(job, job_part->kept_idle, home->queue)) &&
	     _whole_job_could_fit(job, job_part)))
		return COP_CLASS_GUARANTEED;
	if (given == COP_CLASS_IDLE &&
	    _may_be_idle(home->queue, home->partition))
		return COP_CLASS_IDLE;
	return COP_CLASS_NORMAL;
}

/*
 * A heterogeneous job goes whole. So it is guaranteed or idle only if each
 * component is, wherever that runs: one CPU must neither shield the rest nor
 * hide it from its queue's use.
 */
static cop_class_t _class_of_whole(const cop_job_t *job)
{
	cop_class_t lowest = COP_CLASS_GUARANTEED, highest = COP_CLASS_IDLE;

	COP_EACH_HET_COMP (comp, job) {
		for (size_t i = 0; i < comp->part_count; i++) {
			const cop_job_part_t *job_part = &comp->parts[i];
			cop_class_t its = comp->alloc ?
						  job_part->job_class :
						  _class_alone(comp, job_part);

			if (i && job_part->barred)
				break;
			lowest = COP_MIN(lowest, its);
			highest = COP_MAX(highest, its);
		}
	}
	return lowest == highest ? lowest : COP_CLASS_NORMAL;
}

/* A claim is charged by its job's class, which so stays until the claim ends.
 */
static void _set_class(cop_ledger_t *ledger, cop_job_t *job,
		       cop_job_part_t *job_part, cop_class_t job_class)
{
	if (job_part->job_class == job_class || job->alloc ||
	    cop_job_claims(job))
		return;
	job_part->job_class = (int16_t) job_class;
	cop_limits_note_over(ledger, job, NULL);
	cop_job_touch(ledger, job);
}

extern const cop_class_conf_t *
cop_class_find_line(const cop_policy_t *policy, const cop_queue_t *queue,
		    const cop_submission_t *submission, const char *partition)
{
	COP_EACH (const cop_class_conf_t, line, &policy->classes)
		if (_is_within(queue->conf, line->match.queue) &&
		    cop_match_test(&line->match, submission, partition) ==
			    COP_MATCH_KEYS)
			return line;
	return NULL;
}

extern bool cop_comment_class(const char *comment, cop_class_t *job_class)
{
	char *word = cop_comment_value(comment, CLASS);
	bool named = word && cop_class_parse(word, job_class);

	free(word);
	return named;
}

extern uint32_t cop_comment_checkpoint(const char *comment)
{
	char *word = cop_comment_value(comment, CHECKPOINT);
	int64_t seconds = 0;

	if (word && cop_value_duration(word, &seconds, NULL) < 0)
		seconds = 0;
	free(word);
	return COP_MIN(seconds, UINT32_MAX);
}

extern char *cop_comment_doubt(const char *comment)
{
	char *class_word = cop_comment_value(comment, CLASS);
	char *interval = cop_comment_value(comment, CHECKPOINT);
	char *text = NULL;
	cop_class_t job_class;

	if (class_word && !cop_class_parse(class_word, &job_class))
		text = cop_format(
			"class=%.64s in the comment is ignored: the classes are guaranteed, normal and idle",
			class_word);
	else if (interval && !cop_comment_checkpoint(comment))
		text = cop_format(
			"checkpoint=%.64s in the comment is ignored: it takes a time such as 00:30:00",
			interval);
	free(class_word);
	free(interval);
	return text ? cop_cite(text, (cop_origin_t){ 0 }) : NULL;
}

extern void cop_class_give(const cop_policy_t *policy, const cop_queue_t *queue,
			   const cop_submission_t *submission)
{
	for (size_t i = 0; i < submission->part_count; i++) {
		cop_part_desc_t *desc = &submission->part_descs[i];

		_give(policy, cop_part_desc_queue(desc, queue), submission,
		      desc);
	}
}

extern char *cop_class_admit(cop_ledger_t *ledger, cop_queue_t *queue,
			     const cop_submission_t *submission)
{
	char *refusal = NULL;

	for (size_t i = 0; i < submission->part_count; i++) {
		const cop_part_desc_t *desc = &submission->part_descs[i];
		const cop_share_t *share =
			cop_queue_share(queue, desc->partition->pool);
		cop_part_desc_t given = *desc;
		const cop_tres_t *charge;
		cop_tres_t tres, scratch;

		if (desc->barred)
			continue;
		free(refusal);
		_give(ledger->policy, queue, submission, &given);
		if (submission->has_reservation || !given.insists)
			return NULL;
		tres = desc->tres;
		if (submission->earlier_queue &&
		    !strcmp(submission->earlier_queue, queue->name))
			cop_tres_add(&tres, submission->earlier_tres, 1);
		charge = cop_least_charge(desc->partition, &tres, &scratch);
		if (cop_class_could_fit(share, charge))
			return NULL;
		refusal = _excess_text(ledger, share, charge);
	}
	return refusal;
}

extern bool cop_class_is_earned(const cop_job_t *job, bool kept_idle,
				const cop_queue_t *queue)
{
	return !kept_idle && job->preemptions >= queue->conf->max_preemptions;
}

extern bool cop_class_could_fit(const cop_share_t *share,
				const cop_tres_t *charge)
{
	return _find_excess(share, charge) < 0;
}

extern void cop_class_adopt(cop_ledger_t *ledger, const cop_queue_t *queue,
			    cop_part_desc_t *part_desc)
{
	const cop_share_t *share =
		cop_queue_share(queue, part_desc->partition->pool);
	cop_tres_t scratch;

	if (part_desc->job_class != COP_CLASS_GUARANTEED)
		return;
	cop_shares_divide(ledger);
	if (!queue->parent ||
	    !cop_class_could_fit(share,
				 cop_least_charge(part_desc->partition,
						  &part_desc->tres, &scratch)))
		part_desc->job_class = COP_CLASS_NORMAL;
}

extern void cop_class_keep(const cop_queue_t *queue, cop_part_desc_t *part_desc)
{
	if (part_desc->job_class == COP_CLASS_IDLE &&
	    !_may_be_idle(queue, part_desc->partition))
		part_desc->job_class = COP_CLASS_NORMAL;
}

extern void cop_class_settle(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_class_t of_whole;

	if (!job->next_comp) {
		for (size_t i = 0; i < job->part_count; i++) {
			_note_real_size(job, &job->parts[i]);
			_set_class(ledger, job, &job->parts[i],
				   _class_alone(job, &job->parts[i]));
		}
		return;
	}
	of_whole = _class_of_whole(job);
	COP_EACH_HET_COMP (comp, job)
		for (size_t i = 0; i < comp->part_count; i++)
			_set_class(ledger, comp, &comp->parts[i], of_whole);
}
