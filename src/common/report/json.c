/* json.c - short ways to write and read the fields of json-c's objects */
#include "src/common/report/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/util/text.h"

#define LARGEST 1e17
#define DECIMALS 1e6

/* Aborts when there is no memory left, as cop_calloc() does. */
static json_object *_add(json_object *to, const char *key, json_object *value)
{
	if (!value || (key ? json_object_object_add(to, key, value) :
			     json_object_array_add(to, value)) < 0)
		abort();
	return value;
}

extern json_object *cop_json_document(void)
{
	json_object *document = json_object_new_object();

	if (!document)
		abort();
	cop_json_number(document, "format", COP_JSON_FORMAT);
	return document;
}

extern void cop_json_number(json_object *to, const char *key, double number)
{
	number = fmax(fmin(number, LARGEST), -LARGEST);
	if (fabs(number - round(number)) < 1 / DECIMALS)
		_add(to, key, json_object_new_int64(llround(number)));
	else
		_add(to, key,
		     json_object_new_double_s(number,
					      cop_format_number(number).text));
}

extern void cop_json_bool(json_object *to, const char *key, bool value)
{
	_add(to, key, json_object_new_boolean(value));
}

extern void cop_json_text(json_object *to, const char *key, const char *text)
{
	char *printable;

	if (!text)
		return;
	printable = cop_printable(text);
	_add(to, key, json_object_new_string(printable));
	free(printable);
}

extern void cop_json_take(json_object *to, const char *key, char *text)
{
	cop_json_text(to, key, text);
	free(text);
}

extern json_object *cop_json_object(json_object *to, const char *key)
{
	return _add(to, key, json_object_new_object());
}

extern json_object *cop_json_array(json_object *to, const char *key)
{
	return _add(to, key, json_object_new_array());
}

extern void cop_json_share(json_object *to, const char *key, json_object *value)
{
	_add(to, key, json_object_get(value));
}

extern void cop_json_amounts(json_object *to, const char *key,
			     const cop_resources_t *names, cop_mask_t mask,
			     const double *values)
{
	json_object *amounts = cop_json_object(to, key);

	COP_EACH_BIT (r, mask) {
		char *name = cop_printable(names->names[r]);

		cop_json_number(amounts, name, values[r]);
		free(name);
	}
}

extern void cop_json_line(json_object *to, cop_origin_t origin)
{
	if (origin.file)
		cop_json_take(to, "line",
			      cop_format("%s:%d", basename(origin.file),
					 origin.line));
}

extern json_object *cop_json_get(json_object *from, const char *key)
{
	return json_object_object_get(from, key);
}

extern const char *cop_json_get_text(json_object *from, const char *key)
{
	json_object *value = cop_json_get(from, key);

	if (!json_object_is_type(value, json_type_string))
		return "";
	return json_object_get_string(value);
}

extern double cop_json_get_number(json_object *from, const char *key)
{
	return json_object_get_double(cop_json_get(from, key));
}

extern bool cop_json_get_bool(json_object *from, const char *key)
{
	return json_object_get_boolean(cop_json_get(from, key));
}

extern json_object *cop_json_at(json_object *array, size_t index)
{
	if (index >= cop_json_count(array))
		return NULL;
	return json_object_array_get_idx(array, index);
}

extern size_t cop_json_count(json_object *array)
{
	if (!json_object_is_type(array, json_type_array))
		return 0;
	return json_object_array_length(array);
}

extern double cop_json_get_amount(json_object *from, const char *key,
				  const char *resource)
{
	return cop_json_get_number(cop_json_get(from, key), resource);
}

extern const char *cop_json_next_key(json_object *object, const char *key)
{
	struct lh_table *table = json_object_get_object(object);
	const struct lh_entry *entry;

	if (!table)
		return NULL;
	entry = key ? lh_table_lookup_entry(table, key)->next : table->head;
	return entry ? lh_entry_k(entry) : NULL;
}

extern const char *cop_json_write(json_object *value)
{
	const char *text = json_object_to_json_string_ext(
		value,
		JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		abort();
	return text;
}
