/* summary.c - the page's figures of whole runs */
#include "src/coppice/result/summary.h"

#include <string.h>

/* A mean delay counts as changed if it differs by both of these. */
#define LEAST_SECONDS 10
#define LEAST_SHARE 0.05

static const cop_figure_t chief_figures[] = {
	{ "mean delay", "mean_delay", COP_FIGURE_DELAY, NULL },
	{ "work lost", "lost", COP_FIGURE_LOST_SHARE, NULL },
	{ "utilisation", "used", COP_FIGURE_UTILISATION, NULL },
	{ 0 },
};

/* RET whether the mean delay of jobs is clearly longer than that of others */
static bool _waits_longer(json_object *jobs, json_object *others)
{
	double delay = cop_json_get_number(jobs, "mean_delay"),
	       excess = delay - cop_json_get_number(others, "mean_delay");

	return cop_json_get_number(others, "finished") > 0 &&
	       excess >= LEAST_SECONDS && excess >= LEAST_SHARE * delay;
}

static void _add_mean_change(xmlNode *verdict, json_object *run,
			     json_object *first)
{
	double change = cop_json_get_number(run, "mean_delay") -
			cop_json_get_number(first, "mean_delay");

	if (_waits_longer(run, first))
		cop_html_text(verdict, NULL,
			      "The mean delay is %s longer than in A.",
			      cop_rounded_time(change).text);
	else if (_waits_longer(first, run))
		cop_html_text(verdict, NULL,
			      "The mean delay is %s shorter than in A.",
			      cop_rounded_time(-change).text);
	else
		cop_html_text(verdict, NULL, "The mean delay is near A's.");
}

static cop_formatted_t _how_many(size_t count)
{
	return count ? cop_rounded_number(count) : (cop_formatted_t){ "none" };
}

static void _add_verdict(const cop_comparison_t *comparison, xmlNode *card,
			 size_t run)
{
	json_object *figures = cop_json_at(comparison->runs, run),
		    *first = cop_json_at(comparison->runs, 0);
	double unfinished = cop_json_get_number(first, "finished") -
			    cop_json_get_number(figures, "finished");
	xmlNode *verdict = cop_html_add(card, "p.verdict");
	size_t better = 0, worse = 0;

	if (cop_json_get_number(figures, "finished") > 0 &&
	    cop_json_get_number(first, "finished") > 0)
		_add_mean_change(verdict, figures, first);
	COP_EACH (cop_compared_queue_t, queue, &comparison->queues) {
		better += _waits_longer(queue->in_run[0], queue->in_run[run]);
		worse += _waits_longer(queue->in_run[run], queue->in_run[0]);
	}
	if (better || worse)
		cop_html_text(
			verdict, NULL,
			" Jobs wait less in %s of the queues, and more in %s.",
			_how_many(better).text, _how_many(worse).text);
	if (unfinished > 0)
		cop_html_text(verdict, "strong", " %s fewer %s than in A.",
			      cop_rounded_number(unfinished).text,
			      unfinished == 1 ? "job finishes" : "jobs finish");
}

static void _add_card(const cop_page_t *page, xmlNode *cards, size_t run)
{
	const cop_comparison_t *comparison = &page->comparison;
	json_object *figures = cop_json_at(comparison->runs, run);
	const char *path = cop_json_get_text(figures, "policy");
	xmlNode *card = cop_html_add(cards, "div.card"), *list;

	if (!comparison->is_report)
		cop_page_add_run(page, cop_html_add(card, "h3"), run);
	list = cop_html_add(card, "dl");
	for (const cop_figure_t *one = chief_figures; one->title; one++)
		cop_page_add_term(
			list, one->title,
			cop_figure_text(one, figures, comparison->resource)
				.text);
	if (run)
		_add_verdict(comparison, card, run);
	else if (comparison->run_count > 1)
		cop_html_text(card, "p.verdict",
			      "The others are compared with this one.");
	if (strcmp(path, cop_comparison_label(comparison, run)) != 0)
		cop_html_text(card, "p.path name", "%s", path);
}

extern void cop_summary_add_cards(const cop_page_t *page)
{
	xmlNode *cards = cop_html_add(page->main, "div.runs summary");

	for (size_t run = 0; run < page->comparison.run_count; run++)
		_add_card(page, cards, run);
	cop_html_text(
		page->main, "p.aside",
		"Work lost and utilisation are shares of %s hours: of those used, and of all there were.",
		cop_unit_of(page->comparison.resource).one);
}

extern void cop_summary_add_table(const cop_page_t *page)
{
	const cop_comparison_t *comparison = &page->comparison;
	bool several = comparison->run_count > 1;
	xmlNode *table = cop_page_add_table(
			cop_page_add_section(page, "figures",
					     several ? "Side by side" :
						       "In figures"),
			several ? "table.figures" : "table.figures single"),
		*row;

	if (several) {
		row = cop_html_add(cop_html_add(table, "thead"), "tr");
		cop_html_add(row, "td");
		for (size_t run = 0; run < comparison->run_count; run++)
			cop_page_add_run(page, cop_html_add(row, "th"), run);
	}
	table = cop_html_add(table, "tbody");
	for (const cop_figure_t *one = cop_run_figures; one->title; one++) {
		if (!cop_figure_applies(one, comparison->runs))
			continue;
		row = cop_html_add(table, "tr");
		cop_html_text(row, "th", "%s", one->title);
		COP_JSON_EACH (run, comparison->runs)
			cop_html_text(row, "td", "%s",
				      cop_figure_text(one, run, NULL).text);
	}
}
