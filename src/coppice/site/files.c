/* files.c - read files in the form of slurm.conf, with their Includes */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/coppice/site/reader.h"

#define KEY_ALPHABET COP_LETTERS COP_DIGITS "_."

/* Each of these keys has the rest of its line to itself. */
#define HEADS                                                                  \
	"NodeName,NodeSet,DownNodes,PartitionName,FrontendName,SwitchName,"    \
	"BlockName"

static void _parse_text(cop_site_reader_t *reader, cop_site_file_t *file,
			int depth);

extern const char *cop_site_path(cop_site_reader_t *reader, const char *name)
{
	const char *slash = strrchr(reader->path, '/'), *kept;
	int folder =
		(slash && *name != '/') ? (int) (slash - reader->path) + 1 : 0;
	char *path = cop_format("%.*s%s", folder, reader->path, name);

	kept = cop_site_intern(reader->site, path);
	free(path);
	return kept;
}

extern char *cop_site_load(cop_site_reader_t *reader, const char *path,
			   cop_site_place_t from, size_t *size)
{
	/* A named pipe with no writer is then empty, and does not hang. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const char *cause = NULL;
	char *text = NULL;

	*size = 0;
	if (fd >= 0 && !fcntl(fd, F_SETFL, 0))
		text = cop_text_read(fd, COP_SITE_MAX_BYTES - reader->bytes,
				     size);
	if (!text)
		cause = (errno == EFBIG) ?
				"the files have over 16 MiB together" :
				strerror(errno);
	else if (memchr(text, '\0', *size))
		cause = "it has a NUL byte, so it is no text, or is in UTF-16";
	else if (++reader->files > COP_SITE_MAX_FILES)
		cause = "there are over 10000 files";
	if (fd >= 0)
		close(fd);
	if (!cause) {
		reader->bytes += *size;
		return text;
	}
	if (from.line)
		cop_site_fail(reader, from, "cannot read %s: %s", path, cause);
	else
		cop_site_fail(reader, from, "%s", cause);
	free(text);
	return NULL;
}

/*
 * Copies a line without its comment and its backslashes.
 * RET whether it ends in a backslash, and so goes on in the next
 */
static bool _copy_line(const cop_lines_t *lines, char **to)
{
	const char *at = lines->text, *end = at + lines->length;

	for (; at < end && *at != '#'; at++) {
		if (*at == '\\') {
			const char *next = at + 1 + strspn(at + 1, " \t");

			if (next == end || (*next == '#' && next > at + 1))
				return true;
			at++;
		}
		*(*to)++ = *at;
	}
	return false;
}

/*
 * Cuts Key=value or Key="some words" off *at. RET false if it has no such form
 */
static bool _cut_pair(char **at, cop_site_pair_t *pair)
{
	char *key_end = *at + strspn(*at, KEY_ALPHABET), *end;
	char *value = key_end + strspn(key_end, COP_BLANKS);

	if (key_end == *at || *value++ != '=')
		return false;
	value += strspn(value, COP_BLANKS);
	if (*value == '"' && (end = strchr(value + 1, '"')) &&
	    strchr(COP_BLANKS, end[1]))
		value++;
	else
		end = value + strcspn(value, COP_BLANKS);
	pair->key = *at;
	pair->value = value;
	*at = end + (*end != '\0');
	*key_end = *end = '\0';
	return true;
}

static void _parse_pairs(cop_site_reader_t *reader, char *text,
			 cop_site_place_t place)
{
	cop_site_line_t *line = &reader->globals;
	cop_site_pair_t pair = { .place = place };

	while (*(text += strspn(text, COP_BLANKS))) {
		if (!_cut_pair(&text, &pair)) {
			cop_site_fail(reader, place,
				      "expected Key=value, not \"%.40s\"",
				      text);
			return;
		}
		if (line == &reader->globals &&
		    cop_site_option(HEADS, pair.key))
			line = cop_site_add_line(reader, pair);
		else
			cop_site_add_pair(reader, line, pair);
	}
}

/* RET name as a new string, with the cluster's name for %c */
static char *_fill_in_cluster(cop_site_reader_t *reader, const char *name,
			      cop_site_place_t place)
{
	char *cluster =
		cop_strdup(cop_site_text(&reader->globals, "ClusterName"));
	char *result = cop_strdup(name), *mark;

	cop_text_lower(cluster);
	while (!reader->error && (mark = strstr(result, "%c"))) {
		char *longer = cop_format("%.*s%s%s", (int) (mark - result),
					  result, cluster, mark + 2);

		free(result);
		result = longer;
		if (!*cluster || strchr(cluster, '%'))
			cop_site_fail(reader, place,
				      "%%c needs a ClusterName above it");
		else if (strlen(result) >= PATH_MAX)
			cop_site_fail(reader, place, "the path is too long");
	}
	free(cluster);
	return result;
}

static void _parse_file(cop_site_reader_t *reader, const char *path,
			cop_site_place_t from, int depth)
{
	cop_site_file_t file = { .path = path };
	char *text;

	COP_EACH (cop_site_file_t, given, &reader->given) {
		if (!given->parsed &&
		    !strcmp(basename(given->path), basename(path))) {
			_parse_text(reader, given, depth);
			return;
		}
	}
	if (reader->given_only)
		cop_site_fail(reader, from, "%s is not given", path);
	if (reader->error)
		return;
	file.text = text = cop_site_load(reader, path, from, &file.size);
	if (text)
		_parse_text(reader, &file, depth);
	free(text);
}

static void _include(cop_site_reader_t *reader, const char *name,
		     cop_site_place_t place, int depth)
{
	char *filled = _fill_in_cluster(reader, name, place);
	const char *path = cop_site_path(reader, filled);
	glob_t found;

	free(filled);
	if (depth > COP_SITE_MAX_DEPTH) {
		cop_site_fail(reader, place,
			      "files include each other, or are over %d deep",
			      COP_SITE_MAX_DEPTH);
	} else if (!strchr(name, '*') || reader->given_only) {
		_parse_file(reader, path, place, depth);
	} else if (glob(path, 0, NULL, &found)) {
		cop_site_fail(reader, place, "no file matches %s", path);
	} else {
		cop_site_note(
			reader,
			"An Include with * is read here, but Slurm itself refuses it.");
		for (size_t i = 0; i < found.gl_pathc; i++)
			_parse_file(reader,
				    cop_site_intern(reader->site,
						    found.gl_pathv[i]),
				    place, depth);
		globfree(&found);
	}
}

static void _parse_line(cop_site_reader_t *reader, char *text,
			cop_site_place_t place, int depth)
{
	size_t length = strlen("Include");

	if (!strncasecmp(text, "Include", length) &&
	    strspn(text + length, COP_BLANKS))
		_include(reader, cop_text_trim(text + length), place,
			 depth + 1);
	else
		_parse_pairs(reader, text, place);
}

static void _parse_text(cop_site_reader_t *reader, cop_site_file_t *file,
			int depth)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);
	char *joined = cop_calloc(file->size + 1, 1);

	file->parsed = true;
	while (!reader->error && cop_lines_next(&lines)) {
		cop_site_place_t place = cop_site_place(file, lines.number);
		char *end = joined;

		while (_copy_line(&lines, &end) && cop_lines_next(&lines))
			continue;
		*end = '\0';
		_parse_line(reader, cop_text_trim(joined), place, depth);
	}
	free(joined);
}

extern void cop_site_parse(cop_site_reader_t *reader, const char *path)
{
	_parse_file(reader, path, (cop_site_place_t){ path, 0 }, 0);
}

extern void cop_site_parse_given(cop_site_reader_t *reader,
				 cop_site_file_t *file)
{
	if (!file->parsed)
		_parse_text(reader, file, 0);
}
