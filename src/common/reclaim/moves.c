/* moves.c - sets of candidates that make room for a job, best value first */
#include "src/common/reclaim/moves.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"

/* A node as it would be with some holdings gone */
typedef struct {
	const cop_fit_model_t *model;
	const cop_fit_node_t *fit_node;
	double free[COP_MAX_RESOURCES], offer[COP_MAX_RESOURCES];
	double wanted[COP_MAX_RESOURCES];
	int occupants;
	cop_sort_list_t by_price; /* of the holdings that could go */
} trial_t;

typedef struct {
	const cop_holding_t *holding;
	double cost;
} priced_t;

typedef struct {
	uint32_t group;
	double worth, cost;
} ranked_t;

/* By rising price. Moves of equal price keep their order. */
static void _sort_moves(cop_moves_t *moves)
{
	cop_move_t *unsorted = moves->moves;
	cop_sort_list_t order;

	cop_sort_init(&order, moves->count);
	for (size_t i = 0; i < moves->count; i++)
		cop_sort_add(&order, cop_sort_key_of_double(unsorted[i].price),
			     i);
	cop_sort(&order);
	moves->moves = cop_realloc(NULL, moves->count, sizeof(*unsorted));
	for (size_t i = 0; i < moves->count; i++)
		moves->moves[i] = unsorted[order.at[i].id];
	cop_sort_fini(&order);
	free(unsorted);
}

static int _compare_ranked(const void *a, const void *b)
{
	const ranked_t *x = a, *y = b;

	if (x->worth != y->worth)
		return x->worth > y->worth ? -1 : 1;
	return (x->cost > y->cost) - (x->cost < y->cost);
}

/* RET the part of what the job lacks on a node that a holding frees */
static double _use(const cop_fit_model_t *model, const cop_holding_t *holding)
{
	double use = 1e-9;

	for (int d = 0; d < model->dimensions; d++) {
		int r = model->resource[d];
		double most = fmax(model->most[d], holding->fit_node->least[d]);
		double all = fmax(model->request->total.of[r],
				  most * model->request->min_nodes);

		if (holding->fit_node->free[d] < most)
			use = fmax(use, fmin(holding->tres->of[r], most) / all);
	}
	return use;
}

static double _job_use(const cop_fit_model_t *model,
		       const cop_candidate_t *candidate)
{
	double use = 1e-9;

	for (uint32_t i = 0; i < candidate->holding_count; i++)
		use += _use(model, &candidate->holdings[i]);
	for (uint32_t i = 0; i < model->need_count; i++)
		if (model->needs[i] > 0)
			use = fmax(use, candidate->frees[i] / model->needs[i]);
	return fmin(use, 1);
}

static void _shift(trial_t *trial, const cop_holding_t *holding, int sign)
{
	trial->occupants -= sign;
	for (int d = 0; d < trial->model->dimensions; d++)
		trial->free[d] +=
			sign * holding->tres->of[trial->model->resource[d]];
}

static bool _usable(trial_t *trial)
{
	return cop_fit_offer(trial->model, trial->fit_node, trial->free,
			     trial->occupants, trial->offer);
}

static bool _enough(trial_t *trial)
{
	if (!_usable(trial))
		return false;
	for (int d = 0; d < trial->model->dimensions; d++)
		if (trial->offer[d] < trial->wanted[d])
			return false;
	return true;
}

/*
 * Prices the node's holdings, and sets wanted to an even part of the job if
 * they free that much.
 * RET how many holdings could go
 */
static size_t _price_holdings(trial_t *trial, bool by_use, priced_t *priced)
{
	const cop_fit_model_t *model = trial->model;
	const cop_request_t *request = model->request;
	size_t count = 0;

	trial->by_price.count = 0;
	for (const cop_holding_t *holding = trial->fit_node->holdings; holding;
	     holding = holding->next_on_node) {
		const cop_candidate_t *candidate = holding->candidate;
		double cost = candidate->cost;

		if (!candidate->open || candidate->gone)
			continue;
		if (by_use)
			cost /= COP_MIN(candidate->holding_count,
					request->max_nodes);
		cop_sort_add(
			&trial->by_price,
			cop_sort_key_of_double(cost / _use(model, holding)),
			count);
		priced[count++] = (priced_t){ holding, cost };
		_shift(trial, holding, 1);
	}
	if (!_usable(trial))
		return 0;
	cop_sort(&trial->by_price);
	for (int d = 0; d < model->dimensions; d++)
		trial->wanted[d] =
			fmin(trial->offer[d],
			     ceil(request->total.of[model->resource[d]] /
				  request->max_nodes));
	return count;
}

