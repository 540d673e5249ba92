/* pbs.c - import from PBS: the steps, and what concerns more than one queue */
#include "src/coppice/import/pbs.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "src/common/conf/conf.h"
#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

#define EXPRESS_PRIORITY 150 /* PBS's default preempt_queue_prio */
#define NO_RESOURCE                                                            \
	"only ncpus, mem, nodect and ngpus have a counterpart; for another, declare a GRES or licence"
#define TIED_TO_NODES                                                          \
	"the queue is tied to the nodes with that property; list them in Nodes=, or make them a partition and set DefaultPartition"
#define DEFAULT_MEMORY                                                         \
	"a queue has no default memory; see DefMemPerCPU and DefMemPerNode in slurm.conf"
#define BY_PRIORITY                                                            \
	"jobs are ordered by queue Priority, then by Slurm's PriorityType"

static const cop_import_hint_t hints[] = {
	{ "total_jobs", NULL },
	{ "state_count", NULL },
	{ "resources_assigned.*", NULL },
	{ "server_state", NULL },
	{ "server_host", NULL },
	{ "mtime", NULL },
	{ "comment", NULL },
	{ "pbs_version", NULL },
	{ "log_*", NULL },
	{ "mail*", NULL },
	{ "next_job_number", NULL },
	{ "managers", NULL },
	{ "operators", NULL },
	{ "acl_host*",
	  "Slurm limits submit hosts with a partition's AllocNodes" },
	{ "acl_*", "only a queue's user and group lists have a counterpart" },
	{ "from_route_only", "a job may name this queue itself" },
	{ "route_*", "a job is routed once, when it is submitted" },
	{ "resources_*.neednodes", TIED_TO_NODES },
	{ "required_login_property", TIED_TO_NODES },
	{ "features_required", TIED_TO_NODES },
	{ "resources_default.qlist", TIED_TO_NODES },
	{ "default_chunk.qlist", TIED_TO_NODES },
	{ "resources_default.*mem", DEFAULT_MEMORY },
	{ "default_chunk.*mem", DEFAULT_MEMORY },
	{ "resources_default.place",
	  "a queue has no default placement; see OverSubscribe=EXCLUSIVE and LLN for a partition in slurm.conf" },
	{ "resources_*.*cput", "a queue bounds wall time, not CPU time" },
	{ "resources_default.*",
	  "only a default time has a counterpart; Slurm's job_submit/lua can set other defaults" },
	{ "default_chunk.*",
	  "Slurm has no chunks; see partitions and features" },
	{ "resources_m[ai][xn].[pv]*mem",
	  "a queue bounds only a job's whole memory; see MaxMemPerCPU and VSizeFactor in slurm.conf" },
	{ "resources_m[ai][xn].*", NO_RESOURCE },
	{ "resources_available.*", NO_RESOURCE },
	{ "*_res.*", NO_RESOURCE },
	{ "*_res_soft.*", NO_RESOURCE },
	{ "*license*", NULL }, /* PBS's licensing; after the resources */
	{ "node_group_key",
	  "it needs node_group_enable, and nodes that have the resource" },
	{ "backfill_depth", "BackfillDepth counts each queue apart" },
	{ "kill_delay", "see KillWait in slurm.conf" },
	{ "fair*share*",
	  "give queues a Capacity, or use Slurm's priority/multifactor" },
	{ "job_sort_*", BY_PRIORITY },
	{ "round_robin", BY_PRIORITY },
	{ "by_queue", BY_PRIORITY },
	{ "preempt*",
	  "Coppice requeues or cancels the jobs that lose least work" },
	{ "* non_prime", "Coppice has the same settings at all hours" },
	{ "*prime*", "it needs the holidays file" },
	{ NULL, "Coppice has no such setting" },
};

static const cop_import_hint_t route_hints[] = {
	{ "max_*", "a route queue holds no jobs" },
	{ "queued_jobs_*", "a route queue holds no jobs" },
	{ "resources_available.*", "a route queue holds no jobs" },
	{ "priority", "a route queue holds no jobs" },
	{ "resources_default.*",
	  "PBS drops a route queue's default when the job moves on" },
	{ NULL, NULL },
};

