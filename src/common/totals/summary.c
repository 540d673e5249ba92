/* summary.c - totals added up over a period, for each queue */
#include "src/common/totals/summary.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

/* One piece of totals on its way into the summary */
typedef struct {
	cop_summary_t *summary;
	int64_t step;
	time_t start, end;
	int index[COP_MAX_RESOURCES]; /* of each resource in the summary */
} adder_t;

/* The name of an auto-created leaf may have dots that are no levels. */
static bool _is_within(const cop_totals_row_t *row, const char *top)
{
	size_t length = strlen(top);

	if (!strcmp(top, "root") || !strcmp(row->queue, top))
		return true;
	return !strncmp(row->parent, top, length) &&
	       (!row->parent[length] || row->parent[length] == '.');
}

static bool _is_in_scope(const cop_scope_t *scope, const cop_totals_row_t *row)
{
	if (!*row->queue)
		return !*row->pool;
	if (scope->visible && !cop_map_get_name(scope->visible, row->queue))
		return false;
	return !scope->queue || _is_within(row, scope->queue);
}

/* RET the row, or NULL if it would be one too many */
static cop_summary_row_t *_row(cop_summary_t *summary, const char *queue)
{
	cop_summary_row_t *row =
		*queue ? cop_map_get_name(&summary->queues_by_name, queue) :
			 &summary->cluster;
	size_t most = summary->scope.most_queues;

	if (!row && most && summary->queues.count == most) {
		summary->overflows = true;
	} else if (!row) {
		row = cop_calloc(1, sizeof(*row));
		row->name = cop_strdup(queue);
		cop_vec_add(&summary->queues, row);
		cop_map_set_name(&summary->queues_by_name, queue, row);
	}
	return row;
}

static void _empty_row(cop_summary_row_t *row)
{
	for (int total = 0; total < COP_TOTAL_AMOUNTS; total++)
		for (int r = 0; r < COP_MAX_RESOURCES; r++)
			free(row->points[total][r]);
	cop_cells_free(&row->cells);
	free(row->name);
}

static void _free_row(void *row)
{
	_empty_row(row);
	free(row);
}

static bool _is_plotted(cop_total_t total)
{
	return total == COP_TOTAL_GUARANTEED || total == COP_TOTAL_USED ||
	       total == COP_TOTAL_CAPACITY;
}

/* What happens just as the period ends goes to the last point. */
static void _plot(const adder_t *adder, cop_summary_row_t *row,
		  const cop_cell_t *cell, time_t start, time_t end)
{
	const cop_summary_t *summary = adder->summary;
	double **points = &row->points[cell->total][cell->of];

	if (!*points)
		*points = cop_calloc(summary->point_count, sizeof(**points));
	for (time_t time = start; time < end; time += adder->step) {
		size_t point =
			(time - summary->first_point) / summary->point_step;

		(*points)[COP_MIN(point, summary->point_count - 1)] +=
			cell->value;
	}
}

static void _add_cell(const adder_t *adder, cop_summary_row_t *row,
		      cop_cell_t cell, time_t start, time_t end)
{
	int64_t steps = (end - start - 1) / adder->step + 1;

	if (cell.total < COP_TOTAL_AMOUNTS) {
		if (adder->index[cell.of] < 0)
			return;
		cell.of = adder->index[cell.of];
	}
	if (adder->summary->scope.series && _is_plotted(cell.total))
		_plot(adder, row, &cell, start, end);
	if (cell.total != COP_TOTAL_LONGEST_CLAIM_WAIT)
		cell.value *= steps;
	cop_cells_add(&row->cells, cell);
}

static void _add_row(const adder_t *adder, const cop_totals_row_t *from)
{
	cop_summary_row_t *row = NULL;

	COP_EACH (const cop_span_t, span, &from->spans) {
		time_t start = COP_MAX(span->start, adder->start);
		time_t end = COP_MIN(span->start + span->steps * adder->step,
				     adder->end);

		if (start >= end)
			continue;
		if (!row && !(row = _row(adder->summary, from->queue)))
			return;
		COP_EACH_CELL(cell, &span->cells)
		_add_cell(adder, row, *cell, start, end);
	}
}

extern cop_summary_t *cop_summary_create(const cop_scope_t *scope, int64_t step)
{
	cop_summary_t *summary = cop_calloc(1, sizeof(*summary));
	int64_t last;

	summary->scope = *scope;
	cop_resources_init(&summary->resources);
	summary->first_point = scope->start - scope->start % step;
	last = COP_MAX(scope->end - 1 - summary->first_point, 0);
	summary->point_step = (last / step / COP_MAX_POINTS + 1) * step;
	summary->point_count = last / summary->point_step + 1;
	return summary;
}

extern void cop_summary_destroy(cop_summary_t *summary)
{
	if (!summary)
		return;
	_empty_row(&summary->cluster);
	cop_vec_free(&summary->queues, _free_row);
	cop_map_free(&summary->queues_by_name, NULL);
	cop_resources_free(&summary->resources);
	free(summary);
}

/* A period that ends with the totals has the events of its last instant too. */
extern void cop_summary_add(cop_summary_t *summary, const cop_totals_t *totals)
{
	const cop_scope_t *scope = &summary->scope;
	adder_t adder = {
		.summary = summary,
		.step = totals->step,
		.start = summary->first_point,
		.end = scope->end + (scope->end == totals->end),
	};

	for (int r = 0; r < totals->resources.count; r++)
		adder.index[r] = cop_resources_add(&summary->resources,
						   totals->resources.names[r]);
	COP_EACH (const cop_totals_row_t, row, &totals->rows)
		if (_is_in_scope(scope, row))
			_add_row(&adder, row);
}
