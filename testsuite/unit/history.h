/* history.h - random sites, and an audit of the promises made to them */
#ifndef COP_HISTORY_H
#define COP_HISTORY_H

#include "testsuite/unit/scene.h"

#define MAX_QUEUES 12
#define USERS 3
#define MAX_JOBS 512

/* The seconds that every random policy has */
#define RECLAIM_AFTER 4
#define GRACE_TIME 3
#define ROUND_INTERVAL 6

/* A queue as it was drawn, so that the audit need not ask the core */
typedef struct queue {
	char name[16];
	struct queue *parent; /* NULL at the top */
	int children;
	int capacity, max; /* percent */
	bool express, protected, owner;
} queue_t;

typedef struct {
	uint64_t seed, random;
	queue_t queues[MAX_QUEUES];
	int queue_count;
	bool balance;
	int round_limit, factor; /* percent */
	int soft_cpus[USERS], max_cpus[USERS]; /* 0 for none */

	/* The audit's own */
	time_t round_ends;
	double taken[FAKE_DIMS];
	time_t servable_since[MAX_JOBS]; /* these two by job */
	time_t start_by[MAX_JOBS];
	size_t served; /* claims with victims */
} world_t;

/* history_world.c */

extern const char *const world_users[USERS];

/* Opens the scene. */
extern void world_open(world_t *world, uint64_t seed);

/* Keeps the tree and the owners, and draws all else anew. */
extern void world_change_policy(world_t *world);

extern void world_submit(world_t *world, bool endless);
extern const queue_t *world_queue(const world_t *world, const fake_job_t *job);

/* history_audit.c */

/* For fake->audit: checks the claim that has just been heard. */
extern void audit_hearing(fake_t *cluster, void *arg);

/* Checks what must hold after each second. */
extern void audit_second(world_t *world);

/* After a node has failed or the policy has changed: deadlines start anew. */
extern void audit_excuse(world_t *world);

#endif
