/* one_leaf.h - the short way for a job that fits on one leaf */
#ifndef COP_ONE_LEAF_H
#define COP_ONE_LEAF_H

#include "src/common/place/place.h"
#include "src/common/place/workspace.h"

typedef struct {
	const cop_fabric_t *fabric;
	uint32_t *leaf_of; /* by node; switch_count for a node on no leaf */
	uint32_t *counts; /* by switch, and one more */
	uint32_t *picks;
} cop_one_leaf_t;

extern void cop_one_leaf_init(cop_one_leaf_t *search, cop_workspace_t *work);

/*
 * Looks only at the offer's list of nodes, and gives what the full search
 * would. RET false, if the job is not of that kind or there is no such list
 */
extern bool cop_one_leaf_place(cop_one_leaf_t *search, const cop_offer_t *offer,
			       const cop_place_request_t *request,
			       cop_ids_t *nodes);

#endif
