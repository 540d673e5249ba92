/* text.h - read, check and escape text that comes from outside */
#ifndef COP_TEXT_H
#define COP_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "src/common/util/memory.h"

#define COP_BLANKS " \t\v\f\r\n"
#define COP_DIGITS "0123456789"
#define COP_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/*
 * RET a new string that is safe on a terminal and in a log: each byte of a
 * control character, an invisible one or invalid UTF-8 is written as \xNN.
 */
extern char *cop_printable(const char *text) COP_NEW_MEMORY;

/* RET whether cop_printable() would leave the text unchanged */
extern bool cop_text_is_printable(const char *text);

/* RET whether text is not empty and has only characters of alphabet */
extern bool cop_text_is_of(const char *text, const char *alphabet);

/* Cuts blanks off both ends, in place. RET where the text now starts */
extern char *cop_text_trim(char *text);

/* Lowers the case of ASCII letters, in place. RET text */
extern char *cop_text_lower(char *text);

/* Compares two char * in an array, for qsort() and bsearch(). */
extern int cop_text_compare(const void *a, const void *b);

/*
 * Reads to the end, or to one byte more than max.
 * RET a new block of *size bytes and a NUL, or NULL with errno set: EFBIG if
 *	there is more than max
 */
extern char *cop_text_read(int fd, size_t max, size_t *size);

/* An iterator over lines that end in LF, CRLF or CR */
typedef struct {
	const char *text; /* the present line, with no NUL or line end */
	size_t length;
	int number;
	const char *next, *end;
} cop_lines_t;

/* RET an iterator placed before the first line, past any byte order mark */
extern cop_lines_t cop_lines_start(const char *text, size_t size);

/* Moves to the next line. RET false if there is none */
extern bool cop_lines_next(cop_lines_t *lines);

/* The search for what a misspelt word was meant to be */
typedef struct {
	const char *word;
	const char *best; /* NULL while nothing is near */
	int distance;
} cop_guess_t;

/* Makes candidate the best guess, if it is near the word and nearest yet. */
extern void cop_guess_try(cop_guess_t *guess, const char *candidate);

#endif
