/*
 * window.c - when a WindowName line is in force
 *
 * Days are counted on the local calendar, from 1970-01-01, so that stepping
 * through them is plain arithmetic. A span is one day's open hours. The time
 * zone matters only when a span's start and end are turned into moments.
 */
#include "src/common/policy/window.h"

#include <string.h>

#include "src/common/util/memory.h"

#define THURSDAY 4 /* day 0 */
#define NEVER ((time_t) COP_UNLIMITED)

static time_t _offset(time_t moment)
{
	struct tm local;

	return localtime_r(&moment, &local) ? local.tm_gmtoff : 0;
}

/* mktime() leaves open what it does with skipped and repeated times. */
extern time_t cop_window_moment(time_t wall)
{
	time_t before = _offset(wall - COP_DAY),
	       after = _offset(wall + COP_DAY);
	time_t low = wall - after, high = wall - before;

	if (_offset(high) == before)
		return high;
	if (_offset(low) == after)
		return low;
	while (high - low > 1) {
		time_t middle = low + (high - low) / 2;

		if (_offset(middle) == before)
			low = middle;
		else
			high = middle;
	}
	return high;
}

extern time_t cop_window_day_of(const char *date)
{
	struct tm tm = { 0 };

	strptime(date, "%Y-%m-%d", &tm);
	return timegm(&tm) / COP_DAY;
}

/* RET the first holiday that is not before day, or NEVER */
static time_t _next_holiday(const cop_window_t *window, time_t day)
{
	size_t low = 0, high = window->holidays.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (cop_window_day_of(window->holidays.items[middle]) < day)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == window->holidays.count)
		return NEVER;
	return cop_window_day_of(window->holidays.items[low]);
}

static bool _has_span(const cop_window_t *window, time_t day)
{
	return (window->days & (1U << ((day % 7 + 7 + THURSDAY) % 7))) &&
	       _next_holiday(window, day) != day;
}

static time_t _opens(const cop_window_t *window, time_t day)
{
	return cop_window_moment(day * COP_DAY + window->from);
}

static time_t _closes(const cop_window_t *window, time_t day)
{
	if (window->to <= window->from)
		day++;
	return cop_window_moment(day * COP_DAY + window->to);
}

/* RET the day of the first span that has a moment at or after since */
static time_t _first_span(const cop_window_t *window, time_t since)
{
	time_t day = (since + _offset(since)) / COP_DAY - 1;

	while (!_has_span(window, day) ||
	       _closes(window, day) <= COP_MAX(since, _opens(window, day)))
		day++;
	return day;
}

/* RET the end of day's span and of those that touch it */
static time_t _end_of_run(const cop_window_t *window, time_t day)
{
	if (cop_window_is_unbroken(window)) {
		time_t holiday = _next_holiday(window, day);

		return holiday == NEVER ? NEVER : _opens(window, holiday);
	}
	while (_has_span(window, day + 1) &&
	       _opens(window, day + 1) <= _closes(window, day))
		day++;
	return _closes(window, day);
}

extern bool cop_window_is_unbroken(const cop_window_t *window)
{
	return window->days == COP_EVERY_DAY &&
	       window->from == window->to % COP_DAY;
}

extern cop_window_state_t cop_window_at(const cop_window_t *window, time_t now)
{
	cop_window_state_t state = { .open = false, .changes = NEVER };
	time_t since = COP_MAX(now, window->start);
	time_t end = window->end ? window->end : NEVER;
	time_t day, opens;

	if (since >= end || !(window->days & COP_EVERY_DAY))
		return state;
	day = _first_span(window, since);
	opens = _opens(window, day);
	opens = COP_MAX(opens, since);
	if (opens >= end)
		return state;
	state.open = opens == now;
	state.changes = state.open ? _end_of_run(window, day) : opens;
	state.changes = COP_MIN(state.changes, end);
	return state;
}
