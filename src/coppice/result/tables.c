/* tables.c - a result as tables for a terminal */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"
#include "src/coppice/result/queue_tables.h"
#include "src/coppice/result/result.h"
#include "src/coppice/show/print.h"

#define WIDEST_TITLE 24 /* of cop_run_figures */
#define NARROWEST_RUN 11

static void _print_causes(const char *label, json_object *entries)
{
	COP_JSON_EACH (entry, entries) {
		char *text = cop_cause_text(entry);

		cop_say(label, "%s", text);
		free(text);
	}
}

static void _print_notes(json_object *result)
{
	json_object *notes = cop_json_get(result, "notes"),
		    *omitted = cop_json_get(result, "omitted");

	COP_JSON_EACH (note, notes)
		cop_say("Note: ", "%s", json_object_get_string(note));
	_print_causes("Left out: ", omitted);
	if (cop_json_count(notes) || cop_json_count(omitted))
		putchar('\n');
}

static void _print_subject(const cop_comparison_t *comparison)
{
	char *period = cop_comparison_period(comparison);

	cop_say("", "%s%s%s", comparison->is_report ? "Report" : "Replay",
		period ? " of " : "", period ? period : "");
	free(period);
	for (size_t i = 0; i < comparison->run_count && !comparison->is_report;
	     i++) {
		json_object *run = cop_json_at(comparison->runs, i);
		char *label =
			cop_format("  %s: ", cop_comparison_letter(i).text);

		cop_say(label, "%s%s", cop_json_get_text(run, "policy"),
			cop_json_get_bool(run, "recorded") ?
				" (what really happened)" :
				"");
		free(label);
	}
	putchar('\n');
}

/* RET a new string: the run's letter, and its label if there is room */
static char *_run_heading(const cop_comparison_t *comparison, size_t run)
{
	int room = (cop_screen_width() - WIDEST_TITLE) /
		   (int) comparison->run_count;
	cop_formatted_t letter = cop_comparison_letter(run);
	char *label = cop_printable(cop_comparison_label(comparison, run)),
	     *heading = cop_format(" %s: %s", letter.text, label);

	free(label);
	/* libsmartcols would escape an escaped byte again. */
	if ((int) strlen(heading) < room && !strstr(heading, "\\x"))
		return heading;
	free(heading);
	return cop_format("%*s", COP_MIN(NARROWEST_RUN, COP_MAX(room - 1, 0)),
			  letter.text);
}

static void _print_runs(const cop_comparison_t *comparison)
{
	size_t count = comparison->run_count;
	cop_heading_t *headings = cop_calloc(count + 2, sizeof(*headings));
	const char **cells = cop_calloc(count + 1, sizeof(*cells));
	struct libscols_table *table;

	headings[0].title = " ";
	for (size_t run = 0; run < count; run++)
		headings[run + 1] =
			(cop_heading_t){ _run_heading(comparison, run),
					 SCOLS_FL_RIGHT };
	table = cop_table_create(headings);
	scols_table_enable_noheadings(table, comparison->is_report);
	for (const cop_figure_t *figure = cop_run_figures; figure->title;
	     figure++) {
		struct libscols_line *line;

		if (!cop_figure_applies(figure, comparison->runs))
			continue;
		cells[0] = figure->title;
		line = cop_table_add(table, cells);
		for (size_t i = 0; i < count; i++) {
			json_object *run = cop_json_at(comparison->runs, i);

			scols_line_set_data(
				line, i + 1,
				cop_figure_text(figure, run, NULL).text);
		}
	}
	cop_table_finish(table);
	for (size_t run = 0; run < count; run++)
		free((char *) headings[run + 1].title);
	free(headings);
	free(cells);
}

static void _print_never_ran(json_object *run, const char *letter)
{
	json_object *entries = cop_json_get(run, "never_ran");

	if (!cop_json_count(entries))
		return;
	printf("\nJobs that never ran in %s:\n", letter);
	_print_causes("  ", entries);
}

static void _add_job(struct libscols_table *table, json_object *job)
{
	const char *user = cop_json_get_text(job, "user");
	char *text = cop_format("%s (%s, %s)", cop_json_get_text(job, "job"),
				*user ? user : "-",
				cop_json_get_text(job, "queue")),
	     *name = cop_printable(text);
	cop_formatted_t first = cop_rounded_time(
				cop_json_get_number(job, "first_delay")),
			delay = cop_rounded_time(
				cop_json_get_number(job, "delay")),
			preemptions = cop_rounded_number(
				cop_json_get_number(job, "preemptions"));

	cop_table_add(table, (const char *[]){ name, first.text, delay.text,
					       preemptions.text });
	free(name);
	free(text);
}

static void _print_worst(json_object *run, const char *letter)
{
	json_object *jobs = cop_json_get(run, "worst");
	struct libscols_table *table;
	char *title;

	if (!cop_json_count(jobs))
		return;
	title = cop_format(" DELAY IN %s", letter);
	table = cop_table_create((const cop_heading_t[]){
		{ "JOB (USER, QUEUE)", 0 },
		{ " DELAY IN A", SCOLS_FL_RIGHT },
		{ title, SCOLS_FL_RIGHT },
		{ " PREEMPTIONS", SCOLS_FL_RIGHT },
		{ 0 },
	});
	COP_JSON_EACH (job, jobs)
		_add_job(table, job);
	printf("\nJobs that fare worst in %s, against A:\n", letter);
	cop_table_print_named(table);
	scols_unref_table(table);
	free(title);
}

extern void cop_result_print(json_object *result)
{
	cop_comparison_t comparison = cop_comparison_of(result);
	/*
	 * In the C locale, libsmartcols would escape all letters but ASCII's.
	 */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL),
		 before = uselocale(utf8);

	_print_notes(result);
	_print_subject(&comparison);
	_print_runs(&comparison);
	cop_queue_tables_print(&comparison);
	for (size_t run = 0; run < comparison.run_count; run++)
		_print_never_ran(cop_json_at(comparison.runs, run),
				 cop_comparison_letter(run).text);
	for (size_t run = 0; run < comparison.run_count; run++)
		_print_worst(cop_json_at(comparison.runs, run),
			     cop_comparison_letter(run).text);
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	cop_comparison_free(&comparison);
}
