/*
 * place.c - choose a job's nodes
 *
 * Each network, meaning a root switch and all below it, is searched by itself.
 * pick_nodes.c first settles the number and weights of the nodes. leaf_search.c
 * then finds the best leaves that have such nodes. If that takes more leaves
 * than the job allows, leaf_limit.c settles the number and weights instead.
 * pack.c then moves a job with GPUs onto fuller nodes.
 */
#include "src/common/place/place.h"

#include <stdlib.h>

#include "src/common/place/leaf_limit.h"
#include "src/common/place/one_leaf.h"
#include "src/common/place/pack.h"

/* The budget of one call. A step takes a nanosecond or two. */
#define STEPS_AT_LEAST 48000
#define STEPS_PER_NODE 16

typedef struct {
	uint32_t *at; /* the required nodes, then the rest by rising weight */
	size_t count;
	cop_set_rank_t rank;
} ranked_nodes_t;

struct cop_placer {
	cop_workspace_t work;
	cop_network_t network;
	cop_node_picker_t *picker;
	cop_leaf_search_t *search;
	cop_leaf_limit_t *limit;
	cop_one_leaf_t one_leaf;

	bool found;
	ranked_nodes_t best;
	ranked_nodes_t trial;

	cop_packer_t *packer;
	ranked_nodes_t packed;
	uint64_t *fuller_cpus, *site_weights; /* by node */
};

extern cop_placer_t *cop_placer_create(const cop_fabric_t *fabric)
{
	cop_placer_t *placer = cop_calloc(1, sizeof(*placer));
	cop_workspace_t *work = &placer->work;

	work->fabric = fabric;
	cop_network_init(&placer->network, work);
	cop_one_leaf_init(&placer->one_leaf, work);
	placer->picker = cop_node_picker_create(work);
	placer->search = cop_leaf_search_create(work, placer->picker);
	placer->limit =
		cop_leaf_limit_create(work, &placer->network, placer->search);
	placer->best.at =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint32_t));
	placer->trial.at =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint32_t));
	placer->packer = cop_packer_create(work, placer->picker);
	placer->packed.at =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint32_t));
	placer->fuller_cpus =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint64_t));
	placer->site_weights =
		cop_workspace_alloc(work, fabric->node_count, sizeof(uint64_t));
	return placer;
}

extern void cop_placer_destroy(cop_placer_t *placer)
{
	if (!placer)
		return;
	cop_vec_free(&placer->work.blocks, free);
	free(placer);
}

/* RET the weight at a position; past the end, that of the heaviest node */
static uint64_t _weight_at(const cop_network_t *network,
			   const ranked_nodes_t *nodes, size_t position)
{
	if (nodes->count == network->request->required.count)
		return 0;
	position = COP_MIN(position, nodes->count - 1);
	return network->offer->weight[nodes->at[position]];
}

static int _compare_weights(const cop_network_t *network,
			    const ranked_nodes_t *a, const ranked_nodes_t *b)
{
	size_t end = COP_MAX(a->count, b->count);
	int order = cop_compare(_weight_at(network, a, end),
				_weight_at(network, b, end));

	for (size_t i = network->request->required.count; !order && (i < end);
	     i++)
		order = cop_compare(_weight_at(network, a, i),
				    _weight_at(network, b, i));
	return order;
}

/* RET below 0 if a is the better placement, in the order given in place.h */
static int _compare(const cop_network_t *network, const ranked_nodes_t *a,
		    const ranked_nodes_t *b)
{
	size_t want = network->request->want_nodes;
	int order = 0;

	if (!network->fewest_of_range)
		order = cop_compare(COP_MIN(b->count, want),
				    COP_MIN(a->count, want));
	if (!order)
		order = _compare_weights(network, a, b);
	if (!order && network->fewest_of_range)
		order = cop_compare(a->count, b->count);
	return order ? order : cop_set_rank_compare(&a->rank, &b->rank);
}

static void _keep_if_better(cop_placer_t *placer, cop_ids_t fixed,
			    cop_ids_t picks, cop_set_rank_t rank)
{
	ranked_nodes_t trial = { placer->trial.at, 0, rank };

	for (size_t i = 0; i < fixed.count; i++)
		trial.at[trial.count++] = fixed.at[i];
	for (size_t i = 0; i < picks.count; i++)
		trial.at[trial.count++] = picks.at[i];
	if (placer->found &&
	    (_compare(&placer->network, &trial, &placer->best) >= 0))
		return;
	placer->found = true;
	placer->trial = placer->best;
	placer->best = trial;
}

