/* host.c - Coppice's state inside slurmctld, and its clocks */
#include "src/plugins/host/host.h"

host_t host;

extern void host_ids_add(host_ids_t *list, uint32_t id)
{
	if (list->count && list->ids[list->count - 1] == id)
		return;
	if (list->count == list->room) {
		list->room = MAX(16, 2 * list->room);
		list->ids = cop_realloc(list->ids, list->room, sizeof(id));
	}
	list->ids[list->count++] = id;
}

extern double host_seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

extern double host_clock(void)
{
	return host_seconds(CLOCK_MONOTONIC);
}

extern void host_spend(host_time_t on, double started)
{
	double spent = host_clock() - started;

	host.seconds[on] += spent;
	host.longest_hold = MAX(host.longest_hold, spent);
}
