/*
 * between_audit_test.c - reclaim on random sites with Charge=NodeShare, a Share
 * window and UsageHalfLife
 *
 * Charges are worked out here from the jobs' allocations, and guarantees from
 * the percents that were drawn.
 */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/sim_suite.h"

#define DRAW(bound) ((int) draw(&site.random, bound))
#define ONE_IN(count) (!DRAW(count))
#define CHECK(holds)                                                           \
	ck_assert_msg(holds, "site %d, second %ld: %s", site.seed,             \
		      (long) (sim->now - START_TIME), #holds)

#define TEAMS 3
#define MAX_JOBS 512
#define MAX_LIVE 40
#define BUSY_SECONDS 180 /* the window is open in the second minute */
#define QUIET_SECONDS 100
#define SETTLING_SECONDS 1500
#define GRACE_TIME 3
#define START_WITHIN (GRACE_TIME + 8)
#define EPSILON 0.001

static const char *const teams[TEAMS] = { "a", "b", "c" };

static struct {
	int seed;
	uint64_t random;
	int percent[2][TEAMS]; /* outside the window, and inside */
	time_t start_by[MAX_JOBS];
} site;

static size_t claims_served;

static int _team(const cop_sim_job_t *job)
{
	return job->queue[0] - 'a';
}

static double _guarantee(int team, int dim)
{
	bool open = (sim->now - START_TIME) / 60 == 1;
	double pool = 0;

	for (uint32_t i = 0; i < sim->node_count; i++)
		pool += node_has(i, dim);
	return pool * site.percent[open][team] / 100;
}

static double _charge(const cop_alloc_t *alloc, int dim)
{
	double sum = 0;

	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *on = &alloc->node_allocs[i];
		double part = 0;

		for (int d = 0; d < DIMS; d++)
			if (node_has(on->node, d))
				part = fmax(part,
					    on->tres->of[resource_of(d)] /
						    node_has(on->node, d));
		sum += part * node_has(on->node, dim);
	}
	return sum;
}

/* RET the team's charge above its guarantee: with claims, without victims */
static double _excess(int team, int dim, const bool *gone)
{
	double sum = -_guarantee(team, dim);

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (alloc_of(job) && _team(job) == team && !job->killed_at &&
		    !gone[job->id])
			sum += _charge(alloc_of(job), dim);
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (_team(cop_sim_job(sim, claim->job->id)) == team)
			sum += _charge(claim->alloc, dim);
	return sum;
}

static bool _borrows(const cop_sim_job_t *job, const cop_alloc_t *alloc,
		     const bool *gone)
{
	for (int dim = 0; dim < DIMS; dim++)
		if (_charge(alloc, dim) > 0 &&
		    _excess(_team(job), dim, gone) > EPSILON)
			return true;
	return false;
}

static void _audit_claim(cop_sim_t *cluster, size_t first)
{
	const cop_sim_preemption_t *preemption =
		cluster->preemptions.items[first];
	const cop_sim_job_t *job = preemption->claimant;
	bool gone[MAX_JOBS] = { 0 };

	for (size_t i = first; i < cluster->preemptions.count; i++) {
		preemption = cluster->preemptions.items[i];
		CHECK(_borrows(preemption->victim, alloc_of(preemption->victim),
			       gone));
		gone[preemption->victim->id] = true;
	}
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		gone[other->id] |= alloc_of(other) &&
				   other->record->end <= sim->now + GRACE_TIME;
	if (!strcmp(preemption->grounds, "guarantee"))
		CHECK(!_borrows(job, job->record->claimant->claims->alloc,
				gone));
	site.start_by[job->id] = sim->now + START_WITHIN;
	claims_served++;
}

static void _draw_percents(int *percent)
{
	int left = 100;

	for (int team = 0; team < TEAMS; team++)
		left -= percent[team] = DRAW(COP_MIN(left, 60) + 1);
}

static char *_draw_policy(void)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);

	_draw_percents(site.percent[0]);
	_draw_percents(site.percent[1]);
	fprintf(out,
		"ReclaimAfter=4 GraceTime=%d RoundInterval=6 StarveAfter=100\n"
		"Balance=%s UsageHalfLife=%d\nPoolName=main Charge=NodeShare\n"
		"WindowName=w Start=2027-01-04T00:01 End=2027-01-04T00:02\n",
		GRACE_TIME, ONE_IN(3) ? "YES" : "NO", 20 * DRAW(3));
	for (int team = 0; team < TEAMS; team++)
		fprintf(out,
			"QueueName=%s Capacity=%d%%\nShare=%s When=w Capacity=%d%%\n",
			teams[team], site.percent[0][team], teams[team],
			site.percent[1][team]);
	fclose(out);
	return conf;
}

static void _open_site(int seed)
{
	char *conf;
	bool mixed;

	memset(&site, 0, sizeof(site));
	site.random = site.seed = seed;
	conf = _draw_policy();
	open_cluster(conf, 4 + DRAW(5), 12);
	free(conf);
	mixed = ONE_IN(2);
	for (uint32_t i = 0; i < sim->node_count; i++) {
		sim->nodes[i].cpus = mixed ? 12 + 6 * DRAW(3) : 12;
		sim->nodes[i].gpus = mixed && i ? 2 * DRAW(4) : 4;
	}
	cop_sim_read_nodes(sim);
	sim->hooks.claimed = _audit_claim;
}

static void _submit(bool endless)
{
	cop_sim_spec_t spec = { .queue = teams[DRAW(TEAMS)] };

	spec.nodes = ONE_IN(5) ? 2 : 1;
	spec.cpus = 1 + DRAW(ONE_IN(3) ? 12 : 3);
	spec.mem = 1000 * (1 + DRAW(ONE_IN(5) ? 12 : 2));
	spec.gpus = DRAW(ONE_IN(3) ? 5 : 2);
	spec.exclusive = ONE_IN(15);
	spec.time_limit = endless ? 0 : 5 + DRAW(120);
	ck_assert_ptr_nonnull(submit(&spec));
}

static void _tick(void)
{
	run_for(1);
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		time_t *start_by = &site.start_by[job->id];

		if (alloc_of(job))
			*start_by = 0;
		CHECK(!*start_by || sim->now <= *start_by);
	}
	if (sim->now % 16 == 0)
		check_ledger();
}

static void _settle(void)
{
	for (time_t last = sim->now; sim->now < last + QUIET_SECONDS;) {
		size_t before = sim->preemptions.count;

		_tick();
		if (sim->preemptions.count != before)
			last = sim->now;
		CHECK(sim->now < START_TIME + BUSY_SECONDS + SETTLING_SECONDS);
	}
}

START_TEST(only_borrowers_go_never_in_vain_and_not_for_ever)
{
	int sites = unit_rounds(60);

	for (int seed = 0; seed < sites; seed++) {
		_open_site(seed);
		for (int second = 0; second < BUSY_SECONDS; second++) {
			if (sim->live.count < MAX_LIVE && !ONE_IN(3))
				_submit(seed % 2);
			else if (sim->live.count && ONE_IN(5))
				cop_sim_end(
					sim,
					sim->live.items[DRAW(sim->live.count)]);
			_tick();
		}
		_settle();
	}
	ck_assert_uint_gt(claims_served, 3 * sites);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		only_borrowers_go_never_in_vain_and_not_for_ever
	};

	return sim_suite("between_audit", tests, COP_COUNT(tests));
}
