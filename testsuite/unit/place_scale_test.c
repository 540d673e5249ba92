/* place_scale_test.c - placement on clusters too large to try every set */
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "testsuite/unit/place_world.h"
#include "testsuite/unit/unit.h"

#define MAX_NODES 16384
#define MAX_SWITCHES 2048
#define MAX_LEAVES 160 /* in a job that is checked for the optimum */

/* A regular tree. Switches are numbered level by level from the leaves. */
typedef struct {
	uint32_t node_count;
	uint32_t leaf_size;
	uint32_t overlap; /* nodes that each leaf shares with the next */
	uint32_t fanout;
	uint32_t height; /* of the root, which has all of the level below */
	bool forest; /* the top level has several roots, by fanout too */
} tree_shape_t;

static uint32_t numbers[MAX_NODES];
static uint64_t amount[WORLD_RESOURCES][MAX_NODES], weight[MAX_NODES];
static size_t allocations, allocated;

extern void *__real_cop_calloc(size_t count, size_t size);

extern void *__wrap_cop_calloc(size_t count, size_t size)
{
	allocations++;
	allocated += count * size;
	return __real_cop_calloc(count, size);
}

static cop_fabric_t *_make_fabric(tree_shape_t shape)
{
	static cop_switch_spec_t specs[MAX_SWITCHES];
	uint32_t count = 0, below = 0;
	cop_fabric_t *fabric;

	for (uint32_t i = 0; i < MAX_NODES; i++)
		numbers[i] = i;
	for (uint32_t n = 0; n < shape.node_count; n += shape.leaf_size)
		specs[count++] = (cop_switch_spec_t){
			.nodes = { numbers + n,
				   COP_MIN(shape.leaf_size + shape.overlap,
					   shape.node_count - n) }
		};
	for (uint32_t level = 1; level <= shape.height; level++) {
		uint32_t end = count, fanout = shape.fanout;

		if ((level == shape.height) && !shape.forest)
			fanout = end - below;
		for (; below < end; below += specs[count++].children.count)
			specs[count] = (cop_switch_spec_t){
				.children = { numbers + below,
					      COP_MIN(fanout, end - below) }
			};
	}
	fabric = cop_fabric_create(shape.node_count, specs, count, NULL);
	ck_assert_ptr_nonnull(fabric);
	ck_assert_int_eq(cop_fabric_check(fabric, NULL), 0);
	return fabric;
}

static cop_offer_t _make_offer(uint64_t *seed, tree_shape_t shape,
			       uint32_t tiers)
{
	uint32_t busy = 0;

	for (uint32_t node = 0; node < shape.node_count; node++) {
		if (!(node % shape.leaf_size))
			busy = world_random(seed, 0, 8);
		amount[COP_PLACE_CPUS][node] =
			(world_random(seed, 0, 9) < busy) ?
				0 :
				world_random(seed, 1, 64);
		amount[1][node] = world_random(seed, 1, 4);
		amount[2][node] = world_random(seed, 1, 1000);
		weight[node] = world_random(seed, 1, tiers);
	}
	return (cop_offer_t){ .resource_count = 1,
			      .amount = { amount[0], amount[1], amount[2] },
			      .weight = weight };
}

static cop_place_request_t _ask(uint32_t nodes, uint64_t cpus)
{
	return (cop_place_request_t){
		.need = { cpus },
		.min_nodes = nodes ? nodes : 1,
		.want_nodes = nodes ? nodes : 1,
		.max_nodes = nodes ? nodes : UINT32_MAX,
		.max_leaves = COP_PLACE_NO_BOUND,
	};
}

/* RET how many groups of size consecutive nodes the placement touches */
static uint32_t _count_groups(cop_ids_t nodes, uint32_t size)
{
	bool touched[MAX_SWITCHES] = { false };
	uint32_t count = 0;

	for (size_t i = 0; i < nodes.count; i++) {
		count += !touched[nodes.at[i] / size];
		touched[nodes.at[i] / size] = true;
	}
	return count;
}

static int _falling(const void *a, const void *b)
{
	return (*(const int64_t *) a < *(const int64_t *) b) -
	       (*(const int64_t *) a > *(const int64_t *) b);
}

