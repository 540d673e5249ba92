/* future.h - what nodes will have free as their jobs end */
#ifndef COP_FUTURE_H
#define COP_FUTURE_H

#include "src/common/cluster/request.h"

#define COP_NEVER ((time_t) INT64_MAX)

/*
 * Sets free, by resource, to what the node has free once the jobs that end by
 * that time have gone. RET how many jobs are left on it
 */
extern uint32_t cop_node_free_at(const cop_cluster_t *cluster,
				 const cop_node_t *node, time_t when,
				 double *free);

/*
 * Reads only each node's own jobs, so the cost per node is small. The answer is
 * exact for a request that needs the same of each node. Any other request may
 * need a later time: see cop_cluster_next_end().
 * RET the earliest time, not before from, at which enough nodes, the required
 * ones among them, have the request's minimum free; or COP_NEVER
 */
extern time_t cop_cluster_earliest_start(const cop_cluster_t *cluster,
					 const cop_request_t *request,
					 const cop_nodes_t *nodes, time_t from);

/* RET the first end of a job on those nodes after that time, or COP_NEVER */
extern time_t cop_cluster_next_end(const cop_cluster_t *cluster,
				   const cop_nodes_t *nodes, time_t after);

#endif
