/*
 * ledger.h - a policy applied to a cluster: its queues, nodes and jobs
 *
 * The ledger is an index of the scheduler's own records, which a backend keeps
 * up to date. Its structs are open so that the rest of the core can read them.
 * Nothing here locks.
 */
#ifndef COP_LEDGER_H
#define COP_LEDGER_H

#include "src/common/cluster/cluster.h"
#include "src/common/ledger/usage.h"
#include "src/common/policy/policy.h"
#include "src/common/policy/window.h"

typedef struct cop_share cop_share_t;

typedef struct {
	const cop_window_t *window;
	cop_window_state_t state;
} cop_clock_t;

/* What a ledger tells its observer. Each function gets the observer_arg. */
typedef struct {
	/* A started job has been charged (sign 1), or taken off. */
	void (*charged)(void *arg, const cop_job_t *job, int sign);
	void (*measured)(void *arg); /* the ledger's capacity */
	void (*divided)(void *arg, const cop_pool_t *pool);
	/* The job of a claim has started. */
	void (*served)(void *arg, cop_share_t *share, int64_t waited);
	/* The share is about to be freed. */
	void (*forgetting)(void *arg, cop_share_t *share);
} cop_observer_t;

typedef struct {
	const cop_policy_t *policy;
	time_t now;

	int resources;
	cop_mask_t gres; /* without a type */
	cop_mask_t licenses;
	cop_mask_t kin[COP_MAX_RESOURCES]; /* a GRES with all its types */
	cop_tres_t license_total;
	cop_usage_t license_use;

	cop_queue_t *root;
	cop_map_t queues; /* by name */
	cop_vec_t declared; /* cop_queue_t, as in the policy */
	cop_vec_t owners; /* the declared queues that have OwnNodes */
	bool one_queue;
	bool suspends; /* some queue has PreemptMode=SUSPEND */

	cop_cluster_t cluster;
	cop_vec_t pools;
	/* The licences, and each node of any pool that is usable or in use */
	cop_tres_t capacity;

	cop_job_t **buckets;
	size_t bucket_count;
	size_t job_count;
	cop_vec_t waiting; /* a job that left is there with id 0 */
	cop_vec_t aside; /* other waiting jobs: see cop_job_set_aside() */
	cop_vec_t running; /* suspended ones too */
	cop_vec_t suspended; /* those of them that have a suspension */
	size_t closers; /* running jobs that close their nodes */
	size_t idle_jobs; /* running jobs of the class idle */
	bool standing_due; /* some share is opened */
	/* Guarantees were divided, or a job came in with a standing. */
	bool may_demote;
	uint32_t standing_version; /* changes with any job's standing */

	cop_vec_t claims; /* in progress */
	cop_map_t awaited; /* by job id: how many wait for it, a size_t */
	uint32_t claims_version; /* changes whenever claims does */
	cop_vec_t forfeits;

	cop_map_t tres_table, scopes, limit_usages, assocs, members;
	size_t over_soft; /* associations, at the last cop_ledger_tidy() */

	cop_map_t clocks; /* cop_clock_t by window */
	cop_vec_t dedicated; /* the clocks of Dedicated windows */
	time_t clocks_change;
	cop_mask_t open_windows; /* of the policy's share_windows */

	cop_map_t borrowings; /* share/: see borrowing.h */
	time_t borrowings_time;

	/* The first waiting job that a change since the last ranking affects */
	size_t changed_from;

	const cop_observer_t *observer; /* or NULL */
	void *observer_arg;
} cop_ledger_t;

/* Notes a change that may affect the rank of every waiting job. */
static inline void cop_ledger_touch(cop_ledger_t *ledger)
{
	ledger->changed_from = 0;
}

/* Borrows policy, whose resources must not grow afterwards. */
extern cop_ledger_t *cop_ledger_create(const cop_policy_t *policy, time_t now);

/* Accepts NULL. */
extern void cop_ledger_destroy(cop_ledger_t *ledger);

extern void cop_ledger_set_time(cop_ledger_t *ledger, time_t now);

extern const cop_clock_t *cop_ledger_clock(const cop_ledger_t *ledger,
					   const cop_window_t *window);

/* Forgets the queue associations and auto-created leaves that no job needs. */
extern void cop_ledger_tidy(cop_ledger_t *ledger);

#endif
