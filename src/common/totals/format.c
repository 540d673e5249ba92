/* format.c - write a tally as text */
#include "src/common/totals/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"

#define PLAIN COP_LETTERS COP_DIGITS "_-.@/:"

/* A lone % is the empty name. */
static void _write_name(FILE *out, const char *name)
{
	fputs(*name ? " " : " %", out);
	for (; *name; name++) {
		if (strchr(PLAIN, *name))
			putc(*name, out);
		else
			fprintf(out, "%%%02X", (unsigned char) *name);
	}
}

static void _write_span(FILE *out, const cop_span_t *span)
{
	fprintf(out, "hours %lld %u", (long long) span->start / COP_HOUR,
		span->steps);
	COP_EACH_CELL(cell, &span->cells)
	{
		fprintf(out, " %c", COP_TOTAL_LETTERS[cell->total]);
		if (cell->total < COP_TOTAL_JOBS || cell->of)
			fprintf(out, "%u", cell->of);
		if (cell->total == COP_TOTAL_FINISHED)
			fprintf(out, ":%u", cell->bin);
		fprintf(out, "=%.10g", cell->value);
	}
	putc('\n', out);
}

static void _write_totals(FILE *out, const cop_totals_t *totals)
{
	fprintf(out, "period %lld %lld\nresources", (long long) totals->start,
		(long long) totals->end);
	for (int r = 0; r < totals->resources.count; r++)
		_write_name(out, totals->resources.names[r]);
	putc('\n', out);
	COP_EACH (const cop_totals_row_t, row, &totals->rows) {
		fputs("row", out);
		_write_name(out, row->pool);
		_write_name(out, row->queue);
		_write_name(out, row->parent);
		putc('\n', out);
		COP_EACH (const cop_span_t, span, &row->spans)
			_write_span(out, span);
	}
}

static void _write_counters(FILE *out, const cop_counters_t *counters)
{
	const cop_reclaim_counts_t *counts = &counters->counts;

	fputs("counters", out);
	_write_name(out, counters->pool);
	_write_name(out, counters->queue);
	fprintf(out,
		" %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
		" %.17g %.17g %.17g %.17g",
		counts->preempted, counts->reported, counts->served,
		counts->abandoned, counts->waited, counts->work_lost,
		counts->cpu_lost, counts->gpu_lost);
	for (int i = 0; i < COP_COUNTED_GROUNDS; i++)
		if (counts->ended[i])
			fprintf(out, " p%d=%" PRIu64, i, counts->ended[i]);
	putc('\n', out);
}

/* FNV-1a */
extern uint32_t cop_tally_checksum(const char *text, size_t size)
{
	uint32_t sum = 2166136261U;

	for (size_t i = 0; i < size; i++)
		sum = (uint64_t) (sum ^ (unsigned char) text[i]) * 16777619U;
	return sum;
}

/* Aborts when there is no memory left, as cop_calloc() does. */
extern char *cop_tally_format(const cop_tally_t *tally)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	fputs(COP_TALLY_HEADER, out);
	_write_totals(out, tally->totals);
	COP_EACH (const cop_counters_t, counters, &tally->counters)
		_write_counters(out, counters);
	COP_EACH (const cop_requeued_t, requeued, &tally->requeued)
		fprintf(out, "requeued %u %lld\n", requeued->job,
			(long long) requeued->submitted);
	fflush(out);
	fprintf(out, COP_TALLY_LAST_LINE, cop_tally_checksum(text, size));
	if (fclose(out))
		abort();
	return text;
}
