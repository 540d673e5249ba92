/* check.c - coppice check: find the mistakes in a coppice.conf */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/report/json.h"
#include "src/common/util/text.h"
#include "src/coppice/check/advice.h"
#include "src/coppice/command.h"

typedef struct {
	const char *path;
	bool json;
	bool offline;
} options_t;

typedef struct {
	char *name; /* of the file, printable */
	cop_policy_t *policy;
	cop_vec_t errors, warnings;
	bool compared; /* with a cluster */
} result_t;

static int _parse_options(int argc, char **argv, options_t *options)
{
	static const struct option known[] = {
		{ "file", required_argument, NULL, 'f' },
		{ "json", no_argument, NULL, 'j' },
		{ "offline", no_argument, NULL, 'o' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, ":f:", known, NULL)) != -1) {
		if (option == 'f')
			options->path = optarg;
		else if (option == 'j')
			options->json = true;
		else if (option == 'o')
			options->offline = true;
		else
			return cop_command_bad_option(&cop_check_command,
						      option, argv);
	}
	if (optind < argc)
		return cop_command_misused(&cop_check_command,
					   "unexpected %s; name a file with -f",
					   argv[optind]);
	return COP_EXIT_OK;
}

/* Without a slurm.conf, libslurm would search the network for one. */
static void _advise(const options_t *options, result_t *result)
{
	cop_advice_on_policy(result->policy, &result->warnings);
	if (options->offline || access(cop_command_slurm_conf(), R_OK) < 0)
		return;
	result->compared =
		cop_advice_on_cluster(result->policy, &result->warnings);
	if (!result->compared)
		cop_advice_add(
			&result->warnings, (cop_origin_t){ 0 },
			"slurmctld did not answer, so the file was not compared with the cluster");
}

static void _add_strings(json_object *to, const char *key,
			 const cop_vec_t *strings)
{
	json_object *array = cop_json_array(to, key);

	COP_EACH (char, string, strings)
		cop_json_text(array, NULL, string);
}

static void _print_json(const result_t *result)
{
	json_object *top = cop_json_document();

	cop_json_text(top, "file", result->name);
	cop_json_bool(top, "ok", result->policy);
	cop_json_bool(top, "compared_with_cluster", result->compared);
	_add_strings(top, "errors", &result->errors);
	_add_strings(top, "warnings", &result->warnings);
	puts(cop_json_write(top));
	json_object_put(top);
}

static const char *_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void _print(const options_t *options, const result_t *result)
{
	const cop_policy_t *policy = result->policy;

	COP_EACH (char, error, &result->errors)
		fprintf(stderr, "%s\n", error);
	COP_EACH (char, warning, &result->warnings)
		fprintf(stderr, "warning: %s\n", warning);
	if (options->json)
		_print_json(result);
	else if (policy)
		printf("%s: OK, %zu queue%s and %zu limit%s\n", result->name,
		       policy->queues.count - 1,
		       _plural(policy->queues.count - 1), policy->limits.count,
		       _plural(policy->limits.count));
}

static int _check(const options_t *options)
{
	result_t result = { .name = cop_printable(options->path) };
	int status;

	result.policy = cop_command_load_policy(options->path, &result.errors);
	status = result.policy ? COP_EXIT_OK : COP_EXIT_FAULT;
	if (result.policy)
		_advise(options, &result);
	_print(options, &result);
	cop_policy_destroy(result.policy);
	cop_vec_free(&result.errors, free);
	cop_vec_free(&result.warnings, free);
	free(result.name);
	return status;
}

static int _run(int argc, char **argv)
{
	char *usual = cop_command_conf_path();
	options_t options = { .path = usual };
	int status = _parse_options(argc, argv, &options);

	if (status == COP_EXIT_OK)
		status = _check(&options);
	free(usual);
	return status;
}

const cop_command_t cop_check_command = {
	.name = "check",
	.arguments = "[-f FILE] [--json] [--offline]",
	.summary = "find the mistakes in a coppice.conf",
	.help = "Reports every mistake in the file as FILE:LINE: message, and warns of what is\n"
		"allowed but unlikely to be meant. Where slurmctld answers, it also compares\n"
		"the file with the cluster. Warnings do not change the exit status.\n"
		"\n"
		"  -f, --file FILE  the file; by default coppice.conf beside slurm.conf\n"
		"      --json       print the result as JSON\n"
		"      --offline    do not ask slurmctld\n"
		"\n"
		"Examples:\n"
		"  coppice check && scontrol reconfigure\n"
		"  coppice check -f new.conf --offline\n",
	.run = _run,
};
