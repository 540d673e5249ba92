/* room.c - a fast model of whether a job would fit, as other jobs go */
#include "src/common/reclaim/room.h"

#include <stdlib.h>

#include "src/common/util/alloc.h"

/* Offers up to this size are counted by size; memory is not. */
#define MAX_COUNTED 4096

/*
 * A slow test of one sum. Its answer stands until the job has gained more than
 * it was short, or lost more than it had to spare.
 */
typedef struct {
	double fails_until, passes_until;
} memo_t;

/* One dimension, or the count of nodes */
typedef struct {
	double gained, lost; /* ever */
	memo_t nodes, groups;
} row_t;

/* Kept up to date as candidates go, so that most tests are O(1). */
struct cop_room_sums {
	uint32_t usable, required_missing;
	uint32_t segments; /* whole ones, of the usable nodes of each group */
	double offered[COP_MAX_RESOURCES];
	double largest[COP_MAX_RESOURCES]; /* offer that there has been */
	uint32_t *spots_by_offer[COP_MAX_RESOURCES]; /* or NULL */
	double *by_group; /* a row for each dimension, then one of counts */
	cop_spot_t **first_in_group;
	double *scratch;
	row_t rows[COP_MAX_RESOURCES + 1];
	int cpu, mem; /* their dimensions, or -1 */

	double *spot_numbers, *frees;
	cop_piece_t *pieces, *next_piece;
};

static void _set_dimensions(cop_room_t *room)
{
	const cop_request_t *request = room->request;
	cop_mask_t all = request->total.has | request->per_node.has |
			 (request->exclusive ? 0 : request->whole);

	room->sums->cpu = room->sums->mem = -1;
	COP_EACH_BIT (r, all & ~(COP_BIT(COP_JOBS) | COP_BIT(COP_NODE))) {
		int d = room->dimensions++;
		double each = request->per_node.of[r];

		room->resource[d] = r;
		room->most[d] =
			fmax(each, request->total.of[r] -
					   (request->min_nodes - 1) * each);
		if (r == COP_CPU)
			room->sums->cpu = d;
		if (r == COP_MEM)
			room->sums->mem = d;
	}
}

static double _total(const cop_room_t *room, int d)
{
	return room->request->total.of[room->resource[d]];
}

/* RET whether enough nodes, each with its least, may still fall short */
static bool _is_spread(const cop_room_t *room, int d)
{
	return room->most[d] > room->request->per_node.of[room->resource[d]];
}

static void _count_in_group(cop_room_t *room, double *nodes, int sign)
{
	uint32_t before = *nodes;

	*nodes += sign;
	if (room->segment)
		room->sums->segments += (uint32_t) *nodes / room->segment -
					before / room->segment;
}

static void _count(cop_room_t *room, const cop_spot_t *spot, int sign)
{
	struct cop_room_sums *sums = room->sums;
	double *group = sums->by_group ? &sums->by_group[spot->group] : NULL;

	if (!spot->usable) {
		sums->required_missing += sign * spot->required;
		return;
	}
	sums->usable += sign;
	for (int d = 0; d < room->dimensions; d++) {
		sums->offered[d] += sign * spot->offer[d];
		sums->largest[d] = COP_MAX(sums->largest[d], spot->offer[d]);
		if (sums->spots_by_offer[d])
			sums->spots_by_offer[d][(size_t) spot->offer[d]] +=
				sign;
		if (group)
			group[d * room->groups] += sign * spot->offer[d];
	}
	if (group)
		_count_in_group(room, &group[room->dimensions * room->groups],
				sign);
}

static void _appraise(cop_room_t *room, cop_spot_t *spot)
{
	spot->usable = cop_room_offer(room, spot, spot->free, spot->occupants,
				      spot->offer);
	_count(room, spot, 1);
}

