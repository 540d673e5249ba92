/*
 * earliest.c - the earliest time at which a job fits
 *
 * No time can be earlier than the one at which enough nodes have the least that
 * the job needs of each, and most jobs fit then. For the others, the later ends
 * of jobs are searched by halves: room only grows as time goes by.
 */
#include "src/common/plan/search.h"

#include <stdlib.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"

/* RET when the node has the job's least, or COP_NEVER if not by until */
static time_t _ready_at(cop_planner_t *planner, uint32_t node, time_t until)
{
	const cop_node_line_t *line = &planner->timeline->nodes[node];
	const cop_room_t *least;
	time_t ready = COP_PRESENT;
	cop_room_t room = line->free;

	if (!line->kind)
		return COP_NEVER;
	least = &cop_search_fit(planner, line->kind)->least;
	for (uint32_t i = 0; !cop_room_covers(&room, least); i++) {
		if (i == line->count || (ready = line->tenants[i].end) > until)
			return COP_NEVER;
		cop_room_add(&room, &line->tenants[i].room);
	}
	return ready;
}

/*
 * Removes the nodes that are not ready by until, and notes when the others are.
 * RET when enough of them are, the required ones among them; or COP_NEVER
 */
static time_t _enough_ready_at(cop_planner_t *planner, time_t until,
			       cop_nodes_t *nodes)
{
	const cop_shape_t *shape = planner->shape;
	int64_t *times = planner->scratch;
	time_t start = COP_PRESENT;
	uint32_t count = 0;

	COP_EACH_NODE (node, nodes) {
		time_t ready = _ready_at(planner, node, until);

		planner->ready[node] = ready;
		if (ready == COP_NEVER)
			cop_nodes_remove(nodes, node);
		else
			times[count++] = ready;
	}
	if (count < shape->min_nodes ||
	    !cop_nodes_include(nodes, shape->required))
		return COP_NEVER;
	if (shape->required)
		COP_EACH_NODE (node, shape->required)
			start = COP_MAX(start, planner->ready[node]);
	cop_sort_nth(times, count, shape->min_nodes - 1);
	return COP_MAX(start, times[shape->min_nodes - 1]);
}

static void _offer_ready(cop_planner_t *planner, time_t when,
			 const cop_nodes_t *nodes)
{
	cop_nodes_t *ready = cop_nodes_copy(nodes);

	COP_EACH_NODE (node, nodes)
		if (planner->ready[node] > when)
			cop_nodes_remove(ready, node);
	cop_search_offer_at(planner, when, ready);
	free(ready);
}

static void _add_spell(cop_planner_t *planner, uint32_t node, time_t from,
		       cop_yield_t yield)
{
	cop_spell_t *last = planner->spell_count ?
				    &planner->spells[planner->spell_count - 1] :
				    NULL;

	if (last && last->node == node)
		last->until = from;
	if (planner->spell_count == planner->spell_room) {
		planner->spell_room = 2 * planner->spell_room + 64;
		planner->spells = cop_realloc(
			planner->spells, planner->spell_room, sizeof(*last));
	}
	planner->spells[planner->spell_count++] =
		(cop_spell_t){ from, COP_NEVER, yield, node };
}

static void _list_spells(cop_planner_t *planner, uint32_t node, time_t from,
			 time_t until)
{
	const cop_node_line_t *line = &planner->timeline->nodes[node];
	const cop_shape_fit_t *fit = cop_search_fit(planner, line->kind);
	time_t when = COP_MAX(from, planner->ready[node]);
	cop_room_t room = line->free;
	uint32_t gone = 0;

	while (when <= until) {
		cop_yield_t yield;

		while (gone < line->count && line->tenants[gone].end <= when)
			cop_room_add(&room, &line->tenants[gone++].room);
		if ((yield = cop_shape_yield(fit, &room)).cpus)
			_add_spell(planner, node, when, yield);
		if (gone == line->count)
			return;
		when = line->tenants[gone].end;
	}
}

static void _offer_spells(cop_planner_t *planner, time_t when)
{
	cop_search_withdraw(planner);
	for (size_t i = 0; i < planner->spell_count; i++) {
		const cop_spell_t *spell = &planner->spells[i];

		if (spell->from <= when && when < spell->until)
			cop_search_offer(planner, spell->node, spell->yield);
	}
}

/* RET the start of a spell between two times, or COP_NEVER if there is none */
static time_t _time_between(const cop_planner_t *planner, time_t low,
			    time_t high)
{
	int64_t sample[15];
	size_t count = 0, seen = 0;

	for (size_t i = 0; i < planner->spell_count; i++) {
		time_t from = planner->spells[i].from;

		if (from <= low || from >= high)
			continue;
		sample[seen++ % COP_COUNT(sample)] = from;
		count = COP_MIN(seen, COP_COUNT(sample));
	}
	if (!count)
		return COP_NEVER;
	cop_sort_nth(sample, count, count / 2);
	return sample[count / 2];
}

/* Forgets the spells that no time after low needs. */
static void _drop_spells(cop_planner_t *planner, time_t low, time_t high)
{
	size_t kept = 0;

	for (size_t i = 0; i < planner->spell_count; i++)
		if (planner->spells[i].until > low &&
		    planner->spells[i].from <= high)
			planner->spells[kept++] = planner->spells[i];
	planner->spell_count = kept;
}

/*
 * IN low - the job does not fit then
 * IN choice - NULL to ask only whether the offer adds up, which is quicker
 * RET the earliest later time up to until at which it does, or COP_NEVER
 */
static time_t _search_later(cop_planner_t *planner,
			    const cop_plan_choice_t *choice, time_t low,
			    time_t until, const cop_nodes_t *nodes)
{
	time_t high = COP_NEVER, middle;

	planner->spell_count = 0;
	COP_EACH_NODE (node, nodes)
		_list_spells(planner, node, low, until);
	while ((middle = _time_between(planner, low, high)) != COP_NEVER) {
		_offer_spells(planner, middle);
		if (choice ? cop_search_place(planner, choice, NULL) :
			     cop_search_adds_up(planner))
			high = middle;
		else
			low = middle;
		_drop_spells(planner, low, high);
	}
	return high;
}

static bool _fits_at(cop_planner_t *planner, const cop_plan_choice_t *choice,
		     time_t when, const cop_nodes_t *ready, cop_nodes_t *picked)
{
	_offer_ready(planner, when, ready);
	return cop_search_place(planner, choice, picked);
}

extern time_t cop_plan_earliest(cop_planner_t *planner,
				const cop_shape_t *shape,
				const cop_plan_choice_t *choice, time_t from,
				time_t until, cop_nodes_t *nodes)
{
	const cop_plan_choice_t *const ways[] = { NULL, choice };
	cop_nodes_t *ready = cop_nodes_copy(nodes);
	time_t start;

	until = COP_MAX(until, from);
	cop_search_begin(planner, shape);
	start = _enough_ready_at(planner, until, ready);
	start = COP_MAX(start, from);
	for (size_t way = 0; start != COP_NEVER &&
			     !_fits_at(planner, choice, start, ready, nodes);
	     way++)
		start = way < COP_COUNT(ways) ?
				_search_later(planner, ways[way], start, until,
					      ready) :
				COP_NEVER;
	free(ready);
	return start;
}
