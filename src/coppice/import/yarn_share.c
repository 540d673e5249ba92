/* yarn_share.c - capacities in each partition, and the user limits they give */
#include "src/coppice/import/yarn.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

/* YARN lets siblings' percents miss 100 by this much, as thirds do. */
#define ROUNDING 0.001

static const struct {
	const char *name;
	int format; /* for cop_format_amount() */
	const char *spellings[4];
} resources[COP_YARN_RESOURCES] = {
	{ "cpu", COP_CPU, { "vcores" } },
	{ "mem", COP_MEM, { "memory", "memory-mb" } },
	{ "gres/gpu", COP_CPU, { "yarn.io/gpu", "gpu", "gpus" } },
};

static const char *const keys[COP_CAPACITY_KEYS] = { "Capacity", "MaxCapacity",
						     "LeafCapacity",
						     "LeafMaxCapacity" };

/* RET the size of the unit in MB, or -1 */
static double _megabytes(const char *unit)
{
	static const char *const units[] = { "",  "Ki", "Mi", "Gi", "Ti",
					     "k", "M",	"G",  "T",  NULL };
	const double mib = 1 << 20;
	const double sizes[] = { 1,	    1.0 / 1024, 1,
				 1024,	    mib,	1e3 / mib,
				 1e6 / mib, 1e9 / mib,	1e12 / mib };
	int found = cop_value_choice(unit, units, NULL);

	return found < 0 ? -1 : sizes[found];
}

/* Reads one memory=10Gi. Of several percents or weights, the first counts. */
static void _read_entry(cop_yarn_t *yarn, char *entry,
			cop_yarn_capacity_t *capacity, bool *mixed)
{
	const char *name = cop_text_trim(strsep(&entry, "="));
	double number = 0;
	const char *unit =
		entry ? cop_value_number(cop_text_trim(entry), &number) : NULL;
	unsigned kind = COP_CAPACITY_AMOUNTS;

	if (unit && (!strcmp(unit, "%") || !strcmp(unit, "w"))) {
		kind = *unit == '%' ? COP_CAPACITY_PERCENT :
				      COP_CAPACITY_WEIGHT;
		number /= *unit == '%' ? 100 : 1;
	} else if (!unit || _megabytes(unit) < 0) {
		cop_import_bad(
			yarn->import, capacity->setting,
			"expected amounts such as [memory=10240,vcores=12]");
		return;
	}
	if (capacity->kind == COP_CAPACITY_UNSET) {
		capacity->kind = kind;
		capacity->value = number;
	}
	*mixed = *mixed || kind != capacity->kind ||
		 (kind != COP_CAPACITY_AMOUNTS && number != capacity->value);
	if (kind != COP_CAPACITY_AMOUNTS)
		return;
	for (int i = 0; i < COP_YARN_RESOURCES; i++) {
		if (cop_value_choice(name, resources[i].spellings, NULL) < 0)
			continue;
		capacity->amounts[i] = number * _megabytes(unit);
		return;
	}
	cop_import_drop(yarn->import, capacity->setting,
			"%.64s has no counterpart", name);
}

static void _read_vector(cop_yarn_t *yarn, const char *text,
			 cop_yarn_capacity_t *capacity)
{
	cop_vec_t entries = { 0 };
	bool mixed = false;

	cop_yarn_split(yarn,
		       cop_import_text(yarn->import, "%.*s",
				       (int) strlen(text) - 2, text + 1),
		       &entries);
	COP_EACH (char, entry, &entries)
		_read_entry(yarn, entry, capacity, &mixed);
	cop_vec_free(&entries, NULL);
	if (mixed)
		cop_import_rough(
			yarn->import, capacity->setting,
			"a capacity has one form for all resources, so the first entry decides");
}

static cop_yarn_capacity_t _read(cop_yarn_t *yarn, cop_setting_t *setting,
				 cop_capacity_key_t key)
{
	cop_yarn_capacity_t capacity = { .setting = setting };
	const char *text = setting ? setting->value : "";
	const char *unit = cop_value_number(text, &capacity.value);

	if (*text == '[' && text[strlen(text) - 1] == ']') {
		_read_vector(yarn, text, &capacity);
	} else if (unit && !strcmp(unit, "w")) {
		capacity.kind = COP_CAPACITY_WEIGHT;
	} else if (unit && !strcmp(unit, "%")) {
		capacity.kind = COP_CAPACITY_PERCENT;
		capacity.value /= 100;
	} else if (*text) {
		double percent = cop_yarn_number(yarn, setting, 0);

		capacity.kind = percent == -1 ? COP_CAPACITY_UNSET :
						COP_CAPACITY_PERCENT;
		capacity.value = percent / 100;
	}
	if (capacity.kind == COP_CAPACITY_PERCENT &&
	    (capacity.value < 0 || capacity.value > 1))
		cop_import_bad(yarn->import, setting, "expected 0 to 100");
	if (capacity.kind == COP_CAPACITY_WEIGHT && key != COP_CAPACITY) {
		cop_import_drop(
			yarn->import, setting,
			"only a declared queue's guarantee can be a weight");
		capacity.kind = COP_CAPACITY_UNSET;
	}
	return capacity;
}

