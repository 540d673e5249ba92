/* hold_test.c - claims that are restored or given up, and a victim's grace */
#include "src/common/reclaim/restore.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/sim_suite.h"

#define SMALL_OWNER                                                            \
	"ReclaimAfter=10 GraceTime=100 RoundLimit=100%\n"                      \
	"QueueName=a Capacity=cpu=1\nQueueName=b\n"

/* Time for a claim to be noticed and heard */
#define HEARD 12

static cop_sim_job_t *guests[2];
static bool hurried;

static bool _is_hurried(void *arg)
{
	(void) arg;
	return hurried;
}

static void _fill_two_nodes(const char *conf)
{
	open_cluster(conf, 2, 4);
	for (uint32_t node = 0; node < 2; node++)
		guests[node] =
			PUT(node, .queue = "b", .cpus = 4, .lingers = 50);
	skip_time(1);
}

static cop_sim_job_t *_claim_node(int node)
{
	return SUBMIT(.queue = "a", .cpus = 1,
		      .nodelist = sim->nodes[node].name);
}

/* RET the claims in progress after restoring one of job on the first node */
static size_t _restore(cop_sim_job_t *job, uint32_t awaited, uint32_t victims)
{
	cop_job_t *record = job->record;
	cop_claim_t *claim = cop_calloc(1, sizeof(*claim));
	cop_vec_t saved = { 0 };

	*claim = (cop_claim_t){
		.job = record,
		.job_part = record->parts,
		.alloc = cop_sim_alloc(sim, job, record->parts->assoc->queue,
				       &(cop_sim_pick_t){ 0, 1 }, 1),
		.awaited = cop_calloc(1, sizeof(uint32_t)),
		.awaited_count = awaited > 0,
		.victims = victims,
	};
	claim->awaited[0] = awaited;
	review();
	cop_vec_add(&saved, claim);
	cop_claims_restore(sim->ledger, &saved);
	cop_vec_free(&saved, NULL);
	return sim->ledger->claims.count;
}

START_TEST(cancelled_claim_uses_the_guarantee_until_its_victim_goes)
{
	cop_sim_job_t *first, *second;

	_fill_two_nodes(SMALL_OWNER);
	first = _claim_node(0);
	run_for(HEARD);
	ck_assert_uint_eq(sim->preemptions.count, 1);
	cop_sim_end(sim, first);
	second = _claim_node(1);
	run_for(2 * HEARD);
	ck_assert_uint_eq(sim->preemptions.count, 1);
	ck_assert_int_eq(second->record->claimant->obstacle,
			 COP_OBSTACLE_FORFEIT);
	cop_sim_end(sim, guests[0]);
	run_for(HEARD);
	ck_assert_uint_eq(sim->preemptions.count, 2);
}
END_TEST

START_TEST(claim_is_restored_only_where_its_room_will_be_free)
{
	cop_sim_job_t *job;

	_fill_two_nodes(SMALL_OWNER);
	job = _claim_node(0);
	ck_assert_uint_eq(_restore(job, 0, 1), 0);
	ck_assert_uint_eq(_restore(job, guests[0]->id, 1), 1);
	/* The job has one task. */
	ck_assert_uint_eq(_restore(job, guests[0]->id, 1), 1);
}
END_TEST

START_TEST(claim_outlasts_its_guarantee_only_if_it_had_victims)
{
	cop_sim_job_t *job;

	_fill_two_nodes("QueueName=a\nQueueName=b\n");
	job = _claim_node(0);
	ck_assert_uint_eq(_restore(job, guests[0]->id, 0), 0);
	ck_assert_uint_eq(_restore(job, guests[0]->id, 1), 1);
}
END_TEST

START_TEST(grace_is_the_signals_lead_within_the_queues_bounds)
{
	static const int leads[][2] = {
		{ 0, 30 }, { 10, 30 }, { 90, 90 }, { 900, 300 }
	};
	cop_job_t *job;

	_fill_two_nodes("MaxGraceTime=300\nQueueName=b\n");
	job = guests[0]->record;
	for (size_t i = 0; i < COP_COUNT(leads); i++) {
		job->signal_lead = leads[i][0];
		ck_assert_int_eq(cop_job_grace(job), leads[i][1]);
	}
}
END_TEST

START_TEST(max_grace_below_the_grace_is_warned_of)
{
	_fill_two_nodes(
		"GraceTime=60 MaxGraceTime=50\n"
		"QueueName=b MaxGraceTime=10\nQueueName=c GraceTime=5\n");
	ck_assert_uint_eq(sim->policy->warnings.count, 1);
	assert_says((char *) sim->policy->warnings.items[0],
		    ":2: MaxGraceTime is below GraceTime");
	guests[0]->record->signal_lead = 900;
	ck_assert_int_eq(cop_job_grace(guests[0]->record), 60);
}
END_TEST

/* The model knows nothing of ONE_WITH(), and picks the younger guest first. */
START_TEST(search_that_is_cut_short_takes_nobody_unconfirmed)
{
	cop_sim_job_t *older;

	open_cluster(SMALL_OWNER, 2, 4);
	sim->nodes[0].features = "fast";
	cop_sim_read_nodes(sim);
	older = PUT(0, .queue = "b", .cpus = 4);
	skip_time(1000);
	PUT(1, .queue = "b", .cpus = 4);
	SUBMIT(.queue = "a", .cpus = 1, .comment = ONE_WITH("fast"));
	sim->backend.preempt.is_overdue = _is_hurried;
	hurried = true;
	run_for(HEARD);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	hurried = false;
	run_for(HEARD);
	ck_assert_uint_eq(sim->preemptions.count, 1);
	ck_assert_ptr_eq(
		((cop_sim_preemption_t *) sim->preemptions.items[0])->victim,
		older);
}
END_TEST

START_TEST(heterogeneous_claimant_starts_without_backfill)
{
	cop_sim_job_t *leader, *comp;

	_fill_two_nodes("ReclaimAfter=10 GraceTime=100 RoundLimit=100%\n"
			"QueueName=a Capacity=cpu=2\nQueueName=b\n");
	sim->conf.bf_interval = 0;
	leader = _claim_node(0);
	comp = SUBMIT(.queue = "a", .cpus = 1);
	cop_sim_join(sim, leader, comp);
	run_for(HEARD);
	ck_assert_uint_eq(sim->preemptions.count, 2);
	ck_assert(!runs(leader) && !runs(comp));
	run_for(100 + 50);
	ck_assert(runs(leader) && runs(comp));
	ck_assert_uint_eq(sim->preemptions.count, 2);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		cancelled_claim_uses_the_guarantee_until_its_victim_goes,
		claim_is_restored_only_where_its_room_will_be_free,
		claim_outlasts_its_guarantee_only_if_it_had_victims,
		grace_is_the_signals_lead_within_the_queues_bounds,
		heterogeneous_claimant_starts_without_backfill,
		max_grace_below_the_grace_is_warned_of,
		search_that_is_cut_short_takes_nobody_unconfirmed,
	};

	return sim_suite("hold", tests, COP_COUNT(tests));
}