static void _name_queue(cop_pbs_t *pbs, cop_pbs_object_t *queue)
{
	cop_pbs_attr_t *type = cop_pbs_take(queue, "queue_type");
	const char *word = type ? type->setting.value : "Execution";

	if (cop_pbs_is_unknown(queue, "queue_type") &&
	    cop_pbs_peek(queue, "route_destinations"))
		word = "Route";
	queue->new_name = cop_import_queue_name(pbs->import, queue->origin,
						NULL, queue->name);
	queue->routes = !strncasecmp(word, "Route", strlen(word));
	if (type && !queue->routes &&
	    strncasecmp(word, "Execution", strlen(word)) != 0)
		cop_import_bad(pbs->import, &type->setting,
			       "expected Execution or Route");
}

/* RET the queue in name[@server], or NULL with a note */
static cop_pbs_object_t *_queue_named(cop_pbs_t *pbs, cop_pbs_attr_t *attr,
				      const char *text)
{
	const char *name = cop_import_text(pbs->import, "%.*s",
					   (int) strcspn(text, "@"), text);
	cop_pbs_object_t *queue = cop_pbs_find(pbs, COP_PBS_QUEUE, name);

	if (!queue)
		cop_import_drop(pbs->import, &attr->setting,
				"there is no queue %.100s here", text);
	else if (strchr(text, '@'))
		cop_import_rough(pbs->import, &attr->setting,
				 "%.100s is taken to be on this server", text);
	return queue;
}

/* PBS allows routes to missing queues, and loops. Leave such steps out. */
static void _link_routes(cop_pbs_t *pbs, cop_pbs_object_t *queue)
{
	cop_setting_t setting = { .origin = queue->origin,
				  .owner = queue->label,
				  .name = "queue_type",
				  .value = "Route" };
	cop_pbs_attr_t *attr;
	cop_map_t seen = { 0 };

	if (!queue->routes || queue->route_state != COP_PBS_UNSEEN)
		return;
	queue->route_state = COP_PBS_ON_PATH;
	attr = cop_pbs_take(queue, "route_destinations");
	for (size_t i = 0; attr && i < attr->items.count; i++) {
		cop_pbs_object_t *next =
			_queue_named(pbs, attr, attr->items.items[i]);

		if (!next || cop_map_get_name(&seen, next->name))
			continue;
		cop_map_set_name(&seen, next->name, next);
		_link_routes(pbs, next);
		if (next->route_state == COP_PBS_ON_PATH)
			cop_import_drop(pbs->import, &attr->setting,
					"the step to %s closes a loop",
					next->name);
		else
			cop_vec_add(&queue->destinations, next->new_name);
	}
	cop_map_free(&seen, NULL);
	queue->route_state = COP_PBS_DONE;
	if (!queue->destinations.count)
		cop_import_rough(pbs->import, &setting,
				 "it leads nowhere, so it is INACTIVE");
}

static void _link_node(cop_pbs_t *pbs, const cop_pbs_object_t *node)
{
	cop_pbs_attr_t *attr = cop_pbs_take(node, "queue");
	cop_pbs_object_t *queue =
		attr ? _queue_named(pbs, attr, attr->setting.value) : NULL;

	if (!queue)
		return;
	if (queue->routes || strchr(node->name, '[') ||
	    cop_value_hosts(node->name, NULL) < 0)
		cop_import_drop(
			pbs->import, &attr->setting,
			"only whole hosts can be tied, to an execution queue");
	else
		cop_vec_add(&queue->nodes, node->name);
}

