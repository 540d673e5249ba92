/* network.h - the nodes on offer below one root, and the tasks made of them */
#ifndef COP_NETWORK_H
#define COP_NETWORK_H

#include "src/common/place/table.h"
#include "src/common/place/walk.h"
#include "src/common/util/sort.h"

#define COP_ANY_WEIGHT UINT64_MAX

typedef struct {
	const cop_fabric_t *fabric;
	const cop_offer_t *offer;
	const cop_place_request_t *request;
	cop_walk_t walk;

	uint32_t *pool; /* on offer and not required */
	size_t pool_count;
	uint64_t lightest; /* of the pool's weights */
	uint64_t heaviest;
	cop_goal_t goal; /* less required nodes; least is the most wanted */
	uint32_t min_nodes; /* the least that goal.least may be lowered to */
	bool fewest_of_range; /* the job wants the low end of its range */

	cop_task_t task;
	uint8_t *role;
	uint32_t *free;
	uint32_t *settled;
	uint64_t *lightness;
	cop_sort_list_t lighter; /* free nodes below the heaviest weight */
} cop_network_t;

extern void cop_network_init(cop_network_t *network,
			     const cop_fabric_t *fabric);

extern void cop_network_fini(cop_network_t *network);

/*
 * Keeps the pointers to offer and request.
 * RET false if root lacks a required node, or enough nodes or CPUs
 */
extern bool cop_network_load(cop_network_t *network, uint32_t root,
			     const cop_offer_t *offer,
			     const cop_place_request_t *request);

/* Makes the task one of meeting the goal from the pool, up to a weight. */
extern void cop_network_offer_up_to(cop_network_t *network, uint64_t heaviest);

/*
 * Gives the free nodes below a weight a lightness, such that one node counts
 * for more than all heavier ones. RET false if some tiers had to go without
 */
extern bool cop_network_grade(cop_network_t *network, uint64_t heaviest);

/*
 * Makes the task one of matching picks in weight and number, on any leaves.
 * IN picks - from the pool, by rising weight
 * RET as cop_network_grade()
 */
extern bool cop_network_match(cop_network_t *network, cop_ids_t picks);

#endif
