/* memory.c - allocation that aborts on failure */
#include "src/common/util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *_checked(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

extern void *cop_calloc(size_t count, size_t size)
{
	return _checked(calloc(count ? count : 1, size));
}

extern void *cop_realloc(void *memory, size_t count, size_t size)
{
	return _checked(reallocarray(memory, count ? count : 1, size));
}

extern char *cop_strdup(const char *text)
{
	return _checked(strdup(text));
}

extern char *cop_vformat(const char *format, va_list args)
{
	char *text;

	return _checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

extern char *cop_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = cop_vformat(format, args);
	va_end(args);
	return text;
}
