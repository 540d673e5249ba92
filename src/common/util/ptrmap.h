/*
 * ptrmap.h - rows of one size, found by the address of what they are about
 *
 * A module keeps its own state about another module's objects in such a table,
 * so that those objects need no fields for it.
 */
#ifndef COP_PTRMAP_H
#define COP_PTRMAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
	const void *key; /* NULL in a free slot */
	void *row;
} cop_ptrmap_slot_t;

/* All zeros is an empty table. */
typedef struct {
	cop_ptrmap_slot_t *slots; /* mostly free, so that few keys collide */
	char *rows; /* side by side, to take little of the processor's cache */
	size_t count, room; /* room is that of slots, and a power of two */
} cop_ptrmap_t;

/* RET the slot at which the search for a key begins */
static inline size_t cop_ptrmap_home(const cop_ptrmap_t *table, const void *key)
{
	return ((uintptr_t) key * UINT64_C(0x9e3779b97f4a7c15) >> 32) &
	       (table->room - 1);
}

static inline cop_ptrmap_slot_t *cop_ptrmap_slot(const cop_ptrmap_t *table,
						 const void *key)
{
	size_t at = cop_ptrmap_home(table, key);

	while (table->slots[at].key != key && table->slots[at].key)
		at = (at + 1) & (table->room - 1);
	return &table->slots[at];
}

/* RET the key's row, which lasts until another is added; or NULL */
static inline void *cop_ptrmap_find(const cop_ptrmap_t *table, const void *key)
{
	return table->count ? cop_ptrmap_slot(table, key)->row : NULL;
}

/* RET a new row of zeros for a key that has none; each call gives one size */
extern void *cop_ptrmap_add(cop_ptrmap_t *table, const void *key, size_t size);

/* RET the key's row, which is added if it is new */
static inline void *cop_ptrmap_get(cop_ptrmap_t *table, const void *key,
				   size_t size)
{
	void *row = cop_ptrmap_find(table, key);

	return row ? row : cop_ptrmap_add(table, key, size);
}

/* Removes all rows, and keeps the memory. */
extern void cop_ptrmap_clear(cop_ptrmap_t *table);

/* Leaves the table empty. */
extern void cop_ptrmap_free(cop_ptrmap_t *table);

#endif
