/* safety.c - what coppice why says of a job's class, standing and team */
#include "src/common/report/safety.h"

#include <stdlib.h>

#include "src/common/admit/class.h"
#include "src/common/limits/reason.h"
#include "src/common/order/turns.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

static bool _borrows(const cop_job_part_t *job_part)
{
	const cop_share_t *share = job_part->assoc->share;

	COP_EACH_BIT (r, cop_share_judged(share, job_part->charge))
		if (cop_above(cop_usage_standing(&share->usage, r, NULL),
			      share->of[r].guaranteed))
			return true;
	return false;
}

static bool _is_above_part(const cop_job_part_t *job_part)
{
	const cop_queue_assoc_t *assoc = job_part->assoc;

	return assoc->queue->conf->user_share == COP_USER_SHARE_RECLAIM &&
	       cop_member_is_above(
		       assoc->member,
		       cop_share_judged(assoc->share, job_part->charge), NULL);
}

static bool _is_outranked(const cop_ledger_t *ledger, const cop_queue_t *queue)
{
	if (!queue->within)
		return false;
	COP_EACH (const cop_queue_t, other, &ledger->declared)
		if (other->within == queue->within &&
		    !cop_queue_conf_is_parent(other->conf) &&
		    other->conf->priority > queue->conf->priority)
			return true;
	return false;
}

/* RET why nothing preempts the job, or NULL */
static const char *_shield_text(const cop_job_t *job, bool preempts)
{
	const cop_queue_t *queue = job->parts->assoc->queue;

	if (job->queue_gone || !queue->parent)
		return "it has no queue in the present policy, and is not preempted";
	if (queue->conf->disable_preemption)
		return "its queue is protected, so it is never preempted";
	if (!preempts)
		return "Coppice preempts no job here";
	if (job->parts->job_class == COP_CLASS_GUARANTEED)
		return "it is of the class guaranteed, so it is never preempted";
	return NULL;
}

static const char *_threat_text(const cop_ledger_t *ledger,
				const cop_job_t *job)
{
	const cop_job_part_t *job_part = job->parts;
	bool pooled = job->alloc->on[COP_SHARED];

	if (job->standing == COP_STANDING_IDLE)
		return "any other job that lacks room may preempt it";
	if (job->alloc->on[COP_FOREIGN])
		return "it runs on another queue's own nodes, and may be preempted";
	if (pooled && cop_queue_assoc_over_soft(job_part->assoc,
						job_part->tres->has, NULL))
		return "its owner is over a soft limit, so it may be preempted";
	if (job->standing != COP_STANDING_GUARANTEED && _borrows(job_part))
		return "its queue is above its guarantee, so it may be preempted";
	if (pooled && _is_above_part(job_part))
		return "its user is above an equal part of the queue, so a teammate may preempt it";
	if (_is_outranked(ledger, job_part->assoc->queue))
		return "a job of its team with a higher Priority may preempt it";
	return NULL;
}

static const char *_safe_text(const cop_job_t *job)
{
	if (!job->alloc->on[COP_SHARED])
		return "it runs on its queue's own nodes, and is not preempted there";
	if (job->standing == COP_STANDING_BORROWED)
		return "its queue is within its guarantee, but jobs of the class guaranteed come first there";
	if (_borrows(job->parts))
		return "its queue borrows, but it is preempted only if no borrowed jobs would do";
	return "its queue is within its guarantee";
}

static bool _has_had_enough(const cop_job_t *job,
			    const cop_job_part_t *job_part)
{
	return cop_class_is_earned(job, job_part->kept_idle,
				   job_part->home->queue);
}

/* RET why the job lacks the class that it is given */
static const char *_hindrance(const cop_job_t *job,
			      const cop_job_part_t *job_part, cop_class_t given)
{
	const cop_queue_assoc_t *home = job_part->home;

	if (!home->queue->parent)
		return "it has no queue";
	if (given == COP_CLASS_IDLE && home->queue->conf->disable_preemption)
		return "its queue is protected";
	if (given == COP_CLASS_IDLE && home->partition->no_preemption)
		return "its partition has PreemptMode=OFF";
	if (given == COP_CLASS_GUARANTEED &&
	    !cop_class_could_fit(home->share, job_part->charge))
		return "it could never fit its queue's guarantee";
	if (job->next_comp)
		return "its components together cannot have that class";
	return job->alloc ? "it keeps the class with which it started" :
			    "it keeps its class while it has a claim";
}

