/* parse.c - read a tally from text */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/totals/delay.h"
#include "src/common/totals/format.h"
#include "src/common/util/text.h"

#define LAST_LINE_SIZE (sizeof("end 01234567\n") - 1)
#define MAX_TIME UINT32_MAX
#define MAX_HOUR (MAX_TIME / COP_HOUR)
#define MAX_VALUE 1e18

typedef struct {
	cop_tally_t *tally;
	cop_totals_row_t *row; /* of the last "row" line */
	cop_span_t span;
	char *at; /* in the present line, which ends in a NUL */
	bool failed;
} parser_t;

/* RET whether that character was next */
static bool _skip(parser_t *parser, char character)
{
	bool is_next = *parser->at == character;

	parser->at += is_next;
	return is_next;
}

static void _expect(parser_t *parser, char character)
{
	parser->failed |= !_skip(parser, character);
}

static double _number(parser_t *parser)
{
	char *start = parser->at;
	double number = strtod(start, &parser->at);

	if (parser->at > start && fabs(number) <= MAX_VALUE)
		return number;
	parser->failed = true;
	return 0;
}

static uint64_t _whole(parser_t *parser, uint64_t max)
{
	char *start = parser->at;
	uint64_t number = strtoull(start, &parser->at, 10);

	if (parser->at > start && number <= max)
		return number;
	parser->failed = true;
	return 0;
}

/* RET the next word, which is decoded in place over the blank before it */
static const char *_name(parser_t *parser)
{
	char *name = parser->at, *to = name;

	if (!_skip(parser, ' ') || !*parser->at) {
		parser->failed = true;
		return "";
	}
	while (*parser->at && *parser->at != ' ') {
		char *at = parser->at++;

		if (*at != '%') {
			*to++ = *at;
		} else if (strspn(at + 1, COP_DIGITS "ABCDEF") >= 2) {
			*to++ = strtol((char[]){ at[1], at[2], 0 }, NULL, 16);
			parser->at += 2;
		}
	}
	*to = '\0';
	return name;
}

static void _read_period(parser_t *parser)
{
	cop_totals_t *totals = parser->tally->totals;

	totals->start = _whole(parser, MAX_TIME);
	totals->end = _whole(parser, MAX_TIME);
}

static void _read_resources(parser_t *parser)
{
	cop_resources_t *resources = &parser->tally->totals->resources;

	for (int r = 0; *parser->at && !parser->failed; r++)
		if (cop_resources_add(resources, _name(parser)) != r)
			parser->failed = true;
}

static void _read_row(parser_t *parser)
{
	const char *pool = _name(parser), *queue = _name(parser);

	parser->row = cop_totals_row(parser->tally->totals, pool, queue,
				     _name(parser));
}

static void _read_cell(parser_t *parser)
{
	const char *letters = COP_TOTAL_LETTERS;
	const char *letter = strchr(letters, *parser->at);
	cop_cell_t cell = { 0 };

	if (!letter || !*letter) {
		parser->failed = true;
		return;
	}
	parser->at++;
	cell.total = letter - letters;
	if (cell.total < COP_TOTAL_AMOUNTS)
		cell.of = _whole(parser,
				 parser->tally->totals->resources.count - 1);
	else if (cell.total < COP_TOTAL_JOBS)
		cell.of = _whole(parser, COP_JOB_SIZES - 1);
	else if (cell.total == COP_TOTAL_PREEMPTIONS && *parser->at != '=')
		cell.of = _whole(parser, COP_COUNTED_GROUNDS - 1);
	if (cell.total == COP_TOTAL_FINISHED) {
		_expect(parser, ':');
		cell.bin = _whole(parser, INT32_MAX);
	}
	_expect(parser, '=');
	cell.value = _number(parser);
	cop_cells_add(&parser->span.cells, cell);
}

