/*
 * json.c - read what sacct --json prints, in 21.08 and later
 *
 * json-c parses one job at a time, so the size of a dump does not matter.
 */
#include <inttypes.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/reader.h"

#define MAX_DEPTH 64

/* The cells of one job, and the strings that were made for them */
typedef struct {
	cop_cells_t cells;
	cop_vec_t made;
} entry_t;

static const struct {
	cop_cell_t cell;
	const char *key, *inner;
} texts[] = {
	{ COP_CELL_ACCOUNT, "account", NULL },
	{ COP_CELL_ADMIN_COMMENT, "comment", "administrator" },
	{ COP_CELL_CLUSTER, "cluster", NULL },
	{ COP_CELL_COMMENT, "comment", "job" },
	{ COP_CELL_CONSTRAINTS, "constraints", NULL },
	{ COP_CELL_GROUP, "group", NULL },
	{ COP_CELL_LICENSES, "licenses", NULL },
	{ COP_CELL_NODE_LIST, "nodes", NULL },
	{ COP_CELL_PARTITION, "partition", NULL },
	{ COP_CELL_QOS, "qos", NULL },
	{ COP_CELL_RESERVATION, "reservation", "name" },
	{ COP_CELL_SUBMIT_LINE, "submit_line", NULL },
	{ COP_CELL_UID, "association", "user" },
	{ COP_CELL_USER, "user", NULL },
}, numbers[] = {
	{ COP_CELL_ALLOC_NODES, "allocation_nodes", NULL },
	{ COP_CELL_ELAPSED, "time", "elapsed" },
	{ COP_CELL_ELIGIBLE, "time", "eligible" },
	{ COP_CELL_END, "time", "end" },
	{ COP_CELL_ID_RAW, "job_id", NULL },
	{ COP_CELL_REQ_CPUS, "required", "CPUs" },
	{ COP_CELL_START, "time", "start" },
	{ COP_CELL_SUBMIT, "time", "submission" },
	{ COP_CELL_TIME_LIMIT, "time", "limit" },
};

/* IN inner - a key within that key's value, or NULL. RET NULL if not there */
static json_object *_get(json_object *object, const char *key,
			 const char *inner)
{
	json_object *value = json_object_object_get(object, key);

	return inner ? json_object_object_get(value, inner) : value;
}

static const char *_text(json_object *value)
{
	return json_object_is_type(value, json_type_string) ?
		       json_object_get_string(value) :
		       "";
}

/* From 23.02 a number may be {"set", "infinite", "number"}. RET -1 for none */
static int64_t _number(json_object *value)
{
	if (json_object_is_type(value, json_type_object)) {
		if (!json_object_get_boolean(_get(value, "set", NULL)) ||
		    json_object_get_boolean(_get(value, "infinite", NULL)))
			return -1;
		value = _get(value, "number", NULL);
	}
	if (!json_object_is_type(value, json_type_int))
		return -1;
	return COP_MAX(-1, json_object_get_int64(value));
}

static size_t _length(json_object *list)
{
	return json_object_is_type(list, json_type_array) ?
		       json_object_array_length(list) :
		       0;
}

static void _set(entry_t *entry, cop_cell_t cell, char *made)
{
	cop_vec_add(&entry->made, made);
	entry->cells.at[cell] = made;
}

static void _read_id(entry_t *entry, json_object *job)
{
	int64_t array = _number(_get(job, "array", "job_id"));
	int64_t task = _number(_get(job, "array", "task_id"));
	int64_t leader = _number(_get(job, "het", "job_id"));
	int64_t offset = _number(_get(job, "het", "job_offset"));
	const char *range = _text(_get(job, "array", "task"));

	if (array > 0 && *range)
		_set(entry, COP_CELL_ID,
		     cop_format("%" PRId64 "_[%s]", array, range));
	else if (array > 0 && task >= 0 && task < UINT32_MAX - 1)
		_set(entry, COP_CELL_ID,
		     cop_format("%" PRId64 "_%" PRId64, array, task));
	else if (leader > 0)
		_set(entry, COP_CELL_ID,
		     cop_format("%" PRId64 "+%" PRId64, leader,
				COP_MAX(0, offset)));
}

