/* limits_test.c - Running limits, ceilings, State and windows */
#include <stdlib.h>

#include "src/common/limits/reason.h"
#include "testsuite/unit/scene.h"

#define HOUR 3600
#define REASON(word, ...)                                                      \
	ck_assert_str_eq(fake_reason(fake, SUBMIT(fake, __VA_ARGS__)), word)

START_TEST(named_limit_replaces_one_resource)
{
	scene_open(
		"Limit=Running User=* Max=jobs=1,cpu=2\nLimit=Running User=bob Max=cpu=4\n",
		2, 8);
	REASON("QueueUserLimit", .cpus = 3);
	REASON("", .user = "bob", .cpus = 4);
	fake_pass(fake);
	REASON("QueueUserLimit", .user = "bob");
}
END_TEST

START_TEST(first_failure_is_that_of_pbs)
{
	scene_open(
		"QueueName=a\nQueueName=b\nLimit=Running Account=* Max=cpu=1\n"
		"Limit=Running Group=* Max=cpu=2\nLimit=Running Queue=b Max=cpu=1\n"
		"Limit=Running User=bob Max=jobs=0\n",
		2, 8);
	REASON("QueueAccountLimit", .queue = "a", .cpus = 2);
	REASON("QueueGroupLimit", .queue = "a", .cpus = 3);
	REASON("QueueLimit", .queue = "b", .cpus = 3);
	REASON("QueueUserLimit", .queue = "b", .cpus = 3, .user = "bob");
}
END_TEST

START_TEST(reason_cites_its_line)
{
	cop_verdict_t verdict;
	char *text;

	scene_open(
		"QueueName=p\nQueueName=p.x Users=*\nLimit=Running Queue=p User=* Max=cpu=25%\n",
		2, 8);
	ck_assert(!cop_limits_check_job(
		fake->ledger, fake_record(fake, SUBMIT(fake, .cpus = 5)),
		&verdict));
	text = cop_verdict_text(fake->ledger, &verdict);
	ck_assert_str_eq(text,
			 "user alice in p may run cpu=4 (coppice.conf:3)");
	free(text);
}
END_TEST

START_TEST(shared_node_counts_once)
{
	scene_open("Limit=Running User=* Max=node=1\n", 2, 4);
	SUBMIT(fake, .tasks = 8);
	fake_tick(fake, 2);
	ck_assert_int_eq(fake->nodes[0].jobs, 4);
	ck_assert_int_eq(fake->nodes[1].jobs, 0);
}
END_TEST

START_TEST(suspended_job_counts_for_no_running_limit)
{
	scene_open("Limit=Running User=* Max=jobs=1\n", 1, 4);
	fake_suspend(fake, PUT(fake, 0, .cpus = 1), true);
	REASON("", .cpus = 1);
}
END_TEST

START_TEST(real_size_binds_only_its_partition)
{
	fake_job_t *job;

	scene_open("Limit=Running Partition=main Max=cpu=4\n", 3, 8);
	fake->nodes[1].has[FAKE_CPU] = 4;
	fake->nodes[2].partitions = IN_GPU;
	fake_sync(fake);
	job = SUBMIT(fake, .exclusive = true, .partitions = IN_MAIN | IN_GPU);
	fake_pass(fake);
	ck_assert(fake_runs(job));
	ck_assert_uint_eq(job->node_allocs->node, 2);
}
END_TEST

START_TEST(refused_size_is_tried_again_in_a_larger_pool)
{
	fake_job_t *job;

	scene_open("QueueName=a Users=* MaxCapacity=50%\n", 3, 8);
	fake->nodes[1].has[FAKE_CPU] = 4;
	fake_fail_node(fake, 2);
	job = SUBMIT(fake, .exclusive = true);
	fake_tick(fake, 1);
	ck_assert_str_eq(fake_reason(fake, job), "QueueMaxCapacity");
	fake->nodes[2].down = false;
	fake_sync(fake);
	fake_tick(fake, 1);
	ck_assert(fake_runs(job));
}
END_TEST

START_TEST(ceiling_in_amounts_holds_on_owned_nodes)
{
	scene_open(
		"QueueName=a OwnNodes=n0\nQueueName=b Users=* MaxCapacity=cpu=3\n",
		1, 8);
	fake->nodes[0].owner = "a";
	fake_sync(fake);
	SUBMIT(fake, .tasks = 8);
	fake_tick(fake, 1);
	ck_assert_int_eq(scene_running("b"), 3);
}
END_TEST

