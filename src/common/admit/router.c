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
	cop_vec_t for_all; /* the matches whose keys are all "*" */
	/* Whether some list has a name of that kind */
	bool listed[COP_ENTITIES];
	/* Whether a limit or AutoCreate goes by that kind of name */
	bool counted[COP_ENTITIES];
};

typedef enum {
	MISSED, /* not for this job: try the next line */
	CLOSED, /* the queue matches the job, but takes no more now */
	TAKEN
} outcome_t;

typedef struct {
	const cop_router_t *router;
	/* Gets the part_descs of the route taken */
	cop_submission_t *submission;
	const char *only; /* the only queue to consider, or NULL */
	cop_routing_t *routing;
	cop_vec_t misses; /* char */
	cop_refusal_t nearest; /* of the misses */
	cop_map_t tried; /* route queues that did not take the job */
} route_search_t;

/* The job at one queue of its route, with the defaults picked up so far */
typedef struct hop {
	const struct hop *before; /* the hop at the previous route queue */
	const cop_queue_t *queue; /* NULL before the first queue */
	cop_submission_t submission;
	const char *partition;
	uint32_t time_limit;
} hop_t;

static outcome_t _enter(route_search_t *search, cop_queue_t *queue,
			const hop_t *from, const cop_match_t *match);

