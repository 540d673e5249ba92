/* limit.c - Limit lines */
#include "src/common/conf/queue.h"

#include <stdlib.h>
#include <string.h>

enum {
	KEY_KIND,
	KEY_ENTITIES, /* by cop_key_t */
	KEY_QUEUE = KEY_ENTITIES + COP_ENTITIES,
	KEY_PARTITION,
	KEY_MAX,
};

typedef struct limit_draft {
	cop_draft_t draft;
	cop_limit_t limit;
	cop_ref_t *queue;
	const struct limit_draft *before; /* previous line of the same scope */
} limit_draft_t;

#define AT(member) offsetof(limit_draft_t, member)

static int _parse_kind(const cop_word_t *word)
{
	return cop_field_choice(word, cop_limit_words);
}

static int _parse_entity(const cop_word_t *word)
{
	return strcmp(word->text, "*") ? cop_field_name(word) : 0;
}

static int _parse_account(const cop_word_t *word)
{
	cop_text_lower(word->text);
	return _parse_entity(word);
}

static const cop_key_spec_t keys[] = {
	[KEY_KIND] = { "Limit", _parse_kind, AT(limit.kind) },
	[KEY_ENTITIES] = { "User", _parse_entity, AT(limit.name) },
	{ "Group", _parse_entity, AT(limit.name) },
	{ "Account", _parse_account, AT(limit.name) },
	[KEY_QUEUE] = { "Queue", cop_field_queue, AT(queue) },
	[KEY_PARTITION] = { "Partition", cop_field_name, AT(limit.partition) },
	[KEY_MAX] = { "Max", cop_field_limit_max, AT(limit.max) },
};

static void _finish(cop_reader_t *reader, void *draft)
{
	limit_draft_t *line = draft;
	cop_mask_t entities =
		line->draft.given & COP_KEY_RANGE(KEY_ENTITIES, COP_ENTITIES);

	line->limit.origin = line->draft.origin;
	line->limit.entity = COP_EVERYONE;
	COP_EACH_BIT (key, entities)
		line->limit.entity = key - KEY_ENTITIES;
	if (entities & (entities - 1)) {
		cop_reader_error(
			reader, line->draft.origin,
			"a Limit takes only one of User, Group and Account");
		line->draft.wrong |= entities;
	}
	if (cop_draft_lacks(draft, COP_BIT(KEY_MAX)))
		cop_reader_error(reader, line->draft.origin,
				 "a Limit needs Max, such as Max=jobs=10");
}

/* The chain is short, because no two of its lines name the same resource. */
static bool _is_repeat(cop_reader_t *reader, const limit_draft_t *line)
{
	for (const limit_draft_t *old = line->before; old; old = old->before) {
		cop_mask_t both = old->limit.max.named & line->limit.max.named;

		if (!both)
			continue;
		cop_reader_repeated(
			reader, line->draft.origin, old->draft.origin,
			"this limit on %s is set already",
			reader->policy->resources.names[__builtin_ctzll(both)]);
		return true;
	}
	return false;
}

static void _check(cop_reader_t *reader)
{
	cop_map_t scopes = { 0 };

	COP_EACH (limit_draft_t, line, &reader->drafts[COP_LINE_LIMIT]) {
		const cop_queue_draft_t *queue =
			line->queue ?
				cop_queues_non_route(reader, line->queue) :
				reader->root;
		cop_limit_t *limit = &line->limit;
		char *scope; /* all of the line but Max */

		if (!queue || line->draft.wrong || !limit->max.named)
			continue;
		limit->queue = &queue->conf;
		scope = cop_format("%d,%d,%s,%s,%s", limit->kind, limit->entity,
				   limit->name ? limit->name : "",
				   limit->partition ? limit->partition : "",
				   limit->queue->name);
		line->before = cop_map_get_name(&scopes, scope);
		if (!_is_repeat(reader, line)) {
			cop_map_set_name(&scopes, scope, line);
			cop_vec_add(&reader->policy->limits, limit);
		}
		free(scope);
	}
	cop_map_free(&scopes, NULL);
}

const cop_line_spec_t cop_limit_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(limit_draft_t),
	.most = COP_CONF_MAX_LIMITS,
	.finish = _finish,
	.check = _check,
};
