/* pbs_store.c - PBS's objects and their attributes, as commands leave them */
#include "src/coppice/import/pbs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_WORK 500000
#define MAX_NAME 255

static const char *const kinds[] = { "server", "queue", "node", "hook",
				     "resource" };

/* Bound the work: one command can change many attributes of many objects. */
static bool _charge(cop_pbs_t *pbs, cop_origin_t origin, size_t cost)
{
	if (pbs->work > MAX_WORK)
		return false;
	pbs->work += cost;
	if (pbs->work > MAX_WORK)
		cop_import_error(pbs->import, origin, "more than %d settings",
				 MAX_WORK);
	return pbs->work <= MAX_WORK;
}

extern void cop_pbs_init(cop_pbs_t *pbs, cop_import_t *import)
{
	*pbs = (cop_pbs_t){ .import = import };
	pbs->server = cop_import_alloc(import, sizeof(*pbs->server));
	pbs->server->label = kinds[COP_PBS_SERVER];
	cop_vec_add(&pbs->objects[COP_PBS_SERVER], pbs->server);
}

static void _free_object(void *item)
{
	cop_pbs_object_t *object = item;

	COP_EACH (cop_pbs_attr_t, attr, &object->attrs)
		cop_vec_free(&attr->items, NULL);
	cop_vec_free(&object->attrs, NULL);
	cop_map_free(&object->attr_by_name, NULL);
	cop_vec_free(&object->destinations, NULL);
	cop_vec_free(&object->nodes, NULL);
}

extern void cop_pbs_free(cop_pbs_t *pbs)
{
	for (int kind = 0; kind < COP_PBS_KINDS; kind++) {
		cop_vec_free(&pbs->objects[kind], _free_object);
		cop_map_free(&pbs->by_name[kind], NULL);
	}
	cop_vec_free(&pbs->dedicated, NULL);
}

extern cop_pbs_object_t *cop_pbs_find(const cop_pbs_t *pbs, cop_pbs_kind_t kind,
				      const char *name)
{
	cop_pbs_object_t *object = cop_map_get_name(&pbs->by_name[kind], name);

	return (object && !object->deleted) ? object : NULL;
}

extern cop_pbs_object_t *cop_pbs_object(cop_pbs_t *pbs, cop_origin_t origin,
					cop_pbs_kind_t kind, char *name)
{
	cop_pbs_object_t *object;

	if (!_charge(pbs, origin, 1))
		return NULL;
	if (kind == COP_PBS_SERVER)
		return pbs->server;
	name[strcspn(name, "@")] = '\0';
	if (!*name || strlen(name) > MAX_NAME) {
		cop_import_error(pbs->import, origin,
				 "expected the name of a %s", kinds[kind]);
		return NULL;
	}
	object = cop_pbs_find(pbs, kind, name);
	if (object)
		return object;
	object = cop_import_alloc(pbs->import, sizeof(*object));
	object->origin = origin;
	object->label =
		cop_import_text(pbs->import, "%s %s", kinds[kind], name);
	object->name = object->label + strlen(kinds[kind]) + 1;
	cop_vec_add(&pbs->objects[kind], object);
	cop_map_set_name(&pbs->by_name[kind], name, object);
	return object;
}

static cop_pbs_attr_t *_get_attr(cop_pbs_t *pbs, cop_pbs_object_t *object,
				 const char *name)
{
	char *key = cop_text_lower(cop_format("%.*s", MAX_NAME, name));
	cop_pbs_attr_t *attr = cop_map_get_name(&object->attr_by_name, key);

	if (!attr) {
		attr = cop_import_alloc(pbs->import, sizeof(*attr));
		attr->setting.owner = object->label;
		attr->setting.name =
			cop_import_text(pbs->import, "%.*s", MAX_NAME, name);
		cop_vec_add(&object->attrs, attr);
		cop_map_set_name(&object->attr_by_name, key, attr);
	}
	free(key);
	return attr;
}

/* Cuts the next item off a list, and takes its quotes off. */
static char *_next_item(char **rest, const char *marks)
{
	char *item = cop_text_trim(strsep(rest, marks));
	size_t length;

	item += strspn(item, "\"'");
	length = strlen(item);
	while (length && strchr("\"'", item[length - 1]))
		item[--length] = '\0';
	return cop_text_trim(item);
}

/* A limit is removed by its entity alone: -= [u:bob] */
static void _remove(cop_vec_t *items, const char *entry)
{
	size_t kept = 0, length = strcspn(entry, "=]");

	for (size_t i = 0; i < items->count; i++) {
		const char *item = items->items[i];

		if (strncmp(item, entry, length) != 0 ||
		    !strchr("=]", item[length]))
			items->items[kept++] = items->items[i];
	}
	cop_vec_truncate(items, kept);
}

extern void cop_pbs_change(cop_pbs_t *pbs, cop_origin_t origin,
			   cop_pbs_object_t *object, const char *name, char op,
			   const char *value)
{
	const char *marks = strcasecmp(name, "comment") ? "," : "";
	cop_pbs_attr_t *attr;
	char *rest;

	if (!_charge(pbs, origin, 1 + strlen(value) / 64))
		return;
	attr = _get_attr(pbs, object, name);
	rest = cop_import_text(pbs->import, "%s", value);
	if (op == '=' || !attr->items.count) {
		attr->setting.origin = origin;
		cop_vec_truncate(&attr->items, 0);
	}
	while (rest && _charge(pbs, origin,
			       op == '-' ? 1 + attr->items.count / 256 : 1)) {
		const char *item = _next_item(&rest, marks);

		if (op == '-')
			_remove(&attr->items, item);
		else if (*item)
			cop_vec_add(&attr->items, item);
	}
}

static void _join_values(cop_pbs_t *pbs, cop_pbs_object_t *object)
{
	size_t kept = 0;

	for (size_t i = 0; i < object->attrs.count; i++) {
		cop_pbs_attr_t *attr = object->attrs.items[i];

		attr->setting.value =
			cop_import_join(pbs->import, &attr->items);
		if (attr->items.count)
			object->attrs.items[kept++] = attr;
		else
			cop_vec_free(&attr->items, NULL);
	}
	cop_vec_truncate(&object->attrs, kept);
}

extern void cop_pbs_end_input(cop_pbs_t *pbs)
{
	for (int kind = 0; kind < COP_PBS_KINDS; kind++) {
		cop_vec_t *objects = &pbs->objects[kind];
		size_t kept = 0;

		for (size_t i = 0; i < objects->count; i++) {
			cop_pbs_object_t *object = objects->items[i];

			if (object->deleted) {
				_free_object(object);
				continue;
			}
			_join_values(pbs, object);
			objects->items[kept++] = object;
		}
		cop_vec_truncate(objects, kept);
	}
}

extern cop_pbs_attr_t *cop_pbs_peek(const cop_pbs_object_t *object,
				    const char *name)
{
	cop_pbs_attr_t *attr = cop_map_get_name(&object->attr_by_name, name);

	return (attr && attr->items.count) ? attr : NULL;
}

extern cop_pbs_attr_t *cop_pbs_take(const cop_pbs_object_t *object,
				    const char *name)
{
	cop_pbs_attr_t *attr = cop_pbs_peek(object, name);

	if (attr)
		attr->setting.taken = true;
	return attr;
}

/* An attribute that was unset stays in the map. */
extern bool cop_pbs_is_unknown(const cop_pbs_object_t *object, const char *name)
{
	return !object->complete &&
	       !cop_map_get_name(&object->attr_by_name, name);
}
