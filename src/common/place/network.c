/*
 * network.c - the nodes on offer below one root, as problems for the search
 *
 * A tier is all the nodes of one weight.
 */
#include "src/common/place/network.h"

#include <string.h>

extern void cop_network_init(cop_network_t *network, cop_workspace_t *work)
{
	size_t count = work->fabric->node_count;

	/* Lists are written one past their end, to avoid a branch per node. */
	*network = (cop_network_t){
		.fabric = work->fabric,
		.offered =
			cop_workspace_alloc(work, count + 1, sizeof(uint32_t)),
		.role = cop_workspace_alloc(work, count, sizeof(uint8_t)),
		.free = cop_workspace_alloc(work, count + 1, sizeof(uint32_t)),
		.fixed = cop_workspace_alloc(work, count, sizeof(uint32_t)),
		.bonus = cop_workspace_alloc(work, count, sizeof(uint64_t)),
	};
	cop_subtree_init(&network->subtree, work);
	network->lighter = cop_workspace_list(work, count);
}

static bool _reaches(const cop_network_t *network, uint32_t node)
{
	cop_ids_t leaves = network->fabric->node_leaves[node];

	for (size_t i = 0; i < leaves.count; i++)
		if (network->subtree.reached[leaves.at[i]])
			return true;
	return false;
}

/* Marks the required nodes as fixed, and all other nodes as excluded. */
static void _clear_roles(cop_network_t *network)
{
	cop_ids_t required = network->request->required;
	size_t node_count = network->fabric->node_count;
	uint8_t *role = network->role;

	if (network->offered_count > (node_count / 64))
		memset(role, COP_NODE_EXCLUDED, node_count);
	else
		for (size_t i = 0; i < network->offered_count; i++)
			role[network->offered[i]] = COP_NODE_EXCLUDED;
	for (size_t i = 0; i < network->problem.fixed.count; i++)
		role[network->fixed[i]] = COP_NODE_EXCLUDED;
	for (size_t i = 0; i < required.count; i++) {
		network->fixed[i] = required.at[i];
		role[required.at[i]] = COP_NODE_FIXED;
	}
	network->problem.fixed = (cop_ids_t){ network->fixed, required.count };
}

static void _list_offered(cop_network_t *network)
{
	const uint64_t *cpus = network->offer->amount[COP_PLACE_CPUS];
	uint32_t *offered = network->offered;
	uint8_t *role = network->role;
	size_t count = 0;

	for (size_t l = 0; l < network->subtree.leaf_count; l++) {
		cop_ids_t nodes =
			network->fabric->switches[network->subtree.leaves[l]]
				.nodes;

		for (size_t i = 0; i < nodes.count; i++) {
			uint32_t node = nodes.at[i];
			bool joins = (cpus[node] > 0) &
				     (role[node] == COP_NODE_EXCLUDED);

			offered[count] = node;
			count += joins;
			role[node] += joins * COP_NODE_FREE;
		}
	}
	network->offered_count = count;
	network->problem.free = (cop_ids_t){ offered, count };
}

/* Finds the lightest and heaviest weight. RET the CPUs of the offered nodes */
static uint64_t _weigh_offered(cop_network_t *network)
{
	const cop_offer_t *offer = network->offer;
	uint64_t cpus = 0, lightest = UINT64_MAX, heaviest = 0;

	for (size_t i = 0; i < network->offered_count; i++) {
		uint32_t node = network->offered[i];

		cpus += offer->amount[COP_PLACE_CPUS][node];
		lightest = COP_MIN(lightest, offer->weight[node]);
		heaviest = COP_MAX(heaviest, offer->weight[node]);
	}
	network->lightest = COP_MIN(lightest, heaviest);
	network->heaviest = heaviest;
	return cpus;
}

static void _set_demand(cop_network_t *network)
{
	const cop_place_request_t *request = network->request;
	bool has_gres = (network->offer->resource_count > 1);
	uint32_t want = COP_MIN(request->want_nodes, request->max_nodes);
	cop_demand_t *demand = &network->demand;

	want = COP_MAX(want, request->min_nodes);
	network->fewest_of_range = has_gres && (want > request->min_nodes);
	network->problem.avail_in_cpus =
		!has_gres && (want < request->max_nodes);
	network->range_min =
		cop_excess(request->min_nodes, request->required.count);

	demand->offer = network->offer;
	demand->min_nodes = has_gres ? request->min_nodes : want;
	demand->max_nodes = request->max_nodes;
	memcpy(demand->need, request->need, sizeof(demand->need));
	for (size_t i = 0; i < request->required.count; i++)
		cop_demand_take(demand, request->required.at[i]);
	demand->min_nodes = COP_MIN(demand->min_nodes, network->offered_count);
	demand->max_nodes = COP_MIN(demand->max_nodes, network->offered_count);
}

extern bool cop_network_load(cop_network_t *network, uint32_t root,
			     const cop_offer_t *offer,
			     const cop_place_request_t *request)
{
	network->offer = offer;
	network->request = request;
	cop_subtree_load(&network->subtree, root);
	for (size_t i = 0; i < request->required.count; i++)
		if (!_reaches(network, request->required.at[i]))
			return false;
	_clear_roles(network);
	_list_offered(network);
	_set_demand(network);
	return (network->offered_count >= network->range_min) &&
	       (_weigh_offered(network) >=
		network->demand.need[COP_PLACE_CPUS]);
}

