/* sim_test.c - the model of Slurm: its clock, its jobs and its schedulers */
#include <stdlib.h>

#include "testsuite/unit/sim_suite.h"

#define DAY (24 * 3600)
#define OWNER                                                                  \
	"ReclaimAfter=10 GraceTime=30\nQueueName=a Capacity=100%\nQueueName=b\n"

START_TEST(events_come_out_by_time_and_then_by_age)
{
	cop_sim_events_t events = { 0 };
	cop_sim_event_t last = { 0 };
	uint64_t random = 0;
	int taken = 0;

	for (int added = 0; added < 1000 || events.count;) {
		cop_sim_event_t next;

		if (added < 1000 && (!events.count || draw(&random, 3))) {
			cop_sim_events_add(&events,
					   last.time + 1 + draw(&random, 20),
					   COP_EVENT_EPILOG, NULL);
			added++;
			continue;
		}
		next = cop_sim_events_take(&events);
		ck_assert(next.time > last.time || (next.time == last.time &&
						    next.serial > last.serial));
		last = next;
		taken++;
	}
	ck_assert_int_eq(taken, 1000);
	free(events.at);
}
END_TEST

START_TEST(job_ends_by_its_run_time_or_its_limit)
{
	cop_sim_job_t *early, *cut;

	open_cluster("", 1, 1);
	early = SUBMIT(.time_limit = 1000, .run_time = 40);
	cut = SUBMIT(.time_limit = 100, .run_time = 500);
	run_for(1);
	ck_assert_int_eq(early->record->end, START_TIME + 1001);
	cop_sim_run_until(sim, COP_NEVER);
	ck_assert_int_eq(early->ended, START_TIME + 41);
	ck_assert_int_eq(cut->since, early->ended);
	ck_assert_int_eq(cut->ended, cut->since + 100);
}
END_TEST

START_TEST(idle_days_cost_no_steps)
{
	open_cluster("", 1, 1);
	SUBMIT(.begin = START_TIME + 10 * DAY, .run_time = 20 * DAY);
	SUBMIT(.begin = START_TIME + 11 * DAY, .run_time = 20 * DAY);
	run_for(365 * DAY);
	ck_assert_int_eq(cop_sim_job(sim, 1)->since, START_TIME + 10 * DAY);
	ck_assert_int_eq(cop_sim_job(sim, 2)->ended, START_TIME + 50 * DAY);
	ck_assert_uint_lt(sim->steps, 15);
}
END_TEST

START_TEST(job_starts_when_its_window_opens)
{
	cop_sim_job_t *job;

	open_cluster(
		"WindowName=w Hours=08:00-18:00\nQueueName=a Users=* When=w\n",
		1, 1);
	job = SUBMIT(.run_time = 60);
	run_for(DAY);
	ck_assert_int_eq(job->since, START_TIME + 8 * 3600);
	ck_assert_uint_lt(sim->steps, 10);
}
END_TEST

START_TEST(victim_starts_again_from_nothing)
{
	cop_sim_job_t *victim, *job;

	open_cluster(OWNER, 1, 1);
	sim->conf.requeue_delay = 120;
	victim = PUT(0, .queue = "b", .run_time = 1000, .epilog = 7);
	job = SUBMIT(.queue = "a", .run_time = 5);
	cop_sim_run_until(sim, COP_NEVER);
	ck_assert_uint_eq(victim->earlier_run, 1 + 10 + 30);
	ck_assert_int_eq(job->since, START_TIME + 41 + 7);
	ck_assert_int_eq(victim->ended, START_TIME + 41 + 120 + 1000);
}
END_TEST

START_TEST(victim_that_finishes_in_its_grace_is_not_requeued)
{
	cop_sim_job_t *victim;

	open_cluster(OWNER, 1, 1);
	victim = PUT(0, .queue = "b", .run_time = 20);
	SUBMIT(.queue = "a");
	run_for(100);
	ck_assert_uint_eq(sim->preemptions.count, 1);
	ck_assert_uint_eq(victim->preemptions, 0);
	ck_assert_int_eq(victim->ended, START_TIME + 20);
}
END_TEST

START_TEST(backfill_starts_only_what_delays_no_plan)
{
	cop_sim_job_t *large, *slow, *quick;

	open_cluster("", 2, 1);
	sim->conf.bf_interval = 30;
	sim->conf.bf_window = DAY;
	PUT(0, .time_limit = 100);
	large = SUBMIT(.nodes = 2, .time_limit = 10);
	slow = SUBMIT(.time_limit = 71);
	quick = SUBMIT(.time_limit = 70);
	cop_sim_run_until(sim, COP_NEVER);
	ck_assert_int_eq(quick->since, START_TIME + 30);
	ck_assert_int_eq(large->since, START_TIME + 100);
	ck_assert_int_eq(slow->since, START_TIME + 110);
}
END_TEST

START_TEST(backfill_keeps_no_nodes_past_its_window)
{
	cop_sim_job_t *slow;

	open_cluster("", 2, 1);
	sim->conf.bf_window = 50;
	PUT(0, .time_limit = 100);
	SUBMIT(.nodes = 2);
	slow = SUBMIT(.time_limit = 500);
	run_for(1);
	ck_assert(runs(slow));
}
END_TEST

START_TEST(selector_counts_any_gres_and_licence)
{
	open_cluster("", 2, 8);
	sim->nodes[1].gres = "fpga:2,nic:fast:3";
	sim->licenses = "y:5";
	load_policy("");
	SUBMIT(.gres = "fpga,nic:1", .tasks = 3);
	SUBMIT(.licenses = "y:2", .tasks = 3, .priority = 9);
	run_for(1);
	ck_assert_int_eq(node_free(0, DIM_CPU), 6);
	ck_assert_int_eq(node_free(1, DIM_CPU), 6);
	ck_assert_ptr_null(SUBMIT(.gres = "tpu"));
	ck_assert_ptr_null(SUBMIT(.partitions = "main,other"));
}
END_TEST

START_TEST(selector_keeps_to_switches_and_to_closed_nodes)
{
	cop_sim_job_t *job;

	open_cluster("", 4, 4);
	sim->nodes[2].leaf = sim->nodes[3].leaf = 1;
	cop_sim_read_nodes(sim);
	PUT(0, .user = "bob", .exclusive_user = true);
	job = SUBMIT(.nodes = 2, .spread = 4, .switches = 1);
	run_for(1);
	ck_assert(node_of(job, 0) == 2 && node_of(job, 1) == 3);
	ck_assert_int_eq(held_on(job, 0, DIM_CPU) + held_on(job, 1, DIM_CPU),
			 6);
}
END_TEST

START_TEST(mode_report_enforces_nothing)
{
	open_cluster("Mode=Report\nLimit=Running User=* Max=jobs=1\n", 1, 4);
	SUBMIT(.tasks = 4);
	run_for(1);
	ck_assert_int_eq(count_running(NULL), 4);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		events_come_out_by_time_and_then_by_age,
		job_ends_by_its_run_time_or_its_limit,
		idle_days_cost_no_steps,
		job_starts_when_its_window_opens,
		victim_starts_again_from_nothing,
		victim_that_finishes_in_its_grace_is_not_requeued,
		backfill_starts_only_what_delays_no_plan,
		backfill_keeps_no_nodes_past_its_window,
		selector_counts_any_gres_and_licence,
		selector_keeps_to_switches_and_to_closed_nodes,
		mode_report_enforces_nothing,
	};

	return sim_suite("sim", tests, COP_COUNT(tests));
}
