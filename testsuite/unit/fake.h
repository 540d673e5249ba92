/*
 * fake.h - a small cluster, with a scheduler, that drives the core in tests
 *
 * It keeps its own records of nodes and jobs, and tells the ledger of them as
 * the plugins' host does. It aborts on a policy that does not load.
 */
#ifndef COP_FAKE_H
#define COP_FAKE_H

#include "src/common/admit/admit.h"
#include "src/common/order/order.h"
#include "src/common/reclaim/reclaim.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* Monday 2027-01-04, 00:00 UTC */
#define FAKE_START ((time_t) 1799020800)

/* Seconds for which a requeued job is not scheduled */
#define FAKE_REST 3

enum {
	FAKE_CPU,
	FAKE_MEM,
	FAKE_GPU,
	FAKE_DIMS
};

/* The partitions main, gpu and ssd, a bit each. 0 means main. */
enum {
	IN_MAIN = 1,
	IN_GPU = 2,
	IN_SSD = 4,
	FAKE_PARTITIONS = 3
};

typedef struct {
	int has[FAKE_DIMS];
	const char *type; /* gres/gpu:a100, gres/gpu:v100 or NULL */
	const char *owner; /* the queue that has it in OwnNodes */
	unsigned partitions, features;
	uint32_t group; /* its switch */
	bool down;
	time_t clean_at;

	int used[FAKE_DIMS], jobs;
} fake_node_t;

/* What is left out is 1 task of 1 CPU on 1 node, for alice of group staff. */
typedef struct {
	const char *user, *group, *account, *qos;
	const char *queue; /* that it names */
	unsigned partitions;

	int nodes;
	int cpus, mem, gpus; /* on each node */
	int spread; /* further CPUs, on any of its nodes */
	int licenses;
	const char *type;
	bool exclusive;
	bool closes; /* its nodes, in the ledger; the selector ignores that */
	unsigned features;
	int switches; /* at most: 1 or 2 */
	int required; /* 1 + a node that it must have */

	/* The core's model knows nothing of these two. */
	unsigned one_with; /* a feature that one of its nodes must have */
	bool shy; /* it shares a node with one job at most */

	uint32_t tasks, priority, time_limit;
	bool no_requeue, held, reserved;
	int epilog; /* seconds for which its nodes are cleaned */
	int lingers; /* seconds for which it outlives its grace */
} fake_ask_t;

typedef struct {
	uint32_t node;
	int has[FAKE_DIMS];
} fake_node_alloc_t;

typedef struct fake_job {
	uint32_t id;
	fake_ask_t ask;
	char *queue;
	unsigned barred; /* partitions */
	cop_job_state_t state;
	bool done, started;
	struct fake_job *leader; /* of a heterogeneous job */

	int partition; /* these two once it has started */
	fake_node_alloc_t *node_allocs;
	time_t since, rests_until;
	time_t killed_at; /* 0 unless it has been preempted */
	uint32_t earlier_run, preemptions;
} fake_job_t;

/* One node, as the selector sees it */
typedef struct {
	int free[FAKE_DIMS], jobs;
	bool allowed;
} fake_view_t;

typedef struct {
	fake_job_t *victim, *claimant;
	const char *grounds;
} fake_preemption_t;

typedef struct fake {
	cop_policy_t *policy;
	cop_ledger_t *ledger;
	cop_router_t *router;
	cop_reclaim_ops_t site;
	time_t now;

	fake_node_t *nodes;
	uint32_t node_count, groups;
	int licenses; /* of license/x */
	cop_vec_t jobs; /* fake_job_t, by id - 1 */
	cop_vec_t live; /* those of them that were not done at the last tick */

	bool strict; /* a job that finds no room holds up those behind it */
	bool frozen; /* no job starts */
	bool hurried; /* a search may not ask again once the selector refuses */
	char *refusal; /* of the last submission */
	cop_routing_t routing;

	cop_vec_t preemptions; /* fake_preemption_t, all that there have been */
	size_t carried_out;
	size_t confirms; /* questions to the selector */

	/* Called after each claim is heard, before its victims are warned */
	void (*audit)(struct fake *fake, void *arg);
	void *arg;

	int resource[FAKE_DIMS], license;
} fake_t;

/* fake.c */

