/* closed_test.c - what closed nodes cost, and when a job may resume */
#include <stdlib.h>

#include "testsuite/unit/scene.h"

#define TIMES "ReclaimAfter=0 GraceTime=0 RoundLimit=100%\n"
#define TREE "QueueName=p\nQueueName=p.a\nQueueName=p.b\n"

static double _used(const char *queue)
{
	return fake_share(fake, queue, "main")->usage.of[COP_CPU][COP_USED];
}

static double _standing(const char *queue)
{
	return cop_usage_standing(&fake_share(fake, queue, "main")->usage,
				  COP_CPU, NULL);
}

/* RET whether a new job of one CPU that closes its node may start on node */
static bool _may_close(const char *queue, uint32_t node)
{
	fake_job_t *job = SUBMIT(fake, .queue = queue, .closes = true);
	cop_job_t *record = fake_record(fake, job);
	fake_node_alloc_t node_alloc = { node, { 1 } };
	cop_alloc_t *alloc =
		fake_alloc(fake, job, record->parts->assoc->queue, &node_alloc);
	cop_attempt_t attempt = { record, record->parts, alloc, false, false };
	cop_verdict_t verdict;
	bool passes = cop_limits_check(fake->ledger, &attempt, &verdict);

	cop_alloc_destroy(fake->ledger, alloc);
	fake_end(fake, job);
	return passes;
}

/* As in Slurm, it gives up its CPUs. */
static void _suspend(fake_job_t *job)
{
	job->node_allocs->has[FAKE_CPU] = 0;
	fake_suspend(fake, job, true);
}

/* RET what keeps two suspended jobs, or the first alone, from resuming */
static cop_cause_t _resume(fake_job_t *first, fake_job_t *second)
{
	fake_job_t *jobs[] = { first, second };
	cop_attempt_t attempts[2];
	cop_verdict_t verdict;
	size_t count = second ? 2 : 1;

	for (size_t i = 0; i < count; i++) {
		cop_job_t *record = fake_record(fake, jobs[i]);
		fake_node_alloc_t node_alloc = { jobs[i]->node_allocs->node,
						 { jobs[i]->ask.cpus } };

		attempts[i] = (cop_attempt_t){
			.job = record,
			.job_part = record->parts,
			.alloc = fake_alloc(fake, jobs[i],
					    record->parts->assoc->queue,
					    &node_alloc),
		};
	}
	cop_limits_check_resume(attempts, count, &verdict);
	for (size_t i = 0; i < count; i++)
		cop_alloc_destroy(fake->ledger,
				  (cop_alloc_t *) attempts[i].alloc);
	return verdict.cause;
}

START_TEST(closed_node_is_charged_once)
{
	fake_job_t *first, *second;

	scene_open(TREE, 2, 8);
	first = PUT(fake, 0, .queue = "p.a", .closes = true);
	assert_near(_used("p.a"), 8);
	second = PUT(fake, 0, .queue = "p.a", .closes = true, .cpus = 2);
	PUT(fake, 0, .queue = "p.a", .cpus = 3);
	assert_near(_used("p.a"), 8);
	fake_end(fake, first);
	assert_near(_used("p.a"), 8);
	fake_end(fake, second);
	assert_near(_used("p.a"), 3);
}
END_TEST

START_TEST(use_of_two_queues_on_a_closed_node_adds_up)
{
	scene_open(TREE, 2, 8);
	PUT(fake, 0, .queue = "p.a", .closes = true);
	PUT(fake, 0, .queue = "p.b", .closes = true, .cpus = 2);
	assert_near(_used("p.a"), 6);
	assert_near(_used("p.b"), 2);
	assert_near(_used("p"), 8);
	assert_near(_standing("p.b"), 8);
	assert_near(_standing("p"), 8);
}
END_TEST

START_TEST(closed_node_is_given_up_by_its_last_job)
{
	fake_job_t *first, *second;

	scene_open(TREE, 1, 8);
	first = PUT(fake, 0, .queue = "p.a", .closes = true);
	second = PUT(fake, 0, .queue = "p.a", .closes = true);
	cop_job_set_leaving(fake->ledger, fake_record(fake, first), true);
	assert_near(_standing("p.a"), 8);
	cop_job_set_leaving(fake->ledger, fake_record(fake, second), true);
	assert_near(_standing("p.a"), 0);
}
END_TEST

START_TEST(ceiling_counts_closed_nodes)
{
	scene_open("QueueName=a MaxCapacity=cpu=12\n"
		   "QueueName=b MaxCapacity=cpu=4\n",
		   2, 8);
	PUT(fake, 0, .queue = "a", .closes = true);
	ck_assert(_may_close("a", 0));
	ck_assert(!_may_close("a", 1));
	ck_assert(!_may_close("b", 0));
}
END_TEST

START_TEST(closed_nodes_put_a_queue_above_its_guarantee)
{
	fake_job_t *job;

	scene_open(TIMES "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n",
		   2, 8);
	PUT(fake, 0, .queue = "b", .closes = true, .nodes = 2);
	job = SUBMIT(fake, .queue = "a", .exclusive = true);
	fake_tick(fake, 3);
	ck_assert(fake_runs(job));
}
END_TEST

START_TEST(resuming_keeps_to_the_ceiling_with_all_components)
{
	fake_job_t *first, *second;

	scene_open("QueueName=a MaxCapacity=cpu=4\n", 3, 4);
	first = PUT(fake, 0, .queue = "a", .cpus = 2);
	second = PUT(fake, 1, .queue = "a", .cpus = 2);
	_suspend(first);
	_suspend(second);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_NONE);
	PUT(fake, 2, .queue = "a", .cpus = 2);
	ck_assert_int_eq(_resume(first, NULL), COP_CAUSE_NONE);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_CEILING);
}
END_TEST

START_TEST(job_just_past_its_limit_is_awaited_only_within_the_deadline)
{
	for (int grace = 0; grace <= 60; grace += 60) {
		char *conf = cop_format("ReclaimAfter=0 GraceTime=%d\n"
					"QueueName=a Capacity=100%%\n"
					"QueueName=b\n",
					grace);

		scene_open(conf, 1, 4);
		free(conf);
		PUT(fake, 0, .queue = "b", .cpus = 4, .time_limit = 10);
		fake_skip(fake, 11);
		SUBMIT(fake, .queue = "a");
		fake_review(fake);
		fake_reclaim(fake);
		ck_assert_uint_eq(fake->ledger->claims.count, 1);
		ck_assert_uint_eq(fake->preemptions.count, !grace);
	}
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		closed_node_is_charged_once,
		use_of_two_queues_on_a_closed_node_adds_up,
		closed_node_is_given_up_by_its_last_job,
		ceiling_counts_closed_nodes,
		closed_nodes_put_a_queue_above_its_guarantee,
		resuming_keeps_to_the_ceiling_with_all_components,
		job_just_past_its_limit_is_awaited_only_within_the_deadline,
	};

	return scene_suite("closed", tests, COP_COUNT(tests));
}
