/* fabric.c - the switch tree: which nodes sit under which switch */
#include "src/common/place/fabric.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"

#define UNKNOWN UINT32_MAX

typedef struct {
	cop_fabric_t *fabric;
	const cop_switch_spec_t *specs;
	uint32_t *original; /* by switch: the first switch that is the same */
	uint32_t height; /* the highest level */
	cop_sort_list_t list;
} fabric_builder_t;

static int _check_ids(cop_ids_t ids, size_t limit, size_t owner,
		      const char *kind, cop_error_t *err)
{
	for (size_t i = 0; i < ids.count; i++)
		if (ids.at[i] >= limit)
			return cop_error_set(err,
					     "switch %zu has unknown %s %u",
					     owner, kind, ids.at[i]);
	return 0;
}

static int _check_specs(size_t node_count, const cop_switch_spec_t *specs,
			size_t count, cop_error_t *err)
{
	if (!count)
		return cop_error_set(err, "there is no switch");
	for (size_t s = 0; s < count; s++) {
		if (specs[s].nodes.count && specs[s].children.count)
			return cop_error_set(
				err, "switch %zu has both nodes and switches",
				s);
		if (_check_ids(specs[s].nodes, node_count, s, "node", err) ||
		    _check_ids(specs[s].children, count, s, "child", err))
			return -1;
	}
	return 0;
}

/* RET the level of these children's parent, or UNKNOWN if a child's level is */
static uint32_t _level_above(const cop_fabric_t *fabric, cop_ids_t children)
{
	uint32_t level = 0;

	for (size_t i = 0; i < children.count; i++) {
		uint32_t below = fabric->switches[children.at[i]].level;

		if (below == UNKNOWN)
			return UNKNOWN;
		level = COP_MAX(level, below + 1);
	}
	return level;
}

static int _find_levels(fabric_builder_t *builder, cop_error_t *err)
{
	cop_fabric_t *fabric = builder->fabric;
	size_t left = fabric->switch_count, before, stuck = 0;

	for (size_t s = 0; s < fabric->switch_count; s++)
		fabric->switches[s].level = UNKNOWN;
	do {
		before = left;
		for (size_t s = 0; s < fabric->switch_count; s++) {
			uint32_t *level = &fabric->switches[s].level;

			if (*level != UNKNOWN)
				continue;
			*level = _level_above(fabric,
					      builder->specs[s].children);
			if (*level == UNKNOWN) {
				stuck = s;
				continue;
			}
			builder->height = COP_MAX(builder->height, *level);
			left--;
		}
	} while (left && (left < before));
	if (left)
		return cop_error_set(err, "switch %zu is in or above a loop",
				     stuck);
	return 0;
}

/* Moves the builder's list into the store, sorted and without repeats. */
static cop_ids_t _store_list(fabric_builder_t *builder)
{
	cop_fabric_t *fabric = builder->fabric;
	cop_sort_list_t *list = &builder->list;
	uint32_t *ids = fabric->store + fabric->stored;
	size_t count = 0;

	cop_sort(list);
	for (size_t i = 0; i < list->count; i++)
		if (!count || (ids[count - 1] != list->at[i].id))
			ids[count++] = list->at[i].id;
	list->count = 0;
	fabric->stored += count;
	return (cop_ids_t){ ids, count };
}

static void _list_switch(fabric_builder_t *builder, uint32_t s)
{
	cop_sort_add(&builder->list, builder->fabric->switches[s].order, s);
}

static void _copy_switch(fabric_builder_t *builder, uint32_t s)
{
	const cop_switch_spec_t *spec = &builder->specs[s];
	cop_switch_t *switches = builder->fabric->switches;
	cop_switch_t *copy = &switches[s];
	uint64_t first = UNKNOWN;

	for (size_t i = 0; i < spec->nodes.count; i++)
		cop_sort_add(&builder->list, spec->nodes.at[i],
			     spec->nodes.at[i]);
	copy->nodes = _store_list(builder);
	for (size_t i = 0; i < spec->children.count; i++)
		_list_switch(builder, builder->original[spec->children.at[i]]);
	copy->children = _store_list(builder);

	if (copy->nodes.count)
		first = copy->nodes.at[0];
	else if (copy->children.count)
		first = switches[copy->children.at[0]].order >> 32;
	copy->order = (first << 32) | s;
}

