/* seat.c - the limits that bind one owner in one queue and partition */
#include "src/common/ledger/seat.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/alloc.h"

/* The Limit lines of one kind for one type of entity */
typedef struct {
	cop_vec_t each; /* for "*", or for everyone together */
	cop_map_t named; /* cop_vec_t by name */
} lines_t;

/* All Limit lines that name one queue and one partition, or none */
typedef struct {
	lines_t lines[COP_LIMIT_KINDS][COP_ENTITIES + 1];
} scope_t;

static char *_scope_key(const cop_queue_conf_t *queue, const char *partition)
{
	return cop_format("%zu %s", queue->index, partition ? partition : "");
}

static void _index_limit(cop_ledger_t *ledger, const cop_limit_t *limit)
{
	char *key = _scope_key(limit->queue, limit->partition);
	scope_t *scope = cop_map_get_name(&ledger->scopes, key);
	lines_t *lines;
	cop_vec_t *list;

	if (!scope) {
		scope = cop_alloc(1, sizeof(*scope));
		cop_map_set_name(&ledger->scopes, key, scope);
	}
	free(key);
	lines = &scope->lines[limit->kind][limit->entity];
	list = limit->name ? cop_map_get_name(&lines->named, limit->name) :
			     &lines->each;
	if (!list) {
		list = cop_alloc(1, sizeof(*list));
		cop_map_set_name(&lines->named, limit->name, list);
	}
	cop_vec_add(list, limit);
}

static void _free_list(void *value)
{
	cop_vec_free(value, NULL);
	free(value);
}

static void _free_scope(void *value)
{
	scope_t *scope = value;

	for (int kind = 0; kind < COP_LIMIT_KINDS; kind++) {
		for (int entity = 0; entity <= COP_ENTITIES; entity++) {
			lines_t *lines = &scope->lines[kind][entity];

			cop_vec_free(&lines->each, NULL);
			cop_map_free(&lines->named, _free_list);
		}
	}
	free(scope);
}

/* Each line has its own tallies, so every job in one adds to it. */
static cop_tally_t *_get_tally(cop_ledger_t *ledger, const cop_bound_t *bound)
{
	const cop_limit_t *limit = bound->limit;
	char *key = cop_format("%p %p %s", (const void *) limit,
			       (const void *) bound->pool,
			       bound->name ? bound->name : "");
	cop_tally_t *tally = cop_map_get_name(&ledger->tallies, key);

	if (tally) {
		free(key);
	} else {
		tally = cop_alloc(1, sizeof(*tally));
		tally->key = key;
		cop_meter_init(&tally->meter, ledger->resources);
		tally->meter.counts_nodes =
			limit->kind <= COP_LIMIT_SOFT &&
			(bound->resources & COP_BIT(COP_NODE));
		cop_map_set_name(&ledger->tallies, key, tally);
	}
	tally->users++;
	return tally;
}

static void _drop_tally(cop_ledger_t *ledger, cop_tally_t *tally)
{
	if (--tally->users)
		return;
	cop_map_set_name(&ledger->tallies, tally->key, NULL);
	cop_meter_free(&tally->meter);
	free(tally->key);
	free(tally);
}

static void _add_bound(cop_ledger_t *ledger, cop_seat_t *seat,
		       const cop_bound_t *wanted)
{
	const cop_limit_t *limit = wanted->limit;
	cop_bound_t *bound;

	if (!wanted->resources)
		return;
	bound = cop_alloc(1, sizeof(*bound));
	*bound = *wanted;
	bound->tally = _get_tally(ledger, bound);
	cop_vec_add(&seat->bounds[limit->kind], bound);
	cop_vec_add(&seat->tallies[limit->kind], bound->tally);
	if (limit->partition || bound->pool)
		cop_vec_add(&seat->partition_tallies[limit->kind],
			    bound->tally);
}

/* A percent is a part of a pool, so it is counted pool by pool. */
static void _add_line(cop_ledger_t *ledger, cop_seat_t *seat,
		      const cop_limit_t *limit, cop_mask_t resources)
{
	cop_bound_t bound = { .limit = limit };

	if (limit->entity != COP_EVERYONE)
		bound.name = seat->names[limit->entity];
	bound.resources = resources & ~limit->max.percent;
	_add_bound(ledger, seat, &bound);
	bound.resources = resources & limit->max.percent;
	bound.pool = seat->partition->pool;
	_add_bound(ledger, seat, &bound);
}

