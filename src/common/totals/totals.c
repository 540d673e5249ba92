/* totals.c - what each queue had and did in each pool, step by step */
#include "src/common/totals/totals.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/policy/window.h"
#include "src/common/util/memory.h"

#define MAX_STEPS 600 /* for cop_totals_step_for() */

static void _free_span(void *item)
{
	cop_span_t *span = item;

	cop_cells_free(&span->cells);
	free(span);
}

static void _free_row(void *item)
{
	cop_totals_row_t *row = item;

	cop_vec_free(&row->spans, _free_span);
	free(row->pool);
	free(row->queue);
	free(row->parent);
	free(row);
}

/* RET a new string */
static char *_key(const char *pool, const char *queue, const char *parent)
{
	return cop_format("%s %s %s", queue, parent, pool);
}

static void _drop_row(cop_totals_t *totals, cop_totals_row_t *row)
{
	char *key = _key(row->pool, row->queue, row->parent);

	cop_map_set_name(&totals->rows_by_name, key, NULL);
	free(key);
	_free_row(row);
}

/* RET the row's nth span from the end, or NULL */
static cop_span_t *_from_end(const cop_totals_row_t *row, size_t n)
{
	const cop_vec_t *spans = &row->spans;

	return spans->count > n ? spans->items[spans->count - 1 - n] : NULL;
}

/* Makes span longer, if next follows it and is the same. RET whether it is */
static bool _extend(const cop_totals_t *totals, cop_span_t *span,
		    const cop_span_t *next)
{
	if (!span || span->start + span->steps * totals->step != next->start ||
	    !cop_cells_equal(&span->cells, &next->cells))
		return false;
	span->steps += next->steps;
	return true;
}

/* IN index - for each resource of the cells, that of the result or -1 */
static void _translate(const cop_cells_t *cells, const int *index,
		       cop_cells_t *result)
{
	result->count = 0;
	COP_EACH_CELL(cell, cells)
	{
		cop_cell_t copy = *cell;

		if (cell->total < COP_TOTAL_AMOUNTS && index[cell->of] < 0)
			continue;
		if (cell->total < COP_TOTAL_AMOUNTS)
			copy.of = index[cell->of];
		cop_cells_add(result, copy);
	}
}

static void _merge_row(cop_totals_t *totals, const cop_totals_row_t *other,
		       const int *index, time_t start, time_t end)
{
	cop_totals_row_t *row = NULL;
	cop_span_t part = { 0 };

	COP_EACH (const cop_span_t, span, &other->spans) {
		time_t until =
			COP_MIN(span->start + span->steps * totals->step, end);

		part.start = COP_MAX(span->start, start);
		if (part.start >= until)
			continue;
		part.steps = (until - part.start - 1) / totals->step + 1;
		_translate(&span->cells, index, &part.cells);
		if (!row)
			row = cop_totals_row(totals, other->pool, other->queue,
					     other->parent);
		cop_totals_add(totals, row, &part);
	}
	cop_cells_free(&part.cells);
}

/* IN old_step - the span's own, which divides that of the totals */
static void _add_in_longer_steps(const cop_totals_t *totals,
				 cop_totals_row_t *row, const cop_span_t *span,
				 int64_t old_step)
{
	time_t end = span->start + span->steps * old_step;

	for (time_t from = span->start, to; from < end; from = to) {
		cop_span_t part = { cop_totals_floor(totals, from), 1, { 0 } };

		to = COP_MIN(part.start + totals->step, end);
		cop_cells_add_all(&part.cells, &span->cells,
				  (to - from) / old_step);
		cop_totals_add(totals, row, &part);
		cop_cells_free(&part.cells);
	}
}

extern cop_totals_t *cop_totals_create(time_t start, int64_t step)
{
	cop_totals_t *totals = cop_calloc(1, sizeof(*totals));

	totals->step = step;
	totals->start = totals->end = start;
	cop_resources_init(&totals->resources);
	return totals;
}

