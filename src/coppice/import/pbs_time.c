/* pbs_time.c - prime time and dedicated time */
#include "src/coppice/import/pbs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/common/conf/format.h"
#include "src/common/conf/value.h"

#define WEEKDAYS 7 /* in days[]: Monday to Friday */

enum {
	DEDICATED,
	PRIME,
	NON_PRIME
};

static const char *const days[] = { "Sunday",	 "Monday",   "Tuesday",
				    "Wednesday", "Thursday", "Friday",
				    "Saturday",	 "weekday",  NULL };

/* RET the seconds in HHMM, or -1 */
static int _time_of_day(const char *text)
{
	int64_t number;

	if (cop_value_integer(text, 0, 2400, &number, NULL) < 0 ||
	    number % 100 > 59)
		return -1;
	return (int) (number / 100 * 3600 + number % 100 * 60) % 86400;
}

static void _read_day(cop_pbs_t *pbs, cop_origin_t origin, int day,
		      const char *from, const char *to)
{
	cop_pbs_prime_t prime = { .origin = origin };

	if (!strcasecmp(from, "none") || !strcasecmp(to, "all")) {
		prime.none = true;
	} else if (strcasecmp(from, "all") != 0 &&
		   strcasecmp(to, "none") != 0) {
		prime.from = _time_of_day(from);
		prime.to = _time_of_day(to);
	}
	if (prime.from < 0 || prime.to < 0)
		cop_import_error(
			pbs->import, origin,
			"expected the starts of prime and non-prime time: HHMM, all or none");
	for (int i = 0; i < 7; i++)
		if (i == day || (day == WEEKDAYS && i >= 1 && i <= 5))
			pbs->prime[i] = prime;
}

/* RET the time in MM/DD/YYYY and HH:MM, or -1 */
static time_t _moment(char *date, const char *time)
{
	const char *month = strsep(&date, "/"), *day = strsep(&date, "/");
	char text[128];
	time_t wall;

	if (!date)
		return -1;
	snprintf(text, sizeof(text), "%s%s-%s-%sT%s",
		 strlen(date) == 2 ? "20" : "", date, month, day, time);
	return cop_value_date(text, &wall, NULL) < 0 ? -1 : wall;
}

static void _read_dedicated(cop_pbs_t *pbs, cop_origin_t origin,
			    char words[][24])
{
	cop_pbs_span_t *span = cop_import_alloc(pbs->import, sizeof(*span));

	span->origin = origin;
	span->start = _moment(words[0], words[1]);
	span->end = _moment(words[2], words[3]);
	if (span->start < 0 || span->end <= span->start)
		cop_import_error(
			pbs->import, origin,
			"expected a start and a later end, each as MM/DD/YYYY HH:MM");
	cop_vec_add(&pbs->dedicated, span);
}

/* RET the number, or 0 with an error */
static int _number(cop_pbs_t *pbs, cop_origin_t origin, const char *what,
		   const char *text, int least, int most)
{
	int64_t number = 0;
	cop_error_t err;

	if (cop_value_integer(text, least, most, &number, &err) < 0)
		cop_import_error(pbs->import, origin, "%s: %s", what, err.text);
	return (int) number;
}

extern bool cop_pbs_read_calendar(cop_pbs_t *pbs, cop_origin_t origin,
				  const char *line)
{
	char words[4][24] = { "" };
	int day;

	sscanf(line, "%23s %23s %23s %23s", words[0], words[1], words[2],
	       words[3]);
	day = cop_value_choice(words[0], days, NULL);
	if (day >= 0) {
		_read_day(pbs, origin, day, words[1], words[2]);
	} else if (!strcasecmp(words[0], "YEAR")) {
		pbs->year = _number(pbs, origin, "YEAR", words[1], 0, 9999);
		pbs->year_origin = origin;
	} else if (cop_text_is_of(words[0], COP_DIGITS)) {
		pbs->holidays[_number(pbs, origin,
				      "a holiday's day of the year", words[0],
				      1, 366)] = origin;
	} else if (cop_text_is_of(words[0], COP_DIGITS "/")) {
		_read_dedicated(pbs, origin, words);
	} else {
		return !strncasecmp(words[0], "HOLIDAYFILE_VERSION", 19);
	}
	return true;
}