/* Takes source, which says what gives the job that class. */
static void _write_origin(const cop_job_t *job, const cop_job_part_t *job_part,
			  cop_class_t given, char *source, json_object *to)
{
	if (job_part->job_class == given)
		cop_json_text(to, "rule", source);
	else
		cop_json_take(to, "rule",
			      cop_format("%s, but %s", source,
					 _hindrance(job, job_part, given)));
	free(source);
}

static json_object *_add_origin(json_object *partition, const char *how)
{
	json_object *to = cop_json_object(partition, "class_by");

	cop_json_text(to, "how", how);
	return to;
}

static void _write_line(const cop_job_t *job, const cop_job_part_t *job_part,
			const cop_class_conf_t *line, bool asks_for_more,
			json_object *partition)
{
	json_object *to = _add_origin(partition, "line");
	char *source = cop_format(
		"%sa Class line makes it %s",
		asks_for_more ? "its --comment may only lower the class: " : "",
		cop_class_word(line->job_class));

	cop_json_line(to, line->match.origin);
	_write_origin(job, job_part, line->job_class,
		      cop_cite(source, line->match.origin), to);
}

static void _write_class_by(const cop_ledger_t *ledger, const cop_job_t *job,
			    const cop_job_part_t *job_part,
			    const cop_submission_t *submission,
			    json_object *partition)
{
	const cop_queue_assoc_t *home = job_part->home;
	const cop_class_conf_t *line = cop_class_find_line(
		ledger->policy, home->queue, submission, home->partition->name);
	cop_class_t asked = COP_CLASS_NORMAL;
	bool asks = cop_comment_class(submission->comment, &asked);

	if (_has_had_enough(job, job_part))
		_write_origin(job, job_part, COP_CLASS_GUARANTEED,
			      cop_strdup("it has reached MaxPreemptions"),
			      _add_origin(partition, "preemptions"));
	else if (line && !(asks && asked < line->job_class))
		_write_line(job, job_part, line,
			    asks && asked > line->job_class, partition);
	else if (asks)
		_write_origin(job, job_part, asked,
			      cop_format("its --comment asks for class=%s",
					 cop_class_word(asked)),
			      _add_origin(partition, "comment"));
	else if (job_part->job_class != COP_CLASS_NORMAL)
		cop_json_text(_add_origin(partition, "earlier"), "rule",
			      _hindrance(job, job_part, COP_CLASS_NORMAL));
}

extern void cop_safety_write(const cop_job_t *job, json_object *entry)
{
	int64_t most = job->parts->home->queue->conf->max_preemptions;

	cop_json_text(entry, "class", cop_class_word(job->parts->job_class));
	cop_json_text(entry, "standing", cop_standing_word(job->standing));
	cop_json_number(entry, "preemptions", job->preemptions);
	if (most != COP_UNLIMITED)
		cop_json_number(entry, "max_preemptions", most);
	if (job->checkpoint)
		cop_json_number(entry, "checkpoint", job->checkpoint);
}

extern const char *cop_safety_text(const cop_ledger_t *ledger,
				   const cop_job_t *job, bool preempts)
{
	const char *text;

	if (job->leaving)
		return "it is being preempted";
	if (job->suspension)
		return "it was suspended for another job, loses no work, and resumes when its CPUs are free";
	if ((text = _shield_text(job, preempts)) ||
	    (text = _threat_text(ledger, job)))
		return text;
	return _safe_text(job);
}

extern void cop_safety_write_origins(const cop_ledger_t *ledger,
				     const cop_job_t *job,
				     const cop_submission_t *submission,
				     json_object *entry)
{
	json_object *partitions = cop_json_get(entry, "partitions");

	for (size_t i = 0; i < job->part_count; i++)
		_write_class_by(ledger, job, &job->parts[i], submission,
				cop_json_at(partitions, i));
}
