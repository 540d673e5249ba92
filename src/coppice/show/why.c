/* why.c - coppice why: where a job stands, and what would let it start */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/report/question.h"
#include "src/common/util/memory.h"
#include "src/coppice/command.h"
#include "src/coppice/show/ask.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/tables.h"

#define QUEUE "  Queue:      "
#define NODES "  Nodes:      "
#define PARTITION "  Partition:  "
#define SHARE "  Share:      "
#define CHARGE "  Charge:     "
#define WINDOW "  Window:     "
#define PAST "  Borrowing:  "
#define BESIDES "  Also uses:  "
#define USER "  Its user:   "
#define CLASS "  Class:      "
#define STANDING "  Standing:   "
#define STOPPED "  Stopped by: "
#define REPORTED "  Would stop: "
#define REMEDY "  To start:   "
#define ESTIMATE "  Estimate:   "
#define CLAIM "  Claim:      "
#define LOSES "  Can lose:   "
#define SAFE "  Safe after: "
#define PREEMPTED "  Preempted:  "

static void _print_queue(json_object *job)
{
	json_object *chosen = cop_json_get(job, "chosen_by");
	const char *queue = cop_json_get_text(job, "queue");
	const char *route = cop_json_get_text(chosen, "route");

	if (!*queue)
		cop_say(QUEUE, "none");
	else if (!chosen)
		cop_say(QUEUE, "%s", queue);
	else
		cop_say(QUEUE, "%s%s%s: %s", queue,
			*route ? ", by way of " : "", route,
			cop_json_get_text(chosen, "rule"));
}

/* OwnNodes and idle jobs are not part of the share, and so get their own line.
 */
static void _print_other_use(json_object *partition, const char *key,
			     const char *where)
{
	char *list = NULL;

	COP_JSON_EACH_KEY (resource, cop_json_get(partition, key))
		if (cop_json_get_amount(partition, key, resource) > 0 &&
		    cop_json_get_amount(partition, "size", resource) > 0)
			cop_list_add(
				&list, "%s=%s", resource,
				cop_brief_field(partition, key, resource).text);
	if (list)
		cop_say(BESIDES, "%s %s", list, where);
	free(list);
}

static void _print_share(json_object *partition)
{
	char *list = NULL;

	COP_JSON_EACH_KEY (name, cop_json_get(partition, "guaranteed"))
		if (cop_json_get_amount(partition, "size", name) > 0 ||
		    cop_json_get_amount(partition, "charge", name) > 0)
			cop_list_add(
				&list, "%s=%s (guaranteed %s)", name,
				cop_brief_field(partition, "used", name).text,
				cop_brief_field(partition, "guaranteed", name)
					.text);
	if (list)
		cop_say(SHARE, "its queue uses %s", list);
	free(list);
}

static void _print_between(json_object *partition)
{
	json_object *past = cop_json_get(partition, "past_borrowing");
	char *charge = cop_amounts_text(cop_json_get(partition, "charge"));
	char *window = cop_share_window_text(partition);

	if (charge)
		cop_say(CHARGE, "%s, by its largest fraction of each node",
			charge);
	if (window)
		cop_say(WINDOW, "its queue has %s", window);
	if (past && cop_json_get_number(past, "weight_factor") < 1)
		cop_say(PAST,
			"%s has borrowed of late, so its weight in the surplus is %.2g of the usual",
			cop_json_get_text(past, "queue"),
			cop_json_get_number(past, "weight_factor"));
	free(charge);
	free(window);
}

static void _print_rule(const char *label, json_object *rule)
{
	const char *resource = cop_json_get_text(rule, "resource");
	double used = cop_json_get_number(rule, "used");
	double need = cop_json_get_number(rule, "need");

	if (*resource)
		cop_say(label, "%s; %s in use, and it needs %s",
			cop_json_get_text(rule, "rule"),
			cop_brief_amount(resource, used).text,
			cop_brief_amount(resource, need).text);
	else
		cop_say(label, "%s", cop_json_get_text(rule, "rule"));
}

static void _print_user_share(json_object *share)
{
	char *list = NULL;

	COP_JSON_EACH_KEY (name, cop_json_get(share, "part"))
		cop_list_add(&list, "%s=%s (an equal part is %s)", name,
			     cop_brief_field(share, "used", name).text,
			     cop_brief_field(share, "part", name).text);
	if (list)
		cop_say(USER, "holds %s; whoever holds least goes first", list);
	free(list);
}

static void _print_class(json_object *partition)
{
	json_object *by = cop_json_get(partition, "class_by");

	if (by)
		cop_say(CLASS, "%s: %s", cop_json_get_text(partition, "class"),
			cop_json_get_text(by, "rule"));
}

static void _print_standing(json_object *job, json_object *partition)
{
	const char *word = cop_json_get_text(job, "standing");

	cop_say(STANDING, "%s%s%s", word, *word ? ": " : "",
		cop_json_get_text(partition, "standing"));
}

static void _print_losses(json_object *job)
{
	double checkpoint = cop_json_get_number(job, "checkpoint");
	double left = cop_json_get_number(job, "max_preemptions") -
		      cop_json_get_number(job, "preemptions");

	if (!strcmp(cop_json_get_text(job, "class"), "guaranteed"))
		return;
	if (checkpoint > 0)
		cop_say(LOSES,
			"at most %s of work at a time, by its checkpoint=",
			cop_format_duration(checkpoint).text);
	if (left > 0)
		cop_say(SAFE,
			"%.0f more preemption%s: then it is of the class guaranteed, if it could fit the guarantee",
			left, left == 1 ? "" : "s");
}

