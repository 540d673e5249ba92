/* pool.c - PoolName lines */
#include "src/common/conf/reader.h"

#include <string.h>

#include "src/common/conf/value.h"

enum {
	KEY_NAME,
	KEY_PARTITIONS,
	KEY_SHARE_BY,
	KEY_CHARGE
};

typedef struct {
	cop_draft_t draft;
	cop_pool_conf_t pool;
} pool_draft_t;

#define AT(member) offsetof(pool_draft_t, member)

/* A pool may be named after a partition, and those names may have dots. */
static int _parse_name(const cop_word_t *word)
{
	if (!cop_text_is_of(word->text, COP_POOL_ALPHABET) ||
	    strlen(word->text) > COP_MAX_NAME)
		return cop_error_set(
			word->err,
			"a pool's name is 1 to %d letters, digits, _, - and dots",
			COP_MAX_NAME);
	return cop_field_name(word);
}

static int _parse_charge(const cop_word_t *word)
{
	return cop_field_choice(word, cop_charge_words);
}

static const cop_key_spec_t keys[] = {
	[KEY_NAME] = { "PoolName", _parse_name, AT(pool.name) },
	[KEY_PARTITIONS] = { "Partitions", cop_field_name_list,
			     AT(pool.partitions) },
	[KEY_SHARE_BY] = { "ShareBy", cop_field_resources, AT(pool.share_by) },
	[KEY_CHARGE] = { "Charge", _parse_charge, AT(pool.charge) },
};

static void _take_partition(cop_reader_t *reader, const pool_draft_t *line,
			    const char *partition)
{
	const pool_draft_t *first =
		cop_map_get_name(&reader->pool_of, partition);

	if (first)
		cop_reader_repeated(reader, line->draft.origin,
				    first->draft.origin,
				    "partition %s is in pool %s already",
				    partition, first->pool.name);
	else
		cop_map_set_name(&reader->pool_of, partition, line);
}

static void _finish(cop_reader_t *reader, void *draft)
{
	pool_draft_t *line = draft;
	cop_pool_conf_t *pool = &line->pool;
	const pool_draft_t *first;

	pool->origin = line->draft.origin;
	if (cop_draft_lacks(draft, COP_BIT(KEY_PARTITIONS) |
					   COP_BIT(KEY_SHARE_BY) |
					   COP_BIT(KEY_CHARGE)))
		cop_reader_error(
			reader, pool->origin,
			"PoolName needs Partitions, ShareBy or Charge");
	if (pool->charge == COP_CHARGE_NODE_SHARE &&
	    __builtin_popcountll(pool->share_by) == 1)
		cop_reader_warn(
			reader, pool->origin,
			"Charge=NodeShare compares only resources that are shared out, and ShareBy names just one");
	if (!pool->name)
		return;
	first = cop_map_get_name(&reader->pools, pool->name);
	if (first) {
		cop_reader_repeated(reader, pool->origin, first->draft.origin,
				    "pool %s is declared already", pool->name);
		return;
	}
	cop_map_set_name(&reader->pools, pool->name, line);
	cop_vec_add(&reader->policy->pools, pool);
	if (cop_draft_lacks(draft, COP_BIT(KEY_PARTITIONS)))
		_take_partition(reader, line, pool->name);
	COP_EACH (char, partition, &pool->partitions)
		_take_partition(reader, line, partition);
}

extern char *cop_pool_name_for(const cop_reader_t *reader, char *partition)
{
	const pool_draft_t *line =
		cop_map_get_name(&reader->pool_of, partition);

	return line ? line->pool.name : partition;
}

const cop_line_spec_t cop_pool_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(pool_draft_t),
	.most = COP_CONF_MAX_POOLS,
	.finish = _finish,
};
