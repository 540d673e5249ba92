/* values.c - times, durations, amounts and job ids as sacct prints them */
#include "src/coppice/history/values.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/coppice/history/history.h"

#define DAY (24 * 3600)
#define MAX_DIGITS 18
#define MAX_TASK 4000001 /* the highest MaxArraySize */

/* RET whether *at has digits, which it then passes */
static bool _number(const char **at, int64_t *number)
{
	int digits = 0;

	for (*number = 0; isdigit((unsigned char) **at); (*at)++) {
		if (++digits > MAX_DIGITS)
			return false;
		*number = 10 * *number + (**at - '0');
	}
	return digits;
}

/* RET whether *at has that character, which it then passes */
static bool _skip(const char **at, char c)
{
	if (**at != c)
		return false;
	(*at)++;
	return true;
}

static bool _two_digits(const char **at, int most, int *number)
{
	const char *text = *at;

	if (!isdigit((unsigned char) text[0]) ||
	    !isdigit((unsigned char) text[1]))
		return false;
	*number = 10 * (text[0] - '0') + (text[1] - '0');
	*at += 2;
	return *number <= most;
}

static void _skip_fraction(const char **at)
{
	if (_skip(at, '.'))
		*at += strspn(*at, COP_DIGITS);
}

static long _offset_at(time_t time)
{
	struct tm local;

	return localtime_r(&time, &local)->tm_gmtoff;
}

/* mktime() for each time would take most of the time that reading takes. */
static const struct cop_day *_find_day(cop_calendar_t *calendar, int year,
				       int month, int day)
{
	int date = (year * 100 + month) * 100 + day;
	struct cop_day *entry =
		&calendar->days[(month * 31 + day) % COP_COUNT(calendar->days)];
	struct tm wall = { .tm_year = year - 1900,
			   .tm_mon = month - 1,
			   .tm_mday = day };
	time_t midnight;

	if (entry->date == date)
		return entry;
	midnight = timegm(&wall);
	if (wall.tm_mon != month - 1 || wall.tm_mday != day)
		return NULL;
	*entry = (struct cop_day){ date, midnight, _offset_at(midnight - DAY),
				   _offset_at(midnight + 2 * DAY) };
	return entry;
}

/* hh:mm[:ss[.fraction]] */
static bool _time_of_day(const char **at, int *seconds)
{
	int hour, minute, second = 0;

	if (!_two_digits(at, 23, &hour) || !_skip(at, ':') ||
	    !_two_digits(at, 59, &minute) ||
	    (_skip(at, ':') && !_two_digits(at, 60, &second)))
		return false;
	_skip_fraction(at);
	*seconds = (hour * 60 + minute) * 60 + second;
	return true;
}

/* Z, +01, +0100 or +01:00 */
static bool _zone(const char *at, long *offset)
{
	int sign = (*at == '-') ? -1 : 1, hours = 0, minutes = 0;

	*offset = 0;
	if (!strcasecmp(at, "Z"))
		return true;
	if (!(_skip(&at, '+') || _skip(&at, '-')) ||
	    !_two_digits(&at, 14, &hours))
		return false;
	_skip(&at, ':');
	if (*at && !_two_digits(&at, 59, &minutes))
		return false;
	*offset = sign * (hours * 60L + minutes) * 60;
	return !*at;
}

/* A time that the clocks skipped is read by the offset before the change. */
static cop_moment_t _from_local(const struct cop_day *day, time_t wall)
{
	cop_moment_t moment = { wall - day->before, wall - day->after };

	if (day->before == day->after)
		return moment;
	if (_offset_at(moment.late) != day->after)
		moment.late = moment.early;
	else if (_offset_at(moment.early) != day->before)
		moment.early = moment.late;
	return moment;
}

/* IN at - what follows the year */
static bool _date(cop_calendar_t *calendar, int year, const char *at,
		  cop_moment_t *moment)
{
	const struct cop_day *day;
	int month, day_of_month, seconds;
	long offset;

	if (!_skip(&at, '-') || !_two_digits(&at, 12, &month) ||
	    !_skip(&at, '-') || !_two_digits(&at, 31, &day_of_month) ||
	    !(_skip(&at, 'T') || _skip(&at, 't') || _skip(&at, ' ')) ||
	    !_time_of_day(&at, &seconds) ||
	    !(day = _find_day(calendar, year, month, day_of_month)))
		return false;
	if (!*at)
		*moment = _from_local(day, day->midnight + seconds);
	else if (_zone(at, &offset))
		moment->early = moment->late = day->midnight + seconds - offset;
	else
		return false;
	return moment->early >= 0 && moment->late <= COP_HISTORY_MAX_TIME;
}

