/* text.c - read, check and escape text that comes from outside */
#include "src/common/util/text.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Characters that show nothing, or that steer a terminal */
static bool _is_hidden(uint32_t code)
{
	static const uint32_t ranges[][2] = {
		{ 0, 0x1f },
		{ 0x7f, 0xa0 },
		{ 0x200b, 0x200f },
		{ 0x2028, 0x202f },
		{ 0x2060, 0x206f },
		{ 0xd800, 0xdfff },
		{ 0xfeff, 0xfeff },
		{ 0xfffe, 0xffff },
		{ 0x110000, UINT32_MAX },
	};

	for (size_t i = 0; i < COP_COUNT(ranges); i++)
		if (code >= ranges[i][0] && code <= ranges[i][1])
			return true;
	return false;
}

/*
 * mbrtowc() would depend on the locale, which a plugin must not set.
 * RET the bytes in the printable character at text, or 0 if there is none
 */
static size_t _printable_size(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *) text;
	uint32_t code = bytes[0];
	size_t size;

	if (code < 0x80)
		return _is_hidden(code) ? 0 : 1;
	if (code < 0xc0 || code >= 0xf8)
		return 0;
	size = 2 + (code >= 0xe0) + (code >= 0xf0);
	code &= 0x7fU >> size;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = (code << 6) | (bytes[i] & 0x3f);
	}
	return (code < least[size] || _is_hidden(code)) ? 0 : size;
}

extern char *cop_printable(const char *text)
{
	char *result = cop_calloc(4 * strlen(text) + 1, 1), *to = result;

	while (*text) {
		size_t size = _printable_size(text);

		if (size)
			to = mempcpy(to, text, size);
		else
			to += snprintf(to, 5, "\\x%02x", (unsigned char) *text);
		text += size ? size : 1;
	}
	return result;
}

extern bool cop_text_is_printable(const char *text)
{
	size_t size;

	while ((size = _printable_size(text)))
		text += size;
	return !*text;
}

extern bool cop_text_is_of(const char *text, const char *alphabet)
{
	return *text && !text[strspn(text, alphabet)];
}

extern char *cop_text_trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(COP_BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, COP_BLANKS);
}

static char _lower(char c)
{
	return (char) ((c >= 'A' && c <= 'Z') ? c - 'A' + 'a' : c);
}

extern char *cop_text_lower(char *text)
{
	for (char *at = text; *at; at++)
		*at = _lower(*at);
	return text;
}

extern int cop_text_compare(const void *a, const void *b)
{
	return strcmp(*(char *const *) a, *(char *const *) b);
}

extern char *cop_text_read(int fd, size_t max, size_t *size)
{
	size_t room = 0;
	char *text = NULL;

	for (*size = 0; *size <= max;) {
		ssize_t got;

		if (*size == room) {
			room = COP_MIN(2 * room + 4096, max + 1);
			text = cop_realloc(text, room + 1, 1);
		}
		got = read(fd, text + *size, room - *size);
		if (got == 0) {
			text[*size] = '\0';
			return text;
		}
		if (got > 0)
			*size += got;
		else if (errno != EINTR)
			break;
	}
	if (*size > max)
		errno = EFBIG;
	free(text);
	return NULL;
}

extern cop_lines_t cop_lines_start(const char *text, size_t size)
{
	cop_lines_t lines = { .next = text, .end = text + size };

	if (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
		lines.next += 3;
	return lines;
}

extern bool cop_lines_next(cop_lines_t *lines)
{
	const char *at = lines->next;

	if (at == lines->end)
		return false;
	lines->text = at;
	while (at < lines->end && *at != '\n' && *at != '\r')
		at++;
	lines->length = at - lines->text;
	lines->number++;
	if (at < lines->end && *at == '\r')
		at++;
	if (at < lines->end && *at == '\n')
		at++;
	lines->next = at;
	return true;
}

/*
 * RET whether that many edits turn a into b, ignoring case. An edit inserts,
 * deletes or replaces one character, or swaps two neighbours.
 */
static bool _is_within(const char *a, const char *b, int edits)
{
	for (; *a && _lower(*a) == _lower(*b); a++)
		b++;
	if (!*a && !*b)
		return true;
	if (!edits--)
		return false;
	if ((*a && _is_within(a + 1, b, edits)) ||
	    (*b && _is_within(a, b + 1, edits)))
		return true;
	if (!*a || !*b)
		return false;
	if (_lower(a[0]) == _lower(b[1]) && _lower(a[1]) == _lower(b[0]) &&
	    _is_within(a + 2, b + 2, edits))
		return true;
	return _is_within(a + 1, b + 1, edits);
}

extern void cop_guess_try(cop_guess_t *guess, const char *candidate)
{
	size_t length = strnlen(guess->word, 12);
	int most = (length > 1) + (length > 4) + (length > 11);

	if (guess->best)
		most = guess->distance - 1;
	if (most < 0 || !_is_within(guess->word, candidate, most))
		return;
	while (most && _is_within(guess->word, candidate, most - 1))
		most--;
	guess->best = candidate;
	guess->distance = most;
}
