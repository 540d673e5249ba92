/* vacancy.c - the nodes that may have room for a job now */
#include "src/sim/vacancy.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

/* An amount is on level n if it is at least 2 to the power of n - 1. */
#define LEVELS 33

struct cop_vacancy {
	const cop_cluster_t *cluster;
	cop_nodes_t *touched;
	bool any_touched;
	cop_nodes_t *idle;
	double *free; /* these two by node, then by resource */
	uint8_t *levels;
	cop_nodes_t **reaching; /* by resource, then by level */
	cop_vacancy_offer_t offer; /* all zeros until it is asked for */
};

static int _level(double amount)
{
	if (amount < 1)
		return 0;
	return 32 - __builtin_clz((uint32_t) COP_MIN(amount, UINT32_MAX));
}

static void _read_node(cop_vacancy_t *vacancy, uint32_t index)
{
	const cop_node_t *node = &vacancy->cluster->nodes[index];
	size_t resources = vacancy->cluster->resources;

	if (node->job_count)
		cop_nodes_remove(vacancy->idle, index);
	else
		cop_nodes_add(vacancy->idle, index);
	COP_EACH_BIT (r, node->capacity->has) {
		cop_nodes_t **sets = &vacancy->reaching[(size_t) r * LEVELS];
		uint8_t *level = &vacancy->levels[index * resources + r];
		int now = _level(cop_node_free(node, r));

		vacancy->free[index * resources + r] = cop_node_free(node, r);
		while (*level < now)
			cop_nodes_add(sets[++*level], index);
		while (*level > now)
			cop_nodes_remove(sets[(*level)--], index);
	}
}

extern cop_vacancy_t *cop_vacancy_create(const cop_cluster_t *cluster)
{
	cop_vacancy_t *vacancy = cop_calloc(1, sizeof(*vacancy));
	size_t sets = (size_t) cluster->resources * LEVELS;

	vacancy->cluster = cluster;
	vacancy->touched = cop_nodes_create(cluster->node_count);
	vacancy->idle = cop_nodes_create(cluster->node_count);
	vacancy->free = cop_calloc(cluster->node_count,
				   cluster->resources * sizeof(double));
	vacancy->levels = cop_calloc(cluster->node_count, cluster->resources);
	vacancy->reaching = cop_calloc(sets + 1, sizeof(void *));
	for (size_t i = 0; i < sets; i++)
		vacancy->reaching[i] = cop_nodes_create(cluster->node_count);
	for (uint32_t i = 0; i < cluster->node_count; i++)
		_read_node(vacancy, i);
	return vacancy;
}

extern void cop_vacancy_destroy(cop_vacancy_t *vacancy)
{
	if (!vacancy)
		return;
	for (cop_nodes_t **set = vacancy->reaching; *set; set++)
		free(*set);
	cop_placer_destroy(vacancy->offer.flat_placer);
	cop_fabric_destroy(vacancy->offer.flat);
	free(vacancy->offer.weights);
	free(vacancy->offer.free_gpus);
	free(vacancy->reaching);
	free(vacancy->levels);
	free(vacancy->idle);
	free(vacancy->free);
	free(vacancy->touched);
	free(vacancy);
}

extern void cop_vacancy_touch(cop_vacancy_t *vacancy, uint32_t node)
{
	cop_nodes_add(vacancy->touched, node);
	vacancy->any_touched = true;
}

extern void cop_vacancy_narrow(cop_vacancy_t *vacancy,
			       const cop_tres_t *per_node, bool exclusive,
			       cop_nodes_t *nodes)
{
	if (vacancy->any_touched) {
		COP_EACH_NODE (i, vacancy->touched) {
			_read_node(vacancy, i);
			cop_nodes_remove(vacancy->touched, i);
		}
		vacancy->any_touched = false;
	}
	if (exclusive)
		cop_nodes_and(nodes, vacancy->idle);
	COP_EACH_BIT (r, per_node->has) {
		int level = _level(per_node->of[r]);

		if (level)
			cop_nodes_and(nodes,
				      vacancy->reaching[r * LEVELS + level]);
	}
}

extern const double *cop_vacancy_free(const cop_vacancy_t *vacancy)
{
	return vacancy->free;
}

extern const cop_vacancy_offer_t *cop_vacancy_offer(cop_vacancy_t *vacancy)
{
	cop_vacancy_offer_t *offer = &vacancy->offer;
	uint32_t count = vacancy->cluster->node_count;

	if (offer->flat)
		return offer;
	offer->weights = cop_calloc(count, sizeof(*offer->weights));
	offer->free_gpus = cop_calloc(count, sizeof(*offer->free_gpus));
	offer->flat = cop_fabric_create_flat(count);
	offer->flat_placer = cop_placer_create(offer->flat);
	return offer;
}
