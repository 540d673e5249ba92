/* reader.c - keep a site's lines, its notes and the first fault */
#include "src/coppice/site/reader.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NOTES 100

typedef struct {
	cop_site_reader_t *reader;
	const char *known;
	const char *kind; /* NodeName, say */
} key_check_t;

extern void cop_site_fail(cop_site_reader_t *reader, cop_site_place_t place,
			  const char *format, ...)
{
	char *cause, *message;
	va_list args;

	if (reader->error)
		return;
	va_start(args, format);
	cause = cop_vformat(format, args);
	va_end(args);
	message = place.line ? cop_format("%s:%d: %s", place.file, place.line,
					  cause) :
			       cop_format("%s: %s", place.file, cause);
	reader->error = cop_printable(message);
	free(message);
	free(cause);
}

extern void cop_site_refuse(cop_site_reader_t *reader,
			    const cop_site_pair_t *pair, const char *cause)
{
	cop_site_fail(reader, pair->place, "%s=%.80s: %s", pair->key,
		      pair->value, cause);
}

extern void cop_site_note(cop_site_reader_t *reader, const char *format, ...)
{
	cop_vec_t *notes = &reader->site->notes;
	char *raw, *sentence;
	va_list args;

	va_start(args, format);
	raw = cop_vformat(format, args);
	va_end(args);
	sentence = cop_printable(raw);
	free(raw);
	COP_EACH (char, note, notes) {
		if (!strcmp(note, sentence)) {
			free(sentence);
			return;
		}
	}
	cop_vec_add(notes, sentence);
}

extern const char *cop_site_intern(cop_site_t *site, const char *text)
{
	char *copy = cop_map_get_name(&site->strings, text);

	if (!copy) {
		copy = cop_strdup(text);
		cop_map_set_name(&site->strings, text, copy);
	}
	return copy;
}

extern const char *cop_site_join(cop_site_t *site, const cop_vec_t *names,
				 const char *separator)
{
	const char *joined;
	size_t size = 1;
	char *list, *at;

	if (!names->count)
		return NULL;
	COP_EACH (char, name, names)
		size += strlen(name) + strlen(separator);
	at = list = cop_calloc(size, 1);
	COP_EACH (char, name, names)
		at = stpcpy(stpcpy(at, separator), name);
	joined = cop_site_intern(site, list + strlen(separator));
	free(list);
	return joined;
}

static cop_site_pair_t _keep_text(cop_site_t *site, cop_site_pair_t pair)
{
	pair.key = cop_site_intern(site, pair.key);
	pair.value = cop_site_intern(site, pair.value);
	return pair;
}

extern cop_site_line_t *cop_site_add_line(cop_site_reader_t *reader,
					  cop_site_pair_t head)
{
	cop_site_line_t *line = cop_calloc(1, sizeof(*line));

	line->head = _keep_text(reader->site, head);
	cop_vec_add(&reader->lines, line);
	return line;
}

static void _set_pair(void *item, void *line)
{
	char *key = cop_text_lower(cop_strdup(((cop_site_pair_t *) item)->key));

	cop_map_set_name(&((cop_site_line_t *) line)->pairs, key, item);
	free(key);
}

extern void cop_site_add_pair(cop_site_reader_t *reader, cop_site_line_t *line,
			      cop_site_pair_t pair)
{
	cop_site_pair_t *copy = cop_calloc(1, sizeof(*copy));

	*copy = _keep_text(reader->site, pair);
	cop_vec_add(&reader->pairs, copy);
	_set_pair(copy, line);
}

extern bool cop_site_is(const cop_site_line_t *line, const char *key)
{
	return !strcasecmp(line->head.key, key);
}

extern bool cop_site_apply_defaults(cop_site_line_t *line,
				    cop_site_line_t *defaults)
{
	if (strcasecmp(line->head.value, "DEFAULT") != 0) {
		line->defaults = defaults;
		return false;
	}
	cop_map_walk(&line->pairs, _set_pair, defaults);
	return true;
}

static void _set_if_missing(void *item, void *line)
{
	if (!cop_site_find(line, ((cop_site_pair_t *) item)->key))
		_set_pair(item, line);
}

extern void cop_site_keep_defaults(cop_site_line_t *line)
{
	const cop_site_line_t *defaults = line->defaults;

	line->defaults = NULL;
	if (defaults)
		cop_map_walk(&defaults->pairs, _set_if_missing, line);
}

static void _check_key(void *item, void *arg)
{
	const cop_site_pair_t *pair = item;
	const key_check_t *check = arg;

	if (!cop_site_option(check->known, pair->key) &&
	    check->reader->site->notes.count < MAX_NOTES)
		cop_site_note(check->reader,
			      "The unknown key %.40s of a %s line is ignored.",
			      pair->key, check->kind);
}

extern void cop_site_note_unknown(cop_site_reader_t *reader,
				  const cop_site_line_t *line,
				  const char *known)
{
	key_check_t check = { reader, known, line->head.key };

	cop_map_walk(&line->pairs, _check_key, &check);
}
