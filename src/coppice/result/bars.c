/*
 * bars.c - the page's bar charts: the spread of delays, and work lost
 *
 * A chart has a row for each group of jobs, and a column for each run.
 */
#include "src/coppice/result/bars.h"

#include <math.h>
#include <stdlib.h>

#include "src/common/util/memory.h"

#define MOST_QUEUES 15

static const cop_figure_t mean_delay = { "Mean delay", "mean_delay",
					 COP_FIGURE_DELAY, NULL };
static const cop_figure_t lost_hours = { "Lost", "lost", COP_FIGURE_HOURS,
					 NULL };

/* RET a new row, whose two children are for its title and its cells */
static xmlNode *_add_row(xmlNode *chart, const char *element)
{
	xmlNode *row = cop_html_add(chart, element);

	cop_html_add(row, "div.title");
	cop_html_add(row, "div.runs");
	return row;
}

/* RET the place for a bar, between the run's letter and the figure */
static xmlNode *_add_cell(const cop_page_t *page, xmlNode *row, size_t run,
			  const char *figure)
{
	xmlNode *cell = cop_html_add(row->last, "div.cell"), *place;

	cop_page_add_letter(page, cell, run);
	place = cop_html_add(cell, "div.place");
	cop_html_text(cell, "span.figure", "%s", figure);
	return place;
}

static xmlNode *_add_chart(const cop_page_t *page, xmlNode *section,
			   const char *figure_title)
{
	xmlNode *chart = cop_html_add(section, "div.chart"),
		*row = _add_row(chart, "div.row heads");

	for (size_t run = 0; run < page->comparison.run_count; run++) {
		xmlNode *cell = cop_html_add(row->last, "div.cell"),
			*place = cop_html_add(cell, "div.place");

		if (page->comparison.run_count > 1)
			cop_page_add_run(page, place, run);
		cop_html_text(cell, "span.figure", "%s", figure_title);
	}
	return chart;
}

static void _add_axis(const cop_page_t *page, xmlNode *chart, const char *title,
		      const char *middle, const char *end)
{
	xmlNode *row = _add_row(chart, "div.row axis");

	cop_html_text(row->children, NULL, "%s", title);
	for (size_t run = 0; run < page->comparison.run_count; run++) {
		xmlNode *place = _add_cell(page, row, run, "");

		cop_html_text(place, "span", "0");
		cop_html_text(place, "span", "%s", middle);
		cop_html_text(place, "span", "%s", end);
	}
}

/* Adds a piece of a bar. Its start and width are shares of the axis. */
static xmlNode *_add_piece(xmlNode *bar, double start, double width)
{
	xmlNode *piece = cop_html_add(bar, "rect");

	cop_html_set(piece, "x", "%.2f%%", 100 * start);
	cop_html_set(piece, "width", "%.2f%%", 100 * width);
	cop_html_set(piece, "height", "100%%");
	return piece;
}

extern void cop_bars_add_spread(xmlNode *parent, json_object *jobs)
{
	json_object *counts = cop_json_get(jobs, "delay_counts");
	xmlNode *bar = cop_html_add(parent, "svg.bar");
	double total = 0, before = 0;

	COP_JSON_EACH (count, counts)
		total += json_object_get_double(count);
	for (size_t i = 0; i < cop_json_count(counts); i++) {
		double count = json_object_get_double(cop_json_at(counts, i));
		xmlNode *piece;

		if (count <= 0)
			continue;
		piece = _add_piece(bar, before / total, count / total);
		cop_html_set(piece, "class", "delay%zu", i);
		cop_html_text(piece, "title", "%s of %s jobs",
			      cop_rounded_number(count).text,
			      cop_rounded_number(total).text);
		before += count;
	}
}

extern void cop_bars_add_legend(const cop_page_t *page, xmlNode *parent)
{
	json_object *edges = cop_json_get(cop_json_at(page->comparison.runs, 0),
					  "delay_edges");
	xmlNode *legend = cop_html_text(parent, "p.legend", "Delay:");
	size_t count = cop_json_count(edges);

	for (size_t i = 0; count && i <= count; i++) {
		json_object *edge = cop_json_at(edges, COP_MIN(i, count - 1));
		char *class = cop_format("delay%zu", i),
		     *meaning = cop_format(
			     i < count ? "under %s" : "%s or more",
			     cop_rounded_time(json_object_get_double(edge))
				     .text);

		cop_page_add_key(legend, class, meaning);
		free(class);
		free(meaning);
	}
}

static void _add_delay_cell(const cop_page_t *page, xmlNode *row, size_t run,
			    json_object *jobs)
{
	cop_formatted_t mean = cop_figure_text(&mean_delay, jobs, NULL);

	/* A size has no count of finished jobs. */
	if (cop_json_get_number(jobs, "jobs") > 0 &&
	    !cop_json_get(jobs, "finished"))
		mean = cop_rounded_time(
			cop_json_get_number(jobs, "mean_delay"));
	cop_bars_add_spread(_add_cell(page, row, run, mean.text), jobs);
}

