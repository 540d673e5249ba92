/* borrowing_test.c - UsageHalfLife: recent borrowing, and what follows from it
 */
#include <stdlib.h>

#include "src/common/share/borrowing.h"
#include "src/common/totals/format.h"
#include "src/common/totals/meter.h"
#include "src/common/totals/recent.h"
#include "testsuite/unit/sim_suite.h"

#define HALF_LIFE "UsageHalfLife=01:00:00\n"
#define TEAMS                                                                  \
	"QueueName=a Capacity=10%\nQueueName=b Capacity=10%\n"                 \
	"QueueName=c Capacity=20%\n"

/* One CPU for one half-life */
#define UNIT (COP_HOUR / 2.0 / M_LN2)

#define assert_close(a, b) ck_assert_double_eq_tol(a, b, 0.01 * (b))

static double _recent(const char *queue)
{
	review();
	return cop_share_recent_borrowing(share_of(queue, "main"), COP_CPU);
}

static double _factor(const char *queue)
{
	review();
	return cop_share_weight_factor(share_of(queue, "main"), COP_CPU);
}

static double _target(const char *queue)
{
	return tres_share_of(queue, "cpu")->target;
}

static void _had(const char *queue, double seconds)
{
	cop_borrowing_add(sim->ledger, cop_pool_get(sim->ledger, "main"), queue,
			  COP_CPU, seconds);
}

static bool _go_on(void)
{
	return true;
}

START_TEST(use_above_the_guarantee_is_summed_and_fades)
{
	open_cluster(HALF_LIFE TEAMS, 10, 10);
	SUBMIT(.queue = "a", .nodes = 4, .cpus = 10, .run_time = COP_HOUR);
	SUBMIT(.queue = "c", .nodes = 2, .cpus = 10);
	run_for(COP_HOUR);
	assert_close(_recent("a"), 30 * UNIT);
	assert_near(_recent("c"), 0);
	run_for(2 * COP_HOUR);
	assert_close(_recent("a"), 30 * UNIT / 4);
}
END_TEST

START_TEST(nothing_is_kept_without_the_key)
{
	open_cluster(TEAMS, 10, 10);
	SUBMIT(.queue = "a", .nodes = 4, .cpus = 10);
	run_for(COP_HOUR);
	assert_near(_factor("a"), 1);
	ck_assert_uint_eq(sim->ledger->borrowings.count, 0);
}
END_TEST

START_TEST(surplus_goes_by_weight_times_factor)
{
	double a = 10 * exp2(-0.75 / 0.25), b = 10 * exp2(-0.25 / 0.25);

	open_cluster(HALF_LIFE TEAMS, 10, 10);
	_had("a", 3000);
	_had("b", 1000);
	SUBMIT(.queue = "a", .tasks = 100);
	SUBMIT(.queue = "b", .tasks = 100);
	SUBMIT(.queue = "c", .tasks = 100);
	assert_near(_factor("a"), a / 10);
	assert_near(_target("a"), 10 + 60 * a / (a + b + 20));
	assert_near(_target("b"), 10 + 60 * b / (a + b + 20));
	assert_near(_target("c"), 20 + 60 * 20 / (a + b + 20));
	assert_near(tres_share_of("a", "cpu")->guaranteed, 10);
}
END_TEST

START_TEST(worst_borrower_still_gets_what_nobody_wants)
{
	open_cluster(HALF_LIFE
		     "QueueName=a Capacity=0.01%\nQueueName=b Capacity=90%\n",
		     10, 10);
	_had("a", 1e9);
	SUBMIT(.queue = "a", .tasks = 100);
	SUBMIT(.queue = "b", .tasks = 30);
	review();
	ck_assert_double_eq_tol(_target("a"), 70, 1e-3);
	assert_near(_target("b"), 30);
}
END_TEST

START_TEST(queues_without_guarantee_are_compared_apart)
{
	open_cluster(HALF_LIFE TEAMS
		     "QueueName=x\nQueueName=y\nQueueName=r Route=x\n",
		     10, 10);
	_had("a", 1000);
	_had("x", 1e6);
	SUBMIT(.queue = "x", .tasks = 100);
	SUBMIT(.queue = "y", .tasks = 100);
	assert_near(_factor("a"), 1.0 / 16);
	assert_near(_target("x"), 20);
	assert_near(_target("y"), 80);
}
END_TEST

