/* router.c - choose a job's queue */
#include <stdlib.h>
#include <string.h>

#include "src/common/admit/admit.h"
#include "src/common/limits/reason.h"
#include "src/common/util/text.h"

#define MAX_MISSES 12

struct cop_router {
	cop_ledger_t *ledger;
	cop_map_t by_name[COP_MATCH_KEYS]; /* cop_vec_t of cop_match_t */
	cop_vec_t for_all; /* those whose keys are all "*" */
	bool listed[COP_ENTITIES]; /* whether some list has a name of the kind
				    */
	bool counted[COP_ENTITIES]; /* whether a limit or leaves go by it */
};

typedef enum {
	MISSED, /* not for this job: try the next line */
	CLOSED, /* for this job, but it takes no more now */
	TAKEN
} outcome_t;

typedef struct {
	const cop_router_t *router;
	cop_submission_t *submission; /* gets the options of the way taken */
	const char *only; /* the one queue that may take it, or NULL */
	cop_routing_t *routing;
	cop_vec_t misses; /* char */
	cop_refusal_t nearest; /* of the misses */
	cop_map_t tried; /* route queues that did not take it */
} search_t;

/* The job as it goes down one way, with the defaults picked up so far */
typedef struct trip {
	const struct trip *before; /* at the route queue that it comes from */
	const cop_queue_t *queue; /* that it is at; NULL before the first */
	cop_submission_t submission;
	const char *partition;
	uint32_t time_limit;
} trip_t;

static outcome_t _enter(search_t *search, cop_queue_t *queue,
			const trip_t *from, const cop_match_t *match);

/* A job must match every key, so a list under any one of them finds it. */
static void _index_match(cop_router_t *router, const cop_match_t *match)
{
	for (int key = 0; key < COP_MATCH_KEYS; key++) {
		cop_map_t *index = &router->by_name[key];

		if (match->keys[key].any || !match->keys[key].names.count)
			continue;
		COP_EACH (const char, name, &match->keys[key].names) {
			cop_vec_t *list = cop_map_get_name(index, name);

			if (!list) {
				list = cop_calloc(1, sizeof(*list));
				cop_map_set_name(index, name, list);
			}
			cop_vec_add(list, match);
		}
		return;
	}
	cop_vec_add(&router->for_all, match);
}

static void _note_names(cop_router_t *router, const cop_policy_t *policy)
{
	for (cop_key_t key = 0; key < COP_ENTITIES; key++) {
		COP_EACH (const cop_match_t, match, &policy->matches)
			router->listed[key] |= match->keys[key].names.count > 0;
		COP_EACH (const cop_queue_conf_t, conf, &policy->queues) {
			router->listed[key] |= conf->allow[key].names.count ||
					       conf->deny[key].names.count;
			router->counted[key] |= conf->auto_create == key;
		}
		COP_EACH (const cop_limit_t, limit, &policy->limits)
			router->counted[key] |= limit->entity == key;
	}
}

static void _free_list(void *list)
{
	cop_vec_free(list, NULL);
	free(list);
}

/* Takes text. */
static void _miss(search_t *search, char *text, cop_refusal_t kind)
{
	cop_vec_add(&search->misses, text);
	search->nearest = COP_MAX(search->nearest, kind);
}

/* RET the least MaxTime of the queues on its way, and of their ancestors */
static int64_t _max_time(const trip_t *trip)
{
	int64_t max_time = COP_UNLIMITED;

	for (; trip->queue; trip = trip->before)
		for (const cop_queue_conf_t *up = trip->queue->conf; up;
		     up = up->parent)
			max_time = COP_MIN(max_time, up->max_time);
	return max_time;
}

static uint32_t _longest_time(const cop_submission_t *submission)
{
	if (!submission->longest_time)
		return COP_NO_TIME_LIMIT;
	return submission->longest_time(submission->arg, submission->part_descs,
					submission->part_count);
}

