/* history_test.c - the readers of sacct's text and JSON, and of SWF */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/util/text.h"
#include "testsuite/unit/history_print.h"
#include "testsuite/unit/unit.h"

#define LEAST "JobID|Submit|Elapsed|NCPUS"
#define RUNS "JobID|State|Submit|Start|End|NCPUS\n"
#define NAMED "JobID|JobName|User|Constraints|Submit|Elapsed|NCPUS|Comment\n"
#define NOVEMBER 1793520000 /* 2026-11-01T08:00:00 in UTC */

/* What a history prints as, or its error */
typedef struct {
	const char *text, *expected;
} case_t;

static const case_t forms[] = {
	{ "ncpus|ELAPSEDRAW|submit|jobidraw\n2|60|5|1\n",
	  "1 cpus=2 submit=5 time=60\n" },
	{ "\xef\xbb\xbf" LEAST "|\r\n\r\n1|5|01:00|2|\r\n" LEAST "|\r\n2|6|0|1",
	  "1 cpus=2 submit=5 time=60\n2 cpus=1 submit=6\n" },
	{ "JobID^|^Submit^|^Elapsed^|^NCPUS^|^Comment\n1^|^5^|^9^|^2^|^a^|^b\n",
	  "1 comment=a^|^b cpus=2 submit=5 time=9\n" },
	{ "JobID\tSubmit\tElapsed\tNCPUS\r1\t5\t1-00:00:01\t2\r",
	  "1 cpus=2 submit=5 time=86401\n" },
	{ "$ sacct -o JobID\n" LEAST "\n1|5|9|2\n",
	  "1 cpus=2 submit=5 time=9\n1: the line is above the header; line 1\n" },
	{ LEAST "|Timelimit|Eligible\n1|5|9|1|Partition_Limit|20\n"
		"2|6|9|1|UNLIMITED|Unknown\n3|7|9|1|4294967294|None\n",
	  "2 cpus=1 submit=6 time=9\n3 cpus=1 submit=7 time=9\n"
	  "1 cpus=1 submit=5 held=15 time=9\n" },
	{ LEAST "\n", "" },
	{ LEAST "|SubmitLine\n1|5|9|1|/usr/bin/srun --pty /bin/sbatch\n"
		"2|5|9|1|sbatch --wrap srun a|b\n3|5|9|1|salloc\n4|5|9|1|\n",
	  "1 interactive=1 cpus=1 submit=5 time=9\n2 cpus=1 submit=5 time=9\n"
	  "3 interactive=1 cpus=1 submit=5 time=9\n4 cpus=1 submit=5 time=9\n" },
	{ LEAST
	  "\n1|5|9|1\n1.0|5|9|1\n2+0|5|9|1\n2+0.batch|5|9|1\n2+1|5|9|1\n2+1.0|5|9|1\n"
	  "4_1|5|9|1\n",
	  "1 interactive=1 cpus=1 submit=5 time=9\n2+0 cpus=1 submit=5 time=9\n"
	  "2+1 with=2+0 cpus=1 submit=5 time=9\n4_1 cpus=1 submit=5 time=9\n" },
};

static const case_t free_text[] = {
	{ NAMED "1|a|b|c|ann||5|9|1|\n2|a|ann|x|y|6|9|1|p|q\n",
	  "1 user=ann cpus=1 submit=5 time=9\n"
	  "2 user=ann constraints=x|y comment=p|q cpus=1 submit=6 time=9\n" },
	/* Only a user who is known tells these two apart. */
	{ NAMED "1|a|ann||5|9|1|\n2|a|b|ann|x|6|9|1|\n",
	  "1 user=ann cpus=1 submit=5 time=9\n"
	  "2 user=ann constraints=x cpus=1 submit=6 time=9\n" },
	{ NAMED "1|a\n\nb|c\nd|ann||5|9|1|one\ntwo | wc\n2|a|bob||6|9|1|\n",
	  "1 user=ann comment=one\ntwo | wc cpus=1 submit=5 time=9\n"
	  "2 user=bob cpus=1 submit=6 time=9\n" },
	{ "JobName|" LEAST "\na\nb|1|5|9|1\n", "1 cpus=1 submit=5 time=9\n" },
	/* As in --format=ALL, text comes before the id, and is also last. */
	{ "Account|QOS|User|Comment|" LEAST "|WorkDir\n"
	  "|||a\nb|1|5|9|1|/\n|||c\nd|2|5|9|1|/\n",
	  "1 comment=a\nb cpus=1 submit=5 time=9\n"
	  "2 comment=c\nd cpus=1 submit=5 time=9\n" },
	/* A row that was cut short takes no other with it. */
	{ NAMED "1|a|ann\n2|a\n3|a|bob||6|9|1|\n4|a|b\n",
	  "3 user=bob cpus=1 submit=6 time=9\n"
	  "3: the row has fewer columns than the header; line 2; line 3; line 5\n" },
	{ NAMED "1|a|ann||5|9|1|\nx|a|ann||5|9|1|\n",
	  "1 user=ann cpus=1 submit=5 time=9\n1: JobID is not a job id; line 3\n" },
};

