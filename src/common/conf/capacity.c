/*
 * capacity.c - refuse capacities that no pool, of any size, could honour
 *
 * Amounts that only a small pool cannot cover are cut later, at run time.
 */
#include "src/common/conf/share.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/common/conf/format.h"

/* Sixths written to six decimals add up to a little more than 100%. */
#define SLACK 1e-6

/*
 * Where capacities are looked up: in one pool and phase, or on QueueName lines
 * alone
 */
typedef struct {
	cop_reader_t *reader;
	const cop_map_t *shares; /* NULL for QueueName lines alone */
	const char *pool; /* NULL for one that no Share line names */
	cop_mask_t open; /* the phase */
	cop_mask_t
		*heeded; /* the windows of the lines that have been looked up */
	cop_map_t sums; /* sibling_sum_t, by cop_share_key() of the parent */
	cop_map_t seen; /* queues, by cop_share_key() */
} pool_view_t;

/* The value of one capacity key, and the line that sets it */
typedef struct {
	const cop_capacity_t *capacity; /* NULL if it is written wrongly */
	cop_origin_t origin;
	bool from_share;
} key_setting_t;

/* The guarantees of the siblings seen so far, added up */
typedef struct {
	double percent;
	double amounts[COP_CONF_MAX_RESOURCES];
	cop_mask_t heeded;
	bool refused;
} sibling_sum_t;

typedef struct {
	char text[512];
} place_t;

/* RET for a message: " in pool gpu under When=night and When=!term", or less */
static place_t _place(const pool_view_t *view)
{
	const cop_vec_t *windows = &view->reader->policy->share_windows;
	const char *joint = "under";
	place_t place = { "" };
	size_t used = 0;

	if (view->pool)
		used = snprintf(place.text, sizeof(place.text), " in pool %s",
				view->pool);
	COP_EACH_BIT (i, *view->heeded) {
		const cop_window_t *window = windows->items[i];

		if (used < sizeof(place.text))
			used += snprintf(place.text + used,
					 sizeof(place.text) - used,
					 " %s When=%s%s", joint,
					 view->open & COP_BIT(i) ? "" : "!",
					 window->name);
		joint = "and";
	}
	return place;
}

/* RET the winner of best and the queue's lines for pool that set a key */
static const cop_share_draft_t *_best_line(const pool_view_t *view,
					   const cop_queue_draft_t *queue,
					   const char *pool, cop_mask_t key_bit,
					   const cop_share_draft_t *best)
{
	char *name = cop_share_key(queue, pool);
	const cop_share_draft_t *line = cop_map_get_name(view->shares, name);

	free(name);
	for (; line; line = line->next)
		if (!cop_draft_lacks(&line->draft, key_bit) &&
		    cop_share_conf_holds(&line->share, view->open) &&
		    (!best ||
		     cop_share_compare(&line->share, &best->share) < 0))
			best = line;
	return best;
}

static key_setting_t _look_up(const pool_view_t *view,
			      const cop_queue_draft_t *queue,
			      cop_capacity_key_t key)
{
	cop_mask_t bit = COP_BIT(COP_Q_CAPACITIES + key);
	const cop_draft_t *draft = &queue->draft;
	key_setting_t setting = { .capacity = &queue->conf.capacities[key] };
	const cop_share_draft_t *line = NULL;

	if (view->shares)
		line = _best_line(view, queue, NULL, bit, NULL);
	if (view->pool)
		line = _best_line(view, queue, view->pool, bit, line);
	if (line) {
		draft = &line->draft;
		setting.capacity = &line->share.capacities[key];
		setting.from_share = true;
		*view->heeded |= line->share.when_bit;
	}
	setting.origin = draft->origin;
	if (draft->wrong & bit)
		setting.capacity = NULL;
	return setting;
}

static bool _is(key_setting_t setting, unsigned kind)
{
	return setting.capacity && setting.capacity->kind == kind;
}

/* RET the guarantee in the resource, or -1 if only a pool's size can tell */
static double _guarantee(const pool_view_t *view,
			 const cop_queue_draft_t *queue, key_setting_t setting,
			 int resource)
{
	const cop_resources_t *table = &view->reader->policy->resources;
	const cop_capacity_t *capacity = setting.capacity;

	if (!capacity)
		return -1;
	if (capacity->amounts.named & COP_BIT(resource))
		return capacity->amounts.values[resource];
	if (capacity->value > 0 || (queue->has_shares && !view->pool))
		return -1;
	COP_EACH_BIT (other, capacity->amounts.named)
		if (cop_resources_untyped(table, resource) == (int) other ||
		    cop_resources_untyped(table, (int) other) == resource)
			return -1;
	return 0;
}

