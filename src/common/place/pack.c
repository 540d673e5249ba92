/*
 * pack.c - move a placed job onto the nodes with the fewest free GPUs
 *
 * The search has settled the number of nodes and their weights. Here each node
 * gets a key of its weight, its free GPUs and its mixing, and pick_nodes.c
 * chooses by that key.
 */
#include "src/common/place/pack.h"

#define MIXING_BITS 8
#define GPU_BITS 8

struct cop_packer {
	const cop_fabric_t *fabric;
	cop_node_picker_t *picker;

	const cop_offer_t *offer;
	cop_offer_t keyed; /* the offer, with keys for weights */
	uint64_t *keys; /* by node */
	uint64_t most[COP_PLACE_RESOURCES]; /* that a node on offer has */

	bool *pinned; /* by node: the job keeps it */
	uint32_t *candidates;
	cop_sort_list_t movable; /* the job's other nodes, by leaf */
	cop_sort_list_t by_weight;
	uint32_t *group, *result;
};

/* Which of a leaf's nodes could take the place of some that the job has */
typedef struct {
	cop_demand_t demand; /* of exactly max_nodes */
	uint64_t least[COP_PLACE_RESOURCES]; /* of each of them */
	uint64_t heaviest;
	uint32_t emptiest;
	bool needs_fuller; /* some node must have fewer GPUs free than that */
	bool only_own; /* none that is on another leaf too */
} vacancy_t;

extern cop_packer_t *cop_packer_create(cop_workspace_t *work,
				       cop_node_picker_t *picker)
{
	size_t count = work->fabric->node_count;
	cop_packer_t *packer = cop_workspace_alloc(work, 1, sizeof(*packer));

	*packer = (cop_packer_t){
		.fabric = work->fabric,
		.picker = picker,
		.keys = cop_workspace_alloc(work, count, sizeof(uint64_t)),
		.pinned = cop_workspace_alloc(work, count, sizeof(bool)),
		.candidates =
			cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.movable = cop_workspace_list(work, count),
		.by_weight = cop_workspace_list(work, count),
		.group = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.result = cop_workspace_alloc(work, count, sizeof(uint32_t)),
	};
	return packer;
}

static uint64_t _site_weight(const cop_offer_t *offer, uint32_t node)
{
	return offer->weight[node] >> COP_PLACE_WEIGHT_SHIFT;
}

static uint8_t _mixing(const cop_offer_t *offer, uint32_t node)
{
	const cop_company_t *company = &offer->company;

	return company->mixing ? company->mixing(company->arg, node) : 0;
}

/* RET the node's key, but for its mixing, which takes longer to find */
static uint64_t _least_key(const cop_offer_t *offer, uint32_t node)
{
	return ((_site_weight(offer, node) << GPU_BITS) |
		offer->free_gpus[node])
	       << MIXING_BITS;
}

extern cop_pack_rank_t cop_pack_rank(const cop_offer_t *offer, cop_ids_t nodes)
{
	cop_pack_rank_t rank = { 0 };

	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t gpus = offer->free_gpus[nodes.at[i]];

		rank.emptiest = COP_MAX(rank.emptiest, gpus);
		rank.free_gpus += gpus;
		rank.mixing += _mixing(offer, nodes.at[i]);
	}
	return rank;
}

extern int cop_pack_rank_compare(cop_pack_rank_t a, cop_pack_rank_t b)
{
	if (a.emptiest != b.emptiest)
		return cop_compare(a.emptiest, b.emptiest);
	if (a.free_gpus != b.free_gpus)
		return cop_compare(a.free_gpus, b.free_gpus);
	return cop_compare(a.mixing, b.mixing);
}

extern bool cop_pack_is_as_light(const cop_offer_t *offer, cop_ids_t a,
				 cop_ids_t b)
{
	for (size_t i = 0; i < a.count; i++)
		if (_site_weight(offer, a.at[i]) > _site_weight(offer, b.at[i]))
			return false;
	return true;
}

static void _load(cop_packer_t *packer, const cop_offer_t *offer)
{
	cop_ids_t listed = offer->nodes;
	size_t count = listed.count ? listed.count : packer->fabric->node_count;

	packer->offer = offer;
	packer->keyed = *offer;
	packer->keyed.weight = packer->keys;
	for (size_t r = 0; r < offer->resource_count; r++) {
		const uint64_t *amount = offer->amount[r];
		uint64_t most = 0;

		for (size_t i = 0; i < count; i++)
			most = COP_MAX(most,
				       amount[listed.count ? listed.at[i] : i]);
		packer->most[r] = most;
	}
}

