/*
 * node_share.h - what a job costs the shares under Charge=NodeShare
 *
 * A job that takes all of a node's CPUs keeps others from its GPUs too. So on
 * each node a job is charged its largest fraction of any resource that the pool
 * shares out, in all of those that the node has. Jobs that fill one node with
 * different things may thus be charged more than it has.
 */
#ifndef COP_NODE_SHARE_H
#define COP_NODE_SHARE_H

#include "src/common/ledger/pool.h"

/* Raises tres, which lies on one or more nodes of that capacity, to its cost.
 */
extern void cop_node_share_raise(const cop_pool_t *pool,
				 const cop_tres_t *capacity, cop_tres_t *tres);

/*
 * RET what a waiting job of size tres costs on the partition's cheapest nodes:
 *	scratch, or tres itself in a pool that charges what is allocated
 */
extern const cop_tres_t *cop_least_charge(const cop_partition_t *partition,
					  const cop_tres_t *tres,
					  cop_tres_t *scratch);

#endif
