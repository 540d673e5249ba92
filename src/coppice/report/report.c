/* report.c - coppice report: what the queues had and did in some period */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/report/question.h"
#include "src/common/util/memory.h"
#include "src/coppice/command.h"
#include "src/coppice/result/result.h"
#include "src/coppice/show/ask.h"
#include "src/coppice/show/print.h"

/* With no --end; slurmctld cuts this to its own present time. */
#define OPEN_END ((time_t) COP_QUESTION_MAX_NUMBER)

typedef struct {
	time_t start, end; /* start is 0 until it is known */
	const char *queue, *page;
	bool json;
} report_options_t;

static int _parse_date(const char *text, time_t *when)
{
	if (!cop_command_parse_date(text, when))
		return cop_command_misused(
			&cop_report_command,
			"%s is not a date, such as 2026-11-01 or 2026-11-01T12:00",
			text);
	*when = COP_MIN(*when, OPEN_END);
	return COP_EXIT_OK;
}

/* RET the start of the local month that has this time */
static time_t _month_of(time_t time)
{
	struct tm fields;

	localtime_r(&time, &fields);
	return mktime(&(struct tm){ .tm_year = fields.tm_year,
				    .tm_mon = fields.tm_mon,
				    .tm_mday = 1,
				    .tm_isdst = -1 });
}

static int _parse_option(int option, char **argv, report_options_t *options)
{
	switch (option) {
	case 'S':
		return _parse_date(optarg, &options->start);
	case 'E':
		return _parse_date(optarg, &options->end);
	case 'q':
		options->queue = optarg;
		return COP_EXIT_OK;
	case 'j':
		options->json = true;
		return COP_EXIT_OK;
	case 'H':
		options->page = optarg;
		return COP_EXIT_OK;
	default:
		return cop_command_bad_option(&cop_report_command, option,
					      argv);
	}
}

static int _parse_options(int argc, char **argv, report_options_t *options)
{
	static const struct option known[] = {
		{ "start", required_argument, NULL, 'S' },
		{ "end", required_argument, NULL, 'E' },
		{ "queue", required_argument, NULL, 'q' },
		{ "json", no_argument, NULL, 'j' },
		{ "html", required_argument, NULL, 'H' },
		{ 0 },
	};
	const cop_command_t *self = &cop_report_command;
	int option;

	while ((option = getopt_long(argc, argv, ":S:E:q:", known, NULL)) != -1)
		if (_parse_option(option, argv, options) != COP_EXIT_OK)
			return COP_EXIT_USAGE;
	if (optind < argc)
		return cop_command_misused(
			self, "unexpected %s; name a queue with -q",
			argv[optind]);
	if (!options->start)
		options->start = COP_MAX(
			_month_of(COP_MIN(options->end - 1, time(NULL))), 0);
	if (options->start >= options->end)
		return cop_command_misused(self,
					   "--start must be before --end");
	return COP_EXIT_OK;
}

static json_object *_ask(const report_options_t *options)
{
	char *start = cop_format("%lld", (long long) options->start);
	char *end = cop_format("%lld", (long long) options->end);
	char *queue =
		cop_format("queue=%s", options->queue ? options->queue : "");
	json_object *result = cop_ask(
		(const char *[]){ "report", start, end, queue,
				  options->page ? "series" : NULL, NULL });

	free(start);
	free(end);
	free(queue);
	return result;
}

static int _run(int argc, char **argv)
{
	report_options_t options = { .end = OPEN_END };
	int status = _parse_options(argc, argv, &options);
	json_object *result;

	if (status != COP_EXIT_OK)
		return status;
	if (!(result = _ask(&options)))
		return COP_EXIT_FAULT;
	if (options.page && cop_result_write_page(result, options.page) < 0) {
		cop_complain("cannot write %s: %s", options.page,
			     strerror(errno));
		status = COP_EXIT_FAULT;
	}
	if (options.json)
		puts(cop_json_write(result));
	else
		cop_result_print(result);
	json_object_put(result);
	return status;
}

const cop_command_t cop_report_command = {
	.name = "report",
	.arguments = "[OPTION...]",
	.summary = "show what each queue used, borrowed, lent and lost",
	.help = "Shows each queue's guarantee, use, delays and preemptions in a period, from\n"
		"the hourly totals that slurmctld keeps for 400 days. A DATE is local, and\n"
		"as for sacct: 2026-11-01, 2026-11-01T12:00 or now-7days.\n"
		"\n"
		"  -S, --start DATE  by default the start of the month in which it ends\n"
		"  -E, --end DATE    by default now; 2026-12-01 ends with November\n"
		"  -q, --queue NAME  only this queue, and those below it\n"
		"      --json        print all of it as JSON\n"
		"      --html FILE   also write a page with plots\n"
		"\n"
		"Examples:\n"
		"  coppice report\n"
		"  coppice report -q physics --start now-7days\n"
		"  coppice report --start 2026-01-01 --end 2027-01-01 --html year.html\n",
	.run = _run,
};