static const char *_date(cop_pbs_t *pbs, time_t wall, bool with_time)
{
	char text[32];
	struct tm tm;

	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M", gmtime_r(&wall, &tm));
	return cop_import_text(pbs->import, "%.*s", with_time ? 16 : 10, text);
}

static bool _same_hours(const cop_pbs_prime_t *a, const cop_pbs_prime_t *b)
{
	return !a->none && !b->none && a->from == b->from && a->to == b->to;
}

/* RET the hours that most days have, or NULL if no day has prime time */
static const cop_pbs_prime_t *_common_hours(const cop_pbs_t *pbs)
{
	const cop_pbs_prime_t *common = NULL;
	int most = 0;

	for (int day = 0; day < 7; day++) {
		int count = 0;

		for (int other = 0; other < 7; other++)
			count += _same_hours(&pbs->prime[day],
					     &pbs->prime[other]);
		if (count > most) {
			most = count;
			common = &pbs->prime[day];
		}
	}
	return common;
}

static void _write_week(cop_pbs_t *pbs, const cop_pbs_prime_t *common)
{
	cop_setting_t hours = { .origin = common->origin,
				.owner = "holidays",
				.name = "prime time" };
	cop_vec_t names = { 0 };

	for (int i = 1; i <= 7; i++) {
		const cop_pbs_prime_t *day = &pbs->prime[i % 7];
		cop_setting_t setting = { .origin = day->origin,
					  .owner = "holidays",
					  .name = days[i % 7] };

		if (day->none)
			continue;
		cop_vec_add(&names,
			    cop_import_text(pbs->import, "%.3s", days[i % 7]));
		if (!_same_hours(day, common))
			cop_import_rough(
				pbs->import, &setting,
				"a window has the same hours on each of its days");
	}
	cop_import_names(pbs->import, "Days", &names);
	cop_vec_free(&names, NULL);
	if (common->from != common->to)
		cop_import_word(pbs->import, "Hours=%.5s-%.5s",
				cop_format_duration(common->from).text,
				cop_format_duration(common->to).text);
	if (common->to && common->to < common->from)
		cop_import_rough(
			pbs->import, &hours,
			"hours after midnight belong to the day before");
}

static void _write_holidays(cop_pbs_t *pbs)
{
	cop_vec_t dates = { 0 };

	for (int day = 1; day <= 366; day++) {
		struct tm tm = { .tm_year = pbs->year - 1900, .tm_mday = day };
		cop_setting_t setting = { .origin = pbs->holidays[day],
					  .owner = "holidays",
					  .name = "day" };

		if (!setting.origin.line)
			continue;
		setting.value = cop_import_text(pbs->import, "%d", day);
		if (pbs->year > 1970)
			cop_vec_add(&dates, _date(pbs, timegm(&tm), false));
		else
			cop_import_drop(pbs->import, &setting,
					"YEAR does not say in which year");
	}
	cop_import_names(pbs->import, "Except", &dates);
	cop_vec_free(&dates, NULL);
}

static void _write_spill(cop_pbs_t *pbs)
{
	cop_pbs_attr_t *backfill = cop_pbs_take(pbs->server, "backfill_prime");
	cop_pbs_attr_t *spill = cop_pbs_take(pbs->server, "prime_spill");
	cop_pbs_attr_t *exempt =
		cop_pbs_take(pbs->server, "prime_exempt_anytime_queues");

	if (!cop_pbs_flag(pbs, backfill, false))
		return;
	cop_import_word(
		pbs->import, "Spill=%s",
		cop_format_duration(cop_pbs_seconds(pbs, spill, 0)).text);
	if (!cop_pbs_flag(pbs, exempt, false))
		cop_import_rough(pbs->import, &backfill->setting,
				 "binds only the queues that name the window");
}

