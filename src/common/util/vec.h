/* vec.h - a growing array of pointers, which it does not own */
#ifndef COP_VEC_H
#define COP_VEC_H

#include <stddef.h>

/* All zeros is an empty vector. No item is NULL. */
typedef struct {
	void **items;
	size_t count;
	size_t room;
} cop_vec_t;

/*
 * COP_EACH (cop_queue_t, queue, &vec) { ... }
 * The body must not change the vector, unless it then leaves the loop.
 */
#define COP_EACH(type, item, vec) COP_EACH_IN(type, item, item##_at, vec)
/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define COP_EACH_IN(type, item, at, vec)                                       \
	for (type **at = (type **) (vec)->items, *item = at ? *at : NULL;      \
	     item; item = *++at)
/* NOLINTEND(bugprone-macro-parentheses) */

extern void cop_vec_add(cop_vec_t *vec, const void *item);

/* Keeps the order of the others. Does nothing if item is not there. */
extern void cop_vec_remove(cop_vec_t *vec, const void *item);

/* Keeps the first count items, and the memory. */
extern void cop_vec_truncate(cop_vec_t *vec, size_t count);

/* compare gets pointers to two items, as from qsort(). */
extern void cop_vec_sort(cop_vec_t *vec,
			 int (*compare)(const void *, const void *));

/* Leaves the vector empty. Calls destroy, unless NULL, on each item. */
extern void cop_vec_free(cop_vec_t *vec, void (*destroy)(void *));

#endif
