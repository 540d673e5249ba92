/* plan_test.c - coppice plan's figures, and its checks of the input */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/report/plan.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/unit.h"

#define CASES "reclaim.json"

/* JSON is written with ' for ". */
#define POOL(queues)                                                           \
	"{'pools':[{'name':'p','total':{'cpu':100},'queues':[" queues "]}]}"
#define LEAF(name, used, pending)                                              \
	"{'name':'" name "','used':{'cpu':" #used                              \
	"},'pending':{'cpu':" #pending "}}"

static const char three_queues[] =
	"QueueName=a Capacity=50%\n"
	"QueueName=b Capacity=50%\n"
	"QueueName=b.x Capacity=20%\n"
	"QueueName=b.y Capacity=80% MaxCapacity=90%\n";

static json_object *plan;
static cop_vec_t warnings;
static cop_error_t err;

static void _teardown(void)
{
	json_object_put(plan);
	plan = NULL;
	cop_vec_free(&warnings, free);
}

static void _plan(const char *conf, const char *input)
{
	cop_vec_t errors = { 0 };
	cop_policy_t *policy = cop_conf_parse("c.conf", conf, &errors);
	char *text = cop_strdup(input);
	json_object *status;

	ck_assert_msg(policy, "%s", (char *) errors.items[0]);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	_teardown();
	status = cop_input_parse(text, strlen(text), &err);
	if (status)
		plan = cop_plan(policy, status, &warnings, &err);
	json_object_put(status);
	cop_policy_destroy(policy);
	free(text);
}

static json_object *_pool(void)
{
	ck_assert_msg(plan, "%s", err.text);
	return cop_json_at(cop_json_get(plan, "pools"), 0);
}

static json_object *_amounts(const char *name, const char *key)
{
	COP_JSON_EACH (queue, cop_json_get(_pool(), "queues"))
		if (!strcmp(cop_json_get_text(queue, "name"), name))
			return cop_json_get(queue, key);
	return NULL;
}

/* RET NAN if it is missing */
static double _cpu(const char *name, const char *key)
{
	json_object *value = cop_json_get(_amounts(name, key), "cpu");

	return value ? json_object_get_double(value) : NAN;
}

START_TEST(parents_are_summed_and_missing_queues_idle)
{
	_plan(three_queues, POOL(LEAF("b.x", 70, 5) "," LEAF("b", 999, 999)));
	ck_assert_double_eq(_cpu("b", "used"), 70);
	ck_assert_double_eq(_cpu("b", "pending"), 5);
	ck_assert_double_eq(_cpu("b.x", "guaranteed"), 10);
	ck_assert_double_eq(_cpu("b.x", "borrowed"), 60);
	ck_assert_double_eq(_cpu("b.x", "target"), 75);
	ck_assert_double_eq(_cpu("b.y", "max"), 90);
	ck_assert_double_eq(_cpu("a", "used"), 0);
	ck_assert_uint_eq(cop_json_count(cop_json_get(_pool(), "queues")), 4);
	ck_assert_uint_eq(warnings.count, 0);
}
END_TEST

START_TEST(only_balancing_takes_more_than_guarantees_need)
{
	static const char input[] =
		POOL(LEAF("a", 70, 0) "," LEAF("b", 30, 50));

	_plan("RoundLimit=100%\nQueueName=a Capacity=35%\n"
	      "QueueName=b Capacity=35%\n",
	      input);
	ck_assert_double_eq(_cpu("a", "reclaim"), 5);
	_plan("RoundLimit=100% Balance=YES\nQueueName=a Capacity=35%\n"
	      "QueueName=b Capacity=35%\n",
	      input);
	ck_assert_double_eq(_cpu("a", "reclaim"), 20);
	ck_assert_double_eq(_cpu("b", "reclaim"), 0);
}
END_TEST

START_TEST(a_plan_of_a_plan_is_the_same)
{
	char *first;

	_plan(three_queues, POOL(LEAF("a", 0, 30) "," LEAF(
				    "b.x", 80, 0) "," LEAF("old", 20, 0)));
	ck_assert_uint_eq(warnings.count, 1);
	ck_assert_double_eq(cop_json_get_amount(_pool(), "unqueued", "cpu"),
			    20);
	ck_assert_double_eq(_cpu("b.x", "target"), 50);
	first = cop_strdup(cop_json_write(plan));
	_plan(three_queues, first);
	ck_assert_str_eq(cop_json_write(plan), first);
	free(first);
}
END_TEST

START_TEST(leaves_are_guaranteed_while_the_parent_has_room)
{
	_plan("QueueName=u Capacity=100% AutoCreate=User LeafCapacity=50%\n",
	      POOL(LEAF("u.idle", 0, 0) "," LEAF("u.al", 1, 0) "," LEAF(
		      "u.bo", 0, 1) ",{'name':'u.al.x','guaranteed':{'cpu':9},"
				    "'leaf':true}"));
	ck_assert_double_eq(_cpu("u.al.x", "guaranteed"), 50);
	ck_assert_double_eq(_cpu("u.bo", "guaranteed"), 50);
	ck_assert_double_eq(_cpu("u.idle", "guaranteed"), 0);
}
END_TEST

START_TEST(each_amount_has_every_resource)
{
	_plan("QueueName=a Capacity=license/x=1\n",
	      "{'pools':[{'name':'p','total':{'cpu':8,'gres/gpu':0}}]}");
	ck_assert_str_eq(cop_json_write(_amounts("a", "reclaim")),
			 "{ \"cpu\": 0, \"gres/gpu\": 0 }");
	ck_assert_uint_eq(warnings.count, 1);
	ck_assert_ptr_nonnull(strstr(warnings.items[0], "license/x"));
}
END_TEST

