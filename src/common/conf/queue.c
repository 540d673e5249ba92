/* queue.c - parse a QueueName line, and run the checks that need no other */
#include "src/common/conf/queue.h"

#include <string.h>
#include <strings.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

#define MAX_FULL_NAME 255
#define MAX_COUNT 1000000000

#define AT(member) offsetof(cop_queue_draft_t, member)

extern cop_queue_draft_t *cop_queue_draft_of(const cop_queue_conf_t *conf)
{
	return (void *) ((char *) conf - AT(conf));
}

extern cop_queue_draft_t *cop_queue_found(const cop_ref_t *ref)
{
	return ref ? ref->found : NULL;
}

/* Keep even a bad name, so that lines which use it give no second error. */
static int _parse_name(const cop_word_t *word)
{
	cop_queue_draft_t *queue = word->field;
	char *name = (char *) cop_field_below_root(word->text);
	char *dot = strrchr(name, '.');

	queue->conf.name = cop_reader_strdup(word->reader, name);
	queue->conf.depth = 1;
	for (const char *at = name; *at; at++)
		queue->conf.depth += *at == '.';
	if (!strcasecmp(name, "root") || !strncasecmp(name, "root.", 5))
		return cop_error_set(word->err,
				     "root is implicit and reserved");
	if (*name == '.' || strstr(name, ".."))
		return cop_error_set(word->err, "a part of the name is empty");
	if (cop_value_own_name(dot ? dot + 1 : name, word->err) < 0)
		return -1;
	if (queue->conf.depth > COP_MAX_DEPTH)
		return cop_error_set(word->err, "more than %d levels of queues",
				     COP_MAX_DEPTH);
	if (strlen(name) > MAX_FULL_NAME)
		return cop_error_set(word->err,
				     "the name is longer than %d characters",
				     MAX_FULL_NAME);
	if (dot) {
		*dot = '\0';
		queue->parent = cop_field_refer(word, name);
	}
	return 0;
}

static int _parse_min_time(const cop_word_t *word)
{
	return cop_value_time_limit(word->text, word->field, word->err);
}

static int _parse_max_time(const cop_word_t *word)
{
	int64_t *seconds = word->field;

	*seconds = COP_UNLIMITED;
	if (cop_value_is_unlimited(word->text))
		return 0;
	if (cop_value_time_limit(word->text, seconds, word->err) < 0)
		return -1;
	if (!*seconds)
		return cop_error_set(
			word->err,
			"no job is that short; for no limit, write UNLIMITED");
	return 0;
}

/* A bare number is seconds here, as for every key but MinTime and MaxTime. */
static int _parse_job_time(const cop_word_t *word)
{
	int64_t *seconds = word->field;

	if (strpbrk(word->text, "-:"))
		return cop_value_time_limit(word->text, seconds, word->err);
	if (cop_value_duration(word->text, seconds, word->err) < 0)
		return -1;
	if (*seconds)
		cop_reader_warn(
			word->reader, word->origin,
			"%s=%s counts seconds, where slurm.conf would count minutes; write %s if that is meant",
			word->key, word->text,
			cop_format_duration(*seconds).text);
	return 0;
}

static int _parse_borrow_time(const cop_word_t *word)
{
	if (!cop_value_is_unlimited(word->text))
		return _parse_job_time(word);
	*(int64_t *) word->field = COP_UNLIMITED;
	return 0;
}

static int _parse_state(const cop_word_t *word)
{
	return cop_field_choice(word, cop_state_words);
}

static int _parse_user_share(const cop_word_t *word)
{
	return cop_field_choice(word, cop_user_share_words);
}

static int _parse_auto_create(const cop_word_t *word)
{
	static const char *const words[] = { "User", "Group", "Account", NULL };

	return cop_field_choice(word, words);
}

static int _parse_either(const cop_word_t *word, const char *no,
			 const char *yes)
{
	const char *const words[] = { no, yes, NULL };
	int choice = cop_value_choice(word->text, words, word->err);

	*(bool *) word->field = choice == 1;
	return choice < 0 ? -1 : 0;
}

static int _parse_when_full(const cop_word_t *word)
{
	return _parse_either(word, "Borrow", "Refuse");
}

static int _parse_preempt_mode(const cop_word_t *word)
{
	const char *const words[] = { "REQUEUE", "CANCEL", "SUSPEND", NULL };
	int choice = cop_value_choice(word->text, words, word->err);
	cop_queue_conf_t *conf = word->field;

	conf->cancel = choice == 1;
	conf->suspend = choice == 2;
	return choice < 0 ? -1 : 0;
}

static int _add_destination(const cop_word_t *word)
{
	cop_vec_add(word->field,
		    cop_field_refer(word, cop_field_below_root(word->text)));
	return 0;
}

static int _parse_route(const cop_word_t *word)
{
	return cop_field_list(word, _add_destination);
}

