/* share_test.c - pools, guarantees, ceilings and auto-created leaves */
#include "testsuite/unit/sim_suite.h"

static double _has(const char *queue, const char *resource)
{
	return tres_share_of(queue, resource)->guaranteed;
}

static double _pool_cpus(const char *pool)
{
	review();
	return cop_pool_get(sim->ledger, pool)->total.of[COP_CPU];
}

static void _add_partition(uint32_t first, uint32_t count,
			   const char *partitions)
{
	for (uint32_t i = first; i < first + count; i++)
		sim->nodes[i].partitions = partitions;
	cop_sim_read_nodes(sim);
}

START_TEST(amounts_then_percents_then_weights)
{
	open_cluster("QueueName=a Capacity=cpu=20\nQueueName=b Capacity=50%\n"
		     "QueueName=c Capacity=3w\nQueueName=d Capacity=1w\n"
		     "QueueName=b.x Capacity=25%\nQueueName=e\n",
		     10, 10);
	assert_near(_has("a", "cpu"), 20);
	assert_near(_has("a", "mem"), 0);
	assert_near(_has("b", "cpu"), 40);
	assert_near(_has("b", "mem"), 50000);
	assert_near(_has("c", "cpu"), 30);
	assert_near(_has("d", "cpu"), 10);
	assert_near(_has("b.x", "cpu"), 10);
	assert_near(_has("e", "cpu"), 0);
}
END_TEST

START_TEST(amounts_shrink_with_the_pool)
{
	open_cluster(
		"QueueName=a Capacity=cpu=15\nQueueName=b Capacity=cpu=5\n", 2,
		10);
	cop_sim_fail_node(sim, 1);
	assert_near(_has("a", "cpu"), 7.5);
	assert_near(_has("b", "cpu"), 2.5);
	sim->nodes[1].down = false;
	cop_sim_read_nodes(sim);
	assert_near(_has("a", "cpu"), 15);
}
END_TEST

START_TEST(ceiling_is_a_part_of_the_parents)
{
	open_cluster(
		"QueueName=a MaxCapacity=50%\nQueueName=a.x MaxCapacity=50%\n"
		"QueueName=b MaxCapacity=cpu=30\n",
		10, 10);
	assert_near(tres_share_of("a.x", "cpu")->max, 25);
	assert_near(tres_share_of("b", "cpu")->max, 30);
	assert_near(tres_share_of("b", "mem")->max, 100000);
}
END_TEST

START_TEST(share_line_makes_siblings_shrink)
{
	open_cluster(
		"QueueName=a Capacity=20%\nQueueName=b Capacity=60%\n"
		"QueueName=c Capacity=20%\nShare=a Partition=gpu Capacity=60%\n",
		20, 10);
	_add_partition(10, 10, "gpu");
	assert_near(_has("a", "cpu"), 20);
	assert_near(share_of("a", "gpu")->of[COP_CPU].guaranteed, 60);
	assert_near(share_of("b", "gpu")->of[COP_CPU].guaranteed, 30);
}
END_TEST

static double _top(const char *queue)
{
	review();
	return cop_share_top_guarantee(share_of(queue, "main"), COP_CPU);
}

START_TEST(top_guarantee_is_of_the_whole_pool)
{
	cop_queue_t *leaf;

	open_cluster(
		"QueueName=a Capacity=cpu=20\nQueueName=b Capacity=50%\n"
		"QueueName=b.x Capacity=1w MaxCapacity=cpu=7\n"
		"QueueName=c Capacity=1w AutoCreate=User LeafCapacity=25%\n",
		10, 10);
	cop_sim_fail_node(sim, 1);
	assert_near(_has("b", "cpu"), 35);
	assert_near(_top("a"), 20);
	assert_near(_top("b"), 40);
	assert_near(_top("b.x"), 7);
	leaf = cop_queue_leaf_for(sim->ledger, cop_queue_find(sim->ledger, "c"),
				  "bob");
	assert_near(cop_share_top_guarantee(leaf->shares.items[0], COP_CPU),
		    10);
	_add_partition(1, 1, "gpu");
	assert_near(_top("b"), 35);
}
END_TEST

START_TEST(typed_gpus_count_as_gpus)
{
	open_cluster(
		"QueueName=a Capacity=gres/gpu:a100=2\nQueueName=b Capacity=50%\n",
		2, 8);
	set_gpus(0, 1, 4, "a100");
	set_gpus(1, 1, 4, "v100");
	assert_near(_has("a", "gres/gpu"), 2);
	assert_near(_has("a", "gres/gpu:v100"), 0);
	assert_near(_has("b", "gres/gpu"), 3);
	ck_assert(fresh_rank(SUBMIT(.queue = "a", .gpus = 2))->rights);
	ck_assert(
		!fresh_rank(SUBMIT(.queue = "a", .gpus = 1, .gpu_type = "v100"))
			 ->rights);
	ck_assert(!fresh_rank(SUBMIT(.queue = "a"))->rights);
}
END_TEST

