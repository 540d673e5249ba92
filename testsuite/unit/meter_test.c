/* meter_test.c - what a meter counts, and the run that is made of it */
#include <stdlib.h>

#include "src/common/report/run.h"
#include "src/common/totals/delay.h"
#include "src/common/totals/meter.h"
#include "testsuite/unit/sim_suite.h"

#define TIMES "ReclaimAfter=10 GraceTime=5 RoundLimit=100%\n"
#define TWO TIMES "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n"

static cop_totals_t *totals;
static cop_meter_t *meter;
static json_object *run;

static void _open(const char *conf, uint32_t nodes)
{
	open_cluster(conf, nodes, 4);
	review();
	totals = cop_totals_create(sim->now, COP_HOUR);
	meter = cop_meter_create(totals, sim->ledger);
}

static void _close(void)
{
	cop_meter_destroy(meter);
	cop_totals_destroy(totals);
	json_object_put(run);
	run = NULL;
}

/* Lets time go by in which nothing happens. */
static void _pass(time_t seconds)
{
	review();
	cop_meter_advance(meter, sim->now + seconds);
	skip_time(seconds);
}

static void _tick(time_t seconds)
{
	while (seconds--) {
		cop_meter_advance(meter, sim->now + 1);
		run_for(1);
	}
}

/* A scope with no start is for all that was counted. */
static void _sum_up(cop_scope_t scope)
{
	cop_meter_flush(meter);
	if (!scope.start) {
		scope.start = totals->start;
		scope.end = totals->end;
	}
	json_object_put(run);
	run = json_object_new_object();
	cop_run_write_totals(totals, &scope, run);
}

static double _at(const char *pointer)
{
	json_object *value;

	ck_assert_msg(!json_pointer_get(run, pointer, &value), "no %s in %s",
		      pointer, cop_json_write(run));
	return json_object_get_double(value);
}

static json_object *_queue(const char *name)
{
	COP_JSON_EACH (queue, cop_json_get(run, "queues"))
		if (!strcmp(cop_json_get_text(queue, "name"), name))
			return queue;
	return NULL;
}

#define SUM_UP(...) _sum_up((cop_scope_t){ __VA_ARGS__ })
#define EXPECT(pointer, value) assert_near(_at(pointer), value)
#define EXPECT_CPU(queue, key, hours)                                          \
	assert_near(cop_json_get_amount(_queue(queue), key, "cpu"), hours)

START_TEST(idle_guarantees_lend_alike)
{
	_open("QueueName=a Capacity=25%\nQueueName=b Capacity=50%\n"
	      "QueueName=c Capacity=25%\n",
	      4);
	PUT(0, .queue = "a", .cpus = 4);
	PUT(1, .queue = "a", .cpus = 3);
	_pass(2 * COP_HOUR);
	SUM_UP(.queue = NULL);
	EXPECT("/capacity/cpu", 32);
	EXPECT("/used/cpu", 14);
	EXPECT_CPU("a", "guaranteed", 8);
	EXPECT_CPU("a", "borrowed", 6);
	EXPECT_CPU("a", "lent", 0);
	EXPECT_CPU("b", "lent", 4);
	EXPECT_CPU("c", "lent", 2);
	_close();
}
END_TEST

START_TEST(what_nobody_is_guaranteed_is_borrowed_first)
{
	_open("QueueName=a Capacity=25%\nQueueName=b Capacity=25%\n", 4);
	PUT(0, .queue = "a", .cpus = 4, .nodes = 3);
	_pass(COP_HOUR);
	PUT(3, .queue = "a", .cpus = 1);
	_pass(COP_HOUR);
	SUM_UP(.queue = NULL);
	EXPECT_CPU("a", "borrowed", 17);
	EXPECT_CPU("b", "lent", 1);
	_close();
}
END_TEST

START_TEST(own_nodes_guests_and_reservations_are_used_not_borrowed)
{
	_open("QueueName=a OwnNodes=n[0-1]\nQueueName=b Capacity=0%\n", 4);
	PUT(0, .queue = "a", .cpus = 4);
	PUT(1, .queue = "b", .cpus = 2);
	PUT(2, .queue = "b", .cpus = 1, .reserved = true);
	_pass(COP_HOUR);
	SUM_UP(.queue = NULL);
	EXPECT("/capacity/cpu", 16);
	EXPECT_CPU("a", "used", 4);
	EXPECT_CPU("b", "used", 3);
	EXPECT_CPU("b", "borrowed", 0);
	_close();
}
END_TEST

