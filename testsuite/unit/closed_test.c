/* closed_test.c - what closed nodes cost, and when a job may resume */
#include <stdlib.h>

#include "src/common/ledger/whatif.h"
#include "testsuite/unit/sim_suite.h"

#define TIMES "ReclaimAfter=0 GraceTime=0 RoundLimit=100%\n"
#define TREE "QueueName=p\nQueueName=p.a\nQueueName=p.b\n"

static double _used(const char *queue)
{
	return share_of(queue, "main")->usage.of[COP_CPU][COP_USED];
}

static double _standing(const char *queue)
{
	return cop_usage_standing(&share_of(queue, "main")->usage, COP_CPU,
				  NULL);
}

/* RET whether a new job of one CPU that closes its node may start on node */
static bool _may_close(const char *queue, uint32_t node)
{
	cop_sim_job_t *job = SUBMIT(.queue = queue, .exclusive_user = true);
	cop_job_t *record = job->record;
	cop_alloc_t *alloc =
		cop_sim_alloc(sim, job, record->parts->assoc->queue,
			      &(cop_sim_pick_t){ node, 1 }, 1);
	cop_attempt_t attempt = { .job = record,
				  .job_part = record->parts,
				  .alloc = alloc };
	cop_verdict_t verdict;
	bool passes = cop_limits_check(sim->ledger, &attempt, &verdict);

	cop_alloc_destroy(sim->ledger, alloc);
	cop_sim_end(sim, job);
	return passes;
}

/* RET what keeps two suspended jobs, or the first alone, from resuming */
static cop_cause_t _resume(cop_sim_job_t *first, cop_sim_job_t *second)
{
	cop_sim_job_t *jobs[] = { first, second };
	cop_whatif_t whatif = { 0 };
	cop_verdict_t verdict = { 0 };

	for (size_t i = 0; i < 2 && jobs[i] && !verdict.cause; i++) {
		cop_job_t *record = jobs[i]->record;
		cop_sim_pick_t pick = { node_of(jobs[i], 0),
					jobs[i]->spec.cpus };
		cop_alloc_t *alloc = cop_sim_alloc(
			sim, jobs[i], record->parts->assoc->queue, &pick, 1);

		cop_limits_check_resume(record, alloc, &whatif, &verdict);
		cop_alloc_destroy(sim->ledger, alloc);
	}
	cop_whatif_free(&whatif);
	return verdict.cause;
}

START_TEST(closed_node_is_charged_once)
{
	cop_sim_job_t *first, *second;

	open_cluster(TREE, 2, 8);
	first = PUT(0, .queue = "p.a", .exclusive_user = true);
	assert_near(_used("p.a"), 8);
	second = PUT(0, .queue = "p.a", .exclusive_user = true, .cpus = 2);
	PUT(0, .queue = "p.a", .cpus = 3);
	assert_near(_used("p.a"), 8);
	cop_sim_end(sim, first);
	assert_near(_used("p.a"), 8);
	cop_sim_end(sim, second);
	assert_near(_used("p.a"), 3);
}
END_TEST

START_TEST(use_of_two_queues_on_a_closed_node_adds_up)
{
	open_cluster(TREE, 2, 8);
	PUT(0, .queue = "p.a", .exclusive_user = true);
	PUT(0, .queue = "p.b", .exclusive_user = true, .cpus = 2);
	assert_near(_used("p.a"), 6);
	assert_near(_used("p.b"), 2);
	assert_near(_used("p"), 8);
	assert_near(_standing("p.b"), 8);
	assert_near(_standing("p"), 8);
}
END_TEST

START_TEST(closed_node_is_given_up_by_its_last_job)
{
	cop_sim_job_t *first, *second;

	open_cluster(TREE, 1, 8);
	first = PUT(0, .queue = "p.a", .exclusive_user = true);
	second = PUT(0, .queue = "p.a", .exclusive_user = true);
	cop_job_set_leaving(sim->ledger, first->record, true);
	assert_near(_standing("p.a"), 8);
	cop_job_set_leaving(sim->ledger, second->record, true);
	assert_near(_standing("p.a"), 0);
}
END_TEST

START_TEST(ceiling_counts_closed_nodes)
{
	open_cluster("QueueName=a MaxCapacity=cpu=12\n"
		     "QueueName=b MaxCapacity=cpu=4\n",
		     2, 8);
	PUT(0, .queue = "a", .exclusive_user = true);
	ck_assert(_may_close("a", 0));
	ck_assert(!_may_close("a", 1));
	ck_assert(!_may_close("b", 0));
}
END_TEST

