/* vec.c - a growing array of pointers, with a NULL after the last */
#include "src/common/util/vec.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

extern void cop_vec_add(cop_vec_t *vec, const void *item)
{
	if (vec->count + 2 > vec->room) {
		vec->room = COP_MAX(4, 2 * vec->room);
		vec->items = cop_realloc(vec->items, vec->room, sizeof(void *));
	}
	vec->items[vec->count++] = (void *) item;
	vec->items[vec->count] = NULL;
}

extern void cop_vec_remove(cop_vec_t *vec, const void *item)
{
	size_t kept = 0;

	for (size_t i = 0; i < vec->count; i++)
		if (vec->items[i] != item)
			vec->items[kept++] = vec->items[i];
	cop_vec_truncate(vec, kept);
}

extern void cop_vec_truncate(cop_vec_t *vec, size_t count)
{
	if (count >= vec->count)
		return;
	vec->count = count;
	vec->items[count] = NULL;
}

extern void cop_vec_sort(cop_vec_t *vec,
			 int (*compare)(const void *, const void *))
{
	if (vec->count > 1)
		qsort(vec->items, vec->count, sizeof(void *), compare);
}

extern void cop_vec_free(cop_vec_t *vec, void (*destroy)(void *))
{
	for (size_t i = 0; destroy && i < vec->count; i++)
		destroy(vec->items[i]);
	free(vec->items);
	*vec = (cop_vec_t){ 0 };
}