START_TEST(pool_is_less_what_others_hold)
{
	open_cluster("", 4, 10);
	_add_partition(0, 2, "main,gpu");
	PUT(0, .partitions = "gpu", .cpus = 6);
	PUT(3, .reserved = true, .cpus = 3);
	assert_near(_pool_cpus("main"), 31);
	assert_near(_pool_cpus("gpu"), 20);
	assert_near(share_of("default", "main")->usage.of[COP_CPU][COP_USED],
		    0);
}
END_TEST

START_TEST(joined_partitions_are_one_pool)
{
	cop_sim_job_t *job;

	open_cluster("PoolName=all Partitions=main,gpu ShareBy=cpu\n", 4, 10);
	_add_partition(0, 2, "main,gpu");
	job = SUBMIT(.partitions = "main,gpu", .cpus = 6);
	assert_near(_pool_cpus("all"), 40);
	ck_assert_uint_eq(sim->ledger->pools.count, 1);
	ck_assert_uint_eq(job->record->parts->assoc->share->pool->resources,
			  COP_BIT(COP_CPU));
	ck_assert_uint_eq(share_of("default", "all")->jobs, 1);
	assert_near(cop_share_demand(share_of("default", "all"), COP_CPU,
				     &sim->sched->order->demand),
		    6);
}
END_TEST

START_TEST(own_nodes_are_left_out_of_shares)
{
	const cop_usage_t *usage;

	open_cluster("QueueName=a OwnNodes=n0\nQueueName=b Capacity=100%\n", 3,
		     10);
	PUT(0, .queue = "b", .nodes = 2, .cpus = 3);
	usage = &share_of("b", "main")->usage;
	assert_near(_has("b", "cpu"), 20);
	assert_near(usage->of[COP_CPU][COP_USED], 3);
	assert_near(usage->of[COP_CPU][COP_GUEST], 3);
}
END_TEST

START_TEST(targets_fill_by_guarantee)
{
	open_cluster("QueueName=a Capacity=30%\nQueueName=b Capacity=10%\n"
		     "QueueName=c Capacity=60%\nQueueName=d\n",
		     10, 10);
	SUBMIT(.queue = "a", .tasks = 100);
	SUBMIT(.queue = "b", .tasks = 100);
	SUBMIT(.queue = "c", .tasks = 20);
	SUBMIT(.queue = "c", .tasks = 20, .held = true);
	SUBMIT(.queue = "c", .cpus = 10, .nodes = 11);
	SUBMIT(.queue = "d", .tasks = 100);
	review();
	assert_near(tres_share_of("a", "cpu")->target, 60);
	assert_near(tres_share_of("b", "cpu")->target, 20);
	assert_near(tres_share_of("c", "cpu")->target, 20);
	assert_near(tres_share_of("d", "cpu")->target, 0);
}
END_TEST

START_TEST(idle_leaves_are_forgotten)
{
	cop_sim_job_t *first;

	open_cluster(
		"QueueName=p Users=* Capacity=100% AutoCreate=User LeafCapacity=60%\n",
		1, 10);
	first = SUBMIT(.user = "a b");
	SUBMIT(.user = "bob");
	assert_near(_has("p.a%20b", "cpu"), 6);
	assert_near(_has("p.bob", "cpu"), 0);
	cop_sim_end(sim, first);
	review();
	assert_near(_has("p.bob", "cpu"), 6);
	ck_assert_ptr_null(cop_queue_find(sim->ledger, "p.a%20b"));
	ck_assert_uint_eq(sim->ledger->assocs.count, 1);
}
END_TEST

START_TEST(kinds_of_node_outlast_a_growing_table)
{
	cop_node_desc_t desc = { 0 };

	open_cluster("", 1, 6);
	cop_node_set(&sim->ledger->cluster, 5000, &desc);
	assert_near(SUBMIT(.exclusive = true)->record->parts->tres->of[COP_CPU],
		    6);
}
END_TEST

START_TEST(request_is_sized_as_allocated)
{
	cop_request_t request = { .min_nodes = 1,
				  .max_nodes = 9,
				  .mem_per_cpu = 100 };
	cop_tres_t tres;

	open_cluster("", 4, 8);
	cop_tres_set(&request.total, COP_CPU, 20);
	cop_request_size(&request, cop_partition_get(sim->ledger, "main"),
			 &tres);
	assert_near(tres.of[COP_NODE], 3);
	assert_near(tres.of[COP_MEM], 2000);
	request.whole = COP_BIT(COP_CPU);
	cop_request_size(&request, cop_partition_get(sim->ledger, "main"),
			 &tres);
	assert_near(tres.of[COP_CPU], 24);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		amounts_then_percents_then_weights,
		amounts_shrink_with_the_pool,
		ceiling_is_a_part_of_the_parents,
		share_line_makes_siblings_shrink,
		top_guarantee_is_of_the_whole_pool,
		typed_gpus_count_as_gpus,
		pool_is_less_what_others_hold,
		joined_partitions_are_one_pool,
		own_nodes_are_left_out_of_shares,
		targets_fill_by_guarantee,
		idle_leaves_are_forgotten,
		kinds_of_node_outlast_a_growing_table,
		request_is_sized_as_allocated,
	};

	return sim_suite("share", tests, COP_COUNT(tests));
}
