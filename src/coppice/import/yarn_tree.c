/* yarn_tree.c - the queues and node labels that the properties declare */
#include "src/coppice/import/yarn.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/common/conf/conf.h"
#include "src/common/conf/value.h"

#define LABEL_KEY ".accessible-node-labels."
#define WEIGHT_KEY ".user-settings."

static cop_yarn_queue_t *_add(cop_yarn_t *yarn, cop_yarn_queue_t *parent,
			      cop_origin_t origin, const char *part)
{
	cop_yarn_queue_t *queue =
		cop_import_alloc(yarn->import, sizeof(*queue));

	queue->origin = origin;
	queue->path = queue->part = part;
	cop_vec_add(&yarn->queues, queue);
	if (!parent)
		return queue;
	queue->path =
		cop_import_text(yarn->import, "%s.%s", parent->path, part);
	queue->name =
		cop_import_queue_name(yarn->import, origin, parent->name, part);
	queue->depth = parent->depth + 1;
	queue->parent = parent;
	cop_vec_add(&parent->children, queue);
	return queue;
}

static void _find_creator(cop_yarn_t *yarn, cop_yarn_queue_t *queue)
{
	cop_setting_t *managed =
		cop_yarn_key(yarn, queue, "auto-create-child-queue.enabled");
	cop_setting_t *flexible =
		cop_yarn_key(yarn, queue, "auto-queue-creation-v2.enabled");
	cop_setting_t *cause =
		cop_yarn_flag(yarn, flexible, false) ? flexible : managed;

	if (!cop_yarn_flag(yarn, cause, false))
		return;
	queue->creator = queue;
	if (queue->children.count || !queue->parent) {
		queue->creator = _add(yarn, queue, cause->origin, "auto");
		queue->creator->path = queue->path;
		queue->creator->creator = queue->creator;
		queue->creator->synthetic = true;
		cop_import_rough(
			yarn->import, cause,
			"made leaves cannot stand beside declared ones, so they go under %s",
			queue->creator->name);
	}
	queue->creator->flexible = cause == flexible;
}

static bool _may_add(cop_yarn_t *yarn, const cop_yarn_queue_t *parent,
		     cop_setting_t *list, const char *part)
{
	if (yarn->queues.count > COP_CONF_MAX_QUEUES)
		cop_import_bad(yarn->import, list, "more than %d queues",
			       COP_CONF_MAX_QUEUES);
	else if (parent->depth == COP_MAX_DEPTH)
		cop_import_bad(yarn->import, list,
			       "more than %d levels of queues", COP_MAX_DEPTH);
	else if (strpbrk(part, "." COP_BLANKS) || strlen(part) > 255)
		cop_import_bad(
			yarn->import, list,
			"expected names with commas between them, and no dot or blank");
	else
		return true;
	return false;
}

static void _add_subtree(cop_yarn_t *yarn, cop_yarn_queue_t *queue)
{
	cop_setting_t *list = cop_yarn_key(yarn, queue, "queues");
	cop_vec_t parts = { 0 };
	cop_map_t seen = { 0 };

	cop_map_set_name(&yarn->by_path, queue->path, queue);
	cop_map_set_name(&yarn->by_part, queue->part,
			 cop_map_get_name(&yarn->by_part, queue->part) ?
				 yarn->queues.items[0] :
				 queue);
	if (list)
		cop_yarn_split(yarn, list->value, &parts);
	for (size_t i = 0; list && i < parts.count; i++) {
		const char *part = parts.items[i];

		if (cop_map_get_name(&seen, part))
			continue;
		if (!_may_add(yarn, queue, list, part))
			break;
		cop_map_set_name(&seen, part, part);
		_add_subtree(yarn, _add(yarn, queue, list->origin, part));
	}
	cop_map_free(&seen, NULL);
	cop_vec_free(&parts, NULL);
	_find_creator(yarn, queue);
}

static void _add_label(cop_yarn_t *yarn, cop_map_t *seen,
		       cop_setting_t *setting, const char *label)
{
	if (!strcmp(label, "*") || cop_map_get_name(seen, label))
		return;
	cop_map_set_name(seen, label, label);
	if (cop_value_own_name(label, NULL) < 0 ||
	    !strcmp(label, COP_YARN_UNLABELLED) ||
	    !strcasecmp(label, "DEFAULT"))
		cop_import_drop(
			yarn->import, setting,
			"the label %.64s cannot be a partition's name here",
			label);
	else
		cop_vec_add(&yarn->labels, label);
}

/* A label is known from a list of accessible ones, or from its capacity. */
static void _find_labels(cop_yarn_t *yarn, cop_map_t *seen,
			 cop_yarn_property_t *property)
{
	cop_setting_t *setting = &property->setting;
	const char *key = strstr(setting->name, ".accessible-node-labels");
	cop_vec_t labels = { 0 };

	if (!key ||
	    !cop_map_get(&yarn->by_path, setting->name, key - setting->name))
		return;
	cop_yarn_expand(yarn, property);
	key += strlen(LABEL_KEY) - 1;
	if (!*key)
		cop_yarn_split(yarn, setting->value, &labels);
	else if (*key == '.')
		cop_vec_add(&labels,
			    cop_import_text(yarn->import, "%.*s",
					    (int) strcspn(key + 1, "."),
					    key + 1));
	COP_EACH (char, label, &labels)
		_add_label(yarn, seen, setting, label);
	cop_vec_free(&labels, NULL);
}

static void _find_weight(cop_yarn_t *yarn, cop_yarn_property_t *property)
{
	cop_setting_t *setting = &property->setting;
	const char *key = strstr(setting->name, WEIGHT_KEY);
	cop_yarn_queue_t *queue =
		key ? cop_map_get(&yarn->by_path, setting->name,
				  key - setting->name) :
		      NULL;

	if (!queue || strcmp(strrchr(key, '.'), ".weight") != 0)
		return;
	cop_yarn_expand(yarn, property);
	cop_vec_add(&queue->weights, setting);
}

extern void cop_yarn_build(cop_yarn_t *yarn, cop_origin_t first_line)
{
	cop_yarn_queue_t *root = _add(yarn, NULL, first_line, "root");
	cop_map_t seen = { 0 };

	_add_subtree(yarn, root);
	if (!root->children.count && !yarn->import->errors.count)
		cop_import_error(yarn->import, first_line,
				 "found no " COP_YARN_PREFIX "root.queues");
	cop_vec_add(&yarn->labels, COP_YARN_UNLABELLED);
	COP_EACH (cop_yarn_property_t, property, &yarn->properties) {
		_find_labels(yarn, &seen, property);
		_find_weight(yarn, property);
	}
	cop_map_free(&seen, NULL);
	if ((yarn->labels.count - 1) * (yarn->queues.count - 1) >
	    COP_CONF_MAX_SHARES)
		cop_import_error(yarn->import, first_line,
				 "queues times node labels is more than %d",
				 COP_CONF_MAX_SHARES);
}

extern cop_yarn_queue_t *cop_yarn_find(cop_yarn_t *yarn, const char *name)
{
	char *path = cop_format("root.%s", name);
	cop_yarn_queue_t *queue = cop_map_get_name(&yarn->by_path, name);
	cop_yarn_queue_t *named = cop_map_get_name(&yarn->by_part, name);

	if (!queue)
		queue = cop_map_get_name(&yarn->by_path, path);
	if (!queue && named && named->parent)
		queue = named;
	free(path);
	return queue;
}
