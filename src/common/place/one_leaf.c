/* one_leaf.c - the short way for a job that fits on one leaf */
#include "src/common/place/one_leaf.h"

#include <string.h>

static bool _is_plain(const cop_fabric_t *fabric, const cop_offer_t *offer,
		      const cop_place_request_t *request)
{
	return offer->nodes.count && offer->resource_count == 1 &&
	       !fabric->shares_nodes && !request->required.count &&
	       !request->spread && request->min_nodes &&
	       request->min_nodes == request->max_nodes;
}

/*
 * Counts the nodes on offer on each leaf.
 * RET false unless they weigh the same, and any of them would do for the job
 */
static bool _count_nodes(cop_one_leaf_t *search, const cop_offer_t *offer,
			 const cop_place_request_t *request)
{
	uint64_t weight = offer->weight[offer->nodes.at[0]];
	uint64_t least = UINT64_MAX;

	memset(search->counts, 0,
	       (search->fabric->switch_count + 1) * sizeof(*search->counts));
	for (size_t i = 0; i < offer->nodes.count; i++) {
		uint32_t node = offer->nodes.at[i];

		if (offer->weight[node] != weight)
			return false;
		least = COP_MIN(least, offer->amount[COP_PLACE_CPUS][node]);
		search->counts[search->leaf_of[node]]++;
	}
	return least * request->min_nodes >= request->need[COP_PLACE_CPUS];
}

extern void cop_one_leaf_init(cop_one_leaf_t *search, cop_workspace_t *work)
{
	const cop_fabric_t *fabric = work->fabric;
	size_t size = sizeof(uint32_t);

	*search = (cop_one_leaf_t){
		.fabric = fabric,
		.leaf_of = cop_workspace_alloc(work, fabric->node_count, size),
		.counts = cop_workspace_alloc(work, fabric->switch_count + 1,
					      size),
		.picks = cop_workspace_alloc(work, fabric->node_count, size),
	};
	for (size_t node = 0; node < fabric->node_count; node++)
		search->leaf_of[node] =
			fabric->node_leaves[node].count ?
				fabric->node_leaves[node].at[0] :
				fabric->switch_count;
}

extern bool cop_one_leaf_place(cop_one_leaf_t *search, const cop_offer_t *offer,
			       const cop_place_request_t *request,
			       cop_ids_t *nodes)
{
	const cop_fabric_t *fabric = search->fabric;
	uint32_t fewest = UINT32_MAX;
	cop_ids_t best = { 0 };
	size_t picked = 0;

	if (!_is_plain(fabric, offer, request) ||
	    !_count_nodes(search, offer, request))
		return false;
	for (size_t i = 0; i < fabric->leaves.count; i++) {
		uint32_t leaf = fabric->leaves.at[i];
		uint32_t count = search->counts[leaf];

		if (count >= request->min_nodes && count < fewest) {
			fewest = count;
			best = fabric->switches[leaf].nodes;
		}
	}
	for (size_t i = 0; i < best.count && picked < request->min_nodes; i++)
		if (offer->amount[COP_PLACE_CPUS][best.at[i]])
			search->picks[picked++] = best.at[i];
	*nodes = (cop_ids_t){ search->picks, picked };
	return picked;
}
