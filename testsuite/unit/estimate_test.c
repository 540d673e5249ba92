/* estimate_test.c - when a job that a rule stops is told that it may start */
#include <stdio.h>

#include "src/common/limits/estimate.h"
#include "src/common/report/why.h"
#include "testsuite/unit/sim_suite.h"

#define HOUR 3600L
#define ONE_QUEUE "QueueName=a Users=* Capacity=100%\n"
#define ONE_JOB ONE_QUEUE "Limit=Running User=* Max=jobs=1\n"
#define TWO_JOBS ONE_QUEUE "Limit=Running User=* Max=jobs=2\n"
#define HALF "QueueName=a Users=* Capacity=50% MaxCapacity=50%\n"

static cop_estimate_t _estimate(const cop_sim_job_t *job)
{
	review();
	return cop_limits_estimate(sim->ledger, job->record, job->record->parts,
				   0);
}

/* RET the seconds from the test's beginning to the job's estimated start */
static time_t _start(const cop_sim_job_t *job)
{
	cop_estimate_t estimate = _estimate(job);

	ck_assert_int_eq(estimate.outlook, COP_OUTLOOK_START);
	return estimate.start - START_TIME;
}

/* RET the value at a JSON pointer in the job's why, until the next call */
static const char *_why(const cop_sim_job_t *job, const char *pointer)
{
	static char copy[256];
	json_object *entry = cop_json_document(), *value = NULL;

	review();
	cop_why_job(sim->sched->order, job->record, true, true, entry);
	json_pointer_get(entry, pointer, &value);
	snprintf(copy, sizeof(copy), "%s",
		 value ? json_object_get_string(value) : "");
	json_object_put(entry);
	return copy;
}

START_TEST(every_rule_is_waited_out)
{
	open_cluster(HALF "Limit=Running User=* Max=jobs=1\n", 8, 1);
	PUT(0, .time_limit = HOUR);
	PUT(1, .user = "bob", .nodes = 2, .time_limit = 3 * HOUR);
	PUT(3, .user = "carol", .time_limit = 5 * HOUR);
	ck_assert_int_eq(_start(SUBMIT(.nodes = 2)), 3 * HOUR);
}
END_TEST

START_TEST(jobs_and_tasks_ahead_go_first)
{
	cop_sim_job_t *array, *last;

	open_cluster(TWO_JOBS, 8, 1);
	PUT(0, .time_limit = HOUR);
	PUT(1, .time_limit = HOUR);
	array = SUBMIT(.tasks = 5, .time_limit = 2 * HOUR);
	SUBMIT(.held = true);
	SUBMIT(.user = "bob");
	SUBMIT(.time_limit = HOUR);
	last = SUBMIT(.time_limit = HOUR);
	SUBMIT(.tasks = 9);
	ck_assert_int_eq(_start(array), HOUR);
	assert_says(_why(array, "/estimate/text"), "its next task may start");
	ck_assert_int_eq(_start(last), 6 * HOUR);
	assert_says(_why(last, "/estimate/text"), "wait ahead of it");
}
END_TEST

/* Jobs of many sizes that run to their limits, under a limit and a ceiling */
START_TEST(the_estimate_comes_true)
{
	uint64_t seed = 7;

	for (int round = 0; round < 20; round++) {
		cop_sim_job_t *job = NULL;
		time_t start;

		open_cluster(HALF "Limit=Running User=* Max=jobs=3\n", 8, 1);
		for (int i = 0; i < 12; i++) {
			uint32_t time = 100 * (1 + draw(&seed, 50));

			job = SUBMIT(.nodes = 1 + round % 2, .time_limit = time,
				     .run_time = time);
		}
		run_for(1);
		start = _start(job);
		run_for(start - 20);
		ck_assert(!job->started);
		run_for(40);
		ck_assert(runs(job));
	}
}
END_TEST

START_TEST(a_small_job_passes_a_large_one)
{
	open_cluster(HALF, 8, 1);
	PUT(0, .time_limit = HOUR);
	PUT(1, .nodes = 3, .time_limit = 2 * HOUR);
	SUBMIT(.nodes = 4, .time_limit = HOUR);
	ck_assert_int_eq(_start(SUBMIT(.time_limit = HOUR)), HOUR);
}
END_TEST

