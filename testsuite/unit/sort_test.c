/* sort_test.c - the radix sort */
#include <math.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"
#include "testsuite/unit/unit.h"

#define LONGEST 1000

/* Each length is tried with each mask of the bits in which keys may differ. */
static const size_t lengths[] = { 0, 1, 32, 33, LONGEST };
static const uint64_t masks[] = { 0, 3, 0x180, UINT64_C(0xc000000000010001),
				  UINT64_MAX };

START_TEST(keys_rise_and_ties_keep_their_order)
{
	size_t count = lengths[_i / COP_COUNT(masks)];
	uint64_t mask = masks[_i % COP_COUNT(masks)], keys[LONGEST];
	cop_sort_list_t list;

	cop_sort_init(&list, count);
	for (size_t i = 0; i < count; i++) {
		keys[i] = (i * UINT64_C(0x9e3779b97f4a7c15)) & mask;
		cop_sort_add(&list, keys[i], i);
	}
	cop_sort(&list);
	ck_assert_uint_eq(list.count, count);
	for (size_t i = 0; i < count; i++) {
		const cop_sort_item_t *item = &list.at[i];

		ck_assert_uint_eq(item->key, keys[item->id]);
		if (i && (item[-1].key == item->key))
			ck_assert_uint_lt(item[-1].id, item->id);
		else if (i)
			ck_assert_uint_lt(item[-1].key, item->key);
	}
	cop_sort_fini(&list);
}
END_TEST

START_TEST(a_run_ends_at_another_key_or_with_the_list)
{
	cop_sort_item_t items[] = { { 4, 0 }, { 4, 1 }, { 7, 2 }, { 7, 3 } };
	cop_sort_list_t list = { .at = items, .count = 3 };

	ck_assert_uint_eq(cop_sort_run_end(&list, 0), 2);
	ck_assert_uint_eq(cop_sort_run_end(&list, 1), 2);
	ck_assert_uint_eq(cop_sort_run_end(&list, 2), 3);
}
END_TEST

START_TEST(keys_of_doubles_sort_as_their_values)
{
	const double rising[] = { -INFINITY, -2, -1e-9, 0, 1e-9, 2, INFINITY };

	for (size_t i = 1; i < COP_COUNT(rising); i++)
		ck_assert_uint_lt(cop_sort_key_of_double(rising[i - 1]),
				  cop_sort_key_of_double(rising[i]));
	ck_assert_uint_eq(cop_sort_key_of_double(-0.0),
			  cop_sort_key_of_double(0.0));
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("sort");
	TCase *tests = tcase_create("sort");

	tcase_add_loop_test(tests, keys_rise_and_ties_keep_their_order, 0,
			    COP_COUNT(lengths) * COP_COUNT(masks));
	tcase_add_test(tests, a_run_ends_at_another_key_or_with_the_list);
	tcase_add_test(tests, keys_of_doubles_sort_as_their_values);
	suite_add_tcase(suite, tests);
	return suite;
}
