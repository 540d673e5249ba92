/*
 * recent.h - keep the queues' recent borrowing in the store, and find it there
 *
 * It takes the form of a tally. The period starts and ends at the time of the
 * sums, and each queue has them as what it borrowed in that one hour.
 */
#ifndef COP_RECENT_H
#define COP_RECENT_H

#include "src/common/totals/store.h"

#define COP_RECENT_FILE "borrowing" /* in the store */

/* RET a new tally of the ledger's sums, at the ledger's time */
extern cop_tally_t *cop_recent_take(cop_ledger_t *ledger);

/* Adds what is left of those sums at the ledger's time to its own. */
extern void cop_recent_restore(const cop_tally_t *recent, cop_ledger_t *ledger);

/*
 * Sums the store's hours of a time for which no sums were kept, as of its end.
 * The hours do not tell what a parent borrowed, so it gets that of its leaves.
 * IN go_on - is asked before each day
 * RET a new tally, or NULL if go_on returned false
 */
extern cop_tally_t *cop_recent_recall(const cop_store_t *store, time_t since,
				      time_t until, int64_t half_life,
				      bool (*go_on)(void));

#endif
