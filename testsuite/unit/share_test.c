/* share_test.c - pools, guarantees, ceilings and auto-created leaves */
#include "testsuite/unit/scene.h"

static double _has(const char *queue, const char *resource)
{
	return scene_tres_share(queue, resource)->guaranteed;
}

static double _pool_cpus(const char *pool)
{
	fake_review(fake);
	return cop_pool_get(fake->ledger, pool)->total.of[COP_CPU];
}

static void _add_partition(uint32_t first, uint32_t count, unsigned partitions)
{
	for (uint32_t i = first; i < first + count; i++)
		fake->nodes[i].partitions = partitions;
	fake_sync(fake);
}

START_TEST(amounts_then_percents_then_weights)
{
	scene_open("QueueName=a Capacity=cpu=20\nQueueName=b Capacity=50%\n"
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
	scene_open("QueueName=a Capacity=cpu=15\nQueueName=b Capacity=cpu=5\n",
		   2, 10);
	fake_fail_node(fake, 1);
	assert_near(_has("a", "cpu"), 7.5);
	assert_near(_has("b", "cpu"), 2.5);
	fake->nodes[1].down = false;
	fake_sync(fake);
	assert_near(_has("a", "cpu"), 15);
}
END_TEST

START_TEST(ceiling_is_a_part_of_the_parents)
{
	scene_open(
		"QueueName=a MaxCapacity=50%\nQueueName=a.x MaxCapacity=50%\n"
		"QueueName=b MaxCapacity=cpu=30\n",
		10, 10);
	assert_near(scene_tres_share("a.x", "cpu")->max, 25);
	assert_near(scene_tres_share("b", "cpu")->max, 30);
	assert_near(scene_tres_share("b", "mem")->max, 100000);
}
END_TEST

START_TEST(share_line_makes_siblings_shrink)
{
	scene_open(
		"QueueName=a Capacity=20%\nQueueName=b Capacity=60%\n"
		"QueueName=c Capacity=20%\nShare=a Partition=gpu Capacity=60%\n",
		20, 10);
	_add_partition(10, 10, IN_GPU);
	assert_near(_has("a", "cpu"), 20);
	assert_near(fake_share(fake, "a", "gpu")->of[COP_CPU].guaranteed, 60);
	assert_near(fake_share(fake, "b", "gpu")->of[COP_CPU].guaranteed, 30);
}
END_TEST

START_TEST(typed_gpus_count_as_gpus)
{
	scene_open(
		"QueueName=a Capacity=gres/gpu:a100=2\nQueueName=b Capacity=50%\n",
		2, 8);
	scene_gpus(0, 1, 4, "gres/gpu:a100");
	scene_gpus(1, 1, 4, "gres/gpu:v100");
	assert_near(_has("a", "gres/gpu"), 2);
	assert_near(_has("a", "gres/gpu:v100"), 0);
	assert_near(_has("b", "gres/gpu"), 3);
	ck_assert(
		scene_job_part(SUBMIT(fake, .queue = "a", .gpus = 2))->rights);
	ck_assert(!scene_job_part(SUBMIT(fake, .queue = "a", .gpus = 1,
					 .type = "gres/gpu:v100"))
			   ->rights);
	ck_assert(!scene_job_part(SUBMIT(fake, .queue = "a"))->rights);
}
END_TEST

START_TEST(pool_is_less_what_others_hold)
{
	scene_open("", 4, 10);
	_add_partition(0, 2, IN_MAIN | IN_GPU);
	PUT(fake, 0, .partitions = IN_GPU, .cpus = 6);
	PUT(fake, 3, .reserved = true, .cpus = 3);
	assert_near(_pool_cpus("main"), 31);
	assert_near(_pool_cpus("gpu"), 20);
	assert_near(fake_share(fake, "default", "main")
			    ->usage.of[COP_CPU][COP_USED],
		    0);
}
END_TEST

START_TEST(joined_partitions_are_one_pool)
{
	fake_job_t *job;

	scene_open("PoolName=all Partitions=main,gpu ShareBy=cpu\n", 4, 10);
	_add_partition(0, 2, IN_MAIN | IN_GPU);
	job = SUBMIT(fake, .partitions = IN_MAIN | IN_GPU, .cpus = 6);
	assert_near(_pool_cpus("all"), 40);
	ck_assert_uint_eq(fake->ledger->pools.count, 1);
	ck_assert_uint_eq(scene_job_part(job)->assoc->share->pool->resources,
			  COP_BIT(COP_CPU));
	ck_assert_uint_eq(fake_share(fake, "default", "all")->jobs, 1);
	assert_near(cop_share_pending(fake->ledger,
				      fake_share(fake, "default", "all"),
				      COP_CPU),
		    6);
}
END_TEST

START_TEST(own_nodes_are_left_out_of_shares)
{
	const cop_usage_t *usage;

	scene_open("QueueName=a OwnNodes=n0\nQueueName=b Capacity=100%\n", 3,
		   10);
	fake->nodes[0].owner = "a";
	fake_sync(fake);
	PUT(fake, 0, .queue = "b", .nodes = 2, .cpus = 3);
	usage = &fake_share(fake, "b", "main")->usage;
	assert_near(_has("b", "cpu"), 20);
	assert_near(usage->of[COP_CPU][COP_USED], 3);
	assert_near(usage->of[COP_CPU][COP_GUEST], 3);
}
END_TEST

START_TEST(targets_fill_by_guarantee)
{
	scene_open("QueueName=a Capacity=30%\nQueueName=b Capacity=10%\n"
		   "QueueName=c Capacity=60%\nQueueName=d\n",
		   10, 10);
	SUBMIT(fake, .queue = "a", .tasks = 100);
	SUBMIT(fake, .queue = "b", .tasks = 100);
	SUBMIT(fake, .queue = "c", .tasks = 20);
	SUBMIT(fake, .queue = "c", .tasks = 20, .held = true);
	SUBMIT(fake, .queue = "c", .cpus = 10, .nodes = 11);
	SUBMIT(fake, .queue = "d", .tasks = 100);
	fake_review(fake);
	assert_near(scene_tres_share("a", "cpu")->target, 60);
	assert_near(scene_tres_share("b", "cpu")->target, 20);
	assert_near(scene_tres_share("c", "cpu")->target, 20);
	assert_near(scene_tres_share("d", "cpu")->target, 0);
}
END_TEST

START_TEST(idle_leaves_are_forgotten)
{
	fake_job_t *first;

	scene_open(
		"QueueName=p Users=* Capacity=100% AutoCreate=User LeafCapacity=60%\n",
		1, 10);
	first = SUBMIT(fake, .user = "a b");
	SUBMIT(fake, .user = "bob");
	assert_near(_has("p.a%20b", "cpu"), 6);
	assert_near(_has("p.bob", "cpu"), 0);
	fake_end(fake, first);
	fake_review(fake);
	assert_near(_has("p.bob", "cpu"), 6);
	ck_assert_ptr_null(cop_queue_find(fake->ledger, "p.a%20b"));
	ck_assert_uint_eq(fake->ledger->assocs.count, 1);
}
END_TEST

START_TEST(kinds_of_node_outlast_a_growing_table)
{
	cop_node_desc_t desc = { 0 };

	scene_open("", 1, 6);
	cop_node_set(fake->ledger, 5000, &desc);
	assert_near(fake_record(fake, SUBMIT(fake, .exclusive = true))
			    ->parts->tres->of[COP_CPU],
		    6);
}
END_TEST

START_TEST(request_is_sized_as_allocated)
{
	cop_request_t request = { .min_nodes = 1,
				  .max_nodes = 9,
				  .mem_per_cpu = 100 };
	cop_tres_t tres;

	scene_open("", 4, 8);
	cop_tres_set(&request.total, COP_CPU, 20);
	cop_request_size(&request, cop_partition_get(fake->ledger, "main"),
			 &tres);
	assert_near(tres.of[COP_NODE], 3);
	assert_near(tres.of[COP_MEM], 2000);
	request.whole = COP_BIT(COP_CPU);
	cop_request_size(&request, cop_partition_get(fake->ledger, "main"),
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
		typed_gpus_count_as_gpus,
		pool_is_less_what_others_hold,
		joined_partitions_are_one_pool,
		own_nodes_are_left_out_of_shares,
		targets_fill_by_guarantee,
		idle_leaves_are_forgotten,
		kinds_of_node_outlast_a_growing_table,
		request_is_sized_as_allocated,
	};

	return scene_suite("share", tests, COP_COUNT(tests));
}
