/* hosts.c - host lists, read without expanding */
#include "src/common/policy/hosts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DIGITS 9

typedef struct {
	long low, high;
	int width; /* to which numbers are padded with zeros */
} host_range_t;

/* IN at - the [ or comma before a range. RET the comma or ] after it */
static const char *_read_range(const char *at, host_range_t *range)
{
	char *end;

	range->low = range->high = strtol(at + 1, &end, 10);
	range->width = (int) (end - at - 1);
	if (*end == '-')
		range->high = strtol(end + 1, &end, 10);
	return end;
}

/* RET whether name is a number of the range, followed by a match of rest */
static bool _range_has(const host_range_t *range, const char *rest,
		       const char *name)
{
	long number = 0;

	for (int n = 1; n <= MAX_DIGITS && isdigit((unsigned char) name[n - 1]);
	     n++) {
		number = 10 * number + (name[n - 1] - '0');
		if ((n == range->width || (n > range->width && *name != '0')) &&
		    number >= range->low && number <= range->high &&
		    cop_hosts_term_has(rest, name + n))
			return true;
	}
	return false;
}

extern size_t cop_hosts_term_length(const char *term)
{
	const char *at = term;

	while (*(at += strcspn(at, ",[")) == '[')
		at = strchr(at, ']');
	return at - term;
}

extern size_t cop_hosts_term_count(const char *term)
{
	size_t count = 1;
	host_range_t range;

	while (*(term += strcspn(term, ",[")) == '[') {
		size_t numbers = 0;

		while (*term != ']') {
			term = _read_range(term, &range);
			numbers += range.high - range.low + 1;
		}
		count *= numbers;
	}
	return count;
}

extern bool cop_hosts_term_has(const char *term, const char *name)
{
	const char *rest;
	host_range_t range;

	for (; *term && *term != ',' && *term != '['; term++, name++)
		if (*term != *name)
			return false;
	if (*term != '[')
		return !*name;
	rest = strchr(term, ']') + 1;
	while (*term != ']') {
		term = _read_range(term, &range);
		if (_range_has(&range, rest, name))
			return true;
	}
	return false;
}
