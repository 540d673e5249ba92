/* phase_test.c - Share lines that hold only inside a window */
#include <stdlib.h>

#include "src/common/conf/conf.h"
#include "src/common/limits/estimate.h"
#include "src/common/util/text.h"
#include "testsuite/unit/sim_suite.h"

#define HOUR ((time_t) 3600)
#define QUEUES                                                                 \
	"QueueName=a Capacity=20%\nQueueName=b Capacity=60%\n"                 \
	"QueueName=c Capacity=20%\n"
#define DAYTIME "WindowName=day Hours=08:00-18:00\n"
#define DEADLINE "WindowName=due Start=2027-01-05 End=2027-01-07\n"

/* Two windows, and whether they are ever open together */
static const struct {
	const char *first, *second;
	bool overlap;
} pairs[] = {
	{ "Hours=08:00-18:00", "Hours=18:00-08:00", false },
	{ "Hours=08:00-18:01", "Hours=18:00-08:00", true },
	{ "Days=Mon-Fri", "Days=Sat,Sun", false },
	{ "Days=Fri Hours=20:00-02:00", "Days=Sat,Sun", true },
	{ "End=2027-03-01", "Start=2027-03-01", false },
	{ "End=2031-03-01T00:01", "Start=2031-03-01", true },
	{ "Start=2027-01-05 End=2027-01-09", "Days=Sat,Sun", false },
	{ "Start=2027-01-05 End=2027-01-10", "Days=Sat,Sun", true },
	{ "Start=2027-01-05 End=2027-01-10", "Days=Sat Except=2027-01-09",
	  false },
	{ "Start=2027-01-05",
	  "Days=Sat Except=2027-01-09,2027-01-16,2027-01-23", true },
};

/* Lines after QUEUES and DAYTIME, and a part of their one error, if any */
static const struct {
	const char *text, *error;
} files[] = {
	{ "Share=a When=day Capacity=70%\nShare=b When=!day Capacity=70%",
	  NULL },
	{ "Share=a When=day Capacity=70%\nShare=b Capacity=70%",
	  "f:6: the Capacity of the queues under root adds up to 140% under When=day," },
	{ "Share=a When=!day Capacity=70%\nShare=b Partition=p Capacity=70%",
	  "140% in pool p under When=!day," },
	{ "Share=a When=day Capacity=70%\nShare=b Partition=p Capacity=70%\n"
	  "Share=b When=day Capacity=30%",
	  NULL },
	{ "Share=a Partition=p Capacity=60%\nShare=a Partition=p When=day Capacity=70%",
	  NULL },
	{ "Share=b When=day MaxCapacity=50%",
	  "queue b under When=day: Capacity is 60%" },
	{ "Share=a When=dya Capacity=1%", "day?" },
	{ "Share=a When=day,day Capacity=1%", "expected WINDOW or !WINDOW" },
	{ "Share=a When=day Capacity=1%\nShare=a When=day MaxCapacity=90%",
	  "every pool with this When already" },
};

static double _has(const char *queue)
{
	return tres_share_of(queue, "cpu")->guaranteed;
}

static void _assert_error(char *text, const char *error)
{
	cop_vec_t errors = { 0 };
	cop_policy_t *policy = cop_conf_parse("f", text, &errors);

	ck_assert_msg(errors.count == !!error, "%zu errors in %s\n%s",
		      errors.count, text,
		      errors.count ? (char *) errors.items[0] : "");
	if (error)
		assert_says((char *) errors.items[0], error);
	cop_policy_destroy(policy);
	cop_vec_free(&errors, free);
	free(text);
}

START_TEST(siblings_must_fit_only_where_windows_overlap)
{
	for (size_t i = 0; i < COP_COUNT(pairs); i++)
		_assert_error(
			cop_format(
				"%sWindowName=x %s\nWindowName=y %s\n"
				"Share=a When=x Capacity=70%%\nShare=b When=y Capacity=70%%",
				QUEUES, pairs[i].first, pairs[i].second),
			pairs[i].overlap ? "under When=x and When=y" : NULL);
}
END_TEST

START_TEST(each_mistake_has_one_error)
{
	for (size_t i = 0; i < COP_COUNT(files); i++)
		_assert_error(cop_format("%s%s", QUEUES DAYTIME, files[i].text),
			      files[i].error);
}
END_TEST

START_TEST(windows_of_shares_are_bounded)
{
	char *text = cop_strdup("");

	for (int i = 0; i <= 64; i++) {
		char *more = cop_format(
			"%sWindowName=w%d Start=%d-01-01 End=%d-02-01\nShare=default When=w%d Capacity=1%%\n",
			text, i, 2027 + i, 2027 + i, i);

		_assert_error(text, NULL);
		text = more;
	}
	_assert_error(text, "more than 64 windows");
}
END_TEST

