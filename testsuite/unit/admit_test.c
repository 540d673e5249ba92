/* admit_test.c - choosing a queue, and limits at entry */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/sim_suite.h"

#define GOES_TO(name, ...) _goes_to(name, SUBMIT(__VA_ARGS__))
#define REFUSED(words, ...) _refused(words, SUBMIT(__VA_ARGS__))

static void _goes_to(const char *name, const cop_sim_job_t *job)
{
	ck_assert_msg(job, "not in %s: %s", name, sim->refusal);
	ck_assert_str_eq(job->queue, name);
}

static void _refused(const char *words, const cop_sim_job_t *job)
{
	ck_assert_msg(!job, "not refused for %s", words);
	assert_says(sim->refusal, words);
}

static const char *_partition(const cop_sim_job_t *job)
{
	ck_assert_uint_eq(job->record->part_count, 1);
	return job->record->parts->assoc->partition->name;
}

static void _open(const char *conf)
{
	open_cluster(conf, 4, 8);
	sim->nodes[3].partitions = "gpu";
	cop_sim_read_nodes(sim);
}

START_TEST(first_line_that_takes_it_wins)
{
	_open("DefaultQueue=rest\n"
	      "QueueName=both Users=bob Accounts=hep\n"
	      "QueueName=small Groups=chem MaxPerJob=cpu=2\n"
	      "QueueName=chem Groups=chem\nQueueName=rest\nMatch=both QOS=high\n");
	GOES_TO("both", .user = "bob", .account = "hep", .group = "chem");
	GOES_TO("small", .user = "bob", .group = "chem");
	GOES_TO("chem", .group = "chem", .cpus = 3);
	GOES_TO("both", .qos = "high");
	GOES_TO("rest", .user = "bob");
}
END_TEST

START_TEST(refusal_lists_near_misses)
{
	_open("QueueName=a Users=* MaxPerJob=cpu=2\nQueueName=b Users=* MinPerJob=cpu=6\n");
	REFUSED("cpu=4, and queue a has MaxPerJob=cpu=2 (coppice.conf:1)",
		.cpus = 4);
	assert_says(sim->refusal, "MinPerJob=cpu=6 (coppice.conf:2)");
}
END_TEST

START_TEST(named_queue_has_its_rules)
{
	_open("QueueName=a Users=bob\nQueueName=b Users=bob AllowGroups=staff\n"
	      "QueueName=p DenyUsers=eve\nQueueName=p.x AllowUsers=eve,alice\n");
	REFUSED("does not match the Users", .queue = "a");
	GOES_TO("b", .queue = "b");
	REFUSED("no Allow list", .queue = "b", .group = "other");
	GOES_TO("p.x", .queue = "p.x");
	REFUSED("DenyUsers of queue p ", .queue = "p.x", .user = "eve");
	REFUSED("there is no queue", .queue = "p");
	REFUSED("there is no queue", .queue = "root");
}
END_TEST

START_TEST(user_may_name_only_its_own_leaf)
{
	_open("QueueName=p AutoCreate=User\nQueueName=q AutoCreate=Account\n");
	GOES_TO("p.alice", .queue = "p");
	GOES_TO("p.alice", .queue = "p.alice");
	REFUSED("there is no queue", .queue = "p.bob");
	REFUSED("to have an account", .queue = "q");
	review();
	ck_assert_ptr_null(cop_queue_find(sim->ledger, "p.bob"));
}
END_TEST

START_TEST(route_moves_on_and_a_match_does_not)
{
	_open("QueueName=shut Users=bob State=DRAIN\n"
	      "QueueName=r Users=* Route=short,long\n"
	      "QueueName=short MaxTime=10\nQueueName=long MaxTime=100\n"
	      "Limit=Submitted Queue=short Max=jobs=1\n");
	GOES_TO("long", .time_limit = 660);
	GOES_TO("short", .time_limit = 600);
	GOES_TO("long", .time_limit = 600);
	REFUSED("MaxTime", .time_limit = 9000);
	REFUSED("State=DRAIN", .user = "bob", .time_limit = 600);
}
END_TEST

START_TEST(defaults_are_for_jobs_that_give_none)
{
	_open("QueueName=a Users=alice DefaultPartition=gpu DefaultTime=300\n"
	      "QueueName=b Users=bob MaxTime=7\n");
	ck_assert_str_eq(_partition(SUBMIT(.cpus = 1)), "gpu");
	ck_assert_uint_eq(sim->routing.time_limit, 300);
	ck_assert_str_eq(
		_partition(SUBMIT(.partitions = "main", .time_limit = 60)),
		"main");
	ck_assert_uint_eq(sim->routing.time_limit, 0);
	ck_assert_uint_eq(SUBMIT(.user = "bob")->spec.time_limit, 420);
}
END_TEST

