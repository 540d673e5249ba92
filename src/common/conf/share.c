/* share.c - Share lines */
#include "src/common/conf/share.h"

#include <stdlib.h>

enum {
	KEY_PARTITION = COP_Q_CAPACITIES + COP_CAPACITY_KEYS,
	KEY_POOL
};

#define AT(member) offsetof(cop_share_draft_t, member)

static const cop_key_spec_t keys[] = {
	{ "Share", cop_field_queue, AT(name) },
	[COP_Q_CAPACITIES] = COP_CAPACITY_ROWS(AT(share.capacities)),
	[KEY_PARTITION] = { "Partition", cop_field_name, AT(partition) },
	[KEY_POOL] = { "Pool", cop_field_name, AT(share.pool) },
};

extern char *cop_share_key(const cop_queue_draft_t *queue, const char *pool)
{
	return cop_format("%s,%s", pool ? pool : "", queue->conf.name);
}

static void _finish(cop_reader_t *reader, void *draft)
{
	cop_share_draft_t *line = draft;

	line->share.origin = line->draft.origin;
	if (cop_draft_lacks(draft,
			    COP_BIT(KEY_PARTITION) | COP_BIT(KEY_POOL)) ||
	    (line->partition && line->share.pool)) {
		cop_reader_error(reader, line->draft.origin,
				 "Share needs either Partition or Pool");
		line->partition = line->share.pool = NULL;
	}
	if (cop_draft_lacks(draft, COP_Q_CAPACITY_BITS))
		cop_reader_error(
			reader, line->draft.origin,
			"Share needs Capacity, MaxCapacity, LeafCapacity or LeafMaxCapacity");
}

/* Only warn: the name may be a partition's, and those are not known here. */
static void _warn_of_undeclared(cop_reader_t *reader,
				const cop_share_conf_t *share)
{
	cop_guess_t guess = { .word = share->pool };

	if (reader->policy->warnings.count >= COP_CONF_MAX_ERRORS)
		return;
	COP_EACH (cop_pool_conf_t, pool, &reader->policy->pools)
		cop_guess_try(&guess, pool->name);
	cop_reader_warn(
		reader, share->origin,
		"no PoolName line declares %s, so it is taken for a partition%s%s%s",
		share->pool, guess.best ? "; did you mean " : "",
		guess.best ? guess.best : "", guess.best ? "?" : "");
}

static void _check_leaf_keys(cop_reader_t *reader, cop_share_draft_t *line,
			     const cop_queue_draft_t *queue)
{
	if (!cop_draft_has(&line->draft, COP_Q_LEAF_BITS) ||
	    !cop_draft_lacks(&queue->draft, COP_BIT(COP_Q_AUTO_CREATE)))
		return;
	cop_reader_error(
		reader,
		cop_origin_later(line->draft.origin, queue->conf.origin),
		"a Share for leaves does nothing on queue %.255s: it has no AutoCreate",
		queue->conf.name);
	line->draft.wrong |= COP_Q_LEAF_BITS;
}

static void _add(cop_reader_t *reader, cop_map_t *shares,
		 cop_share_draft_t *line, cop_queue_draft_t *queue)
{
	char *key = cop_share_key(queue, line->share.pool);
	const cop_share_draft_t *first = cop_map_get_name(shares, key);

	if (first) {
		cop_reader_repeated(
			reader, line->draft.origin, first->draft.origin,
			"queue %.255s has a Share of pool %s already",
			queue->conf.name, line->share.pool);
	} else {
		cop_map_set_name(shares, key, line);
		cop_vec_add(&queue->conf.shares, &line->share);
		line->queue = queue;
		_check_leaf_keys(reader, line, queue);
	}
	free(key);
}

static void _check(cop_reader_t *reader)
{
	cop_map_t shares = { 0 };

	COP_EACH (cop_share_draft_t, line, &reader->drafts[COP_LINE_SHARE]) {
		cop_queue_draft_t *queue =
			cop_queues_non_route(reader, line->name);
		cop_share_conf_t *share = &line->share;

		if (share->pool &&
		    !cop_map_get_name(&reader->pools, share->pool)) {
			_warn_of_undeclared(reader, share);
			line->partition = share->pool;
		}
		if (line->partition)
			share->pool =
				cop_pool_name_for(reader, line->partition);
		if (queue == reader->root)
			cop_reader_error(
				reader, line->draft.origin,
				"Share cannot name root, which is the whole pool");
		else if (queue && share->pool)
			_add(reader, &shares, line, queue);
		if (queue &&
		    !cop_draft_lacks(&line->draft, COP_BIT(COP_Q_CAPACITIES)))
			queue->has_shares = true;
	}
	cop_capacities_check(reader, &shares);
	cop_map_free(&shares, NULL);
}

const cop_line_spec_t cop_share_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(cop_share_draft_t),
	.most = COP_CONF_MAX_SHARES,
	.finish = _finish,
	.check = _check,
};
