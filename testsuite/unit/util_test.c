/* util_test.c - errors and memory */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "src/common/util/error.h"
#include "testsuite/unit/unit.h"

START_TEST(error_is_formatted)
{
	cop_error_t err;

	ck_assert_int_eq(cop_error_set(&err, "line %d: %s", 4, "bad"), -1);
	ck_assert_str_eq(err.text, "line 4: bad");
}
END_TEST

START_TEST(error_may_be_unwanted)
{
	ck_assert_int_eq(cop_error_set(NULL, "lost"), -1);
}
END_TEST

START_TEST(long_error_is_cut)
{
	cop_error_t err;

	cop_error_set(&err, "%*s", (int) (2 * sizeof(err.text)), "end");
	ck_assert_uint_eq(strlen(err.text), sizeof(err.text) - 1);
}
END_TEST

START_TEST(new_memory_is_zeroed_and_growing_keeps_it)
{
	int *items = cop_calloc(3, sizeof(*items));

	items[1] = 7;
	items = cop_realloc(items, 100000, sizeof(*items));
	ck_assert_int_eq(items[0], 0);
	ck_assert_int_eq(items[1], 7);
	ck_assert_int_eq(items[2], 0);
	free(items);
}
END_TEST

START_TEST(no_items_is_not_a_failure)
{
	int *items = cop_calloc(0, sizeof(*items));

	items = cop_realloc(items, 0, sizeof(*items));
	free(items);
}
END_TEST

/* ASan reads this. Without it, ASan would stop at the overflow before we do. */
extern const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1";
}

START_TEST(size_that_overflows_aborts)
{
	free(cop_realloc(NULL, SIZE_MAX / 2, 4));
}
END_TEST

START_TEST(strings_are_copied_whole)
{
	char *text = cop_format("%5000s.%d", "a", 12);
	char *copy = cop_strdup(text);

	free(text);
	ck_assert_uint_eq(strlen(copy), 5003);
	ck_assert_str_eq(copy + 4999, "a.12");
	free(copy);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("util");
	TCase *tests = tcase_create("util");

	tcase_add_test(tests, error_is_formatted);
	tcase_add_test(tests, error_may_be_unwanted);
	tcase_add_test(tests, long_error_is_cut);
	tcase_add_test(tests, new_memory_is_zeroed_and_growing_keeps_it);
	tcase_add_test(tests, no_items_is_not_a_failure);
	tcase_add_test_raise_signal(tests, size_that_overflows_aborts, SIGABRT);
	tcase_add_test(tests, strings_are_copied_whole);
	suite_add_tcase(suite, tests);
	return suite;
}
