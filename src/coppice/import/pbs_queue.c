/* pbs_queue.c - a PBS queue's QueueName line */
#include "src/coppice/import/pbs.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "src/common/conf/format.h"

typedef struct {
	cop_pbs_attr_t *attr; /* NULL if the list is not in force */
	cop_vec_t allow, deny;
} pbs_acl_t;

/* The server's value holds for an execution queue that has none. */
static cop_pbs_attr_t *
_take_inherited(cop_pbs_t *pbs, const cop_pbs_object_t *queue, const char *name)
{
	cop_pbs_attr_t *own = cop_pbs_take(queue, name);
	cop_pbs_attr_t *inherited =
		queue->routes ? NULL : cop_pbs_take(pbs->server, name);

	return own ? own : inherited;
}

/* Fill sizes from the attributes of object whose names start with prefix. */
static void _read_sizes(cop_pbs_t *pbs, const cop_pbs_object_t *object,
			const char *prefix, double *sizes)
{
	static const char *const names[] = { "nodes", "nodect", "procct",
					     "procs", "ncpus",	"mem",
					     "gpus",  "ngpus" };

	for (size_t i = 0; i < COP_COUNT(names); i++) {
		int resource = cop_pbs_resource(names[i]);
		char name[32];
		cop_pbs_attr_t *attr;
		double size;

		stpcpy(stpcpy(name, prefix), names[i]);
		attr = cop_pbs_peek(object, name);
		size = attr ? cop_pbs_amount(pbs, attr, resource,
					     attr->setting.value) :
			      -1;
		if (size >= 0)
			sizes[resource] = size;
	}
}

static void _write_sizes(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	cop_setting_t setting = { .origin = queue->origin,
				  .owner = queue->label,
				  .name = "resources_min" };
	double min[COP_PBS_RESOURCES], max[COP_PBS_RESOURCES];

	for (int i = 0; i < COP_PBS_RESOURCES; i++)
		min[i] = max[i] = -1;
	if (!queue->routes)
		_read_sizes(pbs, pbs->server, "resources_max.", max);
	_read_sizes(pbs, queue, "resources_max.", max);
	_read_sizes(pbs, queue, "resources_min.", min);
	for (int i = 0; i < COP_PBS_RESOURCES; i++) {
		if (max[i] < 0 || min[i] <= max[i])
			continue;
		cop_import_rough(
			pbs->import, &setting,
			"lowered to resources_max, which it was above");
		min[i] = max[i];
	}
	cop_pbs_write_amounts(pbs, "MinPerJob", min);
	cop_pbs_write_amounts(pbs, "MaxPerJob", max);
}

/* RET seconds, moved into the bounds if it is outside them */
static int64_t _bounded(cop_pbs_t *pbs, const cop_pbs_object_t *queue,
			cop_pbs_attr_t *attr, int64_t least, int64_t most)
{
	int64_t seconds = cop_pbs_seconds(pbs, attr, most);
	int64_t bounded = COP_MIN(COP_MAX(seconds, least), most);

	if (bounded != seconds && attr)
		cop_import_rough(
			pbs->import, &attr->setting,
			"it is outside the times that %s takes, so there it is %s",
			queue->label, cop_format_duration(bounded).text);
	return bounded;
}

static void _write_time(cop_pbs_t *pbs, const char *key, int64_t seconds)
{
	if (seconds && seconds != COP_UNLIMITED)
		cop_import_word(pbs->import, "%s=%s", key,
				cop_format_duration(seconds).text);
}

/*
 * Where there is no default time, PBS gives a job the maximum. A route queue
 * gets no DefaultTime, because PBS removes that before it tests a destination.
 */
static void _write_times(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	cop_pbs_attr_t *min = cop_pbs_take(queue, "resources_min.walltime");
	cop_pbs_attr_t *max =
		_take_inherited(pbs, queue, "resources_max.walltime");
	int64_t most = _bounded(pbs, queue, max, 1, COP_UNLIMITED);
	int64_t least = min ? _bounded(pbs, queue, min, 0, most) : 0;
	cop_pbs_attr_t *default_time;

	_write_time(pbs, "MinTime", least);
	_write_time(pbs, "MaxTime", most);
	if (queue->routes)
		return;
	default_time =
		_take_inherited(pbs, queue, "resources_default.walltime");
	_write_time(pbs, "DefaultTime",
		    _bounded(pbs, queue, default_time, least, most));
}