START_TEST(lending_inside_a_team_is_not_held_against_it)
{
	open_cluster(HALF_LIFE TEAMS
		     "QueueName=c.x Capacity=50%\nQueueName=c.y Capacity=50%\n",
		     10, 10);
	SUBMIT(.queue = "c.x", .nodes = 2, .cpus = 10);
	run_for(COP_HOUR);
	assert_near(_factor("c.x"), 0.25);
	assert_near(_factor("c"), 1);
}
END_TEST

START_TEST(leaf_that_is_made_again_has_its_past)
{
	const char *conf = HALF_LIFE
		"QueueName=all Capacity=100% AutoCreate=User LeafCapacity=10%\nDefaultQueue=all\n";

	open_cluster(conf, 10, 10);
	SUBMIT(.nodes = 4, .cpus = 10, .run_time = COP_HOUR);
	run_for(2 * COP_HOUR);
	review();
	ck_assert_ptr_null(cop_queue_find(sim->ledger, "all.alice"));
	SUBMIT(.run_time = 1);
	assert_close(_recent("all.alice"), 30 * UNIT / 2);
	run_for(40 * COP_HOUR);
	review();
	ck_assert_uint_eq(sim->ledger->borrowings.count, 1);
}
END_TEST

/* Neither job fits a target, as each wants the whole pool. */
START_TEST(who_borrowed_least_goes_first)
{
	cop_sim_job_t *first, *heavy, *light, *urgent;

	open_cluster(HALF_LIFE TEAMS
		     "QueueName=d Capacity=10% Priority=1\nReclaimAfter=1000\n",
		     1, 10);
	_had("a", 9000);
	_had("b", 1000);
	_had("d", 90000);
	first = PUT(0, .queue = "c", .cpus = 10);
	heavy = SUBMIT(.queue = "a", .cpus = 10, .priority = 9);
	light = SUBMIT(.queue = "b", .cpus = 10);
	urgent = SUBMIT(.queue = "d", .cpus = 10, .run_time = 10);
	run_for(5);
	cop_sim_end(sim, first);
	run_for(5);
	ck_assert(runs(urgent));
	run_for(10);
	ck_assert(runs(light) && !runs(heavy));
}
END_TEST

static int64_t _sort_key(const cop_sim_job_t *job)
{
	review();
	return cop_order_sort_key(sim->sched->order, job->record,
				  job->record->parts);
}

START_TEST(teams_are_compared_before_their_parts)
{
	cop_sim_job_t *x, *y, *z;

	open_cluster(
		HALF_LIFE TEAMS
		"QueueName=a.x Capacity=50%\nQueueName=a.y Capacity=50%\n"
		"QueueName=b.z Capacity=50%\nQueueName=b.idle Capacity=50%\nStarveAfter=100\n",
		1, 10);
	_had("a", 9000);
	_had("a.x", 9000);
	_had("b", 1000);
	_had("b.z", 1000);
	PUT(0, .queue = "c", .cpus = 2);
	x = SUBMIT(.queue = "a.x", .cpus = 10);
	run_for(60);
	y = SUBMIT(.queue = "a.y", .cpus = 10);
	z = SUBMIT(.queue = "b.z", .cpus = 10);
	ck_assert_int_gt(_sort_key(z), _sort_key(y));
	ck_assert_int_gt(_sort_key(y), _sort_key(x));
	run_for(60);
	review();
	ck_assert(rank_of(x)->starving);
	ck_assert_int_gt(_sort_key(x), _sort_key(z));
}
END_TEST

