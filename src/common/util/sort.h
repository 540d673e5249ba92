/* sort.h - a stable radix sort of ids by 64-bit keys, and a partial sort */
#ifndef COP_SORT_H
#define COP_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
	uint64_t key; /* store ~key to sort in falling order */
	uint32_t id;
} cop_sort_item_t;

/* Only cop_sort_init() allocates. Set count to 0 to use the list again. */
typedef struct {
	cop_sort_item_t *at;
	cop_sort_item_t *spare;
	size_t count;
} cop_sort_list_t;

/* IN capacity - the most items that the list will hold; it never grows */
extern void cop_sort_init(cop_sort_list_t *list, size_t capacity);

extern void cop_sort_fini(cop_sort_list_t *list);

static inline void cop_sort_add(cop_sort_list_t *list, uint64_t key,
				uint32_t id)
{
	list->at[list->count++] = (cop_sort_item_t){ key, id };
}

/* RET a key that sorts as the value does */
static inline uint64_t cop_sort_key_of_double(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return (value < 0) ? ~bits : (bits | (UINT64_C(1) << 63));
}

/* Sorts by rising key. Equal keys keep their order. May change list->at. */
extern void cop_sort(cop_sort_list_t *list);

/* RET the first position after this one with another key, or list->count */
extern size_t cop_sort_run_end(const cop_sort_list_t *list, size_t position);

/*
 * Puts at position the value that a sort would put there, with no larger value
 * before it and no smaller one after it.
 */
extern void cop_sort_nth(int64_t *values, size_t count, size_t position);

#endif
