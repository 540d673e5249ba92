/* error.h - the message that goes with a failure */
#ifndef COP_ERROR_H
#define COP_ERROR_H

#define COP_PRINTF(format_arg, first_arg)                                      \
	__attribute__((format(printf, format_arg, first_arg)))

typedef struct {
	char text[512];
} cop_error_t;

/* err may be NULL. A message that is too long is cut. RET -1 */
extern int cop_error_set(cop_error_t *err, const char *format, ...)
	COP_PRINTF(2, 3);

#endif