/* A queue with no list of labels has its parent's. Root has every label. */
static bool _is_barred(cop_yarn_t *yarn, const cop_yarn_queue_t *queue,
		       size_t label)
{
	const cop_setting_t *list =
		cop_yarn_key(yarn, queue, "accessible-node-labels");
	const char *name = yarn->labels.items[label];

	if (!label || !queue->parent)
		return false;
	if (!list)
		return queue->parent->shares[label].barred;
	for (const char *at = list->value; *at;) {
		size_t length = strcspn(at, "," COP_BLANKS);

		if (*at == '*' ||
		    (length == strlen(name) && !strncmp(at, name, length)))
			return false;
		at += length + (at[length] != '\0');
	}
	return true;
}

static void _read_share(cop_yarn_t *yarn, const cop_yarn_queue_t *queue,
			size_t label)
{
	cop_yarn_share_t *share = &queue->shares[label];

	for (int key = 0; key < COP_CAPACITY_KEYS; key++) {
		bool most =
			key == COP_MAX_CAPACITY || key == COP_LEAF_MAX_CAPACITY;
		char name[160];

		snprintf(name, sizeof(name), "%s%s%s%scapacity",
			 label ? "accessible-node-labels." : "",
			 label ? (char *) yarn->labels.items[label] : "",
			 label ? "." : "", most ? "maximum-" : "");
		share->given[key] =
			_read(yarn,
			      key < COP_LEAF_CAPACITY ?
				      cop_yarn_key(yarn, queue, name) :
				      cop_yarn_leaf_key(yarn, queue, name),
			      key);
	}
	share->barred = _is_barred(yarn, queue, label);
	if (queue->synthetic && !label)
		share->given[COP_CAPACITY] =
			(cop_yarn_capacity_t){ .kind = COP_CAPACITY_WEIGHT,
					       .value = 1 };
	if (share->barred) {
		if (share->given[COP_CAPACITY].setting)
			cop_import_drop(
				yarn->import,
				share->given[COP_CAPACITY].setting,
				"the label is not among the queue's accessible ones");
		memset(share->given, 0, sizeof(share->given));
		share->given[COP_MAX_CAPACITY].kind = COP_CAPACITY_PERCENT;
	}
}

static cop_yarn_capacity_t _times(cop_yarn_capacity_t capacity, double factor)
{
	capacity.value *= factor;
	for (int i = 0; i < COP_YARN_RESOURCES; i++)
		capacity.amounts[i] *= factor;
	return capacity;
}

/* RET given, which is a percent or amounts, in the terms of parent */
static cop_yarn_capacity_t _absolute(cop_yarn_capacity_t given,
				     cop_yarn_capacity_t parent)
{
	if (given.kind == COP_CAPACITY_AMOUNTS)
		return given;
	return _times(parent,
		      given.kind == COP_CAPACITY_PERCENT ? given.value : 0);
}

/*
 * YARN serves the children that have amounts first. Percents and weights divide
 * the remainder.
 * OUT overstated - set if the remainder depends on the size of the cluster
 * RET the remainder of the parent's guarantee, or all of it if overstated
 */
static cop_yarn_capacity_t _left_by_amounts(const cop_yarn_queue_t *parent,
					    size_t label, bool *overstated)
{
	cop_yarn_capacity_t left = parent->shares[label].guarantee;

	*overstated = parent->shares[label].overstated;
	COP_EACH (cop_yarn_queue_t, child, &parent->children) {
		const cop_yarn_capacity_t *given =
			&child->shares[label].given[COP_CAPACITY];

		if (given->kind != COP_CAPACITY_AMOUNTS)
			continue;
		for (int i = 0; i < COP_YARN_RESOURCES; i++) {
			if (left.kind == COP_CAPACITY_AMOUNTS)
				left.amounts[i] -= COP_MIN(given->amounts[i],
							   left.amounts[i]);
			else if (given->amounts[i] > 0)
				*overstated = true;
		}
	}
	return left;
}

