/* shortlist_test.c - many small claims, against the search of all nodes */
#include <stdio.h>
#include <stdlib.h>

#include "src/common/reclaim/restore.h"
#include "testsuite/unit/full_cluster.h"
#include "testsuite/unit/sim_suite.h"

#define NODES 48
#define CLAIMS 8
#define DRAW(bound) ((int) draw(&dice, bound))
#define ONE_IN(count) (!DRAW(count))

#define TIMES "ReclaimAfter=10 GraceTime=30 RoundLimit=100%\n"

enum {
	VICTIM_IDLE,
	VICTIM_GUARANTEED,
	VICTIM_TEAMMATE,
	VICTIM_KINDS
};

/* The ranks of promise 5, for one claim's victims */
typedef struct {
	bool served;
	int guaranteed, within_soft, cancelled;
	double loss, idle_loss;
	unsigned kinds; /* a bit for each kind of victim */
} price_t;

static uint64_t dice;
static bool has_soft_limit, has_teams;

static size_t compared_claim; /* how many claims come before it */
static bool on_all_nodes; /* for that claim */
static size_t exempt_calls;

/* Few jobs are idle, or all claims would find room among those. */
static void _join_team(cop_sim_spec_t *spec)
{
	static const char *const users[] = { "alice", "bob", "bob", "bob" };

	if (ONE_IN(3))
		spec->queue = ONE_IN(2) ? "lab.high" : "lab.low";
	if (!spec->user)
		spec->user = users[DRAW(4)];
	if (ONE_IN(12))
		spec->comment = "class=idle";
	else if (ONE_IN(6))
		spec->comment = "checkpoint=00:05:00";
}

static void _add_guest(uint32_t node)
{
	static const char *const queues[] = { "a", "a", "a", "b", "b", "safe" };
	cop_sim_spec_t spec = { .queue = queues[DRAW(6)], .nodes = 1 };
	cop_sim_job_t *job;
	int age = 1 + DRAW(ONE_IN(2) ? 500 : 50000);

	spec.cpus = 1 << DRAW(4);
	spec.cpus = COP_MIN(spec.cpus, node_free(node, DIM_CPU));
	spec.mem = 200 * DRAW(6) * spec.cpus;
	spec.gpus = node_free(node, DIM_GPU) && ONE_IN(2);
	if (ONE_IN(8) && node + 1 < NODES)
		spec.nodes = 1 + (node_free(node + 1, DIM_CPU) == 16);
	spec.user = ONE_IN(10) ? "greedy" : NULL;
	spec.no_requeue = ONE_IN(6);
	spec.exempt = ONE_IN(20);
	spec.time_limit = ONE_IN(40) ? age + 1 + DRAW(60) : 0;
	if (has_teams)
		_join_team(&spec);
	job = put(&spec, node);
	backdate(job, age);
}

static char *_write_teams(void)
{
	int lab = 10 * DRAW(5), a = 5 * DRAW(6), b = 5 * DRAW(4);

	return cop_format(
		"%sQueueName=lab Capacity=%d%% PreemptWithin=%s UserShare=RECLAIM\n"
		"QueueName=lab.high Capacity=50%% Priority=1\n"
		"QueueName=lab.low Capacity=50%%\n"
		"QueueName=owner Capacity=20%%\n"
		"QueueName=a Capacity=%d%%\nQueueName=b Capacity=%d%%\n"
		"QueueName=safe DisablePreemption=YES\n%s",
		TIMES, lab, ONE_IN(2) ? "YES" : "NO", a, b,
		has_soft_limit ? "Limit=Soft User=greedy Max=cpu=1\n" : "");
}

static void _open_site(int seed)
{
	char *conf;

	dice = seed;
	has_soft_limit = ONE_IN(4);
	conf = has_teams ?
		       _write_teams() :
		       cop_format(
			       "%sQueueName=owner Capacity=50%%\nQueueName=a Capacity=%d%%\nQueueName=b Capacity=%d%%\nQueueName=safe DisablePreemption=YES\n%s",
			       TIMES, 10 * DRAW(3), 10 * DRAW(4),
			       has_soft_limit ?
				       "Limit=Soft User=greedy Max=cpu=1\n" :
				       "");
	open_cluster(conf, NODES, 16);
	free(conf);
	set_gpus(0, NODES, 2, NULL);
	for (uint32_t node = 0; node < NODES; node++)
		while (node_free(node, DIM_CPU))
			_add_guest(node);
}

