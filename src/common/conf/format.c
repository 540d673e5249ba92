/* format.c - write values as coppice.conf does */
#include "src/common/conf/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_EXACT 1e18

static cop_formatted_t _decimal(double number, int decimals, const char *unit)
{
	cop_formatted_t result;
	size_t length;

	if (!(number > -LARGEST_EXACT && number < LARGEST_EXACT))
		return (cop_formatted_t){ "UNLIMITED" };
	snprintf(result.text, sizeof(result.text), "%.*f", decimals, number);
	length = strlen(result.text);
	while (result.text[length - 1] == '0')
		length--;
	if (result.text[length - 1] == '.')
		length--;
	snprintf(result.text + length, sizeof(result.text) - length, "%s",
		 unit);
	return result;
}

static bool _is_whole(double number)
{
	return number >= 1 && number < LARGEST_EXACT &&
	       number == (double) (int64_t) number;
}

extern cop_formatted_t cop_format_number(double number)
{
	return _decimal(number, 6, "");
}

extern cop_formatted_t cop_format_percent(double fraction)
{
	return _decimal(100 * fraction, 6, "%");
}

extern cop_formatted_t cop_format_amount(int resource, double amount)
{
	const double giga = 1024, tera = giga * 1024;

	if (resource != COP_MEM || amount == 0)
		return _decimal(amount, 2, "");
	if (_is_whole(amount / tera))
		return _decimal(amount / tera, 2, "T");
	if (_is_whole(amount / giga))
		return _decimal(amount / giga, 2, "G");
	if (amount < 1)
		return _decimal(amount * 1024, 2, "K");
	return _decimal(amount, 2, "M");
}

extern cop_formatted_t cop_format_duration(int64_t seconds)
{
	cop_formatted_t result = { "UNLIMITED" };
	unsigned rest;
	int length = 0;

	if (seconds == COP_UNLIMITED)
		return result;
	if (seconds < 0)
		seconds = 0;
	rest = seconds % 86400;
	if (seconds >= 86400)
		length = snprintf(result.text, sizeof(result.text),
				  "%" PRId64 "-", seconds / 86400);
	snprintf(result.text + length, sizeof(result.text) - length,
		 "%02u:%02u:%02u", rest / 3600, rest / 60 % 60, rest % 60);
	return result;
}
