/* window_test.c - windows across midnight, holidays and changes of the clock */
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/policy/window.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/unit.h"

/* In 2027, 02:00 becomes 03:00 on 28 March, and 03:00 02:00 on 31 October. */
#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"
#define OFFICE "Days=Mon-Fri Hours=08:00-18:00 Except=2027-01-01,2027-01-04"
#define NIGHT "Days=Fri Hours=22:00-06:00"
#define ONCE "Start=2027-01-05T10:00 End=2027-01-06"

/* Times are of 2027, in UTC. 1 January is a Friday. */
static const struct {
	const char *keys, *now;
	bool open;
	const char *changes;
} cases[] = {
	{ "", "01-05 12:00", true, NULL },
	{ OFFICE, "01-05 06:59", false, "01-05 07:00" },
	{ OFFICE, "01-05 07:00", true, "01-05 17:00" },
	{ OFFICE, "01-05 17:00", false, "01-06 07:00" },
	{ OFFICE, "01-01 12:00", false, "01-05 07:00" },
	{ OFFICE, "03-26 17:00", false, "03-29 06:00" },
	{ NIGHT, "01-02 03:00", true, "01-02 05:00" },
	{ NIGHT, "01-01 03:00", false, "01-01 21:00" },
	{ NIGHT " Except=2027-01-01", "01-02 03:00", false, "01-08 21:00" },
	{ "Days=Sat-Sun", "03-27 12:00", true, "03-28 22:00" },
	{ "Hours=00:00-24:00 Except=2027-07-01", "01-05 12:00", true,
	  "06-30 22:00" },
	{ "Hours=02:30-04:00", "03-28 00:00", false, "03-28 01:00" },
	{ "Hours=02:10-02:50", "03-28 00:00", false, "03-29 00:10" },
	{ "Hours=03:00-02:30", "03-27 12:00", true, "03-29 00:30" },
	{ "Hours=01:00-02:30", "10-31 00:00", true, "10-31 00:30" },
	{ "Hours=01:00-02:30", "10-31 01:15", false, "11-01 00:00" },
	{ ONCE, "01-01 00:00", false, "01-05 09:00" },
	{ ONCE, "01-05 09:00", true, "01-05 23:00" },
	{ ONCE, "01-05 23:00", false, NULL },
	{ ONCE " Days=Sun", "01-01 00:00", false, NULL },
};

static const char *const walked[] = { OFFICE, NIGHT, "Days=Sat-Mon",
				      "Hours=02:30-02:15" };

static time_t _utc(const char *text)
{
	struct tm tm = { .tm_year = 127 };

	ck_assert_ptr_nonnull(strptime(text, "%m-%d %H:%M", &tm));
	return timegm(&tm);
}

static cop_policy_t *_load(const char *keys)
{
	char *text = cop_format("WindowName=w %s", keys);
	cop_vec_t errors = { 0 };
	cop_policy_t *policy;

	setenv("TZ", ZONE, 1);
	tzset();
	policy = cop_conf_parse("f", text, &errors);
	ck_assert_ptr_nonnull(policy);
	free(text);
	return policy;
}

START_TEST(state_is_known)
{
	cop_policy_t *policy = _load(cases[_i].keys);
	cop_window_state_t state =
		cop_window_at(policy->windows.items[0], _utc(cases[_i].now));

	ck_assert_int_eq(state.open, cases[_i].open);
	ck_assert_int_eq(state.changes, cases[_i].changes ?
						_utc(cases[_i].changes) :
						COP_UNLIMITED);
	cop_policy_destroy(policy);
}
END_TEST

START_TEST(state_flips_when_it_said_and_only_then)
{
	cop_policy_t *policy = _load(walked[_i]);
	const cop_window_t *window = policy->windows.items[0];
	time_t start = _utc("01-01 00:00"), end = _utc("12-31 00:00");
	cop_window_state_t last = cop_window_at(window, start);
	int flips = 0;

	for (time_t now = start; now < end; now += 900) {
		cop_window_state_t state = cop_window_at(window, now);
		bool due = now == last.changes;

		if (due != (state.open != last.open) ||
		    due != (state.changes != last.changes))
			ck_abort_msg("wrong at %lld", (long long) now);
		flips += due;
		last = state;
	}
	ck_assert_int_gt(flips, 100);
	cop_policy_destroy(policy);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("window");
	TCase *tests = tcase_create("window");

	tcase_set_timeout(tests, 30);
	tcase_add_loop_test(tests, state_is_known, 0, COP_COUNT(cases));
	tcase_add_loop_test(tests, state_flips_when_it_said_and_only_then, 0,
			    COP_COUNT(walked));
	suite_add_tcase(suite, tests);
	return suite;
}
