/* refresh.h - bring the whole ledger up to date */
#ifndef COP_HOST_REFRESH_H
#define COP_HOST_REFRESH_H

#include "src/plugins/host/host.h"

/* Reads all nodes and jobs, and renews shares and reasons. */
extern void host_refresh(void);

/* Refreshes, unless refreshes would take more than that part of the time. */
extern bool host_refresh_within(double part);

#endif