START_TEST(claims_and_lost_work_are_counted)
{
	cop_sim_job_t *victim, *job;

	_open(TWO, 2);
	PUT(0, .queue = "b", .cpus = 4);
	_pass(1);
	victim = PUT(1, .queue = "b", .cpus = 4);
	cop_meter_note_preemption(meter, victim->record, 900, "user-share");
	job = SUBMIT(.queue = "a", .cpus = 4);
	cop_meter_note_job(meter, job->record);
	cop_meter_note_job(meter, SUBMIT(.queue = "b", .tasks = 3)->record);
	_tick(20);
	ck_assert(runs(job));
	SUM_UP(.queue = NULL);
	EXPECT("/jobs", 4);
	EXPECT("/preemptions", 1);
	EXPECT("/grounds/user-share", 1);
	EXPECT("/lost/cpu", 1);
	EXPECT("/queues/0/claims", 1);
	EXPECT("/longest_claim_wait", share_of("a", "main")->history.waited);
	assert_near(share_of("b", "main")->history.cpu_lost, COP_HOUR);
	_close();
}
END_TEST

START_TEST(an_idle_job_uses_hours_and_borrows_nothing)
{
	_open(TWO, 2);
	PUT(0, .queue = "b", .cpus = 4);
	PUT(1, .queue = "b", .cpus = 4, .comment = "class=idle");
	_pass(COP_HOUR);
	SUM_UP(.queue = NULL);
	EXPECT("/used/cpu", 8);
	EXPECT("/idle/cpu", 4);
	EXPECT_CPU("b", "idle", 4);
	EXPECT_CPU("b", "borrowed", 0);
	EXPECT_CPU("a", "lent", 0);
	_close();
}
END_TEST

START_TEST(delays_go_by_size_and_edge)
{
	const cop_job_t *small, *whole, *wide;

	_open(TWO, 4);
	small = PUT(0, .queue = "a", .cpus = 1)->record;
	whole = PUT(1, .queue = "a", .cpus = 4)->record;
	wide = PUT(2, .queue = "b", .nodes = 2)->record;
	for (int i = 0; i < 98; i++)
		cop_meter_note_finish(meter, small, 9);
	cop_meter_note_finish(meter, whole, 21599);
	_pass(COP_HOUR);
	cop_meter_note_finish(meter, wide, 21600);
	SUM_UP(.queue = NULL);
	EXPECT("/finished", 100);
	EXPECT("/mean_delay", (98 * 9 + 21599 + 21600) / 100.0);
	ck_assert_double_eq_tol(_at("/p99_delay"), 21599, 0.03 * 21599);
	EXPECT("/delay_counts/0", 98);
	EXPECT("/sizes/1/delay_counts/4", 1);
	EXPECT("/sizes/2/delay_counts/5", 1);
	EXPECT("/queues/1/mean_delay", 21600);
	_close();
}
END_TEST

START_TEST(a_fine_bin_is_near_its_delays_and_within_one_coarse_bin)
{
	for (int delay = 0; delay < 200000; delay++) {
		uint32_t bin = cop_delay_bin(delay);

		if (cop_delay_coarse_bin(bin) != cop_delay_coarse_bin(delay) ||
		    fabs(cop_delay_of_bin(bin) - delay) > delay / 32.0)
			ck_abort_msg("%d is in the bin %u", delay, bin);
	}
}
END_TEST

START_TEST(a_scope_picks_hours_and_queues)
{
	_open("QueueName=u AutoCreate=User Capacity=50% LeafCapacity=50%\n"
	      "QueueName=uu Capacity=50%\n",
	      4);
	PUT(0, .queue = "u", .user = "ann", .cpus = 1);
	PUT(1, .queue = "uu", .cpus = 4);
	_pass(COP_HOUR);
	PUT(2, .queue = "u", .user = "ann.lee", .cpus = 2);
	_pass(2 * COP_HOUR);
	SUM_UP(.queue = "u");
	EXPECT("/used/cpu", 7);
	SUM_UP(.queue = "u.ann");
	EXPECT("/used/cpu", 3);
	SUM_UP(.start = START_TIME + COP_HOUR + 1,
	       .end = START_TIME + COP_HOUR + 2);
	EXPECT("/used/cpu", 7);
	_close();
}
END_TEST

