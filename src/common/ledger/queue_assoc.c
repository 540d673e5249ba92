/* queue_assoc.c - the limits that bind one owner in one queue and partition */
#include "src/common/ledger/queue_assoc.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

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
		scope = cop_calloc(1, sizeof(*scope));
		cop_map_set_name(&ledger->scopes, key, scope);
	}
	free(key);
	lines = &scope->lines[limit->kind][limit->entity];
	list = limit->name ? cop_map_get_name(&lines->named, limit->name) :
			     &lines->each;
	if (!list) {
		list = cop_calloc(1, sizeof(*list));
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

/*
 * Each Limit line has its own usage records, which all jobs that it binds add
 * to.
 */
static cop_limit_usage_t *_get_limit_usage(cop_ledger_t *ledger,
					   const cop_bound_t *bound)
{
	const cop_limit_t *limit = bound->limit;
	char *key = cop_format("%p %p %s", (const void *) limit,
			       (const void *) bound->pool,
			       bound->name ? bound->name : "");
	cop_limit_usage_t *limit_usage =
		cop_map_get_name(&ledger->limit_usages, key);

	if (limit_usage) {
		free(key);
	} else {
		limit_usage = cop_calloc(1, sizeof(*limit_usage));
		limit_usage->key = key;
		cop_usage_init(&limit_usage->usage, ledger->resources);
		limit_usage->usage.counts_nodes =
			limit->kind <= COP_LIMIT_SOFT &&
			(bound->resources & COP_BIT(COP_NODE));
		cop_map_set_name(&ledger->limit_usages, key, limit_usage);
	}
	limit_usage->users++;
	return limit_usage;
}

static void _drop_limit_usage(cop_ledger_t *ledger,
			      cop_limit_usage_t *limit_usage)
{
	if (--limit_usage->users)
		return;
	cop_map_set_name(&ledger->limit_usages, limit_usage->key, NULL);
	cop_usage_free(&limit_usage->usage);
	free(limit_usage->key);
	free(limit_usage);
}

static void _add_bound(cop_ledger_t *ledger, cop_queue_assoc_t *assoc,
		       const cop_bound_t *wanted)
{
	const cop_limit_t *limit = wanted->limit;
	cop_bound_t *bound;

	if (!wanted->resources)
		return;
	bound = cop_calloc(1, sizeof(*bound));
	*bound = *wanted;
	bound->limit_usage = _get_limit_usage(ledger, bound);
	cop_vec_add(&assoc->bounds[limit->kind], bound);
	cop_vec_add(&assoc->limit_usages[limit->kind], bound->limit_usage);
}

/* A percent is a part of a pool, so it is counted pool by pool. */
static void _add_line(cop_ledger_t *ledger, cop_queue_assoc_t *assoc,
		      const cop_limit_t *limit, cop_mask_t resources)
{
	cop_bound_t bound = { .limit = limit };

	if (limit->entity != COP_EVERYONE)
		bound.name = assoc->names[limit->entity];
	bound.resources = resources & ~limit->max.percent;
	_add_bound(ledger, assoc, &bound);
	bound.resources = resources & limit->max.percent;
	bound.pool = assoc->partition->pool;
	_add_bound(ledger, assoc, &bound);
}

/* A line with a name replaces the one with "*", resource by resource. */
static void _add_lines(cop_ledger_t *ledger, cop_queue_assoc_t *assoc,
		       const lines_t *lines, const char *name)
{
	const cop_vec_t *named =
		name ? cop_map_get_name(&lines->named, name) : NULL;
	cop_mask_t replaced = 0;

	for (size_t i = 0; named && i < named->count; i++) {
		const cop_limit_t *limit = named->items[i];

		_add_line(ledger, assoc, limit, limit->max.named);
		replaced |= limit->max.named;
	}
	COP_EACH (const cop_limit_t, limit, &lines->each)
		_add_line(ledger, assoc, limit, limit->max.named & ~replaced);
}

static void _add_scope(cop_ledger_t *ledger, cop_queue_assoc_t *assoc,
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

			_add_lines(ledger, assoc, &scope->lines[kind][entity],
				   entity == COP_EVERYONE ?
					   NULL :
					   assoc->names[entity]);
		}
	}
}

