/* ptrmap.c - rows of one size, found by the address of what they are about */
#include "src/common/util/ptrmap.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

#define FIRST_ROOM 16

static void _grow(cop_ptrmap_t *table)
{
	cop_ptrmap_t old = *table;

	table->room = COP_MAX(2 * old.room, FIRST_ROOM);
	table->slots = cop_calloc(table->room, table->slot_size);
	for (size_t i = 0; i < old.room; i++) {
		const void **slot =
			(const void **) (old.slots + i * old.slot_size);

		if (*slot)
			memcpy(cop_ptrmap_slot(table, *slot), slot,
			       old.slot_size);
	}
	free(old.slots);
}

extern void *cop_ptrmap_add(cop_ptrmap_t *table, const void *key, size_t size)
{
	const void **slot;

	table->slot_size =
		(1 + (size + sizeof(key) - 1) / sizeof(key)) * sizeof(key);
	if (2 * ++table->count > table->room)
		_grow(table);
	slot = cop_ptrmap_slot(table, key);
	*slot = key;
	return slot + 1;
}

extern void cop_ptrmap_clear(cop_ptrmap_t *table)
{
	if (table->count)
		memset(table->slots, 0, table->room * table->slot_size);
	table->count = 0;
}

extern void cop_ptrmap_free(cop_ptrmap_t *table)
{
	free(table->slots);
	*table = (cop_ptrmap_t){ 0 };
}
