/*
 * supply.h - what cons_tres says that each node has for a job
 *
 * Asking Slurm exactly what a node can give is slow for jobs with GRES, and
 * alters its records. So an offer starts from upper bounds, nodes are examined
 * when it matters, and the alterations can be undone.
 */
#ifndef COP_TOPOLOGY_SUPPLY_H
#define COP_TOPOLOGY_SUPPLY_H

#include "src/common/place/place.h"
#include "src/plugins/topology/stock.h"

typedef struct cop_supply cop_supply_t;

extern cop_supply_t *cop_supply_create(size_t node_count);

extern void cop_supply_destroy(cop_supply_t *supply);

/*
 * Reads the nodes that eval offers, and keeps the pointer to eval.
 * OUT need - by resource of the offer
 * RET the offer, which the other functions keep up to date
 */
extern const cop_offer_t *
cop_supply_load(cop_supply_t *supply, topology_eval_t *eval, uint64_t *need);

/* RET the nodes that were loaded; some may have no CPUs on offer */
extern cop_ids_t cop_supply_nodes(const cop_supply_t *supply);

/*
 * Replaces a node's bounds with what it can give, unless that has been done.
 * IN nodes_left - how many more the job must have
 */
extern void cop_supply_examine(cop_supply_t *supply, uint32_t node,
			       int nodes_left);

/* Notes what Slurm gives the job on an examined node: 0 CPUs for nothing. */
extern void cop_supply_note(cop_supply_t *supply, uint32_t node, uint16_t cpus);

/* Puts the offer and Slurm's records back as they were loaded. */
extern void cop_supply_restore(cop_supply_t *supply);

#endif