/* A line with a name replaces the one with "*", resource by resource. */
static void _add_lines(cop_ledger_t *ledger, cop_seat_t *seat,
		       const lines_t *lines, const char *name)
{
	const cop_vec_t *named =
		name ? cop_map_get_name(&lines->named, name) : NULL;
	cop_mask_t replaced = 0;

	for (size_t i = 0; named && i < named->count; i++) {
		const cop_limit_t *limit = named->items[i];

		_add_line(ledger, seat, limit, limit->max.named);
		replaced |= limit->max.named;
	}
	COP_EACH (const cop_limit_t, limit, &lines->each)
		_add_line(ledger, seat, limit, limit->max.named & ~replaced);
}

static void _add_scope(cop_ledger_t *ledger, cop_seat_t *seat,
		       const cop_queue_conf_t *queue, const char *partition)
{
	static const cop_key_t order[] = { COP_GROUP, COP_ACCOUNT, COP_EVERYONE,
					   COP_USER };
	char *key = _scope_key(queue, partition);
	const scope_t *scope = cop_map_get_name(&ledger->scopes, key);

	free(key);
	for (int kind = 0; scope && kind < COP_LIMIT_KINDS; kind++) {
		for (size_t i = 0; i < COP_COUNT(order); i++) {
			cop_key_t entity = order[i];

			_add_lines(ledger, seat, &scope->lines[kind][entity],
				   entity == COP_EVERYONE ?
					   NULL :
					   seat->names[entity]);
		}
	}
}

static void _free_seat(cop_ledger_t *ledger, cop_seat_t *seat)
{
	for (int kind = 0; kind < COP_LIMIT_KINDS; kind++) {
		COP_EACH (cop_tally_t, tally, &seat->tallies[kind])
			_drop_tally(ledger, tally);
		cop_vec_free(&seat->bounds[kind], free);
		cop_vec_free(&seat->tallies[kind], NULL);
		cop_vec_free(&seat->partition_tallies[kind], NULL);
	}
	for (int entity = 0; entity < COP_ENTITIES; entity++)
		free(seat->names[entity]);
	seat->queue->seats--;
	cop_map_set_name(&ledger->seats, seat->key, NULL);
	free(seat->key);
	free(seat);
}

static void _tidy_seat(void *value, void *arg)
{
	cop_seat_t *seat = value;
	cop_ledger_t *ledger = arg;

	if (!seat->users)
		_free_seat(ledger, seat);
	else if (cop_seat_over_soft(seat, ~(cop_mask_t) 0))
		ledger->over_soft++;
}

extern cop_seat_t *cop_seat_get(cop_ledger_t *ledger, cop_queue_t *queue,
				cop_partition_t *partition,
				const char *const names[COP_ENTITIES])
{
	char *key =
		cop_format("%p %p %s:%s:%s", (void *) queue, (void *) partition,
			   names[COP_USER], names[COP_GROUP],
			   names[COP_ACCOUNT] ? names[COP_ACCOUNT] : "");
	cop_seat_t *seat = cop_map_get_name(&ledger->seats, key);

	if (seat) {
		free(key);
		return seat;
	}
	seat = cop_alloc(1, sizeof(*seat));
	seat->key = key;
	seat->queue = queue;
	seat->partition = partition;
	seat->share = cop_queue_share(queue, partition->pool);
	for (int entity = 0; entity < COP_ENTITIES; entity++)
		if (names[entity])
			seat->names[entity] = cop_strdup(names[entity]);
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		_add_scope(ledger, seat, up, partition->name);
		_add_scope(ledger, seat, up, NULL);
	}
	queue->seats++;
	cop_map_set_name(&ledger->seats, key, seat);
	return seat;
}

extern bool cop_seat_over_soft(const cop_seat_t *seat, cop_mask_t mask)
{
	COP_EACH (const cop_bound_t, bound, &seat->bounds[COP_LIMIT_SOFT])
		COP_EACH_BIT (r, bound->resources & mask)
			if (cop_above(
				    cop_meter_standing(&bound->tally->meter, r),
				    cop_bound_max(bound, r)))
				return true;
	return false;
}

extern void cop_seats_index_limits(cop_ledger_t *ledger)
{
	COP_EACH (const cop_limit_t, limit, &ledger->policy->limits)
		_index_limit(ledger, limit);
}

extern void cop_seats_tidy(cop_ledger_t *ledger)
{
	ledger->over_soft = 0;
	cop_map_walk(&ledger->seats, _tidy_seat, ledger);
}

extern void cop_seats_free(cop_ledger_t *ledger)
{
	cop_seats_tidy(ledger);
	cop_map_free(&ledger->seats, NULL);
	cop_map_free(&ledger->tallies, NULL);
	cop_map_free(&ledger->scopes, _free_scope);
}
