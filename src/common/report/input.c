/* input.c - read and check the JSON status that "coppice plan" is given */
#include "src/common/report/input.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"

/* The memory that json-c needs for an empty object, counted in scalars */
#define OBJECT_COST 4

static int _line_at(const char *text, size_t offset)
{
	int line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n';
	return line;
}

static json_object *_parse(const char *text, size_t size, cop_error_t *err)
{
	json_tokener *tokener = json_tokener_new();
	enum json_tokener_error fault;
	json_object *document;
	size_t end;

	if (!tokener)
		abort();
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	document = json_tokener_parse_ex(tokener, text, size);
	fault = json_tokener_get_error(tokener);
	end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	if (json_object_is_type(document, json_type_object) && end == size)
		return document;
	json_object_put(document);
	if (fault == json_tokener_success)
		cop_error_set(err, "it is not one JSON object");
	else
		cop_error_set(err, "line %d: not JSON: %s",
			      _line_at(text, COP_MIN(end, size)),
			      fault == json_tokener_continue ?
				      "it ends too soon" :
				      json_tokener_error_desc(fault));
	return NULL;
}

static bool _is_name(const char *text)
{
	return *text && strlen(text) < COP_INPUT_MAX_NAME &&
	       cop_text_is_printable(text);
}

static bool _is_amount(json_object *value)
{
	double number = json_object_get_double(value);

	return (json_object_is_type(value, json_type_int) ||
		json_object_is_type(value, json_type_double)) &&
	       number >= 0 && number <= COP_INPUT_MAX_AMOUNT;
}

static int _check_amounts(json_object *holder, const char *key,
			  json_object *total, cop_error_t *err)
{
	json_object *amounts;

	if (!json_object_object_get_ex(holder, key, &amounts))
		return 0;
	if (!json_object_is_type(amounts, json_type_object))
		return cop_error_set(
			err, "\"%s\" must be an object such as {\"cpu\": 4}",
			key);
	COP_JSON_EACH_KEY (resource, amounts) {
		if (!_is_name(resource))
			return cop_error_set(
				err, "\"%s\" has a bad resource name", key);
		if (!_is_amount(cop_json_get(amounts, resource)))
			return cop_error_set(
				err,
				"%s in \"%s\" must be a number from 0 to %g",
				resource, key, COP_INPUT_MAX_AMOUNT);
		if (!cop_json_get(total, resource))
			return cop_error_set(
				err, "\"%s\" has %s, which \"total\" lacks",
				key, resource);
	}
	return 0;
}

typedef int item_check_t(json_object *item, json_object *parent,
			 cop_error_t *err);

static int _check_item(json_object *item, json_object *parent,
		       item_check_t *check, cop_map_t *seen, cop_error_t *err)
{
	const char *name = cop_json_get_text(item, "name");

	if (!_is_name(name) ||
	    strlen(name) != (size_t) json_object_get_string_len(
				    cop_json_get(item, "name")))
		return cop_error_set(err, "it needs a printable \"name\"");
	if (cop_map_get_name(seen, name))
		return cop_error_set(err, "it is listed twice");
	cop_map_set_name(seen, name, item);
	return check(item, parent, err);
}

/* Check the list under "pools" or "queues". Errors name the item at fault. */
static int _check_list(json_object *parent, const char *key,
		       item_check_t *check, cop_error_t *err)
{
	json_object *list = cop_json_get(parent, key);
	int kind = strlen(key) - 1, result = 0;
	cop_map_t seen = { 0 };
	cop_error_t inner;

	if (!json_object_is_type(list, json_type_array))
		return cop_error_set(err, "\"%s\" must be an array", key);
	for (size_t i = 0; !result && i < cop_json_count(list); i++) {
		json_object *item = cop_json_at(list, i);
		const char *name = cop_json_get_text(item, "name");

		result = _check_item(item, parent, check, &seen, &inner);
		if (result < 0 && _is_name(name))
			cop_error_set(err, "%.*s %s: %s", kind, key, name,
				      inner.text);
		else if (result < 0)
			cop_error_set(err, "%s[%zu]: %s", key, i, inner.text);
	}
	cop_map_free(&seen, NULL);
	return result;
}

static int _check_queue(json_object *queue, json_object *pool, cop_error_t *err)
{
	static const char *const keys[] = {
		"used",	  "pending", "guaranteed",	"max",
		"target", "reclaim", "recent_borrowing"
	};

	for (size_t i = 0; i < COP_COUNT(keys); i++)
		if (_check_amounts(queue, keys[i], cop_json_get(pool, "total"),
				   err) < 0)
			return -1;
	return 0;
}

static int _check_pool(json_object *pool, json_object *document,
		       cop_error_t *err)
{
	json_object *total = cop_json_get(pool, "total");

	(void) document;
	if (!total)
		return cop_error_set(err, "it has no \"total\"");
	if (_check_amounts(pool, "total", total, err) < 0 ||
	    _check_amounts(pool, "unqueued", total, err) < 0)
		return -1;
	if (!cop_json_get(pool, "queues"))
		return 0;
	return _check_list(pool, "queues", _check_queue, err);
}

static int _check_document(json_object *document, cop_error_t *err)
{
	json_object *format = cop_json_get(document, "format");
	json_object *time = cop_json_get(document, "time");

	if (format && (!_is_amount(format) ||
		       json_object_get_double(format) != COP_JSON_FORMAT))
		return cop_error_set(err,
				     "this release reads only \"format\" %d",
				     COP_JSON_FORMAT);
	if (time &&
	    (!_is_amount(time) || json_object_get_double(time) > UINT32_MAX))
		return cop_error_set(err,
				     "\"time\" must be in seconds since 1970");
	if (cop_json_count(cop_json_get(document, "pools")) >
	    COP_INPUT_MAX_POOLS)
		return cop_error_set(err, "it has more than %d pools",
				     COP_INPUT_MAX_POOLS);
	return _check_list(document, "pools", _check_pool, err);
}

extern json_object *cop_input_parse(const char *text, size_t size,
				    cop_error_t *err)
{
	const char *start = cop_lines_start(text, size).next; /* skips a BOM */
	json_object *document;
	size_t values = 0;

	/* Bound the values too: the three bytes "{}," cost json-c hundreds. */
	for (size_t i = 0; i < size; i++)
		values += text[i] == '{' || text[i] == '[' ? OBJECT_COST :
							     text[i] == ',';
	if (size > COP_INPUT_MAX_BYTES || values > COP_INPUT_MAX_VALUES) {
		cop_error_set(err,
			      "it is too large; take one pool, with status -p");
		return NULL;
	}
	document = _parse(start, size - (start - text), err);
	if (document && _check_document(document, err) < 0) {
		json_object_put(document);
		return NULL;
	}
	return document;
}
