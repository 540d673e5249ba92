/* container_test.c - maps, tables by address, and vectors */
#include <stdlib.h>

#include "testsuite/unit/sim_suite.h"

#define KEYS 500

static int values[KEYS];

static void _remove_visited(void *value, void *map)
{
	int key = (int *) value - values;

	values[key]++;
	cop_map_set(map, &key, sizeof(key), NULL);
}

static int _compare_places(const void *a, const void *b)
{
	return *(int *const *) a - *(int *const *) b;
}

START_TEST(map_agrees_with_an_array)
{
	const int *model[KEYS] = { 0 };
	cop_map_t map = { 0 };
	uint64_t random = 0;
	size_t count = 0;

	for (int step = 0; step < 5000; step++) {
		int key = draw(&random, KEYS);
		const int *value =
			draw(&random, 3) ? &values[step % KEYS] : NULL;

		ck_assert_ptr_eq(cop_map_get(&map, &key, sizeof(key)),
				 model[key]);
		count += !model[key] - !value;
		model[key] = value;
		cop_map_set(&map, &key, sizeof(key), value);
		ck_assert_uint_eq(map.count, count);
	}
	cop_map_free(&map, NULL);
}
END_TEST

START_TEST(map_keys_differ_by_length)
{
	cop_map_t map = { 0 };

	cop_map_set_name(&map, "ab", &values[0]);
	cop_map_set_name(&map, "", &values[1]);
	ck_assert_ptr_null(cop_map_get_name(&map, "a"));
	ck_assert_ptr_eq(cop_map_get(&map, "abc", 2), &values[0]);
	ck_assert_ptr_eq(cop_map_get_name(&map, ""), &values[1]);
	cop_map_free(&map, NULL);
}
END_TEST

START_TEST(map_walk_may_remove)
{
	cop_map_t map = { 0 };

	for (int key = 0; key < KEYS; key++)
		cop_map_set(&map, &key, sizeof(key), &values[key]);
	cop_map_walk(&map, _remove_visited, &map);
	for (int key = 0; key < KEYS; key++)
		ck_assert_int_eq(values[key], 1);
	ck_assert_uint_eq(map.count, 0);
	cop_map_free(&map, NULL);
}
END_TEST

START_TEST(ptrmap_keeps_its_rows_as_it_grows)
{
	int model[KEYS] = { 0 };
	cop_ptrmap_t table = { 0 };
	uint64_t random = 0;
	size_t count = 0;

	for (int step = 0; step < 3000; step++) {
		int key = draw(&random, KEYS), *row;

		ck_assert(!cop_ptrmap_find(&table, &values[key]) ==
			  !model[key]);
		row = cop_ptrmap_get(&table, &values[key], 3 * sizeof(*row));
		ck_assert(row[0] == model[key] && row[2] == -model[key]);
		count += !model[key];
		row[0] = model[key] = 1 + step;
		row[2] = -row[0];
		ck_assert_uint_eq(table.count, count);
	}
	cop_ptrmap_free(&table);
	ck_assert_ptr_null(cop_ptrmap_find(&table, values));
}
END_TEST

START_TEST(cleared_ptrmap_gives_rows_of_zeros)
{
	cop_ptrmap_t table = { 0 };

	cop_ptrmap_clear(&table);
	for (int round = 0; round < 2; round++) {
		for (int key = 0; key < KEYS; key++) {
			double *row;

			ck_assert_ptr_null(
				cop_ptrmap_find(&table, &values[key]));
			row = cop_ptrmap_get(&table, &values[key],
					     sizeof(*row));
			ck_assert(*row == 0);
			*row = 1;
		}
		cop_ptrmap_clear(&table);
	}
	cop_ptrmap_free(&table);
}
END_TEST

START_TEST(vec_sorts_removes_and_truncates)
{
	cop_vec_t vec = { 0 };
	int expected = 1;

	for (int i = KEYS; i--;)
		cop_vec_add(&vec, &values[i]);
	cop_vec_sort(&vec, _compare_places);
	cop_vec_remove(&vec, &values[0]);
	cop_vec_remove(&vec, &expected);
	cop_vec_truncate(&vec, KEYS);
	ck_assert_uint_eq(vec.count, KEYS - 1);
	cop_vec_truncate(&vec, 10);
	COP_EACH (const int, item, &vec)
		ck_assert_ptr_eq(item, &values[expected++]);
	ck_assert_int_eq(expected, 11);
	cop_vec_free(&vec, NULL);
	ck_assert_ptr_null(vec.items);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		map_agrees_with_an_array,
		map_keys_differ_by_length,
		map_walk_may_remove,
		ptrmap_keeps_its_rows_as_it_grows,
		cleared_ptrmap_gives_rows_of_zeros,
		vec_sorts_removes_and_truncates,
	};

	return sim_suite("container", tests, COP_COUNT(tests));
}
