/* request.h - what a job asks for, and the least that this comes to */
#ifndef COP_REQUEST_H
#define COP_REQUEST_H

#include "src/common/ledger/cluster.h"

typedef struct {
	cop_size_t total; /* at least this much in all, licences too */
	cop_size_t per_node; /* at least this much on each node */
	uint32_t min_nodes, max_nodes;
	uint32_t cpus_per_task;
	double mem_per_cpu;
	cop_mask_t whole; /* it is given all that a node has of these */
	bool exclusive; /* it shares no node with another job */
} cop_request_t;

/* Sets size to what the job would be given on the nodes that cost it least. */
extern void cop_request_size(const cop_request_t *request,
			     const cop_partition_t *partition,
			     cop_size_t *size);

#endif
