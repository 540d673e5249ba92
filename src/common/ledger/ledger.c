/* ledger.c - a policy applied to a cluster */
#include "src/common/ledger/ledger.h"

#include <stdlib.h>
#include <strings.h>

#include "src/common/ledger/forfeit.h"
#include "src/common/util/memory.h"

static void _classify_resources(cop_ledger_t *ledger)
{
	const cop_resources_t *table = &ledger->policy->resources;

	ledger->resources = ledger->cluster.resources = table->count;
	for (int r = 0; r < table->count; r++) {
		int untyped = cop_resources_untyped(table, r);

		ledger->kin[r] |= COP_BIT(r);
		if (untyped >= 0)
			ledger->kin[untyped] |= COP_BIT(r);
		else if (!strncasecmp(table->names[r], "gres/", 5))
			ledger->gres |= COP_BIT(r);
		else if (r >= COP_FIRST_NAMED)
			ledger->licenses |= COP_BIT(r);
	}
	COP_EACH_BIT (untyped, ledger->gres)
		COP_EACH_BIT (r, ledger->kin[untyped])
			ledger->kin[r] = ledger->kin[untyped];
}

static void _add_clocks(cop_ledger_t *ledger)
{
	COP_EACH (const cop_window_t, window, &ledger->policy->windows) {
		cop_clock_t *clock = cop_calloc(1, sizeof(*clock));

		clock->window = window;
		cop_map_set(&ledger->clocks, &window, sizeof(void *), clock);
		if (window->dedicated)
			cop_vec_add(&ledger->dedicated, clock);
	}
}

static void _wind_clock(void *value, void *arg)
{
	cop_clock_t *clock = value;
	cop_ledger_t *ledger = arg;

	clock->state = cop_window_at(clock->window, ledger->now);
	if (clock->state.changes < ledger->clocks_change)
		ledger->clocks_change = clock->state.changes;
}

static cop_mask_t _open_windows(const cop_ledger_t *ledger)
{
	const cop_vec_t *windows = &ledger->policy->share_windows;
	cop_mask_t open = 0;

	for (size_t i = 0; i < windows->count; i++)
		if (cop_ledger_clock(ledger, windows->items[i])->state.open)
			open |= COP_BIT(i);
	return open;
}

extern cop_ledger_t *cop_ledger_create(const cop_policy_t *policy, time_t now)
{
	cop_ledger_t *ledger = cop_calloc(1, sizeof(*ledger));

	ledger->policy = policy;
	ledger->now = -1;
	_classify_resources(ledger);
	cop_usage_init(&ledger->license_use, ledger->resources);
	cop_queues_declare(ledger);
	COP_EACH (const cop_queue_t, queue, &ledger->declared)
		ledger->suspends |= queue->conf->suspend;
	cop_queue_assocs_index_limits(ledger);
	_add_clocks(ledger);
	cop_ledger_set_time(ledger, now);
	return ledger;
}

extern void cop_ledger_destroy(cop_ledger_t *ledger)
{
	if (!ledger)
		return;
	cop_jobs_free(ledger);
	cop_forfeits_review(ledger);
	cop_vec_free(&ledger->forfeits, NULL);
	cop_queue_assocs_free(ledger);
	cop_queues_free(ledger);
	cop_pools_free(ledger);
	cop_cluster_free(&ledger->cluster);
	cop_map_free(&ledger->tres_table, NULL);
	cop_map_free(&ledger->clocks, free);
	cop_map_free(&ledger->borrowings, free);
	cop_vec_free(&ledger->dedicated, NULL);
	cop_vec_free(&ledger->claims, NULL);
	cop_map_free(&ledger->awaited, free);
	cop_vec_free(&ledger->suspended, NULL);
	cop_usage_free(&ledger->license_use);
	free(ledger);
}

extern void cop_ledger_set_time(cop_ledger_t *ledger, time_t now)
{
	bool stepped_back = now < ledger->now;

	ledger->now = now;
	if (now < ledger->clocks_change && !stepped_back)
		return;
	ledger->clocks_change = COP_UNLIMITED;
	cop_map_walk(&ledger->clocks, _wind_clock, ledger);
	ledger->open_windows = _open_windows(ledger);
	cop_ledger_touch(ledger);
}

extern const cop_clock_t *cop_ledger_clock(const cop_ledger_t *ledger,
					   const cop_window_t *window)
{
	return cop_map_get(&ledger->clocks, &window, sizeof(void *));
}

extern void cop_ledger_tidy(cop_ledger_t *ledger)
{
	cop_queue_assocs_tidy(ledger);
	cop_queues_tidy(ledger);
}