START_TEST(no_start_is_in_sight)
{
	cop_sim_job_t *job;

	open_cluster(ONE_JOB "Limit=Running User=dave Max=cpu=1\n", 8, 1);
	PUT(0, .user = "alice");
	job = SUBMIT(.user = "alice");
	ck_assert_str_eq(_why(job, "/estimate/outlook"), "endless");
	ck_assert_str_eq(_why(job, "/estimate/start"), "");

	PUT(1, .user = "bob", .time_limit = HOUR);
	ck_assert_int_eq(_start(SUBMIT(.user = "bob")), HOUR);
	job = SUBMIT(.user = "bob");
	ck_assert_str_eq(_why(job, "/estimate/outlook"), "endless");

	PUT(2, .user = "carol", .time_limit = HOUR * 24 * 400);
	job = SUBMIT(.user = "carol");
	ck_assert_str_eq(_why(job, "/estimate/outlook"), "far");

	job = SUBMIT(.user = "dave", .nodes = 2);
	ck_assert_str_eq(_why(job, "/estimate/outlook"), "never");
}
END_TEST

START_TEST(a_job_with_no_end_matters_only_if_its_room_is_needed)
{
	open_cluster(TWO_JOBS, 8, 1);
	PUT(0, .time_limit = 0);
	PUT(1, .time_limit = HOUR);
	ck_assert_int_eq(_start(SUBMIT(.time_limit = 0)), HOUR);
}
END_TEST

START_TEST(a_long_line_gives_only_the_earliest_time)
{
	cop_estimate_t estimate;

	open_cluster(ONE_JOB, 8, 1);
	PUT(0, .time_limit = 60);
	SUBMIT(.tasks = 100000, .time_limit = 60);
	estimate = _estimate(SUBMIT(.time_limit = 60));
	ck_assert_int_eq(estimate.outlook, COP_OUTLOOK_LATER);
	ck_assert_int_gt(estimate.start, START_TIME + 24 * HOUR);
}
END_TEST

START_TEST(components_need_room_together)
{
	cop_sim_job_t *leader, *comp;

	open_cluster(TWO_JOBS, 8, 1);
	PUT(0, .time_limit = HOUR);
	PUT(1, .time_limit = 2 * HOUR);
	leader = SUBMIT(.time_limit = HOUR);
	comp = SUBMIT(.time_limit = HOUR);
	cop_sim_join(sim, leader, comp);
	ck_assert_int_eq(_start(leader), 2 * HOUR);
	ck_assert_int_eq(_start(comp), 2 * HOUR);
}
END_TEST

START_TEST(a_shared_node_is_freed_by_its_last_job)
{
	open_cluster(ONE_QUEUE "Limit=Running User=* Max=node=2\n", 8, 4);
	PUT(0, .time_limit = HOUR);
	PUT(0, .time_limit = 3 * HOUR);
	PUT(1, .time_limit = 4 * HOUR);
	ck_assert_int_eq(_start(SUBMIT(.exclusive = true)), 3 * HOUR);
}
END_TEST

START_TEST(room_that_comes_outside_a_window_waits_for_it)
{
	open_cluster("WindowName=night Hours=00:00-06:00\n"
		     "QueueName=a Users=* When=night\n"
		     "Limit=Running User=* Max=jobs=1\n",
		     8, 1);
	PUT(0, .time_limit = 8 * HOUR);
	ck_assert_int_eq(_start(SUBMIT(.time_limit = HOUR)), 24 * HOUR);
}
END_TEST

START_TEST(an_owner_waits_for_its_own_nodes)
{
	open_cluster("QueueName=a Users=* OwnNodes=n[0-1] MaxCapacity=0%\n", 8,
		     1);
	PUT(0, .time_limit = 2 * HOUR);
	PUT(1, .time_limit = HOUR);
	ck_assert_int_eq(_start(SUBMIT(.time_limit = HOUR)), HOUR);
}
END_TEST

