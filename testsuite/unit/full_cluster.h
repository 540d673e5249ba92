/* full_cluster.h - a full cluster of borrowers, and a claim against them */
#ifndef COP_FULL_CLUSTER_H
#define COP_FULL_CLUSTER_H

#include "testsuite/unit/sim_helper.h"

#define FULL_CPUS 32 /* of a node */
#define FULL_LEAF 32 /* nodes under a switch */

/* The queue owner has all, and guest nothing. */
#define FULL_CONF "QueueName=owner Capacity=100%\nQueueName=guest\n"

/*
 * Fills a cluster, whose nodes have FULL_CPUS, with jobs of guest: about four
 * a node, of mixed age. One in wide, unless that is 0, has several nodes.
 */
extern void fill_cluster(uint64_t seed, uint32_t wide);

/* Gives owner so much work, which never starts, that no guest has a target. */
extern void add_backlog(void);

/* Lets the job's claim fall due, and no other's. */
extern void make_due(const cop_sim_job_t *job);

/* RET the job's largest part of the cluster */
extern double cluster_share(const cop_sim_job_t *job);

/* RET that, times the seconds that it has run */
extern double work_lost(const cop_sim_job_t *job);

#endif
