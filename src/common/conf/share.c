/* share.c - Share lines */
#include "src/common/conf/share.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/policy/phase.h"

enum {
	KEY_PARTITION = COP_Q_CAPACITIES + COP_CAPACITY_KEYS,
	KEY_POOL,
	KEY_WHEN
};

#define AT(member) offsetof(cop_share_draft_t, member)

static int _parse_when(const cop_word_t *word)
{
	cop_share_draft_t *line = word->field;
	const char *name = word->text + (*word->text == '!');

	if (!*name || strchr(name, ','))
		return cop_error_set(word->err, "expected WINDOW or !WINDOW");
	line->share.when_outside = name != word->text;
	line->when = cop_field_refer(word, name);
	line->when->is_window = true;
	return 0;
}

static const cop_key_spec_t keys[] = {
	{ "Share", cop_field_queue, AT(name) },
	[COP_Q_CAPACITIES] = COP_CAPACITY_ROWS(AT(share.capacities)),
	[KEY_PARTITION] = { "Partition", cop_field_name, AT(partition) },
	[KEY_POOL] = { "Pool", cop_field_name, AT(share.pool) },
	[KEY_WHEN] = { "When", _parse_when, 0 },
};

extern char *cop_share_key(const cop_queue_draft_t *queue, const char *pool)
{
	return cop_format("%s,%s", pool ? pool : "", queue->conf.name);
}

static void _finish(cop_reader_t *reader, void *draft)
{
	cop_share_draft_t *line = draft;

	line->share.origin = line->draft.origin;
	if (line->partition && line->share.pool) {
		cop_reader_error(
			reader, line->draft.origin,
			"Share takes either Partition or Pool, not both");
		line->partition = line->share.pool = NULL;
		line->bad_pool = true;
	}
	if (line->draft.wrong & (COP_BIT(KEY_PARTITION) | COP_BIT(KEY_POOL)))
		line->bad_pool = !line->partition && !line->share.pool;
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

/* RET -1 if the line has a When that cannot be used */
static int _find_window(cop_reader_t *reader, cop_share_draft_t *line)
{
	cop_vec_t *windows = &reader->policy->share_windows;
	cop_share_conf_t *share = &line->share;
	size_t index = 0;

	if (cop_draft_lacks(&line->draft, COP_BIT(KEY_WHEN)))
		return 0;
	if (!(share->when = cop_window_found(line->when)))
		return -1;
	while (index < windows->count && windows->items[index] != share->when)
		index++;
	if (index == COP_MAX_PHASE_WINDOWS) {
		cop_reader_error(reader, line->draft.origin,
				 "Share lines name more than %d windows",
				 COP_MAX_PHASE_WINDOWS);
		return -1;
	}
	if (index == windows->count)
		cop_vec_add(windows, share->when);
	share->when_bit = COP_BIT(index);
	return 0;
}

static void _find_pool(cop_reader_t *reader, cop_share_draft_t *line)
{
	cop_share_conf_t *share = &line->share;

	if (share->pool && !cop_map_get_name(&reader->pools, share->pool)) {
		_warn_of_undeclared(reader, share);
		line->partition = share->pool;
	}
	if (line->partition)
		share->pool = cop_pool_name_for(reader, line->partition);
}

static void _report_repeat(cop_reader_t *reader, const cop_share_draft_t *line,
			   const cop_share_draft_t *first)
{
	const cop_share_conf_t *share = &line->share;

	cop_reader_repeated(reader, line->draft.origin, first->draft.origin,
			    "queue %.255s has a Share of %s%s%s already",
			    first->queue->conf.name,
			    share->pool ? "pool " : "every pool",
			    share->pool ? share->pool : "",
			    share->when ? " with this When" : "");
}

static void _add(cop_reader_t *reader, cop_map_t *shares,
		 cop_share_draft_t *line, cop_queue_draft_t *queue)
{
	char *key = cop_share_key(queue, line->share.pool);
	cop_share_draft_t *other = cop_map_get_name(shares, key), *last = NULL;

	while (other &&
	       (other->share.when != line->share.when ||
		other->share.when_outside != line->share.when_outside)) {
		last = other;
		other = other->next;
	}
	if (other) {
		_report_repeat(reader, line, other);
	} else {
		if (last)
			last->next = line;
		else
			cop_map_set_name(shares, key, line);
		cop_vec_add(&queue->conf.shares, &line->share);
		line->queue = queue;
		_check_leaf_keys(reader, line, queue);
	}
	free(key);
}

/* A line with When wins, then one that names a pool, then the first. */
extern int cop_share_compare(const cop_share_conf_t *a,
			     const cop_share_conf_t *b)
{
	if (!a->when != !b->when)
		return a->when ? -1 : 1;
	if (!a->pool != !b->pool)
		return a->pool ? -1 : 1;
	return a->origin.order - b->origin.order;
}

static int _compare_items(const void *a, const void *b)
{
	return cop_share_compare(*(cop_share_conf_t *const *) a,
				 *(cop_share_conf_t *const *) b);
}

static void _find_phases(cop_reader_t *reader)
{
	cop_policy_t *policy = reader->policy;
	const cop_vec_t *windows = &policy->share_windows;
	const cop_window_t *last;

	if (cop_phases_find(windows, &policy->phases) == 0)
		return;
	last = windows->items[windows->count - 1];
	cop_reader_error(
		reader, last->origin,
		"the windows of Share lines overlap in more than %d ways, or have too many holidays",
		COP_MAX_PHASES);
}

static void _check(cop_reader_t *reader)
{
	cop_map_t shares = { 0 };

	COP_EACH (cop_share_draft_t, line, &reader->drafts[COP_LINE_SHARE]) {
		cop_queue_draft_t *queue =
			cop_queues_non_route(reader, line->name);

		_find_pool(reader, line);
		if (queue == reader->root)
			cop_reader_error(
				reader, line->draft.origin,
				"Share cannot name root, which is the whole pool");
		else if (queue && !line->bad_pool &&
			 _find_window(reader, line) == 0)
			_add(reader, &shares, line, queue);
		if (queue &&
		    !cop_draft_lacks(&line->draft, COP_BIT(COP_Q_CAPACITIES)))
			queue->has_shares = true;
	}
	COP_EACH (cop_queue_conf_t, queue, &reader->policy->queues)
		cop_vec_sort(&queue->shares, _compare_items);
	_find_phases(reader);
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