static bool _has_prefix(const cop_pbs_t *pbs, const cop_pbs_object_t *queue,
			int period)
{
	const char *prefix = pbs->prefixes[period];

	return !queue->routes && !strncmp(queue->name, prefix, strlen(prefix));
}

static bool _needs_prime(const cop_pbs_t *pbs)
{
	COP_EACH (cop_pbs_object_t, queue, &pbs->objects[COP_PBS_QUEUE])
		if (_has_prefix(pbs, queue, PRIME) ||
		    _has_prefix(pbs, queue, NON_PRIME))
			return true;
	for (int day = 0; day < 7; day++)
		if (pbs->prime[day].origin.line)
			return true;
	return pbs->year_origin.line;
}

static void _write_prime(cop_pbs_t *pbs)
{
	const cop_pbs_prime_t *common = _common_hours(pbs);
	cop_setting_t setting = { .name = "holidays" };

	cop_import_comment(pbs->import, true, "Prime time");
	cop_import_line(pbs->import, pbs->year_origin, "WindowName=prime");
	if (!pbs->year_origin.line) {
		cop_import_rough(
			pbs->import, &setting,
			"no such file with a YEAR line was given, so it is always prime time");
	} else if (common) {
		_write_week(pbs, common);
		_write_holidays(pbs);
	} else {
		cop_import_word(pbs->import, "End=1971-01-01");
		cop_import_comment(
			pbs->import, false,
			"No day has prime time, so this window is long over.");
		return;
	}
	_write_spill(pbs);
}

static void _write_dedicated(cop_pbs_t *pbs)
{
	time_t latest = 0;
	size_t number = 0;

	COP_EACH (cop_pbs_span_t, span, &pbs->dedicated) {
		const char *name =
			cop_import_text(pbs->import, "dedicated%zu", ++number);

		if (number == 1)
			cop_import_comment(pbs->import, true, "Dedicated time");
		cop_import_line(pbs->import, span->origin, "WindowName=%s",
				name);
		cop_import_word(pbs->import, "Start=%s",
				_date(pbs, span->start, true));
		cop_import_word(pbs->import, "End=%s",
				_date(pbs, span->end, true));
		cop_import_word(pbs->import, "Dedicated=YES Spill=0");
		if (span->start > latest) {
			latest = span->start;
			pbs->dedicated_name = name;
		}
	}
}

extern void cop_pbs_write_windows(cop_pbs_t *pbs)
{
	static const char *const prefixes[][2] = {
		[DEDICATED] = { "dedicated_prefix", "ded" },
		[PRIME] = { "primetime_prefix", "p_" },
		[NON_PRIME] = { "nonprimetime_prefix", "np_" },
	};

	for (size_t i = 0; i < COP_COUNT(prefixes); i++) {
		const cop_pbs_attr_t *attr =
			cop_pbs_take(pbs->server, prefixes[i][0]);

		pbs->prefixes[i] = attr ? attr->setting.value : prefixes[i][1];
	}
	if (_needs_prime(pbs))
		_write_prime(pbs);
	_write_dedicated(pbs);
}

extern bool cop_pbs_write_when(cop_pbs_t *pbs, const cop_pbs_object_t *queue)
{
	cop_setting_t setting = { .origin = queue->origin,
				  .owner = queue->label,
				  .name = "dedicated time" };

	if (!_has_prefix(pbs, queue, DEDICATED)) {
		if (_has_prefix(pbs, queue, PRIME))
			cop_import_word(pbs->import, "When=prime");
		else if (_has_prefix(pbs, queue, NON_PRIME))
			cop_import_word(pbs->import, "When=!prime");
		return true;
	}
	if (!pbs->dedicated_name) {
		cop_import_rough(pbs->import, &setting,
				 "none was given, so the queue starts no jobs");
		return false;
	}
	if (pbs->dedicated.count > 1)
		cop_import_rough(
			pbs->import, &setting,
			"a queue names one window, and this one names the latest");
	cop_import_word(pbs->import, "When=%s", pbs->dedicated_name);
	return true;
}
