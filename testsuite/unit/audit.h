/* audit.h - random sites, and an audit of the promises made to them */
#ifndef COP_AUDIT_H
#define COP_AUDIT_H

#include "testsuite/unit/sim_suite.h"

#define MAX_QUEUES 12
#define USERS 3
#define MAX_JOBS 512

/* The seconds that every random policy has */
#define RECLAIM_AFTER 4
#define GRACE_TIME 3
#define ROUND_INTERVAL 6
#define STARVE_AFTER 100

#define MAX_BF_INTERVAL 3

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
	uint32_t owned; /* the first so many nodes are the owner's */
	const queue_t *busy_owner; /* it gets half of the jobs; or NULL */
	bool balance;
	int round_limit, factor; /* percent */
	int soft_cpus[USERS], max_cpus[USERS]; /* 0 for none */

	/* The audit's own */
	time_t round_ends;
	double taken[DIMS];
	time_t servable_since[MAX_JOBS]; /* these two by job */
	time_t start_by[MAX_JOBS];
	size_t served; /* claims with victims */
} site_t;

/* audit_site.c */

extern const char *const site_users[USERS];

/* Opens the cluster. */
extern void site_open(site_t *site, uint64_t seed);

/* Keeps the tree and the owners, and draws all else anew. */
extern void site_change_policy(site_t *site);

extern void site_submit(site_t *site, bool endless);
extern const queue_t *site_queue(const site_t *site, const cop_sim_job_t *job);

/* audit_promises.c */

/* The sim's hooks, with the site as their arg */
extern void audit_claim(cop_sim_t *cluster, size_t first);
extern void audit_start(cop_sim_t *cluster, const cop_sim_job_t *job);

/* Fails the test, unless COPPICE_PROMISE is set and names another promise. */
extern void audit_fail(const site_t *site, const char *promise, uint32_t job,
		       const char *test);

/* Checks what must hold after each second. */
extern void audit_second(site_t *site);

/* After a node has failed or the policy has changed: deadlines start anew. */
extern void audit_excuse(site_t *site);

#endif
