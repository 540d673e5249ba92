/*
 * gauge.h - what one share or pool has accrued, for this folder alone
 *
 * A gauge keeps the rates that it last read, and accrues at them until it reads
 * again.
 */
#ifndef COP_GAUGE_H
#define COP_GAUGE_H

#include "src/common/ledger/pool.h"
#include "src/common/totals/totals.h"

/* One resource of a pool, or of the cluster */
typedef struct {
	double size;
	double guaranteed, borrowed, idle; /* the sums over its queues */

	double capacity; /* in this step */
	/* The resource seconds that each idle unit of a guarantee has lent */
	double lent_by_unit;
} cop_pool_dial_t;

typedef struct {
	cop_totals_row_t *row;
	time_t time;
	cop_mask_t resources;
	cop_pool_dial_t dials[]; /* by the ledger's resources */
} cop_pool_gauge_t;

/* One resource of a share */
typedef struct {
	double held; /* by the queue's jobs, as the ledger has it now */
	double held_spare; /* the part of that which idle jobs have */
	double guaranteed, used, spare, borrowed, idle; /* the rates */
	double lent_by_unit; /* the pool's, at the gauge's time */
	double sums[COP_TOTAL_CAPACITY]; /* in this step */
} cop_dial_t;

typedef struct cop_gauge {
	cop_share_t *share;
	cop_pool_gauge_t *pool;
	cop_totals_row_t *row;
	time_t time;
	size_t place; /* among the meter's gauges */
	bool stale; /* the rates must be read again */
	cop_cells_t cells; /* the counts of this step */
	cop_dial_t dials[]; /* by the ledger's resources */
} cop_gauge_t;

/* Each of these first accrues up to now. */
extern void cop_pool_gauge_resize(cop_pool_gauge_t *pool,
				  const cop_tres_t *size, time_t now);
extern void cop_gauge_read(cop_gauge_t *gauge, time_t now);

/* For a share that goes: it no longer counts in its pool. */
extern void cop_gauge_stop(cop_gauge_t *gauge, time_t now);

/*
 * These move what has accrued into the step in which the totals end.
 * IN index - for each of the ledger's resources, that of the totals
 */
extern void cop_pool_gauge_flush(cop_pool_gauge_t *pool, cop_totals_t *totals,
				 const int *index, time_t now);
extern void cop_gauge_flush(cop_gauge_t *gauge, cop_totals_t *totals,
			    const int *index, time_t now);

#endif