START_TEST(job_with_no_time_gets_it_at_the_end_of_its_route)
{
	_open("QueueName=r Users=alice Route=quick,slow MaxTime=100\n"
	      "QueueName=floor Users=bob Route=quick,slow MinTime=20 MaxTime=100\n"
	      "QueueName=outer Users=carol Route=inner MaxTime=30\n"
	      "QueueName=inner Route=usual MaxTime=100\n"
	      "QueueName=quick MaxTime=10\nQueueName=slow\n"
	      "QueueName=usual DefaultTime=01:00:00\n");
	GOES_TO("quick", .user = "alice");
	ck_assert_uint_eq(sim->routing.time_limit, 600);
	GOES_TO("slow", .user = "bob");
	ck_assert_uint_eq(sim->routing.time_limit, 6000);
	GOES_TO("usual", .user = "carol");
	ck_assert_uint_eq(sim->routing.time_limit, 1800);
	REFUSED("queue r has MaxTime", .time_limit = 6060);
}
END_TEST

START_TEST(refusal_has_the_kind_of_the_nearest_miss)
{
	_open("QueueName=shut Users=bob State=DRAIN\n"
	      "QueueName=other Users=alice Accounts=x\n"
	      "QueueName=a Users=alice MaxTime=10 MaxPerJob=cpu=2\n"
	      "Limit=Submitted Queue=a Max=jobs=2\n");
	REFUSED("no queue takes", .user = "carol");
	ck_assert_int_eq(sim->routing.refusal, COP_REFUSED_ACCESS);
	REFUSED("State=DRAIN", .user = "bob");
	ck_assert_int_eq(sim->routing.refusal, COP_REFUSED_STATE);
	REFUSED("MaxTime", .time_limit = 660);
	ck_assert_int_eq(sim->routing.refusal, COP_REFUSED_TIME);
	REFUSED("MaxPerJob", .cpus = 3);
	ck_assert_int_eq(sim->routing.refusal, COP_REFUSED_SIZE);
	GOES_TO("a", .tasks = 2);
	REFUSED("Limit=Submitted", .tasks = 2);
	ck_assert_int_eq(sim->routing.refusal, COP_REFUSED_FULL);
	REFUSED("Limit=Submitted", .tasks = 3);
	ck_assert_int_eq(sim->routing.refusal, COP_REFUSED_SIZE);
}
END_TEST

START_TEST(job_runs_only_where_its_queue_takes_it)
{
	cop_sim_job_t *job;

	_open("QueueName=a Partitions=gpu\n");
	job = SUBMIT(.partitions = "main,gpu");
	cop_sim_pass(sim, UINT32_MAX);
	ck_assert_uint_eq(node_of(job, 0), 3);
	REFUSED("no queue takes", .partitions = "main");
}
END_TEST

START_TEST(entry_limits_count_tasks)
{
	_open("Limit=Submitted User=* Max=jobs=6\nLimit=Pending User=* Max=cpu=4\n");
	REFUSED("Limit=Pending", .tasks = 5);
	GOES_TO("default", .tasks = 4);
	cop_sim_pass(sim, UINT32_MAX);
	REFUSED("Limit=Submitted allows user alice jobs=6, of which 4",
		.tasks = 3);
	cop_sim_requeue(sim, cop_sim_job(sim, 1));
	GOES_TO("default", .cpus = 4);
}
END_TEST

START_TEST(job_in_two_pools_counts_in_each)
{
	_open("Limit=Submitted Max=cpu=50%\nLimit=Submitted User=* Max=jobs=2\n");
	GOES_TO("default", .partitions = "main,gpu", .cpus = 4);
	REFUSED("cpu=4, of which 4", .partitions = "gpu");
	GOES_TO("default", .partitions = "main", .cpus = 8);
}
END_TEST

/* Were each line tried against all the others, this would take seconds. */
START_TEST(many_lines_into_one_queue_are_tried_quickly)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);
	clock_t start;

	fputs("QueueName=a\n", out);
	for (int i = 0; i < 10000; i++)
		fprintf(out, "Match=a Groups=staff Accounts=x%d\n", i);
	fclose(out);
	_open(conf);
	free(conf);
	start = clock();
	GOES_TO("a", .account = "x9999");
	GOES_TO("a", .account = "x9999", .queue = "a");
	REFUSED("does not match the Accounts", .queue = "a",
		.partitions = "main,gpu");
	ck_assert_int_lt(clock() - start, CLOCKS_PER_SEC / 2);
}
END_TEST

START_TEST(comment_names_a_queue)
{
	char *name =
		cop_comment_value("myqueue=x, Queue=a.b queue=c", "queue=");

	ck_assert_str_eq(name, "a.b");
	ck_assert_ptr_null(cop_comment_value("no queue here", "queue="));
	ck_assert_ptr_null(cop_comment_value(NULL, "queue="));
	free(name);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		first_line_that_takes_it_wins,
		refusal_lists_near_misses,
		named_queue_has_its_rules,
		user_may_name_only_its_own_leaf,
		route_moves_on_and_a_match_does_not,
		defaults_are_for_jobs_that_give_none,
		job_with_no_time_gets_it_at_the_end_of_its_route,
		refusal_has_the_kind_of_the_nearest_miss,
		job_runs_only_where_its_queue_takes_it,
		entry_limits_count_tasks,
		job_in_two_pools_counts_in_each,
		many_lines_into_one_queue_are_tried_quickly,
		comment_names_a_queue,
	};

	return sim_suite("admit", tests, COP_COUNT(tests));
}
