/* error.c - the message that goes with a failure */
#include "src/common/util/error.h"

#include <stdarg.h>
#include <stdio.h>

extern int cop_error_set(cop_error_t *err, const char *format, ...)
{
	va_list args;

	if (!err)
		return -1;
	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	return -1;
}
