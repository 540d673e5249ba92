/* totals.h - the ledger's meter in slurmctld, all under the job lock */
#ifndef COP_HOST_TOTALS_H
#define COP_HOST_TOTALS_H

#include "src/plugins/host/host.h"

/*
 * Reads the store. If there is a ledger, restores its counters, and counts the
 * time that slurmctld was down as if all had been as it is now.
 */
extern void host_totals_start(void);

/* Call it once the ledger has caught up with the hooks. */
extern void host_totals_advance(void);

/* Gives the keeper all that has been counted since the last time. */
extern void host_totals_hand_over(bool save);

/* Takes in the borrowing that has been recalled, and saves if that is due. */
extern void host_totals_tick(void);

/* Call it before the ledger is destroyed. */
extern void host_totals_free(void);

#endif