/* RET -1, with an error, if the children take more than the parent has */
static int _check_amount(const pool_view_t *view,
			 const cop_queue_draft_t *parent, cop_origin_t origin,
			 int resource, double taken)
{
	key_setting_t setting = _look_up(view, parent, COP_CAPACITY);
	double has = _guarantee(view, parent, setting, resource);
	const char *name = view->reader->policy->resources.names[resource];

	if (has < 0 || taken <= has + SLACK)
		return 0;
	cop_reader_error(
		view->reader, cop_origin_later(origin, setting.origin),
		"the queues under %s are guaranteed %s=%s%s, which exceeds its own Capacity of %s=%s",
		parent->conf.name, name,
		cop_format_amount(resource, taken).text, _place(view).text,
		name, cop_format_amount(resource, has).text);
	return -1;
}

static int _add_to_sum(const pool_view_t *view, const cop_queue_draft_t *parent,
		       key_setting_t setting, sibling_sum_t *sum)
{
	const cop_amounts_t *amounts = &setting.capacity->amounts;

	if (_is(setting, COP_CAPACITY_PERCENT))
		sum->percent += setting.capacity->value;
	if (sum->percent > 1 + SLACK) {
		cop_reader_error(
			view->reader, setting.origin,
			"the Capacity of the queues under %s adds up to %s%s, which exceeds 100%%",
			parent->conf.name,
			cop_format_percent(sum->percent).text,
			_place(view).text);
		return -1;
	}
	COP_EACH_BIT (resource, amounts->named) {
		sum->amounts[resource] += amounts->values[resource];
		if (_check_amount(view, parent, setting.origin, (int) resource,
				  sum->amounts[resource]) < 0)
			return -1;
	}
	return 0;
}

/* In a pool, add up only Share lines: other siblings shrink to make room. */
static void _check_siblings(pool_view_t *view, const cop_queue_draft_t *queue)
{
	const cop_queue_draft_t *parent =
		cop_queue_draft_of(queue->conf.parent);
	key_setting_t setting;
	char *key;
	sibling_sum_t *sum;

	*view->heeded = 0;
	setting = _look_up(view, queue, COP_CAPACITY);
	if (!setting.capacity || (view->shares && !setting.from_share))
		return;
	key = cop_share_key(parent, view->pool);
	sum = cop_map_get_name(&view->sums, key);
	if (!sum) {
		sum = cop_calloc(1, sizeof(*sum));
		cop_map_set_name(&view->sums, key, sum);
	}
	free(key);
	*view->heeded = sum->heeded |= *view->heeded;
	if (!sum->refused)
		sum->refused = _add_to_sum(view, parent, setting, sum) < 0;
}

/*
 * Multiply *part by the key's percent. Advance *origin to the key's line, if
 * that is later.
 * RET false if the key is not a percent, so that the part is unknown
 */
static bool _scale(const pool_view_t *view, const cop_queue_draft_t *queue,
		   cop_capacity_key_t key, double *part, cop_origin_t *origin)
{
	key_setting_t setting = _look_up(view, queue, key);
	bool ceiling = key == COP_MAX_CAPACITY || key == COP_LEAF_MAX_CAPACITY;

	*origin = cop_origin_later(*origin, setting.origin);
	if (ceiling && _is(setting, COP_CAPACITY_UNSET))
		return true;
	if (!_is(setting, COP_CAPACITY_PERCENT))
		return false;
	*part *= setting.capacity->value;
	return true;
}

/*
 * Capacity is a percent of the parent's guarantee, and MaxCapacity a percent of
 * its ceiling. So compare the two as parts of the whole pool.
 */
static int _check_percents(const pool_view_t *view,
			   const cop_queue_draft_t *queue,
			   cop_capacity_key_t key)
{
	const cop_queue_conf_t *up =
		key == COP_CAPACITY ? queue->conf.parent : &queue->conf;
	cop_origin_t origin = { 0 };
	double guarantee = 1, ceiling = 1;

	if (!_scale(view, queue, key, &guarantee, &origin) ||
	    !_scale(view, queue, key + 1, &ceiling, &origin) ||
	    guarantee <= ceiling)
		return 0;
	for (; up && up->depth; up = up->parent) {
		const cop_queue_draft_t *above = cop_queue_draft_of(up);

		if (above->bad_capacity ||
		    !_scale(view, above, COP_CAPACITY, &guarantee, &origin) ||
		    !_scale(view, above, COP_MAX_CAPACITY, &ceiling, &origin))
			return 0;
	}
	if (!up || guarantee <= ceiling + SLACK)
		return 0;
	cop_reader_error(view->reader, origin,
			 "queue %s%s: %s is %s of the pool, above its %s of %s",
			 queue->conf.name, _place(view).text,
			 cop_queue_spec.keys[COP_Q_CAPACITIES + key].name,
			 cop_format_percent(guarantee).text,
			 cop_queue_spec.keys[COP_Q_CAPACITIES + key + 1].name,
			 cop_format_percent(ceiling).text);
	return -1;
}

