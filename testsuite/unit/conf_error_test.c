/* conf_error_test.c - each mistake gives one error, on the right line */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/unit.h"

#define A "QueueName=a "
#define B "\nQueueName=b "
#define X "\nQueueName=a.x "
#define Y "\nQueueName=a.y "
#define SHARE(queue) "\nShare=" queue " Partition=p "

/* clang-format off */
static const struct {
	const char *text;
	int line;
	const char *part;
} mistakes[] = {
	/* Words */
	{ A "Capacty=5%", 1, "did you mean Capacity?" },
	{ "QueuName=a" X, 1, "did you mean QueueName?" },
	{ "QueueName a" X, 1, "expected Key=Value" },
	{ A "AutoCreat=User LeafCapacity=5%", 1, "did you mean AutoCreate?" },
	{ A "Colour=red", 1, "unknown key Colour" },
	{ "Capacity=5%", 1, "belongs on a line that starts with QueueName" },
	{ A "Mode=Limit", 1, "must start a line" },
	{ A "Users=x users=y", 1, "Users is given twice" },
	{ "Mode=Limit\nMode=Limit", 2, "Mode is given twice" },
	{ A "Users=\"x" X, 1, "not closed" },
	{ A "Users=", 1, "value is missing" },
	{ A "Users=x,,y", 1, "empty item" },
	{ A "\\\n Users=x \\\n State=DRAINED", 3, "did you mean DRAIN?" },
	{ A "Users=\033[2J\xff", 1, "Users=\\x1b[2J\\xff:" },
	/* Values */
	{ "Balance=maybe", 1, "expected YES or NO" },
	{ "GraceTime=1:30", 1, "expected seconds" },
	{ "ReclaimAfter=99999999999999999999", 1, "expected seconds" },
	{ "ReclaimAfter=25000-00:00:00", 1, "68 years" },
	{ "DeadZone=10", 1, "from 0 to 1" },
	{ A "Capacity=60", 1, "expected a percent" },
	{ A "Capacity=101%", 1, "0% to 100%" },
	{ A "Capacity=nan%", 1, "0% to 100%" },
	{ A "MaxCapacity=3w", 1, "expected a percent (40%) or amounts" },
	{ A "Capacity=gpu=8", 1, "did you mean gres/gpu?" },
	{ A "Capacity=cpu=5%", 1, "not a percent" },
	{ A "Capacity=cpu=-1", 1, "whole number" },
	{ A "Capacity=cpu=1,CPU=2", 1, "given twice" },
	{ A "MaxPerJob=jobs=1", 1, "only a Limit" },
	{ A "MaxPerJob=mem=4X", 1, "such as 512M" },
	{ A "MaxTime=1:2:3:4", 1, "expected minutes" },
	{ A "MaxTime=0", 1, "write UNLIMITED" },
	{ A "MinTime=9 MaxTime=8", 1, "MinTime is above" },
	{ A "DefaultTime=01:00:00 MaxTime=8", 1, "DefaultTime is above" },
	{ A "MinPerJob=cpu=2 MaxPerJob=cpu=1", 1, "MinPerJob is above" },
	{ A "Nodes=n[4-1]", 1, "host list" },
	{ A "OwnNodes=n[1-9999]x[1-9999]", 1, "more than 1048576 nodes" },
	/* Names */
	{ "QueueName=root", 1, "reserved" },
	{ "QueueName=a;b\nQueueName=a;b.c\nDefaultQueue=a;b.c", 1, "letters" },
	{ "QueueName=a..b", 1, "empty" },
	{ "QueueName=1.2.3.4.5.6.7.8.9", 1, "more than 8 levels" },
	{ A B "\n" A, 3, "declared already, on line 1" },
	{ "QueueName=b" X Y, 2, "parent queue a is not declared" },
	{ "QueueName=physics\nQueueName=phsyics.x", 2, "mean physics?" },
	{ A X "\nLimit=Soft Queue=x Max=jobs=1\nMatch=x Users=*", 3, "a.x?" },
	{ A "When=!dya\nWindowName=day", 1, "did you mean day?" },
	/* Keys that could do nothing */
	{ A "Users=*" B X Y, 3, "Users does nothing" },
	{ A "PullFrom=b" B X, 3, "PullFrom does nothing" },
	{ A X "\nDefaultQueue=a", 3, "has child queues" },
	{ "Match=a Users=*\n" A X, 3, "has child queues" },
	{ A X B "Route=a", 3, "has child queues" },
	{ A "LeafCapacity=5%", 1, "no AutoCreate" },
	{ A SHARE("a") "LeafCapacity=5%", 2, "no AutoCreate" },
	{ A "AutoCreate=User" X Y, 2, "which has AutoCreate" },
	{ A "Route=b" B X, 3, "which has Route" },
	{ A "Route=b Capacity=60%" B "Capacity=60%", 1, "holds no jobs" },
	{ A "Route=b" B SHARE("a") "Capacity=1%", 3, "holds no jobs" },
	{ A "Route=b" B "\nLimit=Soft Queue=a Max=jobs=1", 3, "holds no jobs" },
	{ A "PullFrom=a", 1, "from itself" },
	{ A "PullFrom=b" B "AutoCreate=User", 2, "declared leaves" },
	{ A "\nMatch=a", 2, "Match needs" },
	{ A SHARE("a"), 2, "Share needs Capacity" },
	{ A SHARE("a") "Pool=p Capacity=1%", 2, "either Partition or Pool" },
	{ "PoolName=p", 1, "needs Partitions" },
	{ "WindowName=w Dedicated=YES Days=Mon-Sun", 1, "always open" },
	/* Capacities */
	{ A "Capacity=60%" B "Capacity=50%\nQueueName=c Capacity=9%", 2, "110%" },
	{ A "Capacity=cpu=8" X "Capacity=cpu=5" Y "Capacity=cpu=4", 3, "cpu=9" },
	{ X "Capacity=mem=2G\n" A "Capacity=mem=1G", 3, "mem=2G" },
	{ A X "Capacity=cpu=1", 2, "Capacity of cpu=0" },
	{ A "Capacity=x" X "Capacity=cpu=1", 1, "expected a percent" },
	{ A "Capacity=cpu=1 AutoCreate=User LeafCapacity=cpu=2", 1, "exceeds" },
	{ A B SHARE("a") "Capacity=60%" SHARE("b") "Capacity=41%", 4, "pool p" },
	{ A X SHARE("a.x") "Capacity=cpu=2" SHARE("a") "Capacity=cpu=1", 4, "exceeds" },
	{ A "Capacity=50% MaxCapacity=40%" X "Capacity=100%", 1, "above its" },
	{ A "Capacity=60%" X "Capacity=50% MaxCapacity=29%", 2, "30% of the pool" },
	{ A "Capacity=cpu=2 MaxCapacity=cpu=1", 1, "above its MaxCapacity" },
	{ A "Capacity=50%" SHARE("a") "MaxCapacity=40%", 2, "in pool p" },
	{ A "Capacity=100% AutoCreate=User LeafCapacity=9% LeafMaxCapacity=8%", 1, "LeafMax" },
	{ A SHARE("a") "Capacity=1%" SHARE("a") "Capacity=1%", 3, "already" },
	/* Routes, limits, pools and windows */
	{ A "Route=a", 1, "loop: a -> a" },
	{ A "Route=c" B "Route=a\nQueueName=c Route=b", 3, "a -> c -> b -> a" },
	{ A "Route=b,b" B, 1, "twice" },
	{ "Limit=Runing Max=jobs=1", 1, "did you mean Running?" },
	{ "Limit=Soft", 1, "needs Max" },
	{ "Limit=Soft User=a Group=b Max=jobs=1", 1, "only one of" },
	{ "Limit=Soft User=a,b Max=jobs=1", 1, "not a list" },
	{ "Limit=Soft Max=jobs=5%", 1, "not a percent" },
	{ "Limit=Soft Max=cpu=1\nLimit=Soft Max=mem=1\nLimit=Soft Queue=root Max=cpu=2", 3, "cpu is set already, on line 1" },
	{ "PoolName=a Partitions=p\nPoolName=b Partitions=p", 2, "in pool a" },
	{ "PoolName=a Partitions=p\nPoolName=a Partitions=q", 2, "already" },
	{ "WindowName=w Days=Mon-Fry", 1, "did you mean Fri?" },
	{ "WindowName=w Hours=08:00-25:00", 1, "times of day" },
	{ "WindowName=w Except=2027-02-29", 1, "no such day" },
	{ "WindowName=w Start=2027-01-02 End=2027-01-01T23:00", 1, "after Start" },
};

