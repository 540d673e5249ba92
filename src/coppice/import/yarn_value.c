/* yarn_value.c - look up Hadoop's properties, and read their values */
#include "src/coppice/import/yarn.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "src/common/conf/value.h"

#define MAX_SUBSTITUTIONS 20 /* in one value, as in Hadoop */

/* RET the first, innermost ${name}, and the length of name; or NULL */
static const char *_find_variable(const char *text, int *length)
{
	while ((text = strstr(text, "${"))) {
		*length = (int) strcspn(text + 2, "}$ ");
		if (*length && text[2 + *length] == '}')
			return text;
		text += 2 + *length;
	}
	return NULL;
}

/* RET whether it replaced the variable; if not, there is an error */
static bool _substitute(cop_yarn_t *yarn, cop_yarn_property_t *property,
			const char *at, int length)
{
	cop_yarn_property_t *source =
		cop_map_get(&yarn->by_name, at + 2, length);

	if (!source) {
		cop_import_bad(
			yarn->import, &property->setting,
			"no file defines ${%.*s}; add the one that does, or write out its value",
			COP_MIN(length, 100), at + 2);
		return false;
	}
	if (!cop_import_spend(yarn->import, property->setting.origin,
			      strlen(property->raw) + strlen(source->raw)))
		return false;
	source->substituted = true;
	property->raw = cop_import_text(
		yarn->import, "%.*s%s%s", (int) (at - property->raw),
		property->raw, source->raw, at + length + strlen("${}"));
	return true;
}

extern void cop_yarn_expand(cop_yarn_t *yarn, cop_yarn_property_t *property)
{
	const char *at;
	int count = 0, length;

	if (property->expanded)
		return;
	property->expanded = true;
	while ((at = _find_variable(property->raw, &length))) {
		if (++count > MAX_SUBSTITUTIONS)
			cop_import_bad(
				yarn->import, &property->setting,
				"its variables make a loop, or are more than %d",
				MAX_SUBSTITUTIONS);
		if (count > MAX_SUBSTITUTIONS ||
		    !_substitute(yarn, property, at, length))
			return;
	}
	if (count)
		property->setting.value = cop_text_trim(
			cop_import_text(yarn->import, "%s", property->raw));
}

extern cop_setting_t *cop_yarn_take(cop_yarn_t *yarn, const char *format, ...)
{
	char full[COP_YARN_MAX_NAME + 2];
	char *name = stpcpy(full, COP_YARN_PREFIX);
	cop_yarn_property_t *property;
	va_list args;

	va_start(args, format);
	vsnprintf(name, full + sizeof(full) - name, format, args);
	va_end(args);
	property = cop_map_get_name(&yarn->by_name,
				    cop_yarn_is_own(name) ? name : full);
	if (!property)
		return NULL;
	cop_yarn_expand(yarn, property);
	property->setting.taken = true;
	return &property->setting;
}

extern bool cop_yarn_is_own(const char *name)
{
	return !strncmp(name, "yarn.", strlen("yarn."));
}

extern cop_setting_t *
cop_yarn_key(cop_yarn_t *yarn, const cop_yarn_queue_t *queue, const char *key)
{
	return queue->synthetic ?
		       NULL :
		       cop_yarn_take(yarn, "%s.%s", queue->path, key);
}

extern cop_setting_t *cop_yarn_leaf_key(cop_yarn_t *yarn,
					const cop_yarn_queue_t *queue,
					const char *key)
{
	cop_setting_t *leaf, *any;

	if (queue->creator != queue)
		return NULL;
	if (!queue->flexible)
		return cop_yarn_take(yarn, "%s.leaf-queue-template.%s",
				     queue->path, key);
	leaf = cop_yarn_take(yarn, "%s.auto-queue-creation-v2.leaf-template.%s",
			     queue->path, key);
	any = cop_yarn_take(yarn, "%s.auto-queue-creation-v2.template.%s",
			    queue->path, key);
	return leaf ? leaf : any;
}

extern bool cop_yarn_flag(cop_yarn_t *yarn, cop_setting_t *setting, bool unset)
{
	if (!setting)
		return unset;
	if (strcasecmp(setting->value, "true") != 0 &&
	    strcasecmp(setting->value, "false") != 0)
		cop_import_bad(yarn->import, setting, "expected true or false");
	return !strcasecmp(setting->value, "true");
}

/* Java also reads 5. and 0.5f */
extern double cop_yarn_number(cop_yarn_t *yarn, cop_setting_t *setting,
			      double unset)
{
	const char *rest;
	double number;
	bool negative;

	if (!setting)
		return unset;
	negative = *setting->value == '-';
	rest = cop_value_number(setting->value + negative, &number);
	if (rest && (!*rest || (strchr(".fFdD", *rest) && !rest[1])))
		return negative ? -number : number;
	cop_import_bad(yarn->import, setting, "expected a number");
	return unset;
}

extern void cop_yarn_split(cop_yarn_t *yarn, const char *text, cop_vec_t *items)
{
	for (char *rest = cop_import_text(yarn->import, "%s", text); rest;) {
		const char *item = cop_text_trim(strsep(&rest, ","));

		if (*item)
			cop_vec_add(items, item);
	}
}
