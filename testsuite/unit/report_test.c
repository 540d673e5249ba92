/* report_test.c - status and why, and what each viewer is shown */
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/order/order.h"
#include "src/common/report/status.h"
#include "src/common/report/why.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/unit.h"

#define NOW 1800000000
#define NODES 4 /* of 4 CPUs */

static const char conf[] =
	"QueueName=a Users=alice Capacity=50%\n"
	"QueueName=b Users=bob Capacity=25% MaxCapacity=75% UserShare=ORDER\n"
	"QueueName=off Users=dave State=DOWN DisablePreemption=YES\n"
	"QueueName=u Users=* Capacity=25% AutoCreate=User LeafCapacity=50%\n"
	"Limit=Running User=* Max=jobs=3\n"
	"Limit=Running User=erin Max=cpu=25%\n";

static cop_policy_t *policy;
static cop_ledger_t *ledger;
static cop_order_t *order;
static json_object *document;
static cop_error_t err;

static uint32_t _read_node_alloc(void *arg, uint32_t n, cop_tres_t *tres)
{
	(void) n;
	cop_tres_set(tres, COP_CPU, 4);
	return *(int *) arg;
}

/* A running job has all of that node; with node -1 it waits. */
static cop_job_t *_add_job(uint32_t id, const char *user, const char *queue,
			   int cpus, int node)
{
	const char *names[COP_ENTITIES] = { user, "staff", NULL };
	cop_part_desc_t part_desc = {
		.partition = cop_partition_get(ledger, "main"),
		.time_limit = 3600,
	};
	cop_job_desc_t desc = {
		.id = id,
		.state = node < 0 ? COP_WAITING : COP_RUNNING,
		.queue = cop_queue_restore(ledger, queue),
		.names = names,
		.part_descs = &part_desc,
		.part_count = 1,
		.tasks = 1,
		.started = node >= 0,
	};
	cop_job_t *job;

	cop_tres_set(&part_desc.tres, COP_JOBS, 1);
	cop_tres_set(&part_desc.tres, COP_CPU, cpus);
	if (node >= 0)
		desc.alloc = cop_alloc_create(ledger, desc.queue, 1,
					      _read_node_alloc, &node,
					      &part_desc.tres);
	job = cop_job_set(ledger, &desc);
	job->ready = node < 0;
	job->since = NOW;
	return job;
}

static void _add_nodes(void)
{
	cop_node_desc_t node = { .cpu_unit = 1, .usable = true };
	cop_nodes_t *all = cop_nodes_create(NODES);

	cop_tres_set(&node.capacity, COP_CPU, 4);
	cop_tres_set(&node.capacity, COP_NODE, 1);
	for (uint32_t i = 0; i < NODES; i++) {
		cop_node_set(&ledger->cluster, i, &node);
		cop_nodes_add(all, i);
	}
	cop_partition_set_nodes(&ledger->cluster,
				cop_partition_get(ledger, "main"), all);
	cop_partition_get(ledger, "empty");
	cop_pools_measure(ledger);
}

/* Bob is at his limit, carol has a leaf, and alice is owed room. */
static void _setup(void)
{
	cop_vec_t errors = { 0 };

	policy = cop_conf_parse("/etc/c.conf", conf, &errors);
	ledger = cop_ledger_create(policy, NOW);
	order = cop_order_create(ledger);
	_add_nodes();
	for (int node = 0; node < 3; node++)
		_add_job(1 + node, "bob", "b", 4, node);
	_add_job(4, "carol", "u.carol", 4, 3);
	_add_job(5, "bob", "b", 1, -1);
	cop_claimant_get(ledger, _add_job(6, "alice", "a", 4, -1));
	_add_job(7, "dave", "off", 1, -1);
	_add_job(8, "alice", "a", 1, -1)->ready = 0;
	cop_order_refresh(order, NULL, NULL);
}

static void _teardown(void)
{
	json_object_put(document);
	document = NULL;
	cop_order_destroy(order);
	cop_ledger_destroy(ledger);
	cop_policy_destroy(policy);
}

static bool _owns(void *user, uint32_t id)
{
	return !strcmp(cop_job_find(ledger, id)->parts->assoc->names[COP_USER],
		       user);
}

static void _renew(void)
{
	json_object_put(document);
	document = cop_json_document();
}

/* RET whether there is one. With user, as PrivateData shows it to that user */
static bool _status(char *user, cop_filter_t filter)
{
	cop_viewer_t viewer = { .owns = user ? _owns : NULL, .arg = user };
	cop_status_t *status =
		cop_status_take(order, &viewer, &filter, true, &err);

	_renew();
	if (!status)
		return false;
	cop_status_write_live(status, document);
	cop_status_destroy(status);
	return true;
}

