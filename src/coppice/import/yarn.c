/* yarn.c - import from YARN: the steps, and the global settings */
#include "src/coppice/import/yarn.h"

#include <fnmatch.h>
#include <string.h>

#include "src/common/conf/format.h"

#define PREEMPTION "yarn.resourcemanager.monitor.capacity.preemption."
#define NO_SUCH "Coppice has no such setting"

static const cop_import_hint_t hints[] = {
	{ "*minimum-user-limit-percent", "it counts only on a leaf" },
	{ "*user-limit-factor", "it counts only on a leaf" },
	{ "*maximum-am-resource-percent", "Slurm has no application masters" },
	{ "*underutilized-preemption*",
	  "PreemptWithin=YES lets any job of a higher Priority preempt, which goes further" },
	{ "*ordering-policy*",
	  "within a queue, UserShare and Slurm's PriorityType order jobs" },
	{ "*application*priority", "see Slurm's QOS" },
	{ "*intra-queue-preemption.preemption-order-policy",
	  "within a queue only users' parts count, not a job's priority" },
	{ "*intra-queue-preemption*",
	  "RoundLimit bounds all preemption, and a user's part has no dead zone" },
	{ "*.accessible-node-labels.*capacity",
	  "its queue or its label is not carried over" },
	{ "*locality*", "see topology/coppice" },
	{ "*m[ai][xn]imum-allocation*",
	  "it bounds one container; MinPerJob and MaxPerJob bound a job" },
	{ "yarn.resourcemanager.scheduler.monitor.*",
	  "preemption starts with Mode=Reclaim" },
	{ PREEMPTION "observe_only", "preemption starts with Mode=Reclaim" },
	{ "yarn.resourcemanager.scheduler.class", NULL },
	{ "yarn.resourcemanager.scheduler.*address", NULL },
	{ "yarn.*schedul*", NO_SUCH },
	{ "yarn.*preempt*", NO_SUCH },
	{ "yarn.*label*", NO_SUCH },
	{ "yarn.*reservation*", NO_SUCH },
	{ "yarn.*acl*", NO_SUCH },
	{ "yarn.*", NULL },
	{ NULL, NO_SUCH },
};

static void _write_preemption(cop_yarn_t *yarn)
{
	enum {
		MILLISECONDS,
		PERCENT,
		FACTOR
	};
	static const struct {
		const char *name, *key;
		int form;
	} settings[] = {
		{ "monitoring_interval", "RoundInterval", MILLISECONDS },
		{ "max_wait_before_kill", "GraceTime", MILLISECONDS },
		{ "total_preemption_per_round", "RoundLimit", PERCENT },
		{ "max_ignored_over_capacity", "DeadZone", PERCENT },
		{ "natural_termination_factor", "TerminationFactor", FACTOR },
	};

	for (size_t i = 0; i < COP_COUNT(settings); i++) {
		cop_setting_t *setting =
			cop_yarn_take(yarn, PREEMPTION "%s", settings[i].name);
		double number = cop_yarn_number(yarn, setting, 0);
		int64_t seconds = ((int64_t) number + 999) / 1000;
		cop_formatted_t value = cop_format_number(number);

		if (!setting)
			continue;
		if (settings[i].form == MILLISECONDS)
			value = cop_format_number((double) seconds);
		else if (settings[i].form == PERCENT)
			value = cop_format_percent(number);
		cop_import_line(yarn->import, setting->origin, "%s=%s",
				settings[i].key, value.text);
	}
}

static void _note_differences(cop_yarn_t *yarn)
{
	cop_setting_t *calculator = cop_yarn_take(yarn, "resource-calculator");
	cop_setting_t *override =
		cop_yarn_take(yarn, "queue-mappings-override.enable");
	cop_setting_t *most = cop_yarn_take(yarn, "maximum-applications");
	cop_setting_t unset = { .name = "resource-calculator" };
	cop_setting_t none = { .name = "the queue \"default\"" };
	cop_setting_t factor = {
		.name = "user-limit-factor, which is 1 unless set"
	};

	if (!calculator || !strstr(calculator->value, "Dominant"))
		cop_import_rough(
			yarn->import, calculator ? calculator : &unset,
			"YARN counted only memory; for that, write PoolName=PARTITION ShareBy=mem");
	if (cop_yarn_flag(yarn, override, false))
		cop_import_drop(
			yarn->import, override,
			"a queue that a job names comes before all mappings");
	if (most)
		cop_import_rough(
			yarn->import, most,
			"it is one limit on all queues, not shared out among them");
	if (!yarn->default_queue)
		cop_import_rough(
			yarn->import, &none,
			"there is none, so a job that is not mapped and names no queue is refused; add DefaultQueue");
	cop_import_rough(
		yarn->import, &factor,
		"it gives the limits on each user's cpu and mem; a job that is larger than its limit never starts");
}

