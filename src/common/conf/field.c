/* field.c - parsers that several kinds of line use */
#include "src/common/conf/reader.h"

#include <string.h>

#include "src/common/conf/value.h"

static void *_keep(cop_reader_t *reader, void *memory)
{
	if (memory)
		cop_vec_add(&reader->policy->memory, memory);
	return memory;
}

extern void *cop_reader_alloc(cop_reader_t *reader, size_t size)
{
	return _keep(reader, cop_calloc(1, size));
}

extern char *cop_reader_strdup(cop_reader_t *reader, const char *text)
{
	return _keep(reader, cop_strdup(text));
}

extern int cop_field_each(const cop_word_t *word, cop_parser_t *parse)
{
	cop_word_t item = *word;
	char *rest = word->text;

	while (rest) {
		item.text = cop_text_trim(strsep(&rest, ","));
		if (!*item.text)
			return cop_error_set(word->err,
					     "the list has an empty item");
		if (parse(&item) < 0)
			return -1;
	}
	return 0;
}

extern int cop_field_list(const cop_word_t *word, cop_parser_t *parse)
{
	cop_reader_t *reader = word->reader;
	cop_vec_t *list = word->field;
	int rc = cop_field_each(word, parse);

	_keep(reader, list->items);
	reader->items += list->count;
	if (reader->items > COP_CONF_MAX_ITEMS)
		cop_reader_stop(reader, word->origin,
				"more than %d items in lists",
				COP_CONF_MAX_ITEMS);
	return rc;
}

extern int cop_field_choice(const cop_word_t *word, const char *const *words)
{
	int choice = cop_value_choice(word->text, words, word->err);

	if (choice < 0)
		return -1;
	*(unsigned *) word->field = choice;
	return 0;
}

extern int cop_field_yes_no(const cop_word_t *word)
{
	static const char *const words[] = { "YES", "NO", NULL };
	int choice = cop_value_choice(word->text, words, word->err);

	*(bool *) word->field = choice == 0;
	return choice < 0 ? -1 : 0;
}

extern int cop_field_duration(const cop_word_t *word)
{
	return cop_value_duration(word->text, word->field, word->err);
}

extern int cop_field_duration_or_unlimited(const cop_word_t *word)
{
	if (!cop_value_is_unlimited(word->text))
		return cop_field_duration(word);
	*(int64_t *) word->field = COP_UNLIMITED;
	return 0;
}

extern int cop_field_name(const cop_word_t *word)
{
	if (cop_value_site_name(word->text, word->err) < 0)
		return -1;
	*(char **) word->field = cop_reader_strdup(word->reader, word->text);
	return 0;
}

static int _add_name(const cop_word_t *word)
{
	if (cop_value_site_name(word->text, word->err) < 0)
		return -1;
	cop_vec_add(word->field, cop_reader_strdup(word->reader, word->text));
	return 0;
}

extern int cop_field_name_list(const cop_word_t *word)
{
	return cop_field_list(word, _add_name);
}

/* A cop_names_t starts with its vector, so the field is both. */
static int _add_name_or_any(const cop_word_t *word)
{
	_Static_assert(offsetof(cop_names_t, names) == 0, "names comes first");

	if (strcmp(word->text, "*") != 0)
		return _add_name(word);
	((cop_names_t *) word->field)->any = true;
	return 0;
}

extern int cop_field_names(const cop_word_t *word)
{
	cop_vec_t *names = &((cop_names_t *) word->field)->names;
	size_t kept = 0;

	if (cop_field_list(word, _add_name_or_any) < 0)
		return -1;
	cop_vec_sort(names, cop_text_compare);
	for (size_t i = 0; i < names->count; i++)
		if (!kept ||
		    strcmp(names->items[kept - 1], names->items[i]) != 0)
			names->items[kept++] = names->items[i];
	cop_vec_truncate(names, kept);
	return 0;
}

extern int cop_field_lower_names(const cop_word_t *word)
{
	cop_text_lower(word->text);
	return cop_field_names(word);
}

extern const char *cop_field_below_root(const char *name)
{
	return strncmp(name, "root.", 5) ? name : name + 5;
}

extern cop_ref_t *cop_field_refer(const cop_word_t *word, const char *name)
{
	cop_reader_t *reader = word->reader;
	cop_ref_t *ref = cop_reader_alloc(reader, sizeof(*ref));

	ref->origin = word->origin;
	ref->key = word->key;
	ref->name = cop_reader_strdup(reader, name);
	cop_vec_add(&reader->refs, ref);
	return ref;
}

extern int cop_field_queue(const cop_word_t *word)
{
	if (strchr(word->text, ','))
		return cop_error_set(word->err,
				     "expected one queue, not a list");
	*(cop_ref_t **) word->field =
		cop_field_refer(word, cop_field_below_root(word->text));
	return 0;
}
