/* pool.h - nodes, partitions, and the pools that they make */
#ifndef COP_POOL_H
#define COP_POOL_H

#include "src/common/ledger/queue.h"

typedef struct {
	cop_tres_t capacity; /* with node=1; nothing where there is no node */
	cop_tres_t reserved; /* by reservations that have begun */
	uint32_t cpu_unit; /* the CPUs of a core, which no two jobs share */
	uint32_t socket_cpus;
	bool usable;
	cop_queue_t *owner;
} cop_node_desc_t;

struct cop_node {
	const cop_tres_t *capacity, *reserved;
	uint32_t cpu_unit, socket_cpus;
	bool usable;
	cop_queue_t *owner;
	cop_vec_t pools;
	cop_vec_t jobs; /* that run or are suspended here */
	uint32_t closers; /* those of them that close the node */
};

struct cop_partition {
	char *name;
	cop_pool_t *pool;
	uint32_t *nodes;
	uint32_t node_count;
	uint32_t max_cpus; /* of each node, for all its jobs together; 0 is all
			    */
	cop_vec_t kinds; /* cop_node_t: one of each capacity */
	cop_tres_t usable; /* the sum of its usable nodes, and all licences */
};

struct cop_pool {
	char *name;
	size_t index;
	const cop_pool_conf_t *conf; /* NULL for a partition on its own */
	cop_vec_t partitions;
	cop_tres_t total;
	cop_tres_t whole; /* that, with every node up and none reserved */

	cop_mask_t declared; /* what ShareBy and amounts name for this pool */
	cop_mask_t share_by; /* what percents and weights divide */
	cop_mask_t resources; /* both of those */
	bool stale; /* share/ has to divide it again; anyone sets it */

	/* reclaim/ */
	uint32_t round;
	time_t round_ends;
	cop_tres_t taken;
};

/* Nodes are numbered from 0; the table grows as needed. */
extern void cop_node_set(cop_ledger_t *ledger, uint32_t index,
			 const cop_node_desc_t *desc);

/* RET the partition, which is made, with no nodes, if it is new */
extern cop_partition_t *cop_partition_get(cop_ledger_t *ledger,
					  const char *name);

/* The nodes must have been set. */
extern void cop_partition_set_nodes(cop_ledger_t *ledger,
				    cop_partition_t *partition,
				    const uint32_t *nodes, uint32_t count);

/* RET the pool, which is made, empty, if it is new */
extern cop_pool_t *cop_pool_get(cop_ledger_t *ledger, const char *name);

extern void cop_pool_set_total(cop_ledger_t *ledger, cop_pool_t *pool,
			       const cop_tres_t *total);

/* Sets the size of each pool from its nodes, less what others hold of them. */
extern void cop_cluster_measure(cop_ledger_t *ledger);

/* For the rest of this folder */
extern void cop_cluster_free(cop_ledger_t *ledger);

#endif
