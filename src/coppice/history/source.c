/* source.c - a stream of any length, read by lines or by blocks */
#include "src/coppice/history/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/coppice/history/history.h"

#define BLOCK (64 << 10)

extern void cop_source_open(cop_source_t *source, FILE *stream)
{
	*source = (cop_source_t){ .stream = stream };
	source->buffer = cop_realloc(NULL, COP_HISTORY_MAX_LINE + BLOCK + 2, 1);
	source->at = source->end = source->buffer;
	cop_source_fill(source);
	if (!strncmp(source->at, "\xef\xbb\xbf", 3))
		source->at += 3;
}

extern void cop_source_close(cop_source_t *source)
{
	free(source->buffer);
}

extern bool cop_source_fill(cop_source_t *source)
{
	size_t kept = source->end - source->at, got;

	source->at = memmove(source->buffer, source->at, kept);
	got = fread(source->at + kept, 1, BLOCK, source->stream);
	source->end = source->at + kept + got;
	*source->end = '\0';
	if (ferror(source->stream) && !source->error)
		source->error = cop_strdup(strerror(errno));
	return got && !source->error;
}

extern char *cop_source_line(cop_source_t *source)
{
	size_t length = 0;
	char *line, *stop;

	/* One byte past the line's end shows whether a CR has an LF. */
	do
		length += strcspn(source->at + length, "\r\n");
	while (source->at + length + 1 >= source->end &&
	       length <= COP_HISTORY_MAX_LINE && cop_source_fill(source));
	line = source->at;
	stop = line + length;
	if (source->error || line == source->end)
		return NULL;
	source->line++;
	if (length > COP_HISTORY_MAX_LINE)
		source->error = cop_format("line %zu is longer than %d bytes",
					   source->line, COP_HISTORY_MAX_LINE);
	else if (!*stop && stop < source->end)
		source->error = cop_format(
			"line %zu has a NUL byte: the file is compressed, damaged or in UTF-16",
			source->line);
	source->at = stop + (*stop != '\0') + !strncmp(stop, "\r\n", 2);
	*stop = '\0';
	return source->error ? NULL : line;
}
