/* cluster_test.c - what nodes have free, now and later, and sets of nodes */
#include <stdlib.h>

#include "testsuite/unit/sim_suite.h"

#define NODES 70 /* more than one word of a set */
#define LAST_END 30
#define DRAW(bound) ((int) draw(&dice, bound))

static uint64_t dice;

/* RET what the node has free at that time, by a walk of all jobs */
static int _free_at(uint32_t node, int dim, time_t when, int *jobs)
{
	int left = node_has(node, dim);

	*jobs = 0;
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		for (int n = 0; alloc_of(job) && n < job->spec.nodes; n++) {
			if (node_of(job, n) != node || job->record->end <= when)
				continue;
			left -= held_on(job, n, dim);
			++*jobs;
		}
	}
	return left;
}

static void _change_something(void)
{
	cop_sim_spec_t spec = { 0 };
	uint32_t first;

	if (sim->live.count && !DRAW(3)) {
		cop_sim_job_t *job = sim->live.items[DRAW(sim->live.count)];

		if (!alloc_of(job) || !DRAW(3))
			cop_sim_end(sim, job);
		else if (DRAW(3))
			cop_job_set_end(sim->ledger, job->record,
					sim->now + 1 + DRAW(LAST_END));
		else if (DRAW(2))
			cop_sim_suspend(sim, job);
		else
			cop_sim_requeue(sim, job);
		return;
	}
	spec.nodes = 1 + DRAW(3);
	spec.cpus = 1 + DRAW(3);
	spec.mem = 1000 * DRAW(4);
	spec.time_limit = 1 + DRAW(LAST_END);
	first = DRAW(sim->node_count - spec.nodes + 1);
	for (uint32_t i = first; i < first + spec.nodes; i++)
		if (node_free(i, DIM_CPU) < spec.cpus ||
		    node_free(i, DIM_MEM) < spec.mem)
			return;
	put(&spec, first);
}

static void _open_busy(int seed, uint32_t nodes)
{
	dice = seed;
	open_cluster("", nodes, 6);
	for (uint32_t i = 0; i < 6 * nodes; i++)
		_change_something();
}

static cop_nodes_t *_draw_set(uint32_t size, int one_in, bool *has)
{
	cop_nodes_t *set = cop_nodes_create(size);

	for (uint32_t i = 0; i < size; i++)
		if ((has[i] = !DRAW(one_in)))
			cop_nodes_add(set, i);
	return set;
}

static void _assert_node(uint32_t index, time_t when)
{
	const cop_cluster_t *cluster = &sim->ledger->cluster;
	const cop_node_t *node = &cluster->nodes[index];
	double free[COP_MAX_RESOURCES];
	int left = cop_node_free_at(cluster, node, when, free), jobs;

	for (int d = 0; d < DIMS; d++) {
		ck_assert(cop_node_free(node, resource_of(d)) ==
			  _free_at(index, d, 0, &jobs));
		ck_assert(free[resource_of(d)] ==
			  _free_at(index, d, when, &jobs));
	}
	ck_assert_int_eq(left, jobs);
}

START_TEST(free_resources_equal_a_recount_after_each_event)
{
	for (int seed = 0; seed < unit_rounds(10); seed++) {
		_open_busy(seed, 4);
		for (int event = 0; event < 100; event++) {
			_change_something();
			for (uint32_t i = 0; i < sim->node_count; i++)
				_assert_node(i, sim->now + DRAW(LAST_END));
		}
	}
}
END_TEST

static bool _fits_at(const cop_request_t *request, const cop_nodes_t *nodes,
		     time_t when)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < NODES; i++) {
		int jobs;
		bool ready = cop_nodes_has(nodes, i) &&
			     _free_at(i, DIM_CPU, when, &jobs) >=
				     request->per_node.of[COP_CPU] &&
			     _free_at(i, DIM_MEM, when, &jobs) >=
				     request->per_node.of[COP_MEM] &&
			     !(request->exclusive && jobs);

		if (!ready && cop_nodes_has(request->required, i))
			return false;
		count += ready;
	}
	return count >= request->min_nodes;
}

