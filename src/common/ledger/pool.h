/* pool.h - the pools that partitions make, and the size of each */
#ifndef COP_POOL_H
#define COP_POOL_H

#include "src/common/ledger/queue.h"

struct cop_pool {
	const cop_ledger_t *ledger;
	char *name;
	size_t index;
	const cop_pool_conf_t *conf; /* NULL for a partition on its own */
	cop_vec_t partitions;
	cop_tres_t total;
	cop_tres_t whole; /* total, with every node up and none reserved */

	cop_mask_t declared; /* what ShareBy and amounts name for this pool */
	cop_mask_t share_by; /* what percents and weights divide */
	cop_mask_t resources; /* declared and share_by together */
	cop_mask_t by_node_share; /* what node_share.h compares; else 0 */
	bool stale; /* the pool must be divided among the queues again */
	cop_mask_t open_windows; /* the ledger's, when it was last divided */
	cop_mask_t tops_open; /* share/: the windows of its tops' today */
	time_t tops_until; /* share/: when the first of their phases is over */
};

/* RET the partition, which is made, with no nodes, if it is new */
extern cop_partition_t *cop_partition_get(cop_ledger_t *ledger,
					  const char *name);

/* RET the pool, which is made, empty, if it is new */
extern cop_pool_t *cop_pool_get(cop_ledger_t *ledger, const char *name);

extern void cop_pool_set_total(cop_ledger_t *ledger, cop_pool_t *pool,
			       const cop_tres_t *total);

/* Sets the size of each pool from its nodes, less what others hold of them. */
extern void cop_pools_measure(cop_ledger_t *ledger);

/* For the rest of this folder */
extern void cop_pools_free(cop_ledger_t *ledger);

#endif