static void _add_claimant(void)
{
	cop_sim_spec_t spec = { .queue = "owner", .cpus = 1 + DRAW(12) };
	cop_sim_job_t *job;

	spec.mem = 1000 * DRAW(10);
	spec.gpus = DRAW(3);
	spec.exclusive = ONE_IN(6);
	if (ONE_IN(4)) {
		spec.max_nodes = 4;
		spec.spread = 1 + DRAW(8);
	}
	if (has_teams && !ONE_IN(3))
		spec.queue = ONE_IN(2) ? "lab.high" : "lab.low";
	if (has_teams && ONE_IN(4))
		spec.comment = "class=guaranteed";
	if (!(job = submit(&spec))) {
		spec.comment = NULL;
		job = submit(&spec);
	}
	make_due(job);
}

/* Reclaim asks this between two claims. */
static bool _before_claim(void *arg)
{
	size_t made = sim->ledger->claims.count;

	(void) arg;
	sim->sched->reclaim.searches_all_nodes =
		on_all_nodes && made == compared_claim;
	return made > compared_claim;
}

static unsigned _kinds_of(const cop_sim_preemption_t *preemption)
{
	const cop_sim_job_t *victim = preemption->victim;
	cop_standing_t standing = victim->record->standing;
	bool teammate = victim->queue[0] == preemption->claimant->queue[0];

	if (standing == COP_STANDING_IDLE)
		return 1U << VICTIM_IDLE;
	return (standing == COP_STANDING_GUARANTEED) << VICTIM_GUARANTEED |
	       teammate << VICTIM_TEAMMATE;
}

static double _loss(const cop_sim_job_t *victim)
{
	double ran = sim->now - victim->since, saves = victim->spec.checkpoint;

	return work_lost(victim) * (saves ? fmin(saves / ran, 1) : 1);
}

static price_t _price(const cop_claim_t *claim)
{
	price_t price = { .served = true };

	COP_EACH (const cop_sim_preemption_t, preemption, &sim->preemptions) {
		const cop_sim_job_t *victim = preemption->victim;

		if (preemption->claimant->record != claim->job)
			continue;
		price.kinds |= _kinds_of(preemption);
		if (victim->record->standing == COP_STANDING_IDLE) {
			price.idle_loss += _loss(victim) *
					   (victim->spec.no_requeue ? 1e4 : 1);
			continue;
		}
		price.guaranteed +=
			victim->record->standing == COP_STANDING_GUARANTEED;
		price.within_soft += has_soft_limit &&
				     strcmp(victim->spec.user, "greedy") != 0;
		price.cancelled += victim->spec.no_requeue;
		price.loss += _loss(victim);
	}
	return price;
}

/* The earlier claims are the same in both ways of playing a seed. */
static price_t _play(int seed, bool all_nodes)
{
	_open_site(seed);
	compared_claim = DRAW(CLAIMS);
	on_all_nodes = all_nodes;
	for (int i = 0; i < CLAIMS; i++)
		_add_claimant();
	sim->backend.preempt.is_time_spent = _before_claim;
	_before_claim(NULL);
	cop_sim_reclaim(sim);
	if (sim->ledger->claims.count <= compared_claim)
		return (price_t){ 0 };
	return _price(sim->ledger->claims.items[compared_claim]);
}

static bool _is_dearer(const price_t *a, const price_t *b)
{
	if (!a->guaranteed != !b->guaranteed)
		return a->guaranteed;
	if (a->within_soft != b->within_soft)
		return a->within_soft > b->within_soft;
	if (a->cancelled != b->cancelled)
		return a->cancelled > b->cancelled;
	if (fabs(a->loss - b->loss) > 1e-2)
		return a->loss > b->loss;
	return a->idle_loss > b->idle_loss + 1e-2;
}

