/* owners.h - the nodes that queues own on a live cluster */
#ifndef COP_OWNERS_H
#define COP_OWNERS_H

#include "slurm/slurm.h"

#include "src/common/ledger/ledger.h"

/* For both, the ledger has the cluster's partitions, numbered as nodes is. */

/* RET a new set: the nodes of the queue's OwnNodes and OwnPartition */
extern cop_nodes_t *cop_owners_find_nodes(const cop_queue_conf_t *queue,
					  const cop_ledger_t *ledger,
					  const node_info_msg_t *nodes);

/*
 * Warns where a queue's OwnNodes differ from its owner partition, and where a
 * later queue takes nodes of its OwnPartition. The nodes have their owners.
 */
extern void cop_warn_about_owners(const cop_ledger_t *ledger,
				  const node_info_msg_t *nodes,
				  cop_vec_t *warnings);

#endif