/* A job must match all keys, so a match is indexed under just one. */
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
		COP_EACH (const cop_class_conf_t, line, &policy->classes)
			router->listed[key] |=
				line->match.keys[key].names.count > 0;
		COP_EACH (const cop_queue_conf_t, conf, &policy->queues) {
			router->listed[key] |= conf->allow[key].names.count ||
					       conf->deny[key].names.count;
			router->counted[key] |=
				conf->auto_create == key ||
				(key == COP_USER && conf->user_share);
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
static void _miss(route_search_t *search, char *text, cop_refusal_t kind)
{
	cop_vec_add(&search->misses, text);
	search->nearest = COP_MAX(search->nearest, kind);
}

/* RET the least MaxTime of the queues on the route, and of their ancestors */
static int64_t _max_time(const hop_t *hop)
{
	int64_t max_time = COP_UNLIMITED;

	for (; hop->queue; hop = hop->before)
		for (const cop_queue_conf_t *up = hop->queue->conf; up;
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

static void _fill_time(hop_t *hop, int64_t seconds)
{
	cop_submission_t *submission = &hop->submission;

	hop->time_limit = COP_MIN(seconds, COP_NO_TIME_LIMIT);
	submission->time = COP_TIME_GIVEN;
	for (size_t i = 0; i < submission->part_count; i++)
		submission->part_descs[i].time_limit = hop->time_limit;
}

static void _fill_partition(hop_t *hop)
{
	const char *partition = hop->queue->conf->default_partition;
	cop_submission_t *submission = &hop->submission;

	if (!submission->try_partition || !partition ||
	    !submission->try_partition(submission->arg, partition,
				       submission->part_descs))
		return;
	hop->partition = partition;
	submission->try_partition = NULL;
	if (hop->time_limit)
		_fill_time(hop,
			   COP_MIN(hop->time_limit, _longest_time(submission)));
}

/*
 * Like a partition, a queue with only MaxTime gives that to a job with none.
 * A route queue leaves it to the queue at the end of the way. A job that needs
 * more than MaxTime is given what it needs, so that the queue does not take it.
 */
static void _fill_default_time(hop_t *hop)
{
	const cop_queue_conf_t *conf = hop->queue->conf;
	const cop_submission_t *submission = &hop->submission;
	int64_t most;

	if (submission->time == COP_TIME_GIVEN)
		return;
	if (conf->default_time) {
		most = COP_MIN(_max_time(hop->before),
			       _longest_time(submission));
		_fill_time(hop, COP_MIN(conf->default_time, most));
		return;
	}
	if (submission->time != COP_TIME_OPEN || conf->route.count)
		return;
	most = COP_MAX(_max_time(hop), (int64_t) submission->min_time);
	if (most < submission->part_descs->time_limit)
		_fill_time(hop, most);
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
 * A job that gives no time limit gets one at the end of its route. So a route
 * queue's MaxTime lets the job pass, and the time limit that the job gets must
 * suit every queue on the route.
 */
static char *_check_fit(const cop_ledger_t *ledger, const hop_t *hop,
			const cop_tres_t *tres, uint32_t time_limit,
			cop_refusal_t *kind)
{
	char *refusal = NULL;

	if (hop->queue->conf->route.count &&
	    hop->submission.time != COP_TIME_GIVEN)
		time_limit = COP_MIN(time_limit, _max_time(hop));
	*kind = COP_REFUSED_TIME;
	for (const hop_t *at = hop; at->queue && !refusal; at = at->before)
		refusal = cop_admit_time(at->queue, time_limit);
	if (refusal)
		return refusal;
	*kind = COP_REFUSED_SIZE;
	return cop_admit_size(ledger, hop->queue, tres, time_limit);
}

/*
 * Bars each partition in which the queue does not take the job.
 * RET a message if all partitions are barred
 */
static char *_bar_partitions(const cop_ledger_t *ledger,
			     const cop_queue_t *queue, hop_t *hop,
			     cop_refusal_t *kind)
{
	cop_submission_t *submission = &hop->submission;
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
		refusal = _check_fit(ledger, hop, &tres, part_desc->time_limit,
				     kind);
		part_desc->barred = refusal;
		any |= !refusal;
	}
	if (!any)
		return refusal;
	free(refusal);
	return NULL;
}

static outcome_t _route(route_search_t *search, cop_queue_t *queue,
			const hop_t *hop)
{
	const cop_ledger_t *ledger = search->router->ledger;
	outcome_t best = MISSED;

	/* Routes may fork and join again, many times over. */
	if (cop_map_get_name(&search->tried, queue->name))
		return MISSED;
	cop_map_set_name(&search->tried, queue->name, queue);
	COP_EACH (const cop_queue_conf_t, next, &queue->conf->route) {
		outcome_t outcome = _enter(
			search, ledger->declared.items[next->index], hop, NULL);

		best = COP_MAX(best, outcome);
		if (best == TAKEN) {
			search->routing->via = queue;
			break;
		}
	}
	return best;
}

static outcome_t _settle(route_search_t *search, cop_queue_t *queue,
			 const hop_t *hop)
{
	const cop_submission_t *submission = &hop->submission;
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
		return _route(search, queue, hop);
	search->routing->queue = queue;
	search->routing->partition = hop->partition;
	search->routing->time_limit = hop->time_limit;
	memcpy(search->submission->part_descs, submission->part_descs,
	       submission->part_count * sizeof(cop_part_desc_t));
	return TAKEN;
}

/* Replaces an AutoCreate queue with the job's leaf. RET NULL, or a refusal */
static char *_find_auto_leaf(cop_ledger_t *ledger, cop_queue_t **queue,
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

static outcome_t _enter(route_search_t *search, cop_queue_t *queue,
			const hop_t *from, const cop_match_t *match)
{
	cop_ledger_t *ledger = search->router->ledger;
	size_t count = from->submission.part_count;
	hop_t hop = *from;
	cop_submission_t *submission = &hop.submission;
	cop_refusal_t kind = COP_REFUSED_ACCESS;
	outcome_t outcome = MISSED;
	char *refusal;

	hop.before = from;
	hop.queue = queue;
	submission->part_descs = cop_calloc(count, sizeof(cop_part_desc_t));
	memcpy(submission->part_descs, from->submission.part_descs,
	       count * sizeof(cop_part_desc_t));
	_fill_partition(&hop);
	_fill_default_time(&hop);
	if ((match && (refusal = _check_match(match, submission))) ||
	    (refusal = cop_admit_access(queue, submission)) ||
	    (refusal = _find_auto_leaf(ledger, &queue, submission)) ||
	    (refusal = _bar_partitions(ledger, queue, &hop, &kind)))
		_miss(search, refusal, kind);
	else
		outcome = _settle(search, queue, &hop);
	free(submission->part_descs);
	return outcome;
}

/* A queue may have thousands of lines, and only a few misses are shown. */
static outcome_t _enter_by(route_search_t *search, const cop_match_t *match,
			   const hop_t *hop)
{
	const cop_ledger_t *ledger = search->router->ledger;

	if (search->misses.count >= MAX_MISSES &&
	    cop_match_test(match, &hop->submission, NULL) < COP_PARTITION)
		return MISSED;
	return _enter(search, ledger->declared.items[match->queue->index], hop,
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
static cop_queue_t *_find_named(const route_search_t *search, const char *name)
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
	free(_find_auto_leaf(ledger, &own, search->submission));
	return own == queue ? queue->parent : NULL;
}

static outcome_t _by_name(route_search_t *search, const hop_t *hop)
{
	const char *name = hop->submission.named;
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
		return _enter(search, queue, hop, NULL);
	COP_EACH (const cop_match_t, match, &queue->conf->matches)
		if ((outcome = _enter_by(search, match, hop)) != MISSED)
			break;
	return outcome;
}

/* Each item of lists points at the next match of one NULL-ended list. */
static void _add_cursor(cop_vec_t *lists, const cop_vec_t *list)
{
	if (list && list->count)
		cop_vec_add(lists, list->items);
}

static void _find_lists(const route_search_t *search, cop_vec_t *lists)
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

/* Takes the earliest match off all lists. RET that match, or NULL */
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

static outcome_t _by_match(route_search_t *search, const hop_t *hop)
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
		outcome = _enter_by(search, match, hop);
	}
	cop_vec_free(&lists, NULL);
	if (outcome != MISSED || !fallback)
		return outcome;
	search->routing->how = COP_BY_DEFAULT;
	search->routing->origin = (cop_origin_t){ 0 };
	return _enter(search, ledger->declared.items[fallback->index], hop,
		      NULL);
}

static outcome_t _search(route_search_t *search, const char *only)
{
	hop_t hop = { .submission = *search->submission };
	outcome_t outcome;

	cop_vec_free(&search->misses, free);
	*search->routing = (cop_routing_t){ 0 };
	search->nearest = COP_REFUSED_ACCESS;
	search->only = only;
	outcome = hop.submission.named ? _by_name(search, &hop) :
					 _by_match(search, &hop);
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

static char *_refusal(const route_search_t *search, outcome_t outcome)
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

extern int cop_router_find_first(const cop_router_t *router,
				 cop_submission_t *submission,
				 cop_routing_t *routing, char **refusal)
{
	route_search_t search = { .router = router,
				  .submission = submission,
				  .routing = routing };
	outcome_t outcome = MISSED;

	if (submission->prefer)
		outcome = _search(&search, submission->prefer);
	if (outcome != TAKEN)
		outcome = _search(&search, NULL);
	if (outcome != TAKEN) {
		*routing = (cop_routing_t){ .refusal = search.nearest,
					    .closed = outcome == CLOSED };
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
