/*
 * queue_assoc.h - the limits that bind one owner in one queue and partition
 *
 * Limits are looked up once for an association, and all jobs that have the same
 * owner, queue and partition share it. That keeps the cost of a job apart from
 * the number of limits.
 */
#ifndef COP_ASSOC_H
#define COP_ASSOC_H

#include "src/common/ledger/pool.h"

/* What one user, group or account, or everyone, has under one kind of limit */
typedef struct {
	cop_usage_t usage;
	char *key;
	size_t users;
} cop_limit_usage_t;

/* The part of a Limit line that binds an association */
typedef struct {
	const cop_limit_t *limit;
	cop_mask_t resources;
	cop_limit_usage_t *limit_usage;
	const cop_pool_t *pool; /* the pool that percents refer to */
	const char *name; /* the user, group or account; NULL for everyone */
} cop_bound_t;

/* One user in a share whose queue has UserShare */
typedef struct {
	/* What is on the queue's OwnNodes is in COP_GUEST. */
	cop_usage_t usage;
	cop_share_t *share;
	char *key;
	size_t assocs;

	/* For order/turns.c */
	bool waits;
	double held, turn; /* as parts of the cluster: now, and with its jobs */
} cop_member_t;

typedef struct {
	cop_queue_t *queue;
	cop_partition_t *partition;
	cop_share_t *share;
	cop_member_t *member; /* NULL without UserShare */
	char *names[COP_ENTITIES]; /* the account may be NULL */

	/* By kind of limit. Bounds are in the order that PBS tests them. */
	cop_vec_t bounds[COP_LIMIT_KINDS];
	cop_vec_t limit_usages[COP_LIMIT_KINDS];

	char *key;
	size_t users;
} cop_queue_assoc_t;

/* RET an association that lasts while it has users, and until the next tidy */
extern cop_queue_assoc_t *
cop_queue_assoc_get(cop_ledger_t *ledger, cop_queue_t *queue,
		    cop_partition_t *partition,
		    const char *const names[COP_ENTITIES]);

static inline double cop_bound_max(const cop_bound_t *bound, int resource)
{
	double value = bound->limit->max.values[resource];

	return bound->pool ? value * bound->pool->total.of[resource] : value;
}

/* RET whether the association is over a soft limit on a resource in mask */
extern bool cop_queue_assoc_over_soft(const cop_queue_assoc_t *assoc,
				      cop_mask_t mask,
				      const cop_whatif_t *whatif);

/* For the rest of this folder */
extern void cop_queue_assocs_index_limits(cop_ledger_t *ledger);
extern void cop_queue_assocs_tidy(cop_ledger_t *ledger);
extern void cop_queue_assocs_free(cop_ledger_t *ledger);

#endif