/* From 23.11 the state is a list, in which a flag follows the base state. */
static void _read_state(entry_t *entry, json_object *job)
{
	json_object *state = _get(job, "state", "current");

	if (_length(state))
		state = json_object_array_get_idx(state, _length(state) - 1);
	entry->cells.at[COP_CELL_STATE] = _text(state);
}

static void _read_tres(entry_t *entry, cop_cell_t cell, json_object *list)
{
	const char *comma = "";
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < _length(list); i++) {
		json_object *tres = json_object_array_get_idx(list, i);
		const char *name = _text(_get(tres, "name", NULL));
		int64_t count = _number(_get(tres, "count", NULL));

		if (count < 0)
			continue;
		fprintf(out, "%s%s%s%s=%" PRId64, comma,
			_text(_get(tres, "type", NULL)), *name ? "/" : "", name,
			count);
		comma = ",";
	}
	fclose(out);
	_set(entry, cell, text);
}

static void _read_memory(entry_t *entry, json_object *job)
{
	int64_t per_cpu = _number(_get(job, "required", "memory_per_cpu"));
	int64_t per_node = _number(_get(job, "required", "memory_per_node"));

	if (per_cpu > 0)
		_set(entry, COP_CELL_REQ_MEM,
		     cop_format("%" PRId64 "c", per_cpu));
	else if (per_node > 0)
		_set(entry, COP_CELL_REQ_MEM,
		     cop_format("%" PRId64 "n", per_node));
}

/* 21.08 and 22.05 give the eligible time as the start. */
static void _mend_start(entry_t *entry, json_object *job)
{
	int64_t start = _number(_get(job, "time", "start"));
	int64_t end = _number(_get(job, "time", "end"));
	int64_t elapsed = _number(_get(job, "time", "elapsed"));
	int64_t suspended = _number(_get(job, "time", "suspended"));

	if (start != _number(_get(job, "time", "eligible")) ||
	    end > COP_HISTORY_MAX_TIME || elapsed < 0 || elapsed >= end)
		return;
	if (suspended > 0 && suspended < end - elapsed)
		elapsed += suspended;
	_set(entry, COP_CELL_START, cop_format("%" PRId64, end - elapsed));
}

static void _add_job(cop_history_reader_t *reader, json_object *job)
{
	entry_t entry = { 0 };

	cop_cells_clear(&entry.cells);
	for (size_t i = 0; i < COP_COUNT(texts); i++)
		entry.cells.at[texts[i].cell] =
			_text(_get(job, texts[i].key, texts[i].inner));
	for (size_t i = 0; i < COP_COUNT(numbers); i++) {
		int64_t n =
			_number(_get(job, numbers[i].key, numbers[i].inner));

		if (n >= 0)
			_set(&entry, numbers[i].cell,
			     cop_format("%" PRId64, n));
	}
	_read_id(&entry, job);
	_read_state(&entry, job);
	_read_tres(&entry, COP_CELL_ALLOC_TRES, _get(job, "tres", "allocated"));
	_read_tres(&entry, COP_CELL_REQ_TRES, _get(job, "tres", "requested"));
	_read_memory(&entry, job);
	_mend_start(&entry, job);
	if (_get(job, "time", "submission"))
		cop_history_add_cells(reader, &entry.cells);
	else
		cop_history_reject(
			reader,
			"the entry has no time.submission, as sacct's have");
	cop_vec_free(&entry.made, free);
}

static void _pass(cop_source_t *source, size_t size)
{
	char *stop = source->at + size;

	for (char *at = source->at; (at = memchr(at, '\n', stop - at)); at++)
		source->line++;
	source->at = stop;
}

