/* request.c - what a job asks for, and the least that this comes to */
#include "src/common/cluster/request.h"

#include <math.h>
#include <stdlib.h>

#include "src/common/util/memory.h"

static bool _can_host(const cop_request_t *request, const cop_node_t *kind)
{
	COP_EACH_BIT (r, request->per_node.has)
		if (request->per_node.of[r] > kind->capacity->of[r])
			return false;
	return true;
}

static double _nodes_needed(const cop_request_t *request,
			    const cop_tres_t *capacity)
{
	double nodes = request->min_nodes;

	COP_EACH_BIT (r, request->total.has & capacity->has)
		nodes = fmax(nodes,
			     ceil(request->total.of[r] / capacity->of[r]));
	return fmin(nodes, COP_MAX(request->max_nodes, request->min_nodes));
}

/* Sets tres to the job's size on nodes that are all of one kind. */
static void _size_on(const cop_request_t *request, const cop_node_t *kind,
		     cop_tres_t *tres)
{
	const cop_tres_t *capacity = kind->capacity;
	double nodes = _nodes_needed(request, capacity), cpus;

	*tres = request->total;
	COP_EACH_BIT (r, request->per_node.has)
		cop_tres_set(
			tres, r,
			fmax(tres->of[r], nodes * request->per_node.of[r]));
	cpus = nodes * cop_request_round_cpus(request, kind,
					      request->per_node.of[COP_CPU]);
	cpus = fmax(cpus,
		    cop_request_round_cpus(request, kind, tres->of[COP_CPU]));
	cop_tres_set(tres, COP_CPU, cpus);
	COP_EACH_BIT (r, request->whole & capacity->has)
		cop_tres_set(tres, r, nodes * capacity->of[r]);
	cop_request_fit_memory(request, tres);
	cop_tres_set(tres, COP_NODE, nodes);
	cop_tres_set(tres, COP_JOBS, 1);
}

extern void cop_request_free(cop_request_t *request)
{
	free(request->required);
	free(request->guarded);
	free(request->group_of);
}

extern void cop_request_add_group(cop_request_t *request,
				  const cop_cluster_t *cluster,
				  const cop_nodes_t *set)
{
	if (!request->group_of)
		request->group_of =
			cop_calloc(cluster->node_count, sizeof(uint32_t));
	COP_EACH_NODE (node, set)
		request->group_of[node] = request->groups;
	request->groups++;
}

extern double cop_request_round_cpus(const cop_request_t *request,
				     const cop_node_t *node, double cpus)
{
	uint32_t unit = request->grain == COP_BY_SOCKET ? node->socket_cpus :
							  node->cpu_unit;

	return unit > 1 ? ceil(cpus / unit) * unit : cpus;
}

extern void cop_request_fit_memory(const cop_request_t *request,
				   cop_tres_t *tres)
{
	if (request->mem_per_cpu > 0 &&
	    (request->grain != COP_BY_THREAD || request->exclusive))
		cop_tres_set(tres, COP_MEM,
			     request->mem_per_cpu * tres->of[COP_CPU]);
}

extern void cop_request_size(const cop_request_t *request,
			     const cop_partition_t *partition, cop_tres_t *tres)
{
	static const cop_tres_t nothing;
	static const cop_node_t unknown = { .capacity = &nothing };
	bool found = false;

	COP_EACH (const cop_node_t, kind, &partition->kinds) {
		cop_tres_t on_kind;

		if (!_can_host(request, kind))
			continue;
		_size_on(request, kind, found ? &on_kind : tres);
		COP_EACH_BIT (r, found ? tres->has : 0)
			cop_tres_set(tres, r, fmin(tres->of[r], on_kind.of[r]));
		found = true;
	}
	if (!found)
		_size_on(request, &unknown, tres);
}
