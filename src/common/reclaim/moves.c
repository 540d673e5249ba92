/* moves.c - steps towards room for a job, the best value first */
#include "src/common/reclaim/moves.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/alloc.h"

/* A spot as it would be with some pieces gone */
typedef struct {
	const cop_room_t *room;
	const cop_spot_t *spot;
	double free[COP_MAX_RESOURCES], offer[COP_MAX_RESOURCES];
	double wanted[COP_MAX_RESOURCES];
	int occupants;
} trial_t;

typedef struct {
	const cop_piece_t *piece;
	double cost, price;
} priced_t;

typedef struct {
	uint32_t group;
	double worth, cost;
} ranked_t;

static int _compare_moves(const void *a, const void *b)
{
	const cop_move_t *x = a, *y = b;

	if (x->price != y->price)
		return x->price < y->price ? -1 : 1;
	return (x->first > y->first) - (x->first < y->first);
}

static int _compare_priced(const void *a, const void *b)
{
	const priced_t *x = a, *y = b;

	return (x->price > y->price) - (x->price < y->price);
}

static int _compare_ranked(const void *a, const void *b)
{
	const ranked_t *x = a, *y = b;

	if (x->worth != y->worth)
		return x->worth > y->worth ? -1 : 1;
	return (x->cost > y->cost) - (x->cost < y->cost);
}

/* RET the part of what the job lacks on a node that a piece frees */
static double _use(const cop_room_t *room, const cop_piece_t *piece)
{
	double use = 1e-9;

	for (int d = 0; d < room->dimensions; d++) {
		int r = room->resource[d];
		double most = fmax(room->most[d], piece->spot->least[d]);
		double all = fmax(room->request->total.of[r],
				  most * room->request->min_nodes);

		if (piece->spot->free[d] < most)
			use = fmax(use, fmin(piece->size->of[r], most) / all);
	}
	return use;
}

static double _job_use(const cop_room_t *room, const cop_candidate_t *candidate)
{
	double use = 1e-9;

	for (uint32_t i = 0; i < candidate->piece_count; i++)
		use += _use(room, &candidate->pieces[i]);
	for (uint32_t i = 0; i < room->need_count; i++)
		if (room->needs[i] > 0)
			use = fmax(use, candidate->frees[i] / room->needs[i]);
	return fmin(use, 1);
}

static void _shift(trial_t *trial, const cop_piece_t *piece, int sign)
{
	trial->occupants -= sign;
	for (int d = 0; d < trial->room->dimensions; d++)
		trial->free[d] +=
			sign * piece->size->of[trial->room->resource[d]];
}

static bool _usable(trial_t *trial)
{
	return cop_room_offer(trial->room, trial->spot, trial->free,
			      trial->occupants, trial->offer);
}

static bool _enough(trial_t *trial)
{
	if (!_usable(trial))
		return false;
	for (int d = 0; d < trial->room->dimensions; d++)
		if (trial->offer[d] < trial->wanted[d])
			return false;
	return true;
}

/* RET how many pieces could go; wanted is an even part, if they free that */
static size_t _price_pieces(trial_t *trial, bool by_use, priced_t *priced)
{
	const cop_room_t *room = trial->room;
	const cop_request_t *request = room->request;
	size_t count = 0;

	for (const cop_piece_t *piece = trial->spot->pieces; piece;
	     piece = piece->next_on_spot) {
		const cop_candidate_t *candidate = piece->candidate;
		double cost = candidate->cost;

		if (!candidate->open || candidate->gone)
			continue;
		if (by_use)
			cost /= COP_MIN(candidate->piece_count,
					request->max_nodes);
		priced[count++] =
			(priced_t){ piece, cost, cost / _use(room, piece) };
		_shift(trial, piece, 1);
	}
	if (!_usable(trial))
		return 0;
	for (int d = 0; d < room->dimensions; d++)
		trial->wanted[d] =
			fmin(trial->offer[d],
			     ceil(request->total.of[room->resource[d]] /
				  request->max_nodes));
	return count;
}

