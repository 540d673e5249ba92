/* json.h - short ways to write and read the fields of json-c's objects */
#ifndef COP_JSON_H
#define COP_JSON_H

#include <stdbool.h>

#include <json.h>

#include "src/common/policy/policy.h"

/* The "format" of every answer. Added fields do not change it. */
#define COP_JSON_FORMAT 1

/* RET a new object that has only its "format" */
extern json_object *cop_json_document(void);

/* Each adds to an object under key, or with a NULL key to an array. */
extern void cop_json_number(json_object *to, const char *key, double number);
extern void cop_json_bool(json_object *to, const char *key, bool value);

/* Adds text in printable form. Adds nothing if text is NULL. */
extern void cop_json_text(json_object *to, const char *key, const char *text);

/* As cop_json_text(), and frees text. */
extern void cop_json_take(json_object *to, const char *key, char *text);

/* RET the new, empty member, borrowed */
extern json_object *cop_json_object(json_object *to, const char *key);
extern json_object *cop_json_array(json_object *to, const char *key);

/* Adds a new reference to value. The caller keeps its own. */
extern void cop_json_share(json_object *to, const char *key,
			   json_object *value);

/* {"cpu": 4}, from values by resource */
extern void cop_json_amounts(json_object *to, const char *key,
			     const cop_resources_t *names, cop_mask_t mask,
			     const double *values);

/* Adds "line": "coppice.conf:7", unless origin has no file. */
extern void cop_json_line(json_object *to, cop_origin_t origin);

/* These accept NULL, and give NULL, "", 0 or false for what is not there. */
extern json_object *cop_json_get(json_object *from, const char *key);
extern const char *cop_json_get_text(json_object *from, const char *key);
extern double cop_json_get_number(json_object *from, const char *key);
extern bool cop_json_get_bool(json_object *from, const char *key);
extern json_object *cop_json_at(json_object *array, size_t index);
extern size_t cop_json_count(json_object *array);

/* RET from.key.resource */
extern double cop_json_get_amount(json_object *from, const char *key,
				  const char *resource);

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
/* COP_JSON_EACH (item, array) { ... }, up to the end or a null */
#define COP_JSON_EACH(item, array)                                             \
	for (struct {                                                          \
		     json_object *all;                                         \
		     size_t at;                                                \
	     } item##_in = { array, 0 };                                       \
	     item##_in.all; item##_in.all = NULL)                              \
		for (json_object * item;                                       \
		     (item = cop_json_at(item##_in.all, item##_in.at++));)

/* COP_JSON_EACH_KEY (key, object) { ... } */
#define COP_JSON_EACH_KEY(key, object)                                         \
	for (const char *key = cop_json_next_key(object, NULL); key;           \
	     key = cop_json_next_key(object, key))
/* NOLINTEND(bugprone-macro-parentheses) */

/* RET the key after key, or the first if key is NULL; NULL at the end */
extern const char *cop_json_next_key(json_object *object, const char *key);

/* RET one line of JSON, borrowed from value */
extern const char *cop_json_write(json_object *value);

#endif
