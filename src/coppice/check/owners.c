/*
 * owners.c - the nodes that queues own on a live cluster
 *
 * Nothing says which partition a list of OwnNodes was copied from. It is taken
 * to be the one that is most like the list, if it is like enough.
 */
#include "src/coppice/check/owners.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/ledger/queue.h"
#include "src/coppice/check/warnings.h"

#define MAX_SHOWN 200 /* bytes of a host list */

/* The least likeness of any partition, and of one that a match key names */
#define NEARLY_EQUAL (2.0 / 3)
#define ALIKE 0.5

typedef struct {
	const cop_ledger_t *ledger;
	const node_info_msg_t *nodes;
	cop_vec_t *warnings;
	const cop_queue_t *queue;
	cop_nodes_t *own;

	const cop_partition_t *best;
	double likeness; /* of best */
	cop_nodes_t *named; /* of all the partitions that match keys name */
} owner_check_t;

/* RET the nodes that both sets have, as a part of those that either has */
static double _likeness(const cop_nodes_t *a, const cop_nodes_t *b)
{
	uint32_t both = 0;

	COP_EACH_NODE (i, a)
		both += cop_nodes_has(b, i);
	if (!both)
		return 0;
	return (double) both / (cop_nodes_count(a) + cop_nodes_count(b) - both);
}

static bool _is_by_partition_alone(const cop_match_t *match)
{
	for (int key = 0; key < COP_MATCH_KEYS; key++)
		if (key != COP_PARTITION && match->keys[key].names.count)
			return false;
	return true;
}

/* RET how like the queue's nodes the partition must be, to count as theirs */
static double _least_likeness(const owner_check_t *check,
			      const cop_partition_t *partition)
{
	double least = NEARLY_EQUAL;

	COP_EACH (const cop_match_t, match, &check->queue->conf->matches) {
		const cop_names_t *names = &match->keys[COP_PARTITION];

		if (names->any || !cop_names_has(names, partition->name))
			continue;
		cop_nodes_or(check->named, partition->nodes);
		least = _is_by_partition_alone(match) ? 0 :
							COP_MIN(least, ALIKE);
	}
	return least;
}

/* RET whether the partition is there for others too */
static bool _is_shared(const owner_check_t *check,
		       const cop_partition_t *partition)
{
	const cop_cluster_t *cluster = &check->ledger->cluster;
	bool has_all = true;

	for (uint32_t i = 0; i < cluster->node_count; i++) {
		const cop_node_t *node = &cluster->nodes[i];

		if (!cop_nodes_has(partition->nodes, i))
			has_all &= !node->usable;
		else if (node->owner && !cop_nodes_has(check->own, i))
			return true;
	}
	return has_all;
}

static void _try_partition(void *value, void *arg)
{
	const cop_partition_t *partition = value;
	owner_check_t *check = arg;
	double least = _least_likeness(check, partition);
	double likeness = _likeness(check->own, partition->nodes);

	if (likeness <= 0 || likeness < least || likeness < check->likeness ||
	    (likeness < 1 && _is_shared(check, partition)))
		return;
	if (likeness > check->likeness ||
	    strcmp(partition->name, check->best->name) < 0)
		check->best = partition;
	check->likeness = likeness;
}

/* RET a new host list of the nodes in set and not in other; NULL if none is */
static char *_list_rest(const owner_check_t *check, const cop_nodes_t *set,
			const cop_nodes_t *other)
{
	hostlist_t *hosts = slurm_hostlist_create(NULL);
	char shown[MAX_SHOWN] = "";

	COP_EACH_NODE (i, set)
		if (!cop_nodes_has(other, i) &&
		    check->nodes->node_array[i].name)
			slurm_hostlist_push_host(
				hosts, check->nodes->node_array[i].name);
	slurm_hostlist_ranged_string(hosts, sizeof(shown), shown);
	slurm_hostlist_destroy(hosts);
	return *shown ? cop_strdup(shown) : NULL;
}

static void _warn_of_difference(const owner_check_t *check)
{
	const cop_queue_conf_t *conf = check->queue->conf;
	const cop_partition_t *partition = check->best;
	char *missing = _list_rest(check, partition->nodes, check->own);
	char *extra = _list_rest(check, check->own, partition->nodes);

	if (missing)
		cop_warn(
			check->warnings, conf->origin,
			"partition %s has %s, which the OwnNodes of queue %s lack; OwnPartition=%s would follow the partition",
			partition->name, missing, conf->name, partition->name);
	if (extra)
		cop_warn(
			check->warnings, conf->origin,
			"the OwnNodes of queue %s have %s, which partition %s lacks; OwnPartition=%s would follow the partition",
			conf->name, extra, partition->name, partition->name);
	free(missing);
	free(extra);
}

static void _check_written(owner_check_t *check)
{
	check->named = cop_nodes_create(check->nodes->record_count);
	cop_map_walk(&check->ledger->cluster.partitions, _try_partition, check);
	if (check->best && !cop_nodes_equal(check->named, check->own))
		_warn_of_difference(check);
	free(check->named);
}

/* A child of the queue may well own some of its nodes. */
static void _check_followed(const owner_check_t *check)
{
	cop_nodes_t *kept = cop_nodes_copy(check->own);
	const cop_queue_t *rival = NULL;
	char *lost;

	COP_EACH_NODE (i, check->own) {
		const cop_queue_t *owner =
			check->ledger->cluster.nodes[i].owner;

		if (!rival && !cop_queue_within(owner, check->queue))
			rival = owner;
		if (owner == rival)
			cop_nodes_remove(kept, i);
	}
	if (rival && (lost = _list_rest(check, check->own, kept))) {
		cop_warn(
			check->warnings, check->queue->conf->origin,
			"queue %s does not own %s: queue %s, which is declared later, does",
			check->queue->name, lost, rival->name);
		free(lost);
	}
	free(kept);
}

extern cop_nodes_t *cop_owners_find_nodes(const cop_queue_conf_t *queue,
					  const cop_ledger_t *ledger,
					  const node_info_msg_t *nodes)
{
	cop_nodes_t *own = cop_nodes_create(nodes->record_count);
	hostlist_t *written = slurm_hostlist_create(queue->own_nodes);

	for (uint32_t i = 0; written && i < nodes->record_count; i++)
		if (nodes->node_array[i].name &&
		    slurm_hostlist_find(written, nodes->node_array[i].name) >=
			    0)
			cop_nodes_add(own, i);
	slurm_hostlist_destroy(written);
	COP_EACH (const char, name, &queue->own_partitions) {
		const cop_partition_t *partition =
			cop_map_get_name(&ledger->cluster.partitions, name);

		if (partition)
			cop_nodes_or(own, partition->nodes);
	}
	return own;
}

extern void cop_warn_about_owners(const cop_ledger_t *ledger,
				  const node_info_msg_t *nodes,
				  cop_vec_t *warnings)
{
	COP_EACH (const cop_queue_t, queue, &ledger->owners) {
		owner_check_t check = {
			.ledger = ledger,
			.nodes = nodes,
			.warnings = warnings,
			.queue = queue,
			.own = cop_owners_find_nodes(queue->conf, ledger,
						     nodes),
		};

		if (queue->conf->own_partitions.count)
			_check_followed(&check);
		else
			_check_written(&check);
		free(check.own);
	}
}
