/* figures.c - the figures of a run or a queue, worded for tables and page */
#include "src/coppice/result/figures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/show/print.h"

const cop_figure_t cop_run_figures[] = {
	{ "Jobs", "jobs", COP_FIGURE_COUNT, NULL },
	{ "Finished", "finished", COP_FIGURE_COUNT, NULL },
	{ "Mean delay", "mean_delay", COP_FIGURE_DELAY, NULL },
	{ "99th percentile of delay", "p99_delay", COP_FIGURE_DELAY, NULL },
	{ "Preemptions", "preemptions", COP_FIGURE_COUNT, NULL },
	{ "For a guarantee", "grounds", COP_FIGURE_GROUNDS, "guarantee" },
	{ "For own nodes", "grounds", COP_FIGURE_GROUNDS, "own-nodes" },
	{ "For an express queue", "grounds", COP_FIGURE_GROUNDS, "express" },
	{ "For balance", "grounds", COP_FIGURE_GROUNDS, "balance" },
	{ "Over a soft limit", "grounds", COP_FIGURE_GROUNDS, "soft-limit" },
	{ "Of idle jobs", "grounds", COP_FIGURE_GROUNDS, "idle" },
	{ "Of a queue's borrowing", "grounds", COP_FIGURE_GROUNDS,
	  "own-borrowing" },
	{ "For a user's part", "grounds", COP_FIGURE_GROUNDS, "user-share" },
	{ "For priority in a team", "grounds", COP_FIGURE_GROUNDS, "priority" },
	{ "Most for any one job", "most_preemptions", COP_FIGURE_COUNT, NULL },
	{ "Claims", "claims", COP_FIGURE_COUNT, NULL },
	{ "Mean wait of a claim", "mean_claim_wait", COP_FIGURE_CLAIM_WAIT,
	  NULL },
	{ "Longest wait of a claim", "longest_claim_wait",
	  COP_FIGURE_CLAIM_WAIT, NULL },
	{ "CPU hours used", "used", COP_FIGURE_HOURS, "cpu" },
	{ "CPU hours of idle jobs", "idle", COP_FIGURE_RARE_HOURS, "cpu" },
	{ "CPU hours lost", "lost", COP_FIGURE_HOURS, "cpu" },
	{ "Share of CPU work lost", "lost", COP_FIGURE_LOST_SHARE, "cpu" },
	{ "CPU utilisation", "used", COP_FIGURE_UTILISATION, "cpu" },
	{ "GPU hours used", "used", COP_FIGURE_HOURS, "gres/gpu" },
	{ "GPU hours of idle jobs", "idle", COP_FIGURE_RARE_HOURS, "gres/gpu" },
	{ "GPU hours lost", "lost", COP_FIGURE_HOURS, "gres/gpu" },
	{ "Share of GPU work lost", "lost", COP_FIGURE_LOST_SHARE, "gres/gpu" },
	{ "GPU utilisation", "used", COP_FIGURE_UTILISATION, "gres/gpu" },
	{ 0 },
};

static const cop_formatted_t no_figure = { "-" };

/* printf() groups digits only by the locale, which is not the reader's. */
static cop_formatted_t _grouped(double number)
{
	cop_formatted_t digits = cop_format_number(round(number)),
			result = { "" };
	size_t count = strlen(digits.text), length = 0;

	for (size_t i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			result.text[length++] = ',';
		result.text[length++] = digits.text[i];
	}
	return result;
}

static cop_formatted_t _with_unit(cop_formatted_t number, const char *unit)
{
	size_t length = strlen(number.text);

	snprintf(number.text + length, sizeof(number.text) - length, "%s",
		 unit);
	return number;
}

extern cop_formatted_t cop_rounded_number(double number)
{
	double parts = number < 1 ? 100 : 10;

	if (number >= 10)
		return _grouped(number);
	if (number > 0 && number < 0.005)
		return (cop_formatted_t){ "<0.01" };
	return cop_format_number(round(number * parts) / parts);
}

extern cop_formatted_t cop_rounded_time(double seconds)
{
	if (seconds < 60)
		return _with_unit(cop_rounded_number(seconds), " s");
	if (seconds < 3600)
		return _with_unit(cop_rounded_number(seconds / 60), " min");
	if (seconds < 86400)
		return _with_unit(cop_rounded_number(seconds / 3600), " h");
	return _with_unit(cop_rounded_number(seconds / 86400), " d");
}

