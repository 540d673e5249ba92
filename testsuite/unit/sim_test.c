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

START_TEST(timed_passes_keep_their_distance_and_depth)
{
	cop_sim_job_t *second, *deep = NULL;

	open_cluster("", 1, 20);
	sim->conf = COP_SIM_DEFAULT_CONF;
	sim->conf.bf_interval = 0;
	sim->conf.default_queue_depth = 4;
	run_for(10);
	SUBMIT(.user = "alice");
	run_for(1);
	second = SUBMIT(.user = "alice");
	for (int i = 0; i < 5; i++)
		deep = SUBMIT(.user = "alice");
	run_for(100);
	ck_assert_int_eq(second->since, START_TIME + 11 + 3);
	ck_assert_int_eq(deep->since, START_TIME + 60);
}
END_TEST

START_TEST(fair_share_puts_the_lighter_user_first_until_age_outweighs_it)
{
	for (int by_age = 0; by_age < 2; by_age++) {
		cop_sim_job_t *heavy, *light;

		open_cluster("", 1, 1);
		sim->conf.priority.fair_share = 1000;
		sim->conf.priority.age = by_age * 10000000;
		SUBMIT(.user = "alice", .run_time = 1000);
		heavy = SUBMIT(.user = "alice");
		run_for(500);
		light = SUBMIT(.user = "bob");
		run_for(600);
		ck_assert(runs(by_age ? heavy : light));
	}
}
END_TEST

START_TEST(backlog_keeps_the_order_and_hides_no_owner)
{
	const uint32_t count = 3 * COP_SIM_LINE;
	cop_sim_job_t *late;

	open_cluster("Limit=Running User=* Max=jobs=1\n"
		     "Limit=Submitted User=* Max=jobs=1500\n",
		     2, 1);
	for (uint32_t i = 0; i < count; i++)
		SUBMIT(.run_time = 10);
	ck_assert_ptr_null(SUBMIT(.run_time = 10));
	late = SUBMIT(.user = "bob");
	run_for(1);
	check_ledger();
	ck_assert(runs(late));
	ck_assert_uint_eq(sim->ledger->aside.count, count - COP_SIM_LINE - 1);
	cop_sim_run_until(sim, COP_NEVER);
	for (uint32_t id = 1; id <= count; id++)
		ck_assert_int_eq(cop_sim_job(sim, id)->ended,
				 START_TIME + 1 + 10 * id);
}
END_TEST

START_TEST(backlog_comes_back_in_line_as_other_owners_leave_it)
{
	cop_sim_job_t *hidden;

	open_cluster("Limit=Running User=bob Max=cpu=2\n", 1, 4);
	PUT(0, .user = "bob");
	for (int i = 0; i < COP_SIM_LINE; i++)
		SUBMIT(.cpus = 3, .run_time = 1);
	for (int i = 0; i < COP_SIM_LINE / 2; i++)
		SUBMIT(.user = "bob", .cpus = 2);
	hidden = SUBMIT(.user = "bob");
	ck_assert(hidden->in_backlog);
	run_for(COP_SIM_LINE + 5);
	ck_assert(runs(hidden));
}
END_TEST

START_TEST(requeued_jobs_do_not_lengthen_the_line)
{
	open_cluster("", 1, 1);
	sim->conf.requeue_delay = 10000;
	for (int i = 0; i < 2 * COP_SIM_LINE; i++)
		SUBMIT(.user = "bob");
	for (int i = 0; i < 50; i++) {
		run_for(5);
		cop_sim_requeue(
			sim,
			cop_sim_job(sim,
				    sim->ledger->cluster.nodes->jobs->job->id));
	}
	check_ledger();
	ck_assert_uint_le(sim->ledger->waiting.count, COP_SIM_LINE + 1);
}
END_TEST

START_TEST(requeued_job_loses_its_place_except_under_priority_basic)
{
	for (int basic = 0; basic < 2; basic++) {
		cop_sim_job_t *old, *new;

		open_cluster("", 1, 1);
		sim->conf.priority.basic = basic;
		old = PUT(0, .user = "bob");
		SUBMIT(.run_time = 50);
		new = SUBMIT(.user = "bob");
		run_for(10);
		cop_sim_requeue(sim, old);
		run_for(100);
		ck_assert(runs(basic ? old : new));
	}
}
END_TEST

/*
 * The long job would have been planned on the idle node, but for the wide one.
 */
START_TEST(backfill_plans_far_enough_to_keep_a_long_job_back)
{
	cop_sim_job_t *quick;

	open_cluster("", 3, 1);
	sim->conf.bf_window = DAY;
	PUT(1, .time_limit = 100);
	PUT(2, .time_limit = 9000);
	SUBMIT(.nodes = 3, .time_limit = 10);
	SUBMIT(.nodes = 2, .time_limit = 20000);
	quick = SUBMIT(.time_limit = 200);
	run_for(1);
	ck_assert(runs(quick));
}
END_TEST