static void _add(const cop_room_t *room, cop_spot_t *spot,
		 const cop_size_t *size, int sign)
{
	spot->occupants += sign;
	for (int d = 0; d < room->dimensions; d++)
		spot->free[d] -= sign * size->of[room->resource[d]];
}

/* RET the sum of the largest offers of as many nodes as it may have */
static double _best_nodes(cop_room_t *room, int d)
{
	const uint32_t *spots = room->sums->spots_by_offer[d];
	uint32_t left = room->request->max_nodes;
	double sum = 0;

	for (size_t offer = room->sums->largest[d]; offer && left; offer--) {
		uint32_t count = COP_MIN(left, spots[offer]);

		sum += (double) count * offer;
		left -= count;
	}
	room->work += (uint64_t) room->sums->largest[d] / 16;
	return sum;
}

static int _compare_falling(const void *a, const void *b)
{
	double x = *(const double *) a, y = *(const double *) b;

	return (x < y) - (x > y);
}

/* As _best_nodes(), within one group */
static double _best_in_group(cop_room_t *room, uint32_t group, int d)
{
	double *offers = room->sums->scratch, sum = 0;
	uint32_t count = 0;

	for (const cop_spot_t *spot = room->sums->first_in_group[group]; spot;
	     spot = spot->next_in_group)
		if (spot->usable)
			offers[count++] = spot->offer[d];
	qsort(offers, count, sizeof(*offers), _compare_falling);
	for (uint32_t i = 0; i < count && i < room->request->max_nodes; i++)
		sum += offers[i];
	room->work += count / 4;
	return sum;
}

/* Exact where it reaches what is wanted, and else not too low */
static double _best_group(cop_room_t *room, int d)
{
	const double *all = &room->sums->by_group[d * room->groups];
	double best = 0;

	for (uint32_t group = 0; group < room->groups && best < _total(room, d);
	     group++)
		best = fmax(best, all[group] < _total(room, d) ?
					  all[group] :
					  _best_in_group(room, group, d));
	room->work += room->groups / 16;
	return best;
}

static double _best_groups(cop_room_t *room, int row)
{
	const double *all = &room->sums->by_group[row * room->groups];
	double *some = room->sums->scratch, sum = 0;
	uint32_t count = 0;

	if (room->max_groups == 1 && row < room->dimensions)
		return _best_group(room, row);
	for (uint32_t group = 0; group < room->groups; group++)
		if (all[group] > 0)
			some[count++] = all[group];
	if (count > room->max_groups)
		qsort(some, count, sizeof(*some), _compare_falling);
	for (uint32_t i = 0; i < count && i < room->max_groups; i++)
		sum += some[i];
	room->work += room->groups / 16 + count;
	return sum;
}

static bool _suffices(cop_room_t *room, int d, bool by_group, double wanted)
{
	row_t *row = &room->sums->rows[d];
	memo_t *memo = by_group ? &row->groups : &row->nodes;
	double spare;

	if (row->gained < memo->fails_until)
		return false;
	if (row->lost < memo->passes_until)
		return true;
	spare = (by_group ? _best_groups(room, d) : _best_nodes(room, d)) -
		wanted;
	memo->fails_until = row->gained - spare;
	memo->passes_until = row->lost + spare;
	return spare >= 0;
}

static void _note_change(row_t *row, double change)
{
	if (change > 0)
		row->gained += change;
	else
		row->lost -= change;
}

