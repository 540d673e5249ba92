/* check.c - coppice check: find the mistakes in a coppice.conf */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/report/json.h"
#include "src/common/util/text.h"
#include "src/coppice/check/warnings.h"
#include "src/coppice/command.h"

typedef struct {
	bool json, offline;
	char *name; /* of the file, printable */
	cop_policy_t *policy;
	cop_vec_t errors, warnings;
	bool compared; /* with a cluster */
} file_check_t;

static void _add_strings(json_object *to, const char *key,
			 const cop_vec_t *strings)
{
	json_object *array = cop_json_array(to, key);

	COP_EACH (char, string, strings)
		cop_json_text(array, NULL, string);
}

static void _print_json(const file_check_t *check)
{
	json_object *top = cop_json_document();

	cop_json_text(top, "file", check->name);
	cop_json_bool(top, "ok", check->policy);
	cop_json_bool(top, "compared_with_cluster", check->compared);
	_add_strings(top, "errors", &check->errors);
	_add_strings(top, "warnings", &check->warnings);
	puts(cop_json_write(top));
	json_object_put(top);
}

static const char *_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void _print(const file_check_t *check)
{
	const cop_policy_t *policy = check->policy;

	COP_EACH (char, error, &check->errors)
		fprintf(stderr, "%s\n", error);
	COP_EACH (char, warning, &check->warnings)
		fprintf(stderr, "warning: %s\n", warning);
	if (check->json)
		_print_json(check);
	else if (policy)
		printf("%s: OK, %zu queue%s and %zu limit%s\n", check->name,
		       policy->queues.count - 1,
		       _plural(policy->queues.count - 1), policy->limits.count,
		       _plural(policy->limits.count));
}

static void _find_warnings(file_check_t *check)
{
	cop_warn_about_policy(check->policy, &check->warnings);
	/* Without a slurm.conf, libslurm would search the network for one. */
	if (check->offline || access(cop_command_slurm_conf(), R_OK) < 0)
		return;
	check->compared =
		cop_warn_about_cluster(check->policy, &check->warnings);
	if (!check->compared)
		cop_warn(
			&check->warnings, (cop_origin_t){ 0 },
			"slurmctld did not answer, so the file was not compared with the cluster");
}

static int _check_file(file_check_t *check, const char *path)
{
	int status = COP_EXIT_FAULT;

	check->name = cop_printable(path);
	check->policy = cop_command_load_policy(path, &check->errors);
	if (check->policy) {
		_find_warnings(check);
		status = COP_EXIT_OK;
	}
	_print(check);
	cop_policy_destroy(check->policy);
	cop_vec_free(&check->errors, free);
	cop_vec_free(&check->warnings, free);
	free(check->name);
	return status;
}

static int _run(int argc, char **argv)
{
	static const struct option known[] = {
		{ "file", required_argument, NULL, 'f' },
		{ "json", no_argument, NULL, 'j' },
		{ "offline", no_argument, NULL, 'o' },
		{ 0 },
	};
	const cop_command_t *self = &cop_check_command;
	file_check_t check = { 0 };
	char *path = NULL;
	int option, status;

	while ((option = getopt_long(argc, argv, ":f:", known, NULL)) != -1) {
		if (option == 'f')
			path = optarg;
		else if (option == 'j')
			check.json = true;
		else if (option == 'o')
			check.offline = true;
		else
			return cop_command_bad_option(self, option, argv);
	}
	if (optind < argc)
		return cop_command_misused(self,
					   "unexpected %s; name a file with -f",
					   argv[optind]);
	path = path ? cop_strdup(path) : cop_command_conf_path();
	status = _check_file(&check, path);
	free(path);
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
