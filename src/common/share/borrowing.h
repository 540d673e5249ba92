/*
 * borrowing.h - what each queue has borrowed of late, under UsageHalfLife
 *
 * A queue borrows what it uses above its guarantee. That is summed in resource
 * seconds, of which each counts half after a half-life. The sums are kept by
 * name, so that an auto-created leaf finds its own when it is made again.
 * Without UsageHalfLife nothing is kept.
 */
#ifndef COP_BORROWING_H
#define COP_BORROWING_H

#include "src/common/ledger/pool.h"

#define COP_FIRST_TURN UINT16_MAX

/* One queue in one pool */
typedef struct cop_borrowing {
	const cop_pool_t *pool;
	const char *queue;
	bool has_share; /* at the last review */
	uint16_t turn; /* see cop_share_turn() */
	struct {
		double sum; /* at the ledger's borrowings_time */
		double rate; /* since then */
		/* The queue's part of its siblings' sums, over that of weights
		 */
		double excess;
	} of[]; /* by resource */
} cop_borrowing_t;

/* Brings the sums up to the ledger's time, at the rates of the last review. */
extern void cop_borrowings_accrue(cop_ledger_t *ledger);

/* Accrues, and then reads what each queue borrows now, and weighs the queues.
 */
extern void cop_borrowings_review(cop_ledger_t *ledger);

/* RET when Balance must see the targets anew, as they drift; or COP_UNLIMITED
 */
extern time_t cop_borrowings_next_due(const cop_ledger_t *ledger);

/*
 * Adds resource seconds from the past, as they count at the ledger's time. The
 * queue need not exist, and its ancestors get nothing.
 */
extern void cop_borrowing_add(cop_ledger_t *ledger, const cop_pool_t *pool,
			      const char *queue, int resource, double seconds);

/* RET what one resource, borrowed from so many seconds ago until now, counts */
static inline double cop_borrowing_of_span(double seconds, double half_life)
{
	return -expm1(-seconds * M_LN2 / half_life) * half_life / M_LN2;
}

/* RET the queue's recent borrowing, in resource seconds */
static inline double cop_share_recent_borrowing(const cop_share_t *share,
						int resource)
{
	return share->borrowing ? share->borrowing->of[resource].sum : 0;
}

/* RET by what the queue's weight in the surplus is multiplied: above 0, to 1 */
extern double cop_share_weight_factor(const cop_share_t *share, int resource);

/*
 * RET a number that is higher for a leaf that is to borrow sooner; 0 for one
 *	that had no job at the last review
 */
static inline uint16_t cop_share_turn(const cop_share_t *share)
{
	return share->borrowing ? share->borrowing->turn : 0;
}

#endif
