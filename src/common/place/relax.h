/* relax.h - what a job gives up to stay within its bound on leaves */
#ifndef COP_RELAX_H
#define COP_RELAX_H

#include "src/common/place/cover.h"
#include "src/common/place/network.h"

typedef struct cop_relax cop_relax_t;

extern cop_relax_t *cop_relax_create(cop_network_t *network, cop_cover_t *cover,
				     cop_budget_t *budget);

extern void cop_relax_destroy(cop_relax_t *relax);

/*
 * Finds the best number and weights of nodes that the bound allows in the
 * loaded network, and lowers the network's goal to that number.
 * OUT picks - an example, by rising weight; valid until the next call
 * RET false if nothing fits within the bound
 */
extern bool cop_relax(cop_relax_t *relax, cop_ids_t *picks);

#endif
