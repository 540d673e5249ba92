/* keyed.h - a list of numbers to sort by key, in linear time */
#ifndef COP_KEYED_H
#define COP_KEYED_H

#include "src/common/place/fabric.h"

typedef struct {
	uint64_t key; /* store ~key to sort in falling order */
	uint32_t id;
} cop_entry_t;

/* Never grows: the caller knows the most that it will add. */
typedef struct {
	cop_entry_t *at;
	cop_entry_t *spare;
	size_t count;
} cop_keyed_t;

extern void cop_keyed_init(cop_keyed_t *list, size_t capacity);

extern void cop_keyed_fini(cop_keyed_t *list);

static inline void cop_keyed_add(cop_keyed_t *list, uint64_t key, uint32_t id)
{
	list->at[list->count++] = (cop_entry_t){ key, id };
}

/* By rising key; equal keys keep their order. May change list->at. */
extern void cop_keyed_sort(cop_keyed_t *list);

/* Makes the list hold ids, sorted by key[id]. */
extern void cop_keyed_sort_by(cop_keyed_t *list, cop_ids_t ids,
			      const uint64_t *key);

/* RET the position after the run of equal keys that holds this one */
extern size_t cop_keyed_run_end(const cop_keyed_t *list, size_t position);

#endif
