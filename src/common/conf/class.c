/* class.c - Class lines */
#include "src/common/conf/queue.h"

typedef struct {
	cop_draft_t draft;
	cop_class_conf_t conf;
	cop_ref_t *queue;
} class_draft_t;

#define AT(member) offsetof(class_draft_t, member)

static int _parse_class(const cop_word_t *word)
{
	if (cop_class_parse(word->text, word->field))
		return 0;
	return cop_error_set(word->err, "expected guaranteed, normal or idle");
}

static const cop_key_spec_t keys[] = {
	{ "Class", _parse_class, AT(conf.job_class) },
	{ "Queue", cop_field_queue, AT(queue) },
	COP_MATCH_ROWS(AT(conf.match.keys)),
};

static void _finish(cop_reader_t *reader, void *draft)
{
	class_draft_t *line = draft;

	line->conf.match.origin = line->draft.origin;
	line->conf.match.order = reader->policy->classes.count;
	cop_vec_add(&reader->policy->classes, &line->conf);
}

static void _check(cop_reader_t *reader)
{
	COP_EACH (class_draft_t, line, &reader->drafts[COP_LINE_CLASS]) {
		cop_queue_draft_t *queue =
			cop_queues_non_route(reader, line->queue);

		line->conf.match.queue = &(queue ? queue : reader->root)->conf;
	}
}

const cop_line_spec_t cop_class_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(class_draft_t),
	.most = COP_CONF_MAX_CLASSES,
	.finish = _finish,
	.check = _check,
};