/* An entry is [+|-]name[@host], and + or * alone is everyone. */
static void _read_entries(cop_pbs_t *pbs, pbs_acl_t *acl)
{
	bool hosts = false;

	COP_EACH (char, item, &acl->attr->items) {
		char *name = item + (*item == '+' || *item == '-');
		char *host = name + strcspn(name, "@");
		bool all;

		hosts = hosts || (*host && strcmp(host, "@*") != 0);
		*host = '\0';
		all = !*name || !strcmp(name, "*");
		if (all && *item != '-')
			cop_vec_add(&acl->allow, "*");
		else if (!all && cop_import_can_name(pbs->import,
						     &acl->attr->setting, name))
			cop_vec_add(*item == '-' ? &acl->deny : &acl->allow,
				    name);
	}
	if (hosts)
		cop_import_rough(pbs->import, &acl->attr->setting,
				 "the hosts are left out");
}

/* RET false if the list is in force and lets nobody in */
static bool _read_acl(cop_pbs_t *pbs, const cop_pbs_object_t *queue,
		      const char *enable, const char *list, pbs_acl_t *acl)
{
	cop_pbs_attr_t *attr = cop_pbs_take(queue, list);
	cop_pbs_attr_t *flag = cop_pbs_take(queue, enable);

	if (!cop_pbs_flag(pbs, flag, false)) {
		if (attr)
			cop_import_drop(pbs->import, &attr->setting, "%s %s",
					enable,
					cop_pbs_is_unknown(queue, enable) ?
						"is not in the input" :
						"is not True");
		return true;
	}
	if (cop_pbs_is_unknown(queue, list)) {
		cop_import_drop(pbs->import, &flag->setting,
				"%s is not in the input, so it bars nobody",
				list);
		return true;
	}
	acl->attr = attr;
	if (attr)
		_read_entries(pbs, acl);
	if (attr && !acl->allow.count && acl->deny.count)
		cop_import_rough(pbs->import, &attr->setting,
				 "it only denies, so everyone else is let in");
	return acl->allow.count || acl->deny.count;
}

static bool _allows_all(const pbs_acl_t *acl)
{
	COP_EACH (char, name, &acl->allow)
		if (!strcmp(name, "*"))
			return true;
	return !acl->allow.count;
}

/*
 * PBS admits a job that passes both lists, unless acl_logic_or is set. Coppice
 * admits a job that matches any one Allow key.
 */
static void _write_allowed(cop_pbs_t *pbs, const pbs_acl_t *users,
			   const pbs_acl_t *groups, bool either)
{
	if (either || !_allows_all(users))
		cop_import_names(pbs->import, "AllowUsers", &users->allow);
	if (either || _allows_all(users))
		cop_import_names(pbs->import, "AllowGroups", &groups->allow);
	else if (!_allows_all(groups))
		cop_import_drop(
			pbs->import, &groups->attr->setting,
			"those in acl_users are let in whatever their group");
	cop_import_names(pbs->import, "DenyUsers", &users->deny);
	cop_import_names(pbs->import, "DenyGroups", &groups->deny);
}

static void _write_acls(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	pbs_acl_t users = { 0 }, groups = { 0 };
	bool some_user =
		_read_acl(pbs, queue, "acl_user_enable", "acl_users", &users);
	bool some_group = _read_acl(pbs, queue, "acl_group_enable",
				    "acl_groups", &groups);
	bool either = cop_pbs_flag(
		pbs, _take_inherited(pbs, queue, "acl_logic_or"), false);

	if ((some_user && some_group) ||
	    (either && (users.attr || groups.attr)))
		_write_allowed(pbs, &users, &groups, either);
	else
		cop_import_word(pbs->import, "DenyUsers=*");
	cop_vec_free(&users.allow, NULL);
	cop_vec_free(&users.deny, NULL);
	cop_vec_free(&groups.allow, NULL);
	cop_vec_free(&groups.deny, NULL);
}

/* The values that the nodes have for a resource become features. */
static void _find_groups(cop_pbs_t *pbs, const char *resource,
			 cop_vec_t *groups)
{
	char *name = cop_import_text(pbs->import, "resources_available.%s",
				     resource);
	cop_map_t seen = { 0 };

	cop_text_lower(name);
	COP_EACH (cop_pbs_object_t, node, &pbs->objects[COP_PBS_NODE]) {
		cop_pbs_attr_t *attr = cop_pbs_peek(node, name);

		if (!attr)
			continue;
		if (!attr->setting.taken)
			cop_import_slurm(pbs->import,
					 "NodeName=%s Features=%.200s ...",
					 node->name, attr->setting.value);
		attr->setting.taken = true;
		COP_EACH (char, value, &attr->items) {
			if (!cop_map_get_name(&seen, value) &&
			    cop_import_can_name(pbs->import, &attr->setting,
						value))
				cop_vec_add(groups, value);
			cop_map_set_name(&seen, value, value);
		}
	}
	cop_map_free(&seen, NULL);
}

