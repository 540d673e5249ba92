/* errors.c - collect the errors and warnings of a file */
#include "src/common/conf/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
	int order;
	size_t serial; /* keeps the errors of one line in order */
	char *text;
} conf_error_t;

COP_PRINTF(2, 0)
static char *_vmessage(cop_origin_t origin, const char *format, va_list args)
{
	char message[1024];

	vsnprintf(message, sizeof(message), format, args);
	return cop_origin_message(origin, message);
}

static void _add(cop_reader_t *reader, cop_origin_t origin, char *text)
{
	conf_error_t *error;

	if (reader->stopped) {
		free(text);
		return;
	}
	error = cop_calloc(1, sizeof(*error));
	*error = (conf_error_t){ origin.order, reader->errors.count, text };
	cop_vec_add(&reader->errors, error);
}

extern void cop_reader_error(cop_reader_t *reader, cop_origin_t origin,
			     const char *format, ...)
{
	va_list args;

	if (reader->errors.count >= COP_CONF_MAX_ERRORS) {
		origin.order = INT32_MAX;
		cop_reader_stop(reader, origin,
				"more than %d errors; the rest are not shown",
				COP_CONF_MAX_ERRORS);
		return;
	}
	va_start(args, format);
	_add(reader, origin, _vmessage(origin, format, args));
	va_end(args);
}

extern void cop_reader_stop(cop_reader_t *reader, cop_origin_t origin,
			    const char *format, ...)
{
	va_list args;

	va_start(args, format);
	_add(reader, origin, _vmessage(origin, format, args));
	va_end(args);
	reader->stopped = true;
}

extern void cop_reader_warn(cop_reader_t *reader, cop_origin_t origin,
			    const char *format, ...)
{
	va_list args;

	if (reader->policy->warnings.count >= COP_CONF_MAX_ERRORS)
		return;
	va_start(args, format);
	cop_vec_add(&reader->policy->warnings, _vmessage(origin, format, args));
	va_end(args);
}

extern void cop_reader_repeated(cop_reader_t *reader, cop_origin_t origin,
				cop_origin_t first, const char *format, ...)
{
	char what[512];
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	/* Not FILE:LINE, which an editor would take for a second error */
	if (origin.file == first.file)
		cop_reader_error(reader, origin, "%s, on line %d", what,
				 first.line);
	else
		cop_reader_error(reader, origin, "%s, on line %d of %s", what,
				 first.line, first.file);
}

static int _compare(const void *a, const void *b)
{
	const conf_error_t *x = *(void *const *) a, *y = *(void *const *) b;

	if (x->order != y->order)
		return x->order < y->order ? -1 : 1;
	return (x->serial > y->serial) - (x->serial < y->serial);
}

extern void cop_reader_take_errors(cop_reader_t *reader, cop_vec_t *errors)
{
	cop_vec_sort(&reader->errors, _compare);
	COP_EACH (conf_error_t, error, &reader->errors)
		cop_vec_add(errors, error->text);
	cop_vec_free(&reader->errors, free);
}

extern cop_origin_t cop_origin_later(cop_origin_t a, cop_origin_t b)
{
	return b.order > a.order ? b : a;
}