static bool _same_ids(cop_ids_t a, cop_ids_t b)
{
	return (a.count == b.count) &&
	       !memcmp(a.at, b.at, a.count * sizeof(*a.at));
}

static uint32_t _find_original(const cop_fabric_t *fabric, uint32_t s)
{
	const cop_switch_t *copy = &fabric->switches[s];

	for (uint32_t other = 0; other < s; other++) {
		const cop_switch_t *earlier = &fabric->switches[other];

		if ((earlier->level == copy->level) &&
		    ((earlier->order >> 32) == (copy->order >> 32)) &&
		    _same_ids(earlier->nodes, copy->nodes) &&
		    _same_ids(earlier->children, copy->children))
			return other;
	}
	return s;
}

static void _list_leaves_and_roots(fabric_builder_t *builder)
{
	cop_fabric_t *fabric = builder->fabric;
	bool *is_child = cop_calloc(fabric->switch_count, sizeof(bool));

	for (uint32_t s = 0; s < fabric->switch_count; s++) {
		cop_ids_t children = fabric->switches[s].children;

		for (size_t i = 0; i < children.count; i++)
			is_child[children.at[i]] = true;
		if (!children.count)
			_list_switch(builder, builder->original[s]);
	}
	fabric->leaves = _store_list(builder);
	for (uint32_t s = 0; s < fabric->switch_count; s++)
		if ((builder->original[s] == s) && !is_child[s])
			_list_switch(builder, s);
	fabric->roots = _store_list(builder);
	free(is_child);
}

static void _list_node_leaves(fabric_builder_t *builder)
{
	cop_fabric_t *fabric = builder->fabric;
	cop_sort_list_t *list = &builder->list;

	for (size_t l = 0; l < fabric->leaves.count; l++) {
		uint32_t leaf = fabric->leaves.at[l];
		cop_ids_t nodes = fabric->switches[leaf].nodes;

		for (size_t i = 0; i < nodes.count; i++)
			cop_sort_add(list, nodes.at[i], leaf);
	}
	cop_sort(list);
	for (size_t i = 0; i < list->count; i++) {
		cop_ids_t *node_leaves = &fabric->node_leaves[list->at[i].key];

		if (node_leaves->count++)
			fabric->shares_nodes = true;
		else
			node_leaves->at = fabric->store + fabric->stored;
		fabric->store[fabric->stored++] = list->at[i].id;
	}
}

/*
 * Each level's price is one digit of a mixed-radix number, so comparing sums of
 * prices compares switch counts level by level from the top. If 64 bits cannot
 * hold every level, the lowest levels get a price of 0.
 */
static void _set_prices(fabric_builder_t *builder)
{
	cop_fabric_t *fabric = builder->fabric;
	uint64_t *price = cop_calloc(builder->height + 2, sizeof(*price));
	uint64_t *width = cop_calloc(builder->height + 1, sizeof(*width));
	uint32_t lowest = builder->height + 1;

	for (size_t s = 0; s < fabric->switch_count; s++)
		width[fabric->switches[s].level] += (builder->original[s] == s);
	for (uint64_t span = UINT64_MAX;
	     (lowest > 1) && (span /= width[lowest - 1] + 1);)
		lowest--;
	price[lowest] = 1;
	for (uint32_t level = lowest; level < builder->height; level++)
		price[level + 1] = price[level] * (width[level] + 1);
	for (size_t s = 0; s < fabric->switch_count; s++)
		fabric->switches[s].price = price[fabric->switches[s].level];
	free(width);
	free(price);
}

