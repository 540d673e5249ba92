/* store_test.c - totals on disk: their format, their days and their faults */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/report/period.h"
#include "src/common/totals/format.h"
#include "src/common/totals/store.h"
#include "src/common/util/file.h"
#include "src/common/util/text.h"
#include "testsuite/unit/sim_suite.h"

#define FIRST_DAY "2027-01-04" /* of START_TIME */
#define HEAD COP_TALLY_HEADER "period 0 0\nresources jobs cpu mem node\n"

static char folder[] = "/tmp/coppice-store-XXXXXX";
static cop_store_t *store;
static cop_error_t complaint;
static int missing_days;

static void _complain(const char *message)
{
	cop_error_set(&complaint, "%s", message);
}

static bool _go_on(void)
{
	return true;
}

/* As after a crash: what has not been saved is gone. */
static void _reopen(time_t now)
{
	cop_store_close(store);
	store = cop_store_open(folder, now, _complain);
}

static void _open(void)
{
	ck_assert(mkdtemp(strcpy(folder, "/tmp/coppice-store-XXXXXX")));
	ck_assert_int_eq(chdir(folder), 0);
	_reopen(START_TIME);
}

static int _remove(const char *path, const struct stat *status, int kind,
		   struct FTW *walk)
{
	(void) status, (void) kind, (void) walk;
	return remove(path);
}

static void _close(void)
{
	cop_store_close(store);
	store = NULL;
	ck_assert_int_eq(nftw(folder, _remove, 4, FTW_DEPTH), 0);
}

/* The queue a holds one CPU from the store's end, for so many half hours. */
static void _use(int half_hours)
{
	cop_tally_t *tally = cop_tally_create(store->current->totals->end);
	cop_totals_t *totals = tally->totals;
	cop_totals_row_t *row = cop_totals_row(totals, "main", "a", "root");
	cop_cell_t used = { COP_TOTAL_USED, COP_CPU, 0, COP_HOUR / 2.0 };

	for (; half_hours--; totals->end += COP_HOUR / 2)
		cop_totals_add(
			totals, row,
			&(cop_span_t){ cop_totals_floor(totals, totals->end),
				       1,
				       { &used, 1, 1 } });
	cop_tally_update(store->current, tally);
}

static void _save(void)
{
	cop_error_t err;

	ck_assert_msg(!cop_store_save(store, &err), "%s", err.text);
}

static double _cpu_hours(time_t start, time_t end)
{
	cop_summary_t *summary = cop_store_sum_up(
		store, &(cop_scope_t){ .start = start, .end = end }, _go_on,
		&missing_days);
	double seconds = 0;

	COP_EACH (const cop_summary_row_t, row, &summary->queues)
		seconds += cop_cells_get(&row->cells, COP_TOTAL_USED, COP_CPU);
	cop_summary_destroy(summary);
	return seconds / COP_HOUR;
}

static double _all_cpu_hours(void)
{
	return _cpu_hours(0, UINT32_MAX);
}

static char *_read(const char *path)
{
	FILE *file = fopen(path, "r");
	size_t size;
	char *text;

	ck_assert_msg(file, "cannot open %s", path);
	text = cop_text_read(fileno(file), 1 << 20, &size);
	fclose(file);
	return text;
}

static char *_read_sample(int version)
{
	char *path =
		cop_format("%s/testsuite/formats/coppice_totals.%d",
			   getenv("srcdir") ? getenv("srcdir") : ".", version);
	char *text = _read(path);

	free(path);
	return text;
}

/* RET whether text is a tally; frees text */
static bool _parses(char *text, size_t size)
{
	cop_tally_t *tally = cop_tally_parse(text, size, &complaint);
	bool parses = tally;

	cop_tally_destroy(tally);
	free(text);
	return parses;
}

static bool _parses_with_checksum(const char *body)
{
	char *text = cop_format("%s" COP_TALLY_LAST_LINE, body,
				cop_tally_checksum(body, strlen(body)));

	return _parses(text, strlen(text));
}

START_TEST(the_sample_is_read_and_written_as_it_was)
{
	char *sample = _read_sample(2), *text = cop_strdup(sample);
	cop_tally_t *tally = cop_tally_parse(text, strlen(text), &complaint);
	const cop_counters_t *counters;

	ck_assert_msg(tally, "%s", complaint.text);
	counters = tally->counters.items[0];
	ck_assert_str_eq(counters->queue, "users.ann%20lee");
	ck_assert_uint_eq(counters->counts.preempted, 3);
	assert_near(counters->counts.gpu_lost, 1800);
	ck_assert_uint_eq(counters->counts.ended[6], 2);
	free(text);
	text = cop_tally_format(tally);
	ck_assert_str_eq(text, sample);
	cop_tally_destroy(tally);
	free(text);
	free(sample);
}
END_TEST