START_TEST(pool_is_divided_anew_as_the_window_turns)
{
	open_cluster(QUEUES DAYTIME "Share=a When=day Capacity=60%\n"
				    "Share=c When=!day MaxCapacity=25%\n",
		     10, 10);
	run_for(8 * HOUR - 1);
	assert_near(_has("a"), 20);
	assert_near(tres_share_of("c", "cpu")->max, 25);
	run_for(1);
	assert_near(_has("a"), 60);
	assert_near(_has("b"), 30);
	assert_near(tres_share_of("c", "cpu")->max, 100);
	run_for(10 * HOUR);
	assert_near(_has("a"), 20);
	assert_near(_has("b"), 60);
}
END_TEST

START_TEST(window_wins_then_pool_then_first_line)
{
	open_cluster(QUEUES DAYTIME DEADLINE
		     "Share=a Capacity=25% MaxCapacity=90%\n"
		     "Share=a Partition=main Capacity=30%\n"
		     "Share=a When=due Capacity=50%\n"
		     "Share=a When=day Capacity=40%\n",
		     10, 10);
	assert_near(_has("a"), 30);
	run_for(9 * HOUR);
	assert_near(_has("a"), 40);
	assert_near(tres_share_of("a", "cpu")->max, 90);
	run_for(24 * HOUR);
	assert_near(_has("a"), 50);
}
END_TEST

START_TEST(tops_look_ahead_and_not_back)
{
	open_cluster(
		"QueueName=a Capacity=20% MaxCapacity=30%\nQueueName=b Capacity=80%\n" DEADLINE
		"Share=a When=due Capacity=70% MaxCapacity=75%\n",
		10, 10);
	assert_near(cop_share_top_guarantee(share_of("a", "main"), COP_CPU),
		    70);
	assert_near(cop_share_top_ceiling(share_of("a", "main"), COP_CPU), 75);
	run_for(25 * HOUR);
	assert_near(_has("b"), 30);
	assert_near(cop_share_top_guarantee(share_of("b", "main"), COP_CPU),
		    80);
	run_for(48 * HOUR);
	assert_near(cop_share_top_guarantee(share_of("a", "main"), COP_CPU),
		    20);
	assert_near(cop_share_top_ceiling(share_of("a", "main"), COP_CPU), 30);
}
END_TEST

START_TEST(room_is_reclaimed_at_each_turn)
{
	open_cluster(
		"QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n" DAYTIME
		"Share=a When=day Capacity=75%\n",
		4, 10);
	SUBMIT(.queue = "a", .cpus = 10, .tasks = 4);
	SUBMIT(.queue = "b", .cpus = 10, .tasks = 4);
	run_for(8 * HOUR - 1);
	ck_assert_int_eq(count_running("a"), 1);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	run_for(600);
	ck_assert_int_eq(count_running("a"), 3);
	run_for(10 * HOUR);
	ck_assert_int_eq(count_running("b"), 3);
	ck_assert_uint_eq(sim->preemptions.count, 4);
}
END_TEST

static cop_estimate_t _estimate(const cop_sim_job_t *job)
{
	review();
	return cop_limits_estimate(sim->ledger, job->record, job->record->parts,
				   0);
}

START_TEST(estimates_follow_the_windows)
{
	cop_sim_job_t *job;

	open_cluster(
		"QueueName=a MaxCapacity=cpu=10\nQueueName=b\n" DAYTIME DEADLINE
		"Share=a When=due MaxCapacity=cpu=40\nShare=a When=day MaxCapacity=cpu=20\n",
		5, 10);
	job = SUBMIT(.queue = "a", .nodes = 2, .cpus = 10, .time_limit = 60);
	ck_assert_int_eq(_estimate(job).start, START_TIME + 8 * HOUR);
	/* This one ends at 20:00, when the ceiling is low again. */
	PUT(0, .queue = "a", .cpus = 10, .time_limit = 20 * HOUR);
	ck_assert_int_eq(_estimate(job).start, START_TIME + 24 * HOUR);
	ck_assert_int_eq(
		_estimate(SUBMIT(.queue = "a", .nodes = 5, .cpus = 10)).outlook,
		COP_OUTLOOK_NEVER);
	run_for(24 * HOUR - 1);
	ck_assert(!runs(job));
	run_for(5);
	ck_assert(runs(job));
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		siblings_must_fit_only_where_windows_overlap,
		each_mistake_has_one_error,
		windows_of_shares_are_bounded,
		pool_is_divided_anew_as_the_window_turns,
		window_wins_then_pool_then_first_line,
		tops_look_ahead_and_not_back,
		room_is_reclaimed_at_each_turn,
		estimates_follow_the_windows,
	};

	return sim_suite("phase", tests, COP_COUNT(tests));
}
