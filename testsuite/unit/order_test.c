/* order_test.c - the steps of the line, starving jobs and peer queues */
#include "testsuite/unit/sim_suite.h"

static int64_t _rank(const cop_sim_job_t *job)
{
	review();
	return cop_order_sort_key(sim->sched->order, job->record,
				  job->record->parts);
}

/* A ranking that starts anew clears the table in which this leaves a mark. */
static void _mark_ranking(void)
{
	cop_ptrmap_get(&sim->sched->order->busy_pullers, sim, 0);
}

static bool _is_same_ranking(void)
{
	return cop_ptrmap_find(&sim->sched->order->busy_pullers, sim);
}

static bool _task_started(const cop_sim_job_t *job)
{
	return cop_order_task_started(sim->sched->order, job->record,
				      job->record->parts);
}

START_TEST(steps_are_in_order)
{
	cop_sim_job_t *jobs[7];

	open_cluster(
		"ExpressPriority=9\nQueueName=x Priority=9\nQueueName=p Capacity=50%\n"
		"QueueName=p.a Capacity=50%\nQueueName=p.b\nQueueName=t\n"
		"QueueName=hi Priority=1\nQueueName=down State=DOWN Priority=9\n",
		2, 8);
	jobs[0] = SUBMIT(.queue = "x");
	jobs[1] = SUBMIT(.queue = "p.a");
	jobs[2] = SUBMIT(.queue = "p.b");
	jobs[3] = SUBMIT(.queue = "t");
	jobs[4] = SUBMIT(.queue = "hi", .cpus = 8);
	jobs[5] = SUBMIT(.queue = "t", .cpus = 8);
	jobs[6] = SUBMIT(.queue = "down");
	for (size_t i = 1; i < COP_COUNT(jobs); i++)
		ck_assert_int_gt(_rank(jobs[i - 1]), _rank(jobs[i]));
}
END_TEST

