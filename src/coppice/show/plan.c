/* plan.c - coppice plan: what would this file do to that cluster? */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/common/report/plan.h"
#include "src/common/util/text.h"
#include "src/coppice/command.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

typedef struct {
	const char *file;
	const char *status;
	cop_detail_t detail;
	bool json;
} options_t;

static int _parse_options(int argc, char **argv, options_t *options)
{
	static const struct option known[] = {
		{ "file", required_argument, NULL, 'f' },
		{ "resource", required_argument, NULL, 'r' },
		{ "all", no_argument, NULL, 'a' },
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, ":f:r:a", known, NULL)) !=
	       -1) {
		if (option == 'f')
			options->file = optarg;
		else if (option == 'r')
			options->detail.resource = optarg;
		else if (option == 'a')
			options->detail.all = true;
		else if (option == 'j')
			options->json = true;
		else
			return cop_command_bad_option(&cop_plan_command, option,
						      argv);
	}
	if (argc - optind != 1)
		return cop_command_misused(
			&cop_plan_command,
			"name one file from 'coppice status --json', or - for standard input");
	options->status = argv[optind];
	return COP_EXIT_OK;
}

static cop_policy_t *_read_policy(const char *path)
{
	cop_vec_t errors = { 0 };
	cop_policy_t *policy = cop_command_load_policy(path, &errors);

	COP_EACH (const char, error, &errors)
		fprintf(stderr, "%s\n", error);
	cop_vec_free(&errors, free);
	return policy;
}

static json_object *_read_status(const char *path, cop_error_t *err)
{
	size_t size;
	char *text = cop_command_read(path, COP_INPUT_MAX_BYTES, &size);
	json_object *status = NULL;

	if (text)
		status = cop_input_parse(text, size, err);
	else if (errno == EFBIG)
		cop_error_set(err, "it is larger than %d MiB",
			      COP_INPUT_MAX_BYTES >> 20);
	else
		cop_error_set(err, "cannot read: %s", strerror(errno));
	free(text);
	if (status && !cop_json_get(status, "time"))
		cop_json_number(status, "time", time(NULL));
	return status;
}

static int _print(const options_t *options, json_object *status,
		  json_object *plan)
{
	if (options->json)
		puts(cop_json_write(plan));
	else if (cop_detail_is_known(&options->detail, plan))
		cop_print_plan(status, plan, &options->detail);
	else
		return COP_EXIT_FAULT;
	return COP_EXIT_OK;
}

static int _plan(const options_t *options, cop_policy_t *policy)
{
	cop_vec_t warnings = { 0 };
	cop_error_t err;
	json_object *status = _read_status(options->status, &err);
	json_object *plan =
		status ? cop_plan(policy, status, &warnings, &err) : NULL;
	int result = COP_EXIT_FAULT;

	if (plan) {
		COP_EACH (const char, warning, &warnings)
			cop_complain("warning: %s", warning);
		result = _print(options, status, plan);
	} else {
		cop_complain("%s: %s", cop_command_input_name(options->status),
			     err.text);
	}
	cop_vec_free(&warnings, free);
	json_object_put(plan);
	json_object_put(status);
	return result;
}

static int _run(int argc, char **argv)
{
	char *usual = cop_command_conf_path();
	options_t options = { .file = usual };
	int result = _parse_options(argc, argv, &options);

	if (result == COP_EXIT_OK) {
		cop_policy_t *policy = _read_policy(options.file);

		result = policy ? _plan(&options, policy) : COP_EXIT_FAULT;
		cop_policy_destroy(policy);
	}
	free(usual);
	return result;
}

const cop_command_t cop_plan_command = {
	.name = "plan",
	.arguments = "[-f FILE] [OPTION...] STATUS.json",
	.summary = "show what a coppice.conf would do to a cluster",
	.help = "Divides the pools of a saved status by the file, and shows what changes and\n"
		"what one round of preemption would take. It needs no cluster. STATUS.json is\n"
		"from 'coppice status --json', or - for standard input.\n"
		"\n"
		"  -f, --file FILE      the policy; by default coppice.conf beside slurm.conf\n"
		"  -r, --resource NAME  only the tables of cpu, mem, gres/gpu or the like\n"
		"  -a, --all            the tables of every resource\n"
		"      --json           print the plan in the form of a status\n"
		"\n"
		"Examples:\n"
		"  coppice status --json | coppice plan -f new.conf -\n"
		"  coppice plan -f new.conf --json monday.json\n",
	.run = _run,
};
