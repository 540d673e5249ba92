/* use.c - the page's sections on use over time */
#include "src/coppice/result/use.h"

#include <math.h>
#include <string.h>

#include "src/coppice/result/bars.h"

#define FEWEST_INDEXED 4

static const cop_figure_t queue_figures[] = {
	{ "Jobs", "jobs", COP_FIGURE_COUNT, NULL },
	{ "Guaranteed", "guaranteed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "Mean delay", "mean_delay", COP_FIGURE_DELAY, NULL },
	{ "Used", "used", COP_FIGURE_HOURS, NULL },
	{ "99% within", "p99_delay", COP_FIGURE_DELAY, NULL },
	{ "Borrowed", "borrowed", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "Preemptions", "preemptions", COP_FIGURE_COUNT, NULL },
	{ "Lent", "lent", COP_FIGURE_AGAINST_GUARANTEE, NULL },
	{ "Claims", "claims", COP_FIGURE_COUNT, NULL },
	{ "Lost", "lost", COP_FIGURE_HOURS, NULL },
	{ 0 },
};

static json_object *_run_series(const cop_page_t *page, size_t run)
{
	return cop_json_get(cop_json_at(page->comparison.runs, run), "series");
}

static json_object *_values(json_object *queue, const char *key)
{
	return cop_json_get(cop_json_get(queue, "series"), key);
}

/* RET a new array: what all queues of the run used, for each step */
static json_object *_total_use(json_object *run)
{
	json_object *total = json_object_new_array();

	for (size_t i = 0; i < cop_json_count(_values(run, "capacity")); i++) {
		double sum = 0;

		COP_JSON_EACH (queue, cop_json_get(run, "queues"))
			sum += json_object_get_double(
				cop_json_at(_values(queue, "used"), i));
		json_object_array_add(total, json_object_new_double(sum));
	}
	return total;
}

/* Runs share an upright axis if they plot the same resource. */
static bool _share_axis(const cop_page_t *page, size_t run, size_t other)
{
	return !strcmp(cop_json_get_text(_run_series(page, run), "resource"),
		       cop_json_get_text(_run_series(page, other), "resource"));
}

static xmlNode *_add_figure(const cop_page_t *page, xmlNode *runs, size_t run)
{
	xmlNode *figure = cop_html_add(runs, "figure");

	if (page->comparison.run_count > 1)
		cop_page_add_run(page, cop_html_add(figure, "figcaption"), run);
	return figure;
}

/* totals has _total_use() of each run. */
static void _add_cluster_plot(const cop_page_t *page, xmlNode *figure,
			      json_object *totals, size_t run)
{
	cop_timeplot_t plot = {
		.series = _run_series(page, run),
		.used = cop_json_at(totals, run),
		.limit = cop_json_get(_run_series(page, run), "capacity"),
	};

	for (size_t other = 0; other < page->comparison.run_count; other++) {
		/* Rounding in the sum must not add a step to the axis. */
		double used = 0.99 *
			      cop_timeplot_peak(cop_json_at(totals, other)),
		       capacity = cop_timeplot_peak(cop_json_get(
			       _run_series(page, other), "capacity"));

		if (_share_axis(page, run, other))
			plot.highest = fmax(plot.highest, fmax(used, capacity));
	}
	cop_timeplot_add(figure, &page->axis, &plot);
}

extern void cop_use_add_cluster(const cop_page_t *page)
{
	xmlNode *section, *legend, *runs;
	json_object *totals;

	if (page->axis.start == page->axis.end)
		return;
	section =
		cop_page_add_section(page, "cluster", "The cluster over time");
	legend = cop_html_add(section, "p.legend");
	cop_page_add_key(legend, "used", "used");
	cop_page_add_key(legend, "limit", "what the cluster has");
	runs = cop_html_add(section, "div.runs");
	totals = json_object_new_array();
	COP_JSON_EACH (run, page->comparison.runs)
		json_object_array_add(totals, _total_use(run));
	for (size_t run = 0; run < page->comparison.run_count; run++)
		_add_cluster_plot(page, _add_figure(page, runs, run), totals,
				  run);
	json_object_put(totals);
}

static double _queue_peak(const cop_page_t *page,
			  const cop_compared_queue_t *queue, size_t run)
{
	double peak = 0;

	for (size_t other = 0; other < page->comparison.run_count; other++) {
		json_object *figures = queue->in_run[other];

		if (!_share_axis(page, run, other))
			continue;
		peak = fmax(peak, cop_timeplot_peak(_values(figures, "used")));
		peak = fmax(peak,
			    cop_timeplot_peak(_values(figures, "guaranteed")));
	}
	return peak;
}

static void _add_queue_run(const cop_page_t *page, xmlNode *figure,
			   const cop_compared_queue_t *queue, size_t run)
{
	const cop_comparison_t *comparison = &page->comparison;
	json_object *figures = queue->in_run[run];
	bool has_guarantees = cop_map_get_name(
		&comparison->guaranteed[run],
		cop_json_get_text(_run_series(page, run), "resource"));
	cop_timeplot_t plot = {
		.series = _run_series(page, run),
		.used = _values(figures, "used"),
		.limit = has_guarantees ? _values(figures, "guaranteed") : NULL,
		.is_guarantee = has_guarantees,
		.highest = _queue_peak(page, queue, run),
	};
	xmlNode *list;

	if (!figures) {
		cop_html_text(figure, "p.absent",
			      "It has neither jobs nor a guarantee here.");
		return;
	}
	cop_timeplot_add(figure, &page->axis, &plot);
	cop_bars_add_spread(cop_html_text(figure, "div.spread", "Delay"),
			    figures);
	list = cop_html_add(figure, "dl");
	for (const cop_figure_t *one = queue_figures; one->title; one++)
		cop_page_add_term(list, one->title,
				  cop_comparison_figure(comparison, one, queue,
							run,
							comparison->resource)
					  .text);
}

static void _add_cards(const cop_page_t *page, xmlNode *section)
{
	const cop_comparison_t *comparison = &page->comparison;
	cop_vec_t queues =
		cop_comparison_rank(comparison, COP_BY_USE, SIZE_MAX);
	xmlNode *cards = cop_html_add(section, comparison->run_count > 1 ?
						       "div.cards" :
						       "div.cards single");

	COP_EACH (cop_compared_queue_t, queue, &queues) {
		xmlNode *card = cop_html_add(cards, "article"), *runs;

		cop_html_set(card, "id", "queue-%zu", queue->number);
		cop_html_text(card, "h3.name", "%s", queue->name);
		runs = cop_html_add(card, "div.runs");
		for (size_t run = 0; run < comparison->run_count; run++)
			_add_queue_run(page, _add_figure(page, runs, run),
				       queue, run);
	}
	cop_vec_free(&queues, NULL);
}

static void _add_legends(const cop_page_t *page, xmlNode *section)
{
	xmlNode *legends = cop_html_add(section, "div.legends"),
		*legend = cop_html_text(legends, "p.legend", "Use:");

	cop_page_add_key(legend, "limit", "guarantee");
	cop_page_add_key(legend, "used", "used");
	cop_page_add_key(legend, "borrowed", "borrowed");
	cop_page_add_key(legend, "unused", "unused or lent");
	cop_html_text(legend, "span", "Totals are %s hours.",
		      cop_unit_of(page->comparison.resource).one);
	if (page->comparison.queues.count >= FEWEST_INDEXED)
		cop_html_set(cop_html_text(legend, "a.back", "Find a queue"),
			     "href", "#queues");
	cop_bars_add_legend(page, legends);
}

extern void cop_use_add_queues(const cop_page_t *page)
{
	const cop_vec_t *queues = &page->comparison.queues;
	xmlNode *section;

	if (!queues->count)
		return;
	section = cop_page_add_section(page, "queues", "Queue by queue");
	cop_html_text(
		section, "p",
		"Each queue's use against its guarantee, the busiest first. A plot shows means, which smooth away short peaks.");
	if (queues->count >= FEWEST_INDEXED) {
		xmlNode *index = cop_html_add(section, "nav.index");

		COP_EACH (cop_compared_queue_t, queue, queues)
			cop_page_add_link(index, queue);
	}
	_add_legends(page, section);
	_add_cards(page, section);
}
