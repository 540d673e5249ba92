/* use.c - the page's sections on use over time */
#include "src/coppice/result/use.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/result/bars.h"

#define FEWEST_INDEXED 4

static const cop_figure_t queue_figures[] = {
	{ "Jobs", "jobs", COP_FIGURE_COUNT, NULL },
	{ "Guaranteed", "guaranteed", COP_FIGURE_HOURS, NULL },
	{ "Mean delay", "mean_delay", COP_FIGURE_DELAY, NULL },
	{ "Used", "used", COP_FIGURE_HOURS, NULL },
	{ "99% within", "p99_delay", COP_FIGURE_DELAY, NULL },
	{ "Borrowed", "borrowed", COP_FIGURE_HOURS, NULL },
	{ "Preemptions", "preemptions", COP_FIGURE_COUNT, NULL },
	{ "Lent", "lent", COP_FIGURE_HOURS, NULL },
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

static void _add_cluster_plot(const cop_page_t *page, xmlNode *figure,
			      size_t run)
{
	json_object *runs = page->comparison.runs;
	cop_timeplot_t plot = {
		.series = _run_series(page, run),
		.used = _total_use(cop_json_at(runs, run)),
		.limit = _values(cop_json_at(runs, run), "capacity"),
	};

	/* Rounding in the queues' series must not add a step to the axis. */
	plot.highest = 0.99 * cop_timeplot_peak(plot.used);
	for (size_t other = 0; other < page->comparison.run_count; other++)
		if (_share_axis(page, run, other))
			plot.highest = fmax(
				plot.highest,
				cop_timeplot_peak(_values(
					cop_json_at(runs, other), "capacity")));
	cop_timeplot_add(figure, &page->axis, &plot);
	json_object_put(plot.used);
}

extern void cop_use_add_cluster(const cop_page_t *page)
{
	xmlNode *section, *legend, *runs;

	if (page->axis.start == page->axis.end)
		return;
	section = cop_page_add_section(page, "cluster", "The cluster over time");
	legend = cop_html_add(section, "p.legend");
	cop_page_add_key(legend, "used", "used by all queues");
	cop_page_add_key(legend, "limit", "what the cluster has");
	runs = cop_html_add(section, "div.runs");
	for (size_t run = 0; run < page->comparison.run_count; run++)
		_add_cluster_plot(page, _add_figure(page, runs, run), run);
}

/* With no guarantee in the whole run, nobody lends and so nobody borrows. */
static bool _has_guarantees(json_object *run)
{
	COP_JSON_EACH (queue, cop_json_get(run, "queues"))
		if (cop_timeplot_peak(_values(queue, "guaranteed")) > 0)
			return true;
	return false;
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
			   const cop_compared_queue_t *queue, size_t run,
			   bool has_guarantees)
{
	json_object *figures = queue->in_run[run];
	cop_timeplot_t plot = {
		.series = _run_series(page, run),
		.used = _values(figures, "used"),
		.limit = has_guarantees ? _values(figures, "guaranteed") : NULL,
		.is_guarantee = has_guarantees,
		.highest = _queue_peak(page, queue, run),
	};
	xmlNode *list;

	if (!figures) {
		cop_html_text(figure, "p.absent", "It has no such queue.");
		return;
	}
	cop_timeplot_add(figure, &page->axis, &plot);
	cop_bars_add_spread(cop_html_text(figure, "div.spread", "Delay"),
			    figures);
	list = cop_html_add(figure, "dl");
	for (const cop_figure_t *one = queue_figures; one->title; one++)
		cop_page_add_term(
			list, one->title,
			cop_figure_text(one, figures, page->comparison.resource)
				.text);
}

static void _add_cards(const cop_page_t *page, xmlNode *section)
{
	const cop_comparison_t *comparison = &page->comparison;
	cop_vec_t queues = cop_comparison_rank(comparison, COP_BY_USE, SIZE_MAX);
	xmlNode *cards = cop_html_add(section, comparison->run_count > 1 ?
						       "div.cards" :
						       "div.cards single");
	bool *has_guarantees = cop_calloc(comparison->run_count, sizeof(bool));

	for (size_t run = 0; run < comparison->run_count; run++)
		has_guarantees[run] =
			_has_guarantees(cop_json_at(comparison->runs, run));
	COP_EACH (cop_compared_queue_t, queue, &queues) {
		xmlNode *card = cop_html_add(cards, "article"), *runs;

		cop_html_set(card, "id", "queue-%zu", queue->number);
		cop_html_text(card, "h3.name", "%s", queue->name);
		runs = cop_html_add(card, "div.runs");
		for (size_t run = 0; run < comparison->run_count; run++)
			_add_queue_run(page, _add_figure(page, runs, run), queue,
				       run, has_guarantees[run]);
	}
	free(has_guarantees);
	cop_vec_free(&queues, NULL);
}

static void _add_legends(const cop_page_t *page, xmlNode *section)
{
	xmlNode *legends = cop_html_add(section, "div.legends"),
		*legend = cop_html_text(legends, "p.legend", "Use:");

	cop_page_add_key(legend, "limit", "guarantee");
	cop_page_add_key(legend, "used", "used");
	cop_page_add_key(legend, "borrowed", "borrowed");
	cop_page_add_key(legend, "lent", "lent");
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
		"Each queue's use against its guarantee, the busiest first. The amounts below the plots are %s hours.",
		cop_unit_of(page->comparison.resource).one);
	if (queues->count >= FEWEST_INDEXED) {
		xmlNode *index = cop_html_add(section, "nav.index");

		COP_EACH (cop_compared_queue_t, queue, queues)
			cop_page_add_link(index, queue);
	}
	_add_legends(page, section);
	_add_cards(page, section);
}