/* Updates most[p][l], the most that l leaves in p of the pods so far hold. */
static void _add_pod(int64_t most[][MAX_LEAVES + 1], uint32_t pod, bool cpus)
{
	int64_t sizes[8] = { 0 };

	for (uint32_t i = 0; i < 256; i++) {
		int64_t has = (int64_t) amount[COP_PLACE_CPUS][(pod * 256) + i];

		sizes[i / 32] += cpus ? has : (has > 0);
	}
	qsort(sizes, 8, sizeof(*sizes), _falling);
	for (int i = 1; i < 8; i++)
		sizes[i] += sizes[i - 1];
	for (uint32_t p = pod + 1; p > 0; p--)
		for (uint32_t l = 1; l <= MAX_LEAVES; l++)
			for (uint32_t own = 1; own <= COP_MIN(l, 8); own++)
				most[p][l] = COP_MAX(most[p][l],
						     most[p - 1][l - own] +
							     sizes[own - 1]);
}

/* RET the fewest leaves, and then pods, of 64 pods that hold the need */
static uint32_t _find_optimum(int64_t most[][MAX_LEAVES + 1], int64_t need,
			      uint32_t *pods)
{
	uint32_t max_pods = (most[1][8] >= need) ? 1 : 64;

	for (uint32_t leaves = 1; leaves <= MAX_LEAVES; leaves++)
		for (*pods = 1; *pods <= max_pods; (*pods)++)
			if (most[*pods][leaves] >= need)
				return leaves;
	ck_abort_msg("the job is too large for this test");
}

START_TEST(counts_get_the_fewest_leaves_and_pods)
{
	const tree_shape_t shape = { MAX_NODES, 32, 0, 8, 2, false };
	int64_t most[65][MAX_LEAVES + 1] = { 0 };
	cop_fabric_t *fabric = _make_fabric(shape);
	uint64_t seed = _i;
	cop_offer_t offer = _make_offer(&seed, shape, 1);
	bool cpus = _i % 2;
	cop_placer_t *placer = cop_placer_create(fabric);

	for (uint32_t pod = 0; pod < 64; pod++)
		_add_pod(most, pod, cpus);
	for (uint32_t size = 5; size < 3000;
	     size += world_random(&seed, 1, size)) {
		uint32_t need = cpus ? (31 * size) : size, pods;
		cop_place_request_t request = _ask(cpus ? 0 : size, need);
		cop_placement_t got;

		ck_assert_int_eq(cop_place(placer, &offer, &request, &got),
				 COP_PLACE_FOUND);
		ck_assert_uint_eq(_count_groups(got.nodes, 32),
				  _find_optimum(most, need, &pods));
		ck_assert_uint_eq(_count_groups(got.nodes, 256), pods);
	}
	cop_placer_destroy(placer);
	cop_fabric_destroy(fabric);
}
END_TEST

static const tree_shape_t shapes[] = {
	{ 2048, 32, 0, 8, 2, false }, { 2048, 16, 8, 8, 3, false },
	{ 2048, 4, 0, 2, 9, false },  { 2048, 32, 0, 8, 1, true },
	{ 2048, 8, 0, 8, 1, false },  { 512, 8, 0, 4, 300, false },
};

static cop_place_request_t _random_request(uint64_t *seed, cop_offer_t *offer)
{
	uint32_t size = world_random(seed, 1, 2 << world_random(seed, 1, 7));
	cop_place_request_t request =
		_ask(size * world_random(seed, 0, 1),
		     (uint64_t) size * world_random(seed, 1, 56));

	offer->resource_count = world_random(seed, 1, WORLD_RESOURCES);
	request.need[1] = (uint64_t) size * world_random(seed, 1, 3);
	request.need[2] = (uint64_t) size * world_random(seed, 1, 700);
	if (!world_random(seed, 0, 2))
		request.min_nodes = world_random(seed, 1, request.min_nodes);
	if (!world_random(seed, 0, 2))
		request.max_leaves = world_random(seed, 1, 12);
	else
		request.spread = !world_random(seed, 0, 9);
	if (!world_random(seed, 0, 3))
		request.required =
			(cop_ids_t){ numbers + world_random(seed, 0, 500), 2 };
	return request;
}

