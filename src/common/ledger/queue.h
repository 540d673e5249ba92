/* queue.h - the tree of queues, and each queue's share of each pool */
#ifndef COP_QUEUE_H
#define COP_QUEUE_H

#include "src/common/ledger/ledger.h"

struct cop_queue {
	char *name;
	const cop_queue_conf_t *conf; /* its parent's, if automatic */
	bool automatic;
	int depth;
	cop_queue_t *parent;
	cop_vec_t children;
	cop_vec_t shares; /* in the order of the ledger's pools */
	size_t assocs; /* the number of associations that use the queue */

	/*
	 * The nearest of the queue and its ancestors that has the key, or NULL
	 */
	cop_queue_t *nodes_queue; /* Nodes */
	cop_queue_t *owner; /* OwnNodes */
	cop_tres_t *own_total; /* these three only in a queue with OwnNodes */
	cop_usage_t own_use;
	cop_mask_t licenses; /* the resources that lie on no node */

	/* The top of the subtree that PreemptWithin binds together, or NULL */
	cop_queue_t *within;
	/* Only in that top: of the queues that it binds */
	int lowest_priority, highest_priority;

	bool ruled; /* the queue or an ancestor has When, or starts no job */
	cop_vec_t pullers; /* the queues whose PullFrom names this one */
};

/* The most that a queue can come to have: see cop_share_top_guarantee() */
typedef struct {
	double guaranteed, ceiling;
	double today; /* the guarantee, with only today's Share windows */
} cop_top_t;

/* A queue's share of one resource of a pool, as share/ has divided it */
typedef struct {
	double guaranteed, max, target;
	double ceiling; /* max, but an amount is not cut to the pool's size */
	cop_top_t top, leaf_top; /* the second, of each auto-created leaf */
} cop_tres_share_t;

#define COP_COUNTED_GROUNDS 10 /* see totals/grounds.h */

/* reclaim/: what has happened to a leaf's jobs so far */
typedef struct {
	uint64_t preempted, reported; /* victims, real and only reported */
	double work_lost; /* in seconds of the whole pool */
	double cpu_lost, gpu_lost; /* totals/: in seconds of one CPU or GPU */
	uint64_t ended[COP_COUNTED_GROUNDS]; /* totals/: runs, by grounds */
	uint64_t served, abandoned; /* claims */
	double waited; /* by the served claims, in seconds */
} cop_reclaim_counts_t;

struct cop_share {
	cop_queue_t *queue;
	cop_pool_t *pool;
	cop_share_t *parent;
	cop_usage_t usage; /* the whole subtree's */
	/*
	 * The part of usage that jobs of guaranteed standing have, with the
	 * claims of the class guaranteed
	 */
	cop_usage_t assured;
	/*
	 * What idle jobs have of usage's COP_GUEST. Its COP_CLAIMED is the rest
	 * of the nodes that they alone will close once victims have gone.
	 */
	cop_usage_t idle;
	cop_tres_share_t *of; /* by resource */
	size_t jobs; /* unfinished, in this very queue */
	double suspended_cpus; /* that the subtree's victims will take back */
	bool has_own_nodes; /* some of the queue's OwnNodes are in this pool */

	cop_mask_t named; /* the guarantee names amounts of these */
	cop_mask_t capped; /* the queue has its own ceiling on these */
	bool active; /* an auto-created leaf that holds its guarantee */
	size_t active_leaves;

	/* Borrowed jobs may fit the guarantee: see order/standing.h. */
	bool opened;
	/* order/turns.c: the users who have work, and how far each may fill up
	 */
	uint32_t team_size;
	double level;

	struct cop_borrowing *borrowing; /* share/: under UsageHalfLife */
	cop_reclaim_counts_t history;
	struct cop_gauge *gauge; /* totals/: NULL until a meter needs it */
};

extern void cop_reclaim_counts_add(cop_reclaim_counts_t *sum,
				   const cop_reclaim_counts_t *counts);

/* RET the queue, or NULL. Does not make an auto-created leaf. */
extern cop_queue_t *cop_queue_find(const cop_ledger_t *ledger,
				   const char *name);

/* RET the leaf of an AutoCreate queue for a user, group or account */
extern cop_queue_t *cop_queue_leaf_for(cop_ledger_t *ledger,
				       cop_queue_t *parent, const char *entity);

/*
 * For a name that was stored. Makes an auto-created leaf anew.
 * RET NULL unless the policy has such a queue, and it can hold jobs
 */
extern cop_queue_t *cop_queue_restore(cop_ledger_t *ledger, const char *name);

extern bool cop_queue_holds_jobs(const cop_queue_t *queue);

/* RET whether queue is top or lies below it. A NULL top holds nothing. */
extern bool cop_queue_within(const cop_queue_t *queue, const cop_queue_t *top);

extern bool cop_queue_is_express(const cop_ledger_t *ledger,
				 const cop_queue_t *queue);

/* RET whether the queue's jobs could be preempted off another's OwnNodes */
extern bool cop_queue_may_be_guest(const cop_ledger_t *ledger,
				   const cop_queue_t *queue);

extern cop_share_t *cop_queue_share(const cop_queue_t *queue,
				    const cop_pool_t *pool);

/* RET whether some job on the queue's share lacks guaranteed standing */
static inline bool cop_share_has_borrowed(const cop_share_t *share)
{
	for (int r = 0; r < share->usage.resources; r++)
		if (cop_above(share->usage.of[r][COP_USED],
			      share->assured.of[r][COP_USED]))
			return true;
	return false;
}

/* RET what the queue has for a capacity key in that pool; may be unset */
extern const cop_capacity_t *cop_share_capacity(const cop_share_t *share,
						cop_capacity_key_t key,
						bool *from_share_line);

/* For the rest of this folder */
extern void cop_queues_declare(cop_ledger_t *ledger);
extern void cop_queues_join_pool(cop_ledger_t *ledger, cop_pool_t *pool);
extern void cop_queues_tidy(cop_ledger_t *ledger);
extern void cop_queues_free(cop_ledger_t *ledger);

#endif
