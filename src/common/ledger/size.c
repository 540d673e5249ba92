/* size.c - an amount of each resource */
#include "src/common/ledger/size.h"

#include <stdlib.h>

#include "src/common/util/alloc.h"

typedef struct {
	cop_size_t size;
	size_t users;
} kept_t;

/* Fills key with only the amounts that size has. RET the bytes in use */
static size_t _pack(const cop_size_t *size, cop_size_t *key)
{
	size_t count = 0;

	key->has = size->has;
	COP_EACH_BIT (r, size->has)
		key->of[count++] = size->of[r];
	return offsetof(cop_size_t, of) + count * sizeof(key->of[0]);
}

extern void cop_size_set(cop_size_t *size, int resource, double amount)
{
	size->of[resource] = COP_MAX(amount, 0);
	if (amount > 0)
		size->has |= COP_BIT(resource);
	else
		size->has &= ~COP_BIT(resource);
}

extern void cop_size_add(cop_size_t *size, const cop_size_t *other,
			 double times)
{
	COP_EACH_BIT (r, other->has)
		cop_size_set(size, r, size->of[r] + other->of[r] * times);
}

extern bool cop_size_equal(const cop_size_t *a, const cop_size_t *b)
{
	if (a->has != b->has)
		return false;
	COP_EACH_BIT (r, a->has)
		if (a->of[r] != b->of[r])
			return false;
	return true;
}

extern const cop_size_t *cop_size_keep(cop_map_t *table, const cop_size_t *size)
{
	cop_size_t key;
	size_t length = _pack(size, &key);
	kept_t *kept = cop_map_get(table, &key, length);

	if (!kept) {
		kept = cop_alloc(1, sizeof(*kept));
		kept->size = *size;
		cop_map_set(table, &key, length, kept);
	}
	kept->users++;
	return &kept->size;
}

extern void cop_size_drop(cop_map_t *table, const cop_size_t *kept)
{
	kept_t *entry = (kept_t *) kept;
	cop_size_t key;

	if (!entry || --entry->users)
		return;
	cop_map_set(table, &key, _pack(kept, &key), NULL);
	free(entry);
}
