/* command.c - coppice replay: what would a past period have been like? */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/conf/conf.h"
#include "src/common/conf/value.h"
#include "src/coppice/command.h"
#include "src/coppice/replay/compare.h"
#include "src/coppice/replay/input.h"
#include "src/coppice/replay/notes.h"
#include "src/coppice/replay/runs.h"
#include "src/coppice/result/result.h"
#include "src/coppice/show/print.h"

#define MAX_POLICIES 8

/* The name of the column where there is no coppice.conf */
#define STOCK "stock Slurm"

typedef struct {
	const char *files[MAX_POLICIES];
	size_t file_count;
	cop_replay_sources_t sources;
	const char *runs, *html;
	int64_t checkpoint;
	bool json;
} options_t;

static const struct option known_options[] = {
	{ "file", required_argument, NULL, 'f' },
	{ "cluster", required_argument, NULL, 'c' },
	{ "start", required_argument, NULL, 'S' },
	{ "end", required_argument, NULL, 'E' },
	{ "fields", required_argument, NULL, 'o' },
	{ "checkpoint", required_argument, NULL, 'k' },
	{ "json", no_argument, NULL, 'j' },
	{ "runs", required_argument, NULL, 'r' },
	{ "html", required_argument, NULL, 'H' },
	{ 0 },
};

static int _parse_option(int option, char **argv, options_t *options)
{
	const cop_command_t *command = &cop_replay_command;
	cop_replay_sources_t *sources = &options->sources;
	cop_error_t err;

	switch (option) {
	case 'f':
		if (options->file_count == MAX_POLICIES)
			return cop_command_misused(
				command, "at most %d policies can be compared",
				MAX_POLICIES);
		options->files[options->file_count++] = optarg;
		break;
	case 'S':
	case 'E':
		if (!cop_command_parse_date(optarg, option == 'S' ?
							    &sources->start :
							    &sources->end))
			return cop_command_misused(
				command, "%s is not a date such as 2026-11-01",
				optarg);
		break;
	case 'k':
		if (cop_value_duration(optarg, &options->checkpoint, &err) < 0)
			return cop_command_misused(command,
						   "--checkpoint %s: %s",
						   optarg, err.text);
		break;
	case 'c':
		sources->cluster = optarg;
		break;
	case 'o':
		sources->fields = optarg;
		break;
	case 'r':
		options->runs = optarg;
		break;
	case 'H':
		options->html = optarg;
		break;
	case 'j':
		options->json = true;
		break;
	default:
		return cop_command_bad_option(command, option, argv);
	}
	return COP_EXIT_OK;
}

static int _parse_options(int argc, char **argv, options_t *options)
{
	cop_replay_sources_t *sources = &options->sources;
	const char *fault = NULL;
	int option, status;

	while ((option = getopt_long(argc, argv, ":f:", known_options, NULL)) !=
	       -1)
		if ((status = _parse_option(option, argv, options)))
			return status;
	sources->history = argv[optind];
	if (argc - optind > 1)
		fault = "name one history; each policy needs its own -f";
	else if (sources->end && sources->end <= sources->start)
		fault = "--end is not after --start";
	else if (sources->fields && !sources->history)
		fault = "--fields is for a history in a file";
	return fault ? cop_command_misused(&cop_replay_command, "%s", fault) :
		       COP_EXIT_OK;
}

/* Without -f it is the site's coppice.conf, or none at all. RET 0 or -1 */
static int _read_policies(options_t *options, const char *usual,
			  cop_policy_t **policies)
{
	cop_vec_t errors = { 0 };
	int status;

	if (!options->file_count && access(usual, F_OK) < 0) {
		options->files[options->file_count++] = STOCK;
		policies[0] = cop_conf_parse(STOCK, "Mode=Report\n", &errors);
		return 0;
	}
	if (!options->file_count)
		options->files[options->file_count++] = usual;
	for (size_t i = 0; i < options->file_count; i++) {
		policies[i] =
			cop_command_load_policy(options->files[i], &errors);
		options->sources.submit_lines |=
			policies[i] && cop_policy_asks_interactive(policies[i]);
	}
	COP_EACH (const char, error, &errors)
		fprintf(stderr, "%s\n", error);
	status = errors.count ? -1 : 0;
	cop_vec_free(&errors, free);
	return status;
}

