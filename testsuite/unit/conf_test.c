/* conf_test.c - what the reader makes of a good file */
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/conf/format.h"
#include "src/common/util/text.h"
#include "testsuite/unit/unit.h"

#define ck_assert_near(a, b) ck_assert_double_eq_tol(a, b, 1e-12)

static cop_policy_t *policy;

static void _destroy(void)
{
	cop_policy_destroy(policy);
	policy = NULL;
}

static void _load(const char *text)
{
	cop_vec_t errors = { 0 };

	_destroy();
	policy = cop_conf_parse("f", text, &errors);
	ck_assert_msg(policy, "%s", (char *) errors.items[0]);
	ck_assert_uint_eq(errors.count, 0);
}

static const cop_queue_conf_t *_queue(const char *name)
{
	COP_EACH (const cop_queue_conf_t, queue, &policy->queues)
		if (!strcmp(queue->name, name))
			return queue;
	ck_abort_msg("no queue %s", name);
}

START_TEST(empty_file_has_the_defaults)
{
	_load("");
	ck_assert_uint_eq(policy->queues.count, 2);
	ck_assert_ptr_eq(policy->default_queue, _queue("default"));
	ck_assert_ptr_eq(_queue("default")->parent, _queue("root"));
	ck_assert_near(_queue("default")->capacities[COP_CAPACITY].value, 1);
	ck_assert_int_eq(_queue("default")->grace_time, 30);
	ck_assert_int_eq(_queue("default")->auto_create, COP_EVERYONE);
	ck_assert_int_eq(_queue("default")->backfill_depth, COP_UNLIMITED);
	ck_assert_int_eq(policy->mode, COP_MODE_RECLAIM);
	ck_assert_int_eq(policy->express_priority, COP_UNLIMITED);
	ck_assert_int_eq(policy->reclaim_after, 60);
	ck_assert_int_eq(policy->starve_after, 86400);
	ck_assert_int_eq(policy->round_interval, 15);
	ck_assert_near(policy->round_limit, 0.1);
	ck_assert_near(policy->dead_zone, 0.1);
	ck_assert_near(policy->termination_factor, 1);
	ck_assert(!policy->balance);
}
END_TEST

START_TEST(globals_are_read)
{
	_load("Mode=Limit Balance=YES ExpressPriority=150 DefaultQueue=a\n"
	      "ReclaimAfter=00:02:00\nStarveAfter=UNLIMITED\nRoundLimit=25%\n"
	      "RoundInterval=1-00:00:01 TerminationFactor=0.2 DeadZone=0\n"
	      "QueueName=a\nGraceTime=7");
	ck_assert_int_eq(policy->mode, COP_MODE_LIMIT);
	ck_assert(policy->balance);
	ck_assert_int_eq(policy->express_priority, 150);
	ck_assert_ptr_eq(policy->default_queue, _queue("a"));
	ck_assert_int_eq(policy->reclaim_after, 120);
	ck_assert_int_eq(policy->starve_after, COP_UNLIMITED);
	ck_assert_int_eq(policy->round_interval, 86401);
	ck_assert_near(policy->round_limit, 0.25);
	ck_assert_near(policy->termination_factor, 0.2);
	ck_assert_near(policy->dead_zone, 0);
	ck_assert_int_eq(_queue("a")->grace_time, 7);
}
END_TEST

START_TEST(tree_is_depth_first_whatever_the_order_of_lines)
{
	static const char *const order[] = { "root", "b", "a", "a.y", "a.x" };

	_load("QueueName=a.y\nQueueName=b\nQueueName=root.a.x\nQueueName=a\n");
	ck_assert_uint_eq(policy->queues.count, COP_COUNT(order));
	for (size_t i = 0; i < COP_COUNT(order); i++) {
		ck_assert_ptr_eq(policy->queues.items[i], _queue(order[i]));
		ck_assert_uint_eq(_queue(order[i])->index, i);
	}
	ck_assert_int_eq(_queue("a.x")->depth, 2);
	ck_assert_int_eq(_queue("a.x")->origin.line, 3);
	ck_assert(cop_queue_conf_is_parent(_queue("a")));
	ck_assert(!cop_queue_conf_is_parent(_queue("b")));
	ck_assert_ptr_null(policy->default_queue);
}
END_TEST