START_TEST(guarantee_lifts_only_what_fits_it)
{
	open_cluster("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		     8);
	SUBMIT(.queue = "a", .tasks = 8, .priority = 9);
	SUBMIT(.queue = "b", .tasks = 8);
	run_for(1);
	ck_assert_int_eq(count_running("a"), 2);
	ck_assert_int_eq(count_running("b"), 6);
}
END_TEST

START_TEST(job_at_the_end_of_the_line_is_judged_alone)
{
	cop_sim_job_t *first, *second, *urgent;

	open_cluster("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		     8);
	first = SUBMIT(.queue = "a", .cpus = 2);
	cop_order_rank_pending(sim->sched->order);
	_mark_ranking();
	second = SUBMIT(.queue = "a", .cpus = 2);
	cop_order_rank_pending(sim->sched->order);
	ck_assert(_is_same_ranking());
	ck_assert_int_eq(rank_of(first)->tier, COP_TIER_OWN_GUARANTEE);
	ck_assert_int_lt(rank_of(second)->tier, COP_TIER_GUARANTEE);
	ck_assert_int_gt(rank_of(second)->tier, COP_TIER_BLOCKED);

	urgent = SUBMIT(.queue = "a", .cpus = 2, .priority = 9);
	cop_order_rank_pending(sim->sched->order);
	ck_assert_int_eq(rank_of(urgent)->tier, COP_TIER_OWN_GUARANTEE);
	ck_assert_int_lt(rank_of(first)->tier, COP_TIER_GUARANTEE);
}
END_TEST

START_TEST(newcomers_get_a_step_without_a_whole_ranking)
{
	cop_sim_job_t *borrower, *owner;

	open_cluster("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		     8);
	borrower = SUBMIT(.queue = "a", .cpus = 8);
	cop_order_rank_pending(sim->sched->order);
	_mark_ranking();
	cop_sim_end(sim, SUBMIT(.queue = "b"));
	owner = SUBMIT(.queue = "b", .priority = 9);
	cop_order_rank_newcomers(sim->sched->order);
	ck_assert(_is_same_ranking());
	ck_assert_int_gt(rank_of(owner)->tier, rank_of(borrower)->tier);
	ck_assert(cop_order_is_stale(sim->sched->order));
}
END_TEST

START_TEST(array_loses_its_step_without_a_ranking)
{
	cop_sim_job_t *array;

	open_cluster("QueueName=a Capacity=25%\nQueueName=b Capacity=75%\n", 1,
		     8);
	array = SUBMIT(.queue = "a", .tasks = 8);
	cop_order_rank_pending(sim->sched->order);
	ck_assert(!_task_started(array));
	ck_assert_int_eq(rank_of(array)->tier, COP_TIER_OWN_GUARANTEE);
	ck_assert(_task_started(array));
	ck_assert_int_eq(rank_of(array)->tier, COP_TIER_REST);
	ck_assert(!_task_started(array));
}
END_TEST

START_TEST(single_queue_keeps_the_schedulers_order)
{
	cop_sim_job_t *large, *small;

	open_cluster("ReclaimAfter=5\n", 1, 8);
	sim->conf.bf_interval = 0;
	PUT(0, .cpus = 4);
	large = SUBMIT(.cpus = 8, .priority = 9);
	small = SUBMIT(.cpus = 1);
	run_for(20);
	ck_assert(!runs(small));
	ck_assert_int_eq(_rank(large), _rank(small));
}
END_TEST

START_TEST(queue_with_the_whole_pool_keeps_the_schedulers_order)
{
	cop_sim_job_t *large, *small;

	open_cluster("ReclaimAfter=5\nQueueName=a Users=* Capacity=100%\n"
		     "QueueName=guest Capacity=0%\n",
		     1, 8);
	sim->conf.bf_interval = 0;
	PUT(0, .cpus = 4);
	large = SUBMIT(.cpus = 8, .priority = 9);
	small = SUBMIT(.cpus = 1);
	run_for(20);
	ck_assert(!runs(small));
	ck_assert_int_eq(_rank(large), _rank(small));
	ck_assert_int_gt(_rank(small), _rank(SUBMIT(.queue = "guest")));
}
END_TEST

START_TEST(large_job_starts_despite_small_ones)
{
	cop_sim_job_t *large;

	open_cluster(
		"StarveAfter=30 ReclaimAfter=2 GraceTime=1\n"
		"QueueName=a Users=* Capacity=50%\nQueueName=b Capacity=50%\n",
		1, 8);
	sim->conf.bf_interval = 0;
	PUT(0, .time_limit = 10);
	large = SUBMIT(.cpus = 8, .priority = 9, .time_limit = 100);
	for (int second = 0; second < 45; second++) {
		if (second % 4 == 0)
			SUBMIT(.time_limit = 10);
		ck_assert(second >= 30 || !runs(large));
		run_for(1);
	}
	ck_assert(runs(large));
}
END_TEST

START_TEST(own_nodes_lift_only_jobs_that_can_use_them)
{
	open_cluster(
		"QueueName=a Users=* OwnNodes=n0\nQueueName=b Capacity=100%\n",
		2, 8);
	set_gpus(1, 1, 2, NULL);
	ck_assert_int_eq(fresh_rank(SUBMIT(.cpus = 2))->tier,
			 COP_TIER_OWN_GUARANTEE);
	ck_assert_int_lt(fresh_rank(SUBMIT(.gpus = 1))->tier,
			 COP_TIER_GUARANTEE);
}
END_TEST

START_TEST(job_at_its_own_ceiling_leaves_the_guarantee_to_siblings)
{
	open_cluster(
		"QueueName=p Capacity=50%\nQueueName=p.a MaxCapacity=25%\nQueueName=p.b\n",
		1, 8);
	PUT(0, .queue = "p.a", .cpus = 2);
	ck_assert_int_eq(fresh_rank(SUBMIT(.queue = "p.a", .cpus = 2))->rights,
			 0);
	ck_assert_int_eq(fresh_rank(SUBMIT(.queue = "p.b", .cpus = 2))->tier,
			 COP_TIER_GUARANTEE);
}
END_TEST

START_TEST(idle_peer_pulls_jobs)
{
	cop_sim_job_t *own;

	open_cluster("QueueName=a Users=* MaxCapacity=25%\n"
		     "QueueName=b Capacity=75% PullFrom=a DenyUsers=eve\n",
		     1, 8);
	PUT(0, .cpus = 2);
	SUBMIT(.user = "eve");
	SUBMIT(.cpus = 2);
	own = SUBMIT(.queue = "b", .cpus = 8);
	run_for(2);
	ck_assert_int_eq(count_running(NULL), 1);
	cop_sim_end(sim, own);
	run_for(2);
	ck_assert_int_eq(count_running("a"), 1);
	ck_assert_int_eq(count_running("b"), 1);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		steps_are_in_order,
		guarantee_lifts_only_what_fits_it,
		job_at_the_end_of_the_line_is_judged_alone,
		newcomers_get_a_step_without_a_whole_ranking,
		array_loses_its_step_without_a_ranking,
		single_queue_keeps_the_schedulers_order,
		queue_with_the_whole_pool_keeps_the_schedulers_order,
		large_job_starts_despite_small_ones,
		own_nodes_lift_only_jobs_that_can_use_them,
		job_at_its_own_ceiling_leaves_the_guarantee_to_siblings,
		idle_peer_pulls_jobs,
	};

	return sim_suite("order", tests, COP_COUNT(tests));
}
