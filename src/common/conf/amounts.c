/* amounts.c - resources, amounts of them, and capacities */
#include "src/common/conf/reader.h"

#include <string.h>
#include <strings.h>

#include "src/common/conf/value.h"

#define MAX_AMOUNT 1000000000000
#define MAX_WEIGHT 1e9
#define MAX_RESOURCE_NAME 128
#define GRES_ALPHABET COP_LETTERS COP_DIGITS "_-.+"

typedef struct {
	bool for_limit; /* jobs and percents are allowed */
	cop_amounts_t amounts;
	double values[COP_MAX_RESOURCES];
} amount_list_t;

/* Also lowers the case of name, but for a GRES's type and a licence's name. */
static bool _is_gres_or_license(char *name)
{
	size_t untyped = strcspn(name, ":");
	bool typed = name[untyped], good;

	if (strlen(name) > MAX_RESOURCE_NAME)
		return false;
	if (!strncasecmp(name, "license/", 8)) {
		name[7] = '\0';
		cop_text_lower(name)[7] = '/';
		return cop_text_is_of(name + 8, GRES_ALPHABET "@");
	}
	if (strncasecmp(name, "gres/", 5) != 0)
		return false;
	name[untyped] = '\0';
	good = cop_text_is_of(cop_text_lower(name) + 5, GRES_ALPHABET);
	if (!typed)
		return good;
	name[untyped] = ':';
	return good && cop_text_is_of(name + untyped + 1, GRES_ALPHABET);
}

static int _unknown_resource(const char *name, cop_error_t *err)
{
	static const char *const meant[][2] = {
		{ "gpu", "gres/gpu" },	 { "cpu", "cpu" },
		{ "ncpus", "cpu" },	 { "cores", "cpu" },
		{ "mem", "mem" },	 { "memory", "mem" },
		{ "node", "node" },	 { "jobs", "jobs" },
		{ "ngpus", "gres/gpu" }, { "gres/gpu", "gres/gpu" },
	};
	cop_guess_t guess = { .word = name };

	for (size_t i = 0; i < COP_COUNT(meant); i++)
		cop_guess_try(&guess, meant[i][0]);
	for (size_t i = 0; i < COP_COUNT(meant); i++)
		if (guess.best == meant[i][0])
			return cop_error_set(
				err, "unknown resource %.64s; did you mean %s?",
				name, meant[i][1]);
	return cop_error_set(
		err,
		"unknown resource %.64s; expected cpu, mem, node, gres/NAME[:TYPE] or license/NAME",
		name);
}

/* RET the resource's index, or -1 */
static int _resource(const cop_word_t *word, char *name, bool allow_jobs)
{
	cop_resources_t *table = &word->reader->policy->resources;
	int resource = cop_resources_find(table, name);

	if (resource == COP_JOBS && !allow_jobs)
		return cop_error_set(word->err, "only a Limit counts jobs");
	if (resource >= 0)
		return resource;
	if (!_is_gres_or_license(name))
		return _unknown_resource(name, word->err);
	resource = cop_resources_add(table, name);
	if (table->count <= COP_CONF_MAX_RESOURCES)
		return resource;
	cop_reader_stop(word->reader, word->origin, "more than %d resources",
			COP_CONF_MAX_RESOURCES);
	return cop_error_set(word->err, "too many resources");
}

/* Parse one RESOURCE=AMOUNT into the amount_list_t at word->field. */
static int _add_amount(const cop_word_t *word)
{
	amount_list_t *list = word->field;
	char *amount = word->text;
	char *name = cop_text_trim(strsep(&amount, "="));
	int64_t count;
	int resource;

	if (!amount)
		return cop_error_set(
			word->err,
			"expected RESOURCE=AMOUNT, such as %s=8, not \"%.64s\"",
			list->for_limit ? "jobs" : "cpu", name);
	resource = _resource(word, name, list->for_limit);
	if (resource < 0)
		return -1;
	if (list->amounts.named & COP_BIT(resource))
		return cop_error_set(word->err, "%s is given twice", name);
	list->amounts.named |= COP_BIT(resource);
	amount = cop_text_trim(amount);
	if (strchr(amount, '%')) {
		if (!list->for_limit || resource == COP_JOBS)
			return cop_error_set(
				word->err, "expected an amount, not a percent");
		list->amounts.percent |= COP_BIT(resource);
		return cop_value_percent(amount, &list->values[resource],
					 word->err);
	}
	if (resource == COP_MEM)
		return cop_value_memory(amount, &list->values[resource],
					word->err);
	if (cop_value_integer(amount, 0, MAX_AMOUNT, &count, word->err) < 0)
		return -1;
	list->values[resource] = (double) count;
	return 0;
}

static int _read_amounts(const cop_word_t *word, bool for_limit,
			 cop_amounts_t *amounts)
{
	amount_list_t list = { .for_limit = for_limit };
	cop_word_t items = *word;
	size_t count;

	items.field = &list;
	if (cop_field_each(&items, _add_amount) < 0)
		return -1;
	count = COP_MAX_RESOURCES - __builtin_clzll(list.amounts.named);
	*amounts = list.amounts;
	amounts->values =
		cop_reader_alloc(word->reader, count * sizeof(double));
	memcpy(amounts->values, list.values, count * sizeof(double));
	return 0;
}

extern int cop_field_job_size(const cop_word_t *word)
{
	return _read_amounts(word, false, word->field);
}

extern int cop_field_limit_max(const cop_word_t *word)
{
	return _read_amounts(word, true, word->field);
}

static int _read_capacity(const cop_word_t *word, bool allow_weight,
			  cop_capacity_t *capacity)
{
	const char *unit = cop_value_number(word->text, &capacity->value);

	if (strchr(word->text, '=')) {
		capacity->kind = COP_CAPACITY_AMOUNTS;
		return _read_amounts(word, false, &capacity->amounts);
	}
	capacity->kind = COP_CAPACITY_PERCENT;
	if (unit && !*unit && capacity->value == 0)
		return 0;
	if (strchr(word->text, '%'))
		return cop_value_percent(word->text, &capacity->value,
					 word->err);
	capacity->kind = COP_CAPACITY_WEIGHT;
	if (allow_weight && unit && !strcasecmp(unit, "w") &&
	    capacity->value <= MAX_WEIGHT)
		return 0;
	return cop_error_set(word->err,
			     "expected a percent (40%%)%s or amounts (cpu=64)",
			     allow_weight ? ", a weight (3w)" : "");
}

/* Leave the field unset on failure, so that no check sees half a value. */
static int _set_capacity(const cop_word_t *word, bool allow_weight)
{
	cop_capacity_t capacity = { 0 };

	if (_read_capacity(word, allow_weight, &capacity) < 0)
		return -1;
	*(cop_capacity_t *) word->field = capacity;
	return 0;
}

extern int cop_field_capacity(const cop_word_t *word)
{
	return _set_capacity(word, true);
}

extern int cop_field_unweighted(const cop_word_t *word)
{
	return _set_capacity(word, false);
}

static int _add_resource(const cop_word_t *word)
{
	int resource = _resource(word, word->text, false);

	if (resource < 0)
		return -1;
	*(cop_mask_t *) word->field |= COP_BIT(resource);
	return 0;
}

extern int cop_field_resources(const cop_word_t *word)
{
	return cop_field_each(word, _add_resource);
}