static void _link_peer(cop_pbs_t *pbs, cop_pbs_attr_t *attr, char *pair)
{
	const char *name = strsep(&pair, COP_BLANKS);
	cop_pbs_object_t *local = cop_pbs_find(pbs, COP_PBS_QUEUE, name);
	const cop_pbs_object_t *remote =
		pair ? cop_pbs_find(pbs, COP_PBS_QUEUE, cop_text_trim(pair)) :
		       NULL;

	if (local && remote && local != remote && !local->peer &&
	    !local->routes && !remote->routes)
		local->peer = remote;
	else
		cop_import_drop(
			pbs->import, &attr->setting,
			"%.100s can pull only from one other execution queue of this server",
			name);
}

/* Torque has no express queues. Detect it by attributes that only it has. */
static bool _is_torque(const cop_pbs_t *pbs)
{
	static const char *const marks[] = { "next_job_number",
					     "node_check_rate", "tcp_timeout",
					     "mom_job_sync", "keep_completed" };

	for (size_t i = 0; i < COP_COUNT(marks); i++)
		if (cop_pbs_peek(pbs->server, marks[i]))
			return true;
	return false;
}

static void _write_express(cop_pbs_t *pbs)
{
	const cop_pbs_attr_t *levels =
		cop_pbs_peek(pbs->server, "preempt_prio");
	cop_pbs_attr_t *attr = cop_pbs_take(pbs->server, "preempt_queue_prio");
	int64_t threshold = cop_pbs_integer(pbs, attr, EXPRESS_PRIORITY);
	bool used = false;

	if (!cop_pbs_flag(pbs, cop_pbs_take(pbs->server, "preemptive_sched"),
			  !_is_torque(pbs)) ||
	    (levels && !strstr(levels->setting.value, "express_queue")))
		return;
	COP_EACH (cop_pbs_object_t, queue, &pbs->objects[COP_PBS_QUEUE]) {
		cop_pbs_attr_t *priority = cop_pbs_peek(queue, "priority");

		if (queue->routes || !priority ||
		    cop_pbs_integer(pbs, priority, 0) < threshold)
			continue;
		cop_import_rough(
			pbs->import, &priority->setting,
			"an express queue; its victims are requeued, not suspended");
		used = true;
	}
	if (attr || used)
		cop_import_line(pbs->import,
				attr ? attr->setting.origin :
				       (cop_origin_t){ 0 },
				"ExpressPriority=%" PRId64, threshold);
}

static void _write_starving(cop_pbs_t *pbs)
{
	cop_pbs_attr_t *help = cop_pbs_take(pbs->server, "help_starving_jobs");
	cop_pbs_attr_t *after = cop_pbs_take(pbs->server, "max_starve");

	if (!cop_pbs_flag(pbs, help, true))
		cop_import_line(pbs->import, help->setting.origin,
				"StarveAfter=UNLIMITED");
	else if (after)
		cop_import_line(
			pbs->import, after->setting.origin, "StarveAfter=%s",
			cop_format_duration(cop_pbs_seconds(pbs, after, 0))
				.text);
}

static void _write_server(cop_pbs_t *pbs)
{
	cop_pbs_attr_t *default_queue =
		cop_pbs_take(pbs->server, "default_queue");
	cop_pbs_attr_t *tasks = cop_pbs_take(pbs->server, "max_array_size");
	cop_pbs_attr_t *on = cop_pbs_take(pbs->server, "scheduling");
	const cop_pbs_object_t *queue =
		default_queue ? _queue_named(pbs, default_queue,
					     default_queue->setting.value) :
				NULL;
	cop_setting_t none = { .owner = "server", .name = "default_queue" };

	if (queue)
		cop_import_line(pbs->import, default_queue->setting.origin,
				"DefaultQueue=%s", queue->new_name);
	else if (pbs->objects[COP_PBS_QUEUE].count)
		cop_import_rough(
			pbs->import, &none,
			"there is none, so a job that names no queue is refused; add DefaultQueue or match keys");
	if (tasks)
		cop_import_slurm(pbs->import, "MaxArraySize=%" PRId64,
				 cop_pbs_integer(pbs, tasks, 0) + 1);
	if (!cop_pbs_flag(pbs, on, true))
		cop_import_drop(
			pbs->import, &on->setting,
			"Slurm schedules unless its partitions are down");
	_write_express(pbs);
	_write_starving(pbs);
}

