/*
 * overlap.c - partitions that share nodes but not a pool
 *
 * A partition may be in only one pool. So pools that overlap, directly or by
 * way of others, form a group, and the advice is one PoolName line for all of
 * it.
 */
#include "src/coppice/check/inquiry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/common/util/text.h"

typedef struct pool {
	const char *name;
	const cop_pool_conf_t *conf; /* NULL for a partition on its own */
	cop_vec_t partitions; /* char */
	struct pool *joined; /* an earlier pool of its group, or NULL */
	size_t index;
	const char *example[2]; /* in a group's first: two that overlap */
} pool_t;

typedef struct {
	const cop_policy_t *policy;
	cop_vec_t pools; /* the declared ones first */
	cop_map_t by_name, by_partition;
} alloc_t;

static pool_t *_get_pool(alloc_t *alloc, const char *name)
{
	pool_t *pool = cop_map_get_name(&alloc->by_name, name);

	if (pool)
		return pool;
	pool = cop_calloc(1, sizeof(*pool));
	pool->name = name;
	pool->index = alloc->pools.count;
	cop_vec_add(&alloc->pools, pool);
	cop_map_set_name(&alloc->by_name, name, pool);
	return pool;
}

static void _add_partition(alloc_t *alloc, pool_t *pool, const char *name)
{
	cop_vec_add(&pool->partitions, name);
	cop_map_set_name(&alloc->by_partition, name, pool);
}

static void _find_pools(alloc_t *alloc, const cop_site_t *site)
{
	COP_EACH (const cop_pool_conf_t, conf, &alloc->policy->pools) {
		pool_t *pool = _get_pool(alloc, conf->name);

		pool->conf = conf;
		COP_EACH (const char, name, &conf->partitions)
			_add_partition(alloc, pool, name);
	}
	COP_EACH (const cop_site_partition_t, partition, &site->partitions)
		if (!cop_map_get_name(&alloc->by_partition, partition->name))
			_add_partition(alloc, _get_pool(alloc, partition->name),
				       partition->name);
}

static pool_t *_first_of_group(pool_t *pool)
{
	while (pool && pool->joined)
		pool = pool->joined;
	return pool;
}

static bool _overlap(const int *a, const int *b)
{
	while (*a >= 0 && *b >= 0) {
		if (a[1] < b[0])
			a += 2;
		else if (b[1] < a[0])
			b += 2;
		else
			return true;
	}
	return false;
}

static void _join(const alloc_t *alloc, const char *a, const char *b)
{
	pool_t *x = _first_of_group(cop_map_get_name(&alloc->by_partition, a));
	pool_t *y = _first_of_group(cop_map_get_name(&alloc->by_partition, b));
	pool_t *first = x->index < y->index ? x : y;

	if (x == y)
		return;
	(first == x ? y : x)->joined = first;
	first->example[0] = a;
	first->example[1] = b;
}

static void _find_groups(const alloc_t *alloc, const cop_site_t *site)
{
	COP_EACH (const cop_site_partition_t, b, &site->partitions) {
		COP_EACH (const cop_site_partition_t, a, &site->partitions) {
			if (a == b)
				break;
			if (_overlap(a->ranges, b->ranges))
				_join(alloc, a->name, b->name);
		}
	}
}

static void _cite(FILE *out, const char **joint, cop_origin_t origin)
{
	fprintf(out, "%s%s:%d", *joint, basename(origin.file), origin.line);
	*joint = ", ";
}

/* A queue may have one Share of a pool, so only the first pool's can stay. */
static void _write_lines_to_remove(FILE *out, const alloc_t *alloc,
				   const pool_t *first)
{
	const char *joint = " in place of ";

	COP_EACH (pool_t, pool, &alloc->pools)
		if (pool->conf && _first_of_group(pool) == first)
			_cite(out, &joint, pool->conf->origin);
	joint = ", and without the Share at ";
	COP_EACH (const cop_queue_conf_t, queue, &alloc->policy->queues) {
		COP_EACH (const cop_share_conf_t, share, &queue->shares) {
			pool_t *pool =
				cop_map_get_name(&alloc->by_name, share->pool);

			if (pool != first && _first_of_group(pool) == first)
				_cite(out, &joint, share->origin);
		}
	}
}

static void _write_pool_line(FILE *out, const alloc_t *alloc,
			     const pool_t *first)
{
	const char *joint = " Partitions=";

	if (cop_text_is_of(first->name, COP_POOL_ALPHABET) &&
	    strlen(first->name) <= COP_MAX_NAME)
		fprintf(out, "PoolName=%s", first->name);
	else
		fprintf(out, "PoolName=pool%zu", first->index);
	COP_EACH (pool_t, pool, &alloc->pools) {
		if (_first_of_group(pool) != first)
			continue;
		COP_EACH (const char, name, &pool->partitions) {
			fprintf(out, "%s%s", joint, name);
			joint = ",";
		}
	}
	joint = " ShareBy=";
	COP_EACH_BIT (r, first->conf ? first->conf->share_by : 0) {
		fprintf(out, "%s%s", joint, alloc->policy->resources.names[r]);
		joint = ",";
	}
}

static void _advise(const alloc_t *alloc, const pool_t *first,
		    cop_vec_t *warnings)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	fprintf(out,
		"partitions %s and %s overlap but are not in one pool, so a guarantee in one cannot be reclaimed from the other; join them with this line",
		first->example[0], first->example[1]);
	_write_lines_to_remove(out, alloc, first);
	fputs(": ", out);
	_write_pool_line(out, alloc, first);
	fclose(out);
	cop_advice_add(warnings, (cop_origin_t){ 0 }, "%s", text);
	free(text);
}

extern void cop_advice_on_overlaps(const cop_policy_t *policy,
				   const cop_site_t *site, cop_vec_t *warnings)
{
	alloc_t alloc = { .policy = policy };

	_find_pools(&alloc, site);
	_find_groups(&alloc, site);
	COP_EACH (const pool_t, pool, &alloc.pools)
		if (!pool->joined && pool->example[0])
			_advise(&alloc, pool, warnings);
}
