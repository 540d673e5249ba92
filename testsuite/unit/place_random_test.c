/* place_random_test.c - the search against exhaustive search */
#include <inttypes.h>

#include "src/common/util/memory.h"
#include "testsuite/unit/place_judge.h"
#include "testsuite/unit/unit.h"

#define CASES 400

/* What may vary in a case. */
enum {
	CPUS = 1 << 0, /* the job asks for CPUs on any number of nodes */
	BOTH = 1 << 1, /* the job asks for CPUs on a limited number of nodes */
	RANGE = 1 << 2,
	GRES = 1 << 3,
	REQUIRED = 1 << 4,
	WEIGHTS = 1 << 5,
	BOUND = 1 << 6,
	ROOTS = 1 << 7,
	OVERLAP = 1 << 8, /* nodes on several leaves, or on none */
	PARENTS = 1 << 9, /* switches with several parents */
	LARGE = 1 << 10, /* too many nodes to try every set of them */
};

typedef struct {
	const char *name;
	int traits;
	criterion_t exact_to;
} case_family_t;

static const case_family_t families[] = {
	{ "nodes", 0, BY_ORDER },
	{ "nodes, large", LARGE, BY_ORDER },
	{ "CPUs", CPUS, BY_HOLE },
	{ "CPUs, large", CPUS | LARGE, BY_ORDER },
	{ "bound, large", BOUND | ROOTS | LARGE, BY_ORDER },
	{ "ranges", RANGE | BOUND | ROOTS | REQUIRED, BY_HOLE },
	{ "weights", WEIGHTS | RANGE | REQUIRED | ROOTS, BY_HOLE },
	{ "weights, CPUs", WEIGHTS | CPUS | REQUIRED | ROOTS, BY_HOLE },
	{ "weights, bound", WEIGHTS | RANGE | REQUIRED | BOUND, BY_HOLE },
	{ "weights, bound, CPUs", WEIGHTS | CPUS | BOUND, BY_HOLE },
	{ "mixed sizes", BOTH | RANGE | REQUIRED | BOUND | ROOTS, BY_HOLE },
	{ "mixed sizes, weights", BOTH | WEIGHTS | RANGE | BOUND, BY_HOLE },
	{ "GRES", GRES | CPUS | REQUIRED | BOUND | WEIGHTS, BY_HOLE },
	{ "GRES, mixed sizes", GRES | BOTH | RANGE | BOUND | ROOTS, BY_HOLE },
	{ "GRES, weights", GRES | BOTH | RANGE | WEIGHTS, BY_HEAVIEST },
	{ "overlap", OVERLAP | RANGE | REQUIRED | WEIGHTS | BOUND, BY_HOLE },
	{ "overlap, mixed sizes", OVERLAP | BOTH | BOUND | ROOTS, BY_HOLE },
	{ "several parents", PARENTS | CPUS | REQUIRED | ROOTS, BY_LEAVES },
};

static bool _maybe(uint64_t *seed, int traits, int trait)
{
	return (traits & trait) && world_random(seed, 0, 1);
}

/* RET the leaves */
static uint64_t _add_leaves(world_t *world, uint64_t *seed, int traits)
{
	uint32_t total = (traits & LARGE) ? 64 : 12, next = 0;
	uint64_t leaves = 0;

	while ((next < total) && (world->switch_count < 11)) {
		uint32_t size = world_random(seed, 1, (traits & LARGE) ? 9 : 3);
		uint64_t nodes = world_span(next, COP_MIN(size, total - next));

		next += COUNT_BITS(nodes);
		for (int i = 0; (i < 3) && _maybe(seed, traits, OVERLAP); i++)
			nodes ^= BIT(world_random(seed, 0, total - 1));
		if (nodes)
			leaves |= world_add_leaf(world, nodes);
	}
	return leaves;
}

/*
 * Joins neighbours at random, so that depths differ within a tree.
 * OUT tops - the switches without a parent, in node order
 */
static void _add_switches(world_t *world, uint64_t *seed, int traits,
			  uint64_t *tops, uint32_t count)
{
	uint32_t roots = _maybe(seed, traits, ROOTS) ? 2 : 1;

	while (count > roots) {
		uint32_t size = world_random(seed, 2, COP_MIN(count, 4));
		uint32_t first = world_random(seed, 0, count - size);
		uint64_t children = 0;

		for (uint32_t i = 0; i < size; i++)
			children |= tops[first + i];
		if (_maybe(seed, traits, PARENTS))
			children |= BIT(
				world_random(seed, 0, world->switch_count - 1));
		tops[first] = world_add_switch(world, children);
		count -= size - 1;
		for (uint32_t i = first + 1; i < count; i++)
			tops[i] = tops[i + size - 1];
	}
}

