/* rules.c - whether one queue takes one job */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/common/admit/class.h"
#include "src/common/conf/format.h"
#include "src/common/limits/reason.h"
#include "src/common/share/share.h"
#include "src/common/util/text.h"

static bool _has_any(const cop_names_t *names, const cop_vec_t *candidates)
{
	if (names->any)
		return true;
	COP_EACH (const char, name, candidates)
		if (cop_names_has(names, name))
			return true;
	return false;
}

static bool _matches(const cop_queue_t *queue,
		     const cop_submission_t *submission,
		     const cop_part_desc_t *part_desc)
{
	COP_EACH (const cop_match_t, match, &queue->conf->matches)
		if (cop_match_test(match, submission,
				   part_desc->partition->name) ==
		    COP_MATCH_KEYS)
			return true;
	return false;
}

static char *_check_lists(const cop_queue_conf_t *conf,
			  const cop_submission_t *submission)
{
	bool listed = false, allowed = false;

	for (int key = 0; key < COP_ENTITIES; key++) {
		if (_has_any(&conf->deny[key], &submission->keys[key]))
			return cop_format(
				"Deny%s of queue %s keeps user %s out",
				cop_key_words[key], conf->name,
				submission->names[COP_USER]);
		listed |= cop_names_given(&conf->allow[key]);
		allowed |= _has_any(&conf->allow[key], &submission->keys[key]);
	}
	if (allowed || !listed)
		return NULL;
	return cop_format(
		"no Allow list of queue %s has user %s, nor the job's groups or account",
		conf->name, submission->names[COP_USER]);
}

static char *_size_text(const cop_ledger_t *ledger,
			const cop_queue_conf_t *conf, int resource,
			double amount, bool large)
{
	const char *name = ledger->policy->resources.names[resource];
	const cop_amounts_t *bound =
		large ? &conf->max_per_job : &conf->min_per_job;

	return cop_format(
		"the job has %s=%s, and queue %s has %s=%s=%s", name,
		cop_format_amount(resource, amount).text, conf->name,
		large ? "MaxPerJob" : "MinPerJob", name,
		cop_format_amount(resource, bound->values[resource]).text);
}

static char *_check_bounds(const cop_ledger_t *ledger,
			   const cop_queue_conf_t *conf, const cop_tres_t *tres)
{
	COP_EACH_BIT (r, conf->max_per_job.named)
		if (cop_above(tres->of[r], conf->max_per_job.values[r]))
			return _size_text(ledger, conf, r, tres->of[r], true);
	COP_EACH_BIT (r, conf->min_per_job.named)
		if (cop_above(conf->min_per_job.values[r], tres->of[r]))
			return _size_text(ledger, conf, r, tres->of[r], false);
	return NULL;
}

static char *_check_time(const cop_queue_conf_t *conf, int64_t time)
{
	bool late = time > conf->max_time;

	if (!late && time >= conf->min_time)
		return NULL;
	return cop_format(
		"the job's time limit is %s, and queue %s has %s=%s",
		cop_format_duration(time).text, conf->name,
		late ? "MaxTime" : "MinTime",
		cop_format_duration(late ? conf->max_time : conf->min_time)
			.text);
}

static char *_check_state(const cop_queue_t *queue)
{
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		if (up->state == COP_STATE_DRAIN ||
		    up->state == COP_STATE_INACTIVE)
			return cop_cite(
				cop_format("queue %s accepts no jobs: State=%s",
					   up->name,
					   cop_state_words[up->state]),
				up->origin);
	}
	return NULL;
}

static char *_check_leaf_room(const cop_queue_t *leaf,
			      const cop_submission_t *submission)
{
	if (!leaf->automatic || !leaf->conf->refuse_when_full)
		return NULL;
	for (size_t i = 0; i < submission->part_count; i++) {
		const cop_part_desc_t *part_desc = &submission->part_descs[i];
		const cop_share_t *share =
			cop_queue_share(leaf, part_desc->partition->pool);

		if (!part_desc->barred &&
		    (share->jobs || cop_leaf_has_room(share)))
			return NULL;
	}
	return cop_cite(
		cop_format(
			"queue %s has no guarantee left for %s: LeafWhenFull=Refuse",
			leaf->parent->name, leaf->name),
		leaf->conf->origin);
}

static char *_limit_text(const cop_ledger_t *ledger, const cop_bound_t *bound,
			 int r, double need)
{
	char *who = cop_bound_who(bound);
	char *text = cop_format(
		"Limit=%s allows %s %s=%s, of which %s is taken; this adds %s",
		cop_limit_words[bound->limit->kind], who,
		ledger->policy->resources.names[r],
		cop_format_amount(r, cop_bound_max(bound, r)).text,
		cop_format_amount(r, bound->limit_usage->usage.of[r][COP_USED])
			.text,
		cop_format_amount(r, need).text);

	free(who);
	return cop_cite(text, bound->limit->origin);
}

/* RET what a job that is being changed already has under a bound */
static double _had(const cop_job_t *self, const cop_bound_t *bound, int r)
{
	for (size_t i = 0; self && i < self->part_count; i++) {
		const cop_job_part_t *job_part = &self->parts[i];

		COP_EACH (const cop_limit_usage_t, limit_usage,
			  &job_part->home->limit_usages[bound->limit->kind])
			if (limit_usage == bound->limit_usage &&
			    (!i || !job_part->barred))
				return job_part->tres->of[r] * self->tasks;
	}
	return 0;
}

