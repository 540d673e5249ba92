/* yarn_queue.c - a YARN queue's lines */
#include "src/coppice/import/yarn.h"

#include <string.h>
#include <strings.h>

#include "src/common/conf/format.h"

#define PREEMPT_WITHIN                                                         \
	"yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled"

typedef struct {
	bool everyone;
	cop_vec_t names[2]; /* users, groups */
	cop_map_t seen[2];
} yarn_acl_t;

/* RET the key from the queue's leaf template, else from the queue; or NULL */
static cop_setting_t *_own(cop_yarn_t *yarn, const cop_yarn_queue_t *queue,
			   const char *key)
{
	cop_setting_t *own = cop_yarn_key(yarn, queue, key);
	cop_setting_t *leaves = cop_yarn_leaf_key(yarn, queue, key);

	return leaves ? leaves : own;
}

/* RET the key from the queue or its nearest ancestor that sets it, or NULL */
static cop_setting_t *_inherited(cop_yarn_t *yarn,
				 const cop_yarn_queue_t *queue, const char *key)
{
	cop_setting_t *nearest = NULL;

	for (; queue; queue = queue->parent) {
		cop_setting_t *setting = _own(yarn, queue, key);

		if (!nearest)
			nearest = setting;
	}
	return nearest;
}

static void _grant_to(cop_yarn_t *yarn, yarn_acl_t *access, cop_setting_t *acl,
		      int kind, const char *list)
{
	cop_vec_t names = { 0 };

	cop_yarn_split(yarn, list, &names);
	COP_EACH (char, name, &names) {
		if (cop_map_get_name(&access->seen[kind], name))
			continue;
		cop_map_set_name(&access->seen[kind], name, name);
		if (!strcmp(name, "*"))
			access->everyone = true;
		else if (*name != '%' &&
			 cop_import_can_name(yarn->import, acl, name))
			cop_vec_add(&access->names[kind], name);
	}
	cop_vec_free(&names, NULL);
}

/* An ACL is users, a blank, and groups; so " staff" is a group. */
static void _grant(cop_yarn_t *yarn, yarn_acl_t *access, cop_setting_t *acl)
{
	char *groups;

	if (!acl ||
	    !cop_import_spend(yarn->import, acl->origin,
			      strlen(((cop_yarn_property_t *) acl)->raw)))
		return;
	groups = cop_import_text(yarn->import, "%s",
				 ((cop_yarn_property_t *) acl)->raw);
	_grant_to(yarn, access, acl, 0, strsep(&groups, " "));
	if (groups)
		_grant_to(yarn, access, acl, 1, groups);
}

/*
 * In YARN, whoever may submit to or administer any ancestor may submit to a
 * leaf, and root allows everyone by default. Coppice's lists only narrow on the
 * way down, so the union goes on the leaf.
 */
static void _write_access(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf)
{
	static const char *const keys[] = { "acl_submit_applications",
					    "acl_administer_queue" };
	yarn_acl_t access = {
		.everyone = !cop_yarn_flag(
			yarn, cop_yarn_take(yarn, "yarn.acl.enable"), true)
	};

	for (const cop_yarn_queue_t *queue = leaf; queue;
	     queue = queue->parent) {
		for (size_t i = 0; i < COP_COUNT(keys); i++) {
			cop_setting_t *acl = cop_yarn_key(yarn, queue, keys[i]);

			access.everyone =
				access.everyone || (!acl && !queue->parent);
			_grant(yarn, &access, acl);
			_grant(yarn, &access,
			       cop_yarn_leaf_key(yarn, queue, keys[i]));
		}
	}
	if (access.everyone) {
		cop_setting_t *acl = _own(yarn, leaf, keys[0]);

		if (acl && strcmp(acl->value, "*") != 0)
			cop_import_drop(
				yarn->import, acl,
				"it has no effect in YARN, where an ancestor or yarn.acl.enable lets everyone in");
		/* Without this, only mapped jobs could name the queue. */
		if (leaf->mapped)
			cop_import_word(yarn->import, "AllowUsers=*");
	} else if (access.names[0].count || access.names[1].count) {
		cop_import_names(yarn->import, "AllowUsers", &access.names[0]);
		cop_import_names(yarn->import, "AllowGroups", &access.names[1]);
	} else {
		cop_import_word(yarn->import, "DenyUsers=*");
	}
	for (int kind = 0; kind < 2; kind++) {
		cop_vec_free(&access.names[kind], NULL);
		cop_map_free(&access.seen[kind], NULL);
	}
}