static void _fill_time(trip_t *trip, int64_t seconds)
{
	cop_submission_t *submission = &trip->submission;

	trip->time_limit = COP_MIN(seconds, COP_NO_TIME_LIMIT);
	submission->time = COP_TIME_GIVEN;
	for (size_t i = 0; i < submission->part_count; i++)
		submission->part_descs[i].time_limit = trip->time_limit;
}

static void _fill_partition(trip_t *trip)
{
	const char *partition = trip->queue->conf->default_partition;
	cop_submission_t *submission = &trip->submission;

	if (!submission->try_partition || !partition ||
	    !submission->try_partition(submission->arg, partition,
				       submission->part_descs))
		return;
	trip->partition = partition;
	submission->try_partition = NULL;
	if (trip->time_limit)
		_fill_time(trip, COP_MIN(trip->time_limit,
					 _longest_time(submission)));
}

/*
 * Like a partition, a queue with only MaxTime gives that to a job with none.
 * A route queue leaves it to the queue at the end of the way. A job that needs
 * more than MaxTime is given what it needs, so that the queue does not take it.
 */
static void _fill_default_time(trip_t *trip)
{
	const cop_queue_conf_t *conf = trip->queue->conf;
	const cop_submission_t *submission = &trip->submission;
	int64_t most;

	if (submission->time == COP_TIME_GIVEN)
		return;
	if (conf->default_time) {
		most = COP_MIN(_max_time(trip->before),
			       _longest_time(submission));
		_fill_time(trip, COP_MIN(conf->default_time, most));
		return;
	}
	if (submission->time != COP_TIME_OPEN || conf->route.count)
		return;
	most = COP_MAX(_max_time(trip), (int64_t) submission->min_time);
	if (most < submission->part_descs->time_limit)
		_fill_time(trip, most);
}

static char *_check_match(const cop_match_t *match,
			  const cop_submission_t *submission)
{
	cop_key_t missed = COP_PARTITION;

	for (size_t i = 0; i < submission->part_count; i++) {
		cop_key_t key = cop_match_test(
			match, submission,
			submission->part_descs[i].partition->name);

		if (key >= COP_MATCH_KEYS)
			return NULL;
		missed = key;
	}
	return cop_cite(cop_format("the job does not match the %s of queue %s",
				   cop_key_words[missed], match->queue->name),
			match->origin);
}

/*
 * A job that gives no time gets it at the end of its way. So a route queue's
 * MaxTime lets it pass, and the time that it gets must suit every queue passed.
 */
static char *_check_fit(const cop_ledger_t *ledger, const trip_t *trip,
			const cop_tres_t *tres, uint32_t time_limit,
			cop_refusal_t *kind)
{
	char *refusal = NULL;

	if (trip->queue->conf->route.count &&
	    trip->submission.time != COP_TIME_GIVEN)
		time_limit = COP_MIN(time_limit, _max_time(trip));
	*kind = COP_REFUSED_TIME;
	for (const trip_t *at = trip; at->queue && !refusal; at = at->before)
		refusal = cop_admit_time(at->queue, time_limit);
	if (refusal)
		return refusal;
	*kind = COP_REFUSED_SIZE;
	return cop_admit_size(ledger, trip->queue, tres, time_limit);
}

/* Bars each partition that the queue does not take. RET a message if all are */
static char *_bar_misfits(const cop_ledger_t *ledger, const cop_queue_t *queue,
			  trip_t *trip, cop_refusal_t *kind)
{
	cop_submission_t *submission = &trip->submission;
	char *refusal = NULL;
	bool any = false;

	cop_admit_keep(queue, submission);
	for (size_t i = 0; i < submission->part_count; i++) {
		cop_part_desc_t *part_desc = &submission->part_descs[i];
		cop_tres_t tres = part_desc->tres;

		if (part_desc->barred)
			continue;
		if (submission->earlier_queue &&
		    !strcmp(submission->earlier_queue, queue->name))
			cop_tres_add(&tres, submission->earlier_tres, 1);
		free(refusal);
		refusal = _check_fit(ledger, trip, &tres, part_desc->time_limit,
				     kind);
		part_desc->barred = refusal;
		any |= !refusal;
	}
	if (!any)
		return refusal;
	free(refusal);
	return NULL;
}

