/* resource.c - the table of resource names */
#include "src/common/policy/resource.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/common/util/memory.h"

/* RET a new string: gres/gpu for gres/gpu:a100; NULL for other kinds */
static char *_untyped_name(const char *name)
{
	const char *colon = strchr(name, ':');

	if (!colon || strncasecmp(name, "gres/", 5) != 0)
		return NULL;
	return cop_format("%.*s", (int) (colon - name), name);
}

static int _find_or_append(cop_resources_t *table, const char *name)
{
	int found = cop_resources_find(table, name);

	if (found >= 0 || table->count == COP_MAX_RESOURCES)
		return found;
	table->names[table->count] = cop_strdup(name);
	return table->count++;
}

extern void cop_resources_init(cop_resources_t *table)
{
	static const char *const fixed[] = { "jobs", "cpu", "mem", "node" };

	table->count = 0;
	for (size_t i = 0; i < COP_COUNT(fixed); i++)
		_find_or_append(table, fixed[i]);
}

extern void cop_resources_free(cop_resources_t *table)
{
	while (table->count)
		free(table->names[--table->count]);
}

extern int cop_resources_find(const cop_resources_t *table, const char *name)
{
	for (int i = 0; i < table->count; i++)
		if (!strcasecmp(table->names[i], name))
			return i;
	return -1;
}

extern int cop_resources_add(cop_resources_t *table, const char *name)
{
	char *untyped = _untyped_name(name);

	if (untyped)
		_find_or_append(table, untyped);
	free(untyped);
	return _find_or_append(table, name);
}

extern int cop_resources_untyped(const cop_resources_t *table, int resource)
{
	char *untyped = _untyped_name(table->names[resource]);
	int found = untyped ? cop_resources_find(table, untyped) : -1;

	free(untyped);
	return found;
}
