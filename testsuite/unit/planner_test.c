/* planner_test.c - the timeline, and the planner's answers from it */
#include <stdlib.h>

#include "src/common/plan/planner.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/place_world.h"
#include "testsuite/unit/unit.h"

#define NODES 12
#define LEAF 4
#define LAST_END 40
#define GPU 7 /* the name of a GRES */
#define A100 3 /* its type */

static const cop_node_kind_t small = { .capacity = { { 4, 8000 } },
				       .threads = 1 };
static const cop_node_kind_t large = {
	.capacity = { { 8, 16000, 4, 4 } },
	.gres = { [COP_ROOM_GPUS] = { GPU, 0 }, { GPU, A100 } },
	.threads = 2,
};

static cop_timeline_t *timeline;
static cop_planner_t *planner;
static cop_fabric_t *fabric;
static cop_plan_choice_t choice;
static cop_nodes_t *nodes;
static uint32_t last_job;

static uint64_t _weigh(uint32_t node)
{
	return (uint64_t) (node == 0) << 16;
}

/* Two leaves under one root, and a third that is a network by itself */
static void _start(void)
{
	static const uint32_t ids[NODES] = { 0, 1, 2, 3, 4,  5,
					     6, 7, 8, 9, 10, 11 };
	const cop_switch_spec_t specs[] = {
		{ .nodes = { &ids[0], LEAF } },
		{ .nodes = { &ids[4], LEAF } },
		{ .nodes = { &ids[8], LEAF } },
		{ .children = { ids, 2 } },
	};

	fabric = cop_fabric_create(NODES, specs, COP_COUNT(specs), NULL);
	choice = (cop_plan_choice_t){ .placer = cop_placer_create(fabric),
				      .weigh = _weigh };
	timeline = cop_timeline_create(NODES);
	planner = cop_planner_create(timeline);
	nodes = cop_nodes_create(NODES);
	for (uint32_t node = 0; node < NODES; node++)
		cop_timeline_set_kind(timeline, node, &large);
}

static void _stop(void)
{
	cop_error_t err;

	ck_assert_msg(!cop_timeline_check(timeline, &err), "%s", err.text);
	free(nodes);
	cop_planner_destroy(planner);
	cop_timeline_destroy(timeline);
	cop_placer_destroy(choice.placer);
	cop_fabric_destroy(fabric);
}

static uint32_t _run(uint32_t node, time_t end, cop_room_t room)
{
	cop_tenant_t tenant = { .job = ++last_job, .end = end, .room = room };

	cop_timeline_enter(timeline, node, &tenant);
	return tenant.job;
}

static void _fill_all(time_t first_end)
{
	for (uint32_t node = 0; node < NODES; node++)
		_run(node, first_end + node, large.capacity);
}

static cop_nodes_t *_offer(uint64_t set)
{
	nodes->words[0] = set;
	return nodes;
}

static cop_nodes_t *_all(void)
{
	return _offer(world_span(0, NODES));
}

static cop_shape_t _shape(uint32_t count, int64_t cpus)
{
	return (cop_shape_t){ .min_nodes = count,
			      .want_nodes = count,
			      .max_nodes = count,
			      .cpus = cpus,
			      .cpus_per_task = 1,
			      .by_core = true };
}

static time_t _earliest(const cop_shape_t *shape, time_t from, time_t until)
{
	return cop_plan_earliest(planner, shape, &choice, from, until, _all());
}

START_TEST(a_job_starts_as_the_last_of_its_nodes_comes_free)
{
	cop_shape_t shape = _shape(3, 3);

	_fill_all(100);
	ck_assert_int_eq(_earliest(&shape, COP_PRESENT, COP_NEVER), 102);
	ck_assert_uint_eq(nodes->words[0], world_span(0, 3));
	ck_assert_int_eq(_earliest(&shape, COP_PRESENT, 101), COP_NEVER);
	ck_assert_int_eq(_earliest(&shape, 107, 107), 107);
	/* Node 0 is heavier, and by then there are others. */
	ck_assert(!cop_nodes_has(nodes, 0));
}
END_TEST

START_TEST(a_job_waits_for_room_in_one_network)
{
	cop_shape_t shape = _shape(5, 5);

	for (uint32_t node = 0; node < NODES; node++)
		_run(node, 100 - node, large.capacity);
	ck_assert_int_eq(_earliest(&shape, COP_PRESENT, COP_NEVER), 97);
	ck_assert_uint_eq(nodes->words[0], world_span(3, 5));
}
END_TEST

