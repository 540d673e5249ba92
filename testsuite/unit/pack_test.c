/* pack_test.c - jobs that take only some of a node's GPUs */
#include "src/common/util/memory.h"
#include "testsuite/unit/place_judge.h"
#include "testsuite/unit/unit.h"

#define CASES 3000
#define GPUS 1 /* the resource */
#define NEAR_GPUS 0xff /* the low byte of a weight */

static world_t world;

/* Two pods of two leaves of four nodes, with a digit of free GPUs for each */
static void _start(const char *free_gpus, uint32_t nodes)
{
	uint64_t pods;

	world = (world_t){ .packs = true };
	pods = world_add_pod(&world, 2, 4);
	world_add_switch(&world, pods | world_add_pod(&world, 2, 4));
	world_ask(&world, nodes, nodes);
	for (uint32_t node = 0; *free_gpus; free_gpus++) {
		if (*free_gpus == ' ')
			continue;
		world.free_gpus[node] = *free_gpus - '0';
		world.amount[COP_PLACE_CPUS][node++] = *free_gpus > '0' ? 4 : 0;
	}
}

/* As for --gpus, under which cons_tres finds emptier nodes lighter */
static void _ask_in_all(uint32_t gpus)
{
	world.resource_count = 2;
	world.request.need[GPUS] = gpus;
	for (uint32_t node = 0; node < world.node_count; node++) {
		world.amount[GPUS][node] = COP_MIN(world.free_gpus[node], gpus);
		world.weight[node] = (world.weight[node] | NEAR_GPUS) -
				     world.amount[GPUS][node];
	}
}

static uint64_t _place(void)
{
	uint64_t nodes;
	bool cut_short;

	ck_assert_int_eq(world_place(&world, &nodes, &cut_short),
			 COP_PLACE_FOUND);
	return nodes;
}

START_TEST(the_fewest_free_gpus_beat_the_tightest_leaf)
{
	_start("8000 8588 8838 8888", 1);
	ck_assert_uint_eq(_place(), BIT(10));
	world.packs = false;
	ck_assert_uint_eq(_place(), BIT(0));
}
END_TEST

START_TEST(equally_full_nodes_go_by_the_tightest_leaf)
{
	_start("8388 8300 8838 8888", 1);
	ck_assert_uint_eq(_place(), BIT(5));
}
END_TEST

START_TEST(weights_come_first)
{
	_start("8888 8588 8838 8888", 1);
	world.weight[10] = 1 << COP_PLACE_WEIGHT_SHIFT;
	ck_assert_uint_eq(_place(), BIT(5));
}
END_TEST

START_TEST(company_decides_only_among_equals)
{
	_start("3338 4888 8888 8888", 1);
	world.mixing[0] = world.mixing[2] = 2;
	world.mixing[1] = 1;
	ck_assert_uint_eq(_place(), BIT(1));
	world_ask(&world, 2, 2);
	world.mixing[2] = 0;
	ck_assert_uint_eq(_place(), BIT(1) | BIT(2));
}
END_TEST

START_TEST(one_leaf_comes_before_fuller_nodes)
{
	_start("2888 2888 8668 2888", 2);
	ck_assert_uint_eq(_place(), BIT(9) | BIT(10));
}
END_TEST

START_TEST(a_job_of_several_leaves_takes_the_fuller_ones)
{
	_start("8880 8800 4448 2448", 5);
	ck_assert_uint_eq(_place() & 0x88ff, 0);
	/* Not at the price of a higher switch */
	_start("4440 8880 4440 0000", 5);
	ck_assert_uint_eq(_place(), 0x0037);
}
END_TEST

START_TEST(gpus_in_all_are_not_scattered)
{
	_start("1111 8858 8888 8888", 1);
	world.request.max_nodes = 16;
	_ask_in_all(4);
	ck_assert_uint_eq(_place(), BIT(6));
	_ask_in_all(12);
	ck_assert_uint_eq(_place(), BIT(4) | BIT(6));
}
END_TEST

START_TEST(the_selectors_liking_for_empty_nodes_is_no_weight)
{
	_start("8888 8228 8888 8888", 2);
	_ask_in_all(4);
	ck_assert_uint_eq(_place(), BIT(5) | BIT(6));
}
END_TEST

START_TEST(tasks_that_fit_one_node_stay_on_one)
{
	_start("1188 8888 8888 8888", 1);
	world.amount[COP_PLACE_CPUS][0] = world.amount[COP_PLACE_CPUS][1] = 2;
	world.request.max_nodes = world.request.need[COP_PLACE_CPUS] = 4;
	ck_assert_uint_eq(COUNT_BITS(_place()), 1);
}
END_TEST

