/* lacks.c - what each node is short of, for a claimant of one node or more */
#include "src/common/reclaim/lacks.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

static void _list_resources(cop_lacks_t *lacks)
{
	const cop_request_t *request = &lacks->search->request;
	cop_mask_t all = request->total.has | request->per_node.has |
			 (request->exclusive ? 0 : request->whole);

	all &= ~(COP_BIT(COP_JOBS) | COP_BIT(COP_NODE) |
		 lacks->search->ledger->licenses);
	COP_EACH_BIT (r, all) {
		lacks->resources[lacks->count++] = r;
		lacks->spreads |=
			request->max_nodes > 1 &&
			request->total.of[r] > request->per_node.of[r];
	}
	if (request->exclusive)
		lacks->resources[lacks->count++] = COP_JOBS;
}

/* RET what the job needs of a node that it uses */
static double _need(const cop_lacks_t *lacks, const cop_node_t *node, int r)
{
	const cop_request_t *request = &lacks->search->request;
	double least;

	if (r == COP_JOBS)
		return 0;
	least = cop_request_least(request, node, r);
	return lacks->spreads ? least : COP_MAX(least, request->total.of[r]);
}

static double _free(const cop_request_t *request, const cop_node_t *node, int r)
{
	if (r == COP_JOBS)
		return -(double) node->job_count;
	if (r != COP_CPU || request->jobs_per_cpu <= 1)
		return cop_node_free(node, r);
	return request->jobs_per_cpu * node->capacity->of[r] - node->used[r];
}

static void _add_use(cop_lacks_t *lacks, uint32_t node, const cop_tres_t *tres,
		     int sign)
{
	double *lack = cop_lacks_on(lacks, node);

	for (int i = 0; i < lacks->count; i++)
		lack[i] += sign * cop_lacks_held(tres, lacks->resources[i]);
}

/* Call it when the node's claims are counted. */
static void _measure_node(cop_lacks_t *lacks, uint32_t index)
{
	const cop_node_t *node = &lacks->search->ledger->cluster.nodes[index];
	double *lack = cop_lacks_on(lacks, index);

	COP_EACH_TENANT(tenant, lacks->survey, index)
	if (tenant->kind == COP_KIND_ENDING)
		_add_use(lacks, index, tenant->tres, -1);
	for (int i = 0; i < lacks->count; i++) {
		int r = lacks->resources[i];

		lack[i] -= _free(&lacks->search->request, node, r);
		lacks->in_all[i] += COP_MIN(lack[i], 0);
		lack[i] += _need(lacks, node, r);
	}
}

extern void cop_lacks_init(cop_lacks_t *lacks,
			   const cop_victim_search_t *search,
			   const cop_survey_t *survey)
{
	const cop_ledger_t *ledger = search->ledger;

	*lacks = (cop_lacks_t){ .search = search, .survey = survey };
	lacks->nodes = cop_nodes_create(ledger->cluster.node_count);
	_list_resources(lacks);
	lacks->on_node = cop_calloc(ledger->cluster.node_count,
				    lacks->count * sizeof(double));
	for (int i = 0; i < lacks->count; i++)
		if (lacks->resources[i] != COP_JOBS)
			lacks->in_all[i] =
				search->request.total.of[lacks->resources[i]];
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		for (uint32_t i = 0; i < claim->alloc->count; i++)
			_add_use(lacks, claim->alloc->node_allocs[i].node,
				 claim->alloc->node_allocs[i].tres, 1);
	for (uint32_t node = 0; node < ledger->cluster.node_count; node++) {
		if (!cop_search_may_use(search, node))
			continue;
		cop_nodes_add(lacks->nodes, node);
		_measure_node(lacks, node);
	}
}

extern void cop_lacks_fini(cop_lacks_t *lacks)
{
	free(lacks->nodes);
	free(lacks->on_node);
}
