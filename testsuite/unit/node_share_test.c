/* node_share_test.c - Charge=NodeShare */
#include "testsuite/unit/sim_suite.h"

#define NODE_SHARE "PoolName=main Charge=NodeShare\n"
#define TEAMS                                                                  \
	"ReclaimAfter=4 GraceTime=3 RoundLimit=100%\n"                         \
	"QueueName=a Capacity=gres/gpu=16\nQueueName=b Capacity=gres/gpu=16\n"

static void _open(const char *conf)
{
	open_cluster(conf, 4, 64);
	set_gpus(0, 4, 8, NULL);
}

static double _counted(const char *queue, const char *name,
		       cop_counter_t counter)
{
	int r = cop_resources_find(&sim->policy->resources, name);

	check_ledger();
	return share_of(queue, "main")->usage.of[r][counter];
}

static double _used(const char *queue, const char *name)
{
	return _counted(queue, name, COP_USED);
}

START_TEST(largest_fraction_is_charged_in_all)
{
	cop_sim_job_t *job;

	_open(NODE_SHARE TEAMS);
	job = PUT(0, .queue = "a", .gpus = 1, .cpus = 32, .mem = 100);
	assert_near(_used("a", "gres/gpu"), 4);
	assert_near(_used("a", "mem"), 32000);
	assert_near(alloc_of(job)->total->of[resource_of(DIM_GPU)], 1);
	PUT(1, .queue = "b", .nodes = 2, .cpus = 1, .mem = 16000);
	assert_near(_used("b", "gres/gpu"), 4);
	assert_near(_used("b", "cpu"), 32);
	cop_sim_end(sim, job);
	ck_assert(_used("a", "gres/gpu") == 0 && _used("a", "mem") == 0);
}
END_TEST

START_TEST(only_shared_resources_are_compared)
{
	_open("PoolName=main Charge=NodeShare ShareBy=cpu,gres/gpu\n" TEAMS);
	PUT(0, .queue = "a", .gpus = 1, .cpus = 16, .mem = 64000);
	assert_near(_used("a", "gres/gpu"), 2);
	assert_near(_used("a", "mem"), 64000);
}
END_TEST

START_TEST(node_is_charged_only_in_what_it_has)
{
	_open(NODE_SHARE
	      "QueueName=a Capacity=gres/gpu:a100=8\nQueueName=b Capacity=gres/gpu:v100=8\n");
	set_gpus(0, 1, 8, "a100");
	set_gpus(1, 1, 8, "v100");
	set_gpus(2, 2, 0, NULL);
	PUT(0, .queue = "a", .gpus = 1, .cpus = 48);
	PUT(2, .queue = "a", .cpus = 64);
	assert_near(_used("a", "gres/gpu"), 6);
	assert_near(_used("a", "gres/gpu:a100"), 6);
	assert_near(_used("a", "gres/gpu:v100"), 0);
	assert_near(_used("a", "cpu"), 112);
}
END_TEST

static double _least_gpus(const cop_sim_job_t *job)
{
	return job->record->parts->charge->of[resource_of(DIM_GPU)];
}

START_TEST(waiting_job_costs_what_its_cheapest_nodes_do)
{
	_open(NODE_SHARE TEAMS);
	set_gpus(2, 1, 4, NULL);
	set_gpus(3, 1, 0, NULL);
	assert_near(_least_gpus(SUBMIT(.queue = "a", .gpus = 1, .cpus = 48,
				       .held = true)),
		    3);
	assert_near(_least_gpus(SUBMIT(.queue = "a", .cpus = 48, .held = true)),
		    0);
}
END_TEST

START_TEST(limits_count_what_is_held_and_ceilings_the_charge)
{
	cop_sim_job_t *over;

	_open(NODE_SHARE
	      "QueueName=a MaxCapacity=gres/gpu=16\nQueueName=b\nLimit=Running Queue=b Max=gres/gpu=2\n");
	SUBMIT(.queue = "a", .gpus = 1, .cpus = 64, .tasks = 2);
	over = SUBMIT(.queue = "a", .gpus = 1, .cpus = 64);
	run_for(5);
	ck_assert_str_eq(reason_word(over), "QueueMaxCapacity");
	SUBMIT(.queue = "b", .gpus = 1, .cpus = 64, .tasks = 2);
	run_for(5);
	ck_assert_int_eq(count_running("a"), 2);
	ck_assert_int_eq(count_running("b"), 2);
}
END_TEST

