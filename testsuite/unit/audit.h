/* audit.h - random sites, and an audit of the promises made to them */
#ifndef COP_AUDIT_H
#define COP_AUDIT_H

#include "testsuite/unit/sim_suite.h"

#define MAX_QUEUES 12
#define MAX_NODES 8
#define MAX_CLASS_LINES 3
#define USERS 3
#define LICENSES 3
#define GROUNDS 6 /* on which the audit knows a servable claim */
#define MAX_JOBS 512

/* The seconds that every random policy has */
#define RECLAIM_AFTER 4
#define GRACE_TIME 3
#define ROUND_INTERVAL 6
#define STARVE_AFTER 100

#define MAX_BF_INTERVAL 3

/* The minute of each day in which a site's Share lines hold */
#define WINDOW_MINUTE 1

/* The time to notice a claim, to try it again, and to start the job */
#define LEEWAY 8

/* A queue as it was drawn, so that the audit need not ask the core */
typedef struct queue {
	char name[16];
	struct queue *parent; /* NULL at the top */
	int children;
	int capacity, max; /* percent */
	int in_window; /* its capacity there */
	bool express, protected, owner;
	int priority;

	/* As written or inherited */
	cop_user_share_t user_share;
	bool preempt_within, suspends;
	uint32_t max_preemptions; /* UINT32_MAX for none */
} queue_t;

/* What is NULL or false matches every job. */
typedef struct {
	cop_class_t job_class;
	const queue_t *queue;
	const char *user;
	bool in_low, interactive;
} class_line_t;

/* A job's tag, if it has a comment */
typedef struct {
	const char *text;
	bool names_class;
	cop_class_t job_class;
} comment_t;

/* What the audit has noted of a job and its last run */
typedef struct {
	cop_class_t job_class;
	bool capped; /* it had reached MaxPreemptions */
	cop_standing_t standing; /* a second ago */
	bool claims; /* a second ago */
	cop_class_t claim_class; /* when it began to claim */
	time_t claimed_at; /* with victims */
	uint32_t tasks; /* that waited then */
	time_t hopeless_at; /* it waited, and no preemption would have helped */
	time_t fits_since; /* it has been borrowed, though it fits */
	int held[MAX_NODES][DIMS]; /* at its start */
	time_t ran; /* without its suspensions */
	time_t could_resume; /* since then */
} run_t;

typedef struct {
	int number;
	bool has_teams; /* classes, their keys, and two partitions */
	bool suspends; /* most queues have PreemptMode=SUSPEND */
	uint64_t random;
	queue_t queues[MAX_QUEUES];
	int queue_count;
	uint32_t owned; /* the first so many nodes are the owner's */
	const queue_t *busy_owner; /* it gets half of the jobs; or NULL */
	bool balance, has_window, by_node_share;
	int round_limit, factor; /* percent */
	int soft_cpus[USERS], max_cpus[USERS]; /* 0 for none */
	class_line_t classes[MAX_CLASS_LINES];
	int class_count;

	/* The audit's own */
	time_t round_ends;
	double taken[DIMS];
	double guarantees[MAX_QUEUES][DIMS]; /* a second ago */
	time_t excused;
	time_t servable_since[MAX_JOBS][GROUNDS]; /* these three by job */
	run_t runs[MAX_JOBS];
	time_t start_by[MAX_JOBS];
	size_t served; /* claims with victims */
	size_t promoted, demoted, capped, resumed;
} site_t;

/* audit_site.c */

extern const char *const site_users[USERS];

/*
 * Opens the cluster. The sites of odd number have teams, and those of negative
 * number suspend their victims.
 */
extern void site_open(site_t *site, int number);

/* Keeps the tree and the owners, and draws all else anew. */
extern void site_change_policy(site_t *site);

extern void site_submit(site_t *site, bool endless);
extern const queue_t *site_queue(const site_t *site, const cop_sim_job_t *job);

/* audit_promises.c */

/* The sim's hooks, with the site as their arg */
extern void audit_claim(cop_sim_t *cluster, size_t first);
extern void audit_start(cop_sim_t *cluster, const cop_sim_job_t *job);

/* audit_standing.c, for the rest of the audit */

extern void audit_standing_at_start(site_t *site, const cop_sim_job_t *job);
extern void audit_standings(site_t *site);

/* audit_test.c */

/* Fails the test, unless COPPICE_PROMISE is set and names another promise. */
extern void audit_fail(const char *promise, uint32_t job, const char *test);

/* audit_waiting.c */

/* Checks what must hold after each second. */
extern void audit_second(site_t *site);

/* After a change of nodes, policy or window: deadlines start anew. */
extern void audit_excuse(site_t *site);

#endif