static json_object *_play(cop_replay_t *replay, const options_t *options,
			  cop_policy_t **policies)
{
	cop_vec_t columns = { 0 };
	json_object *result;

	if (replay->history->has_starts)
		cop_vec_add(&columns,
			    cop_column_of_record(replay, policies[0]));
	for (size_t i = 0; i < options->file_count; i++)
		cop_vec_add(&columns, cop_column_play(replay, options->files[i],
						      policies[i]));
	result = cop_replay_result(replay, &columns, options->html);
	COP_EACH (cop_column_t, column, &columns)
		cop_column_destroy(column);
	cop_vec_free(&columns, NULL);
	return result;
}

static int _cannot_write(const char *path)
{
	cop_complain("cannot write %s: %s", path, strerror(errno));
	return COP_EXIT_FAULT;
}

static int _replay(cop_replay_t *replay, const options_t *options,
		   cop_policy_t **policies)
{
	int status = COP_EXIT_OK;
	json_object *result;

	if (options->runs && !(replay->runs = cop_runs_open(options->runs)))
		return _cannot_write(options->runs);
	result = _play(replay, options, policies);
	if (options->json)
		puts(cop_json_write(result));
	else
		cop_result_print(result);
	if (replay->runs) {
		bool failed = ferror(replay->runs);

		if (fclose(replay->runs) == EOF || failed)
			status = _cannot_write(options->runs);
	}
	if (options->html && cop_result_write_page(result, options->html) < 0)
		status = _cannot_write(options->html);
	json_object_put(result);
	return status;
}

static int _run(int argc, char **argv)
{
	cop_policy_t *policies[MAX_POLICIES] = { 0 };
	options_t options = { 0 };
	int status = _parse_options(argc, argv, &options);
	cop_replay_t replay = { .checkpoint = COP_MIN(options.checkpoint,
						      UINT32_MAX) };
	char *usual;

	if (status != COP_EXIT_OK)
		return status;
	usual = cop_command_conf_path();
	if (_read_policies(&options, usual, policies) < 0 ||
	    cop_replay_read(&replay, &options.sources) < 0)
		status = COP_EXIT_FAULT;
	else
		status = _replay(&replay, &options, policies);
	cop_replay_free(&replay);
	for (size_t i = 0; i < options.file_count; i++)
		cop_policy_destroy(policies[i]);
	free(usual);
	return status;
}

const cop_command_t cop_replay_command = {
	.name = "replay",
	.arguments = "[-f FILE]... [OPTION...] [HISTORY]",
	.summary = "show what past jobs would have met under a coppice.conf",
	.help = "Plays a history of jobs on a model of Slurm, with the plugins' own decisions.\n"
		"It needs no root and changes nothing. HISTORY is from 'sacct --parsable2' or\n"
		"'sacct --json', or in the Standard Workload Format; - is standard input.\n"
		"Without it, sacct is asked, by default for the last 30 days.\n"
		"\n"
		"  -f, --file FILE        a policy; each gets a column. By default coppice.conf\n"
		"                         beside slurm.conf\n"
		"      --cluster FILE     a slurm.conf, with its topology beside it; by default\n"
		"                         the site's\n"
		"      --start DATE       only jobs that waited or ran from then on\n"
		"      --end DATE         only jobs that were submitted before then\n"
		"      --fields LIST      the columns of a history that has no header\n"
		"      --checkpoint TIME  jobs save their work this often, such as 01:00:00\n"
		"      --json             print the result as JSON\n"
		"      --runs FILE        write each run of each job as CSV\n"
		"      --html FILE        write a page with plots\n"
		"\n"
		"Examples:\n"
		"  coppice replay -f new.conf --start 2026-11-01 --end 2026-12-01\n"
		"  coppice replay -f a.conf -f b.conf --cluster bigger.conf jobs.txt\n",
	.run = _run,
};