static cop_member_t *_get_member(cop_ledger_t *ledger, cop_share_t *share,
				 const char *user)
{
	char *key = cop_format("%p %s", (void *) share, user);
	cop_member_t *member = cop_map_get_name(&ledger->members, key);

	if (member) {
		free(key);
	} else {
		member = cop_calloc(1, sizeof(*member));
		member->key = key;
		member->share = share;
		cop_usage_init(&member->usage, ledger->resources);
		member->usage.counts_nodes = share->usage.counts_nodes;
		cop_map_set_name(&ledger->members, key, member);
	}
	member->assocs++;
	return member;
}

static void _drop_member(cop_ledger_t *ledger, cop_member_t *member)
{
	if (!member || --member->assocs)
		return;
	cop_map_set_name(&ledger->members, member->key, NULL);
	cop_usage_free(&member->usage);
	free(member->key);
	free(member);
}

static void _free_assoc(cop_ledger_t *ledger, cop_queue_assoc_t *assoc)
{
	_drop_member(ledger, assoc->member);
	for (int kind = 0; kind < COP_LIMIT_KINDS; kind++) {
		COP_EACH (cop_limit_usage_t, limit_usage,
			  &assoc->limit_usages[kind])
			_drop_limit_usage(ledger, limit_usage);
		cop_vec_free(&assoc->bounds[kind], free);
		cop_vec_free(&assoc->limit_usages[kind], NULL);
	}
	for (int entity = 0; entity < COP_ENTITIES; entity++)
		free(assoc->names[entity]);
	assoc->queue->assocs--;
	cop_map_set_name(&ledger->assocs, assoc->key, NULL);
	free(assoc->key);
	free(assoc);
}

static void _tidy_assoc(void *value, void *arg)
{
	cop_queue_assoc_t *assoc = value;
	cop_ledger_t *ledger = arg;

	if (!assoc->users)
		_free_assoc(ledger, assoc);
	else if (cop_queue_assoc_over_soft(assoc, ~(cop_mask_t) 0, NULL))
		ledger->over_soft++;
}

extern cop_queue_assoc_t *
cop_queue_assoc_get(cop_ledger_t *ledger, cop_queue_t *queue,
		    cop_partition_t *partition,
		    const char *const names[COP_ENTITIES])
{
	char *key =
		cop_format("%p %p %s:%s:%s", (void *) queue, (void *) partition,
			   names[COP_USER], names[COP_GROUP],
			   names[COP_ACCOUNT] ? names[COP_ACCOUNT] : "");
	cop_queue_assoc_t *assoc = cop_map_get_name(&ledger->assocs, key);

	if (assoc) {
		free(key);
		return assoc;
	}
	assoc = cop_calloc(1, sizeof(*assoc));
	assoc->key = key;
	assoc->queue = queue;
	assoc->partition = partition;
	assoc->share = cop_queue_share(queue, partition->pool);
	if (queue->conf->user_share)
		assoc->member =
			_get_member(ledger, assoc->share, names[COP_USER]);
	for (int entity = 0; entity < COP_ENTITIES; entity++)
		if (names[entity])
			assoc->names[entity] = cop_strdup(names[entity]);
	for (const cop_queue_conf_t *up = queue->conf; up; up = up->parent) {
		_add_scope(ledger, assoc, up, partition->name);
		_add_scope(ledger, assoc, up, NULL);
	}
	queue->assocs++;
	cop_map_set_name(&ledger->assocs, key, assoc);
	return assoc;
}

extern bool cop_queue_assoc_over_soft(const cop_queue_assoc_t *assoc,
				      cop_mask_t mask,
				      const cop_whatif_t *whatif)
{
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[COP_LIMIT_SOFT]) {
		const cop_usage_t *usage = &bound->limit_usage->usage;

		COP_EACH_BIT (r, bound->resources & mask)
			if (cop_above(cop_usage_standing(usage, r, whatif),
				      cop_bound_max(bound, r)))
				return true;
	}
	return false;
}

extern void cop_queue_assocs_index_limits(cop_ledger_t *ledger)
{
	COP_EACH (const cop_limit_t, limit, &ledger->policy->limits)
		_index_limit(ledger, limit);
}

extern void cop_queue_assocs_tidy(cop_ledger_t *ledger)
{
	ledger->over_soft = 0;
	cop_map_walk(&ledger->assocs, _tidy_assoc, ledger);
}

extern void cop_queue_assocs_free(cop_ledger_t *ledger)
{
	cop_queue_assocs_tidy(ledger);
	cop_map_free(&ledger->assocs, NULL);
	cop_map_free(&ledger->members, NULL);
	cop_map_free(&ledger->limit_usages, NULL);
	cop_map_free(&ledger->scopes, _free_scope);
}