extern cop_fabric_t *cop_fabric_create(size_t node_count,
				       const cop_switch_spec_t *specs,
				       size_t switch_count, cop_error_t *err)
{
	fabric_builder_t builder = { .specs = specs };
	cop_fabric_t *fabric;
	size_t longest = switch_count; /* no list has more entries */

	if (_check_specs(node_count, specs, switch_count, err) < 0)
		return NULL;
	for (size_t s = 0; s < switch_count; s++)
		longest += specs[s].nodes.count + specs[s].children.count;
	fabric = builder.fabric = cop_calloc(1, sizeof(*fabric));
	fabric->node_count = node_count;
	fabric->switch_count = switch_count;
	fabric->switches = cop_calloc(switch_count, sizeof(cop_switch_t));
	fabric->node_leaves = cop_calloc(node_count, sizeof(cop_ids_t));
	fabric->store = cop_calloc(2 * longest, sizeof(uint32_t));
	if (_find_levels(&builder, err) < 0) {
		cop_fabric_destroy(fabric);
		return NULL;
	}

	builder.original = cop_calloc(switch_count, sizeof(uint32_t));
	cop_sort_init(&builder.list, longest);
	for (uint32_t level = 0; level <= builder.height; level++)
		for (uint32_t s = 0; s < switch_count; s++)
			if (fabric->switches[s].level == level) {
				_copy_switch(&builder, s);
				builder.original[s] = _find_original(fabric, s);
			}
	_list_leaves_and_roots(&builder);
	_list_node_leaves(&builder);
	_set_prices(&builder);
	cop_sort_fini(&builder.list);
	free(builder.original);
	return fabric;
}

extern cop_fabric_t *cop_fabric_create_flat(size_t node_count)
{
	uint32_t *nodes = cop_calloc(node_count, sizeof(*nodes));
	cop_switch_spec_t leaf = { .nodes = { nodes, node_count } };
	cop_fabric_t *fabric;

	for (size_t i = 0; i < node_count; i++)
		nodes[i] = i;
	fabric = cop_fabric_create(node_count, &leaf, 1, NULL);
	free(nodes);
	return fabric;
}

extern void cop_fabric_destroy(cop_fabric_t *fabric)
{
	if (!fabric)
		return;
	free(fabric->switches);
	free(fabric->node_leaves);
	free(fabric->store);
	free(fabric);
}

static bool _has_id(cop_ids_t ids, uint32_t id)
{
	for (size_t i = 0; i < ids.count; i++)
		if (ids.at[i] == id)
			return true;
	return false;
}

static int _check_switch(const cop_fabric_t *fabric, uint32_t s,
			 cop_error_t *err)
{
	const cop_switch_t *parent = &fabric->switches[s];
	uint64_t last_order = 0;

	if (parent->level != _level_above(fabric, parent->children))
		return cop_error_set(err, "switch %u is on the wrong level", s);
	for (size_t i = 0; i < parent->children.count; i++) {
		const cop_switch_t *child =
			&fabric->switches[parent->children.at[i]];

		if (i && (child->order <= last_order))
			return cop_error_set(
				err, "switch %u has children out of order", s);
		if (child->price && (child->price >= parent->price))
			return cop_error_set(err, "switch %u is too cheap", s);
		last_order = child->order;
	}
	return 0;
}

static int _check_leaf(const cop_fabric_t *fabric, uint32_t leaf,
		       cop_error_t *err)
{
	cop_ids_t nodes = fabric->switches[leaf].nodes;

	for (size_t i = 0; i < nodes.count; i++) {
		if (i && (nodes.at[i] <= nodes.at[i - 1]))
			return cop_error_set(
				err, "leaf %u has nodes out of order", leaf);
		if (!_has_id(fabric->node_leaves[nodes.at[i]], leaf))
			return cop_error_set(err, "node %u lacks its leaf %u",
					     nodes.at[i], leaf);
	}
	return 0;
}

extern int cop_fabric_check(const cop_fabric_t *fabric, cop_error_t *err)
{
	if (!fabric->roots.count)
		return cop_error_set(err, "there is no root");
	for (uint32_t s = 0; s < fabric->switch_count; s++)
		if (_check_switch(fabric, s, err) < 0)
			return -1;
	for (size_t i = 0; i < fabric->leaves.count; i++)
		if (_check_leaf(fabric, fabric->leaves.at[i], err) < 0)
			return -1;
	return 0;
}
