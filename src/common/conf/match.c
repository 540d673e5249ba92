/* match.c - Match lines, and the order in which all matches are tried */
#include "src/common/conf/queue.h"

typedef struct {
	cop_draft_t draft;
	cop_match_t match;
	cop_ref_t *queue;
} match_draft_t;

static const cop_key_spec_t keys[] = {
	{ "Match", cop_field_queue, offsetof(match_draft_t, queue) },
	COP_MATCH_ROWS(offsetof(match_draft_t, match.keys)),
};

extern int cop_field_interactive(const cop_word_t *word)
{
	cop_word_t answer = *word;
	bool yes;

	answer.field = &yes;
	if (cop_field_yes_no(&answer) < 0)
		return -1;
	answer.field = word->field;
	answer.text = cop_reader_strdup(word->reader, yes ? COP_YES : COP_NO);
	return cop_field_names(&answer);
}

static void _finish(cop_reader_t *reader, void *draft)
{
	match_draft_t *line = draft;

	line->match.origin = line->draft.origin;
	if (cop_draft_lacks(draft, COP_KEY_RANGE(1, COP_MATCH_KEYS)))
		cop_reader_error(
			reader, line->draft.origin,
			"Match needs Users, Groups, Accounts, QOS, WCKeys, Interactive or Partitions");
	cop_vec_add(&reader->policy->matches, &line->match);
}

static void _check(cop_reader_t *reader)
{
	size_t order = 0;

	COP_EACH (match_draft_t, line, &reader->drafts[COP_LINE_MATCH]) {
		cop_queue_draft_t *queue =
			cop_queues_non_parent(reader, line->queue);

		if (queue)
			line->match.queue = &queue->conf;
	}
	COP_EACH (cop_match_t, match, &reader->policy->matches) {
		match->order = order++;
		if (match->queue)
			cop_vec_add(&match->queue->matches, match);
	}
}

const cop_line_spec_t cop_match_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(match_draft_t),
	.most = COP_CONF_MAX_MATCHES,
	.finish = _finish,
	.check = _check,
};
