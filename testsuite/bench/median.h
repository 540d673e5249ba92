/* median.h - the middle one of some timings */
#ifndef COP_MEDIAN_H
#define COP_MEDIAN_H

#include <stdlib.h>

static inline int _by_value(const void *a, const void *b)
{
	double first = *(const double *) a, second = *(const double *) b;

	return (first > second) - (first < second);
}

/* Sorts the values. */
static inline double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), _by_value);
	return values[count / 2];
}

#endif