static char *_check_kind(const cop_ledger_t *ledger,
			 const cop_queue_assoc_t *assoc, cop_limit_kind_t kind,
			 const cop_tres_t *tres,
			 const cop_submission_t *submission, bool on_empty)
{
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[kind]) {
		COP_EACH_BIT (r, bound->resources & tres->has) {
			double used = bound->limit_usage->usage.of[r][COP_USED];
			double whole = tres->of[r] * submission->tasks;
			double need = whole - _had(submission->self, bound, r);
			double max = cop_bound_max(bound, r);

			/* A limit of 0 is a stop, and a pool may grow. */
			if (on_empty && (max <= 0 || bound->pool))
				continue;
			if (need > 0 &&
			    cop_above(on_empty ? whole : used + need, max))
				return _limit_text(ledger, bound, r, need);
		}
	}
	return NULL;
}

/* IN on_empty - report only a limit that the job exceeds all by itself */
static char *_check_limits(cop_ledger_t *ledger, cop_queue_t *queue,
			   const cop_submission_t *submission, bool on_empty)
{
	bool started = submission->self && submission->self->started;
	char *refusal = NULL;

	for (size_t i = 0; i < submission->part_count && !refusal; i++) {
		const cop_part_desc_t *part_desc = &submission->part_descs[i];
		const cop_queue_assoc_t *assoc;

		if (part_desc->barred)
			continue;
		assoc = cop_queue_assoc_get(ledger, queue, part_desc->partition,
					    submission->names);
		refusal = _check_kind(ledger, assoc, COP_LIMIT_SUBMITTED,
				      &part_desc->tres, submission, on_empty);
		if (!refusal && !started)
			refusal = _check_kind(ledger, assoc, COP_LIMIT_PENDING,
					      &part_desc->tres, submission,
					      on_empty);
	}
	return refusal;
}

static bool _waits_in(const cop_job_t *job, const cop_queue_t *queue)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (job->parts[i].home->queue == queue)
			return true;
	return false;
}

extern void cop_admit_keep(const cop_queue_t *queue,
			   cop_submission_t *submission)
{
	cop_part_desc_t *part_descs = submission->part_descs;
	bool any = false;

	if (submission->part_count == 1)
		return;
	for (size_t i = 0; !any && i < submission->part_count; i++)
		any = !part_descs[i].barred &&
		      _matches(queue, submission, &part_descs[i]);
	for (size_t i = 0; any && i < submission->part_count; i++)
		part_descs[i].barred |=
			!_matches(queue, submission, &part_descs[i]);
}

extern char *cop_admit_access(const cop_queue_t *queue,
			      const cop_submission_t *submission)
{
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		char *refusal = _check_lists(up, submission);

		if (refusal)
			return cop_cite(refusal, up->origin);
	}
	return NULL;
}

extern char *cop_admit_size(const cop_ledger_t *ledger,
			    const cop_queue_t *queue, const cop_tres_t *tres,
			    uint32_t time_limit)
{
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		char *refusal = _check_bounds(ledger, up, tres);

		if (refusal)
			return cop_cite(refusal, up->origin);
	}
	return cop_admit_time(queue, time_limit);
}

extern char *cop_admit_time(const cop_queue_t *queue, uint32_t time_limit)
{
	int64_t time =
		time_limit == COP_NO_TIME_LIMIT ? COP_UNLIMITED : time_limit;

	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		char *refusal = _check_time(up, time);

		if (refusal)
			return cop_cite(refusal, up->origin);
	}
	return NULL;
}

extern char *cop_admit_entry(cop_ledger_t *ledger, cop_queue_t *queue,
			     const cop_submission_t *submission,
			     cop_refusal_t *kind)
{
	const cop_job_t *self = submission->self;
	bool holds_jobs = cop_queue_holds_jobs(queue);
	char *refusal = NULL, *for_good;

	if (submission->accepted)
		return NULL;
	*kind = COP_REFUSED_SIZE;
	if (holds_jobs &&
	    (refusal = cop_class_admit(ledger, queue, submission)))
		return refusal;
	if (!self || (holds_jobs && !_waits_in(self, queue))) {
		*kind = COP_REFUSED_STATE;
		if ((refusal = _check_state(queue)))
			return refusal;
		refusal = _check_leaf_room(queue, submission);
	}
	*kind = COP_REFUSED_FULL;
	if (!refusal && holds_jobs)
		refusal = _check_limits(ledger, queue, submission, false);
	if (!refusal ||
	    !(for_good = _check_limits(ledger, queue, submission, true)))
		return refusal;
	*kind = COP_REFUSED_SIZE;
	free(refusal);
	return for_good;
}

extern cop_key_t cop_match_test(const cop_match_t *match,
				const cop_submission_t *submission,
				const char *partition)
{
	const cop_names_t *partitions = &match->keys[COP_PARTITION];

	for (cop_key_t key = 0; key < COP_PARTITION; key++)
		if (cop_names_given(&match->keys[key]) &&
		    !_has_any(&match->keys[key], &submission->keys[key]))
			return key;
	if (cop_names_given(partitions) &&
	    !cop_names_has(partitions, partition))
		return COP_PARTITION;
	return COP_MATCH_KEYS;
}

extern char *cop_comment_value(const char *comment, const char *key)
{
	static const char breaks[] = COP_BLANKS ",;";

	while (comment && *(comment += strspn(comment, breaks))) {
		int length = strcspn(comment, breaks), skip = strlen(key);

		if (!strncasecmp(comment, key, skip))
			return cop_format("%.*s", length - skip,
					  comment + skip);
		comment += length;
	}
	return NULL;
}