static void _write_partitions(cop_yarn_t *yarn)
{
	if (yarn->labels.count == 1)
		return;
	cop_import_slurm(
		yarn->import,
		"PartitionName=%s Default=YES Nodes=(those without a label)",
		COP_YARN_UNLABELLED);
	for (size_t i = 1; i < yarn->labels.count; i++)
		cop_import_slurm(
			yarn->import,
			"PartitionName=%s Nodes=(those with this label)",
			(char *) yarn->labels.items[i]);
}

static void _write_user_job_limits(cop_yarn_t *yarn)
{
	cop_yarn_write_job_limit(yarn,
				 cop_yarn_take(yarn, "user.max-parallel-apps"),
				 "Running", "User", "*");
	COP_EACH (cop_yarn_property_t, property, &yarn->properties) {
		cop_setting_t *setting = &property->setting;
		char *user;

		if (fnmatch("user.*.max-parallel-apps", setting->name, 0) != 0)
			continue;
		user = cop_import_text(yarn->import, "%s",
				       setting->name + strlen("user."));
		*strrchr(user, '.') = '\0';
		cop_yarn_expand(yarn, property);
		setting->taken = true;
		if (cop_import_can_name(yarn->import, setting, user))
			cop_yarn_write_job_limit(yarn, setting, "Running",
						 "User", user);
	}
}

/* Sites keep the keys of queues that they removed long ago. */
static bool _is_stale(const cop_yarn_t *yarn, const char *name)
{
	static const char *const keys[] = { ".capacity",
					    ".maximum-capacity",
					    ".queues",
					    ".state",
					    ".acl_submit_applications",
					    ".acl_administer_queue",
					    ".user-limit-factor",
					    ".disable_preemption" };
	const char *key = strrchr(name, '.');

	if (strncmp(name, "root.", 5) != 0 || strstr(name, "template.") ||
	    strstr(name, ".accessible-node-labels.") ||
	    strstr(name, ".intra-queue-preemption.") ||
	    cop_map_get(&yarn->by_path, name, key - name))
		return false;
	for (size_t i = 0; i < COP_COUNT(keys); i++)
		if (!strcmp(key, keys[i]))
			return true;
	return false;
}

static void _list_leftovers(cop_yarn_t *yarn)
{
	COP_EACH (cop_yarn_property_t, property, &yarn->properties) {
		cop_setting_t *setting = &property->setting;

		if (!setting->taken && _is_stale(yarn, setting->name))
			cop_import_drop(yarn->import, setting,
					"no list of queues has this one");
		cop_import_leftover(yarn->import, setting, hints);
	}
	COP_EACH (cop_yarn_property_t, other, &yarn->others)
		if (!other->substituted)
			cop_import_drop(yarn->import, &other->setting,
					"it is no setting of YARN");
}

static void _write(cop_yarn_t *yarn)
{
	cop_yarn_queue_t *default_queue = cop_yarn_find(yarn, "default");

	if (default_queue && !default_queue->children.count) {
		yarn->default_queue = default_queue;
		cop_import_line(yarn->import, default_queue->origin,
				"DefaultQueue=%s", default_queue->name);
	}
	cop_yarn_read_shares(yarn);
	cop_yarn_read_mappings(yarn);
	_note_differences(yarn);
	_write_partitions(yarn);
	_write_preemption(yarn);
	_write_user_job_limits(yarn);
	COP_EACH (cop_yarn_queue_t, queue, &yarn->queues)
		if (cop_import_spend(yarn->import, queue->origin, 0))
			cop_yarn_write_queue(yarn, queue);
	cop_yarn_note_preemption_within(yarn);
	cop_yarn_write_mappings(yarn);
	_list_leftovers(yarn);
}

static void _free(cop_yarn_t *yarn)
{
	COP_EACH (cop_yarn_queue_t, queue, &yarn->queues) {
		cop_vec_free(&queue->children, NULL);
		cop_vec_free(&queue->weights, NULL);
	}
	cop_vec_free(&yarn->properties, NULL);
	cop_vec_free(&yarn->others, NULL);
	cop_vec_free(&yarn->queues, NULL);
	cop_vec_free(&yarn->labels, NULL);
	cop_vec_free(&yarn->matches, NULL);
	cop_map_free(&yarn->by_name, NULL);
	cop_map_free(&yarn->by_path, NULL);
	cop_map_free(&yarn->by_part, NULL);
}

static void _translate(cop_import_t *import, const cop_vec_t *files)
{
	cop_origin_t first = { ((cop_import_file_t *) files->items[0])->name, 1,
			       0 };
	cop_yarn_t yarn = { .import = import };

	COP_EACH (cop_import_file_t, file, files)
		cop_yarn_read(&yarn, file);
	if (!import->errors.count)
		cop_yarn_build(&yarn, first);
	if (!import->errors.count)
		_write(&yarn);
	_free(&yarn);
}

const cop_importer_t cop_yarn_importer = { "yarn", "YARN's capacity scheduler",
					   _translate };