static void _share_out(cop_yarn_t *yarn, const cop_yarn_queue_t *parent,
		       size_t label)
{
	const cop_yarn_share_t *above = &parent->shares[label];
	double sums[COP_CAPACITY_AMOUNTS + 1] = { 0 }, percents;
	bool overstated;
	cop_yarn_capacity_t left = _left_by_amounts(parent, label, &overstated);

	COP_EACH (cop_yarn_queue_t, child, &parent->children)
		sums[child->shares[label].given[COP_CAPACITY].kind] +=
			child->shares[label].given[COP_CAPACITY].value;
	percents = sums[COP_CAPACITY_PERCENT];
	COP_EACH (cop_yarn_queue_t, child, &parent->children) {
		cop_yarn_share_t *share = &child->shares[label];
		cop_yarn_capacity_t *low = &share->given[COP_CAPACITY];
		const cop_yarn_capacity_t *high =
			&share->given[COP_MAX_CAPACITY];

		if (low->kind == COP_CAPACITY_PERCENT && percents > 1 + 1e-9 &&
		    percents <= 1 + ROUNDING) {
			low->value /= percents;
			cop_import_rough(
				yarn->import, low->setting,
				"scaled down with its siblings, to add up to 100");
		}
		share->guarantee = _absolute(*low, left);
		share->overstated =
			overstated && low->kind != COP_CAPACITY_AMOUNTS;
		if (low->kind == COP_CAPACITY_WEIGHT && low->value > 0)
			share->guarantee =
				_times(left, (1 - percents) * low->value /
						     sums[COP_CAPACITY_WEIGHT]);
		share->ceiling =
			above->ceiling *
			(high->kind == COP_CAPACITY_PERCENT ? high->value : 1);
	}
}

extern void cop_yarn_read_shares(cop_yarn_t *yarn)
{
	const cop_yarn_queue_t *root = yarn->queues.items[0];

	COP_EACH (cop_yarn_queue_t, queue, &yarn->queues)
		queue->shares = cop_import_alloc(
			yarn->import,
			yarn->labels.count * sizeof(cop_yarn_share_t));
	for (size_t label = 0; label < yarn->labels.count; label++) {
		COP_EACH (cop_yarn_queue_t, queue, &yarn->queues)
			_read_share(yarn, queue, label);
		root->shares[label].guarantee =
			(cop_yarn_capacity_t){ .kind = COP_CAPACITY_PERCENT,
					       .value = 1 };
		root->shares[label].ceiling = 1;
		COP_EACH (cop_yarn_queue_t, queue, &yarn->queues)
			_share_out(yarn, queue, label);
	}
}

/* RET the amounts above 0, rounded down; or "" */
static const char *_amounts_text(cop_yarn_t *yarn, const double *amounts)
{
	const char *text = "";

	for (int i = 0; i < COP_YARN_RESOURCES; i++)
		if (amounts[i] >= 1)
			text = cop_import_text(
				yarn->import, "%s%s%s=%s", text,
				*text ? "," : "", resources[i].name,
				cop_format_amount(resources[i].format,
						  (double) (int64_t) COP_MIN(
							  amounts[i], 1e16))
					.text);
	return text;
}

/* RET the value of a capacity key, with the default written out */
static const char *_text(cop_yarn_t *yarn, const cop_yarn_share_t *share,
			 int key)
{
	const cop_yarn_capacity_t *capacity = &share->given[key];
	const char *amounts = _amounts_text(yarn, capacity->amounts);

	if (capacity->kind == COP_CAPACITY_PERCENT)
		return cop_import_text(
			yarn->import, "%s",
			cop_format_percent(capacity->value).text);
	if (capacity->kind == COP_CAPACITY_WEIGHT)
		return cop_import_text(yarn->import, "%sw",
				       cop_format_number(capacity->value).text);
	if (*amounts)
		return amounts;
	return (key == COP_CAPACITY || key == COP_LEAF_CAPACITY) ? "0%" :
								   "100%";
}

extern void cop_yarn_write_capacities(cop_yarn_t *yarn,
				      const cop_yarn_queue_t *queue)
{
	for (int key = 0; key < COP_CAPACITY_KEYS; key++)
		if (queue->shares->given[key].kind != COP_CAPACITY_UNSET)
			cop_import_name(yarn->import, keys[key],
					_text(yarn, queue->shares, key));
}

/*
 * In YARN, a key that a label leaves unset has its default. A Share line would
 * inherit the queue's value instead, so write each key that differs.
 */
static void _write_share(cop_yarn_t *yarn, const cop_yarn_queue_t *queue,
			 size_t label)
{
	const cop_yarn_share_t *share = &queue->shares[label];
	bool started = false;

	for (int key = 0; key < COP_CAPACITY_KEYS; key++) {
		const cop_setting_t *setting = share->given[key].setting;
		const char *text = _text(yarn, share, key);

		if (!setting && !strcmp(text, _text(yarn, queue->shares, key)))
			continue;
		if (!started) {
			cop_import_line(yarn->import,
					setting ? setting->origin :
						  queue->origin,
					"Share=%s", queue->name);
			cop_import_name(yarn->import, "Partition",
					yarn->labels.items[label]);
		}
		started = true;
		cop_import_name(yarn->import, keys[key], text);
	}
}

