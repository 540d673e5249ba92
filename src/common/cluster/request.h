/* request.h - what a job asks for, and the least that this comes to */
#ifndef COP_REQUEST_H
#define COP_REQUEST_H

#include "src/common/cluster/cluster.h"

/* What the scheduler hands out CPUs by */
typedef enum {
	COP_BY_CORE,
	COP_BY_SOCKET,
	COP_BY_THREAD, /* the rest of the core is taken, but gets no memory */
} cop_grain_t;

typedef struct {
	cop_tres_t total; /* at least this much in all, licences too */
	cop_tres_t per_node; /* at least this much on each node */
	uint32_t min_nodes, max_nodes;
	uint32_t cpus_per_task;
	uint32_t jobs_per_cpu; /* above 1 if jobs may share CPUs */
	cop_grain_t grain;
	double mem_per_cpu;
	cop_mask_t whole; /* the job gets all that a node has of these */
	bool exclusive; /* the job shares no node */

	int license_choices; /* above 0 if one of so many licences will do */

	/* The rest says where the job may run. All zeros is anywhere. */
	cop_nodes_t *required;

	/* Groups of nodes: leaf switches, blocks or a queue's NodeGroups */
	uint32_t *group_of; /* by node */
	uint32_t groups, max_groups; /* the job may span max_groups of them */
	/* The job's nodes come in sets of this many, each in one group. */
	uint32_t segment;
	bool groups_asked; /* by the job itself, with --switches */

	/* For --exclusive=user and --exclusive=mcs */
	/* The job keeps others from all of these on its nodes */
	cop_mask_t closes;
	/* Nodes where a running job may clash with this one */
	cop_nodes_t *guarded;
	/*
	 * RET whether other, which runs on a guarded node or has a claim on any
	 * node, keeps job off that node
	 */
	bool (*clashes)(const cop_job_t *job, const cop_job_t *other,
			uint32_t node);

	/*
	 * A running job that holds some of blocked_by blocks more than it
	 * holds, as a shard of a GPU blocks the GPU. add_blocked() adds the
	 * excess to tres, which is what other holds of the node.
	 */
	cop_mask_t blocked_by;
	void (*add_blocked)(const cop_job_t *other, uint32_t node,
			    cop_tres_t *tres);
} cop_request_t;

/* Frees the request's node sets and group_of. */
extern void cop_request_free(cop_request_t *request);

/* Makes the nodes of set, which no earlier group has, the next group. */
extern void cop_request_add_group(cop_request_t *request,
				  const cop_cluster_t *cluster,
				  const cop_nodes_t *set);

/* RET the least of a resource that the job would be given on that node */
static inline double cop_request_least(const cop_request_t *request,
				       const cop_node_t *node, int resource)
{
	double least = request->per_node.of[resource];

	if (request->whole & COP_BIT(resource))
		return fmax(least, node->capacity->of[resource]);
	return least;
}

/* RET cpus, rounded up to what the job would keep from others on the node */
extern double cop_request_round_cpus(const cop_request_t *request,
				     const cop_node_t *node, double cpus);

/* Sets the memory in tres, whose CPUs are rounded, if memory goes by CPUs. */
extern void cop_request_fit_memory(const cop_request_t *request,
				   cop_tres_t *tres);

/* Sets tres to what the job would be given on the nodes that cost it least. */
extern void cop_request_size(const cop_request_t *request,
			     const cop_partition_t *partition,
			     cop_tres_t *tres);

#endif
