/* request.h - what a job asks for, and the least that this comes to */
#ifndef COP_REQUEST_H
#define COP_REQUEST_H

#include "src/common/ledger/pool.h"

/* What the scheduler hands out CPUs by */
typedef enum {
	COP_BY_CORE,
	COP_BY_SOCKET,
	COP_BY_THREAD, /* the rest of the core is taken, but gets no memory */
} cop_grain_t;

typedef struct {
	cop_tres_t total; /* at least this much in all, licences too */
	cop_tres_t per_node; /* at least this much on each node */
	uint32_t min_nodes, max_nodes;
	uint32_t cpus_per_task;
	uint32_t
		jobs_per_cpu; /* above 1 if it may share its CPUs with others */
	uint32_t segment; /* 0, or so many nodes at a time lie in one group */
	cop_grain_t grain;
	double mem_per_cpu;
	cop_mask_t whole; /* it is given all that a node has of these */
	bool exclusive; /* it shares no node with another job */
} cop_request_t;

/* RET the CPUs that the job takes from others to have that many on the node */
extern double cop_request_round_cpus(const cop_request_t *request,
				     const cop_node_t *node, double cpus);

/* Sets the memory of a size whose CPUs are rounded, if it goes by CPUs. */
extern void cop_request_fit_memory(const cop_request_t *request,
				   cop_tres_t *tres);

/* Sets size to what the job would be given on the nodes that cost it least. */
extern void cop_request_size(const cop_request_t *request,
			     const cop_partition_t *partition,
			     cop_tres_t *tres);

#endif