static void _why(uint32_t id, bool preempts)
{
	_renew();
	cop_why_job(order, cop_job_find(ledger, id), true, preempts, document);
}

/* RET the value at a JSON pointer, as text */
static const char *_at(const char *pointer)
{
	json_object *value;

	if (json_pointer_get(document, pointer, &value) < 0)
		return "(missing)";
	return json_object_get_string(value);
}

#define EXPECT(pointer, text) ck_assert_str_eq(_at(pointer), text)
#define EXPECT_PART(pointer, part)                                             \
	ck_assert_msg(strstr(_at(pointer), part), "%s", _at(pointer))
#define EXPECT_NO_WORD(word)                                                   \
	ck_assert_ptr_null(strstr(cop_json_write(document), word))

START_TEST(status_has_shares_jobs_limits_and_claims)
{
	ck_assert(_status(NULL, (cop_filter_t){ 0 }));
	EXPECT("/pools/0/total/cpu", "16");
	EXPECT("/pools/1", "(missing)");
	EXPECT("/pools/0/queues/0/pending/cpu", "4");
	EXPECT("/pools/0/queues/0/jobs/waiting/QueueReclaiming", "1");
	EXPECT("/pools/0/queues/0/jobs/waiting/NotReady", "1");
	EXPECT("/pools/0/queues/1/borrowed/cpu", "8");
	EXPECT("/pools/0/queues/1/standing/guaranteed/cpu", "4");
	EXPECT("/pools/0/queues/1/jobs/standing/borrowed", "2");
	EXPECT("/running/1/standing", "borrowed");
	EXPECT("/pools/0/queues/1/max/cpu", "12");
	EXPECT("/pools/0/queues/1/jobs/waiting/QueueUserLimit", "1");
	EXPECT("/pools/0/queues/2/protected", "true");
	EXPECT("/pools/0/queues/2/jobs/waiting/QueueDown", "1");
	EXPECT("/pools/0/queues/3/jobs/running", "1");
	EXPECT("/pools/0/queues/4/parent", "u");
	EXPECT("/limits/1/name", "bob");
	EXPECT("/limits/1/used/jobs", "3");
	EXPECT("/limits/1/line", "c.conf:5");
	EXPECT("/limits/4/max_percent/cpu", "25");
	EXPECT("/claims/0/job", "6");
}
END_TEST

START_TEST(a_parent_has_the_history_of_its_leaves)
{
	cop_job_find(ledger, 4)->parts->assoc->share->history.preempted = 2;
	ck_assert(_status(NULL, (cop_filter_t){ 0 }));
	EXPECT("/pools/0/queues/3/history/preempted", "2");
	cop_job_remove(ledger, cop_job_find(ledger, 4));
	cop_order_refresh(order, NULL, NULL);
	ck_assert(_status(NULL, (cop_filter_t){ 0 }));
	EXPECT("/pools/0/queues/3/history/preempted", "2");
	EXPECT("/pools/0/queues/4", "(missing)");
}
END_TEST

START_TEST(filters_narrow_queues_limits_and_claims)
{
	ck_assert(_status(NULL, (cop_filter_t){ .user = "carol" }));
	EXPECT("/pools/0/queues/0/name", "u");
	EXPECT("/pools/0/queues/1/name", "u.carol");
	EXPECT("/limits/0/name", "carol");
	EXPECT_NO_WORD("alice");
	EXPECT_NO_WORD("erin");
	ck_assert(_status(NULL, (cop_filter_t){ .queue = "b" }));
	EXPECT("/pools/0/queues/0/name", "b");
	EXPECT("/pools/0/queues/1", "(missing)");
	EXPECT("/claims/0", "(missing)");
	ck_assert(_status(NULL, (cop_filter_t){ .partition = "empty" }));
	EXPECT("/pools/0", "(missing)");
	ck_assert(!_status(NULL, (cop_filter_t){ .partition = "none" }));
	ck_assert(!_status(NULL, (cop_filter_t){ .queue = "none" }));
}
END_TEST

START_TEST(a_private_view_names_nobody_else)
{
	static const char *const others[] = { "alice", "carol", "dave",
					      "erin" };

	ck_assert(_status("bob", (cop_filter_t){ 0 }));
	EXPECT("/partial", "true");
	EXPECT("/pools/0/queues/0/guaranteed/cpu", "8");
	EXPECT("/pools/0/queues/0/used", "(missing)");
	EXPECT("/pools/0/queues/0/jobs", "(missing)");
	EXPECT("/pools/0/queues/1/used/cpu", "12");
	EXPECT("/limits/0/name", "bob");
	for (size_t i = 0; i < COP_COUNT(others); i++)
		EXPECT_NO_WORD(others[i]);
}
END_TEST

