/* nodes.h - the nodes that a job may use, and those that it tries first */
#ifndef COP_SCHED_NODES_H
#define COP_SCHED_NODES_H

#include "src/common/sched/sched.h"

/*
 * Finds the nodes of each queue's Nodes, OwnNodes and OwnPartition. Call it
 * once the nodes and partitions are set, and again when a node is renamed,
 * comes or goes, or joins or leaves a partition.
 */
extern void cop_node_rules_read(cop_sched_t *sched);
extern void cop_node_rules_free(cop_sched_t *sched);

/* RET the queue whose Nodes has the node, or NULL */
extern const cop_queue_t *cop_node_rules_keeper(const cop_sched_t *sched,
						uint32_t node);

/* RET the Nodes list that binds the job, as it was written; or NULL */
extern const char *cop_node_rules_text(const cop_sched_t *sched,
				       const cop_job_t *job);

/* RET whether any rule or hold may keep the job off some node there */
extern bool cop_node_rules_bind(const cop_sched_t *sched,
				const cop_job_part_t *job_part);

/* Removes the nodes that Nodes and OwnNodes keep the job off for good. */
extern void cop_mask_by_queue(const cop_sched_t *sched,
			      const cop_job_part_t *job_part,
			      cop_nodes_t *nodes);

/* RET a new set: the nodes of the partition that cop_mask_by_queue() leaves */
extern cop_nodes_t *cop_nodes_of_queue(const cop_sched_t *sched,
				       const cop_job_part_t *job_part);

/* Removes the nodes that are held for other jobs. */
extern void cop_mask_by_holds(cop_sched_t *sched, const cop_job_t *job,
			      cop_nodes_t *nodes);

/*
 * Adds to groups a new set for each of the queue's NodeGroups that could ever
 * hold the job, the smallest first.
 */
extern void cop_find_node_groups(cop_sched_t *sched,
				 const cop_selection_t *selection,
				 cop_vec_t *groups);

/*
 * Adds to sets the parts of the selection's nodes to try in turn, each a new
 * set: reserved nodes; then those of the job's claims, the queue's own nodes,
 * the shared ones and all, each of these by NodeGroups.
 */
extern void cop_find_preferred_nodes(cop_sched_t *sched,
				     const cop_selection_t *selection,
				     cop_vec_t *sets);

#endif
