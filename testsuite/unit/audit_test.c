/* audit_test.c - random sites keep every promise of reclaim */
#include <stdlib.h>

#include "testsuite/unit/audit_suspend.h"

#define BUSY_SECONDS 150
#define MAX_LIVE 36

/* Longer than any wait that the core sets itself between two tries */
#define QUIET_SECONDS 75
#define SETTLING_SECONDS 1500

static void _tick(site_t *site)
{
	time_t second = sim->now + 1 - START_TIME;

	run_for(1);
	if (site->has_window && (second == WINDOW_MINUTE * 60L ||
				 second == (WINDOW_MINUTE + 1) * 60L))
		audit_excuse(site);
	audit_second(site);
	if (sim->now % 16 == 0)
		check_ledger();
}

static void _toggle_node(site_t *site)
{
	uint32_t node = draw(&site->random, sim->node_count);

	if (sim->nodes[node].down) {
		sim->nodes[node].down = false;
		cop_sim_read_nodes(sim);
	} else {
		cop_sim_fail_node(sim, node);
	}
	audit_excuse(site);
}

static void _cancel_one(site_t *site)
{
	cop_sim_job_t *job =
		sim->live.items[draw(&site->random, sim->live.count)];

	cop_sim_end(sim, job);
}

static void _happen(site_t *site, bool endless)
{
	uint32_t event = draw(&site->random, 200);

	if (event < 130 && sim->live.count < MAX_LIVE) {
		site_submit(site, endless);
	} else if (event >= 175 && event < 197 && sim->live.count) {
		_cancel_one(site);
	} else if (event == 197 || event == 198) {
		_toggle_node(site);
	} else if (event == 199) {
		site_change_policy(site);
		audit_excuse(site);
	}
}

/* Promise 9. No job arrives, and those that have time limits soon are done. */
static void _settle(site_t *site)
{
	time_t last = sim->now, until = sim->now + SETTLING_SECONDS;

	while (sim->now < last + QUIET_SECONDS) {
		size_t before = sim->preemptions.count;

		_tick(site);
		if (sim->preemptions.count != before)
			last = sim->now;
		if (sim->now > until) {
			audit_fail("comes-to-an-end", 0, "preemption goes on");
			return;
		}
	}
}

static bool _has_grounds(const char *grounds)
{
	COP_EACH (const cop_sim_preemption_t, preemption, &sim->preemptions)
		if (!strcmp(preemption->grounds, grounds))
			return true;
	return false;
}

static void _play(site_t *site, int number)
{
	site_open(site, number);
	sim->hooks.claimed = audit_claim;
	sim->hooks.started = audit_start;
	sim->hooks.resumed = audit_resume;
	sim->hooks.advancing = audit_advance;
	if (site->suspends)
		sim->hooks.pick = audit_pick;
	sim->hooks.arg = site;
	for (int second = 0; second < BUSY_SECONDS; second++) {
		_happen(site, number / 2 % 2);
		_tick(site);
	}
	_settle(site);
}

START_TEST(promises_are_kept)
{
	static const char *const grounds[] = {
		"guarantee",	 "own-nodes",  "express",
		"balance",	 "soft-limit", "idle",
		"own-borrowing", "user-share", "priority",
	};
	int sites = unit_rounds(160), seen[COP_COUNT(grounds)] = { 0 };
	size_t served = 0, promoted = 0, demoted = 0, capped = 0;
	site_t *site = cop_calloc(1, sizeof(*site));

	for (int number = 0; number < sites; number++) {
		_play(site, number);
		served += site->served;
		promoted += site->promoted;
		demoted += site->demoted;
		capped += site->capped;
		for (size_t i = 0; i < COP_COUNT(grounds); i++)
			seen[i] += _has_grounds(grounds[i]);
	}
	ck_assert_uint_gt(served, 3 * sites);
	ck_assert_uint_gt(promoted, sites);
	ck_assert_uint_gt(demoted, sites / 4);
	ck_assert_uint_gt(capped, sites / 10);
	for (size_t i = 0; i < COP_COUNT(grounds); i++)
		ck_assert_msg(seen[i] > sites / 40, "%s is seen at %d sites",
			      grounds[i], seen[i]);
	free(site);
}
END_TEST

START_TEST(promises_are_kept_with_suspension)
{
	int sites = unit_rounds(60);
	site_t *site = cop_calloc(1, sizeof(*site));
	size_t resumed = 0;

	for (int number = -1; number >= -sites; number--) {
		_play(site, number);
		resumed += site->resumed;
	}
	ck_assert_uint_gt(resumed, sites);
	free(site);
}
END_TEST

/* Few sites in thousands have these. */
START_TEST(promises_are_kept_at_rare_sites)
{
	static const int numbers[] = {
		-163, /* a window opens while a job claims */
		-2541, /* an idle job is about to end on a closed node */
		-3209, /* a claimant lacks only memory beside a suspended job */
		-3296, /* an owner's job is overtaken on its queue's nodes */
		-4642, /* only a share stands against suspending a victim */
		-5123, /* an idle job and a guest are on OwnNodes */
		-5691, /* a claimant closes its victim's node under a limit */
		-6940, /* an owner lacks only a suspended job's memory */
		-7501, /* the best node is promised to a starving job */
		-9201, /* only an idle job will be left on its closed node */
		-10923, /* the same, where the claimant is at its ceiling */
		-9900, /* a suspended job's GPU is lacked, and its CPUs too */
		2713, /* a job is refused its class while OwnNodes are down */
	};
	site_t *site = cop_calloc(1, sizeof(*site));

	for (size_t i = 0; i < COP_COUNT(numbers); i++) {
		_play(site, numbers[i]);
		ck_assert_uint_gt(site->served, 0);
	}
	free(site);
}
END_TEST

extern void audit_fail(const char *promise, uint32_t job, const char *test)
{
	const char *only = getenv("COPPICE_PROMISE");

	if (!only || !strcmp(only, promise))
		ck_abort_msg(
			"promise %s is broken: site %d, second %ld, job %u: %s",
			promise, ((const site_t *) sim->hooks.arg)->number,
			(long) (sim->now - START_TIME), job, test);
}

extern Suite *unit_suite(void)
{
	const TTest *tests[] = { promises_are_kept,
				 promises_are_kept_with_suspension,
				 promises_are_kept_at_rare_sites };

	return sim_suite("audit", tests, COP_COUNT(tests));
}