extern bool cop_sacct_time(cop_calendar_t *calendar, const char *text,
			   cop_moment_t *moment)
{
	const char *at = text;
	int64_t number;

	*moment = (cop_moment_t){ COP_NO_TIME, COP_NO_TIME };
	if (!_number(&at, &number))
		return !*text || !strcasecmp(text, "Unknown") ||
		       !strcasecmp(text, "None");
	if (*at)
		return number >= 1970 && number <= 2100 &&
		       _date(calendar, (int) number, at, moment);
	/* Slurm's 0, NO_VAL and INFINITE are no times. */
	if (!number || number == UINT32_MAX - 1 || number == UINT32_MAX)
		return true;
	*moment = (cop_moment_t){ number, number };
	return number <= COP_HISTORY_MAX_TIME;
}

extern bool cop_sacct_duration(const char *text, int unit, int64_t *seconds)
{
	int64_t days = 0, total;
	int parts = 1, part;
	bool has_days;

	if (!_number(&text, &total) || total > COP_HISTORY_MAX_DURATION)
		return false;
	if ((has_days = _skip(&text, '-'))) {
		days = total;
		if (!_number(&text, &total) || total > 24)
			return false;
	}
	for (; parts < 3 && _skip(&text, ':'); parts++) {
		if (!_two_digits(&text, 59, &part))
			return false;
		total = 60 * total + part;
	}
	if (parts > 1)
		_skip_fraction(&text);
	for (; has_days && parts < 3; parts++)
		total *= 60;
	*seconds = days * DAY + total * (parts == 1 ? unit : 1);
	return !*text && *seconds <= COP_HISTORY_MAX_DURATION;
}

extern bool cop_sacct_time_limit(const char *text, int64_t *seconds)
{
	static const char *const none[] = { "", "UNLIMITED", "INFINITE",
					    "Partition_Limit", "INVALID" };

	if (cop_sacct_duration(text, 60, seconds))
		return true;
	*seconds = 0;
	for (size_t i = 0; i < COP_COUNT(none); i++)
		if (!strcasecmp(text, none[i]))
			return true;
	/* A limit of over ten years is none, as are NO_VAL and INFINITE. */
	return cop_text_is_of(text, COP_DIGITS) ||
	       (strspn(text, COP_DIGITS) >= 4 &&
		text[strspn(text, COP_DIGITS)] == '-' &&
		strspn(text, COP_DIGITS "-:") == strlen(text));
}

/* IN at - 3-9:2,12%2], perhaps cut short by dots; or a mask, 0x3F8] */
static uint32_t _count_tasks(const char *at)
{
	int64_t count = 0, low, high, step;

	if (!strncmp(at, "0x", 2)) {
		for (at += 2; isxdigit((unsigned char) *at); at++)
			count += __builtin_popcount(
				(*at <= '9') ? *at - '0' : (*at & 7) + 9);
	}
	while (count < MAX_TASK && _number(&at, &low)) {
		if (!_skip(&at, '-') || !_number(&at, &high) || high < low)
			high = low;
		if (!_skip(&at, ':') || !_number(&at, &step) || !step)
			step = 1;
		count += (high - low) / step + 1;
		if (!_skip(&at, ','))
			break;
	}
	return COP_MAX(1, COP_MIN(count, MAX_TASK));
}

extern bool cop_sacct_id(const char *text, cop_past_id_t *id)
{
	int64_t job, index = 0;

	if (!_number(&text, &job))
		return false;
	*id = (cop_past_id_t){ .job = job };
	if (!strncmp(text, "_[", 2)) {
		id->kind = COP_ID_RANGE;
		id->index = _count_tasks(text + 2);
		return true;
	}
	if (*text == '_' || *text == '+') {
		id->kind = (*text++ == '_') ? COP_ID_TASK : COP_ID_COMPONENT;
		if (!_number(&text, &index) || index > UINT32_MAX)
			return false;
		id->index = index;
	}
	if (*text == '.')
		id->kind = COP_ID_STEP;
	return !*text || *text == '.';
}

extern const char *cop_sacct_amount(const char *text, bool is_memory,
				    uint64_t *amount)
{
	static const char units[] = "KMGTP";
	const char *unit;
	double number;

	if (!(text = cop_value_number(text, &number)))
		return NULL;
	if (*text && (unit = strchr(units, toupper((unsigned char) *text)))) {
		number = ldexp(number, 10 * (int) (unit - units +
						   (is_memory ? -1 : 1)));
		text++;
	}
	if (number > COP_HISTORY_MAX_AMOUNT)
		return NULL;
	*amount = llround(number);
	return text;
}