static void _add_delays_by_size(const cop_page_t *page, xmlNode *section)
{
	json_object *runs = page->comparison.runs,
		    *sizes = cop_json_get(cop_json_at(runs, 0), "sizes");
	xmlNode *chart, *row;

	cop_html_text(section, "h3", "By size of job");
	chart = _add_chart(page, section, "mean");
	row = _add_row(chart, "div.row total");
	cop_html_text(row->children, NULL, "All jobs");
	for (size_t run = 0; run < page->comparison.run_count; run++)
		_add_delay_cell(page, row, run, cop_json_at(runs, run));
	for (size_t i = 0; i < cop_json_count(sizes); i++) {
		row = _add_row(chart, "div.row");
		cop_html_text(row->children, NULL, "%s",
			      cop_json_get_text(cop_json_at(sizes, i), "name"));
		for (size_t run = 0; run < page->comparison.run_count; run++)
			_add_delay_cell(
				page, row, run,
				cop_json_at(cop_json_get(cop_json_at(runs, run),
							 "sizes"),
					    i));
	}
	_add_axis(page, chart, "share of jobs", "50%", "100%");
}

static void _add_delays_by_queue(const cop_page_t *page, xmlNode *section)
{
	const cop_comparison_t *comparison = &page->comparison;
	cop_vec_t queues =
		cop_comparison_rank(comparison, COP_BY_DELAY, MOST_QUEUES);
	xmlNode *chart;

	cop_html_text(section, "h3", "By queue");
	if (queues.count < comparison->queues.count)
		cop_html_text(
			section, "p",
			"These %zu of %zu queues have the longest mean delays. Each queue has its own bars further down.",
			queues.count, comparison->queues.count);
	chart = _add_chart(page, section, "mean");
	COP_EACH (cop_compared_queue_t, queue, &queues) {
		xmlNode *row = _add_row(chart, "div.row");

		cop_page_add_link(row->children, queue);
		for (size_t run = 0; run < comparison->run_count; run++)
			_add_delay_cell(page, row, run, queue->in_run[run]);
	}
	_add_axis(page, chart, "share of jobs", "50%", "100%");
	cop_vec_free(&queues, NULL);
}

extern void cop_bars_add_delays(const cop_page_t *page)
{
	xmlNode *section = cop_page_add_section(page, "delays", "Delays");

	cop_html_text(
		section, "p",
		"Each bar divides a group's jobs by how long they were delayed. The darker the bar, the longer its jobs waited.");
	cop_bars_add_legend(page, section);
	_add_delays_by_size(page, section);
	if (page->comparison.queues.count)
		_add_delays_by_queue(page, section);
}

/* top is the end of the axis, as the result counts hours. */
static void _add_loss_cell(const cop_page_t *page, xmlNode *row, size_t run,
			   json_object *jobs, double top)
{
	const char *resource = page->comparison.resource;
	xmlNode *place =
		_add_cell(page, row, run,
			  cop_figure_text(&lost_hours, jobs, resource).text);

	cop_html_set(
		_add_piece(cop_html_add(place, "svg.bar"), 0,
			   cop_json_get_amount(jobs, "lost", resource) / top),
		"class", "lost");
}

static void _add_loss_chart(const cop_page_t *page, xmlNode *section,
			    double most)
{
	const cop_comparison_t *comparison = &page->comparison;
	cop_unit_t unit = cop_unit_of(comparison->resource);
	double step = cop_round_step(most / unit.size),
	       top = step * ceil(most / unit.size / step);
	cop_vec_t queues =
		cop_comparison_rank(comparison, COP_BY_LOSS, MOST_QUEUES);
	xmlNode *chart = _add_chart(page, section, "hours"),
		*row = _add_row(chart, "div.row total");
	char *title = cop_format("%s hours lost", unit.one);

	cop_html_text(row->children, NULL, "In all");
	for (size_t run = 0; run < comparison->run_count; run++)
		_add_loss_cell(page, row, run,
			       cop_json_at(comparison->runs, run),
			       top * unit.size);
	COP_EACH (cop_compared_queue_t, queue, &queues) {
		if (queue->most[COP_BY_LOSS] <= 0)
			break;
		row = _add_row(chart, "div.row");
		cop_page_add_link(row->children, queue);
		for (size_t run = 0; run < comparison->run_count; run++)
			_add_loss_cell(page, row, run, queue->in_run[run],
				       top * unit.size);
	}
	_add_axis(page, chart, title, cop_rounded_number(top / 2).text,
		  cop_rounded_number(top).text);
	free(title);
	cop_vec_free(&queues, NULL);
}

extern void cop_bars_add_losses(const cop_page_t *page)
{
	xmlNode *section = cop_page_add_section(page, "lost", "Work lost");
	const char *resource = page->comparison.resource,
		   *unit = cop_unit_of(resource).one;
	double most = 0;

	COP_JSON_EACH (run, page->comparison.runs)
		most = fmax(most, cop_json_get_amount(run, "lost", resource));
	if (most <= 0) {
		cop_html_text(section, "p",
			      "No %s hours were lost to preemption.", unit);
		return;
	}
	cop_html_text(
		section, "p",
		"The %s hours that preemption threw away, in all and in the queues that lost most.",
		unit);
	_add_loss_chart(page, section, most);
}
