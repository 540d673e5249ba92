/*
 * size.c - a job's size, from the many columns that may give it
 *
 * What was allocated counts before what was asked for, so that an exclusive job
 * keeps its size. A type of GRES counts only if it was asked for.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/reader.h"

#define MAX_KINDS 32
#define MAX_NAME 128
#define GPU_PLUGIN_ID "7696487" /* which some releases print for "gpu" */

/* Text within a cell */
typedef struct {
	const char *at;
	int length;
} span_t;

/* A GRES or a licence */
typedef struct {
	span_t name, type; /* the last type that was named */
	bool is_license;
	uint64_t untyped, typed;
	int types;
} kind_t;

typedef struct {
	uint64_t cpus, nodes, mem;
	kind_t kinds[MAX_KINDS];
	int count;
} tres_t;

static bool _is(span_t span, const char *word)
{
	return !strncasecmp(span.at, word, span.length) && !word[span.length];
}

/* RET whether span starts with prefix, which is then cut off */
static bool _cut(span_t *span, const char *prefix)
{
	int length = (int) strlen(prefix);

	if (span->length < length || strncasecmp(span->at, prefix, length) != 0)
		return false;
	*span = (span_t){ span->at + length, span->length - length };
	return true;
}

static uint64_t _total(const kind_t *kind)
{
	return COP_MAX(kind->untyped, kind->typed);
}

static uint64_t _times(uint64_t amount, uint64_t factor)
{
	return (uint64_t) COP_MIN((double) amount * (double) factor,
				  2 * COP_HISTORY_MAX_AMOUNT);
}

static kind_t *_find(tres_t *tres, const kind_t *like)
{
	for (int i = 0; i < tres->count; i++) {
		kind_t *kind = &tres->kinds[i];

		if (kind->is_license == like->is_license &&
		    kind->name.length == like->name.length &&
		    !strncasecmp(kind->name.at, like->name.at,
				 kind->name.length))
			return kind;
	}
	return NULL;
}

/* IN name - gpu, or gpu:a100 */
static bool _add(tres_t *tres, span_t name, bool is_license, uint64_t amount)
{
	const char *colon = memchr(name.at, ':', name.length);
	kind_t like = { .name = name, .is_license = is_license }, *kind;

	if (colon)
		like.name.length = (int) (colon - name.at);
	if (_is(like.name, GPU_PLUGIN_ID))
		like.name = (span_t){ "gpu", 3 };
	/* These two are measurements, and not resources. */
	if (_is(like.name, "gpumem") || _is(like.name, "gpuutil"))
		return true;
	if (!like.name.length || name.length > MAX_NAME)
		return false;
	if (!(kind = _find(tres, &like))) {
		if (tres->count == MAX_KINDS)
			return false;
		kind = &tres->kinds[tres->count++];
		*kind = like;
	}
	if (colon) {
		kind->type = (span_t){ colon + 1, (int) (name.at + name.length -
							 colon - 1) };
		kind->typed = _times(kind->typed + amount, 1);
		kind->types++;
	} else {
		kind->untyped = amount;
	}
	return true;
}

static bool _read_amount(span_t text, bool is_memory, uint64_t *amount)
{
	return cop_sacct_amount(text.at, is_memory, amount) ==
	       text.at + text.length;
}

static bool _read_tres_item(tres_t *tres, span_t name, span_t value)
{
	bool is_license = _cut(&name, "license/");
	uint64_t amount;

	if (is_license || _cut(&name, "gres/"))
		return _read_amount(value, false, &amount) &&
		       _add(tres, name, is_license, amount);
	if (_is(name, "cpu"))
		return _read_amount(value, false, &tres->cpus);
	if (_is(name, "node"))
		return _read_amount(value, false, &tres->nodes);
	if (_is(name, "mem"))
		return _read_amount(value, true, &tres->mem);
	return true;
}

/* cpu=4,mem=16G,node=1,gres/gpu=2,gres/gpu:a100=2 */
static bool _read_tres(const char *text, tres_t *tres)
{
	tres->cpus = tres->nodes = tres->mem = tres->count = 0;
	while (*text) {
		span_t name = { text, (int) strcspn(text, "=,") }, value;

		if (text[name.length] != '=')
			return false;
		text += name.length + 1;
		value = (span_t){ text, (int) strcspn(text, ",") };
		if (!_read_tres_item(tres, name, value))
			return false;
		text += value.length;
		text += strspn(text, ", ");
	}
	return true;
}

/* gpu:2 or PER_NODE:gpu:tesla:2, as releases before 20.11 print them */
static bool _read_old_gres(const char *text, uint64_t nodes, tres_t *tres)
{
	for (; *text; text += strspn(text, ",")) {
		span_t item = { text, (int) strcspn(text, ",") };
		uint64_t factor = _cut(&item, "PER_JOB:") ? 1 : nodes, amount;
		const char *colon;

		text = item.at + item.length;
		_cut(&item, "PER_NODE:");
		_cut(&item, "gres:");
		colon = memrchr(item.at, ':', item.length);
		if (colon &&
		    cop_sacct_amount(colon + 1, false, &amount) == text)
			item.length = (int) (colon - item.at);
		else
			amount = 1;
		if (!_add(tres, item, false, _times(amount, factor)))
			return false;
	}
	return true;
}

/* Reads the cell only if *count is still 0. */
static bool _fill_count(const char *cell, uint64_t *count)
{
	return *count || !*cell ||
	       _read_amount((span_t){ cell, (int) strlen(cell) }, false, count);
}

