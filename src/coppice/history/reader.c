/* reader.c - keep a history's rows, and count what is left out */
#include "src/coppice/history/reader.h"

#include <stdlib.h>
#include <string.h>

#define MAX_EXAMPLES 5

static void _count(cop_vec_t *omissions, const char *cause, bool unreadable,
		   const char *example, size_t count)
{
	cop_omission_t *found = NULL;

	COP_EACH (cop_omission_t, omission, omissions)
		if (omission->unreadable == unreadable &&
		    !strcmp(omission->cause, cause))
			found = omission;
	if (!found) {
		found = cop_calloc(1, sizeof(*found));
		found->cause = cop_strdup(cause);
		found->unreadable = unreadable;
		cop_vec_add(omissions, found);
	}
	found->count += count;
	if (found->examples.count < MAX_EXAMPLES)
		cop_vec_add(&found->examples, cop_printable(example));
}

extern void cop_omissions_add(cop_vec_t *omissions, const char *cause,
			      bool unreadable, const char *example)
{
	_count(omissions, cause, unreadable, example, 1);
}

extern void cop_omissions_free(cop_vec_t *omissions)
{
	COP_EACH (cop_omission_t, omission, omissions) {
		free(omission->cause);
		cop_vec_free(&omission->examples, free);
	}
	cop_vec_free(omissions, free);
}

extern void cop_history_fail(cop_history_reader_t *reader, const char *format,
			     ...)
{
	va_list args;

	if (reader->source.error)
		return;
	va_start(args, format);
	reader->source.error = cop_vformat(format, args);
	va_end(args);
}

static void _check_rows(cop_history_reader_t *reader)
{
	if (reader->history->rows.count + reader->unreadable >
	    COP_HISTORY_MAX_ROWS)
		cop_history_fail(
			reader,
			"there are more than %d rows; take a shorter period",
			COP_HISTORY_MAX_ROWS);
}

extern void cop_history_reject(cop_history_reader_t *reader, const char *cause)
{
	char place[64];

	if (reader->entry)
		snprintf(place, sizeof(place), "line %zu (entry %zu)",
			 reader->line, reader->entry);
	else
		snprintf(place, sizeof(place), "line %zu", reader->line);
	_count(&reader->history->omissions, cause, true, place, 1);
	reader->unreadable++;
	_check_rows(reader);
}

extern void cop_history_omit(cop_history_reader_t *reader, const char *cause,
			     const char *id, size_t count)
{
	char job[64];

	snprintf(job, sizeof(job), "job %s", id);
	_count(&reader->history->omissions, cause, false, job, count);
}

extern const char *cop_history_intern(cop_history_t *history, const char *text)
{
	char *copy;

	if (!*text)
		return NULL;
	if (!(copy = cop_map_get_name(&history->strings, text))) {
		copy = cop_strdup(text);
		cop_map_set_name(&history->strings, text, copy);
	}
	return copy;
}

extern cop_row_t *cop_history_keep(cop_history_reader_t *reader,
				   const cop_row_t *row, const char *id)
{
	size_t size = strlen(id) + 1;
	cop_row_t *copy = cop_realloc(NULL, 1, sizeof(*copy) + size);

	*copy = *row;
	copy->job.id = memcpy(copy->id_text, id, size);
	copy->number = reader->history->rows.count;
	cop_vec_add(&reader->history->rows, copy);
	_check_rows(reader);
	return copy;
}
