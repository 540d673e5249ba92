/* limits_test.c - Running limits, ceilings, State and windows */
#include <stdlib.h>

#include "src/common/limits/reason.h"
#include "testsuite/unit/sim_suite.h"

#define HOUR 3600
#define REASON(word, ...)                                                      \
	ck_assert_str_eq(reason_word(SUBMIT(__VA_ARGS__)), word)

START_TEST(named_limit_replaces_one_resource)
{
	open_cluster(
		"Limit=Running User=* Max=jobs=1,cpu=2\nLimit=Running User=bob Max=cpu=4\n",
		2, 8);
	REASON("QueueUserLimit", .cpus = 3);
	REASON("", .user = "bob", .cpus = 4);
	cop_sim_pass(sim, UINT32_MAX);
	REASON("QueueUserLimit", .user = "bob");
}
END_TEST

START_TEST(first_failure_is_that_of_pbs)
{
	open_cluster(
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

	open_cluster(
		"QueueName=p\nQueueName=p.x Users=*\nLimit=Running Queue=p User=* Max=cpu=25%\n",
		2, 8);
	ck_assert(!cop_limits_check_job(sim->ledger, SUBMIT(.cpus = 5)->record,
					&verdict));
	text = cop_verdict_text(sim->ledger, &verdict);
	ck_assert_str_eq(text,
			 "user alice in p may run cpu=4 (coppice.conf:3)");
	free(text);
}
END_TEST

START_TEST(shared_node_counts_once)
{
	open_cluster("Limit=Running User=* Max=node=1\n", 2, 4);
	SUBMIT(.tasks = 8);
	run_for(2);
	ck_assert_int_eq(sim->ledger->cluster.nodes[0].job_count, 4);
	ck_assert_int_eq(sim->ledger->cluster.nodes[1].job_count, 0);
}
END_TEST

START_TEST(suspended_job_counts_for_no_running_limit)
{
	open_cluster("Limit=Running User=* Max=jobs=1\n", 1, 4);
	cop_sim_suspend(sim, PUT(0, .cpus = 1));
	REASON("", .cpus = 1);
}
END_TEST

START_TEST(real_size_binds_only_its_partition)
{
	cop_sim_job_t *job;

	open_cluster("Limit=Running Partition=main Max=cpu=4\n", 3, 8);
	sim->nodes[1].cpus = 4;
	sim->nodes[2].partitions = "gpu";
	cop_sim_fail_node(sim, 1);
	job = SUBMIT(.exclusive = true, .partitions = "main,gpu");
	cop_sim_pass(sim, UINT32_MAX);
	ck_assert(runs(job));
	ck_assert_uint_eq(node_of(job, 0), 2);
}
END_TEST

START_TEST(refused_size_is_tried_again_in_a_larger_pool)
{
	cop_sim_job_t *job;

	open_cluster("QueueName=a Users=* MaxCapacity=50%\n", 3, 8);
	sim->nodes[1].cpus = 4;
	sim->nodes[0].features = "large";
	cop_sim_fail_node(sim, 2);
	job = SUBMIT(.exclusive = true, .features = "large");
	run_for(1);
	ck_assert(!runs(job));
	ck_assert_str_eq(reason_word(job), "QueueMaxCapacity");
	sim->nodes[2].down = false;
	cop_sim_read_nodes(sim);
	run_for(1);
	ck_assert(runs(job));
}
END_TEST

START_TEST(ceiling_in_amounts_holds_on_owned_nodes)
{
	open_cluster(
		"QueueName=a OwnNodes=n0\nQueueName=b Users=* MaxCapacity=cpu=3\n",
		1, 8);
	SUBMIT(.tasks = 8);
	run_for(1);
	ck_assert_int_eq(count_running("b"), 3);
}
END_TEST

START_TEST(parents_ceiling_binds_its_children)
{
	open_cluster(
		"QueueName=p MaxCapacity=50%\nQueueName=p.a\nQueueName=p.b\n",
		1, 8);
	PUT(0, .queue = "p.a", .cpus = 3);
	REASON("", .queue = "p.b");
	REASON("QueueMaxCapacity", .queue = "p.b", .cpus = 2);
	REASON("", .queue = "p.b", .cpus = 2, .reserved = true);
}
END_TEST

START_TEST(only_short_jobs_borrow)
{
	open_cluster("QueueName=a Users=* Capacity=50% BorrowMaxTime=600\n", 1,
		     8);
	REASON("", .cpus = 4);
	REASON("QueueMaxCapacity", .cpus = 5, .time_limit = 660);
	REASON("", .cpus = 5, .time_limit = 600);
}
END_TEST

START_TEST(heterogeneous_job_is_judged_whole)
{
	cop_sim_job_t *leader;

	open_cluster("Limit=Running User=* Max=cpu=100\n", 2, 8);
	sim->nodes[1].partitions = "gpu";
	cop_sim_read_nodes(sim);
	leader = SUBMIT(.partitions = "main,gpu");
	for (int parts = 1; parts <= 100; parts++) {
		ck_assert_str_eq(reason_word(leader), "");
		cop_sim_join(sim, leader, SUBMIT(.partitions = "main,gpu"));
	}
	ck_assert_str_eq(reason_word(leader), "QueueUserLimit");
}
END_TEST

START_TEST(state_of_a_parent_stops_starts)
{
	open_cluster("QueueName=p State=DOWN\nQueueName=p.a Users=*\n", 1, 8);
	REASON("QueueDown", .cpus = 1);
}
END_TEST

START_TEST(window_with_spill)
{
	open_cluster(
		"WindowName=day Days=Mon-Fri Hours=08:00-18:00 Spill=3600\n"
		"QueueName=day When=day\nQueueName=night When=!day\n",
		1, 8);
	REASON("QueueWindow", .queue = "day", .time_limit = HOUR);
	REASON("", .queue = "night", .time_limit = 9 * HOUR);
	skip_time(8 * HOUR);
	REASON("", .queue = "day", .time_limit = 11 * HOUR);
	REASON("QueueWindow", .queue = "day", .time_limit = 11 * HOUR + 1);
	REASON("QueueWindow", .queue = "day");
	REASON("QueueWindow", .queue = "night", .time_limit = HOUR);
}
END_TEST

START_TEST(dedicated_time_keeps_others_out)
{
	open_cluster(
		"WindowName=w Start=2027-01-04T02:00 End=2027-01-04T04:00 Dedicated=YES\n"
		"QueueName=big When=w\nQueueName=rest\n",
		1, 8);
	REASON("", .queue = "rest", .time_limit = 2 * HOUR);
	REASON("QueueWindow", .queue = "rest", .time_limit = 2 * HOUR + 1);
	skip_time(2 * HOUR);
	REASON("QueueWindow", .queue = "rest", .time_limit = 1);
	REASON("", .queue = "big", .time_limit = 2 * HOUR);
	REASON("QueueWindow", .queue = "big", .time_limit = 3 * HOUR);
	skip_time(2 * HOUR);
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

	return sim_suite("gate", tests, COP_COUNT(tests));
}
