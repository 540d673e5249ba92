/* conf_file_test.c - files, Include and the saved copy */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/conf/conf.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/unit.h"

/* A saved copy as released versions wrote it. Never change this text. */
static const char version_1[] = "coppice-conf 1\n"
				"file 12 41\n"
				"etc/top.conf\n"
				"QueueName=a Capacity=25%\nInclude d/more\n\n"
				"\n"
				"file 10 23\n"
				"etc/d/more\n"
				"\nQueueName=a.x Users=*\n"
				"\n"
				"end\n";

static char folder[] = "/tmp/conf_file_test.XXXXXX";
static cop_vec_t errors;

static void _enter(void)
{
	strncpy(strchr(folder, '.') + 1, "XXXXXX", 7);
	ck_assert(mkdtemp(folder) && chdir(folder) == 0);
	ck_assert(mkdir("etc", 0700) == 0 && mkdir("etc/d", 0700) == 0);
}

static int _remove(const char *path, const struct stat *status, int kind,
		   struct FTW *walk)
{
	(void) status, (void) kind, (void) walk;
	return remove(path);
}

static void _leave(void)
{
	cop_vec_free(&errors, free);
	nftw(folder, _remove, 8, FTW_DEPTH | FTW_PHYS);
}

static void _write_bytes(const char *path, const char *bytes, size_t size)
{
	FILE *file = fopen(path, "w");

	ck_assert(file && fwrite(bytes, 1, size, file) == size);
	ck_assert_int_eq(fclose(file), 0);
}

static void _write(const char *path, const char *text)
{
	_write_bytes(path, text, strlen(text));
}

static void _refused(const char *path, const char *expected)
{
	char *copy = NULL;

	ck_assert_ptr_null(cop_conf_load(path, &errors, &copy));
	ck_assert_ptr_null(copy);
	ck_assert_uint_eq(errors.count, 1);
	ck_assert_msg(strstr(errors.items[0], expected), "got %s",
		      (char *) errors.items[0]);
	cop_vec_free(&errors, free);
}

START_TEST(copy_is_written_as_version_1)
{
	char *copy = NULL;

	_write("etc/top.conf", "QueueName=a Capacity=25%\nInclude d/more\n\n");
	_write("etc/d/more", "\nQueueName=a.x Users=*\n");
	cop_policy_destroy(cop_conf_load("etc/top.conf", &errors, &copy));
	ck_assert_str_eq(copy, version_1);
	free(copy);
}
END_TEST

START_TEST(version_1_is_restored_without_its_files)
{
	cop_policy_t *policy;
	const cop_queue_conf_t *queue;

	_write("saved", version_1);
	policy = cop_conf_restore("saved", &errors);
	ck_assert_ptr_nonnull(policy);
	queue = policy->queues.items[2];
	ck_assert_str_eq(queue->name, "a.x");
	ck_assert_str_eq(queue->origin.file, "etc/d/more");
	ck_assert_int_eq(queue->origin.line, 2);
	ck_assert_double_eq(queue->parent->capacities[COP_CAPACITY].value,
			    0.25);
	cop_policy_destroy(policy);
}
END_TEST

START_TEST(copy_that_is_cut_or_newer_is_refused)
{
	for (size_t size = 0; size < strlen(version_1); size++) {
		_write_bytes("saved", version_1, size);
		ck_assert_ptr_null(cop_conf_restore("saved", &errors));
		ck_assert_uint_eq(errors.count, size + 1);
	}
	_write("saved", "coppice-conf 2\n");
	ck_assert_ptr_null(cop_conf_restore("saved", &errors));
	ck_assert_ptr_nonnull(
		strstr(errors.items[errors.count - 1], "version 2"));
}
END_TEST

START_TEST(errors_follow_the_order_of_reading)
{
	_write("top", "\n\nMode=x\nINCLUDE \"etc/a b\"\nBalance=x");
	_write("etc/a b", "DefaultQueue=none");
	ck_assert_ptr_null(cop_conf_load("top", &errors, NULL));
	ck_assert_uint_eq(errors.count, 3);
	ck_assert_ptr_nonnull(strstr(errors.items[0], "top:3: "));
	ck_assert_ptr_nonnull(strstr(errors.items[1], "etc/a b:1: "));
	ck_assert_ptr_nonnull(strstr(errors.items[2], "top:5: "));
}
END_TEST

START_TEST(what_cannot_be_read_is_one_error)
{
	_refused("none", "none: cannot read: No such file");
	_refused("etc", "etc: cannot read: Is a directory");
	_refused("/dev/zero", "/dev/zero: cannot read: it is not a regular");
	_write("top", "Include none\nDefaultQueue=declared_there");
	_refused("top", "top:1: cannot include none: No such file");
	ck_assert_int_eq(mkfifo("none", 0600), 0);
	_refused("top", "not a regular file");
	_refused("none", "none: cannot read: it is not a regular file");
	_write_bytes("top", "#\nQ\0u\0\n\0e\0\nDefaultQueue=q", 25);
	_refused("top", "top:2: the line has a NUL byte");
}
END_TEST

START_TEST(include_is_bounded)
{
	char name[16], text[64];

	_write("top", "Include etc/in");
	_write("etc/in", "\nInclude ../top");
	_refused("top",
		 "etc/in:2: cannot include etc/../top: it is being read");
	for (int i = 0; i <= COP_CONF_MAX_NESTING; i++) {
		snprintf(name, sizeof(name), "%d", i);
		snprintf(text, sizeof(text),
			 "Include %d\nInclude %d\nInclude %d", i + 1, i + 1,
			 i + 1);
		_write(name, text);
	}
	_write("9", "");
	_refused("0", "8:1: Include is nested more than 8 deep");
	_refused("1", "more than 1000 files");
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("conf_file");
	TCase *tests = tcase_create("conf_file");

	tcase_set_timeout(tests, 30);
	tcase_add_checked_fixture(tests, _enter, _leave);
	tcase_add_test(tests, copy_is_written_as_version_1);
	tcase_add_test(tests, version_1_is_restored_without_its_files);
	tcase_add_test(tests, copy_that_is_cut_or_newer_is_refused);
	tcase_add_test(tests, errors_follow_the_order_of_reading);
	tcase_add_test(tests, what_cannot_be_read_is_one_error);
	tcase_add_test(tests, include_is_bounded);
	suite_add_tcase(suite, tests);
	return suite;
}
