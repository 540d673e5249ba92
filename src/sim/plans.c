/* plans.c - the nodes that one cycle of backfill keeps, and for what times */
#include "src/sim/plans.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern void cop_plans_add(cop_plans_t *plans, const cop_nodes_t *nodes,
			  time_t from, time_t until)
{
	if (!plans->last_on)
		plans->last_on = cop_calloc((size_t) nodes->word_count * 64,
					    sizeof(*plans->last_on));
	COP_EACH_NODE (node, nodes) {
		if (plans->count == plans->room) {
			plans->room = COP_MAX(2 * plans->room, 32);
			plans->slots = cop_realloc(plans->slots, plans->room,
						   sizeof(*plans->slots));
		}
		plans->slots[plans->count++] =
			(cop_slot_t){ from, until, node, plans->last_on[node] };
		plans->last_on[node] = plans->count;
	}
}

extern void cop_plans_truncate(cop_plans_t *plans, uint32_t count)
{
	while (plans->count > count) {
		const cop_slot_t *slot = &plans->slots[--plans->count];

		plans->last_on[slot->node] = slot->earlier;
	}
}

/* This is a cycle's inner loop, so it has no branch to mispredict. */
extern time_t cop_plans_avoid(const cop_plans_t *plans, time_t from,
			      time_t until, cop_nodes_t *nodes)
{
	const cop_slot_t *slots = plans->slots;
	uint64_t first_end = COP_NEVER;

	for (uint32_t i = 0, count = plans->count; i < count; i++) {
		uint64_t meets =
			(slots[i].until > from) & (slots[i].from < until);
		uint64_t end = slots[i].until | (meets - 1);

		nodes->words[slots[i].node / 64] &=
			~(meets << slots[i].node % 64);
		first_end = COP_MIN(first_end, end);
	}
	return (time_t) first_end;
}

extern bool cop_plans_meet(const cop_plans_t *plans, time_t from, time_t until,
			   const cop_nodes_t *nodes)
{
	if (!plans->count)
		return false;
	COP_EACH_NODE (node, nodes)
		for (uint32_t at = plans->last_on[node]; at;
		     at = plans->slots[at - 1].earlier)
			if (plans->slots[at - 1].until > from &&
			    plans->slots[at - 1].from < until)
				return true;
	return false;
}

extern void cop_plans_free(cop_plans_t *plans)
{
	free(plans->slots);
	free(plans->last_on);
}