START_TEST(a_private_view_has_only_its_own_part_of_a_team)
{
	_add_job(9, "erin", "b", 1, -1);
	cop_order_refresh(order, NULL, NULL);
	ck_assert(_status(NULL, (cop_filter_t){ 0 }));
	EXPECT("/pools/0/queues/1/user_part/cpu", "6");
	EXPECT("/pools/0/queues/1/users/0/used/cpu", "12");
	EXPECT("/pools/0/queues/1/users/1/waits", "true");
	ck_assert(_status("erin", (cop_filter_t){ 0 }));
	EXPECT("/pools/0/queues/1/users/0/name", "erin");
	EXPECT_NO_WORD("bob");
}
END_TEST

START_TEST(filters_do_not_widen_a_private_view)
{
	ck_assert(_status("bob", (cop_filter_t){ .user = "alice" }));
	EXPECT("/pools/0/queues/0", "(missing)");
	EXPECT_NO_WORD("alice");
	ck_assert(!_status("bob", (cop_filter_t){ .queue = "u.carol" }));
	ck_assert_str_eq(err.text, "there is no queue u.carol");
	ck_assert(_status("carol", (cop_filter_t){ .queue = "u.carol" }));
	ck_assert_ptr_null(cop_status_take(order,
					   &(cop_viewer_t){ .no_pools = true },
					   &(cop_filter_t){ 0 }, true, &err));
}
END_TEST

START_TEST(names_stay_text)
{
	_add_job(9, "e\033[2J\xff\"", "a", 1, -1);
	ck_assert(_status(NULL, (cop_filter_t){ 0 }));
	EXPECT("/limits/4/name", "e\\x1b[2J\\xff\"");
}
END_TEST

START_TEST(why_gives_the_rule_the_numbers_and_the_remedy)
{
	_why(5, true);
	EXPECT("/partitions/0/stopped_by/reason", "QueueUserLimit");
	EXPECT("/partitions/0/stopped_by/line", "c.conf:5");
	EXPECT("/partitions/0/stopped_by/used", "3");
	EXPECT_PART("/partitions/0/remedy", "give up jobs=1");
	_why(7, true);
	EXPECT_PART("/partitions/0/remedy", "State=UP for off");
	_add_job(9, "erin", "a", 5, -1);
	_why(9, true);
	EXPECT_PART("/partitions/0/remedy", "at most cpu=4");
}
END_TEST

START_TEST(why_tells_of_claims_and_of_borrowing)
{
	_why(6, true);
	EXPECT("/partitions/0/standing", "it fits its queue's guarantee");
	EXPECT_PART("/partitions/0/remedy", "it may preempt from");
	EXPECT("/claim/in_progress", "false");
	_why(6, false);
	EXPECT_PART("/partitions/0/remedy", "preempts none");
	_why(1, true);
	EXPECT("/standing", "guaranteed");
	EXPECT_PART("/partitions/0/standing", "only if no borrowed jobs");
	_why(2, true);
	EXPECT("/standing", "borrowed");
	EXPECT_PART("/partitions/0/standing", "above its guarantee");
	_why(8, true);
	EXPECT_PART("/partitions/0/remedy", "Slurm's reason");
}
END_TEST

START_TEST(a_wait_of_no_time_is_not_told)
{
	policy->reclaim_after = 0;
	_why(6, true);
	EXPECT("/claim/text", "looking for room to reclaim");
	_add_job(9, "alice", "a", 1, -1);
	cop_order_refresh(order, NULL, NULL);
	_why(9, true);
	EXPECT_PART("/partitions/0/remedy", "it may preempt from");
}
END_TEST

START_TEST(a_rule_stops_nothing_in_report_mode)
{
	policy->mode = COP_MODE_REPORT;
	_why(5, false);
	EXPECT("/partitions/0/stopped_by", "(missing)");
	EXPECT("/partitions/0/would_stop/reason", "QueueUserLimit");
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("report");
	TCase *tests = tcase_create("report");

	tcase_add_checked_fixture(tests, _setup, _teardown);
	tcase_add_test(tests, status_has_shares_jobs_limits_and_claims);
	tcase_add_test(tests, a_parent_has_the_history_of_its_leaves);
	tcase_add_test(tests, filters_narrow_queues_limits_and_claims);
	tcase_add_test(tests, a_private_view_names_nobody_else);
	tcase_add_test(tests, a_private_view_has_only_its_own_part_of_a_team);
	tcase_add_test(tests, filters_do_not_widen_a_private_view);
	tcase_add_test(tests, names_stay_text);
	tcase_add_test(tests, why_gives_the_rule_the_numbers_and_the_remedy);
	tcase_add_test(tests, why_tells_of_claims_and_of_borrowing);
	tcase_add_test(tests, a_wait_of_no_time_is_not_told);
	tcase_add_test(tests, a_rule_stops_nothing_in_report_mode);
	suite_add_tcase(suite, tests);
	return suite;
}
