/* events.c - what is due, the earliest first */
#include "src/sim/events.h"

#include <stdbool.h>

#include "src/common/util/memory.h"

static bool _is_before(const cop_sim_event_t *a, const cop_sim_event_t *b)
{
	return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

extern void cop_sim_events_add(cop_sim_events_t *events, time_t time,
			       cop_sim_event_kind_t kind, const void *about)
{
	cop_sim_event_t event = { time, events->added++, kind, about };
	size_t i = events->count++;

	if (events->count > events->room) {
		events->room = 2 * events->count;
		events->at =
			cop_realloc(events->at, events->room, sizeof(event));
	}
	for (; i && _is_before(&event, &events->at[(i - 1) / 2]);
	     i = (i - 1) / 2)
		events->at[i] = events->at[(i - 1) / 2];
	events->at[i] = event;
}

extern cop_sim_event_t cop_sim_events_take(cop_sim_events_t *events)
{
	cop_sim_event_t *at = events->at;
	cop_sim_event_t first = at[0], last = at[--events->count];
	size_t i = 0;

	for (size_t child; (child = 2 * i + 1) < events->count; i = child) {
		if (child + 1 < events->count &&
		    _is_before(&at[child + 1], &at[child]))
			child++;
		if (!_is_before(&at[child], &last))
			break;
		at[i] = at[child];
	}
	at[i] = last;
	return first;
}
