/*
 * timeline.h - what each node has free, now and after each of its jobs ends
 *
 * This counts cores, memory and GRES as the node selector does. The ledger's
 * cluster counts what queues are charged, and is there only with a policy.
 */
#ifndef COP_TIMELINE_H
#define COP_TIMELINE_H

#include "src/common/cluster/future.h"
#include "src/common/util/error.h"

/* The places of a room. A node has its own order of GRES, but GPUs go first. */
enum {
	COP_ROOM_CORES,
	COP_ROOM_MEMORY,
	COP_ROOM_GPUS,
	COP_ROOM_PLACES = 8,
};

/* A time by which no job has ended. By COP_NEVER all have. */
#define COP_PRESENT ((time_t) -1)

typedef struct {
	int64_t of[COP_ROOM_PLACES];
} cop_room_t;

typedef struct {
	uint32_t name;
	uint32_t type; /* 0 for the sum of all types */
} cop_gres_id_t;

/* Nodes with the same hardware. Zero all of it before it is filled in. */
typedef struct {
	cop_room_t capacity;
	cop_gres_id_t gres[COP_ROOM_PLACES]; /* by place; zeros if unused */
	uint32_t threads; /* the CPUs of a core */
	uint32_t doubts; /* a mask of cop_doubt_t */
} cop_node_kind_t;

/* Why a node's counts may not tell what the selector would give a job */
typedef enum {
	COP_DOUBT_GRES, /* matters to jobs that take GRES or whole nodes */
	COP_DOUBT_ALL,
	COP_DOUBTS
} cop_doubt_t;

/* What one job holds of one node */
typedef struct {
	time_t end;
	cop_room_t room;
	uint64_t
		cores; /* bit i is set if it has core i, or i + 64, and so on */
	uint32_t job;
	uint16_t doubts; /* a mask of cop_doubt_t */
	bool resumed; /* so it may be on cores that others have got meanwhile */
	bool taskless; /* the selector holds its cores, but does not list it */
} cop_tenant_t;

typedef struct {
	cop_room_t free; /* now */
	const cop_node_kind_t *kind; /* NULL where there is no node */
	cop_tenant_t *tenants; /* the earliest end first */
	uint32_t count;
} cop_node_line_t;

#define COP_INDEXED_PLACES 3
#define COP_INDEX_LEVELS 24

typedef struct {
	cop_node_line_t *nodes;
	uint32_t node_count;
	cop_vec_t kinds; /* cop_node_kind_t */
	cop_map_t kinds_by_content;

	/* The nodes that have 2 to the power of the level free now, or more */
	cop_nodes_t *with[COP_INDEXED_PLACES][COP_INDEX_LEVELS];
	cop_nodes_t *unused; /* with all their cores free now */
	cop_nodes_t *doubted[COP_DOUBTS];
} cop_timeline_t;

extern cop_timeline_t *cop_timeline_create(uint32_t node_count);

/* Accepts NULL. */
extern void cop_timeline_destroy(cop_timeline_t *timeline);

/*
 * Copies kind, which is NULL for no node. If the places of the node's GRES have
 * changed, its tenants must be entered again.
 * RET whether the node was of another kind before
 */
extern bool cop_timeline_set_kind(cop_timeline_t *timeline, uint32_t node,
				  const cop_node_kind_t *kind);

extern void cop_timeline_enter(cop_timeline_t *timeline, uint32_t node,
			       const cop_tenant_t *tenant);

/* Does nothing if the job is not on the node. */
extern void cop_timeline_leave(cop_timeline_t *timeline, uint32_t node,
			       uint32_t job);

/* RET the place of a GRES in the rooms of such nodes, or 0 if they have none */
extern int cop_node_kind_place(const cop_node_kind_t *kind, cop_gres_id_t id);

/*
 * Removes nodes that lack the cores, memory or GPUs of least now, by whole
 * words of the set. Nodes that have more than half of each stay, and doubted
 * ones.
 */
extern void cop_timeline_sift(const cop_timeline_t *timeline,
			      const cop_room_t *least, bool whole,
			      cop_nodes_t *nodes);

/* RET 0, or -1 with err naming the first broken invariant */
extern int cop_timeline_check(const cop_timeline_t *timeline, cop_error_t *err);

static inline void cop_room_add(cop_room_t *room, const cop_room_t *more)
{
	for (int i = 0; i < COP_ROOM_PLACES; i++)
		room->of[i] += more->of[i];
}

static inline bool cop_room_covers(const cop_room_t *room,
				   const cop_room_t *least)
{
	int64_t signs = 0;

	for (int i = 0; i < COP_ROOM_PLACES; i++)
		signs |= room->of[i] - least->of[i];
	return signs >= 0;
}

/* RET what the node has free once the jobs that end by that time have gone */
static inline cop_room_t cop_room_at(const cop_node_line_t *line, time_t when)
{
	cop_room_t room = line->free;

	if (when == COP_NEVER)
		return line->kind->capacity;
	for (uint32_t i = 0; i < line->count && line->tenants[i].end <= when;
	     i++)
		cop_room_add(&room, &line->tenants[i].room);
	return room;
}

#endif