extern cop_room_t *cop_room_create(const cop_request_t *request,
				   const cop_room_bounds_t *bounds)
{
	cop_room_t *room = cop_alloc(1, sizeof(*room));
	struct cop_room_sums *sums = cop_alloc(1, sizeof(*sums));

	room->request = request;
	room->sums = sums;
	_set_dimensions(room);
	room->spots = cop_alloc(bounds->spots, sizeof(*room->spots));
	room->candidates =
		cop_alloc(bounds->candidates, sizeof(*room->candidates));
	room->need_count = bounds->needs;
	room->needs = cop_alloc(bounds->needs, sizeof(double));
	sums->spot_numbers = cop_alloc(
		(size_t) bounds->spots * 3 * room->dimensions, sizeof(double));
	sums->frees = cop_alloc((size_t) bounds->candidates * bounds->needs,
				sizeof(double));
	sums->pieces = cop_alloc(bounds->pieces, sizeof(*sums->pieces));
	sums->next_piece = sums->pieces;
	if (bounds->max_groups &&
	    (bounds->max_groups < bounds->groups || request->segment)) {
		room->groups = bounds->groups;
		room->max_groups = COP_MIN(bounds->max_groups, bounds->groups);
		room->segment = request->segment;
		sums->by_group =
			cop_alloc((size_t) room->groups,
				  (room->dimensions + 1) * sizeof(double));
		sums->first_in_group = cop_alloc(room->groups, sizeof(void *));
		sums->scratch = cop_alloc(COP_MAX(room->groups, bounds->spots),
					  sizeof(double));
	}
	return room;
}

extern void cop_room_destroy(cop_room_t *room)
{
	if (!room)
		return;
	for (int d = 0; d < room->dimensions; d++)
		free(room->sums->spots_by_offer[d]);
	free(room->sums->by_group);
	free(room->sums->first_in_group);
	free(room->sums->scratch);
	free(room->sums->spot_numbers);
	free(room->sums->frees);
	free(room->sums->pieces);
	free(room->sums);
	free(room->spots);
	free(room->candidates);
	free(room->needs);
	free(room);
}

extern cop_spot_t *cop_room_add_spot(cop_room_t *room, uint32_t node,
				     const cop_size_t *capacity)
{
	size_t index = room->spot_count++, dimensions = room->dimensions;
	cop_spot_t *spot = &room->spots[index];

	spot->node = node;
	spot->free = &room->sums->spot_numbers[index * 3 * dimensions];
	spot->least = spot->free + dimensions;
	spot->offer = spot->least + dimensions;
	for (size_t d = 0; d < dimensions; d++) {
		int r = room->resource[d];

		spot->free[d] = capacity->of[r];
		spot->least[d] = room->request->per_node.of[r];
		if (room->request->whole & COP_BIT(r))
			spot->least[d] = fmax(spot->least[d], capacity->of[r]);
	}
	return spot;
}

extern void cop_room_share_cpus(const cop_room_t *room, cop_spot_t *spot)
{
	uint32_t jobs = room->request->jobs_per_cpu;

	if (room->sums->cpu >= 0 && jobs > 1)
		spot->free[room->sums->cpu] *= jobs;
}

extern cop_candidate_t *cop_room_add_candidate(cop_room_t *room, cop_job_t *job)
{
	size_t index = room->candidate_count++;
	cop_candidate_t *candidate = &room->candidates[index];

	candidate->job = job;
	candidate->pieces = room->sums->next_piece;
	candidate->frees = &room->sums->frees[index * room->need_count];
	return candidate;
}

extern void cop_room_occupy(cop_room_t *room, cop_spot_t *spot,
			    const cop_size_t *size, cop_candidate_t *candidate)
{
	cop_piece_t *piece;

	_add(room, spot, size, 1);
	if (!candidate)
		return;
	piece = room->sums->next_piece++;
	*piece = (cop_piece_t){ candidate, spot, size, spot->pieces };
	spot->pieces = piece;
	candidate->piece_count++;
}

extern void cop_room_open(cop_room_t *room)
{
	for (int d = 0; d < room->dimensions; d++)
		if (_is_spread(room, d) && room->most[d] <= MAX_COUNTED &&
		    room->request->max_nodes < room->spot_count)
			room->sums->spots_by_offer[d] = cop_alloc(
				(size_t) room->most[d] + 1, sizeof(uint32_t));
	for (uint32_t i = 0; i < room->spot_count; i++) {
		cop_spot_t *spot = &room->spots[i];

		_appraise(room, spot);
		if (!room->max_groups)
			continue;
		spot->next_in_group = room->sums->first_in_group[spot->group];
		room->sums->first_in_group[spot->group] = spot;
	}
}

