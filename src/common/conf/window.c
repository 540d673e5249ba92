/* window.c - WindowName lines */
#include "src/common/conf/reader.h"

#include <string.h>
#include <strings.h>

#include "src/common/conf/value.h"
#include "src/common/policy/window.h"

enum {
	KEY_NAME,
	KEY_DAYS,
	KEY_HOURS,
	KEY_EXCEPT,
	KEY_START,
	KEY_END,
	KEY_SPILL,
	KEY_DEDICATED
};

typedef struct {
	cop_draft_t draft;
	cop_window_t window;
} window_draft_t;

#define AT(member) offsetof(window_draft_t, member)

/* Keep even a bad name, so that lines which use it give no second error. */
static int _parse_name(const cop_word_t *word)
{
	*(char **) word->field = cop_reader_strdup(word->reader, word->text);
	return cop_value_own_name(word->text, word->err);
}

/* RET tm_wday for a day's name or three or more of its letters, or -1 */
static int _weekday(const char *text, cop_error_t *err)
{
	static const char *const names[] = { "Sunday",	  "Monday",   "Tuesday",
					     "Wednesday", "Thursday", "Friday",
					     "Saturday" };
	static const char *const brief[] = { "Sun", "Mon", "Tue", "Wed",
					     "Thu", "Fri", "Sat", NULL };
	size_t length = strlen(text);

	for (int day = 0; length >= 3 && day < 7; day++)
		if (!strncasecmp(text, names[day], length))
			return day;
	return cop_value_choice(text, brief, err);
}

static int _add_days(const cop_word_t *word)
{
	char *rest = word->text;
	int day = _weekday(strsep(&rest, "-"), word->err);
	int last = (day >= 0 && rest) ? _weekday(rest, word->err) : day;
	unsigned *days = word->field;

	if (day < 0 || last < 0)
		return -1;
	for (; day != last; day = (day + 1) % 7)
		*days |= 1U << day;
	*days |= 1U << last;
	return 0;
}

static int _parse_days(const cop_word_t *word)
{
	return cop_field_each(word, _add_days);
}

static int _parse_hours(const cop_word_t *word)
{
	cop_window_t *window = word->field;
	char *to = word->text;
	const char *from = strsep(&to, "-");

	if (!to || cop_value_time_of_day(from, &window->from, NULL) < 0 ||
	    cop_value_time_of_day(to, &window->to, NULL) < 0 ||
	    window->from == COP_DAY)
		return cop_error_set(
			word->err,
			"expected two times of day, such as 08:00-18:00");
	return 0;
}

static int _add_holiday(const cop_word_t *word)
{
	char date[16];
	struct tm tm;
	time_t wall;

	if (!cop_text_is_of(word->text, COP_DIGITS "-"))
		return cop_error_set(word->err,
				     "expected dates such as 2027-01-31");
	if (cop_value_date(word->text, &wall, word->err) < 0)
		return -1;
	strftime(date, sizeof(date), "%Y-%m-%d", gmtime_r(&wall, &tm));
	cop_vec_add(word->field, cop_reader_strdup(word->reader, date));
	return 0;
}

static int _parse_holidays(const cop_word_t *word)
{
	int rc = cop_field_list(word, _add_holiday);

	cop_vec_sort(word->field, cop_text_compare);
	return rc;
}

static int _parse_moment(const cop_word_t *word)
{
	time_t wall;

	if (cop_value_date(word->text, &wall, word->err) < 0)
		return -1;
	*(time_t *) word->field = cop_window_moment(wall);
	return 0;
}

static const cop_key_spec_t keys[] = {
	[KEY_NAME] = { "WindowName", _parse_name, AT(window.name) },
	[KEY_DAYS] = { "Days", _parse_days, AT(window.days) },
	[KEY_HOURS] = { "Hours", _parse_hours, AT(window) },
	[KEY_EXCEPT] = { "Except", _parse_holidays, AT(window.holidays) },
	[KEY_START] = { "Start", _parse_moment, AT(window.start) },
	[KEY_END] = { "End", _parse_moment, AT(window.end) },
	[KEY_SPILL] = { "Spill", cop_field_duration_or_unlimited,
			AT(window.spill) },
	[KEY_DEDICATED] = { "Dedicated", cop_field_yes_no,
			    AT(window.dedicated) },
};

static void _check_bounds(cop_reader_t *reader, const cop_window_t *window)
{
	if (window->end && window->end <= window->start)
		cop_reader_error(reader, window->origin,
				 "End must be after Start");
	if (window->dedicated && cop_window_is_unbroken(window) &&
	    !window->start && !window->end)
		cop_reader_error(
			reader, window->origin,
			"a Dedicated window that is always open would stop all other queues; bound it with Days, Hours, Start or End");
}

static void _finish(cop_reader_t *reader, void *draft)
{
	window_draft_t *line = draft;
	cop_window_t *window = &line->window;
	const window_draft_t *first;

	window->origin = line->draft.origin;
	if (cop_draft_lacks(draft, COP_BIT(KEY_DAYS)))
		window->days = COP_EVERY_DAY;
	if (cop_draft_lacks(draft, COP_BIT(KEY_SPILL)))
		window->spill = COP_UNLIMITED;
	if (!line->draft.wrong)
		_check_bounds(reader, window);
	if (!window->name)
		return;
	first = cop_map_get_name(&reader->windows, window->name);
	if (first) {
		cop_reader_repeated(reader, window->origin, first->draft.origin,
				    "window %.64s is declared already",
				    window->name);
		return;
	}
	cop_map_set_name(&reader->windows, window->name, line);
	cop_vec_add(&reader->policy->windows, window);
}

extern const cop_window_t *cop_window_found(const cop_ref_t *ref)
{
	const window_draft_t *line = ref ? ref->found : NULL;

	return line ? &line->window : NULL;
}

const cop_line_spec_t cop_window_spec = {
	.keys = keys,
	.key_count = COP_COUNT(keys),
	.draft_size = sizeof(window_draft_t),
	.most = COP_CONF_MAX_WINDOWS,
	.finish = _finish,
};
