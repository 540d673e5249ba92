/*
 * place.c - choose a job's nodes
 *
 * Each network is searched alone. The number and weights of the nodes come
 * first, from fill.c, or from relax.c if they break the bound on leaves. Then
 * cover.c finds the tightest leaves that offer the same.
 */
#include "src/common/place/place.h"

#include <stdlib.h>

#include "src/common/place/relax.h"
#include "src/common/util/memory.h"

/* The budget of one call. A step takes a nanosecond or two. */
#define STEPS_AT_LEAST 48000
#define STEPS_PER_NODE 16

typedef struct {
	uint32_t *nodes; /* the required ones, then by rising weight */
	size_t count;
	cop_rank_t rank;
} answer_t;

struct cop_placer {
	const cop_fabric_t *fabric;
	cop_budget_t budget;
	cop_network_t network;
	cop_fill_t *fill;
	cop_cover_t *cover;
	cop_relax_t *relax;

	bool found;
	answer_t best;
	answer_t trial;
};

extern cop_placer_t *cop_placer_create(const cop_fabric_t *fabric)
{
	cop_placer_t *placer = cop_calloc(1, sizeof(*placer));
	cop_budget_t *budget = &placer->budget;

	placer->fabric = fabric;
	cop_network_init(&placer->network, fabric);
	placer->fill = cop_fill_create(fabric->node_count, budget);
	placer->cover = cop_cover_create(fabric, placer->fill, budget);
	placer->relax =
		cop_relax_create(&placer->network, placer->cover, budget);
	placer->best.nodes = cop_calloc(fabric->node_count, sizeof(uint32_t));
	placer->trial.nodes = cop_calloc(fabric->node_count, sizeof(uint32_t));
	return placer;
}

extern void cop_placer_destroy(cop_placer_t *placer)
{
	if (!placer)
		return;
	cop_relax_destroy(placer->relax);
	cop_cover_destroy(placer->cover);
	cop_fill_destroy(placer->fill);
	cop_network_fini(&placer->network);
	free(placer->best.nodes);
	free(placer->trial.nodes);
	free(placer);
}

/* RET the weight at a position; past the end, that of the heaviest node */
static uint64_t _weight_at(const cop_network_t *network, const answer_t *answer,
			   size_t position)
{
	if (answer->count == network->request->required.count)
		return 0;
	position = COP_MIN(position, answer->count - 1);
	return network->offer->weight[answer->nodes[position]];
}

static int _compare_weights(const cop_network_t *network, const answer_t *a,
			    const answer_t *b)
{
	size_t end = COP_MAX(a->count, b->count);
	int order = cop_order(_weight_at(network, a, end),
			      _weight_at(network, b, end));

	for (size_t i = network->request->required.count; !order && (i < end);
	     i++)
		order = cop_order(_weight_at(network, a, i),
				  _weight_at(network, b, i));
	return order;
}

static int _compare_answers(const cop_network_t *network, const answer_t *a,
			    const answer_t *b)
{
	size_t want = network->request->want_nodes;
	int order = 0;

	if (!network->fewest_of_range)
		order = cop_order(COP_MIN(b->count, want),
				  COP_MIN(a->count, want));
	if (!order)
		order = _compare_weights(network, a, b);
	if (!order && network->fewest_of_range)
		order = cop_order(a->count, b->count);
	return order ? order : cop_rank_compare(&a->rank, &b->rank);
}

static void _append(answer_t *answer, cop_ids_t nodes)
{
	for (size_t i = 0; i < nodes.count; i++)
		answer->nodes[answer->count++] = nodes.at[i];
}

static void _keep_if_better(cop_placer_t *placer, cop_ids_t settled,
			    cop_ids_t picks, cop_rank_t rank)
{
	answer_t trial = { placer->trial.nodes, 0, rank };

	_append(&trial, settled);
	_append(&trial, picks);
	if (placer->found &&
	    (_compare_answers(&placer->network, &trial, &placer->best) >= 0))
		return;
	placer->found = true;
	placer->trial = placer->best;
	placer->best = trial;
}

/* Keeps nodes chosen with no regard to leaves, in case the budget fails us. */
static void _keep_as_last_resort(cop_placer_t *placer, cop_ids_t picks)
{
	_keep_if_better(placer, placer->network.request->required, picks,
			(cop_rank_t){ .level = UINT32_MAX });
}

static bool _cover_task(cop_placer_t *placer)
{
	const cop_network_t *network = &placer->network;
	const cop_best_t *best = cop_cover(
		placer->cover, &network->task,
		network->request->spread ? COP_COVER_SPREAD : COP_COVER_BEST);

	if (best)
		_keep_if_better(placer, network->task.settled,
				(cop_ids_t){ best->picks, best->picked },
				best->rank);
	return best;
}

static bool _cover_like(cop_placer_t *placer, cop_ids_t picks)
{
	placer->budget.ran_out |= !cop_network_match(&placer->network, picks);
	return _cover_task(placer);
}

/* RET false if the bound on leaves may be what stands in the way */
static bool _search_ideal(cop_placer_t *placer, bool bounded)
{
	cop_network_t *network = &placer->network;
	cop_ids_t picks, pool = { network->pool, network->pool_count };

	if ((network->lightest == network->heaviest) &&
	    !network->fewest_of_range) {
		cop_network_offer_up_to(network, COP_ANY_WEIGHT);
		return _cover_task(placer) || !bounded;
	}
	if (!cop_fill(placer->fill, &network->goal, pool, &picks))
		return true;
	if (!bounded)
		_keep_as_last_resort(placer, picks);
	return _cover_like(placer, picks) || !bounded;
}

static void _search_network(cop_placer_t *placer)
{
	const cop_network_t *network = &placer->network;
	bool bounded = network->request->max_leaves < network->walk.leaf_count;
	cop_ids_t picks;

	if (_search_ideal(placer, bounded) || !cop_relax(placer->relax, &picks))
		return;
	_keep_as_last_resort(placer, picks);
	_cover_like(placer, picks);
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
	const cop_fabric_t *fabric = placer->fabric;
	/* To a job that must stay on one leaf, each leaf is a network. */
	cop_ids_t roots =
		(request->max_leaves == 1) ? fabric->leaves : fabric->roots;
	bool any_network = false;

	if (!_is_possible(fabric, offer, request))
		return COP_PLACE_NO_FIT;
	placer->found = false;
	placer->budget = (cop_budget_t){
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
	placement->cut_short = placer->budget.ran_out;
	if (!placer->found)
		return any_network ? COP_PLACE_NO_FIT : COP_PLACE_NO_NETWORK;
	placement->nodes =
		(cop_ids_t){ placer->best.nodes, placer->best.count };
	return COP_PLACE_FOUND;
}