START_TEST(children_inherit_and_override)
{
	const cop_queue_conf_t *x, *y;

	_load("QueueName=a DefaultPartition=p DefaultTime=01:00:00 Priority=-3 "
	      "NodeGroups=r2,r1 BackfillDepth=2 BorrowMaxTime=600 "
	      "DisablePreemption=YES PreemptMode=CANCEL GraceTime=5 "
	      "PreemptExemptTime=9 MaxTime=2-0 State=DRAIN\nQueueName=a.x\n"
	      "QueueName=a.y DisablePreemption=NO PreemptMode=REQUEUE "
	      "Priority=0 BorrowMaxTime=UNLIMITED GraceTime=0");
	x = _queue("a.x"), y = _queue("a.y");
	ck_assert_str_eq(x->default_partition, "p");
	ck_assert_str_eq(x->node_groups.items[0], "r2");
	ck_assert(x->default_time == 3600 && x->priority == -3);
	ck_assert(x->backfill_depth == 2 && x->borrow_max_time == 600);
	ck_assert(x->disable_preemption && x->cancel);
	ck_assert(x->grace_time == 5 && x->exempt_time == 9);
	ck_assert(x->max_time == COP_UNLIMITED && x->state == COP_STATE_UP);
	ck_assert_int_eq(x->parent->max_time, 2 * 86400);
	ck_assert_int_eq(x->parent->state, COP_STATE_DRAIN);
	ck_assert(!y->disable_preemption && !y->cancel && !y->priority);
	ck_assert(y->borrow_max_time == COP_UNLIMITED && !y->grace_time);
	ck_assert_uint_eq(policy->warnings.count, 1);
}
END_TEST

START_TEST(capacities_have_three_forms)
{
	const cop_capacity_t *of;
	int a100;

	_load("QueueName=a Capacity=12.5% MaxCapacity=mem=1.5T,GRES/GPU:A100=8\n"
	      "QueueName=b Capacity=3w AutoCreate=Group LeafCapacity=25% "
	      "LeafMaxCapacity=cpu=4 LeafWhenFull=Refuse");
	of = _queue("a")->capacities;
	a100 = cop_resources_find(&policy->resources, "gres/gpu:a100");
	ck_assert_str_eq(policy->resources.names[a100], "gres/gpu:A100");
	ck_assert_int_eq(of[COP_CAPACITY].kind, COP_CAPACITY_PERCENT);
	ck_assert_near(of[COP_CAPACITY].value, 0.125);
	ck_assert_uint_eq(of[COP_MAX_CAPACITY].amounts.named,
			  COP_BIT(COP_MEM) | COP_BIT(a100));
	ck_assert_near(of[COP_MAX_CAPACITY].amounts.values[COP_MEM], 1572864);
	ck_assert_near(of[COP_MAX_CAPACITY].amounts.values[a100], 8);
	of = _queue("b")->capacities;
	ck_assert_int_eq(of[COP_CAPACITY].kind, COP_CAPACITY_WEIGHT);
	ck_assert_near(of[COP_CAPACITY].value, 3);
	ck_assert_int_eq(of[COP_MAX_CAPACITY].kind, COP_CAPACITY_UNSET);
	ck_assert_near(of[COP_LEAF_CAPACITY].value, 0.25);
	ck_assert_near(of[COP_LEAF_MAX_CAPACITY].amounts.values[COP_CPU], 4);
	ck_assert(_queue("b")->refuse_when_full);
	ck_assert_int_eq(_queue("b")->auto_create, COP_GROUP);
}
END_TEST

START_TEST(ways_in_keep_their_order)
{
	const cop_match_t *first, *second;

	_load("Match=b Users=bob,Alice,bob Groups=\"domain users\" QOS=High\n"
	      "QueueName=a Accounts=HEP WCKeys=K Partitions=*,p\n"
	      "QueueName=b AllowGroups=g DenyAccounts=X");
	ck_assert_uint_eq(policy->matches.count, 2);
	first = policy->matches.items[0], second = policy->matches.items[1];
	ck_assert_ptr_eq(_queue("b")->matches.items[0], first);
	ck_assert(second->queue == _queue("a") && second->order == 1);
	ck_assert_uint_eq(first->keys[COP_USER].names.count, 2);
	ck_assert(cop_names_has(&first->keys[COP_USER], "Alice"));
	ck_assert(!cop_names_has(&first->keys[COP_USER], "alice"));
	ck_assert(!cop_names_has(&first->keys[COP_USER], NULL));
	ck_assert(cop_names_has(&first->keys[COP_GROUP], "domain users"));
	ck_assert(cop_names_has(&first->keys[COP_QOS], "high"));
	ck_assert(!cop_names_given(&first->keys[COP_ACCOUNT]));
	ck_assert(cop_names_has(&second->keys[COP_ACCOUNT], "hep"));
	ck_assert(cop_names_has(&second->keys[COP_WCKEY], "k"));
	ck_assert(cop_names_has(&second->keys[COP_PARTITION], NULL));
	ck_assert(cop_names_has(&_queue("b")->allow[COP_GROUP], "g"));
	ck_assert(cop_names_has(&_queue("b")->deny[COP_ACCOUNT], "x"));
}
END_TEST

