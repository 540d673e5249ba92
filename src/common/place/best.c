/* best.c - the best set of leaves seen so far for a task */
#include "src/common/place/best.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

#define STEPS_PER_NODE 4

extern void cop_best_init(cop_best_t *best, const cop_fabric_t *fabric,
			  cop_fill_t *fill, cop_budget_t *budget)
{
	size_t links = 0;

	for (size_t node = 0; node < fabric->node_count; node++)
		links += fabric->homes[node].count;
	*best = (cop_best_t){
		.fabric = fabric,
		.fill = fill,
		.budget = budget,
		.picks = cop_calloc(fabric->node_count, sizeof(uint32_t)),
		.nodes = cop_calloc(fabric->node_count, sizeof(uint32_t)),
	};
	cop_sort_init(&best->leaves, fabric->switch_count);
	cop_sort_init(&best->trial, fabric->switch_count);
	cop_sort_init(&best->members, links);
}

extern void cop_best_fini(cop_best_t *best)
{
	cop_sort_fini(&best->leaves);
	cop_sort_fini(&best->trial);
	cop_sort_fini(&best->members);
	free(best->picks);
	free(best->nodes);
}

extern void cop_best_start(cop_best_t *best, const cop_task_t *task)
{
	best->task = task;
	best->found = false;
}

extern int cop_rank_compare(const cop_rank_t *a, const cop_rank_t *b)
{
	if (a->level != b->level)
		return cop_order(a->level, b->level);
	if (a->leaves != b->leaves)
		return cop_order(a->leaves, b->leaves);
	if (a->price != b->price)
		return cop_order(a->price, b->price);
	if (a->room != b->room)
		return cop_order(a->room, b->room);
	return cop_order(a->hole, b->hole);
}

extern uint32_t cop_best_leaf_limit(const cop_best_t *best)
{
	return best->found ? best->rank.leaves : best->task->max_leaves;
}

static void _load_trial(cop_best_t *best, cop_ids_t leaves)
{
	best->trial.count = 0;
	for (size_t i = 0; i < leaves.count; i++)
		cop_sort_add(&best->trial,
			     best->fabric->switches[leaves.at[i]].order,
			     leaves.at[i]);
	cop_sort(&best->trial);
}

static bool _trial_comes_first(const cop_best_t *best)
{
	for (size_t i = 0; i < best->trial.count; i++)
		if (best->trial.at[i].key != best->leaves.at[i].key)
			return best->trial.at[i].key < best->leaves.at[i].key;
	return false;
}

static void _list_members(cop_best_t *best)
{
	cop_sort_list_t members = best->members;
	const uint8_t *role = best->task->role;

	members.count = 0;
	for (size_t l = 0; l < best->trial.count; l++) {
		cop_ids_t nodes =
			best->fabric->switches[best->trial.at[l].id].nodes;

		for (size_t i = 0; i < nodes.count; i++) {
			cop_sort_add(&members, nodes.at[i], nodes.at[i]);
			members.count -= (role[nodes.at[i]] == COP_ROLE_OUT);
		}
	}
	cop_sort(&members);
	best->members = members;
}

/* RET false if the trial's leaves miss a settled node */
static bool _list_free_nodes(cop_best_t *best, cop_ids_t *nodes)
{
	const cop_sort_list_t *members = &best->members;
	size_t settled = 0;

	_list_members(best);
	*nodes = (cop_ids_t){ best->nodes, 0 };
	for (size_t i = 0; i < members->count; i++) {
		uint32_t node = members->at[i].id;

		if (i && (node == members->at[i - 1].id))
			continue;
		if (best->task->role[node] == COP_ROLE_SETTLED)
			settled++;
		else
			best->nodes[nodes->count++] = node;
	}
	return settled == best->task->settled.count;
}

static bool _fill_trial(cop_best_t *best, cop_ids_t *picks)
{
	const cop_task_t *task = best->task;
	uint64_t lightness = 0;
	cop_ids_t nodes;
	bool covers = _list_free_nodes(best, &nodes);

	best->budget->left -= (int64_t) (STEPS_PER_NODE * best->members.count);
	if (!covers || !cop_fill(best->fill, &task->goal, nodes, picks))
		return false;
	for (size_t i = 0; task->need_lightness && (i < picks->count); i++)
		lightness += task->lightness[picks->at[i]];
	return lightness >= task->need_lightness;
}

static void _keep(cop_best_t *best, const cop_rank_t *rank, cop_ids_t picks)
{
	best->found = true;
	best->rank = *rank;
	best->picked = picks.count;
	memcpy(best->picks, picks.at, picks.count * sizeof(uint32_t));
}

extern bool cop_best_fits(cop_best_t *best, cop_ids_t leaves)
{
	cop_ids_t picks;

	_load_trial(best, leaves);
	return _fill_trial(best, &picks);
}

extern cop_verdict_t cop_best_offer(cop_best_t *best, const cop_rank_t *rank,
				    cop_ids_t leaves)
{
	int order = best->found ? cop_rank_compare(rank, &best->rank) : -1;
	cop_sort_list_t former = best->leaves;
	cop_ids_t picks;

	if ((order > 0) || (rank->leaves > best->task->max_leaves))
		return COP_NO_BETTER;
	_load_trial(best, leaves);
	if (!order && !_trial_comes_first(best))
		return COP_NO_BETTER;
	if (!_fill_trial(best, &picks))
		return COP_UNFIT;
	_keep(best, rank, picks);
	best->leaves = best->trial;
	best->trial = former;
	return COP_TAKEN;
}

extern bool cop_best_take_nodes(cop_best_t *best, const cop_rank_t *rank,
				cop_ids_t nodes)
{
	cop_ids_t picks;

	if (!cop_fill(best->fill, &best->task->goal, nodes, &picks))
		return false;
	_keep(best, rank, picks);
	return true;
}
