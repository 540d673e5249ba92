/* place_world.h - a small cluster and a job, for tests of placement */
#ifndef COP_PLACE_WORLD_H
#define COP_PLACE_WORLD_H

#include "src/common/place/place.h"

#define WORLD_SIZE 64 /* nodes, and also switches */
#define WORLD_RESOURCES 3

#define BIT(number) (UINT64_C(1) << (number))
#define COUNT_BITS(set) ((uint32_t) __builtin_popcountll(set))
#define FIRST_BIT(set) ((uint32_t) __builtin_ctzll(set))

/* Sets of nodes and of switches are bits. Children come before parents. */
typedef struct {
	uint32_t level;
	uint64_t children;
	uint64_t leaves; /* below the switch, or the switch itself */
	uint64_t nodes; /* below the switch */
} world_switch_t;

typedef struct {
	uint32_t node_count;
	uint32_t switch_count;
	world_switch_t switches[WORLD_SIZE];

	size_t resource_count;
	uint64_t amount[WORLD_RESOURCES][WORLD_SIZE];
	uint64_t weight[WORLD_SIZE];
	bool packs;
	uint8_t free_gpus[WORLD_SIZE], mixing[WORLD_SIZE];

	cop_place_request_t request; /* its required nodes are the next field */
	uint64_t required;
} world_t;

/* RET a number from low to high, the same for a seed on every machine */
extern uint32_t world_random(uint64_t *seed, uint32_t low, uint32_t high);

/* RET the set of count nodes that starts at first */
extern uint64_t world_span(uint32_t first, uint32_t count);

/* Both RET the new switch as a set */
extern uint64_t world_add_leaf(world_t *world, uint64_t nodes);
extern uint64_t world_add_switch(world_t *world, uint64_t children);

/* Adds a switch over leaves of new nodes. RET the switch as a set */
extern uint64_t world_add_pod(world_t *world, uint32_t leaves, uint32_t size);

/* Asks for min to max nodes, and nothing else. */
extern void world_ask(world_t *world, uint32_t min, uint32_t max);

/* RET the status of cop_place(); nodes is what it chose, or 0 */
extern cop_place_status_t world_place(const world_t *world, uint64_t *nodes,
				      bool *cut_short);

#endif