START_TEST(version_1_is_read_with_nothing_lost)
{
	char *sample = _read_sample(1), *text = cop_strdup(sample);
	cop_tally_t *tally = cop_tally_parse(text, strlen(text), &complaint);
	size_t head = strlen(COP_TALLY_HEADER);

	ck_assert_msg(tally, "%s", complaint.text);
	free(text);
	text = cop_tally_format(tally);
	*strstr(text, "\nend ") = *strstr(sample, "\nend ") = '\0';
	ck_assert_str_eq(text + head, sample + head);
	cop_tally_destroy(tally);
	free(text);
	free(sample);
}
END_TEST

START_TEST(any_changed_byte_or_cut_is_noticed)
{
	char *sample = _read_sample(2);
	size_t size = strlen(sample);

	for (size_t i = 0; i < size; i++) {
		char *changed = cop_strdup(sample);

		changed[i] ^= 1;
		ck_assert(!_parses(changed, size));
		ck_assert(!_parses(cop_format("%.*s", (int) i, sample), i));
	}
	free(sample);
}
END_TEST

START_TEST(a_checksum_does_not_excuse_a_wrong_line)
{
	static const char *const wrong[] = {
		HEAD "hours 1 1 u1=1\n",
		HEAD "row p q r\nhours 1 1 u4=1\n",
		HEAD "row p q r\nhours 1 1 d5=1\n",
		HEAD "row p q r\nhours 1 1 u1=nan\n",
		HEAD "row p q r\nhours 1 0 u1=1\n",
		HEAD "row p q r\nhours -1 1 u1=1\n",
		HEAD "row p q r\nhours 1 1 z=1\n",
		HEAD "row p q\n",
		HEAD "resources cpu\n",
		HEAD "row p q r\nhours 1 1 p10=1\n",
		HEAD "counters p q 0 0 0 0 0 0 0 0 p10=1\n",
		"coppice-totals 3\n",
	};

	ck_assert(_parses_with_checksum(HEAD "row p q r\nhours 1 1 u1=1\n"));
	for (size_t i = 0; i < COP_COUNT(wrong); i++)
		ck_assert_msg(!_parses_with_checksum(wrong[i]), "%s", wrong[i]);
}
END_TEST

START_TEST(hours_that_are_over_go_to_their_days)
{
	char *day;

	_open();
	for (int i = 0; i < 2 * 50 + 1; i++) {
		_use(1);
		_save();
	}
	_reopen(0);
	ck_assert_int_eq(store->current->totals->start,
			 START_TIME + 50 * COP_HOUR);
	assert_near(_all_cpu_hours(), 50.5);
	assert_near(_cpu_hours(START_TIME + 23 * COP_HOUR + 1,
			       START_TIME + 25 * COP_HOUR),
		    2);
	assert_near(_cpu_hours(1, START_TIME), 0);
	assert_near(_cpu_hours(START_TIME + 51 * COP_HOUR, UINT32_MAX), 0);
	day = _read(FIRST_DAY);
	assert_says(day, "\nhours 499728 24 u1=3600\nend ");
	free(day);
	_close();
}
END_TEST

START_TEST(a_crash_between_two_files_counts_no_hour_twice)
{
	char *before;

	_open();
	_use(1);
	_save();
	before = _read("current");
	_use(2);
	_save();
	ck_assert_int_eq(cop_file_replace(folder, "current", before), 0);
	_reopen(0);
	_use(3);
	assert_near(_all_cpu_hours(), 2);
	_save();
	assert_near(_all_cpu_hours(), 2);
	free(before);
	_close();
}
END_TEST

START_TEST(what_cannot_be_written_is_kept_until_it_can)
{
	cop_error_t err;

	_open();
	ck_assert_int_eq(mkdir("2027-01-05.new", 0700), 0);
	_use(2 * 60);
	ck_assert_int_eq(cop_store_save(store, &err), -1);
	assert_says(err.text, "2027-01-05: Is a directory");
	assert_near(_all_cpu_hours(), 60);
	ck_assert_int_eq(rmdir("2027-01-05.new"), 0);
	_save();
	_reopen(0);
	assert_near(_all_cpu_hours(), 60);
	_close();
}
END_TEST