/* RET the job's queue in that partition; "" if that is its first queue */
static const char *_other_queue(json_object *job, json_object *partition)
{
	const char *queue = cop_json_get_text(partition, "queue");
	bool waits = cop_json_get(partition, "remedy");

	if (!waits || !strcmp(queue, cop_json_get_text(job, "queue")))
		return "";
	return queue;
}

/* RET whether no queue takes the job there, though one does elsewhere */
static bool _is_barred(json_object *job, json_object *partition)
{
	json_object *first = cop_json_at(cop_json_get(job, "partitions"), 0);

	return cop_json_get(first, "queue") &&
	       !cop_json_get(partition, "queue");
}

static void _print_use(json_object *partition)
{
	_print_share(partition);
	_print_between(partition);
	_print_other_use(partition, "own_used", "on its queue's own nodes");
	_print_other_use(partition, "guest_used", "on other queues' own nodes");
	_print_other_use(partition, "idle_used", "in idle jobs");
	_print_user_share(cop_json_get(partition, "user_share"));
}

static void _print_partition(json_object *job, json_object *partition)
{
	bool waits = cop_json_get(partition, "remedy");
	const char *peer = cop_json_get_text(partition, "pulled_by");
	const char *queue = _other_queue(job, partition);
	char *size = cop_amounts_text(cop_json_get(partition, "size"));

	cop_say(PARTITION, "%s%s%s, where it %s %s%s%s",
		cop_json_get_text(partition, "name"),
		*queue ? ", in queue " : "", queue, waits ? "needs" : "has",
		size ? size : "nothing", *peer ? ", on the share of " : "",
		peer);
	free(size);
	if (!_is_barred(job, partition))
		_print_use(partition);
	_print_class(partition);
	_print_standing(job, partition);
	_print_rule(STOPPED, cop_json_get(partition, "stopped_by"));
	_print_rule(REPORTED, cop_json_get(partition, "would_stop"));
	cop_say(REMEDY, "%s", cop_json_get_text(partition, "remedy"));
	cop_say(ESTIMATE, "%s",
		cop_json_get_text(cop_json_get(partition, "estimate"), "text"));
}

static void _print_job(json_object *job)
{
	const char *reason = cop_json_get_text(job, "reason");
	char *constraints = NULL;

	cop_say("", "Job %s of %s is %s%s%s%s", cop_json_get_text(job, "job"),
		cop_json_get_text(job, "user"), cop_json_get_text(job, "state"),
		*reason ? " (" : "", reason, *reason ? ")" : "");
	_print_queue(job);
	COP_JSON_EACH (item, cop_json_get(job, "constraints"))
		cop_list_add(&constraints, "%s", json_object_get_string(item));
	if (constraints)
		cop_say(NODES, "only those that meet %s", constraints);
	free(constraints);
	COP_JSON_EACH (partition, cop_json_get(job, "partitions"))
		_print_partition(job, partition);
	_print_losses(job);
	cop_say(CLAIM, "%s",
		cop_json_get_text(cop_json_get(job, "claim"), "text"));
	cop_say(PREEMPTED, "%s",
		cop_json_get_text(cop_json_get(job, "preempted"), "text"));
}

static void _print(json_object *answer)
{
	json_object *jobs = cop_json_get(answer, "jobs");
	double more = cop_json_get_number(answer, "more");

	for (size_t i = 0; i < cop_json_count(jobs); i++) {
		if (i)
			putchar('\n');
		_print_job(cop_json_at(jobs, i));
	}
	if (more)
		printf("\n... and %.0f more; name one as JOB_TASK or JOB+COMPONENT.\n",
		       more);
}

static int _run(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	const cop_command_t *self = &cop_why_command;
	cop_job_name_t name;
	json_object *answer;
	bool json = false;
	cop_error_t err;
	int option;

	while ((option = getopt_long(argc, argv, ":", known, NULL)) != -1) {
		if (option != 'j')
			return cop_command_bad_option(self, option, argv);
		json = true;
	}
	if (argc - optind != 1)
		return cop_command_misused(self, "name one job");
	if (cop_job_name_parse(argv[optind], &name, &err) < 0)
		return cop_command_misused(self, "%s", err.text);
	if (!(answer = cop_ask((const char *[]){ "why", argv[optind], NULL })))
		return COP_EXIT_FAULT;
	if (json)
		puts(cop_json_write(answer));
	else
		_print(answer);
	json_object_put(answer);
	return COP_EXIT_OK;
}

const cop_command_t cop_why_command = {
	.name = "why",
	.arguments = "[--json] JOB",
	.summary = "explain why a job waits, or was preempted",
	.help = "Shows the job's queue, class and standing, what stops the job, what would let it\n"
		"start and when, and for whom it was preempted. It knows the jobs that\n"
		"'squeue --states=all' lists.\n"
		"\n"
		"      --json  print the answer as JSON\n"
		"\n"
		"Examples:\n"
		"  coppice why 1234      a job, a whole array or all components\n"
		"  coppice why 1234_7    one task of an array\n"
		"  coppice why 1234+1    one component of a heterogeneous job\n",
	.run = _run,
};
