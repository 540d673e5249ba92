/*
 * cluster.h - nodes and partitions, and what each node has free
 *
 * The ledger tells the cluster of each job that starts or ends, so nothing here
 * is rebuilt by a walk of the jobs. Each node keeps its jobs in the order of
 * their ends, which gives what it has free at any later time too.
 */
#ifndef COP_CLUSTER_H
#define COP_CLUSTER_H

#include <time.h>

#include "src/common/cluster/nodes.h"
#include "src/common/cluster/tres.h"
#include "src/common/util/vec.h"

/* The ledger's types. The cluster points at them, and never looks inside. */
typedef struct cop_job cop_job_t;
typedef struct cop_pool cop_pool_t;
typedef struct cop_queue cop_queue_t;

/* What one job, running or suspended, holds of one node */
typedef struct {
	cop_job_t *job;
	const cop_tres_t *tres;
	time_t end;
} cop_node_job_t;

typedef struct {
	const cop_tres_t *capacity, *reserved;
	uint32_t cpu_unit, socket_cpus;
	bool usable;
	cop_queue_t *owner; /* the queue whose OwnNodes has the node, or NULL */
	cop_vec_t pools;

	double *used; /* by resource */
	cop_node_job_t *jobs; /* the earliest end first */
	uint32_t job_count, job_room;
	/* Jobs that close the node to other users or labels */
	uint32_t closers;
} cop_node_t;

typedef struct {
	cop_tres_t capacity; /* with node=1; nothing where there is no node */
	cop_tres_t reserved; /* by reservations that have begun */
	uint32_t cpu_unit; /* the CPUs of a core, which no two jobs share */
	uint32_t socket_cpus;
	bool usable;
} cop_node_desc_t;

typedef struct {
	char *name;
	cop_pool_t *pool;
	cop_nodes_t *nodes;
	/* The CPUs that the partition may use of one node; 0 for all */
	uint32_t max_cpus;
	bool no_preemption; /* PreemptMode=OFF */
	cop_vec_t kinds; /* cop_node_t: one node of each capacity */
	cop_tres_t usable; /* the sum of its usable nodes, and all licences */
} cop_partition_t;

/* All zeros but resources is an empty cluster. */
typedef struct {
	int resources;
	cop_node_t *nodes;
	uint32_t node_count, node_room;
	cop_map_t partitions; /* by name */
	cop_map_t capacities; /* for cop_tres_keep() */
	/* Node kinds, owners or partitions have changed. */
	bool rewired;
} cop_cluster_t;

/* COP_EACH_NODE_JOB (entry, node) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define COP_EACH_NODE_JOB(entry, node)                                         \
	for (const cop_node_job_t *entry = (node)->jobs;                       \
	     (node)->job_count && entry < (node)->jobs + (node)->job_count;    \
	     entry++)
/* NOLINTEND(bugprone-macro-parentheses) */

extern void cop_cluster_free(cop_cluster_t *cluster);

/* Nodes are numbered from 0, and the table grows as needed. */
extern void cop_node_set(cop_cluster_t *cluster, uint32_t index,
			 const cop_node_desc_t *desc);

extern void cop_node_set_owner(cop_cluster_t *cluster, uint32_t index,
			       cop_queue_t *owner);

/* RET a new partition with no nodes */
extern cop_partition_t *cop_partition_add(cop_cluster_t *cluster,
					  const char *name);

/* Takes nodes, each of which must have been set. */
extern void cop_partition_set_nodes(cop_cluster_t *cluster,
				    cop_partition_t *partition,
				    cop_nodes_t *nodes);

/* Sets kinds and usable in every partition. */
extern void cop_partitions_measure(cop_cluster_t *cluster,
				   const cop_tres_t *licenses);

/* Borrows the entry's tres until the job is removed. */
extern void cop_node_add_job(cop_node_t *node, cop_node_job_t entry);
extern void cop_node_remove_job(cop_node_t *node, const cop_job_t *job);

/* RET what no job holds now; below 0 where jobs share CPUs */
static inline double cop_node_free(const cop_node_t *node, int resource)
{
	return node->capacity->of[resource] - node->used[resource];
}

#endif
