/* moves.c - steps towards room for a job, the best value first */
#include "src/common/reclaim/moves.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/alloc.h"

#define FEW_MOVES 256 /* for these, a radix sort does not pay */
#define FEW_PIECES 16 /* nor qsort() for these */
#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)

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

static unsigned _digit(const cop_move_t *move, int shift)
{
	uint64_t bits;

	memcpy(&bits, &move->price, sizeof(bits));
	return (bits >> shift) % DIGITS;
}

/* RET false, with nothing moved, if all have the same digit there */
static bool _sort_by_digit(const cop_move_t *from, cop_move_t *to, size_t count,
			   int shift)
{
	uint32_t starts[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[_digit(&from[i], shift) + 1]++;
	if (starts[_digit(from, shift) + 1] == count)
		return false;
	for (int digit = 0; digit < DIGITS; digit++)
		starts[digit + 1] += starts[digit];
	for (size_t i = 0; i < count; i++)
		to[starts[_digit(&from[i], shift)]++] = from[i];
	return true;
}

/* No price is below 0, so prices are in the order of their bits. */
static void _sort_moves(cop_moves_t *moves)
{
	cop_move_t *other;

	if (moves->count < FEW_MOVES) {
		qsort(moves->moves, moves->count, sizeof(*other),
		      _compare_moves);
		return;
	}
	other = cop_realloc(NULL, moves->count, sizeof(*other));
	for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
		cop_move_t *sorted = other;

		if (!_sort_by_digit(moves->moves, sorted, moves->count, shift))
			continue;
		other = moves->moves;
		moves->moves = sorted;
	}
	free(other);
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

static void _sort_priced(priced_t *priced, size_t count)
{
	if (count > FEW_PIECES) {
		qsort(priced, count, sizeof(*priced), _compare_priced);
		return;
	}
	for (size_t i = 1; i < count; i++) {
		priced_t next = priced[i];
		size_t to = i;

		for (; to && priced[to - 1].price > next.price; to--)
			priced[to] = priced[to - 1];
		priced[to] = next;
	}
}

/* From all gone, puts back the dearest pieces that can stay. */
static void _add_node_move(trial_t *trial, const cop_spot_t *spot, bool by_use,
			   priced_t *priced, cop_moves_t *moves)
{
	const cop_room_t *room = trial->room;
	cop_move_t move = { .group = spot->group,
			    .first = moves->members.count };
	size_t count;

	trial->spot = spot;
	trial->occupants = spot->occupants;
	memcpy(trial->free, spot->free, room->dimensions * sizeof(double));
	count = _price_pieces(trial, by_use, priced);
	_sort_priced(priced, count);
	while (count--) {
		_shift(trial, priced[count].piece, -1);
		if (_enough(trial))
			continue;
		_shift(trial, priced[count].piece, 1);
		cop_vec_add(&moves->members, priced[count].piece->candidate);
		move.price += priced[count].cost;
		move.count++;
	}
	if (!move.count || !_usable(trial))
		return;
	move.worth = cop_room_worth(room, trial->offer) -
		     (spot->usable ? cop_room_worth(room, spot->offer) : 0);
	move.price = spot->required ? 0 : move.price / fmax(move.worth, 1e-9);
	moves->moves[moves->count++] = move;
}

static double _price(const cop_room_t *room, const cop_candidate_t *candidate,
		     cop_price_t price)
{
	if (price == COP_COST_BY_USE)
		return candidate->cost / _job_use(room, candidate);
	if (price == COP_COST)
		return candidate->cost;
	return price == COP_AGE ? candidate->age : candidate->size;
}

extern void cop_moves_by_job(const cop_room_t *room, cop_price_t price,
			     double below, cop_moves_t *moves)
{
	moves->moves = cop_alloc(room->candidate_count, sizeof(cop_move_t));
	for (uint32_t i = 0; i < room->candidate_count; i++) {
		const cop_candidate_t *candidate = &room->candidates[i];
		cop_move_t move = { .first = moves->members.count, .count = 1 };

		if (!candidate->open || candidate->gone ||
		    candidate->cost >= below)
			continue;
		move.price = _price(room, candidate, price);
		if (candidate->piece_count)
			move.group = candidate->pieces->spot->group;
		cop_vec_add(&moves->members, candidate);
		moves->moves[moves->count++] = move;
	}
	_sort_moves(moves);
}

extern void cop_moves_by_node(const cop_room_t *room, bool by_use,
			      cop_moves_t *moves)
{
	trial_t trial = { .room = room };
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
		_add_node_move(&trial, &room->spots[i], by_use, priced, moves);
	free(priced);
	_sort_moves(moves);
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
