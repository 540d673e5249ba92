/* value.c - the forms of single values */
#include "src/common/conf/value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_NUMBER 1e15
#define MAX_SECONDS INT32_MAX /* as in Slurm: 68 years */
#define MAX_SITE_NAME 256
#define MAX_HOSTS (1 << 20)
#define MAX_FIELDS 6

/* Numbers with one mark between each two: 1-12:30 has the marks "-:" */
typedef struct {
	int64_t numbers[MAX_FIELDS];
	char marks[MAX_FIELDS];
} fields_t;

/* One way to write a time, and the seconds that each of its numbers counts */
typedef struct {
	const char *marks;
	int64_t units[4];
} time_form_t;

extern int cop_value_choice(const char *text, const char *const *words,
			    cop_error_t *err)
{
	cop_guess_t guess = { .word = text };
	char list[128] = "";

	for (int i = 0; words[i]; i++)
		if (!strcasecmp(text, words[i]))
			return i;
	for (int i = 0; words[i]; i++) {
		size_t length = strlen(list);
		const char *separator = words[i + 1] ? ", " : " or ";

		snprintf(list + length, sizeof(list) - length, "%s%s",
			 i ? separator : "", words[i]);
		cop_guess_try(&guess, words[i]);
	}
	if (guess.best)
		return cop_error_set(err, "expected %s; did you mean %s?", list,
				     guess.best);
	return cop_error_set(err, "expected %s", list);
}

extern const char *cop_value_number(const char *text, double *number)
{
	size_t whole = strspn(text, COP_DIGITS), decimals = 0;
	long double digits = 0, scale = 1;

	if (text[whole] == '.')
		decimals = strspn(text + whole + 1, COP_DIGITS);
	if ((!whole && !decimals) || whole > 30)
		return NULL;
	for (size_t i = 0; i < whole; i++)
		digits = 10 * digits + (text[i] - '0');
	for (size_t i = 1; i <= COP_MIN(decimals, 18); i++) {
		digits = 10 * digits + (text[whole + i] - '0');
		scale *= 10;
	}
	*number = (double) (digits / scale);
	if (*number > MAX_NUMBER)
		return NULL;
	return text + whole + (decimals ? 1 + decimals : 0);
}

extern int cop_value_integer(const char *text, int64_t least, int64_t most,
			     int64_t *number, cop_error_t *err)
{
	const char *digits = text + (*text == '-' || *text == '+');
	int64_t value = strtoll(text, NULL, 10);

	if (!cop_text_is_of(digits, COP_DIGITS) || value < least ||
	    value > most)
		return cop_error_set(err,
				     "expected a whole number from %" PRId64
				     " to %" PRId64,
				     least, most);
	*number = value;
	return 0;
}

extern int cop_value_percent(const char *text, double *fraction,
			     cop_error_t *err)
{
	double number;
	const char *unit = cop_value_number(text, &number);

	if (!unit || strcmp(unit, "%") != 0 || number > 100)
		return cop_error_set(err,
				     "expected a percent from 0%% to 100%%");
	*fraction = number / 100;
	return 0;
}

extern int cop_value_memory(const char *text, double *mb, cop_error_t *err)
{
	static const char *const units[] = { "KB", "MB", "GB", "TB", "PB" };
	const char *unit = cop_value_number(text, mb);
	double scale = 1.0 / 1024;

	if (unit && !*unit)
		return 0;
	for (size_t i = 0; unit && i < COP_COUNT(units); i++) {
		if (!strncasecmp(unit, units[i], strlen(unit)) &&
		    *mb * scale <= MAX_NUMBER) {
			*mb *= scale;
			return 0;
		}
		scale *= 1024;
	}
	return cop_error_set(err, "expected MB, or a size such as 512M or 4G");
}

extern bool cop_value_is_unlimited(const char *text)
{
	return !strcasecmp(text, "UNLIMITED") ||
	       !strcasecmp(text, "INFINITE") || !strcmp(text, "-1");
}

static bool _split_fields(const char *text, fields_t *fields)
{
	*fields = (fields_t){ 0 };
	for (int i = 0; i < MAX_FIELDS; i++) {
		size_t digits = strspn(text, COP_DIGITS);

		if (!digits || digits > 10)
			return false;
		fields->numbers[i] = strtoll(text, NULL, 10);
		text += digits;
		if (!*text)
			return true;
		fields->marks[i] = *text++;
	}
	return false;
}

/* forms ends with NULL marks, and expected describes them. */
static int _read_time(const char *text, const time_form_t *forms,
		      const char *expected, int64_t *seconds, cop_error_t *err)
{
	fields_t fields;
	bool split = _split_fields(text, &fields);
	int64_t sum = 0;

	while (forms->marks &&
	       strncmp(forms->marks, fields.marks, MAX_FIELDS) != 0)
		forms++;
	if (!split || !forms->marks)
		return cop_error_set(err, "expected %s", expected);
	for (size_t i = 0; i < COP_COUNT(forms->units); i++)
		sum += fields.numbers[i] * forms->units[i];
	if (sum > MAX_SECONDS)
		return cop_error_set(err, "it is more than 68 years");
	*seconds = sum;
	return 0;
}

extern int cop_value_duration(const char *text, int64_t *seconds,
			      cop_error_t *err)
{
	static const time_form_t forms[] = {
		{ "", { 1 } },
		{ "::", { 3600, 60, 1 } },
		{ "-::", { 86400, 3600, 60, 1 } },
		{ 0 },
	};

	return _read_time(text, forms, "seconds or [days-]hh:mm:ss", seconds,
			  err);
}