START_TEST(required_nodes_stay)
{
	_start("8828 1111 8888 8888", 2);
	world.required = BIT(0);
	ck_assert_uint_eq(_place(), BIT(0) | BIT(2));
}
END_TEST

/* RET whether the job asks only for a number of nodes */
static bool _start_random(uint64_t *seed)
{
	uint32_t nodes = world_random(seed, 1, 7),
		 kind = world_random(seed, 0, 5);
	char free_gpus[17] = "";

	for (int node = 0; node < 16; node++)
		free_gpus[node] = "00124688"[world_random(seed, 0, 7)];
	_start(free_gpus, nodes);
	for (int node = 0; node < 16; node++) {
		world.amount[COP_PLACE_CPUS][node] *= world_random(seed, 1, 3);
		world.mixing[node] = world_random(seed, 0, 2);
		if (kind % 2)
			world.weight[node] = world_random(seed, 1, 2)
					     << COP_PLACE_WEIGHT_SHIFT;
	}
	if (kind < 2)
		return true;
	world.request.need[COP_PLACE_CPUS] = world_random(seed, 1, 8 * nodes);
	world.request.max_nodes += world_random(seed, 0, 3);
	world.request.max_leaves = world_random(seed, 1, 6);
	if (!world_random(seed, 0, 3))
		world.required = BIT(world_random(seed, 0, 15));
	if (kind >= 4)
		_ask_in_all(world_random(seed, nodes, 5 * nodes));
	return false;
}

static uint32_t _emptiest(uint64_t nodes)
{
	uint32_t most = 0;

	for (; nodes; nodes &= nodes - 1)
		most = COP_MAX(most, world.free_gpus[FIRST_BIT(nodes)]);
	return most;
}

/* Without its emptiest nodes, the job must be placed worse, or not at all. */
static void _check_no_fuller(uint64_t nodes, const score_t *score)
{
	world_t fuller = world;
	bool cut_short;
	score_t other;

	fuller.packs = false;
	for (uint32_t node = 0; node < world.node_count; node++)
		if (world.free_gpus[node] >= _emptiest(nodes))
			fuller.amount[COP_PLACE_CPUS][node] = 0;
	if (world_place(&fuller, &nodes, &cut_short) != COP_PLACE_FOUND)
		return;
	ck_assert(judge_accepts(&world, nodes, &other));
	ck_assert_int_gt(judge_compare(&other, score, BY_SWITCHES, NULL), 0);
}

START_TEST(packing_costs_nothing_that_comes_before_it)
{
	int moved = 0;

	for (int round = 0; round < unit_rounds(CASES); round++) {
		uint64_t seed = round, plain, packed;
		bool only_nodes = _start_random(&seed), cut_short;
		score_t before, after;

		world.packs = false;
		if (world_place(&world, &plain, &cut_short) != COP_PLACE_FOUND)
			continue;
		world.packs = true;
		packed = _place();
		moved += packed != plain;
		for (uint32_t node = 0; node < world.node_count; node++)
			world.weight[node] >>= COP_PLACE_WEIGHT_SHIFT;
		ck_assert(judge_accepts(&world, plain, &before));
		ck_assert_msg(judge_accepts(&world, packed, &after) &&
				      judge_compare(&after, &before,
						    BY_SWITCHES, NULL) <= 0,
			      "round %d", round);
		if (only_nodes)
			_check_no_fuller(packed, &after);
	}
	ck_assert_int_gt(moved, CASES / 4);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("pack");
	TCase *tests = tcase_create("pack");

	tcase_set_timeout(tests, 60);
	tcase_add_test(tests, the_fewest_free_gpus_beat_the_tightest_leaf);
	tcase_add_test(tests, equally_full_nodes_go_by_the_tightest_leaf);
	tcase_add_test(tests, weights_come_first);
	tcase_add_test(tests, company_decides_only_among_equals);
	tcase_add_test(tests, one_leaf_comes_before_fuller_nodes);
	tcase_add_test(tests, a_job_of_several_leaves_takes_the_fuller_ones);
	tcase_add_test(tests, gpus_in_all_are_not_scattered);
	tcase_add_test(tests,
		       the_selectors_liking_for_empty_nodes_is_no_weight);
	tcase_add_test(tests, tasks_that_fit_one_node_stay_on_one);
	tcase_add_test(tests, required_nodes_stay);
	tcase_add_test(tests, packing_costs_nothing_that_comes_before_it);
	suite_add_tcase(suite, tests);
	return suite;
}