/* Among many candidates neither search is exact, so either may win a case. */
static void _compare_searches(int seen[VICTIM_KINDS])
{
	int compared = 0, better = 0, worse = 0, rounds = unit_rounds(400);

	for (int seed = 0; seed < rounds; seed++) {
		price_t all = _play(seed, true), listed = _play(seed, false);

		if (!all.served)
			continue;
		ck_assert_msg(listed.served, "case %d", seed);
		ck_assert_msg(!listed.guaranteed || all.guaranteed, "case %d",
			      seed);
		ck_assert_msg(listed.kinds == 1U << VICTIM_IDLE ||
				      all.kinds != 1U << VICTIM_IDLE,
			      "case %d", seed);
		compared++;
		for (int kind = 0; kind < VICTIM_KINDS; kind++)
			seen[kind] += listed.kinds >> kind & 1;
		better += _is_dearer(&all, &listed);
		worse += _is_dearer(&listed, &all);
	}
	printf("Of %d claims, a shortlist costs less in %d and more in %d\n",
	       compared, better, worse);
	ck_assert_int_gt(compared, rounds / 2);
	ck_assert_int_le(worse, better);
	ck_assert_int_le(worse, compared / 400);
}

START_TEST(shortlist_is_no_worse_than_all_nodes)
{
	int seen[VICTIM_KINDS] = { 0 };

	has_teams = false;
	_compare_searches(seen);
}
END_TEST

START_TEST(shortlist_is_no_worse_among_classes_and_teams)
{
	int seen[VICTIM_KINDS] = { 0 };

	has_teams = true;
	_compare_searches(seen);
	for (int kind = 0; kind < VICTIM_KINDS; kind++)
		ck_assert_int_gt(seen[kind], unit_rounds(10));
}
END_TEST

static bool _count_exempt_call(void *arg, const cop_job_t *job)
{
	(void) arg;
	(void) job;
	exempt_calls++;
	return false;
}

START_TEST(claims_of_one_run_do_not_each_read_all_jobs)
{
	size_t jobs;

	open_cluster(TIMES FULL_CONF, 8 * FULL_LEAF, FULL_CPUS);
	fill_cluster(1, 0);
	jobs = sim->ledger->running.count;
	make_due(SUBMIT(.queue = "owner", .exclusive = true, .tasks = 40));
	sim->backend.preempt.is_exempt = _count_exempt_call;
	cop_sim_reclaim(sim);
	ck_assert_uint_eq(sim->ledger->claims.count, 40);
	ck_assert_uint_lt(exempt_calls, 2 * jobs);
}
END_TEST

START_TEST(job_that_ends_on_another_node_counts_as_gone)
{
	cop_sim_job_t *claimant;

	open_cluster(
		TIMES
		"QueueName=owner Capacity=cpu=6\nQueueName=a Capacity=cpu=4\nQueueName=safe DisablePreemption=YES\n",
		3, 4);
	PUT(0, .queue = "a", .cpus = 4);
	PUT(1, .queue = "a", .cpus = 2, .time_limit = 20);
	PUT(1, .queue = "safe", .cpus = 2);
	PUT(2, .queue = "safe", .cpus = 4);
	claimant = SUBMIT(.queue = "owner", .cpus = 4);
	make_due(claimant);
	cop_sim_reclaim(sim);
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(claimant_with_free_room_goes_before_those_that_wait)
{
	cop_sim_job_t *first, *second;
	const cop_order_t *order;

	open_cluster(TIMES FULL_CONF, 2, 4);
	PUT(0, .queue = "guest", .cpus = 4, .epilog = 100);
	PUT(1, .queue = "guest", .cpus = 4);
	first = SUBMIT(.queue = "owner", .cpus = 4,
		       .nodelist = sim->nodes[0].name);
	second = SUBMIT(.queue = "owner", .cpus = 4,
			.nodelist = sim->nodes[1].name);
	sim->frozen = true;
	run_for(60);
	cop_sim_reclaim(sim);
	review();
	order = sim->sched->order;
	ck_assert_uint_eq(sim->ledger->claims.count, 2);
	ck_assert_int_gt(
		cop_order_sort_key(order, second->record,
				   second->record->parts),
		cop_order_sort_key(order, first->record, first->record->parts));
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		shortlist_is_no_worse_than_all_nodes,
		shortlist_is_no_worse_among_classes_and_teams,
		claims_of_one_run_do_not_each_read_all_jobs,
		job_that_ends_on_another_node_counts_as_gone,
		claimant_with_free_room_goes_before_those_that_wait,
	};

	return sim_suite("shortlist", tests, COP_COUNT(tests));
}