static void _read_hours(parser_t *parser)
{
	cop_span_t *span = &parser->span;

	span->start = _whole(parser, MAX_HOUR) * COP_HOUR;
	span->steps = _whole(parser, MAX_HOUR);
	span->cells.count = 0;
	parser->failed |= !parser->row || !span->steps;
	while (!parser->failed && _skip(parser, ' '))
		_read_cell(parser);
	if (!parser->failed)
		cop_totals_add(parser->tally->totals, parser->row, span);
}

static void _read_counters(parser_t *parser)
{
	const char *pool = _name(parser), *queue = _name(parser);
	cop_reclaim_counts_t counts = { 0 };

	counts.preempted = _whole(parser, INT64_MAX);
	counts.reported = _whole(parser, INT64_MAX);
	counts.served = _whole(parser, INT64_MAX);
	counts.abandoned = _whole(parser, INT64_MAX);
	counts.waited = _number(parser);
	counts.work_lost = _number(parser);
	counts.cpu_lost = _number(parser);
	counts.gpu_lost = _number(parser);
	while (!parser->failed && _skip(parser, ' ')) {
		uint64_t grounds;

		_expect(parser, 'p');
		grounds = _whole(parser, COP_COUNTED_GROUNDS - 1);
		_expect(parser, '=');
		counts.ended[grounds] = _whole(parser, INT64_MAX);
	}
	cop_tally_add_counters(parser->tally, pool, queue, &counts);
}

static void _read_requeued(parser_t *parser)
{
	cop_requeued_t requeued;

	requeued.job = _whole(parser, UINT32_MAX);
	requeued.submitted = _whole(parser, MAX_TIME);
	cop_tally_add_requeued(parser->tally, &requeued);
}

/* RET whether the line was understood */
static bool _read_line(parser_t *parser, char *line)
{
	static const struct {
		const char *word;
		void (*read)(parser_t *parser);
	} kinds[] = {
		{ "hours", _read_hours },
		{ "row", _read_row },
		{ "period", _read_period },
		{ "resources", _read_resources },
		{ "counters", _read_counters },
		{ "requeued", _read_requeued },
	};

	for (size_t i = 0; i < COP_COUNT(kinds); i++) {
		size_t length = strlen(kinds[i].word);

		if (strncmp(line, kinds[i].word, length) != 0)
			continue;
		parser->at = line + length;
		kinds[i].read(parser);
		return !parser->failed && !*parser->at;
	}
	return false;
}

/* Checks the first line and the last, and cuts off the last. */
static int _unwrap(char *text, size_t size, cop_error_t *err)
{
	size_t header = strlen(COP_TALLY_HEADER);
	char last[LAST_LINE_SIZE + 1];

	if (strncmp(text, COP_TALLY_HEADER, header) != 0 &&
	    strncmp(text, COP_TALLY_OLD_HEADER, header) != 0)
		return cop_error_set(
			err,
			"its first line is damaged, or of a later release");
	if (size < header + LAST_LINE_SIZE)
		return cop_error_set(err, "it is cut short");
	size -= LAST_LINE_SIZE;
	snprintf(last, sizeof(last), COP_TALLY_LAST_LINE,
		 cop_tally_checksum(text, size));
	if (strcmp(text + size, last) != 0)
		return cop_error_set(err, "it does not match its checksum");
	text[size] = '\0';
	return 0;
}

extern cop_tally_t *cop_tally_parse(char *text, size_t size, cop_error_t *err)
{
	parser_t parser = { 0 };
	char *rest;

	if (_unwrap(text, size, err) < 0)
		return NULL;
	parser.tally = cop_tally_create(0);
	rest = text + strlen(COP_TALLY_HEADER);
	for (int number = 2; parser.tally && rest && *rest; number++) {
		if (_read_line(&parser, strsep(&rest, "\n")))
			continue;
		cop_error_set(err, "its line %d cannot be read", number);
		cop_tally_destroy(parser.tally);
		parser.tally = NULL;
	}
	cop_cells_free(&parser.span.cells);
	return parser.tally;
}