/* Starts with all holdings gone, and puts back the costliest that can stay. */
static void _add_node_move(trial_t *trial, const cop_fit_node_t *fit_node,
			   bool by_use, priced_t *priced, cop_moves_t *moves)
{
	const cop_fit_model_t *model = trial->model;
	cop_move_t move = { .group = fit_node->group,
			    .first = moves->members.count };
	size_t count;

	trial->fit_node = fit_node;
	trial->occupants = fit_node->occupants;
	memcpy(trial->free, fit_node->free, model->dimensions * sizeof(double));
	count = _price_holdings(trial, by_use, priced);
	while (count--) {
		const priced_t *next = &priced[trial->by_price.at[count].id];

		_shift(trial, next->holding, -1);
		if (_enough(trial))
			continue;
		_shift(trial, next->holding, 1);
		cop_vec_add(&moves->members, next->holding->candidate);
		move.price += next->cost;
		move.count++;
	}
	if (!move.count || !_usable(trial))
		return;
	move.worth =
		cop_fit_worth(model, trial->offer) -
		(fit_node->usable ? cop_fit_worth(model, fit_node->offer) : 0);
	move.price =
		fit_node->required ? 0 : move.price / fmax(move.worth, 1e-9);
	moves->moves[moves->count++] = move;
}

static double _price(const cop_fit_model_t *model,
		     const cop_candidate_t *candidate, cop_price_t price)
{
	if (price == COP_COST_BY_USE)
		return candidate->cost / _job_use(model, candidate);
	if (price == COP_COST)
		return candidate->cost;
	return price == COP_AGE ? candidate->age : candidate->size;
}

extern void cop_moves_by_job(const cop_fit_model_t *model, cop_price_t price,
			     double below, cop_moves_t *moves)
{
	moves->moves = cop_calloc(model->candidate_count, sizeof(cop_move_t));
	for (uint32_t i = 0; i < model->candidate_count; i++) {
		const cop_candidate_t *candidate = &model->candidates[i];
		cop_move_t move = { .first = moves->members.count, .count = 1 };

		if (!candidate->open || candidate->gone ||
		    candidate->cost >= below)
			continue;
		move.price = _price(model, candidate, price);
		if (candidate->holding_count)
			move.group = candidate->holdings->fit_node->group;
		cop_vec_add(&moves->members, candidate);
		moves->moves[moves->count++] = move;
	}
	_sort_moves(moves);
}

extern void cop_moves_by_node(const cop_fit_model_t *model, bool by_use,
			      cop_moves_t *moves)
{
	trial_t trial = { .model = model };
	size_t most = 0;
	priced_t *priced;

	for (uint32_t i = 0; i < model->node_count; i++) {
		size_t count = 0;

		for (const cop_holding_t *holding = model->nodes[i].holdings;
		     holding; holding = holding->next_on_node)
			count++;
		most = COP_MAX(most, count);
	}
	priced = cop_calloc(most, sizeof(*priced));
	cop_sort_init(&trial.by_price, most);
	moves->moves = cop_calloc(model->node_count, sizeof(cop_move_t));
	for (uint32_t i = 0; i < model->node_count; i++)
		_add_node_move(&trial, &model->nodes[i], by_use, priced, moves);
	cop_sort_fini(&trial.by_price);
	free(priced);
	_sort_moves(moves);
}

extern uint32_t *cop_moves_rank_groups(const cop_fit_model_t *model,
				       const cop_moves_t *moves)
{
	ranked_t *ranked = cop_calloc(model->groups, sizeof(*ranked));
	uint32_t *order = cop_calloc(model->groups, sizeof(*order));
	double part = (1 - 1e-9) / model->max_groups;

	for (uint32_t i = 0; i < model->node_count; i++)
		if (model->nodes[i].usable)
			ranked[model->nodes[i].group].worth +=
				cop_fit_worth(model, model->nodes[i].offer);
	for (size_t i = 0; i < moves->count; i++) {
		const cop_move_t *move = &moves->moves[i];

		if (ranked[move->group].worth >= part)
			continue;
		ranked[move->group].worth += move->worth;
		ranked[move->group].cost += move->worth * move->price;
	}
	for (uint32_t group = 0; group < model->groups; group++) {
		ranked[group].group = group;
		ranked[group].worth = fmin(ranked[group].worth, part);
	}
	qsort(ranked, model->groups, sizeof(*ranked), _compare_ranked);
	for (uint32_t i = 0; i < model->groups; i++)
		order[i] = ranked[i].group;
	free(ranked);
	return order;
}

extern void cop_moves_free(cop_moves_t *moves)
{
	cop_vec_free(&moves->members, NULL);
	free(moves->moves);
}
