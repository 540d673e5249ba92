/* network.h - the nodes on offer below one root, as problems for the search */
#ifndef COP_NETWORK_H
#define COP_NETWORK_H

#include "src/common/place/leaf_table.h"
#include "src/common/place/subtree.h"

#define COP_ANY_WEIGHT UINT64_MAX

typedef struct {
	const cop_fabric_t *fabric;
	const cop_offer_t *offer;
	const cop_place_request_t *request;
	cop_subtree_t subtree;

	uint32_t *offered; /* the nodes on offer that are not required */
	size_t offered_count;
	uint64_t lightest; /* of the weights of those nodes */
	uint64_t heaviest;
	/* Beyond the required nodes. Its min_nodes is what the job prefers. */
	cop_demand_t demand;
	uint32_t range_min; /* demand.min_nodes may be lowered to this */
	bool fewest_of_range; /* the job wants the low end of its range */

	cop_problem_t problem; /* points to the next four arrays */
	uint8_t *role;
	uint32_t *free;
	uint32_t *fixed;
	uint64_t *bonus;
	cop_sort_list_t lighter; /* free nodes below the heaviest weight */
} cop_network_t;

extern void cop_network_init(cop_network_t *network, cop_workspace_t *work);

/*
 * Keeps the pointers to offer and request.
 * RET false if root lacks a required node, or enough nodes or CPUs
 */
extern bool cop_network_load(cop_network_t *network, uint32_t root,
			     const cop_offer_t *offer,
			     const cop_place_request_t *request);

/* Sets the problem: meet the demand with offered nodes up to a weight. */
extern void cop_network_allow_weights(cop_network_t *network,
				      uint64_t heaviest);

/*
 * Gives each free node below a weight a bonus that is larger than the bonuses
 * of all heavier nodes together.
 * RET false if there are too many weights, so that the heavier ones got none
 */
extern bool cop_network_set_bonuses(cop_network_t *network, uint64_t heaviest);

/*
 * Sets the problem: match the picks in weights and number, on any leaves.
 * IN picks - offered nodes, by rising weight
 * RET as cop_network_set_bonuses()
 */
extern bool cop_network_match(cop_network_t *network, cop_ids_t picks);

#endif
