/* settings.c - the keys of slurm.conf that hold for the whole cluster */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/coppice/site/reader.h"

#define MAX_JOB_TEST 1000000

/* RET the number of word=number, or usual. Slurm ignores one out of range. */
static long _parameter(cop_site_reader_t *reader, const char *list,
		       const char *word, long least, long most, long usual)
{
	const char *value = cop_site_option(list, word);
	long number;

	if (!value || *value != '=')
		return usual;
	number = strtol(value + 1, NULL, 10);
	if (number >= least && number <= most)
		return number;
	cop_site_note(reader, "%s is out of range, so its default is used.",
		      word);
	return usual;
}

static void _read_scheduler(cop_site_reader_t *reader, const char *list)
{
	const char *auth = cop_site_text(&reader->globals, "AuthInfo");
	cop_sim_conf_t *conf = &reader->site->conf;
	long interval = _parameter(reader, list, "sched_interval", -1, INT_MAX,
				   conf->sched_interval);

	if (interval < 0)
		cop_site_note(
			reader,
			"sched_interval=-1 is not modelled: the main scheduler runs.");
	else
		conf->sched_interval = COP_MAX(1, interval);
	conf->batch_sched_delay =
		_parameter(reader, list, "batch_sched_delay", 0, INT_MAX,
			   conf->batch_sched_delay);
	conf->default_queue_depth =
		_parameter(reader, list, "default_queue_depth", 0, INT_MAX,
			   conf->default_queue_depth);
	conf->requeue_delay = _parameter(reader, auth, "cred_expire", 5,
					 INT_MAX, conf->requeue_delay);
	conf->requeue_delay = _parameter(reader, list, "requeue_delay", 0,
					 INT_MAX, conf->requeue_delay);
}

static void _read_backfill(cop_site_reader_t *reader, const char *list)
{
	const char *type = cop_site_text(&reader->globals, "SchedulerType");
	cop_sim_conf_t *conf = &reader->site->conf;
	long interval = _parameter(reader, list, "bf_interval", -1, 3 * 3600,
				   conf->bf_interval);

	if (interval < 0 || strcasestr(type, "builtin"))
		conf->bf_interval = 0;
	else if (interval)
		conf->bf_interval = interval;
	conf->bf_window = 60 * _parameter(reader, list, "bf_window", 1,
					  30 * 24 * 60, conf->bf_window / 60);
	conf->bf_resolution = _parameter(reader, list, "bf_resolution", 1, 3600,
					 conf->bf_resolution);
	conf->bf_max_job_test = _parameter(reader, list, "bf_max_job_test", 1,
					   MAX_JOB_TEST, conf->bf_max_job_test);
	conf->bf_max_job_array_resv =
		_parameter(reader, list, "bf_max_job_array_resv", 0, 1000,
			   conf->bf_max_job_array_resv);
	conf->bf_max_job_user =
		_parameter(reader, list, "bf_max_job_user", 0, MAX_JOB_TEST, 0);
	conf->bf_max_job_part =
		_parameter(reader, list, "bf_max_job_part", 0, MAX_JOB_TEST, 0);
}

static uint32_t _weight(cop_site_reader_t *reader, const char *key)
{
	return cop_site_number(reader, cop_site_find(&reader->globals, key),
			       UINT32_MAX, 0);
}

static uint32_t _period(cop_site_reader_t *reader, const char *key,
			uint32_t usual)
{
	return cop_site_minutes(reader, cop_site_find(&reader->globals, key),
				usual);
}

static void _read_priority(cop_site_reader_t *reader)
{
	const cop_site_line_t *globals = &reader->globals;
	cop_sim_priority_t *priority = &reader->site->conf.priority;
	uint32_t max_age, calc_period;

	priority->basic =
		strcasestr(cop_site_text(globals, "PriorityType"), "basic");
	if (priority->basic)
		return;
	priority->age = _weight(reader, "PriorityWeightAge");
	priority->fair_share = _weight(reader, "PriorityWeightFairshare");
	priority->job_size = _weight(reader, "PriorityWeightJobSize");
	priority->partition = _weight(reader, "PriorityWeightPartition");
	priority->favor_small = cop_site_flag(
		reader, cop_site_find(globals, "PriorityFavorSmall"), false);
	priority->half_life =
		_period(reader, "PriorityDecayHalfLife", priority->half_life);
	max_age = _period(reader, "PriorityMaxAge", priority->max_age);
	calc_period =
		_period(reader, "PriorityCalcPeriod", priority->calc_period);
	priority->max_age = COP_MAX(1, max_age);
	priority->calc_period = COP_MAX(60, calc_period);
}

/* Of all the times of slurm.conf, only this one is not rounded to minutes. */
static uint32_t _read_exempt_time(cop_site_reader_t *reader)
{
	const cop_site_pair_t *pair =
		cop_site_find(&reader->globals, "PreemptExemptTime");
	uint32_t rounded = cop_site_minutes(reader, pair, 0);
	const char *last = rounded ? strrchr(pair->value, ':') : NULL;
	long seconds;

	/* days-hours:minutes has no seconds. */
	if (!last ||
	    (strchr(pair->value, '-') && last == strchr(pair->value, ':')))
		return rounded;
	seconds = strtol(last + 1, NULL, 10) % 60;
	return seconds ? rounded - 60 + seconds : rounded;
}

static void _read_selector(cop_site_reader_t *reader)
{
	const char *type = cop_site_text(&reader->globals, "SelectType");
	const char *list =
		cop_site_text(&reader->globals, "SelectTypeParameters");
	cop_site_t *site = reader->site;

	site->whole_nodes = strcasestr(type, "linear");
	/* The default of select/cons_tres is CR_Core_Memory. */
	site->counts_memory = *list ? strcasestr(list, "_Memory") != NULL :
				      !site->whole_nodes;
}

/* Slurm also takes matlab*2, and semicolons. */
static void _read_licenses(cop_site_reader_t *reader)
{
	char *list = cop_strdup(cop_site_text(&reader->globals, "Licenses"));

	for (char *at = list; (at = strpbrk(at, "*;"));)
		*at = (*at == '*') ? ':' : ',';
	if (*list)
		reader->site->licenses = cop_site_intern(reader->site, list);
	free(list);
}

extern void cop_site_read_settings(cop_site_reader_t *reader)
{
	const char *list =
		cop_site_text(&reader->globals, "SchedulerParameters");

	_read_selector(reader);
	_read_scheduler(reader, list);
	_read_backfill(reader, list);
	_read_priority(reader);
	_read_licenses(reader);
	reader->site->conf.exempt_time = _read_exempt_time(reader);
	reader->site->no_requeue = !cop_site_number(
		reader, cop_site_find(&reader->globals, "JobRequeue"),
		UINT16_MAX, 1);
}