/* RET a cluster of count nodes, each with cpus and 1000 MB for each of them */
extern fake_t *fake_create(const char *conf, uint32_t count, int cpus);
extern void fake_destroy(fake_t *fake);

/* Tells the ledger of changes to nodes and licences. */
extern void fake_sync(fake_t *fake);

/* Builds a new ledger under another policy, as a reconfigure does. */
extern void fake_reload(fake_t *fake, const char *conf);

/* RET the job, or NULL with the refusal set */
extern fake_job_t *fake_submit(fake_t *fake, const fake_ask_t *ask);
#define SUBMIT(fake, ...) fake_submit(fake, &(fake_ask_t){ __VA_ARGS__ })

/* Makes part a component of leader. */
extern void fake_join(fake_t *fake, fake_job_t *leader, fake_job_t *comp);

/* Takes node allocations. RET the job, or the task that is split off an array
 */
extern fake_job_t *fake_start(fake_t *fake, fake_job_t *job,
			      const cop_job_part_t *job_part,
			      fake_node_alloc_t *node_allocs);

/* These two take all components of a job. */
extern void fake_end(fake_t *fake, fake_job_t *job);
extern void fake_requeue(fake_t *fake, fake_job_t *job);

extern void fake_suspend(fake_t *fake, fake_job_t *job, bool suspended);

/* Requeues the jobs that run there. */
extern void fake_fail_node(fake_t *fake, uint32_t node);

/* Tells the ledger what the host may write in a job at will. */
extern void fake_refresh(fake_t *fake, const fake_job_t *job);

extern cop_job_t *fake_record(const fake_t *fake, const fake_job_t *job);
extern fake_job_t *fake_job(const fake_t *fake, uint32_t id);
extern bool fake_runs(const fake_job_t *job);
extern time_t fake_end_time(const fake_job_t *job);

extern cop_share_t *fake_share(const fake_t *fake, const char *queue,
			       const char *pool);
extern int fake_resource(const fake_t *fake, const char *name);

/* fake_select.c */

extern int fake_partition(const cop_partition_t *partition);
extern void fake_request(const fake_t *fake, const fake_ask_t *ask,
			 cop_request_t *request);
extern bool fake_eligible(const fake_t *fake, const fake_ask_t *ask,
			  int partition, uint32_t node);

/* RET a new array: the nodes, less what the claims before own, or all, hold */
extern fake_view_t *fake_view(const fake_t *fake, const fake_job_t *job,
			      int partition, const cop_claim_t *own);

/* Takes one component out of the view (sign 1), or puts it back. */
extern void fake_view_without(fake_view_t *view, const fake_job_t *job,
			      int sign);

/* Exact. RET a new array of node allocations in node order, or NULL if there is
 * no room */
extern fake_node_alloc_t *fake_select(const fake_t *fake, const fake_job_t *job,
				      const fake_view_t *view);

/* RET the licences that no running job has */
extern int fake_free_licenses(const fake_t *fake);

extern cop_alloc_t *fake_alloc(const fake_t *fake, const fake_job_t *job,
			       const cop_queue_t *queue,
			       const fake_node_alloc_t *node_allocs);

/* fake_schedule.c */

extern void fake_init_site(fake_t *fake);

/* The host's periodic work, without reclaim */
extern void fake_review(fake_t *fake);

extern void fake_reclaim(fake_t *fake);

/* One pass of the scheduler */
extern void fake_pass(fake_t *fake);

/* Each second, ends the jobs that are due, reviews, reclaims and schedules. */
extern void fake_tick(fake_t *fake, int seconds);

/* Lets time go by with nothing happening. */
extern void fake_skip(fake_t *fake, time_t seconds);

/* Submits a job and starts it at once on the nodes from first on. */
extern fake_job_t *fake_put(fake_t *fake, const fake_ask_t *ask,
			    uint32_t first);
#define PUT(fake, first, ...)                                                  \
	fake_put(fake, &(fake_ask_t){ __VA_ARGS__ }, first)

/* RET the word that squeue would show for a rule, or "" if none stops it */
extern const char *fake_reason(fake_t *fake, const fake_job_t *job);

/* RET a number below bound, from a sequence that only state decides */
extern uint32_t fake_draw(uint64_t *state, uint32_t bound);

#endif
