/* nodes.c - a set of nodes, as a bitmap by node index */
#include "src/common/cluster/nodes.h"

#include "src/common/util/memory.h"

static uint64_t _word(const cop_nodes_t *set, uint32_t i)
{
	return i < set->word_count ? set->words[i] : 0;
}

extern cop_nodes_t *cop_nodes_create(uint32_t size)
{
	uint32_t words = (size + 63) / 64;
	cop_nodes_t *set =
		cop_calloc(1, sizeof(*set) + words * sizeof(uint64_t));

	set->word_count = words;
	return set;
}

extern cop_nodes_t *cop_nodes_copy(const cop_nodes_t *set)
{
	cop_nodes_t *copy = cop_nodes_create(64 * set->word_count);

	cop_nodes_assign(copy, set);
	return copy;
}

extern uint32_t cop_nodes_count(const cop_nodes_t *set)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < set->word_count; i++)
		count += __builtin_popcountll(set->words[i]);
	return count;
}

extern void cop_nodes_assign(cop_nodes_t *set, const cop_nodes_t *other)
{
	for (uint32_t i = 0; i < set->word_count; i++)
		set->words[i] = _word(other, i);
}

extern void cop_nodes_and(cop_nodes_t *set, const cop_nodes_t *other)
{
	for (uint32_t i = 0; i < set->word_count; i++)
		set->words[i] &= _word(other, i);
}

extern void cop_nodes_and_not(cop_nodes_t *set, const cop_nodes_t *other)
{
	for (uint32_t i = 0; i < set->word_count; i++)
		set->words[i] &= ~_word(other, i);
}

extern void cop_nodes_or(cop_nodes_t *set, const cop_nodes_t *other)
{
	for (uint32_t i = 0; i < set->word_count; i++)
		set->words[i] |= _word(other, i);
}

extern bool cop_nodes_include(const cop_nodes_t *set, const cop_nodes_t *part)
{
	for (uint32_t i = 0; part && i < part->word_count; i++)
		if (part->words[i] & ~_word(set, i))
			return false;
	return true;
}

extern bool cop_nodes_equal(const cop_nodes_t *a, const cop_nodes_t *b)
{
	return cop_nodes_include(a, b) && cop_nodes_include(b, a);
}
