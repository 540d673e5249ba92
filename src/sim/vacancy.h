/*
 * vacancy.h - the nodes that may have room for a job now, without a look at
 * each
 *
 * For each resource and each power of two, a set holds the nodes that have at
 * least that much free.
 */
#ifndef COP_SIM_VACANCY_H
#define COP_SIM_VACANCY_H

#include "src/common/cluster/cluster.h"
#include "src/common/place/place.h"

typedef struct cop_vacancy cop_vacancy_t;

/* The memory in which vacant nodes are offered to the placer */
typedef struct {
	uint64_t *weights; /* these two by node */
	uint8_t *free_gpus;
	/* For jobs that are packed where there is no switch tree */
	cop_fabric_t *flat;
	cop_placer_t *flat_placer;
} cop_vacancy_offer_t;

/* Borrows cluster, whose nodes must not change in number or in size. */
extern cop_vacancy_t *cop_vacancy_create(const cop_cluster_t *cluster);

/* Accepts NULL. */
extern void cop_vacancy_destroy(cop_vacancy_t *vacancy);

/* Call it when a job comes to the node or leaves it, before or after. */
extern void cop_vacancy_touch(cop_vacancy_t *vacancy, uint32_t node);

/* Removes nodes that lack per_node; some that stay lack it too. */
extern void cop_vacancy_narrow(cop_vacancy_t *vacancy,
			       const cop_tres_t *per_node, bool exclusive,
			       cop_nodes_t *nodes);

/*
 * RET what each node has free, by node and then by resource, after a narrowing
 */
extern const double *cop_vacancy_free(const cop_vacancy_t *vacancy);

extern const cop_vacancy_offer_t *cop_vacancy_offer(cop_vacancy_t *vacancy);

#endif
