/* warnings.c - the warnings that need no cluster */
#include "src/coppice/check/warnings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/policy/window.h"
#include "src/common/util/text.h"

/* To bound the time, a match is compared with this many earlier ones. */
#define MAX_CATCH_ALLS 2000

typedef struct {
	bool reached;
	const cop_match_t *hidden_by; /* earlier match that takes its jobs */
} reachability_t;

extern void cop_warn(cop_vec_t *warnings, cop_origin_t origin,
		     const char *format, ...)
{
	char *message;
	va_list args;

	va_start(args, format);
	message = cop_vformat(format, args);
	va_end(args);
	cop_vec_add(warnings, cop_origin_message(origin, message));
	free(message);
}

extern void cop_warn_unknown(cop_vec_t *warnings, cop_origin_t origin,
			     const char *noun, const cop_guess_t *guess)
{
	if (guess->best)
		cop_warn(warnings, origin, "unknown %s %s; did you mean %s?",
			 noun, guess->word, guess->best);
	else
		cop_warn(warnings, origin, "unknown %s %s", noun, guess->word);
}

static bool _has_list(const cop_names_t *lists)
{
	for (int entity = 0; entity < COP_ENTITIES; entity++)
		if (cop_names_given(&lists[entity]))
			return true;
	return false;
}

/* RET whether no job that matches the queue can pass on to a later line */
static bool _takes_all(const cop_queue_conf_t *queue)
{
	for (; queue; queue = queue->parent)
		if (_has_list(queue->allow) || _has_list(queue->deny) ||
		    queue->min_per_job.named || queue->max_per_job.named ||
		    queue->min_time || queue->max_time != COP_UNLIMITED ||
		    queue->state != COP_STATE_UP || queue->route.count ||
		    queue->refuse_when_full)
			return false;
	return true;
}

static bool _key_covers(const cop_names_t *wide, const cop_names_t *narrow)
{
	if (wide->any || !cop_names_given(wide))
		return true;
	if (narrow->any || !cop_names_given(narrow))
		return false;
	COP_EACH (char, name, &narrow->names)
		if (!cop_names_has(wide, name))
			return false;
	return true;
}

extern bool cop_match_covers(const cop_match_t *wide, const cop_match_t *narrow)
{
	for (int key = 0; key < COP_MATCH_KEYS; key++)
		if (!_key_covers(&wide->keys[key], &narrow->keys[key]))
			return false;
	return true;
}

/* RET the first match in catch_alls that covers all jobs of match, or NULL */
static const cop_match_t *_find_cover(const cop_vec_t *catch_alls,
				      const cop_match_t *match)
{
	COP_EACH (cop_match_t, wide, catch_alls)
		if (cop_match_covers(wide, match))
			return wide;
	return NULL;
}

static void _mark_reached(reachability_t *reach, const cop_queue_conf_t *queue)
{
	if (reach[queue->index].reached)
		return;
	reach[queue->index].reached = true;
	COP_EACH (cop_queue_conf_t, next, &queue->route)
		_mark_reached(reach, next);
}

/*
 * Mark the queues that jobs can reach. A queue with an Allow key and no match
 * key counts as reached: its users are meant to name it.
 */
static void _find_reached(const cop_policy_t *policy, reachability_t *reach)
{
	cop_vec_t catch_alls = { 0 };

	COP_EACH (cop_match_t, match, &policy->matches) {
		const cop_match_t *cover = _find_cover(&catch_alls, match);

		if (cover)
			reach[match->queue->index].hidden_by = cover;
		else
			_mark_reached(reach, match->queue);
		if (_takes_all(match->queue) &&
		    catch_alls.count < MAX_CATCH_ALLS)
			cop_vec_add(&catch_alls, match);
	}
	cop_vec_free(&catch_alls, NULL);
	if (policy->default_queue)
		_mark_reached(reach, policy->default_queue);
	COP_EACH (cop_queue_conf_t, queue, &policy->queues)
		if (queue->pull_from ||
		    (!queue->matches.count && _has_list(queue->allow)))
			_mark_reached(reach, queue);
}

