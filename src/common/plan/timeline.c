/* timeline.c - what each node has free, now and after each of its jobs ends */
#include "src/common/plan/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

static void _put(cop_nodes_t *set, uint32_t node, bool member)
{
	if (member)
		cop_nodes_add(set, node);
	else
		cop_nodes_remove(set, node);
}

/* RET how many levels of the index have a node with that much free */
static int _count_levels(int64_t amount)
{
	return amount > 0 ?
		       COP_MIN(64 - __builtin_clzll(amount), COP_INDEX_LEVELS) :
		       0;
}

static cop_room_t _count_free(const cop_node_line_t *line)
{
	cop_room_t room = { 0 };

	if (line->kind)
		room = line->kind->capacity;
	for (uint32_t i = 0; i < line->count; i++)
		for (int place = 0; place < COP_ROOM_PLACES; place++)
			room.of[place] -= line->tenants[i].room.of[place];
	return room;
}

/* A node with more taken than it has is doubted too. */
static uint32_t _find_doubts(const cop_node_line_t *line)
{
	uint32_t doubts = line->kind ? line->kind->doubts : 0;
	uint64_t once = 0, twice = 0, resumed = 0;

	for (uint32_t i = 0; i < line->count; i++) {
		const cop_tenant_t *tenant = &line->tenants[i];

		doubts |= tenant->doubts;
		twice |= once & tenant->cores;
		once |= tenant->cores;
		resumed |= tenant->resumed ? tenant->cores : 0;
	}
	if ((twice & resumed) ||
	    !cop_room_covers(&line->free, &(cop_room_t){ 0 }))
		doubts |= COP_BIT(COP_DOUBT_ALL);
	return doubts;
}

static void _recount(cop_timeline_t *timeline, uint32_t node)
{
	cop_node_line_t *line = &timeline->nodes[node];
	cop_room_t room = _count_free(line);
	uint32_t doubts;

	for (int place = 0; place < COP_INDEXED_PLACES; place++) {
		int before = _count_levels(line->free.of[place]);
		int after = _count_levels(room.of[place]);

		for (int level = COP_MIN(before, after);
		     level < COP_MAX(before, after); level++)
			_put(timeline->with[place][level], node, level < after);
	}
	line->free = room;
	_put(timeline->unused, node,
	     line->kind && line->free.of[COP_ROOM_CORES] ==
				   line->kind->capacity.of[COP_ROOM_CORES]);
	doubts = _find_doubts(line);
	_put(timeline->doubted[COP_DOUBT_GRES], node, doubts);
	_put(timeline->doubted[COP_DOUBT_ALL], node,
	     doubts & COP_BIT(COP_DOUBT_ALL));
}

static const cop_node_kind_t *_keep_kind(cop_timeline_t *timeline,
					 const cop_node_kind_t *kind)
{
	cop_map_t *kinds = &timeline->kinds_by_content;
	cop_node_kind_t *kept = cop_map_get(kinds, kind, sizeof(*kind));

	if (kept)
		return kept;
	kept = cop_calloc(1, sizeof(*kept));
	*kept = *kind;
	cop_map_set(kinds, kind, sizeof(*kind), kept);
	cop_vec_add(&timeline->kinds, kept);
	return kept;
}

extern cop_timeline_t *cop_timeline_create(uint32_t node_count)
{
	cop_timeline_t *timeline = cop_calloc(1, sizeof(*timeline));

	timeline->node_count = node_count;
	timeline->nodes = cop_calloc(node_count, sizeof(*timeline->nodes));
	for (int place = 0; place < COP_INDEXED_PLACES; place++)
		for (int level = 0; level < COP_INDEX_LEVELS; level++)
			timeline->with[place][level] =
				cop_nodes_create(node_count);
	timeline->unused = cop_nodes_create(node_count);
	for (int doubt = 0; doubt < COP_DOUBTS; doubt++)
		timeline->doubted[doubt] = cop_nodes_create(node_count);
	return timeline;
}

