/* crowd.h - a full cluster of borrowers, and a claim against them */
#ifndef COP_CROWD_H
#define COP_CROWD_H

#include "testsuite/unit/fake.h"

#define CROWD_CPUS 32 /* of a node */
#define CROWD_LEAF 32 /* nodes under a switch */

/* The queue owner has all, and guest nothing. */
#define CROWD_CONF "QueueName=owner Capacity=100%\nQueueName=guest\n"

/*
 * Fills a cluster, whose nodes have CROWD_CPUS, with jobs of guest: about four
 * a node, of mixed age. One in wide, unless that is 0, has several nodes.
 */
extern void crowd_fill(fake_t *fake, uint64_t seed, uint32_t wide);

/* Gives owner so much work, which never starts, that no guest has a target. */
extern void crowd_backlog(fake_t *fake);

/* Lets the job's claim fall due, and no other's. */
extern void crowd_make_due(fake_t *fake, const fake_job_t *job);

/* RET the job's largest part of the cluster */
extern double crowd_share(const fake_t *fake, const fake_job_t *job);

/* RET that, times the seconds that it has run */
extern double crowd_loss(const fake_t *fake, const fake_job_t *job);

#endif