/* IN nodes - by rising weight. RET the vacancy that they would leave */
static vacancy_t _vacate(const cop_packer_t *packer, const uint64_t *need,
			 cop_ids_t nodes)
{
	const cop_offer_t *offer = packer->offer;
	vacancy_t vacancy = {
		.demand = { .offer = &packer->keyed,
			    .min_nodes = nodes.count,
			    .max_nodes = nodes.count },
		.heaviest = _site_weight(offer, nodes.at[nodes.count - 1]),
		.emptiest = UINT8_MAX,
	};

	for (size_t r = 0; r < offer->resource_count; r++) {
		vacancy.demand.need[r] = need[r];
		vacancy.least[r] = cop_excess(need[r], (nodes.count - 1) *
							       packer->most[r]);
	}
	return vacancy;
}

static bool _could_fill(const cop_packer_t *packer, const vacancy_t *vacancy,
			uint32_t node)
{
	const cop_offer_t *offer = packer->offer;

	if (offer->free_gpus[node] > vacancy->emptiest ||
	    _site_weight(offer, node) > vacancy->heaviest ||
	    packer->pinned[node] ||
	    (vacancy->only_own && packer->fabric->node_leaves[node].count > 1))
		return false;
	for (size_t r = 0; r < offer->resource_count; r++)
		if (offer->amount[r][node] < vacancy->least[r])
			return false;
	return true;
}

/* For a vacancy of one node, which any candidate fills */
static cop_ids_t _pick_one(cop_packer_t *packer, size_t count)
{
	uint32_t *candidates = packer->candidates;
	uint64_t least = UINT64_MAX, best = UINT64_MAX;

	for (size_t i = 0; i < count; i++)
		least = COP_MIN(least,
				_least_key(packer->offer, candidates[i]));
	for (size_t i = 0; i < count && best > least; i++) {
		uint32_t node = candidates[i];
		uint64_t key = _least_key(packer->offer, node);

		if (key == least &&
		    (key |= _mixing(packer->offer, node)) < best) {
			best = key;
			candidates[0] = node;
		}
	}
	return (cop_ids_t){ candidates, 1 };
}

/*
 * OUT room - how many of the leaf's nodes are on offer
 * RET the best nodes of the leaf for the vacancy, by rising weight; or none
 */
static cop_ids_t _fill(cop_packer_t *packer, const vacancy_t *vacancy,
		       uint32_t leaf, uint32_t *room)
{
	const cop_offer_t *offer = packer->offer;
	cop_ids_t nodes = packer->fabric->switches[leaf].nodes, picks = { 0 };
	bool may_gain = !vacancy->needs_fuller;
	size_t count = 0;

	*room = 0;
	for (size_t i = 0; i < nodes.count; i++) {
		if (!offer->amount[COP_PLACE_CPUS][nodes.at[i]])
			continue;
		(*room)++;
		if (!_could_fill(packer, vacancy, nodes.at[i]))
			continue;
		packer->candidates[count++] = nodes.at[i];
		may_gain |= offer->free_gpus[nodes.at[i]] < vacancy->emptiest;
	}
	if (!may_gain || count < vacancy->demand.max_nodes)
		return picks;
	if (vacancy->demand.max_nodes == 1)
		return _pick_one(packer, count);
	for (size_t i = 0; i < count; i++) {
		uint32_t node = packer->candidates[i];

		packer->keys[node] =
			_least_key(offer, node) | _mixing(offer, node);
	}
	cop_pick_nodes(packer->picker, &vacancy->demand,
		       (cop_ids_t){ packer->candidates, count }, &picks);
	return picks;
}

/*
 * Of equally packed leaves, the one with the least room is taken.
 * IN like - the picks are as many as these, and no heavier
 * IN best - they are better packed than this
 */
static cop_ids_t _search_leaves(cop_packer_t *packer, const uint64_t *need,
				cop_ids_t like, cop_pack_rank_t best)
{
	cop_ids_t leaves = packer->fabric->leaves,
		  found = { packer->result, 0 };
	vacancy_t vacancy = _vacate(packer, need, like);
	uint32_t least_room = 0, room;

	for (size_t r = 0; r < packer->offer->resource_count; r++)
		if (vacancy.least[r] > packer->most[r])
			return found;
	for (size_t i = 0; i < leaves.count; i++) {
		cop_pack_rank_t rank;
		cop_ids_t picks;
		int order;

		vacancy.emptiest = best.emptiest;
		/* Nodes that are all as empty as that could at best tie. */
		vacancy.needs_fuller =
			best.free_gpus <
				(uint64_t) best.emptiest * like.count ||
			(!found.count && !best.mixing);
		picks = _fill(packer, &vacancy, leaves.at[i], &room);
		if (!picks.count ||
		    !cop_pack_is_as_light(packer->offer, picks, like))
			continue;
		rank = cop_pack_rank(packer->offer, picks);
		order = cop_pack_rank_compare(rank, best);
		if (order > 0 || (!order && room >= least_room))
			continue;
		best = rank;
		least_room = room;
		found.count = picks.count;
		memcpy(packer->result, picks.at,
		       picks.count * sizeof(*picks.at));
	}
	return found;
}

