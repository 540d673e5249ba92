/* blank.h - options that were given with no value, as web portals send them */
#ifndef COP_HOST_BLANK_H
#define COP_HOST_BLANK_H

#include "src/plugins/host/host.h"

/* Makes a request with "--nodelist=" what it would be without that option. */
extern void host_drop_blank_nodelist(job_desc_msg_t *desc);

/* Does the same for the options by which a job's queue is chosen. */
extern void host_drop_blank_names(job_desc_msg_t *desc);

#endif
