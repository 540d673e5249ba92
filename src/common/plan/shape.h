/*
 * shape.h - what a node with a given room can give a job
 *
 * These are the rules of select/cons_tres, for the options of ordinary jobs.
 */
#ifndef COP_SHAPE_H
#define COP_SHAPE_H

#include "src/common/plan/timeline.h"

#define COP_SHAPE_GRES 4

typedef struct {
	cop_gres_id_t id;
	int64_t per_node;
} cop_shape_gres_t;

/* A count is 0 where the job does not give it. */
typedef struct {
	uint32_t min_nodes, want_nodes, max_nodes;
	const cop_nodes_t *required; /* or NULL */
	bool whole; /* the job gets all cores and GRES of its nodes */
	bool alone; /* no other job may be running on them */

	int64_t cpus; /* in all */
	int64_t node_cpus; /* on each node */
	int64_t max_node_cpus; /* of a whole node */
	int64_t tasks, tasks_per_node;
	int64_t cpus_per_task; /* at least 1 */
	int64_t threads_per_core;
	bool core_per_task; /* no two tasks share a core */
	bool only_tasks; /* a node offers no CPUs beyond tasks_per_node */
	bool by_core; /* memory is counted for all threads of a core */

	int64_t node_memory, cpu_memory;
	bool all_memory;

	cop_shape_gres_t gres[COP_SHAPE_GRES];
	int gres_count;
	/* These are of the first GRES. */
	int64_t gres_per_job, gres_per_task, cpus_per_gres, memory_per_gres;
} cop_shape_t;

/* A shape on nodes of one kind */
typedef struct {
	const cop_shape_t *shape;
	const cop_node_kind_t *kind;
	/* The job has no use for a node with less, whatever other nodes give.
	 */
	cop_room_t least;
	int gres_place, all_types_place; /* of the first GRES */
	int64_t threads; /* that the job uses of a core */
} cop_shape_fit_t;

/* What one node gives to the job's totals */
typedef struct {
	int64_t cpus; /* 0 if the job cannot use the node */
	int64_t gres; /* of the first GRES */
	int64_t spare_gpus; /* what the selector weighs the node by */
	int64_t free_gpus; /* of all types, before the job comes */
} cop_yield_t;

/* RET the least that each node must give, if no node gives more than most */
extern cop_yield_t cop_shape_least_yield(const cop_shape_t *shape,
					 cop_yield_t most);

extern cop_shape_fit_t cop_shape_fit(const cop_shape_t *shape,
				     const cop_node_kind_t *kind,
				     cop_yield_t least);

/* RET a bound that holds whatever other options the job has */
extern cop_yield_t cop_shape_yield_at_most(const cop_shape_fit_t *fit,
					   const cop_room_t *room);

extern cop_yield_t cop_shape_yield(const cop_shape_fit_t *fit,
				   const cop_room_t *room);

/*
 * Limits are tested with this, so it errs towards the job.
 * RET the fewest CPUs that the job could be charged on those nodes
 */
extern int64_t cop_shape_charged_cpus(const cop_shape_t *shape,
				      const cop_timeline_t *timeline,
				      const cop_nodes_t *nodes);

#endif
