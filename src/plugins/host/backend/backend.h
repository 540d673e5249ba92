/* backend.h - the core's backend, on slurmctld */
#ifndef COP_HOST_BACKEND_H
#define COP_HOST_BACKEND_H

#include "src/plugins/host/host.h"

extern const cop_backend_t host_backend;

/* Reads what the backend needs of PreemptParameters. Not during start-up. */
extern void host_backend_read_parameters(void);

#endif