static void _check_reach(const cop_queue_conf_t *queue,
			 const reachability_t *reach, cop_vec_t *warnings)
{
	if (queue->deny[COP_USER].any || queue->deny[COP_GROUP].any ||
	    queue->deny[COP_ACCOUNT].any)
		cop_warn(warnings, queue->origin,
			 "no job can reach queue %s: it denies everyone",
			 queue->name);
	else if (reach->reached || cop_queue_conf_is_parent(queue))
		return;
	else if (reach->hidden_by)
		cop_warn(
			warnings, queue->origin,
			"no job can reach queue %s without --comment=queue=%s: queue %s takes them first, on line %d",
			queue->name, queue->name, reach->hidden_by->queue->name,
			reach->hidden_by->origin.line);
	else
		cop_warn(
			warnings, queue->origin,
			"no job can reach queue %s without --comment=queue=%s: no match key, Route or DefaultQueue leads there",
			queue->name, queue->name);
}

/* One pool in one phase */
typedef struct {
	const char *pool; /* "" for one that no Share line names */
	cop_mask_t open;
} setting_t;

static const cop_capacity_t *_capacity(const cop_queue_conf_t *queue,
				       setting_t in, cop_capacity_key_t key)
{
	return cop_queue_conf_capacity(queue, in.pool, in.open, key, NULL);
}

static bool _amounts_are_capped(const cop_amounts_t *low,
				const cop_amounts_t *high)
{
	COP_EACH_BIT (resource, low->named)
		if (!(high->named & COP_BIT(resource)) ||
		    high->values[resource] > low->values[resource])
			return false;
	return true;
}

/* RET false only where the ceiling is certainly no more than the guarantee */
static bool _may_borrow(const cop_queue_conf_t *queue, setting_t in)
{
	const cop_capacity_t *low = _capacity(queue, in, COP_CAPACITY);
	double guarantee = 1, ceiling = 1;

	if (low->kind == COP_CAPACITY_AMOUNTS)
		return !_amounts_are_capped(
			&low->amounts,
			&_capacity(queue, in, COP_MAX_CAPACITY)->amounts);
	for (; queue; queue = queue->parent) {
		const cop_capacity_t *high =
			_capacity(queue, in, COP_MAX_CAPACITY);

		low = _capacity(queue, in, COP_CAPACITY);
		guarantee *= low->kind == COP_CAPACITY_PERCENT ? low->value : 0;
		ceiling *= high->kind == COP_CAPACITY_PERCENT ? high->value : 1;
	}
	return ceiling > guarantee + 1e-9;
}

static void _check_protection(const cop_policy_t *policy,
			      const cop_queue_conf_t *queue,
			      cop_vec_t *warnings)
{
	bool borrows = false;

	if (!queue->disable_preemption || queue->children.count ||
	    queue->route.count || queue->borrow_max_time != COP_UNLIMITED)
		return;
	COP_EACH (const cop_phase_t, phase, &policy->phases) {
		borrows |= _may_borrow(queue, (setting_t){ "", phase->open });
		COP_EACH (cop_share_conf_t, share, &queue->shares)
			if (share->pool && !borrows)
				borrows = _may_borrow(
					queue, (setting_t){ share->pool,
							    phase->open });
	}
	if (borrows)
		cop_warn(
			warnings, queue->origin,
			"queue %s is protected and may borrow, so an owner can wait as long as its jobs run; set BorrowMaxTime, or lower MaxCapacity",
			queue->name);
}

static void _check_share_windows(const cop_queue_conf_t *queue,
				 cop_vec_t *warnings)
{
	COP_EACH (const cop_share_conf_t, line, &queue->shares) {
		cop_window_state_t state;

		if (!line->when)
			continue;
		state = cop_window_at(line->when, time(NULL));
		if (state.changes == COP_UNLIMITED &&
		    state.open == line->when_outside)
			cop_warn(
				warnings, line->origin,
				"this Share never holds again, as window %s stays %s",
				line->when->name,
				state.open ? "open" : "closed");
	}
}

extern void cop_warn_about_policy(const cop_policy_t *policy,
				  cop_vec_t *warnings)
{
	reachability_t *reach =
		cop_calloc(policy->queues.count, sizeof(*reach));

	COP_EACH (char, warning, &policy->warnings)
		cop_vec_add(warnings, cop_strdup(warning));
	_find_reached(policy, reach);
	COP_EACH (cop_queue_conf_t, queue, &policy->queues) {
		_check_reach(queue, &reach[queue->index], warnings);
		_check_protection(policy, queue, warnings);
		_check_share_windows(queue, warnings);
	}
	free(reach);
	cop_warn_about_teams(policy, warnings);
}
