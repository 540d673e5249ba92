/*
 * text.c - read what sacct --parsable2 and --parsable print
 *
 * A job's name, comment or command line may have line breaks, so a record is
 * kept until the next line shows whether it goes on.
 */
#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/columns.h"

/* A header may follow this many other lines, such as sacct's warnings. */
#define MAX_PREAMBLE 20

/* A line of a script may well have this many, as in "a | b | c". */
#define FEW_PIECES 3

typedef struct {
	cop_history_reader_t *reader;
	cop_columns_t columns;
	char *header;

	char *record; /* the lines that are not yet read as a row */
	size_t length;
	size_t whole; /* the length at which it had all its columns, or 0 */
	size_t pieces; /* 0 until they are counted */
	int misfits; /* -1 until they are counted */
} text_t;

static bool _is_blank(const text_t *text, const char *line)
{
	while (*line && (strchr(COP_BLANKS, *line) ||
			 strchr(text->columns.delimiter, *line)))
		line++;
	return !*line;
}

static void _end_record(text_t *text)
{
	const char *fault;
	cop_cells_t cells;

	if (!text->length)
		return;
	if ((fault = cop_columns_split(&text->columns, text->record,
				       text->whole ? text->whole : text->length,
				       &cells)))
		cop_history_reject(text->reader, fault);
	else
		cop_history_add_cells(text->reader, &cells);
	text->length = 0;
}

static void _start_record(text_t *text, const char *line)
{
	text->length = stpcpy(text->record, line) - text->record;
	text->pieces = text->whole = 0;
	text->misfits = -1;
	text->reader->line = text->reader->source.line;
}

static void _continue_record(text_t *text, const char *line)
{
	size_t more = cop_columns_count(&text->columns, line) - 1;
	char *end = text->record + text->length;

	if (text->length + strlen(line) >= COP_HISTORY_MAX_LINE) {
		cop_history_fail(text->reader,
				 "the row at line %zu is longer than %d bytes",
				 text->reader->line, COP_HISTORY_MAX_LINE);
		return;
	}
	*end++ = '\n';
	text->length = stpcpy(end, line) - text->record;
	if (more && !text->whole) {
		text->pieces += more;
		text->misfits = -1;
	}
}

/*
 * In doubt a line starts a row, so that no row is lost without being counted.
 */
static bool _is_more_of_last_column(const cop_columns_t *columns,
				    const char *line)
{
	size_t most = columns->is_anchored ? columns->count / 2 : 0;

	return columns->at[columns->count - 1].form == COP_FORM_TEXT &&
	       cop_columns_count(columns, line) <= COP_MAX(most, FEW_PIECES) &&
	       !cop_columns_may_start(columns, line, columns->count);
}

/* RET whether line is more of the record, which then has a line break in it */
static bool _continues(text_t *text, const char *line)
{
	const cop_columns_t *columns = &text->columns;

	if (!text->length || columns->first_text >= columns->count ||
	    cop_columns_may_start(columns, line, columns->first_text))
		return false;
	if (!text->pieces)
		text->pieces = cop_columns_count(columns, text->record);
	if (text->pieces <= (size_t) columns->first_text ||
	    text->pieces > COP_MAX_PIECES)
		return false;
	if (text->pieces < (size_t) columns->count)
		return text->pieces == 1 || cop_columns_misfits(columns, line);
	/* A line with one bad value is still a row, to be counted as such. */
	if (cop_columns_misfits(columns, line) <= 1)
		return false;
	if (text->misfits < 0)
		text->misfits = cop_columns_misfits(columns, text->record);
	if (text->misfits)
		return *line;
	if (!text->whole)
		text->whole = text->length;
	return _is_more_of_last_column(columns, line);
}

static void _take_line(text_t *text, const char *line)
{
	/* Dumps that were joined have a header each. */
	if (text->header && !strcasecmp(line, text->header)) {
		_end_record(text);
	} else if (_continues(text, line)) {
		_continue_record(text, line);
	} else if (!_is_blank(text, line)) {
		_end_record(text);
		_start_record(text, line);
	}
}

static void _read_header(text_t *text)
{
	cop_history_reader_t *reader = text->reader;
	const char *line;

	while (reader->unreadable < MAX_PREAMBLE &&
	       (line = cop_source_line(&reader->source))) {
		reader->line = reader->source.line;
		if (cop_columns_is_header(line)) {
			text->header = cop_strdup(line);
			cop_columns_from_header(&text->columns, line, reader);
			return;
		}
		if (!_is_blank(text, line))
			cop_history_reject(reader,
					   "the line is above the header");
	}
	cop_history_fail(
		reader,
		"this is not JSON or SWF, and has no header with JobID; for sacct --noheader, name the columns with --fields");
}

/* The first line shows whether sacct ended each line with a delimiter. */
static void _read_first_line(text_t *text, const char *fields)
{
	cop_columns_t *columns = &text->columns;
	const char *line;

	cop_columns_from_fields(columns, fields, text->reader);
	do
		line = cop_source_line(&text->reader->source);
	while (line && _is_blank(text, line));
	if (!line)
		return;
	if (cop_columns_is_header(line) && !strpbrk(line, COP_DIGITS))
		text->header = cop_strdup(line);
	columns->at[columns->count++].form = COP_FORM_EMPTY;
	if (line[strlen(line) - 1] != '|' ||
	    (!text->header && cop_columns_misfits(columns, line)))
		columns->count--;
	_take_line(text, line);
}

extern void cop_history_read_text(cop_history_reader_t *reader,
				  const char *fields)
{
	text_t text = { .reader = reader };
	const char *line;

	text.record = cop_realloc(NULL, COP_HISTORY_MAX_LINE + 1, 1);
	if (fields)
		_read_first_line(&text, fields);
	else
		_read_header(&text);
	while ((line = cop_source_line(&reader->source)))
		_take_line(&text, line);
	_end_record(&text);
	cop_columns_free(&text.columns);
	free(text.header);
	free(text.record);
}