/* Solves the network's problem. RET whether a set of leaves was found */
static bool _search_leaves(cop_placer_t *placer)
{
	const cop_network_t *network = &placer->network;
	const cop_best_set_t *best = cop_leaf_search(
		placer->search, &network->problem,
		network->request->spread ? COP_LEAVES_SPREAD : COP_LEAVES_BEST);

	if (best)
		_keep_if_better(placer, network->problem.fixed,
				(cop_ids_t){ best->picks, best->picked },
				best->rank);
	return best;
}

/*
 * Finds the best leaves that have nodes like the picks in weights and number.
 * IN valid - the picks are within max_leaves, so they serve as a last resort if
 * the budget runs out
 * RET whether a set of leaves was found
 */
static bool _search_like(cop_placer_t *placer, cop_ids_t picks, bool valid)
{
	cop_network_t *network = &placer->network;

	if (valid)
		_keep_if_better(placer, network->request->required, picks,
				(cop_set_rank_t){ .level = UINT32_MAX });
	placer->work.budget.ran_out |= !cop_network_match(network, picks);
	return _search_leaves(placer);
}

static void _search_network(cop_placer_t *placer)
{
	cop_network_t *network = &placer->network;
	bool bounded =
		network->request->max_leaves < network->subtree.leaf_count;
	cop_ids_t picks, offered = { network->offered, network->offered_count };
	bool found;

	if ((network->lightest == network->heaviest) &&
	    !network->fewest_of_range) {
		/* All nodes weigh the same, so there is nothing to settle. */
		cop_network_allow_weights(network, COP_ANY_WEIGHT);
		found = _search_leaves(placer);
	} else if (cop_pick_nodes(placer->picker, &network->demand, offered,
				  &picks)) {
		found = _search_like(placer, picks, !bounded);
	} else {
		return;
	}
	if (!found && bounded && cop_leaf_limit_search(placer->limit, &picks))
		_search_like(placer, picks, true);
}

static bool _is_possible(const cop_fabric_t *fabric, const cop_offer_t *offer,
			 const cop_place_request_t *request)
{
	for (size_t i = 0; i < request->required.count; i++) {
		uint32_t node = request->required.at[i];

		if ((node >= fabric->node_count) ||
		    !offer->amount[COP_PLACE_CPUS][node])
			return false;
	}
	return request->max_leaves &&
	       (request->min_nodes <= request->max_nodes) &&
	       (request->required.count <= request->max_nodes);
}

static void _renew_budget(cop_placer_t *placer)
{
	size_t nodes = placer->work.fabric->node_count;

	placer->work.budget.left =
		(int64_t) (STEPS_AT_LEAST + (STEPS_PER_NODE * nodes));
}

/* Sets placer->best, if there is a placement. */
static cop_place_status_t _search(cop_placer_t *placer,
				  const cop_offer_t *offer,
				  const cop_place_request_t *request)
{
	const cop_fabric_t *fabric = placer->work.fabric;
	/* To a job that must stay on one leaf, each leaf is a network. */
	cop_ids_t roots =
		(request->max_leaves == 1) ? fabric->leaves : fabric->roots;
	bool any_network = false;
	cop_ids_t picks;

	placer->found = false;
	if (cop_one_leaf_place(&placer->one_leaf, offer, request, &picks)) {
		_keep_if_better(placer, request->required, picks,
				(cop_set_rank_t){ .leaf_count = 1 });
		return COP_PLACE_FOUND;
	}
	for (size_t i = 0; i < roots.count; i++) {
		if (!cop_network_load(&placer->network, roots.at[i], offer,
				      request))
			continue;
		any_network = true;
		_search_network(placer);
	}
	if (!placer->found)
		return any_network ? COP_PLACE_NO_FIT : COP_PLACE_NO_NETWORK;
	return COP_PLACE_FOUND;
}

/* RET the nodes after the first few */
static cop_ids_t _after(const ranked_nodes_t *nodes, size_t first)
{
	return (cop_ids_t){ nodes->at + first, nodes->count - first };
}

static bool _spans_no_more(cop_set_rank_t a, cop_set_rank_t b)
{
	a.avail = a.top_avail = b.avail = b.top_avail = 0;
	return cop_set_rank_compare(&a, &b) <= 0;
}