START_TEST(a_damaged_file_is_set_aside_and_costs_no_other)
{
	_open();
	_use(2 * 72 + 1);
	_save();
	ck_assert_int_eq(truncate("2027-01-05", 40), 0);
	assert_near(_all_cpu_hours(), 48.5);
	ck_assert_int_eq(missing_days, 1);
	assert_says(complaint.text, "set aside as 2027-01-05.damaged");
	for (int i = 0; i < 2; i++) {
		unlink("current");
		ck_assert_int_eq(mkfifo("current", 0600), 0);
		_reopen(START_TIME + 73 * COP_HOUR);
	}
	assert_says(complaint.text, "set aside as current.damaged.2");
	assert_near(_all_cpu_hours(), 48);
	_close();
}
END_TEST

START_TEST(four_hundred_days_are_kept)
{
	_open();
	_use(2 * 24 * 410);
	_save();
	assert_near(_all_cpu_hours(), 24 * COP_STORE_DAYS);
	assert_near(_cpu_hours(START_TIME + 10 * COP_DAY, UINT32_MAX),
		    24 * 400);
	_close();
}
END_TEST

/* RET the answer as the command reads it */
static json_object *_report(bool series)
{
	cop_period_request_t *request = cop_period_request_create(
		NULL, &(cop_viewer_t){ 0 },
		&(cop_question_t){ .end = UINT32_MAX, .series = series }, NULL);
	json_object *sent = cop_period_report(store, request, _go_on);
	json_object *answer = json_tokener_parse(cop_json_write(sent));

	json_object_put(sent);
	cop_period_request_destroy(request);
	return answer;
}

START_TEST(a_page_of_too_many_queues_is_refused)
{
	cop_cell_t job = { COP_TOTAL_JOBS, 0, 0, 1 };
	json_object *answer, *queues;

	_open();
	_use(1);
	for (int i = 0; i < COP_PERIOD_MAX_PLOTTED; i++) {
		cop_totals_t *totals = store->current->totals;
		char *name = cop_format("u.%d", i);

		cop_totals_add(totals,
			       cop_totals_row(totals, "main", name, "u"),
			       &(cop_span_t){ START_TIME, 1, { &job, 1, 1 } });
		free(name);
	}
	answer = _report(true);
	assert_says(cop_json_get_text(answer, "error"),
		    "a page has room for 5000 queues");
	json_object_put(answer);
	answer = _report(false);
	ck_assert(!json_pointer_get(answer, "/runs/0/queues", &queues));
	ck_assert_uint_eq(cop_json_count(queues), COP_PERIOD_MAX_PLOTTED + 1);
	ck_assert_str_eq(cop_json_get_text(cop_json_at(queues, 1), "name"),
			 "u.0");
	json_object_put(answer);
	_close();
}
END_TEST

START_TEST(counters_go_to_the_nearest_queue_that_is_left)
{
	cop_tally_t *saved = cop_tally_create(0), *left = cop_tally_create(0);

	open_cluster("QueueName=a\nQueueName=a.x\nQueueName=a.y\nQueueName=b\n",
		     1, 1);
	share_of("a.x", "main")->history.preempted = 1;
	share_of("a.y", "main")->history.preempted = 2;
	share_of("b", "main")->history.served = 4;
	cop_tally_take_counters(saved, sim->ledger);
	load_policy("QueueName=a\nQueueName=a.x\nQueueName=c\n");
	cop_tally_restore_counters(saved, sim->ledger, left);
	ck_assert_uint_eq(share_of("a.x", "main")->history.preempted, 1);
	ck_assert_uint_eq(share_of("a", "main")->history.preempted, 2);
	ck_assert_uint_eq(left->counters.count, 1);
	cop_tally_destroy(saved);
	cop_tally_destroy(left);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		the_sample_is_read_and_written_as_it_was,
		version_1_is_read_with_nothing_lost,
		any_changed_byte_or_cut_is_noticed,
		a_checksum_does_not_excuse_a_wrong_line,
		hours_that_are_over_go_to_their_days,
		a_crash_between_two_files_counts_no_hour_twice,
		what_cannot_be_written_is_kept_until_it_can,
		a_damaged_file_is_set_aside_and_costs_no_other,
		four_hundred_days_are_kept,
		a_page_of_too_many_queues_is_refused,
		counters_go_to_the_nearest_queue_that_is_left,
	};

	return sim_suite("store", tests, COP_COUNT(tests));
}
