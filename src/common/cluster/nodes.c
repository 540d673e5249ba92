/* nodes.c - a set of nodes, as a bitmap by node index */
#include "src/common/cluster/nodes.h"

#include <string.h>

#include "src/common/util/memory.h"

static uint64_t _word(const cop_nodes_t *set, uint32_t i)
{
	return i < set->word_count ? set->words[i] : 0;
}

/* Sets are made very often, and calloc() is slow for small blocks. */
static cop_nodes_t *_allocate(uint32_t words)
{
	cop_nodes_t *set =
		cop_realloc(NULL, 1, sizeof(*set) + words * sizeof(uint64_t));

	set->word_count = words;
	return set;
}

/* Clears the words of set that other does not have. RET how many it has */
static uint32_t _clear_beyond(cop_nodes_t *set, const cop_nodes_t *other)
{
	if (other->word_count >= set->word_count)
		return set->word_count;
	memset(set->words + other->word_count, 0,
	       (set->word_count - other->word_count) * sizeof(uint64_t));
	return other->word_count;
}

extern cop_nodes_t *cop_nodes_create(uint32_t size)
{
	cop_nodes_t *set = _allocate((size + 63) / 64);

	memset(set->words, 0, set->word_count * sizeof(uint64_t));
	return set;
}

extern cop_nodes_t *cop_nodes_copy(const cop_nodes_t *set)
{
	cop_nodes_t *copy = _allocate(set->word_count);

	memcpy(copy->words, set->words, set->word_count * sizeof(uint64_t));
	return copy;
}

extern uint32_t cop_nodes_count(const cop_nodes_t *set)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < set->word_count; i++)
		if (set->words[i])
			count += __builtin_popcountll(set->words[i]);
	return count;
}

extern bool cop_nodes_reach(const cop_nodes_t *set, uint32_t count)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < set->word_count && found < count; i++)
		if (set->words[i])
			found += __builtin_popcountll(set->words[i]);
	return found >= count;
}

extern void cop_nodes_assign(cop_nodes_t *set, const cop_nodes_t *other)
{
	memmove(set->words, other->words,
		_clear_beyond(set, other) * sizeof(uint64_t));
}

extern void cop_nodes_and(cop_nodes_t *set, const cop_nodes_t *other)
{
	for (uint32_t i = 0, end = _clear_beyond(set, other); i < end; i++)
		set->words[i] &= other->words[i];
}

extern void cop_nodes_and_not(cop_nodes_t *set, const cop_nodes_t *other)
{
	uint32_t end = COP_MIN(set->word_count, other->word_count);

	for (uint32_t i = 0; i < end; i++)
		set->words[i] &= ~other->words[i];
}

extern void cop_nodes_or(cop_nodes_t *set, const cop_nodes_t *other)
{
	uint32_t end = COP_MIN(set->word_count, other->word_count);

	for (uint32_t i = 0; i < end; i++)
		set->words[i] |= other->words[i];
}

extern bool cop_nodes_include(const cop_nodes_t *set, const cop_nodes_t *part)
{
	for (uint32_t i = 0; part && i < part->word_count; i++)
		if (part->words[i] & ~_word(set, i))
			return false;
	return true;
}

extern bool cop_nodes_overlap(const cop_nodes_t *a, const cop_nodes_t *b)
{
	for (uint32_t i = 0; i < COP_MIN(a->word_count, b->word_count); i++)
		if (a->words[i] & b->words[i])
			return true;
	return false;
}

extern bool cop_nodes_equal(const cop_nodes_t *a, const cop_nodes_t *b)
{
	return cop_nodes_include(a, b) && cop_nodes_include(b, a);
}
