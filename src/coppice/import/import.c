/* import.c - what the importers share: memory, notes, names and lines */
#include "src/coppice/import/import.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"

#define MAX_SHOWN 100 /* bytes of a value in a note */

/* In a function that ends in "format, ...": sets text to the result. */
#define FORMAT(import, text)                                                   \
	do {                                                                   \
		va_list args;                                                  \
		va_start(args, format);                                        \
		(text) = _keep(import, cop_vformat(format, args));             \
		va_end(args);                                                  \
	} while (0)

static void *_keep(cop_import_t *import, void *memory)
{
	cop_vec_add(&import->memory, memory);
	return memory;
}

extern void *cop_import_alloc(cop_import_t *import, size_t size)
{
	return _keep(import, cop_calloc(1, size));
}

extern char *cop_import_text(cop_import_t *import, const char *format, ...)
{
	char *text;

	FORMAT(import, text);
	return text;
}

extern char *cop_import_join(cop_import_t *import, const cop_vec_t *items)
{
	size_t size = 1;
	char *text, *to;

	COP_EACH (char, item, items)
		size += strlen(item) + 1;
	to = text = cop_import_alloc(import, size);
	COP_EACH (char, item, items)
		to = stpcpy(to == text ? to : stpcpy(to, ","), item);
	return text;
}

static char *_printable(cop_import_t *import, const char *text)
{
	return _keep(import, cop_printable(text));
}

extern void cop_import_error(cop_import_t *import, cop_origin_t origin,
			     const char *format, ...)
{
	const char *text;

	if (import->errors.count > COP_IMPORT_MAX_ERRORS)
		return;
	FORMAT(import, text);
	if (import->errors.count == COP_IMPORT_MAX_ERRORS)
		text = "too many errors; the rest are not shown";
	cop_vec_add(&import->errors,
		    _keep(import, cop_origin_message(origin, text)));
}

static char *_describe(cop_import_t *import, const cop_setting_t *setting,
		       const char *reason)
{
	const char *owner = setting->owner, *value = setting->value;

	return cop_import_text(
		import, "%.100s%s%.300s%s%.*s%s: %s", owner ? owner : "",
		owner ? ": " : "", setting->name, value ? " = " : "", MAX_SHOWN,
		value ? value : "",
		(value && strnlen(value, MAX_SHOWN + 1) > MAX_SHOWN) ? "..." :
								       "",
		reason);
}

extern void cop_import_bad(cop_import_t *import, cop_setting_t *setting,
			   const char *format, ...)
{
	const char *reason;

	if (setting->refused || import->errors.count > COP_IMPORT_MAX_ERRORS)
		return;
	setting->taken = setting->refused = true;
	FORMAT(import, reason);
	cop_import_error(import, setting->origin, "%s",
			 _describe(import, setting, reason));
}

/* Notes are not shown after an error, so do not store them then. */
extern void cop_import_note(cop_import_t *import, bool rough,
			    cop_setting_t *setting, const char *format, ...)
{
	const char *text;

	setting->taken = true;
	if (import->errors.count)
		return;
	FORMAT(import, text);
	text = _describe(import, setting, text);
	if (!cop_import_spend(import, setting->origin, strlen(text)))
		return;
	cop_vec_add(rough ? &import->rough : &import->dropped,
		    _printable(import, text));
	text = cop_import_text(import, "%s carried over: %s",
			       rough ? "only roughly" : "not", text);
	cop_vec_add(&import->warnings,
		    _keep(import, cop_origin_message(setting->origin, text)));
}

extern void cop_import_leftover(cop_import_t *import, cop_setting_t *setting,
				const cop_import_hint_t *hints)
{
	if (setting->taken || import->errors.count)
		return;
	while (hints->pattern &&
	       fnmatch(hints->pattern, setting->name, FNM_CASEFOLD) != 0)
		hints++;
	if (hints->reason)
		cop_import_drop(import, setting, "%s", hints->reason);
}

extern void cop_import_slurm(cop_import_t *import, const char *format, ...)
{
	const char *text;

	FORMAT(import, text);
	cop_vec_add(&import->slurm, _printable(import, text));
}

extern void cop_import_keep(cop_import_t *import, const char *format, ...)
{
	const char *text;

	FORMAT(import, text);
	cop_vec_add(&import->kept, _printable(import, text));
}

