/* network.c - the nodes on offer below one root, and the tasks made of them */
#include "src/common/place/network.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

extern void cop_network_init(cop_network_t *network, const cop_fabric_t *fabric)
{
	size_t count = fabric->node_count;

	/* Lists are written one past their end, to spare a branch a node. */
	*network = (cop_network_t){
		.fabric = fabric,
		.pool = cop_calloc(count + 1, sizeof(uint32_t)),
		.role = cop_calloc(count, sizeof(uint8_t)),
		.free = cop_calloc(count + 1, sizeof(uint32_t)),
		.settled = cop_calloc(count, sizeof(uint32_t)),
		.lightness = cop_calloc(count, sizeof(uint64_t)),
	};
	cop_walk_init(&network->walk, fabric);
	cop_sort_init(&network->lighter, count);
}

extern void cop_network_fini(cop_network_t *network)
{
	cop_walk_fini(&network->walk);
	cop_sort_fini(&network->lighter);
	free(network->pool);
	free(network->role);
	free(network->free);
	free(network->settled);
	free(network->lightness);
}

static bool _reaches(const cop_network_t *network, uint32_t node)
{
	cop_ids_t homes = network->fabric->homes[node];

	for (size_t i = 0; i < homes.count; i++)
		if (network->walk.reached[homes.at[i]])
			return true;
	return false;
}

/* Leaves every node out, but for the required ones. */
static void _clear_roles(cop_network_t *network)
{
	cop_ids_t required = network->request->required;
	size_t node_count = network->fabric->node_count;
	uint8_t *role = network->role;

	if (network->pool_count > (node_count / 64))
		memset(role, COP_ROLE_OUT, node_count);
	else
		for (size_t i = 0; i < network->pool_count; i++)
			role[network->pool[i]] = COP_ROLE_OUT;
	for (size_t i = 0; i < network->task.settled.count; i++)
		role[network->settled[i]] = COP_ROLE_OUT;
	for (size_t i = 0; i < required.count; i++) {
		network->settled[i] = required.at[i];
		role[required.at[i]] = COP_ROLE_SETTLED;
	}
	network->task.settled = (cop_ids_t){ network->settled, required.count };
}

static void _gather_pool(cop_network_t *network)
{
	const uint64_t *cpus = network->offer->amount[COP_PLACE_CPUS];
	uint32_t *pool = network->pool;
	uint8_t *role = network->role;
	size_t count = 0;

	for (size_t l = 0; l < network->walk.leaf_count; l++) {
		cop_ids_t nodes =
			network->fabric->switches[network->walk.leaves[l]]
				.nodes;

		for (size_t i = 0; i < nodes.count; i++) {
			uint32_t node = nodes.at[i];
			bool joins =
				(cpus[node] > 0) & (role[node] == COP_ROLE_OUT);

			pool[count] = node;
			count += joins;
			role[node] += joins * COP_ROLE_FREE;
		}
	}
	network->pool_count = count;
	network->task.free = (cop_ids_t){ pool, count };
}

/* RET the pool's CPUs */
static uint64_t _weigh_pool(cop_network_t *network)
{
	const cop_offer_t *offer = network->offer;
	uint64_t cpus = 0, lightest = UINT64_MAX, heaviest = 0;

	for (size_t i = 0; i < network->pool_count; i++) {
		uint32_t node = network->pool[i];

		cpus += offer->amount[COP_PLACE_CPUS][node];
		lightest = COP_MIN(lightest, offer->weight[node]);
		heaviest = COP_MAX(heaviest, offer->weight[node]);
	}
	network->lightest = COP_MIN(lightest, heaviest);
	network->heaviest = heaviest;
	return cpus;
}

static void _set_goal(cop_network_t *network)
{
	const cop_place_request_t *request = network->request;
	bool has_gres = (network->offer->resource_count > 1);
	uint32_t want = COP_MIN(request->want_nodes, request->max_nodes);
	cop_goal_t *goal = &network->goal;

	want = COP_MAX(want, request->min_nodes);
	network->fewest_of_range = has_gres && (want > request->min_nodes);
	network->task.room_in_cpus = !has_gres && (want < request->max_nodes);
	network->min_nodes =
		cop_less(request->min_nodes, request->required.count);

	goal->offer = network->offer;
	goal->least = has_gres ? request->min_nodes : want;
	goal->most = request->max_nodes;
	memcpy(goal->need, request->need, sizeof(goal->need));
	for (size_t i = 0; i < request->required.count; i++)
		cop_goal_take(goal, request->required.at[i]);
	goal->least = COP_MIN(goal->least, network->pool_count);
	goal->most = COP_MIN(goal->most, network->pool_count);
}

