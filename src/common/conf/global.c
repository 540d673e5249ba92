/* global.c - the global keys, such as Mode, which may start a line */
#include "src/common/conf/queue.h"

#include <string.h>
#include <strings.h>

#include "src/common/conf/value.h"
#include "src/common/policy/window.h"

typedef struct {
	cop_draft_t draft;
	cop_ref_t *default_queue;
	cop_mode_t mode;
	int64_t express_priority;
	int64_t reclaim_after;
	int64_t grace_time, max_grace_time;
	int64_t starve_after;
	int64_t round_interval;
	double round_limit;
	double termination_factor;
	double dead_zone;
	bool balance;
	int64_t usage_half_life;
	const char *burst_buffer;
} global_draft_t;

#define AT(member) offsetof(global_draft_t, member)

static const global_draft_t defaults = {
	.mode = COP_MODE_RECLAIM,
	.express_priority = COP_UNLIMITED,
	.reclaim_after = 60,
	.grace_time = 30,
	.starve_after = 86400,
	.round_interval = 15,
	.round_limit = 0.1,
	.termination_factor = 1,
	.dead_zone = 0.1,
};

static int _parse_mode(const cop_word_t *word)
{
	return cop_field_choice(word, cop_mode_words);
}

static int _parse_express(const cop_word_t *word)
{
	if (!strcasecmp(word->text, "OFF"))
		return 0;
	return cop_value_integer(word->text, -COP_MAX_PRIORITY,
				 COP_MAX_PRIORITY, word->field, word->err);
}

static int _parse_fraction(const cop_word_t *word)
{
	double *fraction = word->field;
	const char *rest;

	if (strchr(word->text, '%'))
		return cop_value_percent(word->text, fraction, word->err);
	rest = cop_value_number(word->text, fraction);
	if (!rest || *rest || *fraction > 1)
		return cop_error_set(
			word->err,
			"expected a percent, or a number from 0 to 1");
	return 0;
}

/* The totals go back little more than a year. */
static int _parse_half_life(const cop_word_t *word)
{
	const int64_t *seconds = word->field;

	if (!strcasecmp(word->text, "OFF"))
		return 0;
	if (cop_field_duration(word) < 0)
		return -1;
	if (*seconds > 365 * COP_DAY)
		return cop_error_set(word->err, "expected at most 365 days");
	return 0;
}

static int _parse_burst_buffer(const cop_word_t *word)
{
	static const char *const words[] = { "burst_buffer/lua", NULL };
	int choice = cop_value_choice(word->text, words, word->err);

	if (choice < 0)
		return -1;
	*(const char **) word->field = words[choice];
	return 0;
}

static const cop_key_spec_t keys[] = {
	{ "Mode", _parse_mode, AT(mode) },
	{ "DefaultQueue", cop_field_queue, AT(default_queue) },
	{ "ExpressPriority", _parse_express, AT(express_priority) },
	{ "ReclaimAfter", cop_field_duration, AT(reclaim_after) },
	{ "GraceTime", cop_field_duration, AT(grace_time) },
	{ "MaxGraceTime", cop_field_duration_or_unlimited, AT(max_grace_time) },
	{ "StarveAfter", cop_field_duration_or_unlimited, AT(starve_after) },
	{ "RoundLimit", _parse_fraction, AT(round_limit) },
	{ "RoundInterval", cop_field_duration, AT(round_interval) },
	{ "TerminationFactor", _parse_fraction, AT(termination_factor) },
	{ "Balance", cop_field_yes_no, AT(balance) },
	{ "DeadZone", _parse_fraction, AT(dead_zone) },
	{ "UsageHalfLife", _parse_half_life, AT(usage_half_life) },
	{ "BurstBufferType", _parse_burst_buffer, AT(burst_buffer) },
};

static const global_draft_t *_draft(const cop_reader_t *reader)
{
	return reader->drafts[COP_LINE_GLOBAL].items[0];
}

extern void cop_global_start(cop_reader_t *reader)
{
	global_draft_t *draft = cop_reader_alloc(reader, sizeof(*draft));

	*draft = defaults;
	cop_vec_add(&reader->drafts[COP_LINE_GLOBAL], draft);
}

extern void cop_global_set_graces(const cop_reader_t *reader,
				  cop_queue_conf_t *root)
{
	root->grace_time = _draft(reader)->grace_time;
	root->max_grace_time = _draft(reader)->max_grace_time;
}

static void _check(cop_reader_t *reader)
{
	const global_draft_t *draft = _draft(reader);
	cop_policy_t *policy = reader->policy;
	const cop_queue_draft_t *queue =
		cop_queues_non_parent(reader, draft->default_queue);

	if (queue)
		policy->default_queue = &queue->conf;
	policy->mode = draft->mode;
	policy->express_priority = draft->express_priority;
	policy->reclaim_after = draft->reclaim_after;
	policy->starve_after = draft->starve_after;
	policy->round_interval = draft->round_interval;
	policy->round_limit = draft->round_limit;
	policy->termination_factor = draft->termination_factor;
	policy->dead_zone = draft->dead_zone;
	policy->balance = draft->balance;
	policy->usage_half_life = draft->usage_half_life;
	policy->burst_buffer = draft->burst_buffer;
}

const cop_line_spec_t cop_global_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.check = _check,
};
