/* unmodelled.c - name what slurm.conf has that a replay does not model */
#include <stdlib.h>
#include <string.h>

#include "src/coppice/site/reader.h"

/* The values with which a key changes nothing */
#define NEUTRAL "NO,NONE,OFF,FALSE,ALL,UP,UNLIMITED,INFINITE,0,-1,N/A"

/* Words in a global key's list */
static const struct {
	const char *key, *words;
} options[] = {
	{ "AccountingStorageEnforce", "limits,safe,all" },
	{ "PreemptMode", "GANG" },
	{ "PreemptParameters", "min_exempt_priority" },
	{ "PriorityFlags",
	  "ACCRUE_ALWAYS,DEPTH_OBLIVIOUS,INCR_ONLY,MAX_TRES,MAX_TRES_GRES,"
	  "NO_FAIR_TREE,NO_NORMAL_ALL,NO_NORMAL_PART,SMALL_RELATIVE_TO_TIME" },
	{ "SchedulerParameters",
	  "bf_busy_nodes,bf_hetjob_immediate,bf_hetjob_prio,"
	  "bf_job_part_count_reserve,bf_licenses,bf_max_job_assoc,"
	  "bf_max_job_start,bf_max_job_user_part,bf_max_time,bf_min_age_reserve,"
	  "bf_min_prio_reserve,bf_node_space_size,bf_one_resv_per_job,bf_window_linear,defer,"
	  "defer_batch,pack_serial_at_end,partition_job_depth,"
	  "sched_max_job_start" },
	{ "SelectTypeParameters", "CR_LLN" },
	{ "TopologyParam", "Dragonfly,SwitchAsNodeRank,TopoOptional" },
};

static const char *const priority_keys[] = {
	"PriorityWeightAssoc",	    "PriorityWeightQOS",
	"PriorityWeightTRES",	    "PrioritySiteFactorPlugin",
	"PriorityUsageResetPeriod", NULL
};

static const char *const time_keys[] = { "CompleteWait", "OverTimeLimit",
					 NULL };

static const char *const node_keys[] = { "RestrictedCoresPerGPU", "Topology",
					 NULL };

static const char *const partition_keys[] = { "AllowAccounts",
					      "AllowGroups",
					      "AllowQos",
					      "DenyAccounts",
					      "DenyQos",
					      "ExclusiveTopo",
					      "LLN",
					      "MaxCPUsPerNode",
					      "MaxCPUsPerSocket",
					      "MaxNodes",
					      "QOS",
					      "ReqResv",
					      "RootOnly",
					      "SelectTypeParameters",
					      "State",
					      "TRESBillingWeights",
					      NULL };

static bool _is_set(const cop_site_line_t *line, const char *key)
{
	const char *value = cop_site_text(line, key);

	return *value && !cop_site_option(NEUTRAL, value);
}

/* Writes one sentence on all the keys or words in found, and empties that. */
static void _note_found(cop_site_reader_t *reader, const char *subject,
			cop_vec_t *found)
{
	if (found->count)
		cop_site_note(reader, "Of %s, a replay does not model %s.",
			      subject,
			      cop_site_join(reader->site, found, ", "));
	cop_vec_free(found, NULL);
}

static void _note_options(cop_site_reader_t *reader, const char *key,
			  const char *words)
{
	const char *list = cop_site_text(&reader->globals, key);
	char *copy = cop_strdup(words), *rest = copy;
	cop_vec_t found = { 0 };

	while (rest) {
		const char *word = strsep(&rest, ",");

		if (cop_site_option(list, word))
			cop_vec_add(&found, word);
	}
	_note_found(reader, key, &found);
	free(copy);
}

static void _note_lines(cop_site_reader_t *reader, const char *head,
			const char *subject, const char *const *keys)
{
	cop_vec_t found = { 0 };

	for (; *keys; keys++) {
		COP_EACH (cop_site_line_t, line, &reader->lines) {
			if (cop_site_is(line, head) && _is_set(line, *keys)) {
				cop_vec_add(&found, *keys);
				break;
			}
		}
	}
	_note_found(reader, subject, &found);
}

static void _note_globals(cop_site_reader_t *reader, const char *subject,
			  const char *const *keys)
{
	cop_vec_t found = { 0 };

	for (; *keys; keys++)
		if (_is_set(&reader->globals, *keys))
			cop_vec_add(&found, *keys);
	_note_found(reader, subject, &found);
}

static void _note_sharing(cop_site_reader_t *reader,
			  const cop_site_line_t *line)
{
	static const char *const keys[] = { "OverSubscribe", "Shared" };

	for (size_t i = 0; i < COP_COUNT(keys); i++) {
		const char *value = cop_site_text(line, keys[i]);
		const char *count = cop_site_option(value, "FORCE");

		if (!count)
			count = cop_site_option(value, "YES");
		if (count && strcmp(count, ":1") != 0)
			cop_site_note(
				reader,
				"OverSubscribe is not modelled: no two jobs share a CPU.");
	}
}

extern void cop_site_note_unmodelled(cop_site_reader_t *reader)
{
	const cop_site_line_t *globals = &reader->globals;
	const char *preempt = cop_site_text(globals, "PreemptType");

	for (size_t i = 0; i < COP_COUNT(options); i++)
		_note_options(reader, options[i].key, options[i].words);
	if (!strcasestr(cop_site_text(globals, "PriorityType"), "basic"))
		_note_globals(reader, "a job's priority", priority_keys);
	_note_globals(reader, "a job's end", time_keys);
	_note_lines(reader, "NodeName", "the keys of nodes", node_keys);
	_note_lines(reader, "PartitionName", "the keys of partitions",
		    partition_keys);
	COP_EACH (cop_site_line_t, line, &reader->lines)
		_note_sharing(reader, line);
	if (strcasestr(preempt, "qos") || strcasestr(preempt, "partition_prio"))
		cop_site_note(reader,
			      "Slurm's own preemption, %.40s, is not modelled.",
			      preempt);
	if (_is_set(globals, "SuspendProgram"))
		cop_site_note(
			reader,
			"Power saving is not modelled: nodes take no time to boot.");
	if (_is_set(globals, "MaxNodeCount"))
		cop_site_note(
			reader,
			"Dynamic nodes are not modelled: there are only those of NodeName lines.");
}