extern int cop_value_time_limit(const char *text, int64_t *seconds,
				cop_error_t *err)
{
	static const time_form_t forms[] = {
		{ "", { 60 } },
		{ ":", { 60, 1 } },
		{ "::", { 3600, 60, 1 } },
		{ "-", { 86400, 3600 } },
		{ "-:", { 86400, 3600, 60 } },
		{ "-::", { 86400, 3600, 60, 1 } },
		{ 0 },
	};

	if (_read_time(text, forms,
		       "minutes, mm:ss, hh:mm:ss or days-hh[:mm[:ss]]", seconds,
		       err) < 0)
		return -1;
	*seconds = (*seconds + 59) / 60 * 60;
	return 0;
}

extern int cop_value_time_of_day(const char *text, int *seconds,
				 cop_error_t *err)
{
	fields_t fields;
	const int64_t *at = fields.numbers;

	if (!_split_fields(text, &fields) ||
	    (strcmp(fields.marks, ":") != 0 &&
	     strcmp(fields.marks, "::") != 0) ||
	    at[1] > 59 || at[2] > 59 ||
	    3600 * at[0] + 60 * at[1] + at[2] > 86400)
		return cop_error_set(
			err, "expected a time of day from 00:00 to 24:00");
	*seconds = (int) (3600 * at[0] + 60 * at[1] + at[2]);
	return 0;
}

/* RET the midnight at which the date starts, or -1 if there is no such day */
static time_t _midnight(const int64_t *date)
{
	struct tm tm = { 0 };
	time_t wall;

	if (date[0] < 1971 || date[0] > 9999 || date[1] > 12 || date[2] > 31)
		return -1;
	tm.tm_year = (int) date[0] - 1900;
	tm.tm_mon = (int) date[1] - 1;
	tm.tm_mday = (int) date[2];
	wall = timegm(&tm);
	return (tm.tm_mon == date[1] - 1) ? wall : -1;
}

extern int cop_value_date(const char *text, time_t *wall, cop_error_t *err)
{
	fields_t fields;
	int seconds = 0;

	if (!_split_fields(text, &fields) ||
	    (strcmp(fields.marks, "--") != 0 &&
	     strncasecmp(fields.marks, "--T", 3) != 0))
		return cop_error_set(
			err,
			"expected a date such as 2027-01-31 or 2027-01-31T08:00");
	if (fields.marks[2] &&
	    cop_value_time_of_day(strpbrk(text, "Tt") + 1, &seconds, err) < 0)
		return -1;
	*wall = _midnight(fields.numbers);
	if (*wall < 0)
		return cop_error_set(err,
				     "there is no such day from 1971 to 9999");
	*wall += seconds;
	return 0;
}

extern int cop_value_own_name(const char *text, cop_error_t *err)
{
	if (!cop_text_is_of(text, COP_LETTERS COP_DIGITS "_-") ||
	    *text == '-' || strlen(text) > COP_MAX_NAME)
		return cop_error_set(
			err,
			"a name is 1 to %d letters, digits, _ and -, and does not start with -",
			COP_MAX_NAME);
	return 0;
}

extern int cop_value_site_name(const char *text, cop_error_t *err)
{
	const char *bad = strpbrk(text, ",;=*\"'");

	if (!*text)
		return cop_error_set(err, "a name is empty");
	if (strlen(text) > MAX_SITE_NAME)
		return cop_error_set(err, "a name is longer than %d bytes",
				     MAX_SITE_NAME);
	if (bad && *bad == ',')
		return cop_error_set(err, "expected one name, not a list");
	if (bad)
		return cop_error_set(err, "a name cannot have %c in it", *bad);
	if (!cop_text_is_printable(text))
		return cop_error_set(err, "a name must be printable UTF-8");
	return 0;
}

/* Steps over a number in a host range. RET it, or -1 */
static int64_t _host_number(const char **at)
{
	size_t digits = strspn(*at, COP_DIGITS);
	int64_t number = (digits && digits < 10) ? strtoll(*at, NULL, 10) : -1;

	*at += digits;
	return number;
}

/* Steps over [1-4,9]. RET how many numbers that is, or -1 */
static double _count_ranges(const char **at)
{
	double count = 0;

	do {
		int64_t low, high;

		++*at;
		low = high = _host_number(at);
		if (**at == '-') {
			++*at;
			high = _host_number(at);
		}
		if (low < 0 || high < low)
			return -1;
		count += (double) (high - low + 1);
	} while (**at == ',');
	if (**at != ']')
		return -1;
	++*at;
	return count;
}

/* Steps over r[1-2]n[1-8]. RET how many hosts that is, or -1 */
static double _count_hosts(const char **at)
{
	const char *start = *at;
	double count = 1;

	while (count > 0) {
		*at += strspn(*at, COP_LETTERS COP_DIGITS "_-.");
		if (**at != '[')
			break;
		count *= _count_ranges(at);
	}
	return (*at == start || (**at && **at != ',')) ? -1 : count;
}

extern int cop_value_hosts(const char *text, cop_error_t *err)
{
	double total = 0;

	do {
		double count = _count_hosts(&text);

		if (count < 0)
			return cop_error_set(
				err,
				"expected a host list such as n[01-16,20],gpu1");
		total += count;
	} while (*text++);
	if (total > MAX_HOSTS)
		return cop_error_set(err, "more than %d nodes", MAX_HOSTS);
	return 0;
}