/* Lines with a number between head and tail, and how many are allowed */
static const struct {
	const char *head, *tail;
	int most;
} bounds[] = {
	{ "QueueName=q", " Capacity=1w Users=u", COP_CONF_MAX_QUEUES },
	{ "Limit=Running User=u", " Max=jobs=1", COP_CONF_MAX_LIMITS },
	{ "Match=default Users=u", "", COP_CONF_MAX_MATCHES },
	{ "Share=default Partition=p", " Capacity=1%", COP_CONF_MAX_SHARES },
	{ "PoolName=p", " ShareBy=cpu", COP_CONF_MAX_POOLS },
	{ "WindowName=w", "", COP_CONF_MAX_WINDOWS },
	{ "Limit=Soft Max=gres/r", "=1", COP_CONF_MAX_RESOURCES - COP_FIRST_NAMED },
};
/* clang-format on */

static cop_vec_t errors;

static void _clear(void)
{
	cop_vec_free(&errors, free);
}

static void _refused(const char *text, int line, const char *part)
{
	char start[32];
	const char *error;

	ck_assert_msg(!cop_conf_parse("f", text, &errors), "took %.200s", text);
	error = errors.items[errors.count - 1];
	ck_assert_msg(errors.count == 1, "%s; then %s",
		      (char *) errors.items[0], error);
	snprintf(start, sizeof(start), "f:%d: ", line);
	ck_assert_msg(!strncmp(error, start, strlen(start)) &&
			      strstr(error, part),
		      "wanted %s...%s, got %s", start, part, error);
}