static int64_t _lifetime(cop_yarn_t *yarn, cop_setting_t *setting)
{
	double seconds = cop_yarn_number(yarn, setting, -1);

	return (seconds < 1 || seconds > INT32_MAX - 60) ? COP_UNLIMITED :
							   (int64_t) seconds;
}

/* A child's lifetime may exceed its parent's, so only leaves get one. */
static void _write_lifetimes(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf)
{
	cop_setting_t *max =
		_inherited(yarn, leaf, "maximum-application-lifetime");
	int64_t most = _lifetime(yarn, max);
	int64_t default_value = _lifetime(
		yarn, _inherited(yarn, leaf, "default-application-lifetime"));

	default_value = COP_MIN(default_value, most);
	if (most != COP_UNLIMITED) {
		cop_import_name(yarn->import, "MaxTime",
				cop_format_duration(most).text);
		cop_import_rough(
			yarn->import, max,
			"in %s it bounds run time, where YARN counts waiting too",
			leaf->name);
	}
	if (default_value != COP_UNLIMITED)
		cop_import_name(yarn->import, "DefaultTime",
				cop_format_duration(default_value).text);
}

static void _write_state(cop_yarn_t *yarn, const cop_yarn_queue_t *queue)
{
	cop_setting_t *state = cop_yarn_key(yarn, queue, "state");

	if (!state && queue->depth == 1)
		state = cop_yarn_key(yarn, queue->parent, "state");
	if (!state || !strcasecmp(state->value, "RUNNING"))
		return;
	if (strcasecmp(state->value, "STOPPED") != 0 &&
	    strcasecmp(state->value, "DRAINING") != 0)
		cop_import_bad(yarn->import, state,
			       "expected RUNNING or STOPPED");
	cop_import_word(yarn->import, "State=DRAIN");
}

/* Root gets no line, so a queue just below it takes over root's keys. */
static cop_setting_t *
_own_or_roots(cop_yarn_t *yarn, const cop_yarn_queue_t *queue, const char *key)
{
	return queue->depth == 1 ? _inherited(yarn, queue, key) :
				   _own(yarn, queue, key);
}

static void _write_preemption(cop_yarn_t *yarn, const cop_yarn_queue_t *queue)
{
	cop_setting_t *setting =
		_own_or_roots(yarn, queue, "disable_preemption");
	cop_setting_t *priority = cop_yarn_key(yarn, queue, "priority");

	if (setting)
		cop_import_name(yarn->import, "DisablePreemption",
				cop_yarn_flag(yarn, setting, false) ? "YES" :
								      "NO");
	if (cop_yarn_number(yarn, priority, 0) == 0)
		return;
	cop_import_word(yarn->import, "Priority=%.0f",
			cop_yarn_number(yarn, priority, 0));
	cop_import_rough(
		yarn->import, priority,
		"it orders jobs among all queues, not only among siblings");
}

/* A queue that no other may preempt has no preemption within it either. */
static bool _preempts_within(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf)
{
	cop_setting_t *inside = _inherited(
		yarn, leaf, "intra-queue-preemption.disable_preemption");
	cop_setting_t *any = _inherited(yarn, leaf, "disable_preemption");

	return cop_yarn_flag(yarn, cop_yarn_take(yarn, PREEMPT_WITHIN),
			     false) &&
	       !cop_yarn_flag(yarn, inside, false) &&
	       !cop_yarn_flag(yarn, any, false);
}

/* At 100, which is the default, the first user may have the whole queue. */
static void _write_user_share(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf)
{
	const char *key = "minimum-user-limit-percent";
	cop_setting_t *for_all = cop_yarn_take(yarn, "%s", key);
	cop_setting_t *own = leaf->creator ?
				     cop_yarn_leaf_key(yarn, leaf, key) :
				     cop_yarn_key(yarn, leaf, key);
	cop_setting_t *setting = own ? own : for_all;
	bool reclaims = _preempts_within(yarn, leaf);
	double percent = cop_yarn_number(yarn, setting, 100);

	if (percent < 0 || percent > 100)
		cop_import_bad(yarn->import, setting,
			       "expected a percent from 0 to 100");
	if (percent >= 100)
		return;
	cop_import_name(yarn->import, "UserShare",
			reclaims ? "RECLAIM" : "ORDER");
	yarn->reclaims_within |= reclaims;
	cop_import_rough(
		yarn->import, setting,
		"in %s the user who holds least goes first; parts are equal however many users there are, and are no limit",
		leaf->name);
}

