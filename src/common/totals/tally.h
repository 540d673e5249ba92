/* tally.h - hourly totals, with all else that must outlast a ledger */
#ifndef COP_TALLY_H
#define COP_TALLY_H

#include "src/common/ledger/pool.h"
#include "src/common/totals/totals.h"

/* The history of one share, without that of the queues below it */
typedef struct {
	char *pool, *queue;
	cop_reclaim_counts_t counts;
} cop_counters_t;

/* Slurm gives a job a new time of submission whenever it is requeued. */
typedef struct {
	uint32_t job;
	time_t submitted; /* the first time */
} cop_requeued_t;

typedef struct {
	cop_totals_t *totals;
	cop_vec_t counters, requeued;
} cop_tally_t;

/* RET an empty tally, whose totals start and end at that time */
extern cop_tally_t *cop_tally_create(time_t start);

/* Accepts NULL. */
extern void cop_tally_destroy(cop_tally_t *tally);

/* Adds the totals of later, takes over the rest of it, and destroys it. */
extern void cop_tally_update(cop_tally_t *tally, cop_tally_t *later);

extern void cop_tally_add_counters(cop_tally_t *tally, const char *pool,
				   const char *queue,
				   const cop_reclaim_counts_t *counts);

extern void cop_tally_add_requeued(cop_tally_t *tally,
				   const cop_requeued_t *requeued);

/* Adds the history of each share that has one. */
extern void cop_tally_take_counters(cop_tally_t *tally,
				    const cop_ledger_t *ledger);

/*
 * Adds each of the counters to its share, or else to that of the nearest queue
 * above. Adds to left those for which the ledger has neither.
 */
extern void cop_tally_restore_counters(const cop_tally_t *tally,
				       cop_ledger_t *ledger, cop_tally_t *left);

#endif
