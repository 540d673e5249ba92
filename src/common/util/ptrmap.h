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

/* All zeros is an empty table. */
typedef struct {
	char *slots; /* each is a key, or NULL, and then the row */
	size_t slot_size;
	size_t count, room; /* room is a power of two */
} cop_ptrmap_t;

static inline const void **cop_ptrmap_slot(const cop_ptrmap_t *table,
					   const void *key)
{
	size_t at = (uintptr_t) key * UINT64_C(0x9e3779b97f4a7c15) >> 32;

	for (;; at++) {
		const void **slot = (const void **) (table->slots +
						     (at & (table->room - 1)) *
							     table->slot_size);

		if (*slot == key || !*slot)
			return slot;
	}
}

/* RET the key's row, which lasts until another is added; or NULL */
static inline void *cop_ptrmap_find(const cop_ptrmap_t *table, const void *key)
{
	const void **slot = table->count ? cop_ptrmap_slot(table, key) : NULL;

	return slot && *slot ? slot + 1 : NULL;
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
