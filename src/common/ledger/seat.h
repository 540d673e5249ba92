/*
 * seat.h - the limits that bind one owner in one queue and partition
 *
 * Limits are looked up once for a seat, and all jobs that have the same owner,
 * queue and partition share it. That keeps the cost of a job apart from the
 * number of limits.
 */
#ifndef COP_SEAT_H
#define COP_SEAT_H

#include "src/common/ledger/cluster.h"

/* What one user, group or account, or everyone, has under one kind of limit */
typedef struct {
	cop_meter_t meter;
	char *key;
	size_t users;
} cop_tally_t;

/* The part of a Limit line that binds a seat */
typedef struct {
	const cop_limit_t *limit;
	cop_mask_t resources;
	cop_tally_t *tally;
	const cop_pool_t *pool; /* where the amounts are parts of one */
	const char *name; /* whose use it is; NULL for everyone's */
} cop_bound_t;

typedef struct {
	cop_queue_t *queue;
	cop_partition_t *partition;
	cop_share_t *share;
	char *names[COP_ENTITIES]; /* the account may be NULL */

	/* By kind of limit. Bounds are in the order that PBS tests them. */
	cop_vec_t bounds[COP_LIMIT_KINDS];
	cop_vec_t tallies[COP_LIMIT_KINDS];
	cop_vec_t partition_tallies[COP_LIMIT_KINDS]; /* or of its pool */

	char *key;
	size_t users;
	time_t overran; /* the host's: when a job came out too large for it */
} cop_seat_t;

/* RET a seat that lasts while it has users, and until the next tidy */
extern cop_seat_t *cop_seat_get(cop_ledger_t *ledger, cop_queue_t *queue,
				cop_partition_t *partition,
				const char *const names[COP_ENTITIES]);

static inline double cop_bound_max(const cop_bound_t *bound, int resource)
{
	double value = bound->limit->max.values[resource];

	return bound->pool ? value * bound->pool->total.of[resource] : value;
}

/* RET whether the seat is over a soft limit on a resource in mask */
extern bool cop_seat_over_soft(const cop_seat_t *seat, cop_mask_t mask);

/* For the rest of this folder */
extern void cop_seats_index_limits(cop_ledger_t *ledger);
extern void cop_seats_tidy(cop_ledger_t *ledger);
extern void cop_seats_free(cop_ledger_t *ledger);

#endif