static char *_repeat(const char *head, const char *tail, int count)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (int i = 0; i < count; i++)
		fprintf(out, "%s%d%s\n", head, i, tail);
	fclose(out);
	return text;
}

START_TEST(one_mistake_gives_one_error)
{
	_refused(mistakes[_i].text, mistakes[_i].line, mistakes[_i].part);
}
END_TEST

START_TEST(all_mistakes_come_in_the_order_of_lines)
{
	static const char *const starts[] = { "f:1: DefaultQueue", "f:2: State",
					      "f:2: unknown key",
					      "f:3: the Capacity",
					      "f:4: Mode" };

	ck_assert_ptr_null(cop_conf_parse("f",
					  "DefaultQueue=z\n" A
					  "State=x Capacity=70% Foo=1" B
					  "Capacity=70%\nMode=x",
					  &errors));
	ck_assert_uint_eq(errors.count, COP_COUNT(starts));
	for (size_t i = 0; i < COP_COUNT(starts); i++)
		ck_assert_ptr_eq(strstr(errors.items[i], starts[i]),
				 errors.items[i]);
}
END_TEST

/* At these sizes, a step that is quadratic would pass the test's time limit. */
START_TEST(bounds_are_exact)
{
	int most = bounds[_i].most;
	char *full = _repeat(bounds[_i].head, bounds[_i].tail, most);
	char *over = _repeat(bounds[_i].head, bounds[_i].tail, most + 5);
	cop_policy_t *policy = cop_conf_parse("f", full, &errors);

	ck_assert_msg(policy, "%s", (char *) errors.items[0]);
	_refused(over, most + 1, "more than");
	cop_policy_destroy(policy);
	free(full);
	free(over);
}
END_TEST

START_TEST(errors_are_bounded)
{
	char *text = _repeat("Nonsense", "=1", 3 * COP_CONF_MAX_ERRORS);

	ck_assert_ptr_null(cop_conf_parse("f", text, &errors));
	ck_assert_uint_eq(errors.count, COP_CONF_MAX_ERRORS + 1);
	ck_assert_ptr_nonnull(
		strstr(errors.items[errors.count - 1], "not shown"));
	free(text);
}
END_TEST

START_TEST(lines_are_bounded)
{
	char *text = cop_format("Mode=Limit\n%*s", COP_CONF_MAX_LINE + 1, "x");

	_refused(text, 2, "longer than 256 KiB");
	free(text);
}
END_TEST

START_TEST(routes_are_bounded)
{
	char text[4096] = "QueueName=q0\n";

	for (int i = 1; i < 100; i++)
		snprintf(text + strlen(text), 40, "QueueName=q%d Route=q%d\n",
			 i, i - 1);
	_refused(text, COP_MAX_HOPS + 2, "more than 16 route queues");
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("conf_error");
	TCase *tests = tcase_create("conf_error");

	tcase_set_timeout(tests, 30);
	tcase_add_checked_fixture(tests, NULL, _clear);
	tcase_add_loop_test(tests, one_mistake_gives_one_error, 0,
			    COP_COUNT(mistakes));
	tcase_add_test(tests, all_mistakes_come_in_the_order_of_lines);
	tcase_add_loop_test(tests, bounds_are_exact, 0, COP_COUNT(bounds));
	tcase_add_test(tests, errors_are_bounded);
	tcase_add_test(tests, lines_are_bounded);
	tcase_add_test(tests, routes_are_bounded);
	suite_add_tcase(suite, tests);
	return suite;
}