extern void cop_timeline_destroy(cop_timeline_t *timeline)
{
	if (!timeline)
		return;
	for (uint32_t node = 0; node < timeline->node_count; node++)
		free(timeline->nodes[node].tenants);
	for (int place = 0; place < COP_INDEXED_PLACES; place++)
		for (int level = 0; level < COP_INDEX_LEVELS; level++)
			free(timeline->with[place][level]);
	for (int doubt = 0; doubt < COP_DOUBTS; doubt++)
		free(timeline->doubted[doubt]);
	cop_map_free(&timeline->kinds_by_content, NULL);
	cop_vec_free(&timeline->kinds, free);
	free(timeline->unused);
	free(timeline->nodes);
	free(timeline);
}

extern bool cop_timeline_set_kind(cop_timeline_t *timeline, uint32_t node,
				  const cop_node_kind_t *kind)
{
	cop_node_line_t *line = &timeline->nodes[node];

	if (kind && line->kind ? !memcmp(kind, line->kind, sizeof(*kind)) :
				 kind == line->kind)
		return false;
	line->kind = kind ? _keep_kind(timeline, kind) : NULL;
	_recount(timeline, node);
	return true;
}

extern void cop_timeline_enter(cop_timeline_t *timeline, uint32_t node,
			       const cop_tenant_t *tenant)
{
	cop_node_line_t *line = &timeline->nodes[node];
	uint32_t at = line->count++;

	line->tenants =
		cop_realloc(line->tenants, line->count, sizeof(*tenant));
	for (; at && line->tenants[at - 1].end > tenant->end; at--)
		line->tenants[at] = line->tenants[at - 1];
	line->tenants[at] = *tenant;
	_recount(timeline, node);
}

extern void cop_timeline_leave(cop_timeline_t *timeline, uint32_t node,
			       uint32_t job)
{
	cop_node_line_t *line = &timeline->nodes[node];
	uint32_t kept = 0;

	for (uint32_t i = 0; i < line->count; i++)
		if (line->tenants[i].job != job)
			line->tenants[kept++] = line->tenants[i];
	line->count = kept;
	_recount(timeline, node);
}

extern int cop_node_kind_place(const cop_node_kind_t *kind, cop_gres_id_t id)
{
	for (int place = COP_ROOM_GPUS; place < COP_ROOM_PLACES; place++)
		if (kind->gres[place].name == id.name &&
		    kind->gres[place].type == id.type)
			return place;
	return 0;
}

extern void cop_timeline_sift(const cop_timeline_t *timeline,
			      const cop_room_t *least, bool whole,
			      cop_nodes_t *nodes)
{
	cop_nodes_t *doubted = cop_nodes_copy(nodes);

	cop_nodes_and(doubted, timeline->doubted[COP_DOUBT_ALL]);
	for (int place = 0; place < COP_INDEXED_PLACES; place++) {
		int levels = _count_levels(least->of[place]);

		if (levels)
			cop_nodes_and(nodes, timeline->with[place][levels - 1]);
	}
	if (whole)
		cop_nodes_and(nodes, timeline->unused);
	cop_nodes_or(nodes, doubted);
	free(doubted);
}

static bool _is_indexed(const cop_timeline_t *timeline, uint32_t node)
{
	const cop_room_t *room = &timeline->nodes[node].free;

	for (int place = 0; place < COP_INDEXED_PLACES; place++)
		for (int level = 0; level < COP_INDEX_LEVELS; level++)
			if (cop_nodes_has(timeline->with[place][level], node) !=
			    (room->of[place] >= INT64_C(1) << level))
				return false;
	return true;
}

extern int cop_timeline_check(const cop_timeline_t *timeline, cop_error_t *err)
{
	for (uint32_t node = 0; node < timeline->node_count; node++) {
		const cop_node_line_t *line = &timeline->nodes[node];
		cop_room_t room = _count_free(line);

		if (memcmp(&room, &line->free, sizeof(room)) != 0)
			return cop_error_set(
				err, "node %u has the wrong room free", node);
		if (!_is_indexed(timeline, node))
			return cop_error_set(err, "node %u is indexed wrongly",
					     node);
		for (uint32_t i = 1; i < line->count; i++)
			if (line->tenants[i - 1].end > line->tenants[i].end)
				return cop_error_set(
					err,
					"node %u has its jobs out of order",
					node);
	}
	return 0;
}
