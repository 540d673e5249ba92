/* store.c - a folder of tallies: one for each day, and one that is current */
#include "src/common/totals/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/totals/format.h"
#include "src/common/util/file.h"
#include "src/common/util/text.h"

#define CURRENT "current"
#define DAY_FORMAT "%Y-%m-%d"
#define MAX_BYTES (1 << 30) /* of one file */

typedef struct {
	char text[32];
} name_t;

static time_t _day_of(time_t time)
{
	return time - time % COP_DAY;
}

static name_t _name_of(time_t day)
{
	struct tm fields;
	name_t name;

	strftime(name.text, sizeof(name.text), DAY_FORMAT,
		 gmtime_r(&day, &fields));
	return name;
}

/* RET the day that a file is named for, or -1 */
static time_t _parse_name(const char *name)
{
	struct tm fields = { 0 };
	const char *rest = strptime(name, DAY_FORMAT, &fields);

	return rest && !*rest ? timegm(&fields) : -1;
}

static int _is_day(const struct dirent *entry)
{
	return _parse_name(entry->d_name) >= 0;
}

/* RET the day of the nth newest file, or of the oldest if there are fewer */
static time_t _nth_newest(const cop_store_t *store, int n, time_t otherwise)
{
	struct dirent **days = NULL;
	int count = scandir(store->folder, &days, _is_day, alphasort);
	time_t day = otherwise;

	if (count > 0)
		day = _parse_name(days[COP_MAX(count - n, 0)]->d_name);
	while (count > 0)
		free(days[--count]);
	free(days);
	return day;
}

static void _set_aside(const cop_store_t *store, const char *path,
		       const char *why)
{
	char *aside = cop_format("%s.damaged", path);
	cop_error_t err;

	for (int n = 2; !access(aside, F_OK); n++) {
		free(aside);
		aside = cop_format("%s.damaged.%d", path, n);
	}
	if (rename(path, aside))
		cop_error_set(&err, "%s is passed over, as %s", path, why);
	else
		cop_error_set(&err, "%s is set aside as %s, as %s", path,
			      basename(aside), why);
	store->complain(err.text);
	free(aside);
}

/*
 * A fault in reading may pass, and so does not count as damage.
 * OUT tally - NULL if there is no such file, or if it was damaged
 * RET 0, or -1 with err set
 */
static int _read(const cop_store_t *store, const char *path,
		 cop_tally_t **tally, cop_error_t *err)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), result = 0;
	char *text = NULL;
	struct stat status;
	size_t size;

	*tally = NULL;
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (fd >= 0 && !fstat(fd, &status) &&
	    (!S_ISREG(status.st_mode) || status.st_size > MAX_BYTES))
		_set_aside(store, path, "it is no plain file of at most 1 GB");
	else if (fd < 0 || !(text = cop_text_read(fd, MAX_BYTES, &size)))
		result = cop_error_set(err, "reading %s fails: %m", path);
	else if (!(*tally = cop_tally_parse(text, size, err)))
		_set_aside(store, path, err->text);
	if (fd >= 0)
		close(fd);
	free(text);
	return result;
}

extern int cop_store_write(const cop_store_t *store, const char *name,
			   const cop_tally_t *tally, cop_error_t *err)
{
	char *text = cop_tally_format(tally);
	int result = 0;

	if ((mkdir(store->folder, 0700) && errno != EEXIST) ||
	    cop_file_replace(store->folder, name, text))
		result = cop_error_set(err, "cannot write %s/%s: %m",
				       store->folder, name);
	free(text);
	return result;
}

/*
 * RET a new tally: the day's file, and what the current one has after that and
 *	before until; or NULL with err set
 */
static cop_tally_t *_gather_day(const cop_store_t *store, time_t day,
				time_t until, cop_error_t *err)
{
	const cop_totals_t *current = store->current->totals;
	char *path = cop_format("%s/%s", store->folder, _name_of(day).text);
	cop_tally_t *tally;
	int result = _read(store, path, &tally, err);
	time_t filed = tally ? tally->totals->end : day;

	free(path);
	if (result < 0)
		return NULL;
	if (!tally)
		tally = cop_tally_create(COP_MAX(day, current->start));
	until = COP_MIN(until, day + COP_DAY);
	cop_totals_merge(tally->totals, current, filed, until);
	tally->totals->end = COP_MAX(filed, COP_MIN(until, current->end));
	return tally;
}

static void _drop_hours_before(cop_tally_t *tally, time_t time)
{
	cop_totals_t *rest = cop_totals_create(time, COP_HOUR);

	cop_totals_merge(rest, tally->totals, time, COP_UNLIMITED);
	rest->end = tally->totals->end;
	cop_totals_destroy(tally->totals);
	tally->totals = rest;
}