extern void cop_yarn_write_shares(cop_yarn_t *yarn,
				  const cop_yarn_queue_t *queue)
{
	for (size_t label = 1; label < yarn->labels.count; label++)
		_write_share(yarn, queue, label);
}

/* RET the Max of a user who may hold factor times the guarantee; or "" */
static const char *_user_max(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf,
			     size_t label, double factor, bool always)
{
	const cop_yarn_share_t *share = &leaf->shares[label];
	cop_yarn_capacity_t most = share->guarantee;
	cop_formatted_t percent;

	if (leaf->creator)
		most = _absolute(share->given[COP_LEAF_CAPACITY], most);
	most = _times(most, factor);
	if (most.kind == COP_CAPACITY_AMOUNTS)
		return _amounts_text(yarn, most.amounts);
	if (most.value <= 0 || (most.value > share->ceiling - 1e-9 && !always))
		return "";
	percent = cop_format_percent(COP_MIN(most.value, 1));
	return cop_import_text(yarn->import, "cpu=%s,mem=%s", percent.text,
			       percent.text);
}

static void _write_user_limit(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf,
			      const char *user, double factor)
{
	for (size_t label = 0; label < yarn->labels.count; label++) {
		const char *max =
			_user_max(yarn, leaf, label, factor, *user != '*');

		if (!*max)
			continue;
		cop_import_line(yarn->import, leaf->origin, "Limit=Running");
		cop_import_name(yarn->import, "Queue", leaf->name);
		cop_import_name(yarn->import, "User", user);
		if (yarn->labels.count > 1)
			cop_import_name(yarn->import, "Partition",
					yarn->labels.items[label]);
		cop_import_name(yarn->import, "Max", max);
	}
}

/* Write a limit for each weighted user. The nearest ancestor's weight wins. */
static void _write_weighted(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf,
			    double factor)
{
	cop_map_t seen = { 0 };

	for (const cop_yarn_queue_t *queue = leaf; queue;
	     queue = queue->parent) {
		COP_EACH (cop_setting_t, weight, &queue->weights) {
			const char *start = weight->name + strlen(queue->path) +
					    strlen(".user-settings.");
			int length =
				(int) strlen(start) - (int) strlen(".weight");
			const char *user =
				cop_import_text(yarn->import, "%.*s",
						COP_MAX(length, 0), start);

			if (!cop_import_spend(yarn->import, weight->origin,
					      strlen(user) +
						      yarn->labels.count))
				break;
			if (!weight->taken)
				cop_import_rough(
					yarn->import, weight,
					"it scales the user's limit, but not the share among active users");
			if (!cop_map_get_name(&seen, user) &&
			    cop_import_can_name(yarn->import, weight, user))
				_write_user_limit(
					yarn, leaf, user,
					factor * cop_yarn_number(yarn, weight,
								 1));
			cop_map_set_name(&seen, user, user);
		}
	}
	cop_map_free(&seen, NULL);
}

static void _note_overstated(cop_yarn_t *yarn, const cop_yarn_queue_t *leaf)
{
	cop_setting_t limit = { .origin = leaf->origin,
				.owner = leaf->path,
				.name = "the limit on each user" };

	for (size_t label = 0; label < yarn->labels.count; label++) {
		const cop_yarn_share_t *share = &leaf->shares[label];

		if (!share->overstated || share->guarantee.value <= 0 ||
		    (leaf->creator && share->given[COP_LEAF_CAPACITY].kind !=
					      COP_CAPACITY_PERCENT))
			continue;
		cop_import_rough(
			yarn->import, &limit,
			"in YARN it follows the guarantee, a part of what other queues' amounts leave; here it is reckoned as if they left everything, so it is too high; write it in amounts");
		return;
	}
}

extern void cop_yarn_write_user_limits(cop_yarn_t *yarn,
				       const cop_yarn_queue_t *leaf)
{
	const char *key = "user-limit-factor";
	cop_setting_t *setting = leaf->creator ?
					 cop_yarn_leaf_key(yarn, leaf, key) :
					 cop_yarn_key(yarn, leaf, key);
	double default_factor =
		cop_yarn_number(yarn, cop_yarn_take(yarn, "%s", key), 1);
	double factor = cop_yarn_number(yarn, setting,
					leaf->flexible ? -1 : default_factor);

	if (factor <= 0)
		return;
	_note_overstated(yarn, leaf);
	_write_user_limit(yarn, leaf, "*", factor);
	_write_weighted(yarn, leaf, factor);
}
