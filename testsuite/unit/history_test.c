/* history_test.c - long random histories keep every promise of reclaim */
#include <stdlib.h>

#include "testsuite/unit/history.h"

#define BUSY_SECONDS 150
#define MAX_LIVE 36

/* Longer than any wait that the core sets itself between two tries */
#define QUIET_SECONDS 75
#define SETTLING_SECONDS 1500

static void _tick(world_t *world)
{
	fake_tick(fake, 1);
	audit_second(world);
	if (fake->now % 16 == 0)
		scene_check();
}

static void _toggle_node(world_t *world)
{
	uint32_t node = fake_draw(&world->random, fake->node_count);

	if (fake->nodes[node].down) {
		fake->nodes[node].down = false;
		fake_sync(fake);
	} else {
		fake_fail_node(fake, node);
	}
	audit_excuse(world);
}

static void _cancel_one(world_t *world)
{
	fake_job_t *job =
		fake->live.items[fake_draw(&world->random, fake->live.count)];

	if (!job->done)
		fake_end(fake, job);
}

static void _happen(world_t *world, bool endless)
{
	uint32_t event = fake_draw(&world->random, 200);

	if (event < 130 && fake->live.count < MAX_LIVE) {
		world_submit(world, endless);
	} else if (event >= 175 && event < 197 && fake->live.count) {
		_cancel_one(world);
	} else if (event == 197 || event == 198) {
		_toggle_node(world);
	} else if (event == 199) {
		world_change_policy(world);
		audit_excuse(world);
	}
}

/* Promise 9. No job arrives, and those that have time limits soon are done. */
static void _settle(world_t *world)
{
	time_t last = fake->now, until = fake->now + SETTLING_SECONDS;

	while (fake->now < last + QUIET_SECONDS) {
		size_t before = fake->preemptions.count;

		_tick(world);
		if (fake->preemptions.count != before)
			last = fake->now;
		if (fake->now > until)
			ck_abort_msg("site %lu: preemption does not end",
				     (unsigned long) world->seed);
	}
}

static bool _has_grounds(const char *grounds)
{
	COP_EACH (const fake_preemption_t, preemption, &fake->preemptions)
		if (!strcmp(preemption->grounds, grounds))
			return true;
	return false;
}

START_TEST(promises_are_kept)
{
	static const char *const grounds[] = { "guarantee", "own-nodes",
					       "express", "balance",
					       "soft-limit" };
	int sites = unit_rounds(40), seen[COP_COUNT(grounds)] = { 0 };
	world_t *world = cop_calloc(1, sizeof(*world));
	size_t served = 0;

	for (int seed = 0; seed < sites; seed++) {
		world_open(world, seed);
		for (int second = 0; second < BUSY_SECONDS; second++) {
			_happen(world, seed % 2);
			_tick(world);
		}
		_settle(world);
		served += world->served;
		for (size_t i = 0; i < COP_COUNT(grounds); i++)
			seen[i] += _has_grounds(grounds[i]);
	}
	ck_assert_uint_gt(served, 3 * sites);
	for (size_t i = 0; i < COP_COUNT(grounds); i++)
		ck_assert_int_gt(seen[i], sites / 20);
	free(world);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = { promises_are_kept };

	return scene_suite("history", tests, COP_COUNT(tests));
}
