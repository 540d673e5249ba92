/*
 * place.h - choose a job's nodes
 *
 * Among the placements that satisfy a request, the best has, in this order:
 *
 *  1. the most nodes of a range;
 *  2. the lowest heaviest weight, then the most nodes of each lighter weight;
 *  3. with per-job resources besides CPUs, the fewest nodes of a range (in
 *     place of 1);
 *  4. the lowest common switch;
 *  5. the fewest leaves;
 *  6. the fewest switches on each level above, from the top;
 *  7. the least available in those leaves, then under the common switch;
 *  8. the lowest node order.
 *
 * "Available" is what is on offer up to the heaviest weight used. It is counted
 * in CPUs if CPUs alone decide the job's size, and otherwise in nodes.
 *
 * A job that takes only some of a node's GPUs is then packed. It moves to as
 * many nodes that are no worse by the site's weights or by 4 to 6, and have the
 * fewest GPUs free on the emptiest of them, then in all, then the least mixing.
 */
#ifndef COP_PLACE_H
#define COP_PLACE_H

#include "src/common/place/fabric.h"

#define COP_PLACE_CPUS 0
#define COP_PLACE_RESOURCES 16
#define COP_PLACE_MAX_AMOUNT (UINT64_C(1) << 40)
#define COP_PLACE_NO_BOUND UINT32_MAX

/* The bits of a weight below this are not the site's: they count near GPUs. */
#define COP_PLACE_WEIGHT_SHIFT 8

/* The jobs that a job would rather be beside. All zeros is no preference. */
typedef struct {
	/* RET 0 for a node with the best company, and more for worse */
	uint8_t (*mixing)(const void *arg, uint32_t node);
	const void *arg;
} cop_company_t;

/* What each node could give the job. The arrays are by node. */
typedef struct {
	size_t resource_count; /* at least 1: the CPUs */
	/* Up to COP_PLACE_MAX_AMOUNT. A node with no CPUs is not on offer. */
	const uint64_t *amount[COP_PLACE_RESOURCES];
	const uint64_t *weight;
	/* May be empty. Listing all that are on offer speeds up small jobs. */
	cop_ids_t nodes;

	const uint8_t *free_gpus; /* of all types; NULL not to pack the job */
	cop_company_t company;
} cop_offer_t;

typedef struct {
	uint64_t need[COP_PLACE_RESOURCES]; /* summed over the job's nodes */
	uint32_t min_nodes;
	uint32_t want_nodes; /* above min_nodes, the top of a range */
	uint32_t max_nodes; /* the job may grow to this to meet need */
	uint32_t max_leaves; /* or COP_PLACE_NO_BOUND */
	cop_ids_t required; /* distinct nodes */
	/*
	 * For a dragonfly: if no single leaf fits, take a node from each leaf
	 * in turn. max_leaves must be 1 or COP_PLACE_NO_BOUND.
	 */
	bool spread;
} cop_place_request_t;

typedef enum {
	COP_PLACE_FOUND,
	/* No root switch has the required nodes and enough nodes and CPUs. */
	COP_PLACE_NO_NETWORK,
	COP_PLACE_NO_FIT,
} cop_place_status_t;

typedef struct {
	/* The required nodes, then the rest by rising weight. */
	cop_ids_t nodes;
	/* The search ran out of steps, so a better placement may exist. */
	bool cut_short;
} cop_placement_t;

/* The working memory of searches on one fabric, one search at a time. */
typedef struct cop_placer cop_placer_t;

/* The fabric must outlive the placer. Free with cop_placer_destroy(). */
extern cop_placer_t *cop_placer_create(const cop_fabric_t *fabric);

/* Accepts NULL. */
extern void cop_placer_destroy(cop_placer_t *placer);

/*
 * Allocates nothing, and remembers nothing of earlier calls.
 * OUT placement - if found; its list of nodes is valid until the next call
 */
extern cop_place_status_t cop_place(cop_placer_t *placer,
				    const cop_offer_t *offer,
				    const cop_place_request_t *request,
				    cop_placement_t *placement);

#endif
