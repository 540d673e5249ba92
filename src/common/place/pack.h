/* pack.h - move a placed job onto the nodes with the fewest free GPUs */
#ifndef COP_PACK_H
#define COP_PACK_H

#include "src/common/place/pick_nodes.h"

/* How well a set of nodes is packed. Less is better, field by field. */
typedef struct {
	uint32_t emptiest; /* the most GPUs that one of them has free */
	uint64_t free_gpus;
	uint64_t mixing;
} cop_pack_rank_t;

typedef struct cop_packer cop_packer_t;

extern cop_packer_t *cop_packer_create(cop_workspace_t *work,
				       cop_node_picker_t *picker);

extern cop_pack_rank_t cop_pack_rank(const cop_offer_t *offer, cop_ids_t nodes);

/* RET below, at or above 0 as a is better than, equal to or worse than b */
extern int cop_pack_rank_compare(cop_pack_rank_t a, cop_pack_rank_t b);

/*
 * Both lists are by rising weight, and a is no longer than b.
 * RET whether no node of a is heavier than the one at its position in b
 */
extern bool cop_pack_is_as_light(const cop_offer_t *offer, cop_ids_t a,
				 cop_ids_t b);

/*
 * Both take a placement, as in cop_placement_t, and RET one that is no heavier.
 * It is valid until the next call.
 */

/*
 * Finds the best nodes of any one leaf, and no more than the job wants if so
 * few will do. The request must have no required nodes.
 * RET no nodes, if no leaf has better ones
 */
extern cop_ids_t cop_pack_on_one_leaf(cop_packer_t *packer,
				      const cop_offer_t *offer,
				      const cop_place_request_t *request,
				      cop_ids_t nodes);

/* Exchanges nodes for better ones of the same leaf. */
extern cop_ids_t cop_pack_within_leaves(cop_packer_t *packer,
					const cop_offer_t *offer,
					const cop_place_request_t *request,
					cop_ids_t nodes);

#endif