static const case_t sizes[] = {
	{ "JobID|Submit|Elapsed|ReqTRES|AllocTRES\n"
	  "1|5|9|cpu=1,gres/gpu=1,mem=1G,node=1|"
	  "cpu=48,gres/gpu:a100=8,gres/gpu=8,gres/gpumem=4G,mem=62.50G,node=1\n"
	  "2|5|9|cpu=1,gres/gpu:t4=2,gres/nic:fast=1,gres/fpga=2,license/a=3|\n",
	  "1 nodes=1 cpus=48 mem=64000 gpus=8 submit=5 time=9\n"
	  "2 cpus=1 gpus=2 type=t4 gres=nic:fast:1,fpga:2 licenses=a:3 submit=5 time=9\n" },
	{ LEAST
	  "|NNodes|ReqNodes|ReqMem\n1|5|9|4|2|0.00K|1Gn\n2|5|9|4|2||500Mc\n"
	  "3|5|9|2K||1K|2048K\n4|5|9|1||0.00K|0?\n",
	  "1 nodes=2 cpus=4 mem=2048 submit=5 time=9\n"
	  "2 nodes=2 cpus=4 mem=2000 submit=5 time=9\n"
	  "3 nodes=1024 cpus=2048 mem=2 submit=5 time=9\n"
	  "4 cpus=1 submit=5 time=9\n" },
	{ LEAST "|NNodes|ReqGRES|AllocGRES\n1|5|9|2|2|gpu:k80:2|\n"
		"2|5|9|2|2|PER_JOB:gpu:3|\n3|5|9|2|2|gpu|7696487:8\n",
	  "1 nodes=2 cpus=2 gpus=4 type=k80 submit=5 time=9\n"
	  "2 nodes=2 cpus=2 gpus=3 submit=5 time=9\n"
	  "3 nodes=2 cpus=2 gpus=8 submit=5 time=9\n" },
};