/*
 * Searches again, among the nodes that have at most so many GPUs free.
 * RET whether that has found nodes as good as placer->packed, and kept them
 */
static bool _try_fuller(cop_placer_t *placer, const cop_offer_t *offer,
			const cop_place_request_t *request, uint32_t gpus)
{
	const uint64_t *cpus = offer->amount[COP_PLACE_CPUS];
	size_t fixed = request->required.count;
	ranked_nodes_t before = placer->packed;
	cop_place_request_t as_many = *request;
	cop_offer_t fuller = *offer;

	for (size_t node = 0; node < placer->work.fabric->node_count; node++) {
		placer->fuller_cpus[node] =
			(offer->free_gpus[node] <= gpus) ? cpus[node] : 0;
		placer->site_weights[node] =
			offer->weight[node] >> COP_PLACE_WEIGHT_SHIFT;
	}
	for (size_t i = 0; i < fixed; i++)
		placer->fuller_cpus[before.at[i]] = cpus[before.at[i]];
	fuller.amount[COP_PLACE_CPUS] = placer->fuller_cpus;
	fuller.weight = placer->site_weights;
	fuller.nodes.count = 0;
	as_many.min_nodes = as_many.want_nodes = as_many.max_nodes =
		before.count;
	if ((_search(placer, &fuller, &as_many) != COP_PLACE_FOUND) ||
	    !_spans_no_more(placer->best.rank, before.rank) ||
	    !cop_pack_is_as_light(offer, _after(&placer->best, fixed),
				  _after(&before, fixed)))
		return false;
	placer->packed = placer->best;
	placer->best = before;
	return true;
}

static uint32_t _fewest_free(const cop_placer_t *placer,
			     const cop_offer_t *offer)
{
	uint32_t fewest = UINT8_MAX;

	for (size_t node = 0; node < placer->work.fabric->node_count; node++)
		if (offer->amount[COP_PLACE_CPUS][node])
			fewest = COP_MIN(fewest, offer->free_gpus[node]);
	return fewest;
}

/* Finds by halves the leaves on which the job's emptiest node is fullest. */
static void _seek_fuller_leaves(cop_placer_t *placer, const cop_offer_t *offer,
				const cop_place_request_t *request)
{
	size_t fixed = request->required.count;
	uint32_t low = _fewest_free(placer, offer);
	uint32_t high =
		cop_pack_rank(offer, _after(&placer->packed, fixed)).emptiest;

	/* Most jobs of several leaves cannot do better, so try that first. */
	for (uint32_t gpus = high - 1; low < high; gpus = (low + high) / 2) {
		if (_try_fuller(placer, offer, request, gpus))
			high = gpus;
		else
			low = gpus + 1;
	}
}

/* RET the nodes that take the place of placer->best */
static cop_ids_t _pack(cop_placer_t *placer, const cop_offer_t *offer,
		       const cop_place_request_t *request)
{
	ranked_nodes_t found = placer->best;
	cop_ids_t nodes = _after(&found, 0), picks;

	_renew_budget(placer);
	if (!request->required.count) {
		picks = cop_pack_on_one_leaf(placer->packer, offer, request,
					     nodes);
		if (picks.count || !found.rank.level)
			return picks.count ? picks : nodes;
	}
	placer->best = placer->packed;
	placer->packed = found;
	if (found.rank.level && !request->spread)
		_seek_fuller_leaves(placer, offer, request);
	return cop_pack_within_leaves(placer->packer, offer, request,
				      _after(&placer->packed, 0));
}

extern cop_place_status_t cop_place(cop_placer_t *placer,
				    const cop_offer_t *offer,
				    const cop_place_request_t *request,
				    cop_placement_t *placement)
{
	cop_place_status_t status;

	if (!_is_possible(placer->work.fabric, offer, request))
		return COP_PLACE_NO_FIT;
	placer->work.budget.ran_out = false;
	_renew_budget(placer);
	status = _search(placer, offer, request);
	placement->cut_short = placer->work.budget.ran_out;
	if (status != COP_PLACE_FOUND)
		return status;
	placement->nodes = _after(&placer->best, 0);
	if (offer->free_gpus &&
	    (placement->nodes.count > request->required.count))
		placement->nodes = _pack(placer, offer, request);
	return COP_PLACE_FOUND;
}