START_TEST(closed_nodes_put_a_queue_above_its_guarantee)
{
	cop_sim_job_t *job;

	open_cluster(TIMES
		     "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n",
		     2, 8);
	PUT(0, .queue = "b", .exclusive_user = true, .nodes = 2);
	job = SUBMIT(.queue = "a", .exclusive = true);
	run_for(3);
	ck_assert(runs(job));
}
END_TEST

START_TEST(idle_job_on_a_closed_node_is_no_part_of_its_users_use)
{
	for (int idle_closes = 0; idle_closes < 2; idle_closes++) {
		const cop_usage_t *of_user;
		cop_sim_job_t *job;

		open_cluster("QueueName=a Capacity=100% UserShare=RECLAIM\n", 1,
			     8);
		job = PUT(0, .queue = "a", .cpus = 2, .mem = 10,
			  .comment = "class=idle",
			  .exclusive_user = idle_closes);
		of_user = &job->record->parts->assoc->member->usage;
		ck_assert_double_eq(cop_usage_held(of_user, COP_CPU, NULL), 0);
		PUT(0, .queue = "a", .cpus = 2, .mem = 10,
		    .exclusive_user = !idle_closes);
		ck_assert_double_eq(_standing("a"), 6);
		ck_assert_double_eq(cop_usage_standing(of_user, COP_CPU, NULL),
				    6);
		check_ledger();
	}
}
END_TEST

START_TEST(resuming_keeps_to_the_ceiling_with_all_components)
{
	cop_sim_job_t *first, *second;

	open_cluster("QueueName=a MaxCapacity=cpu=4\n", 3, 4);
	first = PUT(0, .queue = "a", .cpus = 2);
	second = PUT(1, .queue = "a", .cpus = 2);
	cop_sim_suspend(sim, first);
	cop_sim_suspend(sim, second);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_NONE);
	PUT(2, .queue = "a", .cpus = 2);
	ck_assert_int_eq(_resume(first, NULL), COP_CAUSE_NONE);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_CEILING);
}
END_TEST

static cop_sim_job_t *_put_of_class(uint32_t node, int cpus)
{
	return PUT(node, .queue = "a", .cpus = cpus, .mem = 10,
		   .comment = "class=guaranteed");
}

START_TEST(job_of_the_class_guaranteed_resumes_only_within_the_guarantee)
{
	cop_sim_job_t *first, *second, *later, *normal;

	open_cluster("QueueName=a Capacity=cpu=4\n", 3, 4);
	first = _put_of_class(0, 2);
	second = _put_of_class(1, 2);
	cop_sim_suspend(sim, first);
	cop_sim_suspend(sim, second);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_NONE);
	later = _put_of_class(2, 2);
	ck_assert_int_eq(_resume(first, NULL), COP_CAUSE_NONE);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_GUARANTEE);
	cop_sim_end(sim, later);
	later = _put_of_class(2, 3);
	ck_assert_int_eq(_resume(first, NULL), COP_CAUSE_GUARANTEE);

	cop_sim_end(sim, later);
	review();
	normal = PUT(2, .queue = "a", .cpus = 4, .mem = 10);
	ck_assert_int_eq(normal->record->standing, COP_STANDING_GUARANTEED);
	ck_assert_int_eq(_resume(first, second), COP_CAUSE_NONE);
	load_policy("QueueName=a Capacity=cpu=1\n");
	ck_assert_int_eq(_resume(first, NULL), COP_CAUSE_NONE);
}
END_TEST

START_TEST(job_just_past_its_limit_is_awaited_only_within_the_deadline)
{
	for (int grace = 0; grace <= 60; grace += 60) {
		char *conf = cop_format("ReclaimAfter=0 GraceTime=%d\n"
					"QueueName=a Capacity=100%%\n"
					"QueueName=b\n",
					grace);

		open_cluster(conf, 1, 4);
		free(conf);
		PUT(0, .queue = "b", .cpus = 4, .time_limit = 10);
		skip_time(11);
		SUBMIT(.queue = "a");
		review();
		cop_sim_reclaim(sim);
		ck_assert_uint_eq(sim->ledger->claims.count, 1);
		ck_assert_uint_eq(sim->preemptions.count, !grace);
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
		idle_job_on_a_closed_node_is_no_part_of_its_users_use,
		resuming_keeps_to_the_ceiling_with_all_components,
		job_of_the_class_guaranteed_resumes_only_within_the_guarantee,
		job_just_past_its_limit_is_awaited_only_within_the_deadline,
	};

	return sim_suite("closed", tests, COP_COUNT(tests));
}