/* RET whether anything but blanks is left; source->at is then at it */
static bool _has_more(cop_source_t *source)
{
	do
		_pass(source, strspn(source->at, COP_BLANKS));
	while (source->at == source->end && cop_source_fill(source));
	return source->at < source->end && !source->error;
}

static bool _take(cop_source_t *source, char mark)
{
	if (!_has_more(source) || *source->at != mark)
		return false;
	source->at++;
	return true;
}

static void _fail(cop_history_reader_t *reader, const char *cause)
{
	cop_history_fail(reader, "line %zu: the JSON is not valid: %s",
			 reader->source.line + 1,
			 _has_more(&reader->source) ? cause :
						      "it is cut short");
}

/* RET the next value, to be released; NULL for null, or after a failure */
static json_object *_parse(cop_history_reader_t *reader, json_tokener *tokener)
{
	cop_source_t *source = &reader->source;
	enum json_tokener_error status;
	json_object *value;
	size_t size = 0;

	json_tokener_reset(tokener);
	do {
		value = json_tokener_parse_ex(tokener, source->at,
					      (int) (source->end - source->at));
		status = json_tokener_get_error(tokener);
		size += json_tokener_get_parse_end(tokener);
		_pass(source, json_tokener_get_parse_end(tokener));
	} while (status == json_tokener_continue &&
		 size <= COP_HISTORY_MAX_JSON && cop_source_fill(source));
	if (size > COP_HISTORY_MAX_JSON)
		cop_history_fail(
			reader,
			"line %zu: an entry has over %d MiB; leave out the steps, with sacct --allocations",
			source->line + 1, COP_HISTORY_MAX_JSON >> 20);
	else if (status != json_tokener_success)
		_fail(reader, json_tokener_error_desc(status));
	return value;
}

/* The [ has been taken. */
static void _read_jobs(cop_history_reader_t *reader, json_tokener *tokener)
{
	cop_source_t *source = &reader->source;

	if (_take(source, ']'))
		return;
	do {
		json_object *job;

		_has_more(source);
		reader->line = source->line + 1;
		reader->entry++;
		job = _parse(reader, tokener);
		if (!source->error)
			_add_job(reader, job);
		json_object_put(job);
	} while (_take(source, ','));
	if (!_take(source, ']'))
		_fail(reader, "expected , or ] after a job");
}

/* RET whether the member is the list of jobs */
static bool _read_member(cop_history_reader_t *reader, json_tokener *tokener)
{
	json_object *key = _parse(reader, tokener), *value = NULL;
	bool is_jobs = !strcmp(_text(key), "jobs");

	if (!_take(&reader->source, ':'))
		_fail(reader, "expected : after a key");
	else if ((is_jobs = is_jobs && _take(&reader->source, '[')))
		_read_jobs(reader, tokener);
	else
		value = _parse(reader, tokener);
	if (!strcmp(_text(key), "errors") && _length(value))
		cop_vec_add(
			&reader->history->notes,
			cop_strdup(
				"sacct lists errors in this JSON, so jobs may be missing."));
	json_object_put(key);
	json_object_put(value);
	return is_jobs;
}

/* The { has been taken. */
static void _read_dump(cop_history_reader_t *reader, json_tokener *tokener)
{
	bool has_jobs = false;

	if (!_take(&reader->source, '}')) {
		do
			has_jobs |= _read_member(reader, tokener);
		while (_take(&reader->source, ','));
		if (!_take(&reader->source, '}'))
			_fail(reader, "expected , or }");
	}
	if (!has_jobs)
		cop_history_fail(
			reader,
			"the JSON has no list \"jobs\", as sacct --json prints");
}

/* Dumps may follow each other, and a dump may be its list of jobs alone. */
extern void cop_history_read_json(cop_history_reader_t *reader)
{
	json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);

	while (_has_more(&reader->source)) {
		if (_take(&reader->source, '{'))
			_read_dump(reader, tokener);
		else if (_take(&reader->source, '['))
			_read_jobs(reader, tokener);
		else
			_fail(reader, "there is text after its end");
	}
	json_tokener_free(tokener);
}
