/* tres.c - an amount of each resource */
#include "src/common/cluster/tres.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

typedef struct {
	cop_tres_t tres;
	size_t users;
} kept_t;

/* Fills key with only the amounts that tres has. RET the bytes in use */
static size_t _pack(const cop_tres_t *tres, cop_tres_t *key)
{
	size_t count = 0;

	key->has = tres->has;
	COP_EACH_BIT (r, tres->has)
		key->of[count++] = tres->of[r];
	return offsetof(cop_tres_t, of) + count * sizeof(key->of[0]);
}

extern void cop_tres_set(cop_tres_t *tres, int resource, double amount)
{
	tres->of[resource] = COP_MAX(amount, 0);
	if (amount > 0)
		tres->has |= COP_BIT(resource);
	else
		tres->has &= ~COP_BIT(resource);
}

extern void cop_tres_add(cop_tres_t *tres, const cop_tres_t *other,
			 double times)
{
	COP_EACH_BIT (r, other->has)
		cop_tres_set(tres, r, tres->of[r] + other->of[r] * times);
}

extern bool cop_tres_equal(const cop_tres_t *a, const cop_tres_t *b)
{
	if (a->has != b->has)
		return false;
	COP_EACH_BIT (r, a->has)
		if (a->of[r] != b->of[r])
			return false;
	return true;
}

extern const cop_tres_t *cop_tres_keep(cop_map_t *table, const cop_tres_t *tres)
{
	cop_tres_t key;
	size_t length = _pack(tres, &key);
	kept_t *kept = cop_map_get(table, &key, length);

	if (!kept) {
		kept = cop_calloc(1, sizeof(*kept));
		kept->tres = *tres;
		cop_map_set(table, &key, length, kept);
	}
	kept->users++;
	return &kept->tres;
}

extern void cop_tres_drop(cop_map_t *table, const cop_tres_t *kept)
{
	kept_t *entry = (kept_t *) kept;
	cop_tres_t key;

	if (!entry || --entry->users)
		return;
	cop_map_set(table, &key, _pack(kept, &key), NULL);
	free(entry);
}
