/* place_world.c - a small cluster and a job, for tests of placement */
#include "testsuite/unit/place_world.h"

#include <stdio.h>
#include <stdlib.h>

#include "src/common/util/memory.h"

extern uint32_t world_random(uint64_t *seed, uint32_t low, uint32_t high)
{
	uint64_t mixed = (*seed += UINT64_C(0x9e3779b97f4a7c15));

	mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
	return low + (uint32_t) ((mixed >> 32) % (high - low + 1));
}

extern uint64_t world_span(uint32_t first, uint32_t count)
{
	return count ? ((UINT64_MAX >> (WORLD_SIZE - count)) << first) : 0;
}

extern uint64_t world_add_leaf(world_t *world, uint64_t nodes)
{
	uint64_t self = BIT(world->switch_count);

	world->switches[world->switch_count++] =
		(world_switch_t){ .leaves = self, .nodes = nodes };
	for (; nodes; nodes &= nodes - 1)
		world->node_count =
			COP_MAX(world->node_count, FIRST_BIT(nodes) + 1);
	return self;
}

extern uint64_t world_add_switch(world_t *world, uint64_t children)
{
	world_switch_t parent = { .children = children };

	for (; children; children &= children - 1) {
		const world_switch_t *child =
			&world->switches[FIRST_BIT(children)];

		parent.level = COP_MAX(parent.level, child->level + 1);
		parent.leaves |= child->leaves;
		parent.nodes |= child->nodes;
	}
	world->switches[world->switch_count] = parent;
	return BIT(world->switch_count++);
}

extern uint64_t world_add_pod(world_t *world, uint32_t leaves, uint32_t size)
{
	uint64_t children = 0;

	while (leaves--)
		children |= world_add_leaf(world,
					   world_span(world->node_count, size));
	return world_add_switch(world, children);
}

extern void world_ask(world_t *world, uint32_t min, uint32_t max)
{
	world->resource_count = 1;
	world->required = 0;
	world->request = (cop_place_request_t){
		.need = { min },
		.min_nodes = min,
		.want_nodes = max,
		.max_nodes = max,
		.max_leaves = COP_PLACE_NO_BOUND,
	};
}

static cop_ids_t _list_bits(uint64_t set, uint32_t *ids)
{
	cop_ids_t list = { ids, 0 };

	for (; set; set &= set - 1)
		ids[list.count++] = FIRST_BIT(set);
	return list;
}

static cop_fabric_t *_make_fabric(const world_t *world)
{
	uint32_t ids[WORLD_SIZE][WORLD_SIZE];
	cop_switch_spec_t specs[WORLD_SIZE] = { 0 };
	cop_fabric_t *fabric;
	cop_error_t err;

	for (uint32_t s = 0; s < world->switch_count; s++) {
		const world_switch_t *self = &world->switches[s];

		if (self->level)
			specs[s].children = _list_bits(self->children, ids[s]);
		else
			specs[s].nodes = _list_bits(self->nodes, ids[s]);
	}
	fabric = cop_fabric_create(world->node_count, specs,
				   world->switch_count, &err);
	if (!fabric || (cop_fabric_check(fabric, &err) < 0)) {
		fprintf(stderr, "bad fabric: %s\n", err.text);
		abort();
	}
	return fabric;
}

static uint64_t _as_bits(cop_ids_t nodes)
{
	uint64_t bits = 0;

	/* A node listed twice cancels out, and so fails the judge. */
	for (size_t i = 0; i < nodes.count; i++)
		bits ^= BIT(nodes.at[i]);
	return bits;
}

/* Aborts unless a list of the offered nodes leads to the same ones. */
static void _check_short_way(cop_placer_t *placer, cop_offer_t offer,
			     const cop_place_request_t *request,
			     const world_t *world, uint64_t expected)
{
	cop_placement_t placement = { 0 };
	uint32_t listed[WORLD_SIZE];

	offer.nodes.at = listed;
	for (size_t node = 0; node < world->node_count; node++)
		if (world->amount[COP_PLACE_CPUS][node])
			listed[offer.nodes.count++] = node;
	cop_place(placer, &offer, request, &placement);
	if (_as_bits(placement.nodes) == expected)
		return;
	fputs("the short way gives other nodes\n", stderr);
	abort();
}

static uint8_t _mixing(const void *world, uint32_t node)
{
	return ((const world_t *) world)->mixing[node];
}

extern cop_place_status_t world_place(const world_t *world, uint64_t *nodes,
				      bool *cut_short)
{
	cop_fabric_t *fabric = _make_fabric(world);
	cop_placer_t *placer = cop_placer_create(fabric);
	cop_offer_t offer = { world->resource_count, .weight = world->weight };
	cop_place_request_t request = world->request;
	cop_placement_t placement = { 0 };
	uint32_t required[WORLD_SIZE];
	cop_place_status_t status;

	for (size_t r = 0; r < world->resource_count; r++)
		offer.amount[r] = world->amount[r];
	if (world->packs)
		offer.free_gpus = world->free_gpus;
	offer.company = (cop_company_t){ _mixing, world };
	request.required = _list_bits(world->required, required);
	status = cop_place(placer, &offer, &request, &placement);
	*cut_short = placement.cut_short;
	*nodes = _as_bits(placement.nodes);
	_check_short_way(placer, offer, &request, world, *nodes);
	cop_placer_destroy(placer);
	cop_fabric_destroy(fabric);
	return status;
}
