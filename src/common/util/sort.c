/* sort.c - a stable radix sort of ids by 64-bit keys */
#include "src/common/util/sort.h"

#include <stdbool.h>
#include <stdlib.h>

#include "src/common/util/memory.h"

#define SHORT_LIST 32 /* up to here, insertion sort is quicker */
#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

extern void cop_sort_init(cop_sort_list_t *list, size_t capacity)
{
	list->at = cop_calloc(capacity, sizeof(cop_sort_item_t));
	list->spare = cop_calloc(capacity, sizeof(cop_sort_item_t));
	list->count = 0;
}

extern void cop_sort_fini(cop_sort_list_t *list)
{
	free(list->at);
	free(list->spare);
}

static void _sort_by_insertion(cop_sort_item_t *at, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		cop_sort_item_t item = at[i];
		size_t hole = i;

		for (; hole && (at[hole - 1].key > item.key); hole--)
			at[hole] = at[hole - 1];
		at[hole] = item;
	}
}

/* RET the bits in which keys differ, or 0 if the list is in order already */
static uint64_t _bits_to_sort(const cop_sort_item_t *at, size_t count)
{
	uint64_t bits = 0;
	bool falls = false;

	for (size_t i = 1; i < count; i++) {
		bits |= at[i].key ^ at[i - 1].key;
		falls |= (at[i].key < at[i - 1].key);
	}
	return falls ? bits : 0;
}

static void _sort_by_digit(cop_sort_list_t *list, int shift)
{
	cop_sort_item_t *from = list->at, *to = list->spare;
	uint32_t start[DIGITS] = { 0 }, total = 0;
	size_t count = list->count;

	for (size_t i = 0; i < count; i++)
		start[(from[i].key >> shift) % DIGITS]++;
	for (size_t digit = 0; digit < DIGITS; digit++) {
		total += start[digit];
		start[digit] = total - start[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[start[(from[i].key >> shift) % DIGITS]++] = from[i];
	list->at = to;
	list->spare = from;
}

extern void cop_sort(cop_sort_list_t *list)
{
	uint64_t bits;

	if (list->count <= SHORT_LIST) {
		_sort_by_insertion(list->at, list->count);
		return;
	}
	bits = _bits_to_sort(list->at, list->count);
	while (bits) {
		int shift = __builtin_ctzll(bits);

		_sort_by_digit(list, shift);
		bits &= ~((uint64_t) (DIGITS - 1) << shift);
	}
}

extern size_t cop_sort_run_end(const cop_sort_list_t *list, size_t position)
{
	uint64_t key = list->at[position].key;

	while ((position < list->count) && (list->at[position].key == key))
		position++;
	return position;
}

/* Quickselect */
extern void cop_sort_nth(int64_t *values, size_t count, size_t position)
{
	int64_t low = 0, high = (int64_t) count - 1, nth = (int64_t) position;

	while (low < high) {
		int64_t pivot = values[nth], i = low, j = high;

		while (i <= j) {
			while (values[i] < pivot)
				i++;
			while (values[j] > pivot)
				j--;
			if (i <= j) {
				int64_t swapped = values[i];

				values[i++] = values[j];
				values[j--] = swapped;
			}
		}
		low = j < nth ? i : low;
		high = nth < i ? j : high;
	}
}
