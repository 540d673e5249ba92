/* future.c - what nodes will have free as their jobs end */
#include "src/common/cluster/future.h"

#include <stdlib.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"

/* RET when the node has the request's minimum per node free, or COP_NEVER */
static time_t _ready_at(const cop_node_t *node, const cop_request_t *request,
			time_t from)
{
	uint32_t gone = request->exclusive ? node->job_count : 0;

	COP_EACH_BIT (r, request->per_node.has | request->whole) {
		double least = cop_request_least(request, node, r);
		double free = cop_node_free(node, r);
		uint32_t count = 0;

		if (least > node->capacity->of[r])
			return COP_NEVER;
		while (cop_above(least, free) && count < node->job_count)
			free += node->jobs[count++].tres->of[r];
		gone = COP_MAX(gone, count);
	}
	return gone ? COP_MAX(node->jobs[gone - 1].end, from) : from;
}

extern uint32_t cop_node_free_at(const cop_cluster_t *cluster,
				 const cop_node_t *node, time_t when,
				 double *free)
{
	uint32_t gone = 0;

	for (int r = 0; r < cluster->resources; r++)
		free[r] = cop_node_free(node, r);
	for (; gone < node->job_count && node->jobs[gone].end <= when; gone++)
		COP_EACH_BIT (r, node->jobs[gone].tres->has)
			free[r] += node->jobs[gone].tres->of[r];
	return node->job_count - gone;
}

extern time_t cop_cluster_earliest_start(const cop_cluster_t *cluster,
					 const cop_request_t *request,
					 const cop_nodes_t *nodes, time_t from)
{
	uint32_t wanted = COP_MAX(request->min_nodes, 1), count = 0;
	int64_t *times;
	time_t start = from;

	if (!cop_nodes_include(nodes, request->required))
		return COP_NEVER;
	times = cop_realloc(NULL, cluster->node_count, sizeof(*times));
	COP_EACH_NODE (i, nodes) {
		times[count] = _ready_at(&cluster->nodes[i], request, from);
		if (request->required && cop_nodes_has(request->required, i))
			start = COP_MAX(start, times[count]);
		count++;
	}
	if (count < wanted) {
		start = COP_NEVER;
	} else {
		cop_sort_nth(times, count, wanted - 1);
		start = COP_MAX(start, times[wanted - 1]);
	}
	free(times);
	return start;
}

extern time_t cop_cluster_next_end(const cop_cluster_t *cluster,
				   const cop_nodes_t *nodes, time_t after)
{
	time_t next = COP_NEVER;

	COP_EACH_NODE (i, nodes) {
		COP_EACH_NODE_JOB (entry, &cluster->nodes[i]) {
			if (entry->end <= after)
				continue;
			next = COP_MIN(next, entry->end);
			break;
		}
	}
	return next;
}
