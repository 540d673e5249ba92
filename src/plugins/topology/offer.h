/*
 * offer.h - build a cop_offer_t from what cons_tres says that each node has
 *
 * Asking Slurm exactly what a node can give is slow for a job with GRES, and
 * changes Slurm's records. So the offer starts from upper bounds, a node is
 * examined only when that matters, and the changes can be undone.
 */
#ifndef COP_TOPOLOGY_OFFER_H
#define COP_TOPOLOGY_OFFER_H

#include "src/common/place/place.h"
#include "src/plugins/compat/tree.h"

typedef struct cop_offer_builder cop_offer_builder_t;

extern cop_offer_builder_t *cop_offer_builder_create(size_t node_count);

extern void cop_offer_builder_destroy(cop_offer_builder_t *builder);

/*
 * Reads the nodes that eval offers, and keeps the pointer to eval.
 * OUT need - by resource of the offer
 * RET the offer, which the other functions keep up to date
 */
extern const cop_offer_t *cop_offer_builder_load(cop_offer_builder_t *builder,
						 topology_eval_t *eval,
						 cop_company_t company,
						 uint64_t *need);

/*
 * Replaces a node's upper bounds with what it can give, if not yet done.
 * IN nodes_left - how many more nodes the job must have
 */
extern void cop_offer_builder_examine(cop_offer_builder_t *builder,
				      uint32_t node, int nodes_left);
extern void cop_offer_builder_examine_all(cop_offer_builder_t *builder,
					  int nodes_left);

/* Records what Slurm gives the job on an examined node; 0 CPUs for nothing. */
extern void cop_offer_builder_update(cop_offer_builder_t *builder,
				     uint32_t node, uint16_t cpus);

/* Puts the offer and Slurm's records back as they were loaded. */
extern void cop_offer_builder_restore(cop_offer_builder_t *builder);

#endif