static outcome_t _route(search_t *search, cop_queue_t *queue,
			const trip_t *trip)
{
	const cop_ledger_t *ledger = search->router->ledger;
	outcome_t best = MISSED;

	/* Routes may fork and join again, many times over. */
	if (cop_map_get_name(&search->tried, queue->name))
		return MISSED;
	cop_map_set_name(&search->tried, queue->name, queue);
	COP_EACH (const cop_queue_conf_t, next, &queue->conf->route) {
		outcome_t outcome =
			_enter(search, ledger->declared.items[next->index],
			       trip, NULL);

		best = COP_MAX(best, outcome);
		if (best == TAKEN) {
			search->routing->via = queue;
			break;
		}
	}
	return best;
}

static outcome_t _settle(search_t *search, cop_queue_t *queue,
			 const trip_t *trip)
{
	const cop_submission_t *submission = &trip->submission;
	cop_refusal_t kind;
	char *refusal;

	if (!queue->conf->route.count && search->only &&
	    strcmp(search->only, queue->name) != 0)
		return MISSED;
	refusal = cop_admit_entry(search->router->ledger, queue, submission,
				  &kind);
	if (refusal) {
		_miss(search, refusal, kind);
		return CLOSED;
	}
	if (queue->conf->route.count)
		return _route(search, queue, trip);
	search->routing->queue = queue;
	search->routing->partition = trip->partition;
	search->routing->time_limit = trip->time_limit;
	memcpy(search->submission->part_descs, submission->part_descs,
	       submission->part_count * sizeof(cop_part_desc_t));
	return TAKEN;
}

/* RET NULL, with the job's own leaf in place of an AutoCreate queue */
static char *_descend(cop_ledger_t *ledger, cop_queue_t **queue,
		      const cop_submission_t *submission)
{
	const cop_queue_conf_t *conf = (*queue)->conf;

	if (conf->auto_create == COP_EVERYONE)
		return NULL;
	if (!submission->names[conf->auto_create])
		return cop_cite(
			cop_format("queue %s needs the job to have an account",
				   conf->name),
			conf->origin);
	*queue = cop_queue_leaf_for(ledger, *queue,
				    submission->names[conf->auto_create]);
	return NULL;
}

static outcome_t _enter(search_t *search, cop_queue_t *queue,
			const trip_t *from, const cop_match_t *match)
{
	cop_ledger_t *ledger = search->router->ledger;
	size_t count = from->submission.part_count;
	trip_t trip = *from;
	cop_submission_t *submission = &trip.submission;
	cop_refusal_t kind = COP_REFUSED_ACCESS;
	outcome_t outcome = MISSED;
	char *refusal;

	trip.before = from;
	trip.queue = queue;
	submission->part_descs = cop_calloc(count, sizeof(cop_part_desc_t));
	memcpy(submission->part_descs, from->submission.part_descs,
	       count * sizeof(cop_part_desc_t));
	_fill_partition(&trip);
	_fill_default_time(&trip);
	if ((match && (refusal = _check_match(match, submission))) ||
	    (refusal = cop_admit_access(queue, submission)) ||
	    (refusal = _descend(ledger, &queue, submission)) ||
	    (refusal = _bar_misfits(ledger, queue, &trip, &kind)))
		_miss(search, refusal, kind);
	else
		outcome = _settle(search, queue, &trip);
	free(submission->part_descs);
	return outcome;
}

/* A queue may have thousands of lines, and only a few misses are shown. */
static outcome_t _enter_by(search_t *search, const cop_match_t *match,
			   const trip_t *trip)
{
	const cop_ledger_t *ledger = search->router->ledger;

	if (search->misses.count >= MAX_MISSES &&
	    cop_match_test(match, &trip->submission, NULL) < COP_PARTITION)
		return MISSED;
	return _enter(search, ledger->declared.items[match->queue->index], trip,
		      match);
}

