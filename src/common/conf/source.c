/* source.c - from files to lines: comments, continuation and Include */
#include "src/common/conf/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/conf/copy.h"

#define MAX_COPY (COP_CONF_MAX_BYTES + COP_CONF_MAX_FILES * (PATH_MAX + 64))

typedef struct {
	cop_reader_t *reader;
	cop_vec_t files; /* cop_conf_file_t, in the order of opening */
	bool restoring; /* files come from a saved copy, not from disk */
	bool takes_stream; /* the first file may be a pipe or a device */
	size_t files_read;
	size_t bytes;
	int order;
	int depth; /* how many files are being read */
	struct stat reading[COP_CONF_MAX_NESTING + 2];

	/* The line that is being joined */
	cop_line_t line;
	size_t length;
	size_t *breaks;
	size_t break_room;
} source_t;

static void _read_file(source_t *source, const cop_conf_file_t *file);

/*
 * A plain open() of a FIFO waits for a writer, and a read of a FIFO or a device
 * may never end. So only a regular file is accepted, unless takes_stream.
 * RET a descriptor, or -1 with err set
 */
static int _open_path(const char *path, bool takes_stream, struct stat *status,
		      cop_error_t *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (fd < 0)
		return cop_error_set(err, "%s", strerror(errno));
	if (fstat(fd, status) < 0 || fcntl(fd, F_SETFL, 0) < 0)
		cop_error_set(err, "%s", strerror(errno));
	else if (S_ISDIR(status->st_mode))
		cop_error_set(err, "%s", strerror(EISDIR));
	else if (!S_ISREG(status->st_mode) && !takes_stream)
		cop_error_set(err, "it is not a regular file");
	else
		return fd;
	close(fd);
	return -1;
}

static char *_read_text(source_t *source, int fd, size_t *size,
			cop_error_t *err)
{
	const struct stat *status = &source->reading[source->depth];
	char *text;

	for (int i = 0; i < source->depth; i++) {
		if (source->reading[i].st_dev == status->st_dev &&
		    source->reading[i].st_ino == status->st_ino) {
			cop_error_set(
				err,
				"it is being read already, so this Include makes a loop");
			return NULL;
		}
	}
	text = cop_text_read(fd, COP_CONF_MAX_BYTES - source->bytes, size);
	if (text && (*size || !S_ISFIFO(status->st_mode))) {
		source->bytes += *size;
		return text;
	}
	if (text)
		cop_error_set(err, "it is a pipe that nothing has written to");
	else if (errno == EFBIG)
		cop_error_set(err, "a policy's files may hold %d MiB in all",
			      COP_CONF_MAX_BYTES >> 20);
	else
		cop_error_set(err, "%s", strerror(errno));
	free(text);
	return NULL;
}

static cop_conf_file_t *_open(source_t *source, const char *path,
			      cop_error_t *err)
{
	int fd = _open_path(path, source->takes_stream && !source->depth,
			    &source->reading[source->depth], err);
	cop_conf_file_t *file;
	size_t size = 0;
	char *text;

	if (fd < 0)
		return NULL;
	text = _read_text(source, fd, &size, err);
	close(fd);
	if (!text) {
		/* Count failed reads too, to bound the total work. */
		source->bytes =
			COP_MIN(source->bytes + size, COP_CONF_MAX_BYTES);
		return NULL;
	}
	file = cop_conf_file_create(cop_strdup(path), text, size);
	cop_vec_add(&source->files, file);
	return file;
}

static cop_conf_file_t *_find_included(source_t *source, const char *path,
				       cop_error_t *err)
{
	if (!source->restoring)
		return _open(source, path, err);
	if (source->files_read < source->files.count)
		return source->files.items[source->files_read];
	cop_error_set(err, "it is not in the saved copy");
	return NULL;
}

/* RET a new string: the path of name, relative to the including file */
static char *_included_path(const char *from, const char *name)
{
	const char *slash = strrchr(from, '/');
	size_t length = strlen(name);
	int folder;

	if (length >= 2 && name[0] == '"' && name[length - 1] == '"') {
		name++;
		length -= 2;
	}
	folder = (slash && name[0] != '/') ? (int) (slash + 1 - from) : 0;
	return cop_format("%.*s%.*s", folder, from, (int) length, name);
}

static void _include(source_t *source, cop_origin_t origin, const char *name)
{
	cop_reader_t *reader = source->reader;
	char *path = _included_path(origin.file, name);
	cop_conf_file_t *file = NULL;
	cop_error_t err;

	if (!*name || *name == '=')
		cop_reader_error(reader, origin, "expected Include FILE");
	else if (source->files_read == COP_CONF_MAX_FILES)
		cop_reader_stop(reader, origin, "more than %d files",
				COP_CONF_MAX_FILES);
	else if (source->depth > COP_CONF_MAX_NESTING)
		cop_reader_stop(reader, origin,
				"Include is nested more than %d deep",
				COP_CONF_MAX_NESTING);
	else if (!(file = _find_included(source, path, &err)))
		cop_reader_error(reader, origin, "cannot include %.256s: %s",
				 path, err.text);
	free(path);
	if (file)
		_read_file(source, file);
	else
		reader->incomplete = true;
	if (!file && source->bytes == COP_CONF_MAX_BYTES)
		reader->stopped = true;
}