static const case_t lives[] = {
	{ RUNS
	  "1|COMPLETED|31|40|90|2\n1|REQUEUED|5|10|20|1\n1|NODE_FAIL|21|25|30|1\n",
	  "1 cpus=2 submit=5 time=50 @10-20! @25-30! @40-90\n" },
	{ RUNS "1|RESIZING|5|10|20|4\n1|COMPLETED|20|20|50|2\n",
	  "1 cpus=4 submit=5 time=40 @10-50\n"
	  "Jobs that were resized keep their first size: 1.\n" },
	{ RUNS "1|PREEMPTED|5|10|20|1\n1|COMPLETED|900000|900000|900001|1\n",
	  "1 cpus=1 submit=5 time=10 @10-20!\n"
	  "1 cpus=1 submit=900000 time=1 @900000-900001\n"
	  "Jobs that were preempted or requeued, and did not run again, are replayed with the time of their last run: 1.\n"
	  "Jobs that have an earlier job's id are replayed as jobs of their own: 1.\n" },
	{ RUNS "1|COMPLETED|5|10|20|1\n1|PENDING|5|Unknown|Unknown|1\n"
	       "1|RUNNING|5|10|Unknown|1\n1|REVOKED|5|10|10|1\n",
	  "1 cpus=1 submit=5 time=10 @10-20\n"
	  "Rows that repeat another are read once: 2.\n"
	  "Rows of federated jobs that were revoked, to run on a sibling, are left out: 1.\n" },
	{ RUNS
	  "1|RUNNING|5|10|Unknown|1\n2|CANCELLED by 0|6|None|8|1\n"
	  "3|CANCELLED|6|8|8|1\n4_[1-9:2,20%2]|PENDING|70|Unknown|Unknown|1\n",
	  "1 cpus=1 submit=5 time=60 @10-70\n"
	  "8: never started; job 2; job 3; job 4_[1-9:2,20%2]\n"
	  "Jobs that had not ended are replayed with the time they had run: 1.\n" },
	{ LEAST "|Eligible\n7+1|5|9|1|8\n9|6|9|1|\n7+0|5|9|1|\n"
		"7+0|90000|9|1|\n7+1|90000|9|1|\n",
	  "9 cpus=1 submit=6 time=9\n7+0 cpus=1 submit=5 held=3 time=9\n"
	  "7+1 with=7+0 cpus=1 submit=5 held=3 time=9\n"
	  "7+0 cpus=1 submit=90000 time=9\n7+1 with=7+0 cpus=1 submit=90000 time=9\n"
	  "Jobs that have an earlier job's id are replayed as jobs of their own: 2.\n" },
	{ LEAST "|State|Timelimit\n1|5|9-00:00:00|1|RUNNING|10:00\n",
	  "1 cpus=1 submit=5 time=600 limit=600\n"
	  "Jobs that had not ended are replayed with the time they had run: 1.\n"
	  "Runaway jobs, which never ended and are over a day past their time limit, are cut to that limit: 1.\n" },
	{ LEAST "\n1|5|9|1\n2|2026-02-30T00:00:00|9|1\n3|5|soon|1\n4|5|9|1|1\n"
		"5|5|9|100000001\n6|5|9|0\n",
	  "1 cpus=1 submit=5 time=9\n"
	  "1: Submit is not a time such as 2026-11-01T08:00:00; line 3\n"
	  "1: Elapsed is not a duration of at most ten years; line 4\n"
	  "1: the row has more columns than the header; line 5\n"
	  "1: the job has over 100 million CPUs; line 6\n"
	  "1: the row gives no CPUs, nodes or GPUs; line 7\n" },
};

static const case_t refusals[] = {
	{ " \n", "the history is empty" },
	{ "\x1f\x8b", "compressed" },
	{ "1|5|9|2\n", "--fields" },
	{ "JobID|Submit|NCPUS|Start\n", "Elapsed, or Start and End" },
	{ "JobID   Submit  Elapsed NCPUS\n", "--parsable2" },
	{ "JobID,Submit,Elapsed,ReqTRES\n", "without --delimiter" },
	{ LEAST "\n1|Ystday 10:00|9|1\n", "line 2: Submit is not a time" },
	{ LEAST "\n1.batch|5|9|1\n", "steps, but no job" },
	{ "{\"jobs\": [\n{\"job_id\": 1",
	  "line 2: the JSON is not valid: it is cut" },
	{ "{\"nodes\": []}", "no list \"jobs\"" },
	{ "{\"jobs\": [{\"job_id\": 1}]}",
	  "line 1 (entry 1): the entry has no time" },
	{ "; trace\n1 2 3\n", "line 2: the row has fewer than 18 fields" },
};

/* RET new text: the history as it prints, or its error. Frees both. */
static char *_print(cop_history_t *history, char *error, time_t origin)
{
	char *text;
	size_t size;
	FILE *out;

	if (!history)
		return error;
	out = open_memstream(&text, &size);
	history_print(out, history, origin);
	fclose(out);
	cop_history_destroy(history);
	return text;
}

static char *_read(const char *text, const char *fields, time_t origin)
{
	FILE *stream = fmemopen((void *) text, strlen(text), "r");
	char *error = NULL;
	cop_history_t *history = cop_history_read(stream, fields, &error);

	fclose(stream);
	return _print(history, error, origin);
}

static void _expect(char *text, const char *expected)
{
	ck_assert_str_eq(text, expected);
	free(text);
}

static void _expect_part(char *text, const char *part)
{
	ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part);
	free(text);
}

static void _check(const case_t *sample)
{
	_expect(_read(sample->text, NULL, 0), sample->expected);
}

static cop_history_t *_load(const char *name)
{
	const char *top = getenv("srcdir");
	char *path =
		cop_format("%s/testsuite/inputs/%s", top ? top : ".", name);
	FILE *stream = fopen(path, "r");
	cop_history_t *history;
	char *error = NULL;

	ck_assert_msg(stream, "cannot open %s", path);
	history = cop_history_read(stream, NULL, &error);
	ck_assert_msg(history, "%s", error);
	fclose(stream);
	free(path);
	return history;
}

START_TEST(test_forms)
{
	_check(&forms[_i]);
}
END_TEST