extern void cop_room_set_gone(cop_room_t *room, cop_candidate_t *candidate,
			      bool gone)
{
	struct cop_room_sums *sums = room->sums;
	int sign = gone ? -1 : 1, dimensions = room->dimensions;
	double offered[COP_MAX_RESOURCES], usable = sums->usable;

	for (int d = 0; d < dimensions; d++)
		offered[d] = sums->offered[d];
	candidate->gone = gone;
	for (uint32_t i = 0; i < candidate->piece_count; i++) {
		const cop_piece_t *piece = &candidate->pieces[i];

		_count(room, piece->spot, -1);
		_add(room, piece->spot, piece->size, sign);
		_appraise(room, piece->spot);
	}
	for (int d = 0; d < dimensions; d++)
		_note_change(&sums->rows[d], sums->offered[d] - offered[d]);
	_note_change(&sums->rows[dimensions], sums->usable - usable);
	for (uint32_t i = 0; i < room->need_count; i++)
		room->needs[i] += sign * candidate->frees[i];
	room->work += 1 + candidate->piece_count;
}

extern bool cop_room_offer(const cop_room_t *room, const cop_spot_t *spot,
			   const double *free, int occupants, double *offer)
{
	const cop_request_t *request = room->request;
	int cpu = room->sums->cpu, mem = room->sums->mem;

	if (request->exclusive && occupants)
		return false;
	for (int d = 0; d < room->dimensions; d++) {
		if (spot->least[d] > 0 && free[d] < spot->least[d])
			return false;
		offer[d] = COP_MAX(COP_MIN(free[d], room->most[d]), 0);
	}
	if (cpu < 0)
		return true;
	if (mem >= 0 && request->mem_per_cpu > 0)
		offer[cpu] = fmin(offer[cpu], floor(fmax(free[mem], 0) /
						    request->mem_per_cpu));
	if (request->cpus_per_task > 1 && offer[cpu] < room->most[cpu])
		offer[cpu] -= fmod(offer[cpu], request->cpus_per_task);
	return true;
}

extern double cop_room_worth(const cop_room_t *room, const double *offer)
{
	double worth = INFINITY;

	for (int d = 0; d < room->dimensions; d++)
		if (_is_spread(room, d))
			worth = fmin(worth, offer[d] / _total(room, d));
	return isinf(worth) ? 1.0 / room->request->min_nodes : worth;
}

extern bool cop_room_nodes_fit(cop_room_t *room)
{
	const struct cop_room_sums *sums = room->sums;

	if (sums->usable < room->request->min_nodes || sums->required_missing)
		return false;
	if (room->segment &&
	    sums->segments * room->segment < room->request->min_nodes)
		return false;
	for (int d = 0; d < room->dimensions; d++)
		if (_is_spread(room, d) && sums->offered[d] < _total(room, d))
			return false;
	for (int d = 0; d < room->dimensions; d++)
		if ((sums->spots_by_offer[d] &&
		     !_suffices(room, d, false, _total(room, d))) ||
		    (room->max_groups && _is_spread(room, d) &&
		     !_suffices(room, d, true, _total(room, d))))
			return false;
	return !room->max_groups || _suffices(room, room->dimensions, true,
					      room->request->min_nodes);
}

extern bool cop_room_needs(const cop_room_t *room,
			   const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < room->need_count; i++)
		if (cop_above(room->needs[i], 0) && candidate->frees[i] > 0)
			return true;
	return false;
}

extern bool cop_room_fits(cop_room_t *room)
{
	for (uint32_t i = 0; i < room->need_count; i++)
		if (cop_above(room->needs[i], 0))
			return false;
	return cop_room_nodes_fit(room);
}
