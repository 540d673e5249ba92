/* page.c - a result as one page of HTML */
#include <stdlib.h>

#include "src/common/util/memory.h"
#include "src/coppice/result/bars.h"
#include "src/coppice/result/result.h"
#include "src/coppice/result/summary.h"
#include "src/coppice/result/use.h"

#define MOST_ABREAST 4 /* The bars of more runs go one above the other. */

/* page.css, which the build turns into C */
extern const char cop_page_style[];

static const char *const words[][2] = {
	{ "Delay",
	  "How much later a job ended than if it had started at once and run undisturbed: its waits and its lost runs together." },
	{ "Guarantee",
	  "The part of the cluster that a queue can count on. A queue holds the jobs of one group or purpose." },
	{ "Borrowed",
	  "What a queue used beyond its guarantee. It may have to give that back." },
	{ "Lent",
	  "The part of a queue's guarantee that it left unused, and that borrowers then really used." },
	{ "Claim",
	  "A waiting job's call for room that it has a right to, such as what its queue has lent." },
	{ "Preemption and work lost",
	  "A running job may be stopped to make room for a claim. What it had done and not saved is lost, and counts as used." },
};

static const char *_title(const cop_comparison_t *comparison)
{
	size_t policies = 0;

	COP_JSON_EACH (run, comparison->runs)
		policies += !cop_json_get_bool(run, "recorded");
	if (!policies)
		return "How the cluster was shared";
	return policies == 1 ? "What this policy would have done" :
			       "What these policies would have done";
}

static void _add_header(cop_page_t *page, xmlNode *body)
{
	const cop_comparison_t *comparison = &page->comparison;
	xmlNode *header = cop_html_add(body, "header");
	char *period = cop_comparison_period(comparison);

	cop_html_text(header, "p.kind", "Coppice %s",
		      comparison->is_report ? "report" : "replay");
	cop_html_text(header, "h1", "%s", _title(comparison));
	if (period)
		cop_html_text(header, "p.period", "%s", period);
	page->contents = cop_html_add(header, "nav");
	free(period);
}

static void _add_causes(xmlNode *list, const char *label, json_object *entries)
{
	COP_JSON_EACH (entry, entries) {
		char *text = cop_cause_text(entry);

		cop_html_text(list, "li", "%s%s", label, text);
		free(text);
	}
}

static void _add_notes(const cop_page_t *page)
{
	json_object *notes = cop_json_get(page->comparison.result, "notes"),
		    *omitted = cop_json_get(page->comparison.result, "omitted");
	xmlNode *list;

	if (!cop_json_count(notes) && !cop_json_count(omitted))
		return;
	list = cop_html_add(cop_page_add_section(page, "notes", "Notes"), "ul");
	COP_JSON_EACH (note, notes)
		cop_html_text(list, "li", "%s", json_object_get_string(note));
	_add_causes(list, "Left out: ", omitted);
}

static void _add_words(const cop_page_t *page)
{
	xmlNode *list = cop_html_add(
		cop_page_add_section(page, "words", "What the words mean"),
		"dl");

	for (size_t i = 0; i < COP_COUNT(words); i++)
		cop_page_add_term(list, words[i][0], words[i][1]);
}

static void _add_worst(xmlNode *part, json_object *jobs, size_t run)
{
	static const char *const names[][2] = { { "Job", "job" },
						{ "User", "user" },
						{ "Queue", "queue" } };
	xmlNode *table = cop_page_add_table(part, "table.jobs"), *row;

	cop_html_text(table, "caption",
		      "The jobs that lose most time against A");
	row = cop_html_add(cop_html_add(table, "thead"), "tr");
	for (size_t i = 0; i < COP_COUNT(names); i++)
		cop_html_text(row, "th", "%s", names[i][0]);
	cop_html_text(row, "th", "Delay in A");
	cop_html_text(row, "th", "Delay in %s",
		      cop_comparison_letter(run).text);
	cop_html_text(row, "th", "Times stopped");
	table = cop_html_add(table, "tbody");
	COP_JSON_EACH (job, jobs) {
		double first = cop_json_get_number(job, "first_delay"),
		       delay = cop_json_get_number(job, "delay"),
		       stops = cop_json_get_number(job, "preemptions");

		row = cop_html_add(table, "tr");
		for (size_t i = 0; i < COP_COUNT(names); i++)
			cop_html_text(row, "td.name", "%s",
				      cop_json_get_text(job, names[i][1]));
		cop_html_text(row, "td", "%s", cop_rounded_time(first).text);
		cop_html_text(row, "td", "%s", cop_rounded_time(delay).text);
		cop_html_text(row, "td", "%s", cop_rounded_number(stops).text);
	}
}

/* Adds a section, if any run has jobs that never ran or that fare worse. */
static void _add_worst_off(const cop_page_t *page)
{
	xmlNode *parts = NULL;

	for (size_t i = 0; i < page->comparison.run_count; i++) {
		json_object *run = cop_json_at(page->comparison.runs, i),
			    *worst = cop_json_get(run, "worst"),
			    *never_ran = cop_json_get(run, "never_ran");
		xmlNode *part;

		if (!cop_json_count(worst) && !cop_json_count(never_ran))
			continue;
		if (!parts)
			parts = cop_html_add(
				cop_page_add_section(page, "worst",
						     "The worst-off jobs"),
				"div.parts");
		part = cop_html_add(parts, "div");
		cop_page_add_run(page, cop_html_add(part, "h3"), i);
		if (cop_json_count(worst))
			_add_worst(part, worst, i);
		if (cop_json_count(never_ran))
			_add_causes(cop_html_add(part, "ul"),
				    "Never ran: ", never_ran);
	}
}

static bool _had_jobs(const cop_comparison_t *comparison)
{
	COP_JSON_EACH (run, comparison->runs)
		if (cop_json_get_number(run, "jobs") > 0 ||
		    cop_json_get_amount(run, "used", comparison->resource) > 0)
			return true;
	return false;
}

static void _add_sections(const cop_page_t *page)
{
	if (!_had_jobs(&page->comparison)) {
		cop_html_text(page->main, "p.empty",
			      "No job ran in this period.");
		_add_notes(page);
		_add_worst_off(page);
		return;
	}
	cop_summary_add_cards(page);
	_add_notes(page);
	_add_words(page);
	cop_summary_add_table(page);
	cop_use_add_cluster(page);
	cop_bars_add_delays(page);
	cop_bars_add_losses(page);
	_add_worst_off(page);
	cop_use_add_queues(page);
}

extern int cop_result_write_page(json_object *result, const char *path)
{
	cop_page_t page = { .comparison = cop_comparison_of(result) };
	xmlNode *body =
		cop_html_create(_title(&page.comparison), cop_page_style);

	page.axis = cop_timeplot_axis(page.comparison.runs);
	_add_header(&page, body);
	page.main = cop_html_add(
		body, page.comparison.run_count > MOST_ABREAST ? "main.many" :
								 "main");
	_add_sections(&page);
	cop_comparison_free(&page.comparison);
	return cop_html_finish(body, path);
}
