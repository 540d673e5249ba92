/* rules.c - whether one queue takes one job */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/common/admit/admit.h"
#include "src/common/conf/format.h"
#include "src/common/gate/reason.h"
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

static bool _matches(const cop_queue_t *queue, const cop_applicant_t *applicant,
		     const cop_option_t *option)
{
	COP_EACH (const cop_match_t, match, &queue->conf->matches)
		if (cop_match_test(match, applicant, option->partition->name) ==
		    COP_MATCH_KEYS)
			return true;
	return false;
}

static char *_check_lists(const cop_queue_conf_t *conf,
			  const cop_applicant_t *applicant)
{
	bool listed = false, allowed = false;

	for (int key = 0; key < COP_ENTITIES; key++) {
		if (_has_any(&conf->deny[key], &applicant->keys[key]))
			return cop_format(
				"Deny%s of queue %s keeps user %s out",
				cop_key_words[key], conf->name,
				applicant->names[COP_USER]);
		listed |= cop_names_given(&conf->allow[key]);
		allowed |= _has_any(&conf->allow[key], &applicant->keys[key]);
	}
	if (allowed || !listed)
		return NULL;
	return cop_format(
		"no Allow list of queue %s has user %s, nor the job's groups or account",
		conf->name, applicant->names[COP_USER]);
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
			   const cop_queue_conf_t *conf, const cop_size_t *size)
{
	COP_EACH_BIT (r, conf->max_per_job.named)
		if (cop_above(size->of[r], conf->max_per_job.values[r]))
			return _size_text(ledger, conf, r, size->of[r], true);
	COP_EACH_BIT (r, conf->min_per_job.named)
		if (cop_above(conf->min_per_job.values[r], size->of[r]))
			return _size_text(ledger, conf, r, size->of[r], false);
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
			      const cop_applicant_t *applicant)
{
	if (!leaf->automatic || !leaf->conf->refuse_when_full)
		return NULL;
	for (size_t i = 0; i < applicant->option_count; i++) {
		const cop_option_t *option = &applicant->options[i];
		const cop_share_t *share =
			cop_queue_share(leaf, option->partition->pool);

		if (!option->barred &&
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
		cop_format_amount(r, bound->tally->meter.of[r][COP_USED]).text,
		cop_format_amount(r, need).text);

	free(who);
	return cop_cite(text, bound->limit->origin);
}

/* RET what a job that is being changed already has under a bound */
static double _had(const cop_job_t *self, const cop_bound_t *bound, int r)
{
	for (size_t i = 0; self && i < self->bid_count; i++) {
		const cop_bid_t *bid = &self->bids[i];

		COP_EACH (const cop_tally_t, tally,
			  &bid->home->tallies[bound->limit->kind])
			if (tally == bound->tally && (!i || !bid->barred))
				return bid->size->of[r] * self->tasks;
	}
	return 0;
}

static char *_check_kind(const cop_ledger_t *ledger, const cop_seat_t *seat,
			 cop_limit_kind_t kind, const cop_size_t *size,
			 const cop_applicant_t *applicant, bool on_empty)
{
	COP_EACH (const cop_bound_t, bound, &seat->bounds[kind]) {
		COP_EACH_BIT (r, bound->resources & size->has) {
			double used = bound->tally->meter.of[r][COP_USED];
			double whole = size->of[r] * applicant->tasks;
			double need = whole - _had(applicant->self, bound, r);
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

/* IN on_empty - finds only a limit that the job passes all by itself */
static char *_check_limits(cop_ledger_t *ledger, cop_queue_t *queue,
			   const cop_applicant_t *applicant, bool on_empty)
{
	bool started = applicant->self && applicant->self->started;
	char *refusal = NULL;

	for (size_t i = 0; i < applicant->option_count && !refusal; i++) {
		const cop_option_t *option = &applicant->options[i];
		const cop_seat_t *seat;

		if (option->barred)
			continue;
		seat = cop_seat_get(ledger, queue, option->partition,
				    applicant->names);
		refusal = _check_kind(ledger, seat, COP_LIMIT_SUBMITTED,
				      &option->size, applicant, on_empty);
		if (!refusal && !started)
			refusal =
				_check_kind(ledger, seat, COP_LIMIT_PENDING,
					    &option->size, applicant, on_empty);
	}
	return refusal;
}

extern void cop_admit_keep(const cop_queue_t *queue, cop_applicant_t *applicant)
{
	cop_option_t *options = applicant->options;
	bool any = false;

	if (applicant->option_count == 1)
		return;
	for (size_t i = 0; !any && i < applicant->option_count; i++)
		any = !options[i].barred &&
		      _matches(queue, applicant, &options[i]);
	for (size_t i = 0; any && i < applicant->option_count; i++)
		options[i].barred |= !_matches(queue, applicant, &options[i]);
}

extern char *cop_admit_access(const cop_queue_t *queue,
			      const cop_applicant_t *applicant)
{
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		char *refusal = _check_lists(up, applicant);

		if (refusal)
			return cop_cite(refusal, up->origin);
	}
	return NULL;
}

extern char *cop_admit_size(const cop_ledger_t *ledger,
			    const cop_queue_t *queue, const cop_size_t *size,
			    uint32_t time_limit)
{
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		char *refusal = _check_bounds(ledger, up, size);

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
			     const cop_applicant_t *applicant,
			     cop_refusal_t *kind)
{
	const cop_job_t *self = applicant->self;
	bool holds_jobs = cop_queue_holds_jobs(queue);
	char *refusal = NULL, *for_good;

	if (applicant->accepted)
		return NULL;
	if (!self || (holds_jobs && self->bids->home->queue != queue)) {
		*kind = COP_REFUSED_STATE;
		if ((refusal = _check_state(queue)))
			return refusal;
		refusal = _check_leaf_room(queue, applicant);
	}
	*kind = COP_REFUSED_FULL;
	if (!refusal && holds_jobs)
		refusal = _check_limits(ledger, queue, applicant, false);
	if (!refusal ||
	    !(for_good = _check_limits(ledger, queue, applicant, true)))
		return refusal;
	*kind = COP_REFUSED_SIZE;
	free(refusal);
	return for_good;
}

extern cop_key_t cop_match_test(const cop_match_t *match,
				const cop_applicant_t *applicant,
				const char *partition)
{
	const cop_names_t *partitions = &match->keys[COP_PARTITION];

	for (cop_key_t key = 0; key < COP_PARTITION; key++)
		if (cop_names_given(&match->keys[key]) &&
		    !_has_any(&match->keys[key], &applicant->keys[key]))
			return key;
	if (cop_names_given(partitions) &&
	    !cop_names_has(partitions, partition))
		return COP_PARTITION;
	return COP_MATCH_KEYS;
}

extern char *cop_comment_queue(const char *comment)
{
	static const char key[] = "queue=", breaks[] = COP_BLANKS ",;";

	while (comment && *(comment += strspn(comment, breaks))) {
		int length = strcspn(comment, breaks), skip = strlen(key);

		if (!strncasecmp(comment, key, skip))
			return cop_format("%.*s", length - skip,
					  comment + skip);
		comment += length;
	}
	return NULL;
}
