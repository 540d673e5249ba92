/*
 * place.c - choose a job's nodes
 *
 * Each network, meaning a root switch and all below it, is searched by itself.
 * pick_nodes.c first settles the number and weights of the nodes. leaf_search.c
 * then finds the best leaves that have such nodes. If that takes more leaves
 * than the job allows, leaf_limit.c settles the number and weights instead.
 */
#include "src/common/place/place.h"

#include <stdlib.h>

#include "src/common/place/leaf_limit.h"
#include "src/common/place/one_leaf.h"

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

extern cop_place_status_t cop_place(cop_placer_t *placer,
				    const cop_offer_t *offer,
				    const cop_place_request_t *request,
				    cop_placement_t *placement)
{
	const cop_fabric_t *fabric = placer->work.fabric;
	/* To a job that must stay on one leaf, each leaf is a network. */
	cop_ids_t roots =
		(request->max_leaves == 1) ? fabric->leaves : fabric->roots;
	bool any_network = false;

	if (!_is_possible(fabric, offer, request))
		return COP_PLACE_NO_FIT;
	placement->cut_short = false;
	if (cop_one_leaf_place(&placer->one_leaf, offer, request,
			       &placement->nodes))
		return COP_PLACE_FOUND;
	placer->found = false;
	placer->work.budget = (cop_budget_t){
		.left = (int64_t) (STEPS_AT_LEAST +
				   (STEPS_PER_NODE * fabric->node_count))
	};
	for (size_t i = 0; i < roots.count; i++) {
		if (!cop_network_load(&placer->network, roots.at[i], offer,
				      request))
			continue;
		any_network = true;
		_search_network(placer);
	}
	placement->cut_short = placer->work.budget.ran_out;
	if (!placer->found)
		return any_network ? COP_PLACE_NO_FIT : COP_PLACE_NO_NETWORK;
	placement->nodes = (cop_ids_t){ placer->best.at, placer->best.count };
	return COP_PLACE_FOUND;
}
