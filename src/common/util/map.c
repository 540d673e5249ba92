/* map.c - a chained hash table */
#include "src/common/util/map.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

struct cop_map_entry {
	cop_map_entry_t *next;
	void *value;
	uint32_t size;
	unsigned char key[];
};

/* FNV-1a, with the high half folded in since only low bits pick a bucket */
static size_t _bucket(const cop_map_t *map, const void *key, size_t size)
{
	const unsigned char *bytes = key;
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3;
	return (hash ^ (hash >> 32)) & (map->room - 1);
}

/* RET the link that points at the key's entry, or the chain's NULL end */
static cop_map_entry_t **_find(const cop_map_t *map, const void *key,
			       size_t size)
{
	cop_map_entry_t **link = &map->buckets[_bucket(map, key, size)];

	while (*link &&
	       ((*link)->size != size || memcmp((*link)->key, key, size) != 0))
		link = &(*link)->next;
	return link;
}

static void _grow(cop_map_t *map)
{
	cop_map_t old = *map;

	map->room = COP_MAX(8, 2 * old.room);
	map->buckets = cop_calloc(map->room, sizeof(cop_map_entry_t *));
	for (size_t i = 0; i < old.room; i++) {
		while (old.buckets[i]) {
			cop_map_entry_t *entry = old.buckets[i];
			size_t to = _bucket(map, entry->key, entry->size);

			old.buckets[i] = entry->next;
			entry->next = map->buckets[to];
			map->buckets[to] = entry;
		}
	}
	free(old.buckets);
}

static void _remove(cop_map_t *map, const void *key, size_t size)
{
	cop_map_entry_t **link = map->count ? _find(map, key, size) : NULL;
	cop_map_entry_t *entry = link ? *link : NULL;

	if (!entry)
		return;
	*link = entry->next;
	map->count--;
	free(entry);
}

extern void *cop_map_get(const cop_map_t *map, const void *key, size_t size)
{
	cop_map_entry_t *entry = map->count ? *_find(map, key, size) : NULL;

	return entry ? entry->value : NULL;
}

extern void cop_map_set(cop_map_t *map, const void *key, size_t size,
			const void *value)
{
	cop_map_entry_t **link;

	if (!value) {
		_remove(map, key, size);
		return;
	}
	if (map->count >= map->room)
		_grow(map);
	link = _find(map, key, size);
	if (!*link) {
		*link = cop_calloc(1, sizeof(**link) + size);
		(*link)->size = size;
		memcpy((*link)->key, key, size);
		map->count++;
	}
	(*link)->value = (void *) value;
}

extern void *cop_map_get_name(const cop_map_t *map, const char *name)
{
	return cop_map_get(map, name, strlen(name));
}

extern void cop_map_set_name(cop_map_t *map, const char *name,
			     const void *value)
{
	cop_map_set(map, name, strlen(name), value);
}

extern void cop_map_tally(cop_map_t *map, uint32_t id, int sign)
{
	size_t *count = cop_map_get(map, &id, sizeof(id));

	if (!count) {
		count = cop_calloc(1, sizeof(*count));
		cop_map_set(map, &id, sizeof(id), count);
	}
	*count += sign;
	if (!*count) {
		cop_map_set(map, &id, sizeof(id), NULL);
		free(count);
	}
}

extern void cop_map_walk(const cop_map_t *map,
			 void (*visit)(void *value, void *arg), void *arg)
{
	for (size_t i = 0; i < map->room; i++) {
		cop_map_entry_t *entry, *next;

		for (entry = map->buckets[i]; entry; entry = next) {
			next = entry->next;
			visit(entry->value, arg);
		}
	}
}

extern void cop_map_free(cop_map_t *map, void (*destroy)(void *))
{
	for (size_t i = 0; i < map->room; i++) {
		while (map->buckets[i]) {
			cop_map_entry_t *entry = map->buckets[i];

			map->buckets[i] = entry->next;
			if (destroy)
				destroy(entry->value);
			free(entry);
		}
	}
	free(map->buckets);
	*map = (cop_map_t){ 0 };
}