extern void cop_network_allow_weights(cop_network_t *network, uint64_t heaviest)
{
	const cop_subtree_t *subtree = &network->subtree;
	cop_problem_t *problem = &network->problem;
	const uint64_t *weight = network->offer->weight;
	cop_ids_t offered = { network->offered, network->offered_count };
	uint32_t *nodes = network->free;
	uint8_t *role = network->role;
	size_t count = 0;

	problem->demand = network->demand;
	problem->switches =
		(cop_ids_t){ subtree->switches, subtree->switch_count };
	problem->leaves = (cop_ids_t){ subtree->leaves, subtree->leaf_count };
	problem->max_leaves = network->request->max_leaves;
	problem->role = network->role;
	problem->fixed.count = network->request->required.count;
	problem->bonus = network->bonus;
	problem->min_bonus = 0;
	problem->optional = network->demand.min_nodes - network->range_min;
	if ((heaviest >= network->heaviest) &&
	    (problem->free.count == offered.count))
		return;
	for (size_t i = 0; i < offered.count; i++) {
		uint32_t node = offered.at[i];
		bool is_free = (weight[node] <= heaviest);

		nodes[count] = node;
		count += is_free;
		role[node] = is_free * COP_NODE_FREE;
	}
	problem->free = (cop_ids_t){ nodes, count };
}

static void _list_lighter(cop_network_t *network, uint64_t heaviest)
{
	cop_ids_t nodes = network->problem.free;

	network->lighter.count = 0;
	for (size_t i = 0; i < nodes.count; i++) {
		uint64_t weight = network->offer->weight[nodes.at[i]];

		if (weight < heaviest)
			cop_sort_add(&network->lighter, weight, nodes.at[i]);
	}
	cop_sort(&network->lighter);
}

extern bool cop_network_set_bonuses(cop_network_t *network, uint64_t heaviest)
{
	const cop_sort_list_t *lighter = &network->lighter;
	uint64_t span = 1, total = 0, unit = 1;
	size_t with_bonus = 0;

	for (size_t i = 0; i < network->problem.free.count; i++)
		network->bonus[network->problem.free.at[i]] = 0;
	_list_lighter(network, heaviest);
	while (with_bonus < lighter->count) {
		size_t end = cop_sort_run_end(lighter, with_bonus);

		if ((1 + end - with_bonus) > (COP_PLACE_MAX_AMOUNT / span))
			break;
		span *= 1 + end - with_bonus;
		with_bonus = end;
	}
	for (size_t i = with_bonus; i--;) {
		network->bonus[lighter->at[i].id] = unit;
		total += unit;
		if (i && (lighter->at[i - 1].key != lighter->at[i].key))
			unit = total + 1;
	}
	return with_bonus == lighter->count;
}

/* RET how many of the first picks make up whole tiers of network->lighter */
static size_t _count_whole_tiers(cop_network_t *network, cop_ids_t picks)
{
	const cop_sort_list_t *lighter = &network->lighter;
	size_t whole = 0;

	while (whole < lighter->count) {
		size_t end = cop_sort_run_end(lighter, whole);

		if ((end > picks.count) ||
		    (network->offer->weight[picks.at[end - 1]] !=
		     lighter->at[whole].key))
			break;
		whole = end;
	}
	return whole;
}

/* Gives the job these free nodes in any case. */
static void _fix_nodes(cop_network_t *network, const uint32_t *nodes,
		       size_t count)
{
	cop_problem_t *problem = &network->problem;
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		network->role[nodes[i]] = COP_NODE_FIXED;
		network->fixed[problem->fixed.count++] = nodes[i];
		cop_demand_take(&problem->demand, nodes[i]);
	}
	for (size_t i = 0; i < problem->free.count; i++) {
		uint32_t node = problem->free.at[i];

		network->free[left] = node;
		left += (network->role[node] == COP_NODE_FREE);
	}
	problem->free = (cop_ids_t){ network->free, left };
}

extern bool cop_network_match(cop_network_t *network, cop_ids_t picks)
{
	cop_problem_t *problem = &network->problem;
	uint64_t heaviest = network->lightest;
	size_t whole;
	bool exact;

	if (picks.count)
		heaviest = network->offer->weight[picks.at[picks.count - 1]];
	cop_network_allow_weights(network, heaviest);
	if (network->fewest_of_range)
		problem->demand.min_nodes = problem->demand.max_nodes =
			picks.count;
	if (heaviest == network->lightest)
		return true;

	_list_lighter(network, heaviest);
	whole = _count_whole_tiers(network, picks);
	_fix_nodes(network, picks.at, whole);
	if (whole == network->lighter.count)
		return true;
	exact = cop_network_set_bonuses(network, heaviest);
	for (size_t i = whole; i < picks.count; i++)
		problem->min_bonus += network->bonus[picks.at[i]];
	return exact;
}
