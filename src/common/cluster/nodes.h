/* nodes.h - a set of nodes, as a bitmap by node index */
#ifndef COP_NODES_H
#define COP_NODES_H

#include <stdbool.h>
#include <stdint.h>

/* Free it with free(). Sets of different sizes may be combined. */
typedef struct {
	uint32_t word_count;
	uint64_t words[];
} cop_nodes_t;

#define COP_NO_NODE UINT32_MAX

/* COP_EACH_NODE (node, set) { ... }; the body may remove nodes. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define COP_EACH_NODE(node, set)                                               \
	for (uint32_t node = cop_nodes_next(set, 0); node != COP_NO_NODE;      \
	     node = cop_nodes_next(set, node + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* RET an empty set with room for the nodes below size */
extern cop_nodes_t *cop_nodes_create(uint32_t size);

extern cop_nodes_t *cop_nodes_copy(const cop_nodes_t *set);

static inline bool cop_nodes_has(const cop_nodes_t *set, uint32_t node)
{
	return node / 64 < set->word_count &&
	       (set->words[node / 64] >> (node % 64) & 1);
}

/* The set must have room for the node. */
static inline void cop_nodes_add(cop_nodes_t *set, uint32_t node)
{
	set->words[node / 64] |= UINT64_C(1) << (node % 64);
}

static inline void cop_nodes_remove(cop_nodes_t *set, uint32_t node)
{
	set->words[node / 64] &= ~(UINT64_C(1) << (node % 64));
}

/* RET the lowest node of the set that is not below from, or COP_NO_NODE */
static inline uint32_t cop_nodes_next(const cop_nodes_t *set, uint32_t from)
{
	uint64_t mask = UINT64_MAX << (from % 64);

	for (uint32_t i = from / 64; i < set->word_count;
	     i++, mask = UINT64_MAX)
		if (set->words[i] & mask)
			return 64 * i + __builtin_ctzll(set->words[i] & mask);
	return COP_NO_NODE;
}

extern uint32_t cop_nodes_count(const cop_nodes_t *set);

/* RET whether the set has that many nodes or more */
extern bool cop_nodes_reach(const cop_nodes_t *set, uint32_t count);

/* Each of these changes set. */
extern void cop_nodes_assign(cop_nodes_t *set, const cop_nodes_t *other);
extern void cop_nodes_and(cop_nodes_t *set, const cop_nodes_t *other);
extern void cop_nodes_and_not(cop_nodes_t *set, const cop_nodes_t *other);
extern void cop_nodes_or(cop_nodes_t *set, const cop_nodes_t *other);

/* RET whether set has every node of part, which may be NULL for none */
extern bool cop_nodes_include(const cop_nodes_t *set, const cop_nodes_t *part);

extern bool cop_nodes_overlap(const cop_nodes_t *a, const cop_nodes_t *b);
extern bool cop_nodes_equal(const cop_nodes_t *a, const cop_nodes_t *b);

#endif
