/* reroute.c - coppice reroute: have slurmctld sort jobs anew, and show that */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/report/question.h"
#include "src/common/util/memory.h"
#include "src/coppice/command.h"
#include "src/coppice/show/ask.h"
#include "src/coppice/show/print.h"

typedef struct {
	bool dry_run;
	json_object *moved, *stranded;
	double examined;
} outcome_t;

static void _append(json_object *all, json_object *some)
{
	for (size_t i = 0; i < cop_json_count(some); i++)
		cop_json_share(all, NULL, cop_json_at(some, i));
}

/*
 * slurmctld answers for as many jobs as it has time for.
 * IN job - its name, or NULL for all. RET a COP_EXIT_
 */
static int _reroute(const char *job, outcome_t *outcome)
{
	double after = 0, before = outcome->examined;

	do {
		char *from = cop_format("%.0f", after);
		json_object *answer = cop_ask((const char *[]){
			"reroute", outcome->dry_run ? "try" : "do", from, job,
			NULL });

		free(from);
		if (!answer)
			return COP_EXIT_FAULT;
		_append(outcome->moved, cop_json_get(answer, "moved"));
		_append(outcome->stranded, cop_json_get(answer, "stranded"));
		outcome->examined += cop_json_get_number(answer, "examined");
		after = cop_json_get_number(answer, "after");
		json_object_put(answer);
	} while (after > 0);
	if (!job || outcome->examined > before)
		return COP_EXIT_OK;
	cop_complain("%s is no job that waits or runs%s", job,
		     strchr(job, '_') ?
			     "; tasks that still wait move with their array" :
			     "");
	return COP_EXIT_FAULT;
}

/* RET a new string: a queue, with the class unless that is normal */
static char *_place(json_object *entry, const char *queue_key,
		    const char *class_key)
{
	const char *queue = cop_json_get_text(entry, queue_key);
	const char *job_class = cop_json_get_text(entry, class_key);

	if (!*queue)
		queue = "-";
	if (!*job_class || !strcmp(job_class, cop_class_word(COP_CLASS_NORMAL)))
		return cop_strdup(queue);
	return cop_format("%s (%s)", queue, job_class);
}

static void _add_rows(struct libscols_table *table, json_object *entries)
{
	for (size_t i = 0; i < cop_json_count(entries); i++) {
		json_object *entry = cop_json_at(entries, i);
		char *from = _place(entry, "from", "from_class");
		char *to = cop_json_get(entry, "why") ?
				   cop_format("stays: %s",
					      cop_json_get_text(entry, "why")) :
				   _place(entry, "to", "to_class");

		cop_table_add(table, (const char *[]){
					     cop_json_get_text(entry, "job"),
					     cop_json_get_text(entry, "state"),
					     from, to });
		free(from);
		free(to);
	}
}

static void _print(const outcome_t *outcome)
{
	static const cop_heading_t headings[] = {
		{ "JOB", 0 }, { "STATE", 0 }, { "FROM", 0 }, { "TO", 0 }, { 0 }
	};
	struct libscols_table *table = cop_table_create(headings);

	_add_rows(table, outcome->moved);
	_add_rows(table, outcome->stranded);
	cop_table_finish(table);
	printf("%s %zu of %.0f job%s.\n",
	       outcome->dry_run ? "Would move" : "Moved",
	       cop_json_count(outcome->moved), outcome->examined,
	       outcome->examined == 1 ? "" : "s");
}

/* RET a COP_EXIT_. What has moved is shown even if a later job fails. */
static int _reroute_all(char *const *jobs, bool dry_run, bool json)
{
	json_object *document = cop_json_document();
	outcome_t outcome = { dry_run, cop_json_array(document, "moved"),
			      cop_json_array(document, "stranded"), 0 };
	int status = *jobs ? COP_EXIT_OK : _reroute(NULL, &outcome);

	for (; *jobs; jobs++)
		if (_reroute(*jobs, &outcome) != COP_EXIT_OK)
			status = COP_EXIT_FAULT;
	cop_json_bool(document, "dry_run", dry_run);
	cop_json_number(document, "examined", outcome.examined);
	if (status == COP_EXIT_OK || outcome.examined > 0) {
		if (json)
			puts(cop_json_write(document));
		else
			_print(&outcome);
	}
	json_object_put(document);
	return status;
}

static int _run(int argc, char **argv)
{
	static const struct option known[] = {
		{ "dry-run", no_argument, NULL, 'n' },
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	const cop_command_t *self = &cop_reroute_command;
	bool dry_run = false, json = false;
	cop_job_name_t name;
	cop_error_t err;
	int option;

	while ((option = getopt_long(argc, argv, ":n", known, NULL)) != -1) {
		if (option != 'n' && option != 'j')
			return cop_command_bad_option(self, option, argv);
		dry_run |= option == 'n';
		json |= option == 'j';
	}
	for (int i = optind; i < argc; i++)
		if (cop_job_name_parse(argv[i], &name, &err) < 0)
			return cop_command_misused(self, "%s", err.text);
	return _reroute_all(argv + optind, dry_run, json);
}

const cop_command_t cop_reroute_command = {
	.name = "reroute",
	.arguments = "[--dry-run] [--json] [JOB...]",
	.summary = "sort jobs into queues anew, by today's policy",
	.help = "A job keeps its queue when coppice.conf changes, and a running job its class\n"
		"too. This sorts the jobs named, or all, as if they were new, and prints what\n"
		"moves. A running job may then be preempted at once. Only for operators.\n"
		"\n"
		"  -n, --dry-run  move nothing\n"
		"      --json     print the moves as JSON\n"
		"\n"
		"Examples:\n"
		"  coppice reroute --dry-run    what would move\n"
		"  coppice reroute 1234 1240    those two, or their whole arrays\n",
	.run = _run,
};
