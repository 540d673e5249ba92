/* hetjob.h - start heterogeneous claimants, without a wait for backfill */
#ifndef COP_HOST_HETJOB_H
#define COP_HOST_HETJOB_H

#include "src/plugins/host/host.h"

/*
 * Starts those whose room is all free, until the hold of the locks is spent.
 * Only for Coppice's thread, after the review of the holds.
 */
extern void host_hetjobs_start(void);

#endif