START_TEST(job_moves_to_nodes_that_its_ceiling_allows)
{
	cop_sim_job_t *job;

	_open(NODE_SHARE "QueueName=a MaxCapacity=gres/gpu=2\nQueueName=b\n");
	set_gpus(3, 1, 0, NULL);
	job = SUBMIT(.queue = "a", .cpus = 64);
	run_for(5);
	ck_assert(runs(job));
	ck_assert_uint_eq(node_of(job, 0), 3);
}
END_TEST

START_TEST(closed_node_is_charged_once)
{
	_open(NODE_SHARE TEAMS);
	PUT(0, .queue = "a", .gpus = 1, .cpus = 32, .exclusive_user = true);
	PUT(0, .queue = "a", .gpus = 1, .cpus = 16, .exclusive_user = true);
	assert_near(_used("a", "gres/gpu"), 8);
	assert_near(_counted("a", "gres/gpu", COP_CLOSED), 0);
}
END_TEST

START_TEST(own_nodes_cost_what_is_held)
{
	_open(NODE_SHARE "QueueName=a OwnNodes=n0\nQueueName=b\n");
	PUT(0, .queue = "a", .gpus = 1, .cpus = 32);
	PUT(0, .queue = "b", .gpus = 1, .cpus = 32);
	assert_near(cop_queue_find(sim->ledger, "a")
			    ->own_use.of[resource_of(DIM_GPU)][COP_USED],
		    1);
	assert_near(_counted("b", "gres/gpu", COP_GUEST), 4);
}
END_TEST

START_TEST(owner_claims_its_nodes_for_what_the_job_holds)
{
	cop_sim_job_t *owner;

	_open(NODE_SHARE "QueueName=a OwnNodes=n0\nQueueName=b\n");
	PUT(0, .queue = "a", .gpus = 6, .cpus = 8);
	PUT(0, .queue = "b", .gpus = 2, .cpus = 8);
	owner = SUBMIT(.queue = "a", .gpus = 1, .cpus = 48, .nodelist = "n0");
	run_for(200);
	ck_assert(runs(owner));
}
END_TEST

START_TEST(many_cpus_do_not_void_a_guarantee_of_gpus)
{
	for (int charged = 0; charged < 2; charged++) {
		cop_sim_job_t *owner;

		_open(charged ? NODE_SHARE TEAMS : TEAMS);
		SUBMIT(.queue = "b", .gpus = 1, .cpus = 64, .tasks = 8);
		run_for(5);
		owner = SUBMIT(.queue = "a", .nodes = 2, .gpus = 8, .cpus = 8);
		run_for(1000);
		ck_assert_int_eq(runs(owner), charged);
		ck_assert_uint_eq(sim->preemptions.count, 2 * charged);
	}
}
END_TEST

START_TEST(job_has_no_claim_beyond_its_charge)
{
	_open(NODE_SHARE TEAMS);
	SUBMIT(.queue = "b", .gpus = 8, .cpus = 8, .tasks = 4);
	run_for(5);
	SUBMIT(.queue = "a", .nodes = 3, .gpus = 1, .cpus = 64);
	run_for(1000);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	ck_assert_ptr_null(SUBMIT(.queue = "a", .nodes = 3, .gpus = 1,
				  .cpus = 64, .comment = "class=guaranteed"));
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		largest_fraction_is_charged_in_all,
		only_shared_resources_are_compared,
		node_is_charged_only_in_what_it_has,
		waiting_job_costs_what_its_cheapest_nodes_do,
		limits_count_what_is_held_and_ceilings_the_charge,
		job_moves_to_nodes_that_its_ceiling_allows,
		closed_node_is_charged_once,
		own_nodes_cost_what_is_held,
		owner_claims_its_nodes_for_what_the_job_holds,
		many_cpus_do_not_void_a_guarantee_of_gpus,
		job_has_no_claim_beyond_its_charge,
	};

	return sim_suite("node_share", tests, COP_COUNT(tests));
}
