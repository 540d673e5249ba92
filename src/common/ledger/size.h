/* size.h - an amount of each resource */
#ifndef COP_SIZE_H
#define COP_SIZE_H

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
} cop_size_t;

/* An amount below 0 becomes 0. */
extern void cop_size_set(cop_size_t *size, int resource, double amount);

/* times may be negative. */
extern void cop_size_add(cop_size_t *size, const cop_size_t *other,
			 double times);

extern bool cop_size_equal(const cop_size_t *a, const cop_size_t *b);

/*
 * Jobs come in few sizes, so equal ones share a counted copy in a table.
 * RET that copy; give it back with cop_size_drop()
 */
extern const cop_size_t *cop_size_keep(cop_map_t *table,
				       const cop_size_t *size);

/* Accepts NULL. */
extern void cop_size_drop(cop_map_t *table, const cop_size_t *kept);

static inline bool cop_above(double amount, double bound)
{
	return amount > bound + COP_SLACK;
}

/* RET count, or fewer if room does not hold so many of each */
static inline double cop_fewer(double count, double room, double each)
{
	if (!cop_above(count * each, room))
		return count;
	return cop_above(each, room) ? 0 : floor((room + COP_SLACK) / each);
}

#endif