START_TEST(parents_ceiling_binds_its_children)
{
	scene_open(
		"QueueName=p MaxCapacity=50%\nQueueName=p.a\nQueueName=p.b\n",
		1, 8);
	PUT(fake, 0, .queue = "p.a", .cpus = 3);
	REASON("", .queue = "p.b");
	REASON("QueueMaxCapacity", .queue = "p.b", .cpus = 2);
	REASON("", .queue = "p.b", .cpus = 2, .reserved = true);
}
END_TEST

START_TEST(only_short_jobs_borrow)
{
	scene_open("QueueName=a Users=* Capacity=50% BorrowMaxTime=600\n", 1,
		   8);
	REASON("", .cpus = 4);
	REASON("QueueMaxCapacity", .cpus = 5, .time_limit = 660);
	REASON("", .cpus = 5, .time_limit = 600);
}
END_TEST

START_TEST(heterogeneous_job_is_judged_whole)
{
	fake_job_t *leader;

	scene_open("Limit=Running User=* Max=cpu=100\n", 2, 8);
	fake->nodes[1].partitions = IN_GPU;
	fake_sync(fake);
	leader = SUBMIT(fake, .partitions = IN_MAIN | IN_GPU);
	for (int parts = 1; parts <= 100; parts++) {
		ck_assert_str_eq(fake_reason(fake, leader), "");
		fake_join(fake, leader,
			  SUBMIT(fake, .partitions = IN_MAIN | IN_GPU));
	}
	ck_assert_str_eq(fake_reason(fake, leader), "QueueUserLimit");
}
END_TEST

START_TEST(state_of_a_parent_stops_starts)
{
	scene_open("QueueName=p State=DOWN\nQueueName=p.a Users=*\n", 1, 8);
	REASON("QueueDown", .cpus = 1);
}
END_TEST

START_TEST(window_with_spill)
{
	scene_open("WindowName=day Days=Mon-Fri Hours=08:00-18:00 Spill=3600\n"
		   "QueueName=day When=day\nQueueName=night When=!day\n",
		   1, 8);
	REASON("QueueWindow", .queue = "day", .time_limit = HOUR);
	REASON("", .queue = "night", .time_limit = 9 * HOUR);
	fake_skip(fake, 8 * HOUR);
	REASON("", .queue = "day", .time_limit = 11 * HOUR);
	REASON("QueueWindow", .queue = "day", .time_limit = 11 * HOUR + 1);
	REASON("QueueWindow", .queue = "day");
	REASON("QueueWindow", .queue = "night", .time_limit = HOUR);
}
END_TEST

START_TEST(dedicated_time_keeps_others_out)
{
	scene_open(
		"WindowName=w Start=2027-01-04T02:00 End=2027-01-04T04:00 Dedicated=YES\n"
		"QueueName=big When=w\nQueueName=rest\n",
		1, 8);
	REASON("", .queue = "rest", .time_limit = 2 * HOUR);
	REASON("QueueWindow", .queue = "rest", .time_limit = 2 * HOUR + 1);
	fake_skip(fake, 2 * HOUR);
	REASON("QueueWindow", .queue = "rest", .time_limit = 1);
	REASON("", .queue = "big", .time_limit = 2 * HOUR);
	REASON("QueueWindow", .queue = "big", .time_limit = 3 * HOUR);
	fake_skip(fake, 2 * HOUR);
	REASON("", .queue = "rest");
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		named_limit_replaces_one_resource,
		first_failure_is_that_of_pbs,
		reason_cites_its_line,
		shared_node_counts_once,
		suspended_job_counts_for_no_running_limit,
		real_size_binds_only_its_partition,
		refused_size_is_tried_again_in_a_larger_pool,
		ceiling_in_amounts_holds_on_owned_nodes,
		parents_ceiling_binds_its_children,
		only_short_jobs_borrow,
		heterogeneous_job_is_judged_whole,
		state_of_a_parent_stops_starts,
		window_with_spill,
		dedicated_time_keeps_others_out,
	};

	return scene_suite("gate", tests, COP_COUNT(tests));
}