static bool _has_allow_key(const cop_queue_conf_t *conf)
{
	for (int key = 0; key < COP_ENTITIES; key++)
		if (cop_names_given(&conf->allow[key]))
			return true;
	return false;
}

/* RET the declared queue that a name means; a job may name its own leaf */
static cop_queue_t *_find_named(const search_t *search, const char *name)
{
	cop_ledger_t *ledger = search->router->ledger;
	cop_queue_t *queue = cop_queue_restore(ledger, name), *own;

	if (!queue || !queue->automatic) {
		queue = cop_queue_find(ledger, name);
		return queue && (cop_queue_holds_jobs(queue) ||
				 queue->conf->route.count ||
				 queue->conf->auto_create != COP_EVERYONE) ?
			       queue :
			       NULL;
	}
	own = queue->parent;
	free(_descend(ledger, &own, search->submission));
	return own == queue ? queue->parent : NULL;
}

static outcome_t _by_name(search_t *search, const trip_t *trip)
{
	const char *name = trip->submission.named;
	cop_queue_t *queue = _find_named(search, name);
	outcome_t outcome = MISSED;

	search->routing->how = COP_BY_NAME;
	if (!queue) {
		char *text = cop_format(
			"there is no queue \"%.100s\" for this job to go to",
			name);

		_miss(search, cop_cite(text, (cop_origin_t){ 0 }),
		      COP_REFUSED_ACCESS);
		return MISSED;
	}
	if (!queue->conf->matches.count || _has_allow_key(queue->conf))
		return _enter(search, queue, trip, NULL);
	COP_EACH (const cop_match_t, match, &queue->conf->matches)
		if ((outcome = _enter_by(search, match, trip)) != MISSED)
			break;
	return outcome;
}

/* Each item of lists points at the next match of one NULL-ended list. */
static void _add_cursor(cop_vec_t *lists, const cop_vec_t *list)
{
	if (list && list->count)
		cop_vec_add(lists, list->items);
}

static void _find_lists(const search_t *search, cop_vec_t *lists)
{
	const cop_submission_t *submission = search->submission;
	const cop_map_t *index = search->router->by_name;

	_add_cursor(lists, &search->router->for_all);
	for (int key = 0; key < COP_PARTITION; key++)
		COP_EACH (const char, name, &submission->keys[key])
			_add_cursor(lists, cop_map_get_name(&index[key], name));
	for (size_t i = 0; i < submission->part_count; i++)
		_add_cursor(lists,
			    cop_map_get_name(
				    &index[COP_PARTITION],
				    submission->part_descs[i].partition->name));
}

/* RET the first match left in any list, which is taken off all; or NULL */
static const cop_match_t *_next_match(cop_vec_t *lists)
{
	const cop_match_t *first = NULL;

	for (size_t i = 0; i < lists->count; i++) {
		const cop_match_t *head = *(cop_match_t **) lists->items[i];

		if (head && (!first || head->order < first->order))
			first = head;
	}
	for (size_t i = 0; first && i < lists->count; i++) {
		cop_match_t **head = lists->items[i];

		if (*head == first)
			lists->items[i] = head + 1;
	}
	return first;
}

static outcome_t _by_match(search_t *search, const trip_t *trip)
{
	const cop_ledger_t *ledger = search->router->ledger;
	const cop_queue_conf_t *fallback = ledger->policy->default_queue;
	outcome_t outcome = MISSED;
	const cop_match_t *match;
	cop_vec_t lists = { 0 };

	_find_lists(search, &lists);
	search->routing->how = COP_BY_MATCH;
	while (outcome == MISSED && (match = _next_match(&lists))) {
		search->routing->origin = match->origin;
		outcome = _enter_by(search, match, trip);
	}
	cop_vec_free(&lists, NULL);
	if (outcome != MISSED || !fallback)
		return outcome;
	search->routing->how = COP_BY_DEFAULT;
	search->routing->origin = (cop_origin_t){ 0 };
	return _enter(search, ledger->declared.items[fallback->index], trip,
		      NULL);
}