static void _fill_nodes(world_t *world, uint64_t *seed, int traits)
{
	uint32_t tiers = (traits & WEIGHTS) ? world_random(seed, 2, 4) : 1;
	uint32_t unit = world_random(seed, 1, 4),
		 sizes = world_random(seed, 1, 8);

	for (uint32_t node = 0; node < world->node_count; node++) {
		if (world_random(seed, 0, 4))
			world->amount[COP_PLACE_CPUS][node] =
				(uint64_t) unit * world_random(seed, 1, sizes);
		for (size_t r = 1; r < WORLD_RESOURCES; r++)
			world->amount[r][node] = world_random(seed, 1, 4);
		world->weight[node] = (uint64_t) world_random(seed, 1, tiers)
				      << 8;
	}
}

/* RET about as much of resource r as this many average nodes have */
static uint64_t _typical_need(const world_t *world, uint64_t *seed, size_t r,
			      uint32_t nodes)
{
	uint32_t sum = 0;

	for (uint32_t node = 0; node < world->node_count; node++)
		sum += world->amount[r][node];
	sum = 1 + (sum * nodes / COP_MAX(world->node_count, 1));
	return world_random(seed, sum, sum * 3 / 2);
}

static void _make_job(world_t *world, uint64_t *seed, int traits)
{
	cop_place_request_t *request = &world->request;
	uint32_t size = world_random(seed, 1, 1 + (world->node_count * 2 / 3));

	if (!world_random(seed, 0, 15))
		size = world->node_count;
	world_ask(world, size, size);
	if (_maybe(seed, traits, RANGE))
		request->min_nodes = request->need[COP_PLACE_CPUS] =
			world_random(seed, 1, size);
	if (traits & CPUS)
		request->min_nodes = request->want_nodes = 1;
	if (traits & CPUS)
		request->max_nodes = UINT32_MAX;
	if (traits & (CPUS | BOTH))
		request->need[COP_PLACE_CPUS] =
			_typical_need(world, seed, COP_PLACE_CPUS, size);
	if (traits & GRES)
		world->resource_count = world_random(seed, 2, WORLD_RESOURCES);
	for (size_t r = 1; r < world->resource_count; r++)
		request->need[r] = _typical_need(world, seed, r, size) * 3 / 4;
	if (_maybe(seed, traits, BOUND))
		request->max_leaves = world_random(seed, 1, 4);
	for (int i = 0; (i < 2) && _maybe(seed, traits, REQUIRED); i++)
		world->required |=
			BIT(world_random(seed, 0, world->node_count - 1));
}

static void _make_world(world_t *world, uint64_t seed, int traits)
{
	uint64_t tops[WORLD_SIZE], leaves;
	uint32_t count = 0;

	*world = (world_t){ 0 };
	for (leaves = _add_leaves(world, &seed, traits); leaves;
	     leaves &= leaves - 1)
		tops[count++] = BIT(FIRST_BIT(leaves));
	_add_switches(world, &seed, traits, tops, count);
	_fill_nodes(world, &seed, traits);
	_make_job(world, &seed, traits);
}

/* RET whether the job could be placed */
static bool _check_case(const case_family_t *family, uint64_t seed)
{
	criterion_t decider = BY_COUNT;
	score_t best, ours;
	bool possible, cut_short;
	world_t world;
	uint64_t nodes;

	_make_world(&world, seed, family->traits);
	possible = (family->traits & LARGE) ?
			   judge_best_of_leaves(&world, &best) :
			   judge_best_of_nodes(&world, &best);
	if (possible !=
	    (world_place(&world, &nodes, &cut_short) == COP_PLACE_FOUND))
		ck_abort_msg("%s, seed %" PRIu64 ": %s", family->name, seed,
			     possible ? "not placed" :
					"placed, but impossible");
	if (!possible)
		return false;
	if (!judge_accepts(&world, nodes, &ours))
		ck_abort_msg("%s, seed %" PRIu64 ": %#" PRIx64 " is not valid",
			     family->name, seed, nodes);
	if (judge_compare(&ours, &best, family->exact_to, &decider))
		ck_abort_msg("%s, seed %" PRIu64 ": %#" PRIx64
			     " loses to %#" PRIx64 " on %s%s",
			     family->name, seed, nodes, best.nodes,
			     judge_name(decider),
			     cut_short ? ", cut short" : "");
	return true;
}

START_TEST(search_is_optimal)
{
	uint64_t cases = unit_rounds(CASES);
	uint64_t placed = 0;

	for (uint64_t seed = 1; seed <= cases; seed++)
		placed += _check_case(&families[_i], seed);
	ck_assert_msg((placed > (cases / 4)) && (placed < cases),
		      "%s: %" PRIu64 " cases placed, too one-sided a test",
		      families[_i].name, placed);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("place_random");
	TCase *tests = tcase_create("exhaustive");

	tcase_set_timeout(tests, 600);
	tcase_add_loop_test(tests, search_is_optimal, 0, COP_COUNT(families));
	suite_add_tcase(suite, tests);
	return suite;
}