/* RET whether the request has to wait, and not for ever */
static bool _check_earliest_start(void)
{
	bool has[NODES];
	cop_nodes_t *nodes = _draw_set(NODES, 1 + DRAW(2), has);
	cop_request_t request = { .required = _draw_set(NODES, 150, has) };
	time_t from = sim->now + DRAW(5), start = from;

	request.min_nodes = 1 + DRAW(40);
	request.exclusive = !DRAW(4);
	cop_tres_set(&request.per_node, COP_CPU, 1 + DRAW(7));
	cop_tres_set(&request.per_node, COP_MEM, 1000 * DRAW(6));
	while (start != COP_NEVER && !_fits_at(&request, nodes, start))
		start = start < sim->now + LAST_END ? start + 1 : COP_NEVER;
	ck_assert_int_eq(cop_cluster_earliest_start(&sim->ledger->cluster,
						    &request, nodes, from),
			 start);
	cop_request_free(&request);
	free(nodes);
	return start > from && start != COP_NEVER;
}

START_TEST(earliest_start_is_the_first_second_with_room)
{
	int sites = unit_rounds(4), waits = 0;

	for (int seed = 0; seed < sites; seed++) {
		_open_busy(seed, NODES);
		for (int i = 0; i < 25; i++)
			waits += _check_earliest_start();
	}
	ck_assert_int_gt(waits, 5 * sites);
}
END_TEST

START_TEST(next_end_is_the_first_on_those_nodes)
{
	_open_busy(0, NODES);
	for (int after = 0; after <= LAST_END; after++) {
		bool has[NODES];
		cop_nodes_t *nodes = _draw_set(NODES, 20, has);
		time_t next = COP_NEVER;

		COP_EACH (const cop_sim_job_t, job, &sim->live)
			for (int n = 0; alloc_of(job) && n < job->spec.nodes;
			     n++)
				if (has[node_of(job, n)] &&
				    job->record->end > sim->now + after)
					next = COP_MIN(next, job->record->end);
		ck_assert_int_eq(cop_cluster_next_end(&sim->ledger->cluster,
						      nodes, sim->now + after),
				 next);
		free(nodes);
	}
}
END_TEST

static void _assert_set(const cop_nodes_t *set, const bool *has, uint32_t size)
{
	uint32_t count = 0, next = COP_NO_NODE;

	for (uint32_t i = size; i--;) {
		count += has[i];
		next = has[i] ? i : next;
		ck_assert(cop_nodes_has(set, i) == has[i] &&
			  cop_nodes_next(set, i) == next);
	}
	ck_assert_uint_eq(cop_nodes_count(set), count);
}

START_TEST(sets_of_different_sizes_agree_with_arrays)
{
	enum {
		SIZE = 200
	};

	for (int round = 0; round < 100; round++) {
		bool a[SIZE], b[SIZE] = { 0 }, includes = true, equal = true;
		cop_nodes_t *set = _draw_set(SIZE, 1 + DRAW(3), a);
		cop_nodes_t *other = _draw_set(DRAW(SIZE), 1 + DRAW(40), b);
		void (*const change[])(cop_nodes_t *, const cop_nodes_t *) = {
			cop_nodes_and, cop_nodes_or, cop_nodes_and_not,
			cop_nodes_assign
		};

		change[round % 4](set, other);
		for (int i = 0; i < SIZE; i++) {
			a[i] = (bool[]){ a[i] && b[i], a[i] || b[i],
					 a[i] && !b[i], b[i] }[round % 4];
			includes &= a[i] || !b[i];
			equal &= a[i] == b[i];
		}
		_assert_set(set, a, SIZE);
		ck_assert(cop_nodes_include(set, other) == includes);
		ck_assert(cop_nodes_equal(other, set) == equal);
		free(set);
		free(other);
	}
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		free_resources_equal_a_recount_after_each_event,
		earliest_start_is_the_first_second_with_room,
		next_end_is_the_first_on_those_nodes,
		sets_of_different_sizes_agree_with_arrays,
	};

	return sim_suite("cluster", tests, COP_COUNT(tests));
}