static outcome_t _search(search_t *search, const char *only)
{
	trip_t trip = { .submission = *search->submission };
	outcome_t outcome;

	cop_vec_free(&search->misses, free);
	*search->routing = (cop_routing_t){ 0 };
	search->nearest = COP_REFUSED_ACCESS;
	search->only = only;
	outcome = trip.submission.named ? _by_name(search, &trip) :
					  _by_match(search, &trip);
	cop_map_free(&search->tried, NULL);
	return outcome;
}

static char *_no_queue_text(const cop_submission_t *submission)
{
	const char *account = submission->names[COP_ACCOUNT];

	return cop_cite(
		cop_format(
			"no queue takes this job (user %s, group %s, account %s, partition %s)",
			submission->names[COP_USER],
			submission->names[COP_GROUP],
			account ? account : "none",
			submission->part_descs->partition->name),
		(cop_origin_t){ 0 });
}

static char *_refusal(const search_t *search, outcome_t outcome)
{
	const cop_vec_t *misses = &search->misses;
	size_t first = misses->count - COP_MIN(misses->count, MAX_MISSES);
	char *text;

	if (misses->count == 1 &&
	    (outcome == CLOSED || search->submission->named))
		return cop_strdup(misses->items[0]);
	text = _no_queue_text(search->submission);
	for (size_t i = first; i < misses->count; i++) {
		char *longer =
			cop_format("%s\n  %s", text, (char *) misses->items[i]);

		free(text);
		text = longer;
	}
	return text;
}

extern cop_router_t *cop_router_create(cop_ledger_t *ledger)
{
	cop_router_t *router = cop_calloc(1, sizeof(*router));

	router->ledger = ledger;
	COP_EACH (const cop_match_t, match, &ledger->policy->matches)
		_index_match(router, match);
	_note_names(router, ledger->policy);
	return router;
}

extern void cop_router_destroy(cop_router_t *router)
{
	if (!router)
		return;
	for (int key = 0; key < COP_MATCH_KEYS; key++)
		cop_map_free(&router->by_name[key], _free_list);
	cop_vec_free(&router->for_all, NULL);
	free(router);
}

extern bool cop_router_reads_names(const cop_router_t *router)
{
	return router->listed[COP_USER] || router->listed[COP_GROUP] ||
	       router->counted[COP_USER] || router->counted[COP_GROUP];
}

extern bool cop_router_reads_groups(const cop_router_t *router)
{
	return router->listed[COP_GROUP];
}

extern int cop_router_choose(const cop_router_t *router,
			     cop_submission_t *submission,
			     cop_routing_t *routing, char **refusal)
{
	search_t search = { .router = router,
			    .submission = submission,
			    .routing = routing };
	outcome_t outcome = MISSED;

	if (submission->prefer)
		outcome = _search(&search, submission->prefer);
	if (outcome != TAKEN)
		outcome = _search(&search, NULL);
	if (outcome != TAKEN) {
		*routing = (cop_routing_t){ .refusal = search.nearest };
		*refusal = _refusal(&search, outcome);
	}
	cop_vec_free(&search.misses, free);
	return outcome == TAKEN ? 0 : -1;
}

extern cop_queue_t *cop_router_reroute(const cop_router_t *router,
				       cop_submission_t *submission,
				       cop_queue_t *present)
{
	cop_routing_t routing;
	char *refusal = NULL;

	submission->prefer = present ? present->name : NULL;
	if (!cop_router_choose(router, submission, &routing, &refusal))
		return routing.queue;
	free(refusal);
	if (!present || !present->parent)
		return router->ledger->root;
	for (size_t i = 0; i < submission->part_count; i++)
		submission->part_descs[i].barred = true;
	return present;
}
