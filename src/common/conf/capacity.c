/*
 * capacity.c - refuse capacities that no pool, of any size, could honour
 *
 * Amounts that only a small pool cannot cover are cut later, at run time.
 */
#include "src/common/conf/share.h"

#include <stdlib.h>

#include "src/common/conf/format.h"

/* Sixths written to six decimals add up to a little more than 100%. */
#define SLACK 1e-6

/* Where capacities are looked up: in one pool, or on QueueName lines alone */
typedef struct {
	cop_reader_t *reader;
	const cop_map_t *shares;
	const char *pool;
	cop_map_t sums; /* sibling_sum_t, by cop_share_key() of the parent */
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
	bool refused;
} sibling_sum_t;

/* Names the pool in a message: printf("%s%s", IN_POOL(view)) */
#define IN_POOL(view)                                                          \
	(view)->pool ? " in pool " : "", (view)->pool ? (view)->pool : ""

static key_setting_t _look_up(const pool_view_t *view,
			      const cop_queue_draft_t *queue,
			      cop_capacity_key_t key)
{
	cop_mask_t bit = COP_BIT(COP_Q_CAPACITIES + key);
	const cop_draft_t *draft = &queue->draft;
	key_setting_t setting = { .capacity = &queue->conf.capacities[key] };

	if (view->pool) {
		char *name = cop_share_key(queue, view->pool);
		const cop_share_draft_t *line =
			cop_map_get_name(view->shares, name);

		free(name);
		if (line && !cop_draft_lacks(&line->draft, bit)) {
			draft = &line->draft;
			setting.capacity = &line->share.capacities[key];
			setting.from_share = true;
		}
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
		"the queues under %s are guaranteed %s=%s%s%s, which exceeds its own Capacity of %s=%s",
		parent->conf.name, name,
		cop_format_amount(resource, taken).text, IN_POOL(view), name,
		cop_format_amount(resource, has).text);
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
			"the Capacity of the queues under %s adds up to %s%s%s, which exceeds 100%%",
			parent->conf.name,
			cop_format_percent(sum->percent).text, IN_POOL(view));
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
	key_setting_t setting = _look_up(view, queue, COP_CAPACITY);
	char *key;
	sibling_sum_t *sum;

	if (!setting.capacity || (view->pool && !setting.from_share))
		return;
	key = cop_share_key(parent, view->pool);
	sum = cop_map_get_name(&view->sums, key);
	if (!sum) {
		sum = cop_calloc(1, sizeof(*sum));
		cop_map_set_name(&view->sums, key, sum);
	}
	free(key);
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
	cop_reader_error(
		view->reader, origin,
		"queue %s%s%s: %s is %s of the pool, above its %s of %s",
		queue->conf.name, IN_POOL(view),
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
	    (view->pool && !low.from_share && !high.from_share))
		return 0;
	COP_EACH_BIT (resource, low.capacity->amounts.named &
					high.capacity->amounts.named) {
		if (low.capacity->amounts.values[resource] <=
		    high.capacity->amounts.values[resource])
			continue;
		cop_reader_error(
			view->reader, cop_origin_later(low.origin, high.origin),
			"queue %s%s%s: %s is above its %s in %s",
			queue->conf.name, IN_POOL(view),
			cop_queue_spec.keys[COP_Q_CAPACITIES + key].name,
			cop_queue_spec.keys[COP_Q_CAPACITIES + key + 1].name,
			view->reader->policy->resources.names[resource]);
		return -1;
	}
	return _check_percents(view, queue, key);
}

static void _check_ceilings(const pool_view_t *view, cop_queue_draft_t *queue)
{
	if (queue->conf.parent && !queue->bad_capacity)
		queue->bad_capacity =
			_check_ceiling(view, queue, COP_CAPACITY) < 0 ||
			_check_ceiling(view, queue, COP_LEAF_CAPACITY) < 0;
}

static void _check_sums(pool_view_t *view, const cop_queue_draft_t *queue)
{
	key_setting_t leaf = _look_up(view, queue, COP_LEAF_CAPACITY);
	sibling_sum_t one_leaf = { 0 };

	if (!queue->conf.parent)
		return;
	_check_siblings(view, queue);
	if (leaf.capacity && (!view->pool || leaf.from_share))
		_add_to_sum(view, queue, leaf, &one_leaf);
}

extern void cop_capacities_check(cop_reader_t *reader, const cop_map_t *shares)
{
	pool_view_t view = { .reader = reader, .shares = shares };

	/* Parents first: a child does not repeat the error of its parent. */
	COP_EACH (cop_queue_conf_t, queue, &reader->policy->queues)
		_check_ceilings(&view, cop_queue_draft_of(queue));
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE])
		_check_sums(&view, queue);
	COP_EACH (cop_share_draft_t, line, &reader->drafts[COP_LINE_SHARE]) {
		if (!line->queue)
			continue;
		view.pool = line->share.pool;
		_check_ceilings(&view, line->queue);
		_check_sums(&view, line->queue);
	}
	cop_map_free(&view.sums, free);
}
