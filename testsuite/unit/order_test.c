/* order_test.c - the steps of the line, starving jobs and peer queues */
#include "testsuite/unit/scene.h"

static int64_t _rank(const fake_job_t *job)
{
	return cop_order_sort_key(fake->ledger, scene_job_part(job));
}

START_TEST(steps_are_in_order)
{
	fake_job_t *jobs[7];

	scene_open(
		"ExpressPriority=9\nQueueName=x Priority=9\nQueueName=p Capacity=50%\n"
		"QueueName=p.a Capacity=50%\nQueueName=p.b\nQueueName=t\n"
		"QueueName=hi Priority=1\nQueueName=down State=DOWN Priority=9\n",
		2, 8);
	jobs[0] = SUBMIT(fake, .queue = "x");
	jobs[1] = SUBMIT(fake, .queue = "p.a");
	jobs[2] = SUBMIT(fake, .queue = "p.b");
	jobs[3] = SUBMIT(fake, .queue = "t");
	jobs[4] = SUBMIT(fake, .queue = "hi", .cpus = 8);
	jobs[5] = SUBMIT(fake, .queue = "t", .cpus = 8);
	jobs[6] = SUBMIT(fake, .queue = "down");
	for (size_t i = 1; i < COP_COUNT(jobs); i++)
		ck_assert_int_gt(_rank(jobs[i - 1]), _rank(jobs[i]));
}
END_TEST