extern bool cop_network_load(cop_network_t *network, uint32_t root,
			     const cop_offer_t *offer,
			     const cop_place_request_t *request)
{
	network->offer = offer;
	network->request = request;
	cop_walk(&network->walk, root);
	for (size_t i = 0; i < request->required.count; i++)
		if (!_reaches(network, request->required.at[i]))
			return false;
	_clear_roles(network);
	_gather_pool(network);
	_set_goal(network);
	return (network->pool_count >= network->min_nodes) &&
	       (_weigh_pool(network) >= network->goal.need[COP_PLACE_CPUS]);
}

static void _free_up_to(cop_network_t *network, uint64_t heaviest)
{
	const uint64_t *weight = network->offer->weight;
	cop_ids_t pool = { network->pool, network->pool_count };
	uint32_t *nodes = network->free;
	uint8_t *role = network->role;
	size_t count = 0;

	if ((heaviest >= network->heaviest) &&
	    (network->task.free.count == pool.count))
		return;
	for (size_t i = 0; i < pool.count; i++) {
		uint32_t node = pool.at[i];
		bool is_free = (weight[node] <= heaviest);

		nodes[count] = node;
		count += is_free;
		role[node] = is_free * COP_ROLE_FREE;
	}
	network->task.free = (cop_ids_t){ network->free, count };
}

extern void cop_network_offer_up_to(cop_network_t *network, uint64_t heaviest)
{
	const cop_walk_t *walk = &network->walk;
	cop_task_t *task = &network->task;

	task->goal = network->goal;
	task->switches = (cop_ids_t){ walk->switches, walk->switch_count };
	task->leaves = (cop_ids_t){ walk->leaves, walk->leaf_count };
	task->max_leaves = network->request->max_leaves;
	task->role = network->role;
	task->settled.count = network->request->required.count;
	task->lightness = network->lightness;
	task->need_lightness = 0;
	task->optional = network->goal.least - network->min_nodes;
	_free_up_to(network, heaviest);
}

static void _list_lighter(cop_network_t *network, uint64_t heaviest)
{
	cop_ids_t nodes = network->task.free;

	network->lighter.count = 0;
	for (size_t i = 0; i < nodes.count; i++) {
		uint64_t weight = network->offer->weight[nodes.at[i]];

		if (weight < heaviest)
			cop_sort_add(&network->lighter, weight, nodes.at[i]);
	}
	cop_sort(&network->lighter);
}

/* A tier's lightness is one more than that of all heavier nodes together. */
extern bool cop_network_grade(cop_network_t *network, uint64_t heaviest)
{
	const cop_sort_list_t *lighter = &network->lighter;
	uint64_t span = 1, total = 0, unit = 1;
	size_t graded = 0;

	for (size_t i = 0; i < network->task.free.count; i++)
		network->lightness[network->task.free.at[i]] = 0;
	_list_lighter(network, heaviest);
	while (graded < lighter->count) {
		size_t end = cop_sort_run_end(lighter, graded);

		if ((1 + end - graded) > (COP_PLACE_MAX_AMOUNT / span))
			break;
		span *= 1 + end - graded;
		graded = end;
	}
	for (size_t i = graded; i--;) {
		network->lightness[lighter->at[i].id] = unit;
		total += unit;
		if (i && (lighter->at[i - 1].key != lighter->at[i].key))
			unit = total + 1;
	}
	return graded == lighter->count;
}

/* RET how many of the first picks make up whole tiers below the heaviest */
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

static void _settle(cop_network_t *network, const uint32_t *nodes, size_t count)
{
	cop_task_t *task = &network->task;
	size_t left = 0;

	for (size_t i = 0; i < count; i++) {
		network->role[nodes[i]] = COP_ROLE_SETTLED;
		network->settled[task->settled.count++] = nodes[i];
		cop_goal_take(&task->goal, nodes[i]);
	}
	for (size_t i = 0; i < task->free.count; i++) {
		uint32_t node = task->free.at[i];

		network->free[left] = node;
		left += (network->role[node] == COP_ROLE_FREE);
	}
	task->free = (cop_ids_t){ network->free, left };
}

extern bool cop_network_match(cop_network_t *network, cop_ids_t picks)
{
	cop_task_t *task = &network->task;
	uint64_t heaviest = network->lightest;
	size_t whole;
	bool exact;

	if (picks.count)
		heaviest = network->offer->weight[picks.at[picks.count - 1]];
	cop_network_offer_up_to(network, heaviest);
	if (network->fewest_of_range)
		task->goal.least = task->goal.most = picks.count;
	if (heaviest == network->lightest)
		return true;

	_list_lighter(network, heaviest);
	whole = _count_whole_tiers(network, picks);
	_settle(network, picks.at, whole);
	if (whole == network->lighter.count)
		return true;
	exact = cop_network_grade(network, heaviest);
	for (size_t i = whole; i < picks.count; i++)
		task->need_lightness += network->lightness[picks.at[i]];
	return exact;
}