START_TEST(the_job_has_the_best_of_its_partitions)
{
	cop_sim_job_t *job;

	open_cluster(ONE_QUEUE "Limit=Running Partition=main Max=jobs=1\n"
			       "Limit=Running Partition=gpu Max=jobs=1\n",
		     8, 1);
	sim->nodes[1].partitions = "gpu";
	cop_sim_read_nodes(sim);
	PUT(0, .time_limit = 2 * HOUR);
	job = SUBMIT(.partitions = "main,gpu");
	ck_assert_str_eq(_why(job, "/estimate"), "");
	PUT(1, .partitions = "gpu", .time_limit = HOUR);
	assert_says(_why(job, "/partitions/0/estimate/text"), "T02:00:00");
	assert_says(_why(job, "/estimate/text"), "T01:00:00");
	ck_assert_str_eq(_why(SUBMIT(.held = true), "/estimate"), "");
}
END_TEST

START_TEST(only_guaranteed_jobs_free_the_guarantee)
{
	cop_sim_job_t *job;

	open_cluster("QueueName=a Users=* Capacity=25%\n", 8, 1);
	PUT(0, .time_limit = 2 * HOUR);
	PUT(1, .time_limit = 3 * HOUR);
	PUT(2, .time_limit = HOUR);
	PUT(3, .time_limit = HOUR, .comment = "class=idle");
	SUBMIT(.nodes = 8, .time_limit = HOUR);
	job = SUBMIT(.time_limit = 5 * HOUR, .comment = "class=guaranteed");
	ck_assert_int_eq(_start(job), 2 * HOUR);
	assert_says(_why(job, "/partitions/0/remedy"), "class=normal");
	ck_assert_int_eq(_start(SUBMIT(.comment = "class=guaranteed")),
			 3 * HOUR);
}
END_TEST

START_TEST(idle_jobs_free_a_ceiling_but_not_borrow_max_time)
{
	open_cluster("QueueName=a Capacity=25% BorrowMaxTime=60\n"
		     "QueueName=b Capacity=25% MaxCapacity=25%\n",
		     8, 1);
	sim->no_claims = true;
	for (int i = 0; i < 2; i++) {
		const char *queue = i ? "b" : "a";

		PUT(3 * i, .queue = queue, .time_limit = 2 * HOUR);
		PUT(3 * i + 1, .queue = queue, .time_limit = HOUR,
		    .comment = "class=idle");
	}
	ck_assert_int_eq(_start(SUBMIT(.queue = "a", .nodes = 2)), 2 * HOUR);
	ck_assert_int_eq(_start(SUBMIT(.queue = "b")), HOUR);
}
END_TEST

START_TEST(an_idle_job_waits_behind_later_jobs)
{
	cop_sim_job_t *job;

	open_cluster(ONE_QUEUE, 2, 1);
	PUT(0, .time_limit = HOUR);
	job = SUBMIT(.comment = "class=idle");
	ck_assert_str_eq(_why(job, "/estimate"), "");
	PUT(1, .time_limit = 4 * HOUR);
	SUBMIT(.tasks = 2, .time_limit = HOUR);
	ck_assert_str_eq(_why(job, "/estimate/outlook"), "later");
	assert_says(_why(job, "/estimate/text"), "T03:00:00 or later");
	SUBMIT(.tasks = 2);
	ck_assert_str_eq(_why(job, "/estimate/outlook"), "endless");
}
END_TEST

START_TEST(a_teammate_does_not_wait_out_a_sweep)
{
	open_cluster("QueueName=a Users=* MaxCapacity=25% UserShare=ORDER\n", 8,
		     1);
	PUT(0, .time_limit = HOUR);
	PUT(1, .time_limit = 2 * HOUR);
	SUBMIT(.tasks = 100, .time_limit = HOUR);
	ck_assert_int_eq(_start(SUBMIT(.user = "bob")), HOUR);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		every_rule_is_waited_out,
		jobs_and_tasks_ahead_go_first,
		the_estimate_comes_true,
		a_small_job_passes_a_large_one,
		no_start_is_in_sight,
		a_job_with_no_end_matters_only_if_its_room_is_needed,
		a_long_line_gives_only_the_earliest_time,
		components_need_room_together,
		a_shared_node_is_freed_by_its_last_job,
		room_that_comes_outside_a_window_waits_for_it,
		an_owner_waits_for_its_own_nodes,
		the_job_has_the_best_of_its_partitions,
		only_guaranteed_jobs_free_the_guarantee,
		idle_jobs_free_a_ceiling_but_not_borrow_max_time,
		an_idle_job_waits_behind_later_jobs,
		a_teammate_does_not_wait_out_a_sweep,
	};

	return sim_suite("estimate", tests, COP_COUNT(tests));
}