/* key is a guarantee, and the next key is its ceiling. RET -1 on an error */
static int _check_ceiling(const pool_view_t *view,
			  const cop_queue_draft_t *queue,
			  cop_capacity_key_t key)
{
	key_setting_t low = _look_up(view, queue, key);
	key_setting_t high = _look_up(view, queue, key + 1);

	if (!low.capacity || !high.capacity ||
	    (view->shares && !low.from_share && !high.from_share))
		return 0;
	COP_EACH_BIT (resource, low.capacity->amounts.named &
					high.capacity->amounts.named) {
		if (low.capacity->amounts.values[resource] <=
		    high.capacity->amounts.values[resource])
			continue;
		cop_reader_error(
			view->reader, cop_origin_later(low.origin, high.origin),
			"queue %s%s: %s is above its %s in %s",
			queue->conf.name, _place(view).text,
			cop_queue_spec.keys[COP_Q_CAPACITIES + key].name,
			cop_queue_spec.keys[COP_Q_CAPACITIES + key + 1].name,
			view->reader->policy->resources.names[resource]);
		return -1;
	}
	return _check_percents(view, queue, key);
}

static void _check_ceilings(const pool_view_t *view, cop_queue_draft_t *queue)
{
	*view->heeded = 0;
	if (queue->conf.parent && !queue->bad_capacity)
		queue->bad_capacity =
			_check_ceiling(view, queue, COP_CAPACITY) < 0 ||
			_check_ceiling(view, queue, COP_LEAF_CAPACITY) < 0;
}

static void _check_sums(pool_view_t *view, const cop_queue_draft_t *queue)
{
	key_setting_t leaf;
	sibling_sum_t one_leaf = { 0 };

	if (!queue->conf.parent)
		return;
	_check_siblings(view, queue);
	*view->heeded = 0;
	leaf = _look_up(view, queue, COP_LEAF_CAPACITY);
	if (leaf.capacity && (!view->shares || leaf.from_share))
		_add_to_sum(view, queue, leaf, &one_leaf);
}

/* A queue counts once in a pool, however many of its lines apply there. */
static void _check_in_pool(pool_view_t *view, cop_queue_draft_t *queue,
			   const char *pool)
{
	char *key = cop_share_key(queue, pool);

	view->pool = pool;
	if (!cop_map_get_name(&view->seen, key)) {
		cop_map_set_name(&view->seen, key, queue);
		_check_ceilings(view, queue);
		_check_sums(view, queue);
	}
	free(key);
}

static bool _applies(const pool_view_t *view, const cop_share_draft_t *line)
{
	return line->queue && cop_share_conf_holds(&line->share, view->open);
}

/* The lines that name no pool are checked alone, and then in each named one. */
static void _check_phase(pool_view_t *view)
{
	const cop_vec_t *lines = &view->reader->drafts[COP_LINE_SHARE];
	size_t errors = view->reader->errors.count;
	cop_vec_t everywhere = { 0 };
	cop_map_t pools = { 0 };

	COP_EACH (const cop_share_draft_t, line, lines) {
		if (!_applies(view, line) || line->share.pool)
			continue;
		_check_in_pool(view, line->queue, NULL);
		cop_vec_add(&everywhere, line->queue);
	}
	if (view->reader->errors.count > errors)
		cop_vec_truncate(&everywhere, 0);
	COP_EACH (const cop_share_draft_t, line, lines) {
		const char *pool = line->share.pool;

		if (!_applies(view, line) || !pool)
			continue;
		if (!cop_map_get_name(&pools, pool))
			COP_EACH (cop_queue_draft_t, queue, &everywhere)
				_check_in_pool(view, queue, pool);
		cop_map_set_name(&pools, pool, line);
		_check_in_pool(view, line->queue, pool);
	}
	cop_vec_free(&everywhere, NULL);
	cop_map_free(&pools, NULL);
	cop_map_free(&view->seen, NULL);
	cop_map_free(&view->sums, free);
}

extern void cop_capacities_check(cop_reader_t *reader, const cop_map_t *shares)
{
	cop_mask_t heeded = 0;
	pool_view_t view = { .reader = reader, .heeded = &heeded };
	size_t errors;

	/* Parents first: a child does not repeat the error of its parent. */
	COP_EACH (cop_queue_conf_t, queue, &reader->policy->queues)
		_check_ceilings(&view, cop_queue_draft_of(queue));
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_check_sums(&view, queue);
	cop_map_free(&view.sums, free);
	view.shares = shares;
	errors = reader->errors.count;
	/* One mistake would give its error again in each later phase. */
	COP_EACH (const cop_phase_t, phase, &reader->policy->phases) {
		view.open = phase->open;
		if (reader->errors.count == errors)
			_check_phase(&view);
	}
}