extern void cop_totals_destroy(cop_totals_t *totals)
{
	if (!totals)
		return;
	cop_vec_free(&totals->rows, _free_row);
	cop_map_free(&totals->rows_by_name, NULL);
	cop_resources_free(&totals->resources);
	free(totals);
}

extern int64_t cop_totals_step_for(int64_t seconds)
{
	static const int64_t steps[] = {
		1,	  10,		60,	      300,	    900,
		COP_HOUR, 2 * COP_HOUR, 6 * COP_HOUR, 12 * COP_HOUR
	};

	for (size_t i = 0; i < COP_COUNT(steps); i++)
		if (seconds / steps[i] <= MAX_STEPS)
			return steps[i];
	return (seconds / MAX_STEPS / COP_DAY + 1) * COP_DAY;
}

extern void cop_totals_coarsen(cop_totals_t *totals, int64_t step)
{
	int64_t old_step = totals->step;

	totals->step = (step + old_step - 1) / old_step * old_step;
	COP_EACH (cop_totals_row_t, row, &totals->rows) {
		cop_vec_t spans = row->spans;

		row->spans = (cop_vec_t){ 0 };
		COP_EACH (const cop_span_t, span, &spans)
			_add_in_longer_steps(totals, row, span, old_step);
		cop_vec_free(&spans, _free_span);
	}
}

extern cop_totals_row_t *cop_totals_row(cop_totals_t *totals, const char *pool,
					const char *queue, const char *parent)
{
	char *key = _key(pool, queue, parent);
	cop_totals_row_t *row = cop_map_get_name(&totals->rows_by_name, key);

	if (!row) {
		row = cop_calloc(1, sizeof(*row));
		row->pool = cop_strdup(pool);
		row->queue = cop_strdup(queue);
		row->parent = cop_strdup(parent);
		cop_vec_add(&totals->rows, row);
		cop_map_set_name(&totals->rows_by_name, key, row);
	}
	free(key);
	return row;
}

/* A step that comes in pieces joins the span before it once it is over. */
extern void cop_totals_add(const cop_totals_t *totals, cop_totals_row_t *row,
			   const cop_span_t *span)
{
	cop_span_t *last = _from_end(row, 0), *copy;

	if (!span->cells.count)
		return;
	if (last && last->start == span->start && last->steps == span->steps) {
		cop_cells_add_all(&last->cells, &span->cells, 1);
		return;
	}
	if (last && _extend(totals, _from_end(row, 1), last)) {
		cop_vec_truncate(&row->spans, row->spans.count - 1);
		_free_span(last);
	}
	if (_extend(totals, _from_end(row, 0), span))
		return;
	copy = cop_calloc(1, sizeof(*copy));
	*copy = (cop_span_t){ span->start, span->steps,
			      cop_cells_copy(&span->cells) };
	cop_vec_add(&row->spans, copy);
}

extern void cop_totals_merge(cop_totals_t *totals, const cop_totals_t *other,
			     time_t start, time_t end)
{
	int index[COP_MAX_RESOURCES];

	for (int r = 0; r < other->resources.count; r++)
		index[r] = cop_resources_add(&totals->resources,
					     other->resources.names[r]);
	start = cop_totals_floor(totals, start + totals->step - 1);
	COP_EACH (const cop_totals_row_t, row, &other->rows)
		_merge_row(totals, row, index, start, end);
}

extern void cop_totals_clear(cop_totals_t *totals)
{
	size_t kept = 0;

	for (size_t i = 0; i < totals->rows.count; i++) {
		cop_totals_row_t *row = totals->rows.items[i];

		cop_vec_free(&row->spans, _free_span);
		if (row->holders)
			totals->rows.items[kept++] = row;
		else
			_drop_row(totals, row);
	}
	cop_vec_truncate(&totals->rows, kept);
	totals->start = totals->end;
}