extern bool cop_import_spend(cop_import_t *import, cop_origin_t origin,
			     size_t bytes)
{
	if (import->bytes > COP_IMPORT_MAX_BYTES)
		return false;
	import->bytes += bytes;
	if (import->bytes > COP_IMPORT_MAX_BYTES)
		cop_import_error(
			import, origin,
			"the policy and its notes would be larger than %d MiB",
			COP_IMPORT_MAX_BYTES >> 20);
	return import->bytes <= COP_IMPORT_MAX_BYTES;
}

static void _add_word(cop_import_t *import, const char *word)
{
	cop_import_line_t *line = import->lines.items[import->lines.count - 1];

	cop_vec_add(&line->words, word);
	cop_import_spend(import, line->origin, strlen(word) + 1);
}

extern void cop_import_line(cop_import_t *import, cop_origin_t origin,
			    const char *format, ...)
{
	cop_import_line_t *line = cop_import_alloc(import, sizeof(*line));
	const char *word;

	FORMAT(import, word);
	line->origin = origin;
	cop_vec_add(&import->lines, line);
	_add_word(import, word);
}

extern void cop_import_word(cop_import_t *import, const char *format, ...)
{
	const char *word;

	FORMAT(import, word);
	_add_word(import, word);
}

extern void cop_import_comment(cop_import_t *import, bool heading,
			       const char *text)
{
	cop_import_line(
		import, (cop_origin_t){ 0 }, "%s# %s", heading ? "\n" : "",
		_printable(import, cop_import_text(import, "%.200s", text)));
}

extern void cop_import_name(cop_import_t *import, const char *key,
			    const char *name)
{
	const char *quote = strchr(name, ' ') ? "\"" : "";

	cop_import_word(import, "%s=%s%s%s", key, quote, name, quote);
}

extern void cop_import_names(cop_import_t *import, const char *key,
			     const cop_vec_t *names)
{
	if (names->count)
		cop_import_name(import, key, cop_import_join(import, names));
}

extern bool cop_import_can_name(cop_import_t *import, cop_setting_t *setting,
				const char *name)
{
	if (cop_value_site_name(name, NULL) == 0 && !strchr(name, '#') &&
	    name[strlen(name) - 1] != '\\')
		return true;
	cop_import_drop(import, setting,
			"\"%.64s\" cannot be a name in coppice.conf", name);
	return false;
}

extern const char *cop_import_queue_name(cop_import_t *import,
					 cop_origin_t origin,
					 const char *parent, const char *name)
{
	char *part = cop_import_text(import, "%.*s", COP_MAX_NAME - 8, name);
	cop_setting_t setting = { .origin = origin,
				  .owner = "queue",
				  .name = name };
	const char *full;

	for (char *at = part; *at; at++)
		if (!strchr(COP_LETTERS COP_DIGITS "_-", *at))
			*at = '_';
	if (*part == '-')
		*part = '_';
	full = parent ? cop_import_text(import, "%s.%s", parent, part) : part;
	while (!strcasecmp(full, "root") ||
	       cop_map_get_name(&import->names, full))
		full = cop_import_text(import, "%s_%zu", full,
				       import->names.count);
	cop_map_set_name(&import->names, full, full);
	if (strcmp(parent ? full + strlen(parent) + 1 : full, name) != 0)
		cop_import_rough(import, &setting, "renamed to %s", full);
	return full;
}

extern char *cop_import_run(cop_import_t *import,
			    const cop_importer_t *importer,
			    const cop_vec_t *files)
{
	importer->translate(import, files);
	return import->errors.count ?
		       NULL :
		       cop_import_render(import, importer->title);
}

extern void cop_import_free(cop_import_t *import)
{
	COP_EACH (cop_import_line_t, line, &import->lines)
		cop_vec_free(&line->words, NULL);
	cop_vec_free(&import->lines, NULL);
	cop_vec_free(&import->errors, NULL);
	cop_vec_free(&import->warnings, NULL);
	cop_vec_free(&import->rough, NULL);
	cop_vec_free(&import->dropped, NULL);
	cop_vec_free(&import->kept, NULL);
	cop_vec_free(&import->slurm, NULL);
	cop_map_free(&import->names, NULL);
	cop_vec_free(&import->memory, free);
}