static int _parse_priority(const cop_word_t *word)
{
	int64_t priority;

	if (cop_value_integer(word->text, -COP_MAX_PRIORITY, COP_MAX_PRIORITY,
			      &priority, word->err) < 0)
		return -1;
	*(int *) word->field = (int) priority;
	return 0;
}

static int _parse_when(const cop_word_t *word)
{
	cop_queue_draft_t *queue = word->field;
	const char *name = word->text + (*word->text == '!');

	if (!*name || strchr(name, ','))
		return cop_error_set(word->err, "expected WINDOW or !WINDOW");
	queue->conf.when_outside = name != word->text;
	queue->when = cop_field_refer(word, name);
	queue->when->is_window = true;
	return 0;
}

static int _parse_hosts(const cop_word_t *word)
{
	if (cop_value_hosts(word->text, word->err) < 0)
		return -1;
	*(char **) word->field = cop_reader_strdup(word->reader, word->text);
	return 0;
}

static int _parse_count(const cop_word_t *word)
{
	*(int64_t *) word->field = COP_UNLIMITED;
	if (cop_value_is_unlimited(word->text))
		return 0;
	return cop_value_integer(word->text, 0, MAX_COUNT, word->field,
				 word->err);
}

/* clang-format off */
static const cop_key_spec_t keys[COP_Q_KEYS] = {
	[COP_Q_NAME] = { "QueueName", _parse_name, 0 },
	[COP_Q_CAPACITIES] = COP_CAPACITY_ROWS(AT(conf.capacities)),
	[COP_Q_MATCH] = COP_MATCH_ROWS(AT(match.keys)),
	[COP_Q_ALLOW] = COP_ENTITY_ROWS("Allow", AT(conf.allow)),
	[COP_Q_DENY] = COP_ENTITY_ROWS("Deny", AT(conf.deny)),
	[COP_Q_DEFAULT_PARTITION] =
		{ "DefaultPartition", cop_field_name, AT(conf.default_partition) },
	[COP_Q_DEFAULT_TIME] =
		{ "DefaultTime", _parse_job_time, AT(conf.default_time) },
	[COP_Q_MIN_PER_JOB] =
		{ "MinPerJob", cop_field_job_size, AT(conf.min_per_job) },
	[COP_Q_MAX_PER_JOB] =
		{ "MaxPerJob", cop_field_job_size, AT(conf.max_per_job) },
	[COP_Q_MIN_TIME] = { "MinTime", _parse_min_time, AT(conf.min_time) },
	[COP_Q_MAX_TIME] = { "MaxTime", _parse_max_time, AT(conf.max_time) },
	[COP_Q_STATE] = { "State", _parse_state, AT(conf.state) },
	[COP_Q_ROUTE] = { "Route", _parse_route, AT(route) },
	[COP_Q_LEAF_WHEN_FULL] =
		{ "LeafWhenFull", _parse_when_full, AT(conf.refuse_when_full) },
	[COP_Q_AUTO_CREATE] =
		{ "AutoCreate", _parse_auto_create, AT(conf.auto_create) },
	[COP_Q_PRIORITY] = { "Priority", _parse_priority, AT(conf.priority) },
	[COP_Q_WHEN] = { "When", _parse_when, 0 },
	[COP_Q_NODES] = { "Nodes", _parse_hosts, AT(conf.nodes) },
	[COP_Q_OWN_NODES] = { "OwnNodes", _parse_hosts, AT(conf.own_nodes) },
	[COP_Q_OWN_PARTITION] =
		{ "OwnPartition", cop_field_name_list, AT(conf.own_partitions) },
	[COP_Q_NODE_GROUPS] =
		{ "NodeGroups", cop_field_name_list, AT(conf.node_groups) },
	[COP_Q_BACKFILL_DEPTH] =
		{ "BackfillDepth", _parse_count, AT(conf.backfill_depth) },
	[COP_Q_PULL_FROM] = { "PullFrom", cop_field_queue, AT(pull_from) },
	[COP_Q_DISABLE_PREEMPTION] =
		{ "DisablePreemption", cop_field_yes_no, AT(conf.disable_preemption) },
	[COP_Q_PREEMPT_MODE] =
		{ "PreemptMode", _parse_preempt_mode, AT(conf) },
	[COP_Q_GRACE_TIME] =
		{ "GraceTime", cop_field_duration, AT(conf.grace_time) },
	[COP_Q_MAX_GRACE_TIME] =
		{ "MaxGraceTime", cop_field_duration_or_unlimited, AT(conf.max_grace_time) },
	[COP_Q_EXEMPT_TIME] =
		{ "PreemptExemptTime", cop_field_duration, AT(conf.exempt_time) },
	[COP_Q_BORROW_MAX_TIME] =
		{ "BorrowMaxTime", _parse_borrow_time, AT(conf.borrow_max_time) },
	[COP_Q_MAX_PREEMPTIONS] =
		{ "MaxPreemptions", _parse_count, AT(conf.max_preemptions) },
	[COP_Q_USER_SHARE] =
		{ "UserShare", _parse_user_share, AT(conf.user_share) },
	[COP_Q_PREEMPT_WITHIN] =
		{ "PreemptWithin", cop_field_yes_no, AT(conf.preempt_within) },
};
/* clang-format on */