START_TEST(references_may_come_first)
{
	const cop_share_conf_t *share;
	const cop_window_t *window;

	_load("Share=a Partition=long Capacity=cpu=4\nQueueName=r Route=b,a\n"
	      "QueueName=a When=!day PullFrom=b Nodes=n[1-4] OwnNodes=n1\n"
	      "QueueName=b\nPoolName=all Partitions=short,long ShareBy=cpu\n"
	      "WindowName=day Days=Fri-Mon,wednesday Hours=08:00-18:30 "
	      "Except=2027-2-1,2027-01-01 Spill=60");
	share = _queue("a")->shares.items[0];
	window = _queue("a")->when;
	ck_assert_str_eq(share->pool, "all");
	ck_assert_ptr_eq(_queue("r")->route.items[0], _queue("b"));
	ck_assert_ptr_eq(_queue("a")->pull_from, _queue("b"));
	ck_assert_str_eq(_queue("a")->nodes, "n[1-4]");
	ck_assert_str_eq(_queue("a")->own_nodes, "n1");
	ck_assert(_queue("a")->when_outside);
	ck_assert_uint_eq(window->days, 0x6b);
	ck_assert(window->from == 28800 && window->to == 66600);
	ck_assert_str_eq(window->holidays.items[1], "2027-02-01");
	ck_assert_int_eq(window->spill, 60);
}
END_TEST

START_TEST(limits_are_read)
{
	const cop_limit_t *each, *named, *all;

	_load("Limit=Running Queue=default User=* Partition=p Max=jobs=3,cpu=15%\n"
	      "Limit=Soft Account=HEP Max=mem=4G\nLimit=Pending Max=jobs=0\n"
	      "Limit=Pending Max=license/x=1");
	ck_assert_uint_eq(policy->limits.count, 4);
	each = policy->limits.items[0], named = policy->limits.items[1];
	all = policy->limits.items[2];
	ck_assert(each->entity == COP_USER && !each->name);
	ck_assert_ptr_eq(each->queue, _queue("default"));
	ck_assert_str_eq(each->partition, "p");
	ck_assert_uint_eq(each->max.percent, COP_BIT(COP_CPU));
	ck_assert_near(each->max.values[COP_CPU], 0.15);
	ck_assert(named->kind == COP_LIMIT_SOFT &&
		  named->entity == COP_ACCOUNT);
	ck_assert_str_eq(named->name, "hep");
	ck_assert(all->entity == COP_EVERYONE && all->queue == _queue("root"));
}
END_TEST

static const char *const spellings[] = {
	"QueueName=a Users=x,y Capacity=40%",
	"\xef\xbb\xbfqueuename=a\tUSERS=x,y\tcapacity=40%  \r\n\r\n",
	"# it's \"a\" \\\rQueueName = a Users=\"x, y\" Capacity=40%#c\r",
	"QueueName=a \\ # why\r\n  Users=x,\\\n   y Capa\\\ncity=40% \\",
};

START_TEST(spelling_does_not_matter)
{
	const cop_match_t *match;

	_load(spellings[_i]);
	match = _queue("a")->matches.items[0];
	ck_assert_uint_eq(match->keys[COP_USER].names.count, 2);
	ck_assert(cop_names_has(&match->keys[COP_USER], "y"));
	ck_assert_near(_queue("a")->capacities[COP_CAPACITY].value, 0.4);
}
END_TEST

static const struct {
	const char *text;
	int64_t seconds;
} time_limits[] = {
	{ "90", 5400 },		 { "1:01", 120 },
	{ "2:00:00", 7200 },	 { "1-2", 93600 },
	{ "1-2:03", 93780 },	 { "1-0:0:1", 86460 },
	{ "-1", COP_UNLIMITED }, { "infinite", COP_UNLIMITED },
};

