/* pbs_read.c - tell PBS's kinds of file apart, line by line, and read them */
#include "src/coppice/import/pbs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_LINE (256 << 10)

typedef struct {
	cop_qmgr_t qmgr;
	cop_lines_t lines;
	cop_pbs_object_t *listed; /* the object being listed, or NULL */
	char *line;
	size_t length;
} pbs_reader_t;

static size_t _blanks(const char *text, size_t length)
{
	size_t count = 0;

	while (count < length && (text[count] == ' ' || text[count] == '\t'))
		count++;
	return count;
}

/* qstat folds a long value anywhere, and starts what is left with a tab. */
static bool _is_folded(const cop_lines_t *next, size_t indent)
{
	size_t start = _blanks(next->text, next->length), at = start;

	if (start == next->length || (*next->text != '\t' && start <= indent))
		return false;
	while (at < next->length && next->text[at] &&
	       strchr(COP_PBS_ALPHABET, next->text[at]))
		at++;
	if (at < next->length && next->text[at] == '=')
		return *next->text == '\t';
	at += _blanks(next->text + at, next->length - at);
	return at == next->length || next->text[at] != '=';
}

static bool _append(pbs_reader_t *reader, const char *text, size_t length)
{
	const char *fault = NULL;

	if (memchr(text, '\0', length))
		fault = "the line has a NUL byte; the file must be ASCII or UTF-8 text";
	else if (reader->length + length > MAX_LINE)
		fault = "the line is longer than 256 KiB";
	if (fault) {
		cop_import_error(reader->qmgr.pbs->import, reader->qmgr.origin,
				 "%s", fault);
		return false;
	}
	memcpy(reader->line + reader->length, text, length);
	reader->length += length;
	while (reader->length &&
	       strchr(COP_BLANKS, reader->line[reader->length - 1]))
		reader->length--;
	reader->line[reader->length] = '\0';
	return true;
}

static bool _is_comment(const char *line)
{
	return strchr("#*", line[strspn(line, COP_BLANKS)]);
}

/* Joins the next line to those that continue it. RET false at the end */
static bool _next_line(pbs_reader_t *reader)
{
	cop_lines_t *lines = &reader->lines, next;
	bool in_value;

	if (!cop_lines_next(lines))
		return false;
	reader->qmgr.origin.line = lines->number;
	reader->length = 0;
	if (!_append(reader, lines->text, lines->length))
		return false;
	if (_is_comment(reader->line))
		return true;
	in_value = reader->listed && strchr(reader->line, '=');
	for (next = *lines; reader->length && cop_lines_next(&next);
	     *lines = next) {
		size_t skip = 0;

		if (reader->line[reader->length - 1] == '\\')
			reader->length--;
		else if (in_value &&
			 _is_folded(&next, strspn(reader->line, COP_BLANKS)))
			skip = _blanks(next.text, next.length);
		else
			break;
		if (!_append(reader, next.text + skip, next.length - skip))
			return false;
	}
	return true;
}

/* "Queue: long" from qstat, or "Queue long" from qmgr's list */
static bool _read_heading(pbs_reader_t *reader, char *line)
{
	static const char *const words[] = { "Queue", "Server", "Sched",
					     "Node",  "Hook",	"Resource" };
	size_t length = strcspn(line, ":" COP_BLANKS);
	char *name = line + length + strspn(line + length, ":" COP_BLANKS);

	for (size_t i = 0; i < COP_COUNT(words); i++) {
		if (length != strlen(words[i]) ||
		    strncasecmp(line, words[i], length) != 0 ||
		    strpbrk(name, "=" COP_BLANKS))
			continue;
		reader->listed =
			cop_pbs_object(reader->qmgr.pbs, reader->qmgr.origin,
				       cop_qmgr_kind(words[i]), name);
		if (reader->listed)
			reader->listed->complete = true;
		return true;
	}
	return false;
}

/* If line is a name and then mark, end it at the name. RET the rest, or NULL */
static char *_cut_name(char *line, char mark)
{
	size_t length = strspn(line, COP_PBS_ALPHABET);
	char *at = line + length + strspn(line + length, COP_BLANKS);

	if (!length || *at != mark)
		return NULL;
	line[length] = '\0';
	return at + 1;
}

/* A listing repeats a limit's line for each entity, so append each value. */
static bool _read_listed(pbs_reader_t *reader, char *line)
{
	char *value = reader->listed ? _cut_name(line, '=') : NULL;

	if (value)
		cop_pbs_change(reader->qmgr.pbs, reader->qmgr.origin,
			       reader->listed, line,
			       value[strspn(value, COP_BLANKS)] == '[' ? '+' :
									 '=',
			       value);
	return value;
}

/* Cuts off the period that a line of sched_config ends in. RET it */
static const char *_cut_period(char *value)
{
	static const char *const periods[] = { "all", "prime", "non_prime" };
	char *word = value + strlen(value);

	while (word > value && !strchr(COP_BLANKS, word[-1]))
		word--;
	for (size_t i = 0; word > value && i < COP_COUNT(periods); i++) {
		if (!strcasecmp(word, periods[i])) {
			*word = '\0';
			return periods[i];
		}
	}
	return periods[0];
}

/* A setting for non-prime time only is stored as "NAME non_prime". */
static bool _read_sched_config(pbs_reader_t *reader, char *line)
{
	cop_pbs_t *pbs = reader->qmgr.pbs;
	char *value = _cut_name(line, ':');
	bool repeats = strcasestr(line, "_sort_key") ||
		       !strcasecmp(line, "peer_queue");

	if (!value)
		return false;
	value[strcspn(value, "#")] = '\0';
	value = cop_text_trim(value);
	if (!strcmp(_cut_period(value), "non_prime"))
		line = cop_import_text(pbs->import, "%s non_prime", line);
	cop_pbs_change(pbs, reader->qmgr.origin, pbs->server, line,
		       repeats ? '+' : '=', value);
	return true;
}

static void _read_line(pbs_reader_t *reader, char *line)
{
	cop_qmgr_t *qmgr = &reader->qmgr;

	if (_is_comment(line) || !strncmp(line, "Max open servers", 16) ||
	    _read_listed(reader, line) || _read_heading(reader, line))
		return;
	if (cop_pbs_read_calendar(qmgr->pbs, qmgr->origin, line) ||
	    cop_qmgr_read(qmgr, line) || _read_sched_config(reader, line))
		reader->listed = NULL;
	else
		cop_import_error(
			qmgr->pbs->import, qmgr->origin,
			"\"%.64s\" is not from qmgr, qstat, sched_config, holidays or dedicated_time",
			line);
}

extern void cop_pbs_read(cop_pbs_t *pbs, const cop_import_file_t *file)
{
	pbs_reader_t reader = {
		.qmgr = { .pbs = pbs, .origin.file = file->name },
		.lines = cop_lines_start(file->text, file->size),
		.line = cop_calloc(MAX_LINE + 1, 1),
	};
	cop_setting_t whole = { .name = file->name };

	/* A qmgr that failed leaves an empty file. */
	if (!file->size)
		cop_import_drop(pbs->import, &whole, "it is empty");
	while (pbs->import->errors.count <= COP_IMPORT_MAX_ERRORS &&
	       _next_line(&reader))
		_read_line(&reader, cop_text_trim(reader.line));
	free(reader.line);
}
