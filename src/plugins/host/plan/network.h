/* network.h - the topology of Slurm's own plugins, for the placer */
#ifndef COP_HOST_NETWORK_H
#define COP_HOST_NETWORK_H

#include "src/plugins/host/host.h"

#include "src/common/place/place.h"

typedef struct {
	cop_placer_t *placer;
	bool dragonfly;
	bool has_blocks; /* which the placer does not know */
} host_network_t;

/* RET the network by which Slurm would place the job in its partition */
extern host_network_t host_network_find(const job_record_t *job_ptr);

/* Call it when nodes have come or gone. */
extern void host_networks_forget(void);

#endif