static void _end_line(source_t *source)
{
	cop_line_t line = source->line;
	char *start = line.text + strspn(line.text, COP_BLANKS);
	size_t word = strcspn(start, COP_BLANKS "=");

	source->line.origin.line = 0;
	source->line.break_count = source->length = 0;
	line.breaks = source->breaks;
	if (word == strlen("Include") && !strncasecmp(start, "Include", word))
		_include(source, line.origin, cop_text_trim(start + word));
	else if (*start)
		cop_line_read(source->reader, &line);
}

/* Adds a line of the file, less its comment. RET whether it is continued */
static bool _append(source_t *source, const char *text, size_t length)
{
	char *start = source->line.text + source->length, *to = start;
	bool continued;

	for (size_t i = 0; i < length && text[i] != '#'; i++) {
		if (text[i] == '\\' && i + 1 < length && text[i + 1] == '#')
			i++;
		*to++ = text[i];
	}
	while (to > start && strchr(COP_BLANKS, to[-1]))
		to--;
	continued = to > start && to[-1] == '\\';
	if (continued)
		to--;
	*to = '\0';
	source->length = to - source->line.text;
	return continued;
}

static void _take_line(source_t *source, cop_origin_t origin,
		       const cop_lines_t *lines)
{
	if (source->length + source->line.break_count + lines->length >
	    COP_CONF_MAX_LINE) {
		cop_reader_stop(source->reader, origin,
				"the line is longer than %d KiB",
				COP_CONF_MAX_LINE >> 10);
		return;
	}
	if (source->line.break_count == source->break_room) {
		source->break_room = 2 * source->break_room + 8;
		source->breaks = cop_realloc(source->breaks, source->break_room,
					     sizeof(size_t));
	}
	if (source->line.origin.line)
		source->breaks[source->line.break_count++] = source->length;
	else
		source->line.origin = origin;
	if (!_append(source, lines->text, lines->length))
		_end_line(source);
}

static void _read_file(source_t *source, const cop_conf_file_t *file)
{
	cop_reader_t *reader = source->reader;
	cop_lines_t lines = cop_lines_start(file->text, file->size);
	cop_origin_t origin = { .file = cop_strdup(file->name) };
	bool binary = false;

	cop_vec_add(&reader->policy->files, origin.file);
	source->files_read++;
	source->depth++;
	while (!reader->stopped && cop_lines_next(&lines)) {
		origin.line = lines.number;
		origin.order = ++source->order;
		if (!memchr(lines.text, '\0', lines.length)) {
			_take_line(source, origin, &lines);
		} else if (!binary) {
			cop_reader_error(
				reader, origin,
				"the line has a NUL byte; the file must be ASCII or UTF-8 text");
			binary = reader->incomplete = true;
		}
	}
	if (source->line.origin.line && !reader->stopped)
		_end_line(source);
	source->depth--;
}

/* Reads the first of the source's files, and all that it includes. */
static void _read_all(source_t *source)
{
	source->line.text = cop_calloc(COP_CONF_MAX_LINE + 1, 1);
	_read_file(source, source->files.items[0]);
	free(source->line.text);
	free(source->breaks);
}

extern void cop_source_load(cop_reader_t *reader, const char *path,
			    bool takes_stream, char **copy)
{
	source_t source = { .reader = reader, .takes_stream = takes_stream };
	cop_error_t err;

	if (!_open(&source, path, &err)) {
		cop_reader_stop(reader, (cop_origin_t){ .file = path },
				"cannot read: %s", err.text);
		return;
	}
	_read_all(&source);
	if (copy && !reader->errors.count)
		*copy = cop_copy_pack(&source.files);
	cop_vec_free(&source.files, cop_conf_file_destroy);
}

extern void cop_source_parse(cop_reader_t *reader, const char *name,
			     const char *text)
{
	source_t source = { .reader = reader, .bytes = strlen(text) };

	if (source.bytes > COP_CONF_MAX_BYTES) {
		cop_reader_stop(reader, (cop_origin_t){ .file = name },
				"a policy's files may hold %d MiB in all",
				COP_CONF_MAX_BYTES >> 20);
		return;
	}
	cop_vec_add(&source.files,
		    cop_conf_file_create(cop_strdup(name), cop_strdup(text),
					 source.bytes));
	_read_all(&source);
	cop_vec_free(&source.files, cop_conf_file_destroy);
}

extern void cop_source_restore(cop_reader_t *reader, const char *path)
{
	source_t source = { .reader = reader, .restoring = true };
	cop_origin_t origin = { .file = path };
	struct stat status;
	cop_error_t err;
	int fd = _open_path(path, false, &status, &err);
	size_t size;
	char *copy;

	if (fd < 0) {
		cop_reader_stop(reader, origin, "cannot read: %s", err.text);
		return;
	}
	if (!(copy = cop_text_read(fd, MAX_COPY, &size)))
		cop_reader_stop(reader, origin, "cannot read: %s",
				strerror(errno));
	else if (cop_copy_unpack(copy, &source.files, &err) < 0)
		cop_reader_stop(reader, origin, "%s", err.text);
	else
		_read_all(&source);
	close(fd);
	free(copy);
	cop_vec_free(&source.files, cop_conf_file_destroy);
}
