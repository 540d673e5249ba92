/* evict.h - have the core hear the claims, and take on the victims it chooses
 */
#ifndef COP_HOST_EVICT_H
#define COP_HOST_EVICT_H

#include "src/plugins/host/host.h"

/*
 * Ends the holds that are over, and serves the claims that are due until the
 * hold of the locks is spent. RET whether claims are left
 */
extern bool host_reclaim(void);

/* Call it with NULL, then with each record: finds nodes stuck completing. */
extern void host_evict_note_cleaning(const job_record_t *job_ptr);

extern void host_evict_free(void);

#endif