START_TEST(time_limits_are_slurms)
{
	char *text = cop_format("QueueName=a MaxTime=%s", time_limits[_i].text);

	_load(text);
	ck_assert_int_eq(_queue("a")->max_time, time_limits[_i].seconds);
	free(text);
}
END_TEST

/* Valid files, each of which comes close to an error */
static const char *const tight[] = {
	"QueueName=a Capacity=60%\nQueueName=a.x Capacity=50% MaxCapacity=30%",
	"QueueName=a Capacity=33.333334%\nQueueName=b Capacity=66.666667%",
	"QueueName=a Capacity=90%\nQueueName=b\nShare=b Partition=p Capacity=90%",
	"QueueName=a Capacity=gres/gpu=8\nQueueName=a.x Capacity=gres/gpu:v=8",
	"QueueName=a\nQueueName=a.x Capacity=cpu=4\nShare=a Partition=p Capacity=1%",
	"QueueName=a Route=b,c\nQueueName=b Route=c\nQueueName=c AutoCreate=User",
	"QueueName=1\nQueueName=1.root Users=a\\#b",
};

START_TEST(what_just_fits_is_taken)
{
	_load(tight[_i]);
	ck_assert_uint_ge(policy->queues.count, 3);
}
END_TEST

START_TEST(values_are_written_as_they_are_read)
{
	ck_assert_str_eq(cop_format_amount(COP_MEM, 4096).text, "4G");
	ck_assert_str_eq(cop_format_amount(COP_MEM, 1536).text, "1536M");
	ck_assert_str_eq(cop_format_amount(COP_MEM, 2 << 20).text, "2T");
	ck_assert_str_eq(cop_format_amount(COP_MEM, 0.5).text, "512K");
	ck_assert_str_eq(cop_format_amount(COP_MEM, 0).text, "0");
	ck_assert_str_eq(cop_format_amount(COP_CPU, 4100).text, "4100");
	ck_assert_str_eq(cop_format_amount(COP_CPU, 10.0 / 3).text, "3.33");
	ck_assert_str_eq(cop_format_percent(0.125).text, "12.5%");
	ck_assert_str_eq(cop_format_duration(90).text, "00:01:30");
	ck_assert_str_eq(cop_format_duration(90061).text, "1-01:01:01");
	ck_assert_str_eq(cop_format_duration(COP_UNLIMITED).text, "UNLIMITED");
}
END_TEST

static const char *const escapes[][2] = {
	{ "caf\xc3\xa9 \xf0\x9f\x8c\xb3", "caf\xc3\xa9 \xf0\x9f\x8c\xb3" },
	{ "a\033[2J\n", "a\\x1b[2J\\x0a" },
	{ "\xc2\x9b\xc0\x80\xe9", "\\xc2\\x9b\\xc0\\x80\\xe9" },
	{ "\xed\xa0\x80\xe2\x80\x8b", "\\xed\\xa0\\x80\\xe2\\x80\\x8b" },
};

START_TEST(text_stays_text)
{
	char *text = cop_printable(escapes[_i][0]);

	ck_assert_str_eq(text, escapes[_i][1]);
	ck_assert_int_eq(cop_text_is_printable(escapes[_i][0]), _i == 0);
	free(text);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("conf");
	TCase *tests = tcase_create("conf");

	tcase_add_checked_fixture(tests, NULL, _destroy);
	tcase_add_test(tests, empty_file_has_the_defaults);
	tcase_add_test(tests, globals_are_read);
	tcase_add_test(tests, tree_is_depth_first_whatever_the_order_of_lines);
	tcase_add_test(tests, children_inherit_and_override);
	tcase_add_test(tests, capacities_have_three_forms);
	tcase_add_test(tests, ways_in_keep_their_order);
	tcase_add_test(tests, references_may_come_first);
	tcase_add_test(tests, limits_are_read);
	tcase_add_loop_test(tests, spelling_does_not_matter, 0,
			    COP_COUNT(spellings));
	tcase_add_loop_test(tests, time_limits_are_slurms, 0,
			    COP_COUNT(time_limits));
	tcase_add_loop_test(tests, what_just_fits_is_taken, 0,
			    COP_COUNT(tight));
	tcase_add_test(tests, values_are_written_as_they_are_read);
	tcase_add_loop_test(tests, text_stays_text, 0, COP_COUNT(escapes));
	suite_add_tcase(suite, tests);
	return suite;
}