START_TEST(test_fields)
{
	_expect(_read("1|5|9|2|7\n",
		      "jobid%20,submit,elap,alloccpus,timelimitraw", 0),
		"1 cpus=2 submit=5 time=9 limit=420\n");
	_expect(_read("1|5|9|2|hi|\n", "JobID,Submit,Elapsed,NCPUS,Comment", 0),
		"1 comment=hi cpus=2 submit=5 time=9\n");
}
END_TEST

START_TEST(test_free_text)
{
	_check(&free_text[_i]);
}
END_TEST

START_TEST(test_sizes)
{
	_check(&sizes[_i]);
}
END_TEST

START_TEST(test_lives)
{
	_check(&lives[_i]);
}
END_TEST

START_TEST(test_refusals)
{
	_expect_part(_read(refusals[_i].text, NULL, 0), refusals[_i].expected);
}
END_TEST

START_TEST(test_text_sample)
{
	cop_history_t *history;
	cop_past_job_t **jobs;

	setenv("TZ", "UTC0", 1);
	history = _load("history.sacct");
	jobs = (cop_past_job_t **) history->jobs.items;
	ck_assert(history->has_starts && !history->is_trace);
	ck_assert_ptr_eq(jobs[1]->user, jobs[2]->user);
	_expect(_print(history, NULL, NOVEMBER),
		"7 user=ann account=vision queue=vision constraints=a100 nodes=1 cpus=4 mem=8192 gpus=2 type=a100 time=3600 limit=86400 n1@10-610! n2@1200-4800\n"
		"8_1 user=bob account=speech nodes=1 cpus=1 submit=60 time=60 n2@60-120\n"
		"9+0 user=bob account=speech nodes=1 cpus=1 submit=120 time=60 limit=300 n2@180-240\n"
		"9+1 with=9+0 user=bob account=speech nodes=2 cpus=2 licenses=matlab:1 submit=120 time=60 limit=300 n[3-4]@180-240\n"
		"3: never started; job 8_[2-4%1]\n");
}
END_TEST

START_TEST(test_json_sample)
{
	_expect_part(
		_print(_load("history.json"), NULL, 0),
		"5 user=ann account=vision cpus=4 gpus=1 submit=100 time=60 limit=120 n1@340-400\n"
		"6_0 user=bob queue=q nodes=2 cpus=3 mem=30 submit=200 held=10 time=10 @220-230!\n"
		"4: never started; job 6_[0x1E]\n");
}
END_TEST

START_TEST(test_swf_sample)
{
	cop_history_t *history = _load("history.swf");

	ck_assert(history->is_trace && !history->has_starts);
	ck_assert_uint_eq(history->trace_nodes, 4);
	ck_assert_uint_eq(history->trace_cpus, 32);
	_expect_part(
		_print(history, NULL, 1000000000),
		"1 user=u3 group=g7 account=g7 cpus=4 time=100 limit=3600 @10-110\n"
		"2 cpus=8 submit=60 time=100\n"
		"3 user=u3 group=g7 account=g7 cpus=1 submit=70 time=50 @70-120\n"
		"1: never started; job 4\n1: has no run time in the trace; job 5\n");
}
END_TEST

/* Clocks go forward at 02:00 on 29 March, and back at 03:00 on 25 October. */
START_TEST(test_daylight_saving)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	_expect(_read("JobID|Submit|Start|End|NCPUS\n"
		      "1|2026-03-29T01:00:00|2026-03-29T01:30:00|2026-03-29T03:30:00|1\n"
		      "2|2026-03-29T00:00:05Z|2026-03-29 03:00:00+02:00|2026-03-29T04:00|1\n",
		      NULL, 1774742400),
		"1 cpus=1 time=3600 @1800-5400\n"
		"2 cpus=1 submit=5 time=3600 @3600-7200\n");
	_expect(_read("JobID|Submit|Start|End|Elapsed|NCPUS\n"
		      "1|2026-10-25T02:00:00|2026-10-25T02:10:00|2026-10-25T02:20:00|4200|1\n"
		      "2|2026-10-25T02:01:00|2026-10-25T02:50:00|2026-10-25T03:10:00|1200|1\n"
		      "3|2026-10-25T02:40:00|2026-10-25T02:10:00|2026-10-25T02:20:00|600|1\n"
		      "4|2026-10-25T02:05:00|2026-10-25T02:05:00|2026-10-25T02:06:00|60|1\n",
		      NULL, 1792886400),
		"1 cpus=1 time=4200 @600-4800\n"
		"2 cpus=1 submit=60 time=1200 @6600-7800\n"
		"3 cpus=1 submit=2400 time=600 @4200-4800\n"
		"4 cpus=1 submit=3900 time=60 @3900-3960\n");
}
END_TEST

