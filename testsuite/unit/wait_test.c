/* wait_test.c - jobs that give way to other queues, and the text of reasons */
#include <stdio.h>
#include <stdlib.h>

#include "src/common/order/wait.h"
#include "testsuite/unit/sim_suite.h"

#define HALVES "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n"

/* RET the job's reason, without its word, until the next call */
static const char *_reason(const cop_sim_job_t *job)
{
	static char copy[512];
	cop_wait_t wait;
	char *text;

	review();
	if (!cop_wait_of_job(sim->sched->order, job->record, &wait)->cause)
		return "";
	text = cop_wait_text(sim->ledger, &wait);
	snprintf(copy, sizeof(copy), "%s", text);
	free(text);
	return copy;
}

static cop_sim_job_t *_whole_nodes(const char *queue, int nodes)
{
	return SUBMIT(.queue = queue, .nodes = nodes, .priority = 9);
}

START_TEST(large_job_gives_way_until_the_stream_ends)
{
	cop_sim_job_t *large;

	open_cluster("StarveAfter=1\n" HALVES, 8, 1);
	sim->conf.bf_interval = 0;
	SUBMIT(.queue = "b", .tasks = 80, .time_limit = 5);
	run_for(1);
	large = _whole_nodes("a", 6);
	for (int i = 0; i < 30; i++) {
		run_for(1);
		ck_assert_int_eq(count_running("b"), 8);
		assert_says(_reason(large), "room that b is guaranteed");
	}
	run_for(30);
	ck_assert(runs(large));
}
END_TEST

START_TEST(two_large_jobs_do_not_give_way_to_each_other)
{
	cop_sim_job_t *first, *second;

	open_cluster(HALVES, 8, 1);
	first = _whole_nodes("a", 6);
	second = _whole_nodes("b", 6);
	ck_assert_str_eq(_reason(first), "");
	ck_assert_str_eq(_reason(second), "");
}
END_TEST

START_TEST(rival_keeps_only_what_its_jobs_can_use)
{
	open_cluster(HALVES, 8, 1);
	SUBMIT(.queue = "b", .nodes = 3, .tasks = 50);
	run_for(1);
	ck_assert_str_eq(_reason(_whole_nodes("a", 5)), "");
	assert_says(_reason(_whole_nodes("a", 6)), "that b is");
}
END_TEST

START_TEST(queue_with_no_job_waiting_is_no_rival)
{
	open_cluster(HALVES, 8, 1);
	SUBMIT(.queue = "b", .tasks = 4);
	SUBMIT(.queue = "b", .held = true);
	run_for(1);
	ck_assert_str_eq(_reason(_whole_nodes("a", 6)), "");
}
END_TEST

START_TEST(rivals_add_up_along_the_tree)
{
	open_cluster(
		"QueueName=p Capacity=cpu=5\nQueueName=p.a\n"
		"QueueName=p.b Capacity=cpu=1\nQueueName=c Capacity=cpu=3\n",
		8, 1);
	SUBMIT(.queue = "p.b", .tasks = 50);
	SUBMIT(.queue = "c", .tasks = 50);
	run_for(1);
	ck_assert_str_eq(_reason(_whole_nodes("p.a", 4)), "");
	assert_says(_reason(_whole_nodes("p.a", 5)), "that c is");
}
END_TEST

START_TEST(size_that_never_fits_is_named_before_a_passing_rule)
{
	open_cluster("QueueName=a\nLimit=Running User=* Max=jobs=1,cpu=2\n", 1,
		     8);
	PUT(0, .queue = "a");
	ck_assert_str_eq(_reason(SUBMIT(.queue = "a", .cpus = 2)),
			 "user alice may run jobs=1 (coppice.conf:2)");
	ck_assert_str_eq(
		_reason(SUBMIT(.queue = "a", .cpus = 3)),
		"user alice may run cpu=2 and so it can never start (coppice.conf:2)");
}
END_TEST

START_TEST(components_are_too_large_together)
{
	cop_sim_job_t *leader;

	open_cluster("QueueName=a\nLimit=Running User=* Max=cpu=3\n", 2, 8);
	leader = SUBMIT(.queue = "a", .cpus = 2);
	cop_sim_join(sim, leader, SUBMIT(.queue = "a", .cpus = 2));
	assert_says(_reason(leader), "never");
}
END_TEST

START_TEST(job_that_fits_one_partition_some_day_is_not_told_never)
{
	open_cluster("QueueName=a\nLimit=Running Partition=main Max=cpu=1\n"
		     "Limit=Running Partition=gpu Max=jobs=1\n",
		     1, 8);
	sim->nodes[0].partitions = "main,gpu";
	cop_sim_read_nodes(sim);
	PUT(0, .queue = "a", .partitions = "gpu");
	ck_assert_str_eq(
		_reason(SUBMIT(.queue = "a", .cpus = 2,
			       .partitions = "main,gpu")),
		"everyone together may run jobs=1 (coppice.conf:3) in partition gpu; "
		"everyone together may run cpu=1 (coppice.conf:2) in partition main");
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		large_job_gives_way_until_the_stream_ends,
		two_large_jobs_do_not_give_way_to_each_other,
		rival_keeps_only_what_its_jobs_can_use,
		queue_with_no_job_waiting_is_no_rival,
		rivals_add_up_along_the_tree,
		size_that_never_fits_is_named_before_a_passing_rule,
		components_are_too_large_together,
		job_that_fits_one_partition_some_day_is_not_told_never,
	};

	return sim_suite("wait", tests, COP_COUNT(tests));
}
