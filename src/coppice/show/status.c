/* status.c - coppice status: the queues, limits and claims of a cluster */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/util/memory.h"
#include "src/coppice/command.h"
#include "src/coppice/show/ask.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define FILTERS 3
#define USER_FILTER 2

typedef struct {
	const char *filters[FILTERS]; /* by their index in known[] */
	cop_detail_t detail;
	bool json;
} status_options_t;

static const struct option known[] = {
	{ "queue", required_argument, NULL, 'q' },
	{ "partition", required_argument, NULL, 'p' },
	{ "user", required_argument, NULL, 'u' },
	{ "resource", required_argument, NULL, 'r' },
	{ "all", no_argument, NULL, 'a' },
	{ "json", no_argument, NULL, 'j' },
	{ 0 },
};

static int _parse_options(int argc, char **argv, status_options_t *options)
{
	const cop_command_t *self = &cop_status_command;
	int option;

	while ((option = getopt_long(argc, argv, ":q:p:u:r:a", known, NULL)) !=
	       -1) {
		if (option == ':' || option == '?')
			return cop_command_bad_option(self, option, argv);
		for (int i = 0; i < FILTERS; i++)
			if (option == known[i].val)
				options->filters[i] = optarg;
		if (option == 'r')
			options->detail.resource = optarg;
		options->detail.all |= option == 'a';
		options->json |= option == 'j';
	}
	for (int i = 0; i < FILTERS; i++)
		if (options->filters[i] && !*options->filters[i])
			return cop_command_misused(self, "--%s needs a value",
						   known[i].name);
	if (optind < argc)
		return cop_command_misused(
			self, "unexpected %s; name a queue with -q",
			argv[optind]);
	return COP_EXIT_OK;
}

static json_object *_ask(const status_options_t *options)
{
	char *words[1 + FILTERS + 1] = { cop_strdup("status") };
	json_object *status;
	int count = 1;

	for (int i = 0; i < FILTERS; i++)
		if (options->filters[i])
			words[count++] = cop_format("%s=%s", known[i].name,
						    options->filters[i]);
	status = cop_ask((const char *const *) words);
	while (count)
		free(words[--count]);
	return status;
}

static void _warn_of_policy(json_object *policy)
{
	const char *source = cop_json_get_text(policy, "source");
	const char *path = cop_json_get_text(policy, "path");

	if (!strcmp(source, "file"))
		return;
	if (!strcmp(source, "saved"))
		cop_complain(
			"warning: %s does not load; the last good policy stands in",
			path);
	else if (cop_json_get_number(policy, "error_count"))
		cop_complain(
			"warning: %s does not load; jobs run as on stock Slurm",
			path);
	else
		cop_complain(
			"warning: there is no %s; jobs run as on stock Slurm",
			path);
	COP_JSON_EACH (error, cop_json_get(policy, "errors"))
		fprintf(stderr, "  %s\n", json_object_get_string(error));
}

static void _print_mode(json_object *status)
{
	const char *mode = cop_json_get_text(status, "mode");

	if (!strcmp(mode, "Report"))
		cop_say("",
			"Mode=Report: nothing is enforced; this is what Coppice would do.");
	else if (!strcmp(mode, "Limit"))
		cop_say("",
			"Mode=Limit: limits are enforced; preemption is only reported.");
	else if (cop_json_get_bool(status, "preemption"))
		cop_say("",
			"Mode=Reclaim: limits are enforced, and preemption is in force.");
	else
		cop_say("",
			"Mode=Reclaim: limits are enforced, but preemption is not in force: slurm.conf needs PreemptType=preempt/coppice and PreemptMode=REQUEUE.");
}

static void _print(json_object *status, const status_options_t *options)
{
	const cop_detail_t *detail = &options->detail;

	if (!strcmp(cop_json_get_text(status, "mode"), "Off")) {
		cop_say("",
			"No policy is in force: there are no queues or limits.");
		return;
	}
	_print_mode(status);
	if (cop_json_get_bool(status, "partial"))
		cop_say("",
			"PrivateData shows you the use of only the queues where you have jobs.");
	cop_print_pools(status, detail);
	cop_print_limits(status, detail);
	cop_print_claims(status, detail);
	if (detail->all || options->filters[USER_FILTER])
		cop_print_running(status);
}

static int _run(int argc, char **argv)
{
	status_options_t options = { 0 };
	int result = _parse_options(argc, argv, &options);
	json_object *status;

	if (result != COP_EXIT_OK)
		return result;
	if (!(status = _ask(&options)))
		return COP_EXIT_FAULT;
	_warn_of_policy(cop_json_get(status, "policy"));
	if (options.json)
		puts(cop_json_write(status));
	else if (cop_detail_is_known(&options.detail, status))
		_print(status, &options);
	else
		result = COP_EXIT_FAULT;
	json_object_put(status);
	return result;
}

const cop_command_t cop_status_command = {
	.name = "status",
	.arguments = "[OPTION...]",
	.summary = "show each queue's share and use, the limits and the claims",
	.help = "Shows the queues of each pool. WAITING is what jobs that could run ask for.\n"
		"In the bar, # is use within the guarantee, + is borrowed, and - is\n"
		"guaranteed but idle.\n"
		"\n"
		"  -q, --queue NAME      only this queue, with those above and below it\n"
		"  -p, --partition NAME  only the pool of this partition\n"
		"  -u, --user NAME       only this user's queues, limits, claims and jobs\n"
		"  -r, --resource NAME   only the tables of cpu, mem, gres/gpu or the like\n"
		"  -a, --all             every resource, limit, claim and job; by default\n"
		"                        mem shows where it is scarcer than cpu\n"
		"      --json            print all of it as JSON\n"
		"\n"
		"Examples:\n"
		"  coppice status -u $USER\n"
		"  coppice status -p gpu -r gres/gpu\n"
		"  coppice status --json >now.json\n",
	.run = _run,
};
