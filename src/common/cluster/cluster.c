/* cluster.c - nodes and partitions, and what each node has free */
#include "src/common/cluster/cluster.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

typedef struct {
	const cop_cluster_t *cluster;
	const cop_tres_t *licenses;
} measuring_t;

typedef struct {
	cop_node_t *from, *to;
} node_move_t;

/* RET whether the amounts differ from those kept before */
static bool _replace(cop_cluster_t *cluster, const cop_tres_t **kept,
		     const cop_tres_t *tres)
{
	if (*kept && cop_tres_equal(*kept, tres))
		return false;
	cop_tres_drop(&cluster->capacities, *kept);
	*kept = cop_tres_keep(&cluster->capacities, tres);
	return true;
}

static void _move_kinds(void *value, void *arg)
{
	cop_vec_t *kinds = &((cop_partition_t *) value)->kinds;
	const node_move_t *move = arg;

	for (size_t i = 0; i < kinds->count; i++)
		kinds->items[i] = move->to +
				  ((cop_node_t *) kinds->items[i] - move->from);
}

/* The partitions' kinds point into the table, so they move with it. */
static void _grow(cop_cluster_t *cluster, uint32_t count)
{
	static const cop_tres_t nothing;

	if (count > cluster->node_room) {
		node_move_t move = { .from = cluster->nodes };

		cluster->node_room = COP_MAX(count, 2 * cluster->node_room);
		move.to = cop_calloc(cluster->node_room, sizeof(cop_node_t));
		for (uint32_t i = 0; i < cluster->node_count; i++)
			move.to[i] = move.from[i];
		cop_map_walk(&cluster->partitions, _move_kinds, &move);
		cluster->nodes = move.to;
		free(move.from);
	}
	while (cluster->node_count < count)
		cluster->nodes[cluster->node_count++] = (cop_node_t){
			.capacity =
				cop_tres_keep(&cluster->capacities, &nothing),
			.reserved =
				cop_tres_keep(&cluster->capacities, &nothing),
			.used = cop_calloc(cluster->resources, sizeof(double)),
		};
	cluster->rewired = true;
}

static void _note_kind(cop_partition_t *partition, const cop_node_t *node)
{
	COP_EACH (const cop_node_t, kind, &partition->kinds)
		if (kind->capacity == node->capacity &&
		    kind->cpu_unit == node->cpu_unit &&
		    kind->socket_cpus == node->socket_cpus)
			return;
	cop_vec_add(&partition->kinds, node);
}

static void _measure_partition(void *value, void *arg)
{
	cop_partition_t *partition = value;
	const measuring_t *measuring = arg;
	const cop_cluster_t *cluster = measuring->cluster;

	if (cluster->rewired)
		cop_vec_truncate(&partition->kinds, 0);
	partition->usable = *measuring->licenses;
	COP_EACH_NODE (i, partition->nodes) {
		const cop_node_t *node = &cluster->nodes[i];

		if (cluster->rewired)
			_note_kind(partition, node);
		if (node->usable)
			cop_tres_add(&partition->usable, node->capacity, 1);
	}
}

static void _free_partition(void *value)
{
	cop_partition_t *partition = value;

	cop_vec_free(&partition->kinds, NULL);
	free(partition->nodes);
	free(partition->name);
	free(partition);
}

extern void cop_cluster_free(cop_cluster_t *cluster)
{
	for (uint32_t i = 0; i < cluster->node_count; i++) {
		cop_node_t *node = &cluster->nodes[i];

		cop_tres_drop(&cluster->capacities, node->capacity);
		cop_tres_drop(&cluster->capacities, node->reserved);
		cop_vec_free(&node->pools, NULL);
		free(node->used);
		free(node->jobs);
	}
	free(cluster->nodes);
	cop_map_free(&cluster->partitions, _free_partition);
	cop_map_free(&cluster->capacities, NULL);
}

extern void cop_node_set(cop_cluster_t *cluster, uint32_t index,
			 const cop_node_desc_t *desc)
{
	cop_node_t *node;

	if (index >= cluster->node_count)
		_grow(cluster, index + 1);
	node = &cluster->nodes[index];
	if (_replace(cluster, &node->capacity, &desc->capacity) ||
	    node->cpu_unit != desc->cpu_unit ||
	    node->socket_cpus != desc->socket_cpus)
		cluster->rewired = true;
	_replace(cluster, &node->reserved, &desc->reserved);
	node->cpu_unit = desc->cpu_unit;
	node->socket_cpus = desc->socket_cpus;
	node->usable = desc->usable;
}

extern void cop_node_set_owner(cop_cluster_t *cluster, uint32_t index,
			       cop_queue_t *owner)
{
	cluster->rewired |= cluster->nodes[index].owner != owner;
	cluster->nodes[index].owner = owner;
}

extern cop_partition_t *cop_partition_add(cop_cluster_t *cluster,
					  const char *name)
{
	cop_partition_t *partition = cop_calloc(1, sizeof(*partition));

	partition->name = cop_strdup(name);
	partition->nodes = cop_nodes_create(0);
	cop_map_set_name(&cluster->partitions, name, partition);
	return partition;
}

extern void cop_partition_set_nodes(cop_cluster_t *cluster,
				    cop_partition_t *partition,
				    cop_nodes_t *nodes)
{
	cluster->rewired |= !cop_nodes_equal(nodes, partition->nodes);
	free(partition->nodes);
	partition->nodes = nodes;
}

extern void cop_partitions_measure(cop_cluster_t *cluster,
				   const cop_tres_t *licenses)
{
	cop_map_walk(&cluster->partitions, _measure_partition,
		     &(measuring_t){ cluster, licenses });
}

extern void cop_node_add_job(cop_node_t *node, cop_node_job_t entry)
{
	uint32_t at = node->job_count++;

	if (node->job_count > node->job_room) {
		node->job_room = 2 * node->job_count;
		node->jobs =
			cop_realloc(node->jobs, node->job_room, sizeof(entry));
	}
	for (; at && node->jobs[at - 1].end > entry.end; at--)
		node->jobs[at] = node->jobs[at - 1];
	node->jobs[at] = entry;
	COP_EACH_BIT (r, entry.tres->has)
		node->used[r] += entry.tres->of[r];
}

extern void cop_node_remove_job(cop_node_t *node, const cop_job_t *job)
{
	cop_node_job_t *entry = node->jobs;

	while (entry->job != job)
		entry++;
	COP_EACH_BIT (r, entry->tres->has)
		node->used[r] -= entry->tres->of[r];
	node->job_count--;
	memmove(entry, entry + 1,
		(node->jobs + node->job_count - entry) * sizeof(*entry));
}