/* 4G is for the job, 4Gn for each node, 4Gc for each CPU, and 4? unknown. */
static bool _read_req_mem(const char *text, cop_past_job_t *job)
{
	if (!*text || strchr(text, '?'))
		return true;
	if (!(text = cop_sacct_amount(text, true, &job->mem)))
		return false;
	if (!strcasecmp(text, "n"))
		job->mem = _times(job->mem, COP_MAX(1, job->nodes));
	else if (!strcasecmp(text, "c"))
		job->mem = _times(job->mem, job->cpus);
	else if (*text)
		return false;
	return job->mem <= COP_HISTORY_MAX_AMOUNT;
}

/* Makes each kind in given what the job is to ask for in a replay. */
static void _combine_kinds(tres_t *given, tres_t *asked)
{
	for (int i = 0; i < given->count; i++)
		given->kinds[i].types = 0;
	for (int i = 0; i < asked->count; i++) {
		const kind_t *wish = &asked->kinds[i];
		kind_t *kind = _find(given, wish);

		if (!kind && given->count == MAX_KINDS)
			continue;
		if (!kind) {
			kind = &given->kinds[given->count++];
			*kind = *wish;
		}
		kind->type = wish->type;
		kind->types = wish->types == 1 && wish->typed == _total(wish);
	}
}

static const char *_list_kinds(cop_history_t *history, const tres_t *tres,
			       bool licenses)
{
	char list[MAX_KINDS * (2 * MAX_NAME + 24)], *at = list;

	for (int i = 0; i < tres->count; i++) {
		const kind_t *kind = &tres->kinds[i];

		if (kind->is_license != licenses || !_total(kind) ||
		    (!licenses && _is(kind->name, "gpu")))
			continue;
		at += sprintf(at, ",%.*s", kind->name.length, kind->name.at);
		if (kind->types)
			at += sprintf(at, ":%.*s", kind->type.length,
				      kind->type.at);
		at += sprintf(at, ":%" PRIu64, _total(kind));
	}
	return (at == list) ? NULL : cop_history_intern(history, list + 1);
}

static bool _set_kinds(cop_history_t *history, tres_t *tres,
		       const char *licenses, cop_past_job_t *job)
{
	const kind_t *gpu = _find(tres, &(kind_t){ .name = { "gpu", 3 } });
	char type[MAX_NAME + 1];

	if (gpu && _total(gpu) > COP_HISTORY_MAX_COUNT)
		return false;
	job->gpus = gpu ? _total(gpu) : 0;
	if (job->gpus && gpu->types) {
		*(char *) mempcpy(type, gpu->type.at, gpu->type.length) = '\0';
		job->gpu_type = cop_history_intern(history, type);
	}
	job->gres = _list_kinds(history, tres, false);
	/* TRES has only the licences that are tracked, but has no "a|b". */
	if (cop_text_is_of(licenses, COP_LETTERS COP_DIGITS "_-.@:,"))
		job->licenses = cop_history_intern(history, licenses);
	else
		job->licenses = _list_kinds(history, tres, true);
	return true;
}

static const char *_read_counts(const char *const *at, tres_t *given,
				tres_t *asked, cop_past_job_t *job)
{
	if (!_fill_count(at[COP_CELL_ALLOC_CPUS], &given->cpus) ||
	    (!given->cpus && !_fill_count(at[COP_CELL_REQ_CPUS], &asked->cpus)))
		return "the count of CPUs is not a number";
	if (!_fill_count(at[COP_CELL_ALLOC_NODES], &given->nodes) ||
	    (!given->nodes &&
	     !_fill_count(at[COP_CELL_REQ_NODES], &asked->nodes)))
		return "the count of nodes is not a number";
	given->cpus = given->cpus ? given->cpus : asked->cpus;
	given->nodes = given->nodes ? given->nodes : asked->nodes;
	if (given->cpus > COP_HISTORY_MAX_COUNT)
		return "the job has over 100 million CPUs";
	if (given->nodes > COP_HISTORY_MAX_NODES)
		return "the job has over a million nodes";
	job->nodes = given->nodes;
	job->cpus = COP_MAX(1, COP_MAX(given->cpus, given->nodes));
	job->mem = given->mem ? given->mem : asked->mem;
	if (!job->mem && !_read_req_mem(at[COP_CELL_REQ_MEM], job))
		return "ReqMem is not an amount of memory";
	return NULL;
}

extern const char *cop_history_read_size(cop_history_t *history,
					 const cop_cells_t *cells,
					 cop_past_job_t *job)
{
	const char *const *at = cells->at, *fault;
	tres_t given, asked;

	if (!_read_tres(at[COP_CELL_ALLOC_TRES], &given))
		return "AllocTRES is not a list such as cpu=4,mem=8G";
	if (!_read_tres(at[COP_CELL_REQ_TRES], &asked))
		return "ReqTRES is not a list such as cpu=4,mem=8G";
	if ((fault = _read_counts(at, &given, &asked, job)))
		return fault;
	if ((!given.count &&
	     !_read_old_gres(at[COP_CELL_ALLOC_GRES], 1, &given)) ||
	    (!asked.count && !_read_old_gres(at[COP_CELL_REQ_GRES],
					     COP_MAX(1, job->nodes), &asked)))
		return "the GRES are not a list such as gpu:2";
	_combine_kinds(&given, &asked);
	if (!_set_kinds(history, &given, at[COP_CELL_LICENSES], job))
		return "the job has over 100 million GPUs";
	if (!given.cpus && !given.nodes && !job->gpus)
		return "the row gives no CPUs, nodes or GPUs";
	return NULL;
}
