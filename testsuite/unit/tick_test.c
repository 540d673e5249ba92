/*
 * tick_test.c - cop_tick_next_due() misses nothing
 *
 * Each random site runs twice: once with a tick every second, as in slurmctld,
 * and once with ticks only after events and when the core says that one is due.
 * The two must agree at every second.
 */
#include <stdlib.h>

#include "testsuite/unit/audit.h"

#define SECONDS 400
#define BURST_GAP 40

static uint64_t _mix(uint64_t digest, uint64_t number)
{
	return (digest ^ number) * UINT64_C(0x100000001b3);
}

/* RET a number that stands for all that a tick or a pass has done so far */
static uint64_t _digest(void)
{
	uint64_t digest = sim->preemptions.count;

	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		const cop_claimant_t *claimant = job->record->claimant;

		digest = _mix(_mix(digest, job->id), job->since);
		digest = _mix(_mix(digest, job->killed_at),
			      cop_job_claims(job->record));
		if (claimant && cop_job_rights(sim->sched->order, job->record))
			digest = _mix(digest, claimant->since);
	}
	return digest;
}

/* Jobs come in bursts, so that the clock alone causes what lies between. */
static void _run(site_t *site, int seed, bool every_second, uint64_t *digests)
{
	site_open(site, seed);
	/*
	 * Plans and cycles shift with the clock, and no tick has a say in that.
	 */
	sim->conf.bf_interval = 1;
	sim->conf.bf_window = 0;
	for (int second = 0; second < SECONDS; second++) {
		for (int i = 0;
		     second % BURST_GAP == 0 && second < SECONDS / 2 && i < 5;
		     i++)
			site_submit(site, seed / 2 % 2);
		/* Holds expire where no job starts. */
		sim->frozen = seed / 2 % 4 == 0 && second > 2 * BURST_GAP;
		if (every_second)
			cop_sim_wake(sim);
		run_for(1);
		digests[second] = _digest();
	}
}

START_TEST(next_due_is_never_later_than_a_tick_would_act)
{
	uint64_t ticked[SECONDS], jumped[SECONDS], steps = 0, preemptions = 0;
	site_t *site = cop_calloc(1, sizeof(*site));
	int sites = unit_rounds(80);

	for (int seed = 0; seed < sites; seed++) {
		_run(site, seed, true, ticked);
		_run(site, seed, false, jumped);
		for (int second = 0; second < SECONDS; second++)
			if (ticked[second] != jumped[second])
				ck_abort_msg(
					"site %d: the runs part at second %d",
					seed, second + 1);
		steps += sim->steps;
		preemptions += sim->preemptions.count;
	}
	ck_assert_uint_gt(preemptions, sites);
	ck_assert_uint_lt(steps, sites * SECONDS / 2);
	free(site);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		next_due_is_never_later_than_a_tick_would_act,
	};

	return sim_suite("tick", tests, COP_COUNT(tests));
}