START_TEST(a_required_node_sets_the_time)
{
	cop_nodes_t *required = cop_nodes_create(NODES);
	cop_shape_t shape = _shape(2, 2);

	cop_nodes_add(required, 6);
	shape.required = required;
	_fill_all(100);
	ck_assert_int_eq(_earliest(&shape, COP_PRESENT, COP_NEVER), 106);
	ck_assert(cop_nodes_has(nodes, 6));
	free(required);
}
END_TEST

START_TEST(memory_is_needed_for_all_threads_of_a_core)
{
	cop_shape_t shape = _shape(1, 3);

	shape.cpu_memory = 1000;
	_run(1, 50, (cop_room_t){ { 1, 12500 } });
	ck_assert(!cop_plan_place(planner, &shape, &choice, COP_PRESENT,
				  _offer(2)));
	shape.by_core = false;
	ck_assert(cop_plan_place(planner, &shape, &choice, COP_PRESENT,
				 _offer(2)));
}
END_TEST

START_TEST(a_suspended_job_keeps_its_gpus_from_a_whole_node)
{
	cop_shape_t shape = _shape(1, 1);
	uint32_t job = _run(1, 50, (cop_room_t){ { 0, 10, 1, 1 } });

	shape.whole = true;
	ck_assert(!cop_plan_could_fit(planner, &shape, COP_PRESENT, _offer(2)));
	cop_timeline_leave(timeline, 1, job);
	ck_assert(cop_plan_could_fit(planner, &shape, COP_PRESENT, _offer(2)));
}
END_TEST

/* Slurm lets an operator resume a job whose cores have been given away. */
START_TEST(jobs_on_the_same_cores_never_make_the_planner_refuse)
{
	cop_tenant_t tenant = {
		.job = 1, .end = 50, .room = { { 4 } }, .cores = 0xf
	};
	cop_shape_t shape = _shape(1, 8);

	cop_timeline_enter(timeline, 1, &tenant);
	tenant.job = 2;
	tenant.resumed = true;
	cop_timeline_enter(timeline, 1, &tenant);
	ck_assert(cop_plan_is_doubtful(timeline, &shape, _offer(2)));
	ck_assert(cop_plan_could_fit(planner, &shape, COP_PRESENT, _offer(2)));
	cop_timeline_leave(timeline, 1, 1);
	ck_assert(!cop_plan_is_doubtful(timeline, &shape, _offer(2)));
}
END_TEST

START_TEST(the_index_alone_turns_a_job_away_from_full_nodes)
{
	cop_room_t least = { { 1, 1, 2 } };

	for (uint32_t node = 0; node < NODES; node++)
		_run(node, 100, (cop_room_t){ { 1, 1, node == 5 ? 2 : 3 } });
	cop_timeline_sift(timeline, &least, false, _all());
	ck_assert_uint_eq(nodes->words[0], BIT(5));
}
END_TEST

START_TEST(huge_counts_are_refused)
{
	cop_shape_t shape = _shape(1, UINT32_MAX);

	shape.gres_count = 1;
	shape.gres[0].id.name = GPU;
	shape.gres_per_job = shape.gres_per_task = INT64_C(1) << 46;
	shape.memory_per_gres = shape.cpu_memory = INT64_C(1) << 46;
	shape.cpus_per_gres = shape.cpus_per_task = UINT16_MAX;
	shape.tasks = UINT32_MAX;
	ck_assert_int_eq(_earliest(&shape, COP_PRESENT, COP_NEVER), COP_NEVER);
}
END_TEST

START_TEST(charged_cpus_are_whole_cores)
{
	cop_shape_t shape = _shape(2, 6);

	shape.cpus_per_task = 3;
	ck_assert_int_eq(cop_shape_charged_cpus(&shape, timeline, _offer(3)),
			 8);
	/* 18 tasks go on two nodes as 10 and 8, not as 9 and 9. */
	shape = _shape(2, 18);
	ck_assert_int_eq(cop_shape_charged_cpus(&shape, timeline, _offer(3)),
			 18);
	shape.whole = true;
	ck_assert_int_eq(cop_shape_charged_cpus(&shape, timeline, _offer(3)),
			 32);
}
END_TEST

