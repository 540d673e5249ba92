/* hold_test.c - claims that are restored or given up, and a victim's grace */
#include "src/common/reclaim/restore.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/scene.h"

#define SMALL_OWNER                                                            \
	"ReclaimAfter=10 GraceTime=100 RoundLimit=100%\n"                      \
	"QueueName=a Capacity=cpu=1\nQueueName=b\n"

/* Time for a claim to be noticed and heard */
#define HEARD 12

static fake_job_t *guests[2];

static void _fill_two_nodes(const char *conf)
{
	scene_open(conf, 2, 4);
	for (uint32_t node = 0; node < 2; node++)
		guests[node] =
			PUT(fake, node, .queue = "b", .cpus = 4, .lingers = 50);
	fake_skip(fake, 1);
}

static fake_job_t *_claim_node(int node)
{
	return SUBMIT(fake, .queue = "a", .cpus = 1, .required = 1 + node);
}

/* RET the claims in progress after restoring one of job on the first node */
static size_t _restore(fake_job_t *job, uint32_t awaited, uint32_t victims)
{
	cop_job_t *record = fake_record(fake, job);
	fake_node_alloc_t node_alloc = { .node = 0, .has = { 1 } };
	cop_claim_t claim = {
		.job = record,
		.job_part = record->parts,
		.alloc = fake_alloc(fake, job, record->parts->assoc->queue,
				    &node_alloc),
		.awaited = cop_calloc(1, sizeof(uint32_t)),
		.awaited_count = awaited > 0,
		.victims = victims,
	};
	cop_vec_t saved = { 0 };

	claim.awaited[0] = awaited;
	fake_review(fake);
	cop_vec_add(&saved, &claim);
	cop_claims_restore(fake->ledger, &saved);
	cop_vec_free(&saved, NULL);
	return fake->ledger->claims.count;
}

START_TEST(cancelled_claim_uses_the_guarantee_until_its_victim_goes)
{
	fake_job_t *first, *second;

	_fill_two_nodes(SMALL_OWNER);
	first = _claim_node(0);
	fake_tick(fake, HEARD);
	ck_assert_uint_eq(fake->preemptions.count, 1);
	fake_end(fake, first);
	second = _claim_node(1);
	fake_tick(fake, 2 * HEARD);
	ck_assert_uint_eq(fake->preemptions.count, 1);
	ck_assert_int_eq(fake_record(fake, second)->claimant->obstacle,
			 COP_OBSTACLE_FORFEIT);
	fake_end(fake, guests[0]);
	fake_tick(fake, HEARD);
	ck_assert_uint_eq(fake->preemptions.count, 2);
}
END_TEST

START_TEST(claim_is_restored_only_where_its_room_will_be_free)
{
	fake_job_t *job;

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
	fake_job_t *job;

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
	job = fake_record(fake, guests[0]);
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
	ck_assert_uint_eq(fake->policy->warnings.count, 1);
	assert_says((char *) fake->policy->warnings.items[0],
		    ":2: MaxGraceTime is below GraceTime");
	fake_record(fake, guests[0])->signal_lead = 900;
	ck_assert_int_eq(cop_job_grace(fake_record(fake, guests[0])), 60);
}
END_TEST

/* The model knows nothing of one_with, and picks the younger guest first. */
START_TEST(search_that_is_cut_short_takes_nobody_unconfirmed)
{
	fake_job_t *older;

	scene_open(SMALL_OWNER, 2, 4);
	fake->nodes[0].features = 1;
	fake_sync(fake);
	older = PUT(fake, 0, .queue = "b", .cpus = 4);
	fake_skip(fake, 1000);
	PUT(fake, 1, .queue = "b", .cpus = 4);
	SUBMIT(fake, .queue = "a", .cpus = 1, .one_with = 1);
	fake->hurried = true;
	fake_tick(fake, HEARD);
	ck_assert_uint_eq(fake->preemptions.count, 0);
	fake->hurried = false;
	fake_tick(fake, HEARD);
	ck_assert_uint_eq(fake->preemptions.count, 1);
	ck_assert_ptr_eq(
		((fake_preemption_t *) fake->preemptions.items[0])->victim,
		older);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		cancelled_claim_uses_the_guarantee_until_its_victim_goes,
		claim_is_restored_only_where_its_room_will_be_free,
		claim_outlasts_its_guarantee_only_if_it_had_victims,
		grace_is_the_signals_lead_within_the_queues_bounds,
		max_grace_below_the_grace_is_warned_of,
		search_that_is_cut_short_takes_nobody_unconfirmed,
	};

	return scene_suite("hold", tests, COP_COUNT(tests));
}
