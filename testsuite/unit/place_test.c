/* place_test.c - placement by example */
#include <json.h>

#include "src/common/util/memory.h"
#include "testsuite/unit/place_judge.h"
#include "testsuite/unit/unit.h"

#define CASES "placement.json"

/* Three pods of three leaves of four nodes; a hex digit is a leaf. */
#define ALL UINT64_C(0xfffffffff)

static world_t world;

static void _offer(uint64_t nodes, uint64_t cpus)
{
	for (; nodes; nodes &= nodes - 1)
		world.amount[COP_PLACE_CPUS][FIRST_BIT(nodes)] = cpus;
}

static void _weigh(uint64_t nodes, uint64_t weight)
{
	for (; nodes; nodes &= nodes - 1)
		world.weight[FIRST_BIT(nodes)] = weight;
}

static uint64_t _add_pods(uint64_t idle)
{
	uint64_t pods = 0;

	world = (world_t){ 0 };
	for (int i = 0; i < 3; i++)
		pods |= world_add_pod(&world, 3, 4);
	_offer(idle, 4);
	return pods;
}

static void _start(uint64_t idle, uint32_t min_nodes, uint32_t max_nodes)
{
	world_add_switch(&world, _add_pods(idle));
	world_ask(&world, min_nodes, max_nodes);
}

static cop_place_status_t _status(uint64_t *nodes)
{
	bool cut_short;
	cop_place_status_t status = world_place(&world, nodes, &cut_short);

	ck_assert(!cut_short);
	return status;
}

static uint64_t _place(void)
{
	uint64_t nodes;

	ck_assert_int_eq(_status(&nodes), COP_PLACE_FOUND);
	return nodes;
}

static void _refuses(cop_place_status_t status)
{
	uint64_t nodes;

	ck_assert_int_eq(_status(&nodes), status);
}

START_TEST(ties_go_to_the_first_nodes)
{
	_start(ALL, 6, 6);
	ck_assert_uint_eq(_place(), 0x3f);
}
END_TEST

START_TEST(large_holes_stay_whole)
{
	_start(0x003007fff, 3, 3);
	ck_assert_uint_eq(_place(), 0x000007000);
	world_ask(&world, 8, 8);
	_offer(0x0ff000000, 4);
	ck_assert_uint_eq(_place(), 0x0ff000000);
}
END_TEST

START_TEST(a_lower_switch_beats_fewer_leaves)
{
	_start(0x33300f00f, 6, 6);
	ck_assert_uint_eq(_place(), 0x333000000);
}
END_TEST

START_TEST(the_bound_beats_a_lower_switch)
{
	_start(0x33300f00f, 6, 6);
	world.request.max_leaves = 2;
	ck_assert_uint_eq(_place(), 0x00300000f);
	world.request.max_leaves = 1;
	_refuses(COP_PLACE_NO_NETWORK);
}
END_TEST

START_TEST(a_range_fills_its_bound)
{
	_start(0x007131f31, 2, 30);
	ck_assert_uint_eq(_place(), 0x007131f31);
	world.request.max_leaves = 2;
	ck_assert_uint_eq(_place(), 0x007000f00);
}
END_TEST

START_TEST(a_range_with_gpus_takes_the_fewest)
{
	_start(ALL, 1, 8);
	world.resource_count = 2;
	world.request.need[1] = 8;
	for (uint32_t node = 0; node < world.node_count; node++)
		world.amount[1][node] = (BIT(node) & 0x100000100) ? 4 : 2;
	ck_assert_uint_eq(_place(), 0x100000100);
}
END_TEST

START_TEST(weights_beat_topology_but_not_the_bound)
{
	_start(ALL, 3, 3);
	_weigh(ALL & ~UINT64_C(0x100003000), 9);
	ck_assert_uint_eq(_place(), 0x100003000);
	world.request.max_leaves = 1;
	ck_assert_uint_eq(_place(), 0x000007000);
}
END_TEST

START_TEST(as_many_light_nodes_as_leave_enough_cpus)
{
	_start(ALL, 4, 4);
	_weigh(0xfff000000, 9);
	_offer(0xfff000000, 16);
	world.request.need[COP_PLACE_CPUS] = 40;
	ck_assert_uint_eq(_place(), 0x003000003);
}
END_TEST

START_TEST(required_nodes_draw_the_rest_near)
{
	_start(ALL, 3, 3);
	world.required = BIT(22);
	ck_assert_uint_eq(_place(), 0x000700000);
	_offer(BIT(22), 0);
	_refuses(COP_PLACE_NO_FIT);
}
END_TEST

START_TEST(roots_are_never_spanned)
{
	_add_pods(ALL);
	world_ask(&world, 13, 13);
	_refuses(COP_PLACE_NO_NETWORK);
	world_ask(&world, 2, 2);
	world.required = BIT(0) | BIT(35);
	_refuses(COP_PLACE_NO_NETWORK);
}
END_TEST

START_TEST(a_node_on_no_switch_is_never_used)
{
	_start(0, 1, 1);
	_offer(BIT(world.node_count++), 4);
	_refuses(COP_PLACE_NO_NETWORK);
}
END_TEST

START_TEST(a_node_on_two_leaves_counts_once)
{
	uint64_t leaves;

	world = (world_t){ 0 };
	leaves = world_add_leaf(&world, 0x00f);
	leaves |= world_add_leaf(&world, 0x01e);
	leaves |= world_add_leaf(&world, 0x0e0);
	world_add_switch(&world, leaves);
	_offer(0xff, 4);
	world_ask(&world, 7, 7);
	ck_assert_uint_eq(_place(), 0xef);
}
END_TEST