extern void cop_yarn_note_preemption_within(cop_yarn_t *yarn)
{
	cop_setting_t *setting = cop_yarn_take(yarn, PREEMPT_WITHIN);

	if (cop_yarn_flag(yarn, setting, false))
		cop_import_note(
			yarn->import, yarn->reclaims_within, setting,
			"%s; to preempt by priority, give a queue PreemptWithin=YES and children of different Priority",
			yarn->reclaims_within ?
				"it evens out users, but ignores a job's priority" :
				"no queue that it covers has a minimum-user-limit-percent below 100");
}

static void _write_default_label(cop_yarn_t *yarn,
				 const cop_yarn_queue_t *queue)
{
	cop_setting_t *label =
		_own_or_roots(yarn, queue, "default-node-label-expression");

	if (label && !*label->value && yarn->labels.count > 1)
		cop_import_name(yarn->import, "DefaultPartition",
				COP_YARN_UNLABELLED);
	else if (label && *label->value &&
		 cop_import_can_name(yarn->import, label, label->value))
		cop_import_name(yarn->import, "DefaultPartition", label->value);
}

static void _write_auto_create(cop_yarn_t *yarn, const cop_yarn_queue_t *queue)
{
	cop_setting_t unmapped = { .origin = queue->origin,
				   .name = queue->path };
	cop_setting_t *refuse = cop_yarn_key(
		yarn, queue,
		"auto-create-child-queue.fail-on-exceeding-parent-capacity");

	cop_import_name(yarn->import, "AutoCreate",
			queue->auto_create ? queue->auto_create : "User");
	if (!queue->auto_create)
		cop_import_rough(
			yarn->import, &unmapped,
			"no mapping names its leaves, so it makes one for each user");
	if (cop_yarn_flag(yarn, refuse, false))
		cop_import_word(yarn->import, "LeafWhenFull=Refuse");
}

extern void cop_yarn_write_job_limit(cop_yarn_t *yarn, cop_setting_t *setting,
				     const char *kind, const char *key,
				     const char *name)
{
	double most = cop_yarn_number(yarn, setting, -1);

	if (!setting || most < 0 || most >= INT32_MAX)
		return;
	cop_import_line(yarn->import, setting->origin, "Limit=%s", kind);
	if (key)
		cop_import_name(yarn->import, key, name);
	cop_import_word(yarn->import, "Max=jobs=%.0f", most);
}

static void _write_job_limits(cop_yarn_t *yarn, const cop_yarn_queue_t *queue)
{
	cop_setting_t *running = cop_yarn_key(yarn, queue, "max-parallel-apps");
	cop_setting_t *default_value = cop_yarn_take(yarn, "max-parallel-apps");
	cop_setting_t *submitted =
		cop_yarn_key(yarn, queue, "maximum-applications");
	cop_setting_t *each =
		cop_yarn_take(yarn, "global-queue-max-application");
	const char *key = queue->parent ? "Queue" : NULL;

	cop_yarn_write_job_limit(yarn, running ? running : default_value,
				 "Running", key, queue->name);
	if (!submitted && !queue->parent)
		submitted = cop_yarn_take(yarn, "maximum-applications");
	if (!submitted && !queue->children.count)
		submitted = each;
	cop_yarn_write_job_limit(yarn, submitted, "Submitted", key,
				 queue->name);
}

static void _write_line(cop_yarn_t *yarn, const cop_yarn_queue_t *queue)
{
	const cop_setting_t *capacity =
		queue->shares->given[COP_CAPACITY].setting;

	cop_import_comment(yarn->import, true,
			   queue->synthetic ?
				   "The leaves that its parent makes" :
				   queue->path);
	cop_import_line(yarn->import,
			capacity ? capacity->origin : queue->origin,
			"QueueName=%s", queue->name);
	cop_yarn_write_capacities(yarn, queue);
	if (queue->creator == queue)
		_write_auto_create(yarn, queue);
	_write_state(yarn, queue);
	_write_preemption(yarn, queue);
	_write_default_label(yarn, queue);
	if (!queue->children.count) {
		_write_user_share(yarn, queue);
		_write_lifetimes(yarn, queue);
		_write_access(yarn, queue);
	}
}

extern void cop_yarn_write_queue(cop_yarn_t *yarn,
				 const cop_yarn_queue_t *queue)
{
	if (queue->parent) {
		_write_line(yarn, queue);
		cop_yarn_write_shares(yarn, queue);
	}
	_write_job_limits(yarn, queue);
	if (!queue->children.count)
		cop_yarn_write_user_limits(yarn, queue);
}