/* Nodes belong in slurm.conf, so note each attribute for one node only. */
static void _list_node_leftovers(cop_pbs_t *pbs)
{
	cop_map_t listed = { 0 };

	COP_EACH (cop_pbs_object_t, node, &pbs->objects[COP_PBS_NODE]) {
		COP_EACH (cop_pbs_attr_t, attr, &node->attrs) {
			if (attr->setting.taken ||
			    cop_map_get_name(&listed, attr->setting.name))
				continue;
			cop_map_set_name(&listed, attr->setting.name, attr);
			cop_import_drop(
				pbs->import, &attr->setting,
				"this and other nodes are described in slurm.conf");
		}
	}
	cop_map_free(&listed, NULL);
}

static void _list_leftovers(cop_pbs_t *pbs)
{
	for (int kind = COP_PBS_SERVER; kind <= COP_PBS_QUEUE; kind++) {
		COP_EACH (cop_pbs_object_t, object, &pbs->objects[kind]) {
			COP_EACH (cop_pbs_attr_t, attr, &object->attrs) {
				if (object->routes)
					cop_import_leftover(pbs->import,
							    &attr->setting,
							    route_hints);
				cop_import_leftover(pbs->import, &attr->setting,
						    hints);
			}
		}
	}
	_list_node_leftovers(pbs);
	COP_EACH (cop_pbs_object_t, hook, &pbs->objects[COP_PBS_HOOK]) {
		cop_setting_t setting = { .origin = hook->origin,
					  .name = hook->label };

		cop_import_drop(
			pbs->import, &setting,
			"see Slurm's job_submit/lua, Prolog and Epilog");
	}
}

static void _write(cop_pbs_t *pbs)
{
	cop_pbs_attr_t *peers = cop_pbs_take(pbs->server, "peer_queue");

	COP_EACH (cop_pbs_object_t, queue, &pbs->objects[COP_PBS_QUEUE])
		_name_queue(pbs, queue);
	COP_EACH (cop_pbs_object_t, queue, &pbs->objects[COP_PBS_QUEUE])
		_link_routes(pbs, queue);
	COP_EACH (cop_pbs_object_t, node, &pbs->objects[COP_PBS_NODE])
		_link_node(pbs, node);
	for (size_t i = 0; peers && i < peers->items.count; i++)
		_link_peer(pbs, peers, peers->items.items[i]);
	_write_server(pbs);
	cop_pbs_write_windows(pbs);
	COP_EACH (cop_pbs_object_t, queue, &pbs->objects[COP_PBS_QUEUE])
		if (cop_import_spend(pbs->import, queue->origin, 0))
			cop_pbs_write_queue(pbs, queue);
	cop_pbs_write_limits(pbs, pbs->server);
	_list_leftovers(pbs);
}

static void _translate(cop_import_t *import, const cop_vec_t *files)
{
	cop_origin_t first = { ((cop_import_file_t *) files->items[0])->name, 1,
			       0 };
	const cop_vec_t *queues;
	cop_pbs_t pbs;

	cop_pbs_init(&pbs, import);
	COP_EACH (cop_import_file_t, file, files)
		cop_pbs_read(&pbs, file);
	cop_pbs_end_input(&pbs);
	queues = &pbs.objects[COP_PBS_QUEUE];
	if (queues->count > COP_CONF_MAX_QUEUES)
		cop_import_error(import,
				 ((cop_pbs_object_t *)
					  queues->items[COP_CONF_MAX_QUEUES])
					 ->origin,
				 "more than %d queues", COP_CONF_MAX_QUEUES);
	if (!import->errors.count)
		_write(&pbs);
	if (!import->errors.count && !import->lines.count &&
	    !pbs.server->attrs.count)
		cop_import_error(import, first,
				 "found no queue and no setting of PBS");
	cop_pbs_free(&pbs);
}

const cop_importer_t cop_pbs_importer = { "pbs", "PBS", _translate };