extern cop_formatted_t cop_rounded_percent(double fraction)
{
	if (fraction < 0.1)
		return _with_unit(cop_rounded_number(100 * fraction), "%");
	return cop_format_percent(round(1000 * fraction) / 1000);
}

extern cop_formatted_t cop_local_time(const char *format, time_t when)
{
	cop_formatted_t result;
	struct tm local;

	if (!localtime_r(&when, &local) ||
	    !strftime(result.text, sizeof(result.text), format, &local))
		return no_figure;
	return result;
}

extern cop_unit_t cop_unit_of(const char *resource)
{
	if (!strcmp(resource, "cpu"))
		return (cop_unit_t){ "CPU", "CPUs", 1 };
	if (!strcmp(resource, "gres/gpu"))
		return (cop_unit_t){ "GPU", "GPUs", 1 };
	if (!strcmp(resource, "mem"))
		return (cop_unit_t){ "GB", "GB of memory", 1024 };
	return (cop_unit_t){ resource, resource, 1 };
}

/* The mean or the longest of no times is not 0. */
static cop_formatted_t _time_of(double seconds, double count)
{
	return (seconds > 0 || count > 0) ? cop_rounded_time(seconds) :
					    no_figure;
}

static cop_formatted_t _share_of(double part, double whole)
{
	return whole > 0 ? cop_rounded_percent(part / whole) : no_figure;
}

/* As in what a history has recorded */
static bool _lacks_grounds(json_object *run)
{
	double other = cop_json_get_amount(run, "grounds", "other");

	return other > 0 && other == cop_json_get_number(run, "preemptions");
}

extern cop_formatted_t cop_figure_text(const cop_figure_t *figure,
				       json_object *from, const char *resource)
{
	json_object *field = cop_json_get(from, figure->key);
	double value;

	if (!field ||
	    (figure->kind == COP_FIGURE_GROUNDS && _lacks_grounds(from)))
		return no_figure;
	if (figure->resource)
		resource = figure->resource;
	value = figure->kind < COP_FIGURE_HOURS ?
			json_object_get_double(field) :
			cop_json_get_number(field, resource);
	switch (figure->kind) {
	case COP_FIGURE_DELAY:
		return _time_of(value, cop_json_get_number(from, "finished"));
	case COP_FIGURE_CLAIM_WAIT:
		return _time_of(value, cop_json_get_number(from, "claims"));
	case COP_FIGURE_HOURS:
	case COP_FIGURE_AGAINST_GUARANTEE:
	case COP_FIGURE_RARE_HOURS:
		return cop_rounded_number(value / cop_unit_of(resource).size);
	case COP_FIGURE_LOST_SHARE:
		return _share_of(value,
				 cop_json_get_amount(from, "used", resource));
	case COP_FIGURE_UTILISATION:
		return _share_of(
			value, cop_json_get_amount(from, "capacity", resource));
	default:
		return cop_rounded_number(value);
	}
}

extern bool cop_figure_applies(const cop_figure_t *figure, json_object *runs)
{
	bool rare = figure->kind == COP_FIGURE_RARE_HOURS ||
		    figure->kind == COP_FIGURE_GROUNDS;

	COP_JSON_EACH (run, runs) {
		if (figure->resource &&
		    cop_json_get_amount(run, rare ? figure->key : "used",
					figure->resource) <= 0)
			continue;
		if (strcmp(cop_figure_text(figure, run, "cpu").text,
			   no_figure.text) != 0)
			return true;
	}
	return false;
}

extern char *cop_cause_text(json_object *entry)
{
	json_object *examples = cop_json_get(entry, "examples");
	double count = cop_json_get_number(entry, "count");
	bool more = count > cop_json_count(examples);
	char *list = NULL, *text;

	COP_JSON_EACH (example, examples)
		cop_list_add(&list, "%s", json_object_get_string(example));
	text = cop_format(
		"%s %s%s: %s%s%s%s", cop_rounded_number(count).text,
		cop_json_get_bool(entry, "unreadable") ? "unreadable row" :
							 "job",
		count == 1 ? "" : "s", cop_json_get_text(entry, "cause"),
		list ? " (" : "", list ? list : "",
		list ? (more ? ", ...)" : ")") : "");
	free(list);
	return text;
}
