/* conf.c - read coppice.conf: the steps, and the looking up of names */
#include "src/common/conf/conf.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/queue.h"

/* Each suggestion looks at every queue. */
#define MAX_SUGGESTIONS 50

static cop_reader_t _start(void)
{
	cop_reader_t reader = { .policy = cop_calloc(1, sizeof(cop_policy_t)) };

	cop_resources_init(&reader.policy->resources);
	cop_global_start(&reader);
	return reader;
}

/* RET a declared name that ref may have meant, or NULL */
static const char *_suggest(const cop_reader_t *reader, const cop_ref_t *ref)
{
	cop_guess_t guess = { .word = ref->name };

	if (ref->is_window) {
		COP_EACH (cop_window_t, window, &reader->policy->windows)
			cop_guess_try(&guess, window->name);
		return guess.best;
	}
	COP_EACH (cop_queue_draft_t, queue, &reader->drafts[COP_LINE_QUEUE]) {
		const char *dot;

		if (!queue->declared || queue->parent == ref)
			continue;
		dot = strrchr(queue->conf.name, '.');
		if (dot && !strcmp(dot + 1, ref->name))
			return queue->conf.name;
		cop_guess_try(&guess, queue->conf.name);
	}
	return guess.best;
}

static void _report_unknown(cop_reader_t *reader, const cop_ref_t *ref,
			    bool suggest)
{
	const char *meant = suggest ? _suggest(reader, ref) : NULL;
	const char *what = ref->is_window ? "window" : "queue";

	if (ref->key == cop_queue_spec.keys[COP_Q_NAME].name)
		what = "the parent queue";
	cop_reader_error(reader, ref->origin,
			 "%s: %s %.255s is not declared%s%.255s%s", ref->key,
			 what, ref->name, meant ? "; did you mean " : "",
			 meant ? meant : "", meant ? "?" : "");
}

/* A name that is missing is one mistake, however many lines use it. */
static void _look_up_names(cop_reader_t *reader)
{
	cop_map_t missing[2] = { 0 };
	size_t count = 0;

	COP_EACH (cop_ref_t, ref, &reader->refs) {
		ref->found = cop_map_get_name(
			ref->is_window ? &reader->windows : &reader->queues,
			ref->name);
		if (ref->found || reader->incomplete || reader->stopped ||
		    cop_map_get_name(&missing[ref->is_window], ref->name))
			continue;
		cop_map_set_name(&missing[ref->is_window], ref->name, ref);
		_report_unknown(reader, ref, count++ < MAX_SUGGESTIONS);
	}
	cop_map_free(&missing[0], NULL);
	cop_map_free(&missing[1], NULL);
}

/* Run the checks that need every line, and free the reader. */
static cop_policy_t *_finish(cop_reader_t *reader, cop_vec_t *errors)
{
	if (!reader->stopped) {
		cop_queues_add_implicit(reader);
		_look_up_names(reader);
		cop_queues_build(reader);
		for (int kind = 0; kind < COP_LINE_KINDS; kind++)
			if (cop_line_specs[kind]->check)
				cop_line_specs[kind]->check(reader);
	}
	for (int kind = 0; kind < COP_LINE_KINDS; kind++)
		cop_vec_free(&reader->drafts[kind], NULL);
	cop_vec_free(&reader->refs, NULL);
	cop_map_free(&reader->queues, NULL);
	cop_map_free(&reader->windows, NULL);
	cop_map_free(&reader->pools, NULL);
	cop_map_free(&reader->pool_of, NULL);
	if (!reader->errors.count)
		return reader->policy;
	cop_reader_take_errors(reader, errors);
	cop_policy_destroy(reader->policy);
	return NULL;
}

extern cop_policy_t *cop_conf_load(const char *path, cop_vec_t *errors,
				   char **copy)
{
	cop_reader_t reader = _start();
	cop_policy_t *policy;
	char *packed = NULL;

	cop_source_load(&reader, path, false, copy ? &packed : NULL);
	policy = _finish(&reader, errors);
	if (policy && copy)
		*copy = packed;
	else
		free(packed);
	return policy;
}

extern cop_policy_t *cop_conf_load_stream(const char *path, cop_vec_t *errors)
{
	cop_reader_t reader = _start();

	cop_source_load(&reader, path, true, NULL);
	return _finish(&reader, errors);
}

extern cop_policy_t *cop_conf_parse(const char *name, const char *text,
				    cop_vec_t *errors)
{
	cop_reader_t reader = _start();

	cop_source_parse(&reader, name, text);
	return _finish(&reader, errors);
}

extern cop_policy_t *cop_conf_restore(const char *path, cop_vec_t *errors)
{
	cop_reader_t reader = _start();

	cop_source_restore(&reader, path);
	return _finish(&reader, errors);
}