extern cop_ids_t cop_pack_on_one_leaf(cop_packer_t *packer,
				      const cop_offer_t *offer,
				      const cop_place_request_t *request,
				      cop_ids_t nodes)
{
	size_t wanted = COP_MAX(request->want_nodes, request->min_nodes);
	cop_ids_t found = { 0 };

	_load(packer, offer);
	if (wanted && wanted < nodes.count)
		found = _search_leaves(
			packer, request->need, (cop_ids_t){ nodes.at, wanted },
			(cop_pack_rank_t){ .emptiest = UINT32_MAX });
	if (found.count)
		return found;
	return _search_leaves(packer, request->need, nodes,
			      cop_pack_rank(offer, nodes));
}

/* Required nodes stay, and those whose leaf is in doubt. */
static void _pin(cop_packer_t *packer, const cop_place_request_t *request,
		 cop_ids_t nodes)
{
	packer->movable.count = packer->by_weight.count = 0;
	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t node = nodes.at[i];
		cop_ids_t leaves = packer->fabric->node_leaves[node];

		packer->pinned[node] =
			i < request->required.count || leaves.count != 1;
		if (!packer->pinned[node])
			cop_sort_add(&packer->movable, leaves.at[0], node);
		else if (i >= request->required.count)
			cop_sort_add(&packer->by_weight,
				     packer->offer->weight[node], node);
	}
	cop_sort(&packer->movable);
}

/* Adds what the nodes have to sum, or with a sign of -1 takes it away. */
static void _add_amounts(const cop_offer_t *offer, cop_ids_t nodes, int sign,
			 uint64_t *sum)
{
	for (size_t r = 0; r < offer->resource_count; r++)
		for (size_t i = 0; i < nodes.count; i++)
			sum[r] += sign * offer->amount[r][nodes.at[i]];
}

/*
 * IN group - the job's movable nodes on the leaf
 * IN/OUT held - what all of the job's nodes have
 * RET the nodes that it is to have in their place
 */
static cop_ids_t _exchange(cop_packer_t *packer,
			   const cop_place_request_t *request, uint32_t leaf,
			   cop_ids_t group, uint64_t *held)
{
	const cop_offer_t *offer = packer->offer;
	cop_pack_rank_t before = cop_pack_rank(offer, group);
	uint64_t need[COP_PLACE_RESOURCES] = { 0 };
	vacancy_t vacancy;
	cop_ids_t picks;
	uint32_t room;

	_add_amounts(offer, group, -1, held);
	for (size_t r = 0; r < offer->resource_count; r++)
		need[r] = cop_excess(request->need[r], held[r]);
	vacancy = _vacate(packer, need, group);
	vacancy.emptiest = before.emptiest;
	vacancy.only_own = packer->fabric->shares_nodes;
	picks = _fill(packer, &vacancy, leaf, &room);
	if (!picks.count || !cop_pack_is_as_light(offer, picks, group) ||
	    cop_pack_rank_compare(cop_pack_rank(offer, picks), before) >= 0)
		picks = group;
	_add_amounts(offer, picks, 1, held);
	return picks;
}

extern cop_ids_t cop_pack_within_leaves(cop_packer_t *packer,
					const cop_offer_t *offer,
					const cop_place_request_t *request,
					cop_ids_t nodes)
{
	const cop_sort_list_t *movable = &packer->movable;
	uint64_t held[COP_PLACE_RESOURCES] = { 0 };
	size_t count = 0;

	_load(packer, offer);
	_pin(packer, request, nodes);
	_add_amounts(offer, nodes, 1, held);
	for (size_t at = 0, end; at < movable->count; at = end) {
		cop_ids_t picks = { packer->group, 0 };

		end = cop_sort_run_end(movable, at);
		for (size_t i = at; i < end; i++)
			packer->group[picks.count++] = movable->at[i].id;
		picks = _exchange(packer, request, movable->at[at].key, picks,
				  held);
		for (size_t i = 0; i < picks.count; i++)
			cop_sort_add(&packer->by_weight,
				     offer->weight[picks.at[i]], picks.at[i]);
	}
	for (size_t i = 0; i < nodes.count; i++)
		packer->pinned[nodes.at[i]] = false;
	cop_sort(&packer->by_weight);
	for (; count < request->required.count; count++)
		packer->result[count] = nodes.at[count];
	for (size_t i = 0; i < packer->by_weight.count; i++)
		packer->result[count++] = packer->by_weight.at[i].id;
	return (cop_ids_t){ packer->result, count };
}