static void _check_satisfies(const cop_offer_t *offer,
			     const cop_place_request_t *request,
			     cop_ids_t nodes)
{
	static bool taken[MAX_NODES];
	uint64_t sum[WORLD_RESOURCES] = { 0 };
	bool valid = true;

	memset(taken, 0, sizeof(taken));
	for (size_t i = 0; i < nodes.count; i++) {
		valid &= !taken[nodes.at[i]] &&
			 amount[COP_PLACE_CPUS][nodes.at[i]];
		taken[nodes.at[i]] = true;
		for (size_t r = 0; r < WORLD_RESOURCES; r++)
			sum[r] += amount[r][nodes.at[i]];
	}
	for (size_t i = 0; i < request->required.count; i++)
		valid &= taken[request->required.at[i]];
	for (size_t r = 0; r < WORLD_RESOURCES; r++)
		valid &= (r >= offer->resource_count) ||
			 (sum[r] >= request->need[r]);
	ck_assert(valid);
	ck_assert_uint_ge(nodes.count, request->min_nodes);
	ck_assert_uint_le(nodes.count, request->max_nodes);
}

/* RET whether the job was placed */
static bool _check_random_job(uint64_t *seed, tree_shape_t shape,
			      const cop_fabric_t *fabric, cop_placer_t *used)
{
	static const uint32_t tiers[] = { 1, 1, 3, 100000 };
	cop_offer_t offer =
		_make_offer(seed, shape, tiers[world_random(seed, 0, 3)]);
	cop_place_request_t request = _random_request(seed, &offer);
	cop_placer_t *fresh = cop_placer_create(fabric);
	size_t before = allocations;
	cop_placement_t got, again;
	cop_place_status_t status = cop_place(used, &offer, &request, &got);

	ck_assert_int_eq(cop_place(fresh, &offer, &request, &again), status);
	ck_assert_uint_eq(allocations, before);
	if (status == COP_PLACE_FOUND) {
		_check_satisfies(&offer, &request, got.nodes);
		ck_assert_uint_eq(got.nodes.count, again.nodes.count);
		ck_assert(!memcmp(got.nodes.at, again.nodes.at,
				  got.nodes.count * sizeof(uint32_t)));
	}
	if ((status == COP_PLACE_FOUND) && !shape.overlap)
		ck_assert_uint_le(_count_groups(got.nodes, shape.leaf_size),
				  request.max_leaves);
	cop_placer_destroy(fresh);
	return status == COP_PLACE_FOUND;
}

START_TEST(any_job_is_served_without_allocation_or_memory_of_the_last)
{
	cop_fabric_t *fabric = _make_fabric(shapes[_i]);
	cop_placer_t *placer = cop_placer_create(fabric);
	uint64_t seed = _i;
	int placed = 0;

	for (int job = 0; job < 300; job++)
		placed += _check_random_job(&seed, shapes[_i], fabric, placer);
	ck_assert_int_gt(placed, 150);
	cop_placer_destroy(placer);
	cop_fabric_destroy(fabric);
}
END_TEST

static size_t _bytes_for(uint32_t node_count)
{
	size_t before = allocated;
	cop_fabric_t *fabric =
		_make_fabric((tree_shape_t){ node_count, 16, 8, 8, 4, false });

	cop_placer_destroy(cop_placer_create(fabric));
	cop_fabric_destroy(fabric);
	return allocated - before;
}

START_TEST(memory_is_linear)
{
	size_t small = _bytes_for(4096), middle = _bytes_for(8192);

	ck_assert_uint_gt(middle, small);
	ck_assert_uint_le(_bytes_for(16384) - middle,
			  (middle - small) * 201 / 100);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("place_scale");
	TCase *tests = tcase_create("scale");

	tcase_set_timeout(tests, 120);
	tcase_add_loop_test(tests, counts_get_the_fewest_leaves_and_pods, 0, 8);
	tcase_add_loop_test(
		tests,
		any_job_is_served_without_allocation_or_memory_of_the_last, 0,
		COP_COUNT(shapes));
	tcase_add_test(tests, memory_is_linear);
	suite_add_tcase(suite, tests);
	return suite;
}
