/* queue_tables.c - the queues of a result, as tables for a terminal */
#include "src/coppice/result/queue_tables.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/show/print.h"

#define MOST_QUEUES 40
#define WIDEST_NAME 24 /* A wider one may get a line of its own. */
#define MOST_COLUMNS 6
#define GAP 2 /* before each value */

static const cop_figure_t job_figures[MOST_COLUMNS + 1] = {
	{ "JOBS", "jobs", COP_FIGURE_COUNT, NULL },
	{ "MEAN DELAY", "mean_delay", COP_FIGURE_DELAY, NULL },
	{ "P99 DELAY", "p99_delay", COP_FIGURE_DELAY, NULL },
	{ "PREEMPTIONS", "preemptions", COP_FIGURE_COUNT, NULL },
	{ "CLAIMS", "claims", COP_FIGURE_COUNT, NULL },
	{ "CLAIM WAIT", "mean_claim_wait", COP_FIGURE_CLAIM_WAIT, NULL },
};

static const cop_figure_t hour_figures[MOST_COLUMNS + 1] = {
	{ "GUARANTEED", "guaranteed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "USED", "used", COP_FIGURE_HOURS, NULL },
	{ "BORROWED", "borrowed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "LENT", "lent", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "LOST", "lost", COP_FIGURE_HOURS, NULL },
};

static const cop_figure_t hour_figures_with_idle[MOST_COLUMNS + 1] = {
	{ "GUARANTEED", "guaranteed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "USED", "used", COP_FIGURE_HOURS, NULL },
	{ "IDLE JOBS", "idle", COP_FIGURE_HOURS, NULL },
	{ "BORROWED", "borrowed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "LENT", "lent", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "LOST", "lost", COP_FIGURE_HOURS, NULL },
};

/* Several runs take several times the room, so they get fewer figures. */
static const cop_figure_t compared_job_figures[MOST_COLUMNS + 1] = {
	{ "JOBS", "jobs", COP_FIGURE_COUNT, NULL },
	{ "MEAN DELAY", "mean_delay", COP_FIGURE_DELAY, NULL },
	{ "PREEMPTIONS", "preemptions", COP_FIGURE_COUNT, NULL },
};

static const cop_figure_t compared_hour_figures[MOST_COLUMNS + 1] = {
	{ "BORROWED", "borrowed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "LENT", "lent", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "LOST", "lost", COP_FIGURE_HOURS, NULL },
};

typedef struct {
	const cop_comparison_t *comparison;
	cop_vec_t queues; /* those that are shown */
	const char *resource;
} listing_t;

/* One figure, with its values for the runs side by side in each cell */
typedef struct {
	const cop_figure_t *figure;
	size_t run_count; /* 1 if the runs agree for every queue */
	int value_width, width;
} column_t;

/* RET a new vector, in the order of names */
static cop_vec_t _choose_queues(const cop_comparison_t *comparison)
{
	cop_vec_t busy = cop_comparison_rank(comparison, COP_BY_USE, SIZE_MAX),
		  slow = cop_comparison_rank(comparison, COP_BY_DELAY,
					     MOST_QUEUES / 2),
		  chosen = { 0 };
	bool *is_chosen = cop_calloc(busy.count, sizeof(*is_chosen));
	size_t count = 0;

	COP_EACH (cop_compared_queue_t, queue, &slow) {
		is_chosen[queue->number] = queue->most[COP_BY_DELAY] > 0;
		count += is_chosen[queue->number];
	}
	COP_EACH (cop_compared_queue_t, queue, &busy) {
		if (count == MOST_QUEUES)
			break;
		count += !is_chosen[queue->number];
		is_chosen[queue->number] = true;
	}
	COP_EACH (cop_compared_queue_t, queue, &comparison->queues)
		if (is_chosen[queue->number])
			cop_vec_add(&chosen, queue);
	free(is_chosen);
	cop_vec_free(&busy, NULL);
	cop_vec_free(&slow, NULL);
	return chosen;
}

static column_t _measure_column(const listing_t *listing,
				const cop_figure_t *figure)
{
	column_t column = { figure, 1, strlen("each"), 0 };

	COP_EACH (cop_compared_queue_t, queue, &listing->queues) {
		cop_formatted_t first =
			cop_comparison_figure(listing->comparison, figure,
					      queue, 0, listing->resource);

		for (size_t run = 0; run < listing->comparison->run_count;
		     run++) {
			cop_formatted_t value = cop_comparison_figure(
				listing->comparison, figure, queue, run,
				listing->resource);

			if (strcmp(value.text, first.text) != 0)
				column.run_count =
					listing->comparison->run_count;
			column.value_width = COP_MAX(column.value_width,
						     (int) strlen(value.text));
		}
	}
	column.width = COP_MAX(strlen(figure->title),
			       column.run_count * (column.value_width + GAP));
	return column;
}

/* RET a new string: the queue's values, or without a queue the runs' letters */
static char *_cell(const listing_t *listing, const column_t *column,
		   const cop_compared_queue_t *queue)
{
	char *cell = cop_strdup("");

	for (size_t run = 0; run < column->run_count; run++) {
		cop_formatted_t value = { "each" };
		char *before = cell;

		if (queue)
			value = cop_comparison_figure(listing->comparison,
						      column->figure, queue,
						      run, listing->resource);
		else if (column->run_count > 1)
			value = cop_comparison_letter(run);
		cell = cop_format("%s%*s", before, column->value_width + GAP,
				  value.text);
		free(before);
	}
	return cell;
}

static void _add_line(struct libscols_table *table, const listing_t *listing,
		      const column_t *columns,
		      const cop_compared_queue_t *queue)
{
	const char *cells[MOST_COLUMNS + 1] = { queue ? queue->name : "" };
	struct libscols_line *line = cop_table_add(table, cells);

	for (size_t i = 1; i < scols_table_get_ncols(table); i++)
		scols_line_refer_data(line, i,
				      _cell(listing, &columns[i - 1], queue));
}

static int _name_width(const listing_t *listing)
{
	size_t width = strlen("QUEUE");

	COP_EACH (cop_compared_queue_t, queue, &listing->queues)
		if (strlen(queue->name) <= WIDEST_NAME)
			width = COP_MAX(width, strlen(queue->name));
	return width;
}

/* Prints a table of as many figures as fit the screen. RET how many */
static size_t _print_fitting(const listing_t *listing,
			     const cop_figure_t *figures)
{
	cop_heading_t headings[MOST_COLUMNS + 2] = { { "QUEUE", 0 } };
	column_t columns[MOST_COLUMNS] = { 0 };
	int room = cop_screen_width() - _name_width(listing);
	struct libscols_table *table;
	size_t count;

	for (count = 0; figures[count].title; count++) {
		columns[count] = _measure_column(listing, &figures[count]);
		room -= columns[count].width + 1;
		if (count && room < 0)
			break;
		headings[count + 1] =
			(cop_heading_t){ figures[count].title, SCOLS_FL_RIGHT };
	}
	table = cop_table_create(headings);
	if (listing->comparison->run_count > 1)
		_add_line(table, listing, columns, NULL);
	COP_EACH (cop_compared_queue_t, queue, &listing->queues)
		_add_line(table, listing, columns, queue);
	cop_table_print_named(table);
	scols_unref_table(table);
	return count;
}

static void _print_figures(const listing_t *listing,
			   const cop_figure_t *figures)
{
	while ((figures += _print_fitting(listing, figures))->title)
		putchar('\n');
}

static void _print_hours(listing_t *listing, const char *resource,
			 const cop_figure_t *figures)
{
	listing->resource = resource;
	putchar('\n');
	cop_say("", "%s hours by queue:", cop_unit_of(resource).one);
	_print_figures(listing, figures);
}

extern void cop_queue_tables_print(const cop_comparison_t *comparison)
{
	listing_t listing = { comparison, _choose_queues(comparison), NULL };
	json_object *first = cop_json_at(comparison->runs, 0);
	const cop_figure_t *hours =
		cop_json_get_amount(first, "idle", "cpu") > 0 ?
			hour_figures_with_idle :
			hour_figures;

	if (!listing.queues.count)
		return;
	printf("\nJobs by queue:\n");
	if (comparison->run_count > 1) {
		_print_figures(&listing, compared_job_figures);
		_print_hours(&listing, comparison->resource,
			     compared_hour_figures);
	} else {
		_print_figures(&listing, job_figures);
		_print_hours(&listing, "cpu", hours);
		if (cop_json_get_amount(first, "used", "gres/gpu") > 0)
			_print_hours(&listing, "gres/gpu", hours);
	}
	if (listing.queues.count < comparison->queues.count)
		cop_say("",
			"Of %zu queues, these %zu used most or had the longest delays. --json and --html have all.",
			comparison->queues.count, listing.queues.count);
	cop_vec_free(&listing.queues, NULL);
}
