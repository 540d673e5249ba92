/* source.h - a stream of any length, read by lines or by blocks */
#ifndef COP_HISTORY_SOURCE_H
#define COP_HISTORY_SOURCE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
	FILE *stream;
	char *buffer;
	char *at, *end; /* what is read and not yet used; a NUL follows it */
	size_t line; /* how many lines have been used */
	char *error; /* why the source has ended early; the caller frees it */
} cop_source_t;

/* Reads the first block, and passes a byte order mark. */
extern void cop_source_open(cop_source_t *source, FILE *stream);

extern void cop_source_close(cop_source_t *source);

/* Reads more after what is not yet used. RET false if there is no more */
extern bool cop_source_fill(cop_source_t *source);

/*
 * Lines end in LF, CRLF or CR.
 * RET the next line without its end, which the caller may change until the next
 *	call; or NULL if there is none
 */
extern char *cop_source_line(cop_source_t *source);

#endif
