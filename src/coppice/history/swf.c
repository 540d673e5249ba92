/* swf.c - read the Standard Workload Format */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/reader.h"

#define MAX_NUMBER 1e15

/* The fields that a replay uses, numbered from 0. In each, -1 is "unknown". */
enum {
	JOB = 0,
	SUBMIT = 1,
	WAIT = 2,
	RUN_TIME = 3,
	CPUS = 4,
	REQ_CPUS = 7,
	REQ_TIME = 8,
	STATUS = 10,
	USER = 11,
	GROUP = 12,
	FIELD_COUNT = 18
};

/* Values of STATUS */
enum {
	FIRST_PARTIAL = 2,
	LAST_PARTIAL = 4,
	CANCELLED = 5
};

typedef struct {
	cop_history_reader_t *reader;
	time_t origin; /* UnixStartTime */
	cop_map_t parts; /* by job number: the row that sums its parts */
} trace_t;

/* RET the number in a header line of that key, or 0 */
static int64_t _header_value(const char *line, const char *key, int64_t most)
{
	long long value;

	line += strspn(line, "; \t");
	if (strncasecmp(line, key, strlen(key)) != 0)
		return 0;
	line += strlen(key);
	line += strspn(line, " \t");
	value = (*line == ':') ? strtoll(line + 1, NULL, 10) : 0;
	return (value > 0 && value <= most) ? value : 0;
}

static void _read_comment(trace_t *trace, const char *line)
{
	cop_history_t *history = trace->reader->history;
	int64_t value;

	if ((value = _header_value(line, "UnixStartTime",
				   COP_HISTORY_MAX_TIME)))
		trace->origin = value;
	if ((value = _header_value(line, "MaxNodes", UINT32_MAX)))
		history->trace_nodes = value;
	if ((value = _header_value(line, "MaxProcs", UINT32_MAX)))
		history->trace_cpus = value;
}

/* Fractions are rounded. RET NULL, or why the line cannot be read */
static const char *_read_fields(char *line, int64_t *fields)
{
	char *rest = NULL, *end;

	for (int i = 0; i < FIELD_COUNT; i++) {
		const char *word = strtok_r(i ? NULL : line, COP_BLANKS, &rest);
		double number;

		if (!word)
			return "the row has fewer than 18 fields";
		if (i > GROUP)
			continue;
		number = strtod(word, &end);
		if (*end || !(fabs(number) <= MAX_NUMBER))
			return "a field is not a number";
		fields[i] = llround(number);
	}
	if (fields[JOB] < 0)
		return "the row has no job number";
	if (fields[RUN_TIME] > COP_HISTORY_MAX_DURATION ||
	    fields[WAIT] > COP_HISTORY_MAX_DURATION)
		return "the wait or the run time is over ten years";
	if (fields[CPUS] <= 0)
		fields[CPUS] = fields[REQ_CPUS];
	if (fields[CPUS] > COP_HISTORY_MAX_COUNT)
		return "the job has over 100 million CPUs";
	return NULL;
}

static const char *_name(cop_history_t *history, char letter, int64_t number)
{
	char name[24];

	if (number < 0)
		return NULL;
	snprintf(name, sizeof(name), "%c%" PRId64, letter, number);
	return cop_history_intern(history, name);
}

static cop_row_t _make_row(const trace_t *trace, const int64_t *fields)
{
	cop_history_t *history = trace->reader->history;
	cop_row_t row = { .id.job = fields[JOB],
			  .state = COP_ROW_ENDED,
			  .run = { .start = COP_NO_TIME, .end = COP_NO_TIME } };

	row.job.user = _name(history, 'u', fields[USER]);
	row.job.account = row.job.group = _name(history, 'g', fields[GROUP]);
	row.job.cpus = fields[CPUS];
	row.job.submit = row.job.eligible = trace->origin + fields[SUBMIT];
	row.job.run_time = fields[RUN_TIME];
	if (fields[REQ_TIME] > 0 &&
	    fields[REQ_TIME] <= COP_HISTORY_MAX_DURATION)
		row.job.time_limit = fields[REQ_TIME];
	if (fields[WAIT] >= 0) {
		row.run.start = row.job.submit + fields[WAIT];
		row.run.end = row.run.start + fields[RUN_TIME];
	}
	return row;
}

/* RET why the job cannot be replayed, or NULL */
static const char *_find_omission(const int64_t *fields)
{
	if (fields[STATUS] == CANCELLED && fields[RUN_TIME] <= 0)
		return COP_NEVER_STARTED;
	if (fields[RUN_TIME] < 0)
		return "has no run time in the trace";
	if (fields[CPUS] <= 0)
		return "has no count of processors in the trace";
	return NULL;
}

/* Only a job's first part has a submit time. */
static void _add_part(cop_row_t *row, int64_t seconds)
{
	seconds = COP_MAX(0, seconds);
	seconds =
		COP_MIN(seconds, COP_HISTORY_MAX_DURATION - row->job.run_time);
	row->job.run_time += seconds;
	if (row->run.start != COP_NO_TIME)
		row->run.end += seconds;
}

static void _add_job(trace_t *trace, const int64_t *fields)
{
	bool is_part = fields[STATUS] >= FIRST_PARTIAL &&
		       fields[STATUS] <= LAST_PARTIAL;
	cop_history_reader_t *reader = trace->reader;
	const char *cause = _find_omission(fields);
	cop_row_t row, *kept;
	char id[24];

	snprintf(id, sizeof(id), "%" PRId64, fields[JOB]);
	if (is_part && (kept = cop_map_get_name(&trace->parts, id))) {
		_add_part(kept, fields[RUN_TIME]);
	} else if (fields[SUBMIT] < 0 ||
		   trace->origin + fields[SUBMIT] > COP_HISTORY_MAX_TIME) {
		cop_history_reject(
			reader, "the submit time is not between 1970 and 2100");
	} else if (cause) {
		cop_history_omit(reader, cause, id, 1);
	} else {
		row = _make_row(trace, fields);
		kept = cop_history_keep(reader, &row, id);
		if (is_part) {
			kept->state = COP_ROW_PARTS;
			cop_map_set_name(&trace->parts, id, kept);
		}
	}
}

extern void cop_history_read_swf(cop_history_reader_t *reader)
{
	trace_t trace = { .reader = reader };
	int64_t fields[FIELD_COUNT];
	const char *fault;
	char *line;

	reader->history->is_trace = true;
	while ((line = cop_source_line(&reader->source))) {
		reader->line = reader->source.line;
		line += strspn(line, COP_BLANKS);
		if (!*line || *line == ';' || *line == '#')
			_read_comment(&trace, line);
		else if ((fault = _read_fields(line, fields)))
			cop_history_reject(reader, fault);
		else
			_add_job(&trace, fields);
	}
	cop_map_free(&trace.parts, NULL);
}