static int _file_first_day(cop_store_t *store, time_t until, cop_error_t *err)
{
	time_t day = _day_of(store->current->totals->start);
	cop_tally_t *tally = _gather_day(store, day, until, err);
	int result = tally ? 0 : -1;

	if (tally && tally->totals->rows.count)
		result = cop_store_write(store, _name_of(day).text, tally, err);
	if (!result)
		_drop_hours_before(store->current,
				   COP_MIN(until, day + COP_DAY));
	cop_tally_destroy(tally);
	return result;
}

/* Days go by their number, so that a clock that is set wrong removes few. */
static void _remove_old_days(const cop_store_t *store)
{
	time_t first_kept = _nth_newest(store, COP_STORE_DAYS, 0);

	for (time_t day = _nth_newest(store, INT32_MAX, first_kept);
	     day < first_kept; day += COP_DAY) {
		char *path =
			cop_format("%s/%s", store->folder, _name_of(day).text);

		unlink(path);
		free(path);
	}
}

/* RET the scope in whole hours, and without the days before all totals */
static cop_scope_t _bound(const cop_store_t *store, const cop_scope_t *scope)
{
	const cop_totals_t *current = store->current->totals;
	time_t first = _nth_newest(store, INT32_MAX, current->start);
	cop_scope_t bound = *scope;

	bound.start = COP_MAX(cop_totals_floor(current, scope->start),
			      COP_MIN(first, current->start));
	bound.end =
		COP_MIN(cop_totals_floor(current, scope->end + COP_HOUR - 1),
			current->end);
	return bound;
}

static cop_summary_t *_begin_summary(cop_scope_t scope,
				     const cop_totals_t *first)
{
	scope.start = COP_MAX(scope.start, first->start);
	return cop_summary_create(&scope, COP_HOUR);
}

extern cop_store_t *cop_store_open(const char *folder, time_t now,
				   void (*complain)(const char *message))
{
	cop_store_t *store = cop_calloc(1, sizeof(*store));
	char *path = cop_format("%s/" CURRENT, folder);
	cop_error_t err;

	store->folder = cop_strdup(folder);
	store->complain = complain;
	if (_read(store, path, &store->current, &err) < 0)
		_set_aside(store, path, err.text);
	if (!store->current)
		store->current = cop_tally_create(now);
	free(path);
	return store;
}

extern void cop_store_close(cop_store_t *store)
{
	if (!store)
		return;
	cop_tally_destroy(store->current);
	free(store->folder);
	free(store);
}

extern int cop_store_save(cop_store_t *store, cop_error_t *err)
{
	const cop_totals_t *totals = store->current->totals;
	time_t over = cop_totals_floor(totals, totals->end);
	bool has_hours_over = totals->start < over;
	int result = 0;

	while (!result && store->current->totals->start < over)
		result = _file_first_day(store, over, err);
	if (has_hours_over)
		_remove_old_days(store);
	return cop_store_write(store, CURRENT, store->current, err) < 0 ?
		       -1 :
		       result;
}

extern cop_tally_t *cop_store_read(const cop_store_t *store, const char *name)
{
	char *path = cop_format("%s/%s", store->folder, name);
	cop_tally_t *tally;
	cop_error_t err;

	if (_read(store, path, &tally, &err) < 0)
		store->complain(err.text);
	free(path);
	return tally;
}

extern cop_tally_t *cop_store_day(const cop_store_t *store, time_t day)
{
	cop_error_t err;
	cop_tally_t *tally = _gather_day(store, day, COP_UNLIMITED, &err);

	if (!tally)
		store->complain(err.text);
	return tally;
}

extern cop_summary_t *cop_store_sum_up(cop_store_t *store,
				       const cop_scope_t *scope,
				       bool (*go_on)(void), int *missing_days)
{
	cop_scope_t bound = _bound(store, scope);
	cop_summary_t *summary = NULL;

	*missing_days = 0;
	for (time_t day = _day_of(bound.start);
	     day < bound.end && bound.start <= bound.end; day += COP_DAY) {
		cop_tally_t *tally;

		if (!go_on()) {
			cop_summary_destroy(summary);
			return NULL;
		}
		tally = cop_store_day(store, day);
		if (!tally || !tally->totals->rows.count) {
			*missing_days += summary != NULL;
		} else if (tally->totals->start <= bound.end) {
			if (!summary)
				summary = _begin_summary(bound, tally->totals);
			cop_summary_add(summary, tally->totals);
		}
		cop_tally_destroy(tally);
		if (summary && summary->overflows)
			break;
	}
	bound.start = bound.end;
	return summary ? summary : cop_summary_create(&bound, COP_HOUR);
}