START_TEST(balance_follows_the_targets_and_settles)
{
	size_t preemptions;

	open_cluster(
		HALF_LIFE
		"Balance=YES\nQueueName=a Capacity=10%\nQueueName=b Capacity=10%\n",
		20, 10);
	SUBMIT(.queue = "a", .cpus = 10, .tasks = 20);
	run_for(5 * COP_HOUR);
	SUBMIT(.queue = "b", .cpus = 10, .tasks = 20);
	run_for(600);
	ck_assert_int_ge(count_running("b"), 13);
	/* Those of its jobs that were victims have no claim by Balance. */
	SUBMIT(.queue = "a", .cpus = 10, .tasks = 20);
	run_for(20 * COP_HOUR);
	ck_assert_int_le(abs(count_running("b") - 10), 1);
	preemptions = sim->preemptions.count;
	ck_assert_uint_le(preemptions, 20);
	run_for(20 * COP_HOUR);
	ck_assert_uint_eq(sim->preemptions.count, preemptions);
}
END_TEST

START_TEST(sums_outlast_the_ledger)
{
	cop_tally_t *recent;
	cop_error_t err;
	char *text;

	open_cluster(HALF_LIFE TEAMS, 10, 10);
	_had("a", 4000);
	recent = cop_recent_take(sim->ledger);
	text = cop_tally_format(recent);
	cop_tally_destroy(recent);
	open_cluster(HALF_LIFE TEAMS, 10, 10);
	run_for(COP_HOUR);
	recent = cop_tally_parse(text, strlen(text), &err);
	ck_assert_msg(recent, "%s", err.text);
	cop_recent_restore(recent, sim->ledger);
	assert_near(_recent("a"), 2000);
	cop_tally_destroy(recent);
	free(text);
}
END_TEST

START_TEST(sample_of_the_stored_format_is_read)
{
	char *folder = cop_format("%s/testsuite/formats",
				  getenv("srcdir") ? getenv("srcdir") : ".");
	cop_store_t *store = cop_store_open(folder, START_TIME, NULL);
	cop_tally_t *recent = cop_store_read(store, "coppice_borrowing.1");

	ck_assert_ptr_nonnull(recent);
	open_cluster(HALF_LIFE TEAMS, 10, 10);
	cop_recent_restore(recent, sim->ledger);
	assert_near(_recent("a"), 4000);
	cop_tally_destroy(recent);
	cop_store_close(store);
	free(folder);
}
END_TEST

/* The folder does not exist, so all hours are those of the current tally. */
START_TEST(hours_of_the_report_give_the_same_sums)
{
	const char *conf = HALF_LIFE TEAMS "QueueName=a.x Capacity=100%\n";
	cop_store_t *store = cop_store_open("/nonexistent", START_TIME, NULL);
	time_t until = START_TIME + 30 * COP_HOUR + 600;
	cop_tally_t *early, *late;
	cop_meter_t *meter;
	double live;

	open_cluster(conf, 10, 10);
	PUT(0, .queue = "a.x", .nodes = 4, .cpus = 10);
	review();
	meter = cop_meter_create(store->current->totals, sim->ledger);
	cop_meter_advance(meter, until);
	cop_meter_destroy(meter);
	run_for(until - START_TIME);
	live = _recent("a.x");
	early = cop_recent_recall(store, 0, until - 5000, COP_HOUR, _go_on);
	late = cop_recent_recall(store, until - 5000, until, COP_HOUR, _go_on);
	open_cluster(conf, 10, 10);
	run_for(until - START_TIME);
	cop_recent_restore(early, sim->ledger);
	cop_recent_restore(late, sim->ledger);
	assert_close(_recent("a.x"), live);
	assert_close(_recent("a"), live);
	cop_tally_destroy(early);
	cop_tally_destroy(late);
	cop_store_close(store);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		use_above_the_guarantee_is_summed_and_fades,
		nothing_is_kept_without_the_key,
		surplus_goes_by_weight_times_factor,
		worst_borrower_still_gets_what_nobody_wants,
		queues_without_guarantee_are_compared_apart,
		lending_inside_a_team_is_not_held_against_it,
		leaf_that_is_made_again_has_its_past,
		who_borrowed_least_goes_first,
		teams_are_compared_before_their_parts,
		balance_follows_the_targets_and_settles,
		sums_outlast_the_ledger,
		sample_of_the_stored_format_is_read,
		hours_of_the_report_give_the_same_sums,
	};

	return sim_suite("borrowing", tests, COP_COUNT(tests));
}
