/*
 * plans.c - the nodes that one cycle of backfill keeps, and for what times
 *
 * The window is cut into periods, and a plan is filed under that of its start.
 * Most questions are about a run from now, and need the plans of only one.
 */
#include "src/sim/plans.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

#define PERIODS 32

/* One node that is kept for one job */
typedef struct {
	time_t from, until;
	uint32_t node;
} slot_t;

typedef struct {
	slot_t *at;
	uint32_t count, room;
} slots_t;

typedef struct {
	slots_t slots;
	cop_nodes_t *nodes; /* of those slots; NULL while there are none */
	time_t first_end, last_end;
} period_t;

/* The same, in a list for each node */
typedef struct {
	time_t from, until;
	uint32_t earlier; /* 1 more than the node's previous link, or 0 */
} link_t;

struct cop_plans {
	uint32_t node_count;
	time_t now, length; /* of a period */
	period_t periods[PERIODS];

	link_t *links;
	uint32_t link_count, link_room;
	uint32_t *last_link; /* by node, as a link's earlier */
};

static size_t _period(const cop_plans_t *plans, time_t time)
{
	return COP_MIN(COP_MAX(time - plans->now, 0) / plans->length,
		       PERIODS - 1);
}

/* RET the array, with room for one more */
static void *_grow(void *array, uint32_t count, uint32_t *room, size_t size)
{
	if (count < *room)
		return array;
	*room = COP_MAX(2 * count, 16);
	return cop_realloc(array, *room, size);
}

/* This is a cycle's inner loop, so it has no branch to mispredict. */
static time_t _avoid_slots(const slots_t *slots, time_t from, time_t until,
			   cop_nodes_t *nodes)
{
	const slot_t *slot = slots->at, *past = slot + slots->count;
	uint64_t first_end = COP_NEVER;

	for (; slot < past; slot++) {
		uint64_t meets = (slot->until > from) & (slot->from < until);

		nodes->words[slot->node / 64] &= ~(meets << slot->node % 64);
		first_end = COP_MIN(first_end, slot->until | (meets - 1));
	}
	return (time_t) first_end;
}

extern cop_plans_t *cop_plans_create(uint32_t node_count, time_t now,
				     time_t horizon)
{
	cop_plans_t *plans = cop_calloc(1, sizeof(*plans));

	plans->node_count = node_count;
	plans->now = now;
	plans->length = (horizon - now) / PERIODS + 1;
	plans->last_link = cop_calloc(node_count, sizeof(*plans->last_link));
	return plans;
}

extern void cop_plans_destroy(cop_plans_t *plans)
{
	if (!plans)
		return;
	for (size_t i = 0; i < PERIODS; i++) {
		free(plans->periods[i].slots.at);
		free(plans->periods[i].nodes);
	}
	free(plans->links);
	free(plans->last_link);
	free(plans);
}

extern void cop_plans_add(cop_plans_t *plans, const cop_nodes_t *nodes,
			  time_t from, time_t until)
{
	period_t *period = &plans->periods[_period(plans, from)];
	slots_t *slots = &period->slots;

	if (!period->nodes) {
		period->nodes = cop_nodes_create(plans->node_count);
		period->first_end = until;
	}
	cop_nodes_or(period->nodes, nodes);
	period->first_end = COP_MIN(period->first_end, until);
	period->last_end = COP_MAX(period->last_end, until);
	COP_EACH_NODE (node, nodes) {
		slots->at = _grow(slots->at, slots->count, &slots->room,
				  sizeof(slot_t));
		slots->at[slots->count++] = (slot_t){ from, until, node };
		plans->links = _grow(plans->links, plans->link_count,
				     &plans->link_room, sizeof(link_t));
		plans->links[plans->link_count++] =
			(link_t){ from, until, plans->last_link[node] };
		plans->last_link[node] = plans->link_count;
	}
}

extern time_t cop_plans_avoid(const cop_plans_t *plans, time_t from,
			      time_t until, cop_nodes_t *nodes)
{
	time_t first_end = COP_NEVER;

	for (size_t i = 0, last = plans ? _period(plans, until) : 0;
	     plans && i <= last; i++) {
		const period_t *period = &plans->periods[i];
		time_t end = period->first_end;

		if (period->last_end <= from)
			continue;
		if (i < last && from < end)
			cop_nodes_and_not(nodes, period->nodes);
		else
			end = _avoid_slots(&period->slots, from, until, nodes);
		first_end = COP_MIN(first_end, end);
	}
	return first_end;
}

extern bool cop_plans_meet(const cop_plans_t *plans, time_t from, time_t until,
			   const cop_nodes_t *nodes)
{
	if (!plans)
		return false;
	COP_EACH_NODE (node, nodes)
		for (uint32_t at = plans->last_link[node]; at;
		     at = plans->links[at - 1].earlier)
			if (plans->links[at - 1].until > from &&
			    plans->links[at - 1].from < until)
				return true;
	return false;
}