/* From all gone, puts back the dearest pieces that can stay. */
static void _add_node_move(const cop_room_t *room, const cop_spot_t *spot,
			   bool by_use, priced_t *priced, cop_moves_t *moves)
{
	trial_t trial;
	cop_move_t move = { .group = spot->group,
			    .first = moves->members.count };
	size_t count;

	trial.room = room;
	trial.spot = spot;
	trial.occupants = spot->occupants;
	memcpy(trial.free, spot->free, room->dimensions * sizeof(double));
	count = _price_pieces(&trial, by_use, priced);
	qsort(priced, count, sizeof(*priced), _compare_priced);
	while (count--) {
		_shift(&trial, priced[count].piece, -1);
		if (_enough(&trial))
			continue;
		_shift(&trial, priced[count].piece, 1);
		cop_vec_add(&moves->members, priced[count].piece->candidate);
		move.price += priced[count].cost;
		move.count++;
	}
	if (!move.count || !_usable(&trial))
		return;
	move.worth = cop_room_worth(room, trial.offer) -
		     (spot->usable ? cop_room_worth(room, spot->offer) : 0);
	move.price = spot->required ? 0 : move.price / fmax(move.worth, 1e-9);
	moves->moves[moves->count++] = move;
}

extern void cop_moves_by_job(const cop_room_t *room, bool by_use,
			     cop_moves_t *moves)
{
	moves->moves = cop_alloc(room->candidate_count, sizeof(cop_move_t));
	for (uint32_t i = 0; i < room->candidate_count; i++) {
		const cop_candidate_t *candidate = &room->candidates[i];
		cop_move_t move = { .first = moves->members.count, .count = 1 };

		if (!candidate->open || candidate->gone)
			continue;
		move.price = candidate->cost /
			     (by_use ? _job_use(room, candidate) : 1);
		if (candidate->piece_count)
			move.group = candidate->pieces->spot->group;
		cop_vec_add(&moves->members, candidate);
		moves->moves[moves->count++] = move;
	}
	qsort(moves->moves, moves->count, sizeof(cop_move_t), _compare_moves);
}

extern void cop_moves_by_node(const cop_room_t *room, bool by_use,
			      cop_moves_t *moves)
{
	size_t most = 0;
	priced_t *priced;

	for (uint32_t i = 0; i < room->spot_count; i++) {
		size_t count = 0;

		for (const cop_piece_t *piece = room->spots[i].pieces; piece;
		     piece = piece->next_on_spot)
			count++;
		most = COP_MAX(most, count);
	}
	priced = cop_alloc(most, sizeof(*priced));
	moves->moves = cop_alloc(room->spot_count, sizeof(cop_move_t));
	for (uint32_t i = 0; i < room->spot_count; i++)
		_add_node_move(room, &room->spots[i], by_use, priced, moves);
	free(priced);
	qsort(moves->moves, moves->count, sizeof(cop_move_t), _compare_moves);
}

extern uint32_t *cop_moves_rank_groups(const cop_room_t *room,
				       const cop_moves_t *moves)
{
	ranked_t *ranked = cop_alloc(room->groups, sizeof(*ranked));
	uint32_t *order = cop_alloc(room->groups, sizeof(*order));
	double part = (1 - 1e-9) / room->max_groups;

	for (uint32_t i = 0; i < room->spot_count; i++)
		if (room->spots[i].usable)
			ranked[room->spots[i].group].worth +=
				cop_room_worth(room, room->spots[i].offer);
	for (size_t i = 0; i < moves->count; i++) {
		const cop_move_t *move = &moves->moves[i];

		if (ranked[move->group].worth >= part)
			continue;
		ranked[move->group].worth += move->worth;
		ranked[move->group].cost += move->worth * move->price;
	}
	for (uint32_t group = 0; group < room->groups; group++) {
		ranked[group].group = group;
		ranked[group].worth = fmin(ranked[group].worth, part);
	}
	qsort(ranked, room->groups, sizeof(*ranked), _compare_ranked);
	for (uint32_t i = 0; i < room->groups; i++)
		order[i] = ranked[i].group;
	free(ranked);
	return order;
}

extern void cop_moves_free(cop_moves_t *moves)
{
	cop_vec_free(&moves->members, NULL);
	free(moves->moves);
}
