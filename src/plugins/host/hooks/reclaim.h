/* reclaim.h - the steps of a tick that look at waiting jobs */
#ifndef COP_HOST_RECLAIM_H
#define COP_HOST_RECLAIM_H

#include "src/plugins/host/host.h"

/* Has the core try the next few waiting jobs as if no job ran. */
extern void host_review_prospects(void);

/*
 * Ends the holds that are over, and serves the claims that are due until the
 * hold of the locks is spent. RET whether claims are left
 */
extern bool host_reclaim(void);

#endif