START_TEST(dragonfly_takes_one_leaf_or_all_in_turn)
{
	_start(0x0f0731013, 4, 4);
	world.request.spread = true;
	ck_assert_uint_eq(_place(), 0x0f0000000);
	world.request.min_nodes = world.request.want_nodes = 7;
	world.request.max_nodes = 7;
	ck_assert_uint_eq(_place(), 0x010111013);
	world.request.min_nodes = 2;
	ck_assert_uint_eq(_place(), 0x0f0001011);
}
END_TEST

START_TEST(impossible_requests_are_refused)
{
	_start(ALL, 3, 2);
	_refuses(COP_PLACE_NO_FIT);
	world_ask(&world, 1, 1);
	world.required = 0x3;
	_refuses(COP_PLACE_NO_FIT);
	world.required = BIT(63);
	_refuses(COP_PLACE_NO_FIT);
	world_ask(&world, 2, 2);
	world.request.need[COP_PLACE_CPUS] = 9;
	_refuses(COP_PLACE_NO_FIT);
}
END_TEST

static void _rejects(const cop_switch_spec_t *specs, size_t count,
		     const char *message)
{
	cop_error_t err;

	ck_assert_ptr_null(cop_fabric_create(2, specs, count, &err));
	ck_assert_str_eq(err.text, message);
}

START_TEST(bad_fabrics_are_named)
{
	const uint32_t ids[] = { 0, 1, 2 };
	cop_switch_spec_t specs[] = { { .nodes = { ids, 3 } },
				      { .children = { ids, 3 } } };

	_rejects(specs, 0, "there is no switch");
	_rejects(specs, 2, "switch 0 has unknown node 2");
	specs[0].nodes.count = 2;
	_rejects(specs, 2, "switch 1 has unknown child 2");
	specs[1].children.count = 2;
	_rejects(specs, 2, "switch 1 is in or above a loop");
	specs[1].nodes = specs[0].nodes;
	_rejects(specs, 2, "switch 1 has both nodes and switches");
}
END_TEST

START_TEST(doubled_switches_count_once)
{
	const uint32_t ids[] = { 0, 1, 2, 0 };
	const cop_switch_spec_t specs[] = {
		{ .nodes = { ids, 1 } },	{ .nodes = { ids + 1, 1 } },
		{ .nodes = { ids, 1 } },	{ .children = { ids, 2 } },
		{ .children = { ids + 1, 3 } },
	};
	cop_fabric_t *fabric = cop_fabric_create(2, specs, 5, NULL);
	cop_error_t err;

	ck_assert_int_eq(cop_fabric_check(fabric, NULL), 0);
	ck_assert_uint_eq(fabric->leaves.count, 2);
	ck_assert_uint_eq(fabric->roots.count, 1);
	ck_assert(!fabric->shares_nodes);
	fabric->switches[3].level = 2;
	ck_assert_int_eq(cop_fabric_check(fabric, &err), -1);
	ck_assert_str_eq(err.text, "switch 3 is on the wrong level");
	cop_fabric_destroy(fabric);
}
END_TEST

static uint32_t _number_at(json_object *array, size_t index)
{
	return json_object_get_int(json_object_array_get_idx(array, index));
}

static void _check_case(json_object *example)
{
	json_object *pods = json_object_object_get(example, "free");
	json_object *best = json_object_object_get(example, "best");
	uint32_t size =
		json_object_get_int(json_object_object_get(example, "nodes"));
	uint64_t idle = 0;
	score_t score;

	for (uint32_t leaf = 0; leaf < 9; leaf++)
		idle |= world_span(
			4 * leaf,
			_number_at(json_object_array_get_idx(pods, leaf / 3),
				   leaf % 3));
	_start(idle, size, size);
	ck_assert(judge_accepts(&world, _place(), &score));
	ck_assert_uint_eq(score.level, _number_at(best, 0));
	ck_assert_uint_eq(score.leaves, _number_at(best, 1));
	ck_assert_uint_eq(COP_MAX(score.switches[JUDGE_LEVELS - 1], 1),
			  _number_at(best, 2));
}

START_TEST(cases_that_stock_gets_wrong)
{
	json_object *examples = json_object_from_file(unit_cases(CASES));
	json_object *cases = json_object_object_get(examples, "cases");

	ck_assert_uint_gt(json_object_array_length(cases), 0);
	for (size_t i = 0; i < json_object_array_length(cases); i++)
		_check_case(json_object_array_get_idx(cases, i));
	json_object_put(examples);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("place");
	TCase *tests = tcase_create("examples");

	tcase_add_test(tests, ties_go_to_the_first_nodes);
	tcase_add_test(tests, large_holes_stay_whole);
	tcase_add_test(tests, a_lower_switch_beats_fewer_leaves);
	tcase_add_test(tests, the_bound_beats_a_lower_switch);
	tcase_add_test(tests, a_range_fills_its_bound);
	tcase_add_test(tests, a_range_with_gpus_takes_the_fewest);
	tcase_add_test(tests, weights_beat_topology_but_not_the_bound);
	tcase_add_test(tests, as_many_light_nodes_as_leave_enough_cpus);
	tcase_add_test(tests, required_nodes_draw_the_rest_near);
	tcase_add_test(tests, roots_are_never_spanned);
	tcase_add_test(tests, a_node_on_no_switch_is_never_used);
	tcase_add_test(tests, a_node_on_two_leaves_counts_once);
	tcase_add_test(tests, dragonfly_takes_one_leaf_or_all_in_turn);
	tcase_add_test(tests, impossible_requests_are_refused);
	tcase_add_test(tests, bad_fabrics_are_named);
	tcase_add_test(tests, doubled_switches_count_once);
	if (unit_cases(CASES))
		tcase_add_test(tests, cases_that_stock_gets_wrong);
	suite_add_tcase(suite, tests);
	return suite;
}
