/* history.c - tell a history's format, read it, and say what was assumed */
#include "src/coppice/history/history.h"

#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/reader.h"

static const char *const tally_notes[COP_TALLY_COUNT] = {
	[COP_TALLY_NEVER_ENDED] =
		"Jobs that had not ended are replayed with the time they had run",
	[COP_TALLY_RUNAWAY] =
		"Runaway jobs, which never ended and are over a day past their time limit, are cut to that limit",
	[COP_TALLY_NOT_RUN_AGAIN] =
		"Jobs that were preempted or requeued, and did not run again, are replayed with the time of their last run",
	[COP_TALLY_RESIZED] = "Jobs that were resized keep their first size",
	[COP_TALLY_REUSED_ID] =
		"Jobs that have an earlier job's id are replayed as jobs of their own",
	[COP_TALLY_REPEATED] = "Rows that repeat another are read once",
	[COP_TALLY_REVOKED] =
		"Rows of federated jobs that were revoked, to run on a sibling, are left out",
	[COP_TALLY_EARLY_START] =
		"Jobs that started before their Submit are taken as submitted at their start",
	[COP_TALLY_NO_START] =
		"What really happened is not shown, because of jobs with no recorded start",
	[COP_TALLY_CLUSTERS] =
		"Clusters whose jobs are all replayed on this one",
};

static bool _is_json(const char *text)
{
	return *text == '{' ||
	       (*text == '[' &&
		strchr("{]", text[1 + strspn(text + 1, COP_BLANKS)]));
}

/* SWF starts with a comment, or with a line of numbers and blanks. */
static bool _is_swf(const char *text)
{
	size_t length;

	while (*text == '#') {
		text += strcspn(text, "\r\n");
		text += strspn(text, COP_BLANKS);
	}
	length = strcspn(text, "\r\n");
	return *text == ';' || (strspn(text, COP_DIGITS ".-+eE \t") == length &&
				strcspn(text, " \t") < length);
}

static void _read_rows(cop_history_reader_t *reader, const char *fields)
{
	const cop_source_t *source = &reader->source;
	const char *text = source->at + strspn(source->at, COP_BLANKS);

	if (text == source->end)
		cop_history_fail(reader, "the history is empty");
	else if (!strncmp(text, "\x1f\x8b", 2))
		cop_history_fail(
			reader,
			"the history is compressed; unpack it with gunzip");
	else if (_is_json(text))
		cop_history_read_json(reader);
	else if (!fields && _is_swf(text))
		cop_history_read_swf(reader);
	else
		cop_history_read_text(reader, fields);
}

/* A file of which nothing could be read is wrong as a whole. */
static void _check_something_was_read(cop_history_reader_t *reader)
{
	const cop_history_t *history = reader->history;
	const cop_omission_t *commonest = NULL;

	if (history->jobs.count)
		return;
	COP_EACH (const cop_omission_t, omission, &history->omissions)
		if (omission->unreadable &&
		    (!commonest || omission->count > commonest->count))
			commonest = omission;
	if (commonest)
		cop_history_fail(reader, "no job can be read; %s: %s",
				 (char *) commonest->examples.items[0],
				 commonest->cause);
	else if (reader->steps && !history->rows.count)
		cop_history_fail(reader, "the history has steps, but no job");
}

static void _write_notes(const cop_history_reader_t *reader)
{
	for (int i = 0; i < COP_TALLY_COUNT; i++)
		if (reader->tally[i])
			cop_vec_add(&reader->history->notes,
				    cop_format("%s: %zu.", tally_notes[i],
					       reader->tally[i]));
}

extern cop_history_t *cop_history_read(FILE *stream, const char *fields,
				       char **error)
{
	cop_history_reader_t reader = { 0 };

	tzset();
	reader.history = cop_calloc(1, sizeof(*reader.history));
	cop_source_open(&reader.source, stream);
	_read_rows(&reader, fields);
	cop_source_close(&reader.source);
	if (!reader.source.error) {
		cop_history_merge(&reader);
		_check_something_was_read(&reader);
	}
	if (reader.source.error) {
		*error = cop_printable(reader.source.error);
		free(reader.source.error);
		cop_history_destroy(reader.history);
		return NULL;
	}
	_write_notes(&reader);
	return reader.history;
}

extern void cop_history_destroy(cop_history_t *history)
{
	if (!history)
		return;
	cop_vec_free(&history->jobs, NULL);
	cop_vec_free(&history->rows, free);
	cop_omissions_free(&history->omissions);
	cop_vec_free(&history->notes, free);
	cop_map_free(&history->strings, free);
	free(history);
}