START_TEST(a_forgotten_leaf_keeps_its_totals_until_they_are_cleared)
{
	cop_sim_job_t *job;

	_open("QueueName=u AutoCreate=User Capacity=100% LeafCapacity=50%\n",
	      2);
	job = PUT(0, .queue = "u", .cpus = 2);
	_pass(COP_HOUR / 2);
	cop_sim_end(sim, job);
	_pass(COP_HOUR);
	ck_assert_ptr_null(cop_queue_find(sim->ledger, "u.alice"));
	SUM_UP(.queue = NULL);
	EXPECT_CPU("u.alice", "used", 1);
	EXPECT_CPU("u.alice", "guaranteed", 2);
	cop_totals_clear(totals);
	COP_EACH (const cop_totals_row_t, row, &totals->rows)
		ck_assert_str_ne(row->queue, "u.alice");
	PUT(0, .queue = "u", .cpus = 3);
	_pass(COP_HOUR);
	SUM_UP(.queue = NULL);
	EXPECT_CPU("u.alice", "used", 3);
	EXPECT("/capacity/cpu", 8);
	_close();
}
END_TEST

START_TEST(a_quiet_year_takes_one_span_and_fits_a_plot)
{
	_open(TWO, 3);
	PUT(0, .queue = "a", .cpus = 4, .nodes = 2);
	for (int i = 0; i < 2 * 24 * 365; i++) {
		_pass(COP_HOUR / 2);
		cop_meter_flush(meter);
	}
	COP_EACH (const cop_totals_row_t, row, &totals->rows)
		ck_assert_uint_le(row->spans.count, 2);
	SUM_UP(.series = true);
	EXPECT("/series/step", 44 * COP_HOUR);
	EXPECT("/series/capacity/199", 12);
	EXPECT("/queues/0/series/used/0", 8);
	EXPECT("/queues/1/series/guaranteed/199", 6);
	_close();
}
END_TEST

/* Adds what each queue holds and borrows in this second to sums. */
static void _recount(cop_cells_t sums[2])
{
	for (int i = 0; i < 2; i++) {
		const cop_share_t *share = share_of(i ? "b" : "a", "main");
		double over = share->usage.of[COP_CPU][COP_USED] -
			      share->of[COP_CPU].guaranteed;

		cop_cells_add(&sums[i], (cop_cell_t){ COP_TOTAL_BORROWED, 0, 0,
						      fmax(over, 0) });
		COP_EACH (const cop_job_t, job, &sim->ledger->running)
			if (job->parts->assoc->share == share)
				cop_cells_add(
					&sums[i],
					(cop_cell_t){ COP_TOTAL_USED, 0, 0,
						      job->alloc->total
							      ->of[COP_CPU] });
	}
}

START_TEST(a_busy_cluster_agrees_with_a_recount_of_each_second)
{
	cop_cells_t sums[2] = { 0 };
	uint64_t seed = 1;

	_open(TWO, 5);
	for (int second = 0; second < 2 * COP_HOUR; second++) {
		if (!draw(&seed, 12))
			SUBMIT(.queue = draw(&seed, 3) ? "a" : "b",
			       .cpus = 1 + draw(&seed, 4),
			       .exclusive_user = !draw(&seed, 5),
			       .run_time = 1 + draw(&seed, 90));
		if (second == COP_HOUR)
			cop_sim_fail_node(sim, 0);
		_recount(sums);
		_tick(1);
	}
	SUM_UP(.queue = NULL);
	for (int i = 0; i < 2; i++) {
		EXPECT_CPU(i ? "b" : "a", "used",
			   cop_cells_get(&sums[i], COP_TOTAL_USED, 0) /
				   COP_HOUR);
		EXPECT_CPU(i ? "b" : "a", "borrowed",
			   cop_cells_get(&sums[i], COP_TOTAL_BORROWED, 0) /
				   COP_HOUR);
		cop_cells_free(&sums[i]);
	}
	ck_assert_double_gt(_at("/queues/1/lent/cpu"), 0);
	ck_assert_double_le(_at("/queues/1/lent/cpu"),
			    _at("/queues/0/borrowed/cpu") + 1e-6);
	_close();
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		idle_guarantees_lend_alike,
		what_nobody_is_guaranteed_is_borrowed_first,
		own_nodes_guests_and_reservations_are_used_not_borrowed,
		claims_and_lost_work_are_counted,
		an_idle_job_uses_hours_and_borrows_nothing,
		delays_go_by_size_and_edge,
		a_fine_bin_is_near_its_delays_and_within_one_coarse_bin,
		a_scope_picks_hours_and_queues,
		a_forgotten_leaf_keeps_its_totals_until_they_are_cleared,
		a_quiet_year_takes_one_span_and_fits_a_plot,
		a_busy_cluster_agrees_with_a_recount_of_each_second,
	};

	return sim_suite("meter", tests, COP_COUNT(tests));
}
