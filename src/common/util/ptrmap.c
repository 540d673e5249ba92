/* ptrmap.c - rows of one size, found by the address of what they are about */
#include "src/common/util/ptrmap.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

#define FIRST_ROOM 64
#define SLOTS_PER_ROW 8

static void _grow(cop_ptrmap_t *table, size_t row_size)
{
	cop_ptrmap_t old = *table;

	table->room = COP_MAX(2 * old.room, FIRST_ROOM);
	table->slots = cop_calloc(table->room, sizeof(*table->slots));
	table->rows = cop_realloc(NULL, table->room / SLOTS_PER_ROW, row_size);
	if (old.count)
		memcpy(table->rows, old.rows, old.count * row_size);
	for (size_t i = 0; i < old.room; i++) {
		cop_ptrmap_slot_t slot = old.slots[i];

		if (!slot.key)
			continue;
		slot.row = table->rows + ((char *) slot.row - old.rows);
		*cop_ptrmap_slot(table, slot.key) = slot;
	}
	cop_ptrmap_free(&old);
}

extern void *cop_ptrmap_add(cop_ptrmap_t *table, const void *key, size_t size)
{
	size_t row_size = COP_MAX(size, 1);
	void *row;

	if (table->count == table->room / SLOTS_PER_ROW)
		_grow(table, row_size);
	row = memset(table->rows + table->count++ * row_size, 0, row_size);
	*cop_ptrmap_slot(table, key) = (cop_ptrmap_slot_t){ key, row };
	return row;
}

extern void cop_ptrmap_clear(cop_ptrmap_t *table)
{
	if (table->count)
		memset(table->slots, 0, table->room * sizeof(*table->slots));
	table->count = 0;
}

extern void cop_ptrmap_free(cop_ptrmap_t *table)
{
	free(table->slots);
	free(table->rows);
	*table = (cop_ptrmap_t){ 0 };
}