START_TEST(backfill_plans_only_the_first_tasks_of_an_array)
{
	for (uint32_t planned = 1; planned <= 2; planned++) {
		cop_sim_job_t *slow;

		open_cluster("", 2, 2);
		sim->conf.bf_window = DAY;
		sim->conf.bf_max_job_array_resv = planned;
		PUT(0, .cpus = 2, .time_limit = 100);
		PUT(1, .time_limit = 200);
		for (int task = 0; task < 2; task++)
			SUBMIT(.cpus = 2, .time_limit = 900, .array = &planned);
		slow = SUBMIT(.time_limit = 500);
		run_for(1);
		ck_assert(runs(slow) == (planned == 1));
	}
}
END_TEST

/* From 64 nodes on, backfill goes by a list of ends and not by each node. */
START_TEST(backfill_plans_the_same_start_on_few_nodes_and_on_many)
{
	for (int nodes = 8; nodes <= 128; nodes *= 16) {
		cop_sim_job_t *large, *slow, *quick;

		open_cluster("", nodes, 2);
		sim->conf.bf_window = DAY;
		for (int i = 1; i < nodes; i++)
			PUT(i, .time_limit = i < nodes / 2 ? 100 : 900);
		large = SUBMIT(.nodes = nodes / 2, .cpus = 2, .time_limit = 10);
		slow = SUBMIT(.cpus = 2, .time_limit = 100);
		quick = SUBMIT(.cpus = 2, .time_limit = 99);
		cop_sim_run_until(sim, COP_NEVER);
		ck_assert_int_eq(quick->since, START_TIME + 1);
		ck_assert_int_eq(large->since, START_TIME + 100);
		ck_assert_int_eq(slow->since, START_TIME + 110);
	}
}
END_TEST

START_TEST(selector_takes_light_nodes_whole_cores_and_memory_by_cpu)
{
	cop_sim_job_t *job;

	open_cluster("", 3, 8);
	sim->nodes[0].weight = 5;
	sim->nodes[1].cpu_unit = sim->nodes[2].cpu_unit = 2;
	cop_sim_read_nodes(sim);
	job = SUBMIT(.max_nodes = 3, .spread = 6, .mem_per_cpu = 2000);
	run_for(1);
	ck_assert(node_of(job, 0) == 1 && node_of(job, 1) == 2);
	ck_assert_int_eq(held_on(job, 1, DIM_CPU), 4);
	ck_assert_int_eq(node_free(2, DIM_MEM), 0);
}
END_TEST

START_TEST(blocked_claim_costs_a_lazy_sim_no_steps)
{
	cop_sim_job_t *job;

	open_cluster(OWNER "QueueName=c DisablePreemption=YES\n", 2, 1);
	sim->lazy = true;
	PUT(0, .queue = "c", .run_time = DAY);
	PUT(1, .queue = "b");
	job = SUBMIT(.queue = "a", .nodes = 2);
	run_for(2 * DAY);
	ck_assert_int_eq(job->since, START_TIME + DAY + 30);
	ck_assert_uint_lt(sim->steps, 30);
}
END_TEST

/* The run loses 2 x (3 h + the wait), and the claimant 4 x the wait. */
START_TEST(spared_run_costs_a_lazy_sim_few_steps)
{
	cop_sim_job_t *job;

	open_cluster(
		"StarveAfter=UNLIMITED TerminationFactor=1 RoundLimit=100%\n"
		"QueueName=a Capacity=cpu=4\n"
		"QueueName=b Capacity=cpu=2\n",
		7, 1);
	sim->lazy = true;
	PUT(0, .queue = "b", .nodes = 2, .run_time = DAY);
	PUT(2, .queue = "b", .run_time = DAY);
	skip_time(3 * 3600);
	job = SUBMIT(.queue = "a", .nodes = 4, .nodelist = "n0");
	run_for(DAY / 2);
	ck_assert_int_ge(job->since, START_TIME + 6 * 3600);
	ck_assert_int_le(job->since, START_TIME + 6 * 3600 + 120);
	ck_assert_uint_lt(sim->steps, 50);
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
		timed_passes_keep_their_distance_and_depth,
		fair_share_puts_the_lighter_user_first_until_age_outweighs_it,
		backlog_keeps_the_order_and_hides_no_owner,
		backfill_plans_the_same_start_on_few_nodes_and_on_many,
		selector_takes_light_nodes_whole_cores_and_memory_by_cpu,
		backlog_comes_back_in_line_as_other_owners_leave_it,
		requeued_jobs_do_not_lengthen_the_line,
		requeued_job_loses_its_place_except_under_priority_basic,
		backfill_plans_far_enough_to_keep_a_long_job_back,
		backfill_plans_only_the_first_tasks_of_an_array,
		blocked_claim_costs_a_lazy_sim_no_steps,
		spared_run_costs_a_lazy_sim_few_steps,
	};

	return sim_suite("sim", tests, COP_COUNT(tests));
}
