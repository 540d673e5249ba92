/* copy.c - the saved copy of a policy's files */
#include "src/common/conf/copy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"
#include "src/common/util/text.h"

#define MAGIC "coppice-conf "
#define VERSION 1
#define FRAME_BYTES 64 /* room for any header or trailer line */

extern cop_conf_file_t *cop_conf_file_create(char *name, char *text,
					     size_t size)
{
	cop_conf_file_t *file = cop_calloc(1, sizeof(*file));

	file->name = name;
	file->text = text;
	file->size = size;
	return file;
}

extern void cop_conf_file_destroy(void *file)
{
	free(((cop_conf_file_t *) file)->name);
	free(((cop_conf_file_t *) file)->text);
	free(file);
}

extern char *cop_copy_pack(const cop_vec_t *files)
{
	size_t room = FRAME_BYTES, length;
	char *copy;

	COP_EACH (cop_conf_file_t, file, files)
		room += FRAME_BYTES + strlen(file->name) + file->size;
	copy = cop_calloc(room, 1);
	length = snprintf(copy, room, MAGIC "%d\n", VERSION);
	COP_EACH (cop_conf_file_t, file, files)
		length += snprintf(copy + length, room - length,
				   "file %zu %zu\n%s\n%s\n", strlen(file->name),
				   file->size, file->name, file->text);
	snprintf(copy + length, room - length, "end\n");
	return copy;
}

static bool _take_word(const char **at, const char *word)
{
	if (strncmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

static bool _take_number(const char **at, const char *after, size_t *number)
{
	size_t digits = strspn(*at, COP_DIGITS);

	if (!digits || digits > 9)
		return false;
	*number = strtoul(*at, NULL, 10);
	*at += digits;
	return _take_word(at, after);
}

/* RET a new string, or NULL if there are not size bytes and a line feed */
static char *_take_bytes(const char **at, size_t size)
{
	const char *start = *at;

	if (strnlen(start, size) < size || start[size] != '\n')
		return NULL;
	*at += size + 1;
	return cop_format("%.*s", (int) size, start);
}

static bool _take_file(const char **at, cop_vec_t *files)
{
	size_t name_size, size;
	char *name, *text;

	if (!_take_word(at, "file ") || !_take_number(at, " ", &name_size) ||
	    !_take_number(at, "\n", &size))
		return false;
	name = _take_bytes(at, name_size);
	text = name ? _take_bytes(at, size) : NULL;
	if (!text) {
		free(name);
		return false;
	}
	cop_vec_add(files, cop_conf_file_create(name, text, size));
	return true;
}

extern int cop_copy_unpack(const char *copy, cop_vec_t *files, cop_error_t *err)
{
	size_t version;

	if (!_take_word(&copy, MAGIC) || !_take_number(&copy, "\n", &version))
		return cop_error_set(
			err, "this is not a saved copy of coppice.conf");
	if (version != VERSION)
		return cop_error_set(
			err,
			"the saved copy has version %zu, and this release reads version %d",
			version, VERSION);
	do {
		if (files->count == COP_CONF_MAX_FILES ||
		    !_take_file(&copy, files))
			return cop_error_set(
				err, "the saved copy is damaged or cut short");
	} while (strcmp(copy, "end\n") != 0);
	return 0;
}