static void _write_groups(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	cop_pbs_attr_t *key = cop_pbs_peek(queue, "node_group_key");
	cop_vec_t groups = { 0 };

	if (!key)
		key = cop_pbs_peek(pbs->server, "node_group_key");
	if (!cop_pbs_flag(pbs, cop_pbs_take(pbs->server, "node_group_enable"),
			  false) ||
	    !key)
		return;
	COP_EACH (char, resource, &key->items)
		if (cop_import_spend(pbs->import, key->setting.origin,
				     strlen(resource) +
					     pbs->objects[COP_PBS_NODE].count /
						     4))
			_find_groups(pbs, resource, &groups);
	key->setting.taken = groups.count;
	cop_import_names(pbs->import, "NodeGroups", &groups);
	cop_vec_free(&groups, NULL);
}

static void _write_placement(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	cop_pbs_attr_t *tied = cop_pbs_take(queue, "hasnodes");
	cop_pbs_attr_t *partition = cop_pbs_take(queue, "partition");

	if (cop_pbs_flag(pbs, tied, false) && !queue->nodes.count)
		cop_import_drop(
			pbs->import, &tied->setting,
			"no node names this queue; add the output of qmgr -c 'print node @default', or write Nodes=");
	cop_import_names(pbs->import, "Nodes", &queue->nodes);
	_write_groups(pbs, queue);
	if (!partition || !cop_import_can_name(pbs->import, &partition->setting,
					       partition->setting.value))
		return;
	cop_import_name(pbs->import, "DefaultPartition",
			partition->setting.value);
	cop_import_rough(
		pbs->import, &partition->setting,
		"slurm.conf needs this partition, and a job may ask for another");
}

static void _write_scheduling(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	int64_t priority =
		cop_pbs_integer(pbs, cop_pbs_take(queue, "priority"), 0);
	int64_t depth =
		cop_pbs_integer(pbs, cop_pbs_take(queue, "backfill_depth"), -1);

	if (priority)
		cop_import_word(pbs->import, "Priority=%" PRId64, priority);
	if (depth >= 0)
		cop_import_word(pbs->import, "BackfillDepth=%" PRId64, depth);
	_write_time(pbs, "BorrowMaxTime",
		    cop_pbs_seconds(pbs, cop_pbs_take(queue, "max_borrow"), 0));
	if (queue->peer)
		cop_import_name(pbs->import, "PullFrom", queue->peer->new_name);
}

/* A new queue starts off. Assume that a queue which is only changed is on. */
static bool _is_on(cop_pbs_t *pbs, const cop_pbs_object_t *queue,
		   const char *name)
{
	return cop_pbs_flag(pbs, cop_pbs_take(queue, name),
			    cop_pbs_is_unknown(queue, name));
}

static void _write_state(cop_pbs_t *pbs, const cop_pbs_object_t *queue,
			 bool can_start)
{
	bool enabled = _is_on(pbs, queue, "enabled");
	bool started = _is_on(pbs, queue, "started");

	if (queue->routes && !queue->destinations.count)
		enabled = started = false;
	if (!started || !can_start)
		cop_import_name(pbs->import, "State",
				enabled ? "DOWN" : "INACTIVE");
	else if (!enabled)
		cop_import_name(pbs->import, "State", "DRAIN");
}

extern void cop_pbs_write_queue(cop_pbs_t *pbs, cop_pbs_object_t *queue)
{
	const cop_pbs_attr_t *comment = cop_pbs_take(queue, "comment");
	cop_setting_t whole = { .origin = queue->origin, .name = queue->label };

	if (!queue->complete)
		cop_import_rough(
			pbs->import, &whole,
			"the input changes it but does not create it, so its other settings are unknown; it is taken to be enabled and started unless the input says otherwise; import the output of qmgr -c 'print server' instead");
	cop_import_comment(pbs->import, true,
			   comment	 ? comment->setting.value :
			   queue->routes ? "Route queue" :
					   "Execution queue");
	cop_import_line(pbs->import, queue->origin, "QueueName=%s",
			queue->new_name);
	cop_import_names(pbs->import, "Route", &queue->destinations);
	if (!queue->routes) {
		_write_scheduling(pbs, queue);
		_write_placement(pbs, queue);
	}
	_write_times(pbs, queue);
	_write_sizes(pbs, queue);
	_write_acls(pbs, queue);
	_write_state(pbs, queue, cop_pbs_write_when(pbs, queue));
	if (!queue->routes)
		cop_pbs_write_limits(pbs, queue);
}