static const char *const faults[][2] = {
	{ "", "line 1: not JSON: it ends too soon" },
	{ "{\n\n'pools':[}", "line 3: not JSON" },
	{ "{'pools':[]} x", "not JSON" },
	{ "[]", "not one JSON object" },
	{ "{}", "\"pools\" must be an array" },
	{ "{'format':2,'pools':[]}", "only \"format\" 1" },
	{ "{'pools':[null]}", "pools[0]: it needs a printable" },
	{ "{'pools':[{'name':'\\u001b'}]}", "pools[0]: it needs a printable" },
	{ "{'pools':[{'name':'a\\u0000b'}]}", "it needs a printable" },
	{ "{'pools':[{'name':'p'}]}", "pool p: it has no \"total\"" },
	{ "{'pools':[{'name':'p','total':4}]}", "must be an object" },
	{ "{'pools':[{'name':'p','total':{'cpu':'4'}}]}", "must be a number" },
	{ "{'pools':[{'name':'p','total':{'cpu':1e99}}]}", "must be a number" },
	{ "{'pools':[{'name':'p','total':{'gpu':1}}]}", "not a resource" },
	{ "{'pools':[{'name':'p','total':{'cpu':1,'CPU':1}}]}", "twice" },
	{ POOL(LEAF("a", -1, 0)), "pool p: queue a: cpu in \"used\" must be" },
	{ POOL(LEAF("a", 1, 0) "," LEAF("a", 1, 0)), "it is listed twice" },
	{ POOL("{'name':'a','used':{'mem':1}}"), "which \"total\" lacks" },
};

START_TEST(bad_input_is_refused)
{
	_plan(three_queues, faults[_i][0]);
	ck_assert_ptr_null(plan);
	ck_assert_msg(strstr(err.text, faults[_i][1]), "%s", err.text);
}
END_TEST

START_TEST(input_that_would_fill_the_memory_is_refused)
{
	size_t size = COP_INPUT_MAX_VALUES;
	char *text = cop_calloc(size + 1, 1);

	for (size_t i = 0; i < size; i++)
		text[i] = ",{}"[i % 3];
	text[0] = '[';
	_plan(three_queues, text);
	ck_assert_ptr_nonnull(strstr(err.text, "too large"));
	free(text);
}
END_TEST

static void _write_policy(FILE *out, json_object *vector)
{
	json_object *params = cop_json_get(vector, "params");

	fprintf(out,
		"Balance=YES DeadZone=%g%% TerminationFactor=%g RoundLimit=%g%%\n",
		100 * cop_json_get_number(params, "dead_zone"),
		cop_json_get_number(params, "termination_factor"),
		100 * cop_json_get_number(params, "per_round"));
	COP_JSON_EACH (queue, cop_json_get(vector, "queues")) {
		fprintf(out, "QueueName=%s Capacity=cpu=%g MaxCapacity=cpu=%g",
			cop_json_get_text(queue, "path"),
			cop_json_get_number(queue, "guaranteed"),
			cop_json_get_number(queue, "max"));
		if (cop_json_get(queue, "disable_preemption"))
			fprintf(out, " DisablePreemption=%s",
				cop_json_get_bool(queue, "disable_preemption") ?
					"YES" :
					"NO");
		putc('\n', out);
	}
}

static void _write_status(FILE *out, json_object *vector)
{
	const char *comma = "";

	fprintf(out, "{'pools':[{'name':'p','total':{'cpu':%g},'queues':[",
		cop_json_get_number(vector, "total"));
	COP_JSON_EACH (queue, cop_json_get(vector, "queues")) {
		fprintf(out,
			"%s{'name':'%s','used':{'cpu':%g},'pending':{'cpu':%g}}",
			comma, cop_json_get_text(queue, "path"),
			cop_json_get_number(queue, "used"),
			cop_json_get_number(queue, "pending"));
		comma = ",";
	}
	fputs("]}]}", out);
}

static char *_written(void (*write)(FILE *, json_object *), json_object *vector)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	write(out, vector);
	fclose(out);
	return text;
}

static void _check_vector(json_object *vector)
{
	json_object *expected = cop_json_get(vector, "expected");
	char *conf = _written(_write_policy, vector);
	char *status = _written(_write_status, vector);

	_plan(conf, status);
	COP_JSON_EACH_KEY (name, expected)
		ck_assert_msg(fabs(_cpu(name, "reclaim") -
				   cop_json_get_number(expected, name)) < 1e-3,
			      "%s: %g from %s",
			      cop_json_get_text(vector, "name"),
			      _cpu(name, "reclaim"), name);
	free(conf);
	free(status);
}

START_TEST(rounds_are_those_of_yarn)
{
	json_object *vectors = json_object_from_file(unit_cases(CASES));

	ck_assert_uint_gt(cop_json_count(vectors), 0);
	COP_JSON_EACH (vector, vectors)
		_check_vector(vector);
	json_object_put(vectors);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("plan");
	TCase *tests = tcase_create("plan");

	tcase_add_checked_fixture(tests, NULL, _teardown);
	tcase_add_test(tests, parents_are_summed_and_missing_queues_idle);
	tcase_add_test(tests, only_balancing_takes_more_than_guarantees_need);
	tcase_add_test(tests, a_plan_of_a_plan_is_the_same);
	tcase_add_test(tests, leaves_are_guaranteed_while_the_parent_has_room);
	tcase_add_test(tests, each_amount_has_every_resource);
	tcase_add_loop_test(tests, bad_input_is_refused, 0, COP_COUNT(faults));
	tcase_add_test(tests, input_that_would_fill_the_memory_is_refused);
	if (unit_cases(CASES))
		tcase_add_test(tests, rounds_are_those_of_yarn);
	suite_add_tcase(suite, tests);
	return suite;
}
