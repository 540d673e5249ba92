/* pbs_value.c - PBS's booleans, numbers, times, sizes and resources */
#include "src/coppice/import/pbs.h"

#include <string.h>
#include <strings.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

#define GPU COP_FIRST_NAMED
#define WORD_BYTES 8
#define MAX_MB 1e15

extern bool cop_pbs_flag(cop_pbs_t *pbs, cop_pbs_attr_t *attr, bool unset)
{
	static const char *const words[] = { "true", "false", "t", "f",	 "yes",
					     "no",   "y",     "n", "on", "off",
					     "1",    "0",     NULL };
	int choice;

	if (!attr)
		return unset;
	choice = cop_value_choice(attr->setting.value, words, NULL);
	if (choice < 0)
		cop_import_bad(pbs->import, &attr->setting,
			       "expected True or False");
	return choice % 2 == 0;
}

extern int64_t cop_pbs_integer(cop_pbs_t *pbs, cop_pbs_attr_t *attr,
			       int64_t unset)
{
	if (attr && cop_value_integer(attr->setting.value, INT32_MIN, INT32_MAX,
				      &unset, NULL) < 0)
		cop_import_bad(pbs->import, &attr->setting,
			       "expected a whole number");
	return unset;
}

/* [[[days:]hours:]minutes:]seconds[.fraction]; only Torque has the days. */
extern int64_t cop_pbs_seconds(cop_pbs_t *pbs, cop_pbs_attr_t *attr,
			       int64_t unset)
{
	static const double units[] = { 1, 60, 3600, 86400 };
	double fields[COP_COUNT(units)], seconds = 0;
	const char *at = attr ? attr->setting.value : NULL;
	size_t count = 0;

	if (!attr)
		return unset;
	while ((at = cop_value_number(at, &fields[count++])) && *at == ':' &&
	       count < COP_COUNT(units))
		at++;
	for (size_t i = 0; at && i < count; i++)
		seconds += fields[count - 1 - i] * units[i];
	if (at && !*at)
		return seconds > INT32_MAX - 60 ? COP_UNLIMITED :
						  (int64_t) seconds;
	cop_import_bad(pbs->import, &attr->setting,
		       "expected a time, [[hh:]mm:]ss");
	return unset;
}

extern int cop_pbs_resource(const char *name)
{
	static const struct {
		const char *name;
		int resource;
	} known[] = {
		{ "ncpus", COP_CPU },	{ "procs", COP_CPU },
		{ "procct", COP_CPU },	{ "mem", COP_MEM },
		{ "nodect", COP_NODE }, { "nodes", COP_NODE },
		{ "ngpus", GPU },	{ "gpus", GPU },
	};

	for (size_t i = 0; i < COP_COUNT(known); i++)
		if (!strcasecmp(name, known[i].name))
			return known[i].resource;
	return -1;
}

/* Bytes or words, with k, m, g, t or p before them. RET MB, or -1 */
static double _size(const char *text)
{
	static const char prefixes[] = "kKmMgGtTpP";
	double size;
	const char *unit = cop_value_number(text, &size), *prefix;

	if (!unit)
		return -1;
	prefix = *unit ? strchr(prefixes, *unit) : NULL;
	if (prefix) {
		size *= (double) (1ULL << (10 * ((prefix - prefixes) / 2 + 1)));
		unit++;
	}
	if (!strcasecmp(unit, "w"))
		size *= WORD_BYTES;
	else if (*unit && strcasecmp(unit, "b") != 0)
		return -1;
	size /= 1 << 20;
	return size > MAX_MB ? -1 : size;
}

extern double cop_pbs_amount(cop_pbs_t *pbs, cop_pbs_attr_t *attr, int resource,
			     const char *text)
{
	int64_t count;

	attr->setting.taken = true;
	if (resource == COP_MEM) {
		double mb = _size(text);

		if (mb < 0)
			cop_import_bad(pbs->import, &attr->setting,
				       "expected a size such as 4gb");
		return mb;
	}
	if (cop_value_integer(text, 0, UINT32_MAX, &count, NULL) == 0)
		return (double) count;
	if (resource == COP_NODE)
		cop_import_drop(pbs->import, &attr->setting,
				"only a number of nodes can be bounded");
	else
		cop_import_bad(pbs->import, &attr->setting,
			       "expected a whole number, 0 or more");
	return -1;
}

extern void cop_pbs_write_amounts(cop_pbs_t *pbs, const char *key,
				  const double *amounts)
{
	static const char *const names[COP_PBS_RESOURCES] = { "jobs", "cpu",
							      "mem", "node",
							      "gres/gpu" };
	cop_vec_t items = { 0 };

	for (int i = 0; i < COP_PBS_RESOURCES; i++)
		if (amounts[i] >= 0)
			cop_vec_add(
				&items,
				cop_import_text(
					pbs->import, "%s=%s", names[i],
					cop_format_amount(i, amounts[i]).text));
	cop_import_names(pbs->import, key, &items);
	cop_vec_free(&items, NULL);
}
