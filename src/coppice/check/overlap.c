/*
 * overlap.c - partitions that share nodes but not a pool
 *
 * A partition may be in only one pool. So pools that overlap, directly or by
 * way of others, form a group, and the warning gives one PoolName line for it.
 */
#include "src/coppice/check/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/common/util/text.h"

typedef struct overlap_pool {
	const char *name;
	const cop_pool_conf_t *conf; /* NULL for a partition on its own */
	cop_vec_t partitions; /* char */
	struct overlap_pool *joined; /* an earlier pool of its group, or NULL */
	size_t index;
	const char *example[2]; /* in a group's first: overlapping partitions */
} overlap_pool_t;

typedef struct {
	const cop_policy_t *policy;
	cop_vec_t pools; /* the declared ones first */
	cop_map_t by_name, by_partition;
} pool_table_t;

static overlap_pool_t *_get_pool(pool_table_t *table, const char *name)
{
	overlap_pool_t *pool = cop_map_get_name(&table->by_name, name);

	if (pool)
		return pool;
	pool = cop_calloc(1, sizeof(*pool));
	pool->name = name;
	pool->index = table->pools.count;
	cop_vec_add(&table->pools, pool);
	cop_map_set_name(&table->by_name, name, pool);
	return pool;
}

static void _add_partition(pool_table_t *table, overlap_pool_t *pool,
			   const char *name)
{
	cop_vec_add(&pool->partitions, name);
	cop_map_set_name(&table->by_partition, name, pool);
}

static void _find_pools(pool_table_t *table, const cop_ctld_t *ctld)
{
	COP_EACH (const cop_pool_conf_t, conf, &table->policy->pools) {
		overlap_pool_t *pool = _get_pool(table, conf->name);

		pool->conf = conf;
		COP_EACH (const char, name, &conf->partitions)
			_add_partition(table, pool, name);
	}
	COP_EACH (const cop_ctld_partition_t, partition, &ctld->partitions)
		if (!cop_map_get_name(&table->by_partition, partition->name))
			_add_partition(table, _get_pool(table, partition->name),
				       partition->name);
}

static overlap_pool_t *_first_of_group(overlap_pool_t *pool)
{
	while (pool && pool->joined)
		pool = pool->joined;
	return pool;
}

static void _join(const pool_table_t *table, const char *a, const char *b)
{
	overlap_pool_t *x =
		_first_of_group(cop_map_get_name(&table->by_partition, a));
	overlap_pool_t *y =
		_first_of_group(cop_map_get_name(&table->by_partition, b));
	overlap_pool_t *first = x->index < y->index ? x : y;

	if (x == y)
		return;
	(first == x ? y : x)->joined = first;
	first->example[0] = a;
	first->example[1] = b;
}

static void _cite(FILE *out, const char **separator, cop_origin_t origin)
{
	fprintf(out, "%s%s:%d", *separator, basename(origin.file), origin.line);
	*separator = ", ";
}

/* A queue may have one Share of a pool, so only the first pool's can stay. */
static void _write_lines_to_remove(FILE *out, const pool_table_t *table,
				   const overlap_pool_t *first)
{
	const char *separator = " in place of ";

	COP_EACH (overlap_pool_t, pool, &table->pools)
		if (pool->conf && _first_of_group(pool) == first)
			_cite(out, &separator, pool->conf->origin);
	separator = ", and without the Share at ";
	COP_EACH (const cop_queue_conf_t, queue, &table->policy->queues) {
		COP_EACH (const cop_share_conf_t, share, &queue->shares) {
			overlap_pool_t *pool;

			if (!share->pool)
				continue;
			pool = cop_map_get_name(&table->by_name, share->pool);
			if (pool != first && _first_of_group(pool) == first)
				_cite(out, &separator, share->origin);
		}
	}
}

static void _write_pool_line(FILE *out, const pool_table_t *table,
			     const overlap_pool_t *first)
{
	const char *separator = " Partitions=";

	if (cop_text_is_of(first->name, COP_POOL_ALPHABET) &&
	    strlen(first->name) <= COP_MAX_NAME)
		fprintf(out, "PoolName=%s", first->name);
	else
		fprintf(out, "PoolName=pool%zu", first->index);
	COP_EACH (overlap_pool_t, pool, &table->pools) {
		if (_first_of_group(pool) != first)
			continue;
		COP_EACH (const char, name, &pool->partitions) {
			fprintf(out, "%s%s", separator, name);
			separator = ",";
		}
	}
	separator = " ShareBy=";
	COP_EACH_BIT (r, first->conf ? first->conf->share_by : 0) {
		fprintf(out, "%s%s", separator,
			table->policy->resources.names[r]);
		separator = ",";
	}
}

static void _warn_of_group(const pool_table_t *table,
			   const overlap_pool_t *first, cop_vec_t *warnings)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	fprintf(out,
		"partitions %s and %s overlap but are not in one pool, so a guarantee in one cannot be reclaimed from the other; join them with this line",
		first->example[0], first->example[1]);
	_write_lines_to_remove(out, table, first);
	fputs(": ", out);
	_write_pool_line(out, table, first);
	fclose(out);
	cop_warn(warnings, (cop_origin_t){ 0 }, "%s", text);
	free(text);
}

extern void cop_warn_about_overlaps(const cop_policy_t *policy,
				    const cop_ctld_t *ctld, cop_vec_t *warnings)
{
	pool_table_t table = { .policy = policy };

	_find_pools(&table, ctld);
	COP_EACH (const cop_ctld_partition_t, b, &ctld->partitions) {
		COP_EACH (const cop_ctld_partition_t, a, &ctld->partitions) {
			if (a == b)
				break;
			if (cop_ctld_overlap(a, b))
				_join(&table, a->name, b->name);
		}
	}
	COP_EACH (const overlap_pool_t, pool, &table.pools)
		if (!pool->joined && pool->example[0])
			_warn_of_group(&table, pool, warnings);
}