START_TEST(guarantee_lifts_only_what_fits_it)
{
	scene_open("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		   8);
	SUBMIT(fake, .queue = "a", .tasks = 8, .priority = 9);
	SUBMIT(fake, .queue = "b", .tasks = 8);
	fake_tick(fake, 1);
	ck_assert_int_eq(scene_running("a"), 2);
	ck_assert_int_eq(scene_running("b"), 6);
}
END_TEST

START_TEST(job_at_the_end_of_the_line_is_judged_alone)
{
	fake_job_t *first, *second, *urgent;
	uint32_t ranking;

	scene_open("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		   8);
	first = SUBMIT(fake, .queue = "a", .cpus = 2);
	cop_order_rank_pending(fake->ledger);
	ranking = fake->ledger->ranking;
	second = SUBMIT(fake, .queue = "a", .cpus = 2);
	cop_order_rank_pending(fake->ledger);
	ck_assert_uint_eq(fake->ledger->ranking, ranking);
	ck_assert_int_eq(fake_record(fake, first)->parts->tier,
			 COP_TIER_OWN_GUARANTEE);
	ck_assert_int_lt(fake_record(fake, second)->parts->tier,
			 COP_TIER_GUARANTEE);
	ck_assert_int_gt(fake_record(fake, second)->parts->tier,
			 COP_TIER_BLOCKED);

	urgent = SUBMIT(fake, .queue = "a", .cpus = 2, .priority = 9);
	cop_order_rank_pending(fake->ledger);
	ck_assert_int_eq(fake_record(fake, urgent)->parts->tier,
			 COP_TIER_OWN_GUARANTEE);
	ck_assert_int_lt(fake_record(fake, first)->parts->tier,
			 COP_TIER_GUARANTEE);
}
END_TEST

START_TEST(newcomers_get_a_step_without_a_whole_ranking)
{
	fake_job_t *borrower, *owner;
	uint32_t ranking;

	scene_open("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		   8);
	borrower = SUBMIT(fake, .queue = "a", .cpus = 8);
	cop_order_rank_pending(fake->ledger);
	ranking = fake->ledger->ranking;
	fake_end(fake, SUBMIT(fake, .queue = "b"));
	owner = SUBMIT(fake, .queue = "b", .priority = 9);
	cop_order_rank_newcomers(fake->ledger);
	ck_assert_uint_eq(fake->ledger->ranking, ranking);
	ck_assert_int_gt(fake_record(fake, owner)->parts->tier,
			 fake_record(fake, borrower)->parts->tier);
	ck_assert(cop_order_is_stale(fake->ledger));
}
END_TEST

START_TEST(array_loses_its_step_without_a_ranking)
{
	cop_job_part_t *job_part;

	scene_open("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		   8);
	job_part = fake_record(fake, SUBMIT(fake, .queue = "a", .tasks = 8))
			   ->parts;
	cop_order_rank_pending(fake->ledger);
	ck_assert(!cop_order_task_started(job_part));
	ck_assert_int_eq(job_part->tier, COP_TIER_OWN_GUARANTEE);
	ck_assert(cop_order_task_started(job_part));
	ck_assert_int_eq(job_part->tier, COP_TIER_REST);
	ck_assert(!cop_order_task_started(job_part));
}
END_TEST

START_TEST(single_queue_keeps_the_schedulers_order)
{
	fake_job_t *large, *small;

	scene_open("ReclaimAfter=5\n", 1, 8);
	fake->strict = true;
	PUT(fake, 0, .cpus = 4);
	large = SUBMIT(fake, .cpus = 8, .priority = 9);
	small = SUBMIT(fake, .cpus = 1);
	fake_tick(fake, 20);
	ck_assert(!fake_runs(small));
	ck_assert_int_eq(_rank(large), _rank(small));
}
END_TEST

START_TEST(queue_with_the_whole_pool_keeps_the_schedulers_order)
{
	fake_job_t *large, *small;

	scene_open("ReclaimAfter=5\nQueueName=a Users=* Capacity=100%\n"
		   "QueueName=guest Capacity=0%\n",
		   1, 8);
	fake->strict = true;
	PUT(fake, 0, .cpus = 4);
	large = SUBMIT(fake, .cpus = 8, .priority = 9);
	small = SUBMIT(fake, .cpus = 1);
	fake_tick(fake, 20);
	ck_assert(!fake_runs(small));
	ck_assert_int_eq(_rank(large), _rank(small));
	ck_assert_int_gt(_rank(small), _rank(SUBMIT(fake, .queue = "guest")));
}
END_TEST

START_TEST(large_job_starts_despite_small_ones)
{
	fake_job_t *large;

	scene_open(
		"StarveAfter=30 ReclaimAfter=2 GraceTime=1\n"
		"QueueName=a Users=* Capacity=50%\nQueueName=b Capacity=50%\n",
		1, 8);
	fake->strict = true;
	PUT(fake, 0, .time_limit = 10);
	large = SUBMIT(fake, .cpus = 8, .priority = 9, .time_limit = 100);
	for (int second = 0; second < 45; second++) {
		if (second % 4 == 0)
			SUBMIT(fake, .time_limit = 10);
		ck_assert(second >= 30 || !fake_runs(large));
		fake_tick(fake, 1);
	}
	ck_assert(fake_runs(large));
}
END_TEST

START_TEST(own_nodes_lift_only_jobs_that_can_use_them)
{
	scene_open(
		"QueueName=a Users=* OwnNodes=n0\nQueueName=b Capacity=100%\n",
		2, 8);
	fake->nodes[0].owner = "a";
	scene_gpus(1, 1, 2, NULL);
	ck_assert_int_eq(scene_job_part(SUBMIT(fake, .cpus = 2))->tier,
			 COP_TIER_OWN_GUARANTEE);
	ck_assert_int_lt(scene_job_part(SUBMIT(fake, .gpus = 1))->tier,
			 COP_TIER_GUARANTEE);
}
END_TEST

START_TEST(job_at_its_own_ceiling_leaves_the_guarantee_to_siblings)
{
	scene_open(
		"QueueName=p Capacity=50%\nQueueName=p.a MaxCapacity=25%\nQueueName=p.b\n",
		1, 8);
	PUT(fake, 0, .queue = "p.a", .cpus = 2);
	ck_assert_int_eq(
		scene_job_part(SUBMIT(fake, .queue = "p.a", .cpus = 2))->rights,
		0);
	ck_assert_int_eq(
		scene_job_part(SUBMIT(fake, .queue = "p.b", .cpus = 2))->tier,
		COP_TIER_GUARANTEE);
}
END_TEST

START_TEST(idle_peer_pulls_jobs)
{
	fake_job_t *own;

	scene_open("QueueName=a Users=* MaxCapacity=25%\n"
		   "QueueName=b Capacity=75% PullFrom=a DenyUsers=eve\n",
		   1, 8);
	PUT(fake, 0, .cpus = 2);
	SUBMIT(fake, .user = "eve");
	SUBMIT(fake, .cpus = 2);
	own = SUBMIT(fake, .queue = "b", .cpus = 8);
	fake_tick(fake, 2);
	ck_assert_int_eq(scene_running(NULL), 1);
	fake_end(fake, own);
	fake_tick(fake, 2);
	ck_assert_int_eq(scene_running("a"), 1);
	ck_assert_int_eq(scene_running("b"), 1);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		steps_are_in_order,
		guarantee_lifts_only_what_fits_it,
		job_at_the_end_of_the_line_is_judged_alone,
		newcomers_get_a_step_without_a_whole_ranking,
		array_loses_its_step_without_a_ranking,
		single_queue_keeps_the_schedulers_order,
		queue_with_the_whole_pool_keeps_the_schedulers_order,
		large_job_starts_despite_small_ones,
		own_nodes_lift_only_jobs_that_can_use_them,
		job_at_its_own_ceiling_leaves_the_guarantee_to_siblings,
		idle_peer_pulls_jobs,
	};

	return scene_suite("order", tests, COP_COUNT(tests));
}
