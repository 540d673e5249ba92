/*
 * memory.h - allocation that aborts on failure
 *
 * Like Slurm's xmalloc(), these abort when the system has no memory left:
 * slurmctld cannot outlive that either. Sizes that come from input must be
 * bounded before they get here. Free everything with free().
 */
#ifndef COP_MEMORY_H
#define COP_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#include "src/common/util/error.h"

#define COP_NEW_MEMORY __attribute__((returns_nonnull, warn_unused_result))
#define COP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define COP_MIN(a, b) (((a) < (b)) ? (a) : (b))
#define COP_MAX(a, b) (((a) > (b)) ? (a) : (b))

/* RET zeroed memory for count items, even where count is 0 */
extern void *cop_calloc(size_t count, size_t size) COP_NEW_MEMORY;

/* RET memory resized to count items; what is added is not zeroed */
extern void *cop_realloc(void *memory, size_t count,
			 size_t size) COP_NEW_MEMORY;

extern char *cop_strdup(const char *text) COP_NEW_MEMORY;

extern char *cop_format(const char *format, ...)
	COP_PRINTF(1, 2) COP_NEW_MEMORY;
extern char *cop_vformat(const char *format, va_list args)
	COP_PRINTF(1, 0) COP_NEW_MEMORY;

#endif
