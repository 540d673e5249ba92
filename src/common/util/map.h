/* map.h - a hash table whose cost does not grow as entries come and go */
#ifndef COP_MAP_H
#define COP_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct cop_map_entry cop_map_entry_t;

/* All zeros is an empty map. A map copies its keys, and does not own values. */
typedef struct {
	cop_map_entry_t **buckets;
	size_t room;
	size_t count;
} cop_map_t;

/* RET the value, or NULL. A key is its bytes: zero a struct's padding. */
extern void *cop_map_get(const cop_map_t *map, const void *key, size_t size);

/* Adds or replaces. A NULL value removes the key. */
extern void cop_map_set(cop_map_t *map, const void *key, size_t size,
			const void *value);

/* cop_map_get() and cop_map_set(), with a string as the key */
extern void *cop_map_get_name(const cop_map_t *map, const char *name);
extern void cop_map_set_name(cop_map_t *map, const char *name,
			     const void *value);

/*
 * For a map of counts by id: adds 1 or -1, and removes a count that reaches 0.
 * Each value is a size_t, which cop_map_free() must free.
 */
extern void cop_map_tally(cop_map_t *map, uint32_t id, int sign);

/* Visits in no set order. visit may remove only the entry that it is given. */
extern void cop_map_walk(const cop_map_t *map,
			 void (*visit)(void *value, void *arg), void *arg);

/* Leaves the map empty. Calls destroy, unless NULL, on each value. */
extern void cop_map_free(cop_map_t *map, void (*destroy)(void *));

#endif