/* Rows of each format then lie across the blocks in which a stream is read. */
START_TEST(test_many_rows)
{
	static const char *const parts[][3] = {
		{ LEAST "\r\n", "|5|9|1\r\n", "x" },
		{ "; trace\n", " 5 0 9 1 1 1 1 1 1 1 1 1 1 1 1 1 1\n", "x" },
		{ "[\n",
		  ", \"time\": {\"submission\": 5, \"elapsed\": 9}, \"allocation_nodes\": 1},\n",
		  "1]" },
	};
	char *text, *error = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	cop_history_t *history;
	const cop_omission_t *last;

	fputs(parts[_i][0], stream);
	for (int id = 1; id <= 30000; id++)
		fprintf(stream, "%s%d%s", (_i == 2) ? "{\"job_id\": " : "", id,
			parts[_i][1]);
	fputs(parts[_i][2], stream);
	fclose(stream);
	stream = fmemopen(text, size, "r");
	history = cop_history_read(stream, NULL, &error);
	ck_assert_msg(history, "%s", error);
	ck_assert_uint_eq(history->jobs.count, 30000);
	last = history->omissions.items[0];
	_expect_part(cop_strdup(last->examples.items[0]), "line 30002");
	cop_history_destroy(history);
	fclose(stream);
	free(text);
}
END_TEST

START_TEST(test_long_line)
{
	char *text = cop_format(LEAST "\n1|5|9|%*d\n", COP_HISTORY_MAX_LINE, 1);

	_expect(_read(text, NULL, 0), "line 2 is longer than 1048576 bytes");
	free(text);
}
END_TEST

/* RET what is read from a sacct that is this script, or from none for NULL */
static char *_ask(const char *script)
{
	char folder[] = "history_test.XXXXXX", *path, *error = NULL;
	cop_history_t *history;

	ck_assert_ptr_nonnull(mkdtemp(folder));
	path = cop_format("%s/sacct", folder);
	if (script) {
		int fd = open(path, O_WRONLY | O_CREAT, 0700);

		dprintf(fd, "#!/bin/sh\n%s\n", script);
		close(fd);
	}
	setenv("PATH", folder, 1);
	history = cop_history_ask_sacct(1000000, 2000000, false, &error);
	unlink(path);
	rmdir(folder);
	free(path);
	return _print(history, error, 0);
}

START_TEST(test_ask_sacct)
{
	setenv("SACCT_FORMAT", "JobName", 1);
	setenv("SLURM_TIME_FORMAT", "relative", 1);
	_expect(_ask("echo \"$SACCT_FORMAT$SLURM_TIME_FORMAT\" >&2; echo '" LEAST
		     "'"),
		"sacct said: %s\n");
	_expect(_ask("echo '" LEAST "'; echo no route >&2; exit 3"),
		"sacct failed with status 3: no route");
	_expect_part(_ask("echo '" LEAST "'; kill -9 $$"), "sacct was killed");
	_expect(_ask("true"),
		"cannot read sacct's output: the history is empty");
	_expect_part(_ask(NULL), "cannot run sacct: ");
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("history");
	TCase *tests = tcase_create("history");

	tcase_add_loop_test(tests, test_forms, 0, COP_COUNT(forms));
	tcase_add_test(tests, test_fields);
	tcase_add_loop_test(tests, test_free_text, 0, COP_COUNT(free_text));
	tcase_add_loop_test(tests, test_sizes, 0, COP_COUNT(sizes));
	tcase_add_loop_test(tests, test_lives, 0, COP_COUNT(lives));
	tcase_add_loop_test(tests, test_refusals, 0, COP_COUNT(refusals));
	tcase_add_test(tests, test_text_sample);
	tcase_add_test(tests, test_json_sample);
	tcase_add_test(tests, test_swf_sample);
	tcase_add_test(tests, test_daylight_saving);
	tcase_add_loop_test(tests, test_many_rows, 0, 3);
	tcase_add_test(tests, test_long_line);
	tcase_add_test(tests, test_ask_sacct);
	suite_add_tcase(suite, tests);
	return suite;
}
