/* tres.h - an amount of each resource */
#ifndef COP_TRES_H
#define COP_TRES_H

#include <math.h>
#include <stdbool.h>

#include "src/common/policy/resource.h"
#include "src/common/util/map.h"

/* Jobs hold whole units, so this only absorbs rounding in shares. */
#define COP_SLACK 1e-3

/* All zeros is nothing. Change it only through the functions below. */
typedef struct {
	cop_mask_t has; /* the resources that are above 0 */
	double of[COP_MAX_RESOURCES];
} cop_tres_t;

/* An amount below 0 becomes 0. */
extern void cop_tres_set(cop_tres_t *tres, int resource, double amount);

/* times may be negative. */
extern void cop_tres_add(cop_tres_t *tres, const cop_tres_t *other,
			 double times);

extern bool cop_tres_equal(const cop_tres_t *a, const cop_tres_t *b);

/*
 * Jobs come in few sizes, so equal ones share a counted copy in a table.
 * RET that copy; give it back with cop_tres_drop()
 */
extern const cop_tres_t *cop_tres_keep(cop_map_t *table,
				       const cop_tres_t *tres);

/* Accepts NULL. */
extern void cop_tres_drop(cop_map_t *table, const cop_tres_t *kept);

static inline bool cop_above(double amount, double bound)
{
	return amount > bound + COP_SLACK;
}

/* RET count, or fewer if room is too small for count times each */
static inline double cop_fewer(double count, double room, double each)
{
	if (!cop_above(count * each, room))
		return count;
	return cop_above(each, room) ? 0 : floor((room + COP_SLACK) / each);
}

#endif