static void _fill_at_random(uint64_t *seed)
{
	for (uint32_t node = 0; node < NODES; node++) {
		const cop_room_t *room = &timeline->nodes[node].free;

		cop_timeline_set_kind(timeline, node,
				      world_random(seed, 0, 2) ? &large :
								 &small);
		while (room->of[COP_ROOM_CORES] && world_random(seed, 0, 7)) {
			int64_t gpus =
				world_random(seed, 0, room->of[COP_ROOM_GPUS]);

			_run(node, world_random(seed, 1, LAST_END),
			     (cop_room_t){
				     { world_random(seed, 1,
						    room->of[COP_ROOM_CORES]),
				       world_random(seed, 0,
						    room->of[COP_ROOM_MEMORY] /
							    2),
				       gpus, gpus } });
		}
	}
}

static cop_shape_t _draw_shape(uint64_t *seed)
{
	cop_shape_t shape = _shape(world_random(seed, 1, 4), 0);

	shape.max_nodes += world_random(seed, 0, 1) * world_random(seed, 0, 6);
	shape.tasks = world_random(seed, shape.max_nodes, 16);
	shape.cpus_per_task = world_random(seed, 1, 3);
	shape.cpus = shape.tasks * shape.cpus_per_task;
	shape.whole = !world_random(seed, 0, 7);
	shape.cpu_memory = (int64_t) world_random(seed, 0, 2) * 500;
	if (world_random(seed, 0, 1))
		return shape;
	shape.gres_count = 1;
	shape.gres[0].id =
		(cop_gres_id_t){ GPU, A100 * world_random(seed, 0, 1) };
	if (world_random(seed, 0, 1))
		shape.gres[0].per_node = world_random(seed, 1, 4);
	else
		shape.gres_per_job = world_random(seed, shape.max_nodes, 14);
	shape.memory_per_gres = (int64_t) world_random(seed, 0, 2) * 1500;
	return shape;
}

START_TEST(the_earliest_start_is_the_first_of_all_times_that_fit)
{
	uint64_t seed = _i + 1;

	_fill_at_random(&seed);
	for (int round = 0; round < 40; round++) {
		cop_shape_t shape = _draw_shape(&seed);
		time_t from = world_random(&seed, 0, LAST_END / 2),
		       first = from;
		time_t until = world_random(&seed, from, 2 * LAST_END);
		uint64_t picked;

		while (first <= until &&
		       !cop_plan_place(planner, &shape, &choice, first, _all()))
			first++;
		picked = nodes->words[0];
		ck_assert_int_eq(_earliest(&shape, from, until),
				 first <= until ? first : COP_NEVER);
		ck_assert_uint_eq(nodes->words[0], picked);
	}
}
END_TEST

START_TEST(no_node_of_a_placement_is_sifted_out)
{
	uint64_t seed = _i + 1;

	_fill_at_random(&seed);
	for (int round = 0; round < 40; round++) {
		cop_shape_t shape = _draw_shape(&seed);
		time_t when = round % 2 ? COP_PRESENT : round;
		uint64_t picked;

		if (!cop_plan_place(planner, &shape, &choice, when, _all()))
			continue;
		picked = nodes->words[0];
		ck_assert(cop_plan_could_fit(planner, &shape, when, _all()));
		ck_assert_uint_eq(nodes->words[0] & picked, picked);
	}
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("planner");
	TCase *tests = tcase_create("planner");

	tcase_add_checked_fixture(tests, _start, _stop);
	tcase_add_test(tests, a_job_starts_as_the_last_of_its_nodes_comes_free);
	tcase_add_test(tests, a_job_waits_for_room_in_one_network);
	tcase_add_test(tests, a_required_node_sets_the_time);
	tcase_add_test(tests, memory_is_needed_for_all_threads_of_a_core);
	tcase_add_test(tests, a_suspended_job_keeps_its_gpus_from_a_whole_node);
	tcase_add_test(tests,
		       jobs_on_the_same_cores_never_make_the_planner_refuse);
	tcase_add_test(tests, the_index_alone_turns_a_job_away_from_full_nodes);
	tcase_add_test(tests, huge_counts_are_refused);
	tcase_add_test(tests, charged_cpus_are_whole_cores);
	tcase_add_loop_test(
		tests, the_earliest_start_is_the_first_of_all_times_that_fit, 0,
		unit_rounds(100));
	tcase_add_loop_test(tests, no_node_of_a_placement_is_sifted_out, 0,
			    unit_rounds(100));
	suite_add_tcase(suite, tests);
	return suite;
}