extern void cop_queue_refuse_keys(cop_reader_t *reader,
				  const cop_queue_draft_t *queue,
				  cop_mask_t bits, cop_origin_t origin,
				  const char *why)
{
	bits &= queue->draft.given & ~queue->draft.wrong;
	if (bits)
		cop_reader_error(reader, origin,
				 "%s does nothing on queue %.255s: %s",
				 keys[__builtin_ctzll(bits)].name,
				 queue->conf.name, why);
}

static void _declare(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	const char *name = queue->conf.name;
	const cop_queue_draft_t *first =
		cop_map_get_name(&reader->queues, name);

	if (first)
		cop_reader_repeated(reader, queue->draft.origin,
				    first->draft.origin,
				    "queue %.255s is declared already", name);
	else if (strcmp(name, "root") != 0)
		cop_map_set_name(&reader->queues, name, queue);
	queue->declared =
		!first && cop_draft_has(&queue->draft, COP_BIT(COP_Q_NAME));
}

/*
 * Refuse keys that have no effect on this kind of queue, and mark them as wrong
 * so that no other check uses them.
 */
static void _check_role(cop_reader_t *reader, cop_queue_draft_t *queue)
{
	cop_draft_t *draft = &queue->draft;
	cop_mask_t useless = 0;
	const char *why = NULL;

	if (cop_draft_has(draft, COP_BIT(COP_Q_ROUTE))) {
		useless = COP_Q_CAPACITY_BITS |
			  COP_KEY_RANGE(COP_Q_LEAF_WHEN_FULL,
					COP_Q_KEYS - COP_Q_LEAF_WHEN_FULL);
		why = "a route queue holds no jobs";
	} else if (cop_draft_lacks(draft, COP_BIT(COP_Q_AUTO_CREATE))) {
		useless = COP_Q_LEAF_BITS | COP_BIT(COP_Q_LEAF_WHEN_FULL);
		why = "it has no AutoCreate";
	}
	cop_queue_refuse_keys(reader, queue, useless, draft->origin, why);
	draft->wrong |= draft->given & useless;
	if (cop_draft_has(draft, COP_BIT(COP_Q_AUTO_CREATE)) &&
	    queue->conf.depth == COP_MAX_DEPTH)
		cop_reader_error(
			reader, draft->origin,
			"AutoCreate would make more than %d levels of queues",
			COP_MAX_DEPTH);
}

static void _check_times(cop_reader_t *reader, const cop_queue_conf_t *conf)
{
	int64_t default_time = (conf->default_time + 59) / 60 * 60;

	if (conf->min_time > conf->max_time)
		cop_reader_error(reader, conf->origin,
				 "MinTime is above MaxTime");
	else if (default_time > conf->max_time)
		cop_reader_error(reader, conf->origin,
				 "DefaultTime is above MaxTime");
	else if (default_time && default_time < conf->min_time)
		cop_reader_error(reader, conf->origin,
				 "DefaultTime, %s, is below MinTime, %s",
				 cop_format_duration(conf->default_time).text,
				 cop_format_duration(conf->min_time).text);
}

static void _finish(cop_reader_t *reader, void *draft)
{
	cop_queue_draft_t *queue = draft;
	cop_queue_conf_t *conf = &queue->conf;

	conf->origin = queue->match.origin = queue->draft.origin;
	if (!conf->name)
		return;
	_declare(reader, queue);
	_check_role(reader, queue);
	if (!cop_draft_has(draft, COP_BIT(COP_Q_AUTO_CREATE)))
		conf->auto_create = COP_EVERYONE;
	if (!cop_draft_has(draft, COP_BIT(COP_Q_MAX_TIME)))
		conf->max_time = COP_UNLIMITED;
	COP_EACH_BIT (r, conf->min_per_job.named & conf->max_per_job.named)
		if (conf->min_per_job.values[r] > conf->max_per_job.values[r])
			cop_reader_error(reader, conf->origin,
					 "MinPerJob is above MaxPerJob in %s",
					 reader->policy->resources.names[r]);
	_check_times(reader, conf);
	if (cop_draft_has(draft, COP_KEY_RANGE(COP_Q_MATCH, COP_MATCH_KEYS))) {
		queue->match.queue = conf;
		cop_vec_add(&reader->policy->matches, &queue->match);
	}
}

const cop_line_spec_t cop_queue_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(cop_queue_draft_t),
	.most = COP_CONF_MAX_QUEUES,
	.finish = _finish,
};
