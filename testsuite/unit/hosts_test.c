/* hosts_test.c - host lists, read without expanding */
#include "src/common/policy/hosts.h"

#include "testsuite/unit/unit.h"

START_TEST(term_ends_at_a_comma_outside_brackets)
{
	ck_assert_uint_eq(cop_hosts_term_length("n[1-4,9]x,m"), 9);
	ck_assert_uint_eq(cop_hosts_term_length("login"), 5);
	ck_assert_uint_eq(cop_hosts_term_count("n[1-4,9]x,m[1-2]"), 5);
	ck_assert_uint_eq(cop_hosts_term_count("x[1-1000]y[1-1000]"), 1000000);
	ck_assert_uint_eq(cop_hosts_term_count("login,n[1-2]"), 1);
}
END_TEST

START_TEST(name_must_match_whole_and_with_its_zeros)
{
	ck_assert(cop_hosts_term_has("n[08-120]", "n08"));
	ck_assert(cop_hosts_term_has("n[08-120]", "n120"));
	ck_assert(!cop_hosts_term_has("n[08-120]", "n8"));
	ck_assert(!cop_hosts_term_has("n[08-120]", "n008"));
	ck_assert(!cop_hosts_term_has("n[08-120]", "n121"));
	ck_assert(cop_hosts_term_has("n[0-3]", "n0"));
	ck_assert(!cop_hosts_term_has("n[1-4]", "n12"));
	ck_assert(!cop_hosts_term_has("n[1-4]", "n"));
	ck_assert(cop_hosts_term_has("n1,n2", "n1"));
	ck_assert(!cop_hosts_term_has("n1,n2", "n2"));
	ck_assert(!cop_hosts_term_has("n12", "n1"));
}
END_TEST

START_TEST(digits_may_be_shared_out_among_brackets)
{
	ck_assert(cop_hosts_term_has("r[1-20]n[1,5-8]-ib", "r12n5-ib"));
	ck_assert(!cop_hosts_term_has("r[1-20]n[1,5-8]-ib", "r12n4-ib"));
	ck_assert(cop_hosts_term_has("n1[0-5]", "n13"));
	ck_assert(cop_hosts_term_has("n[1-12][30-40]", "n1235"));
	ck_assert(cop_hosts_term_has("n[1-12][20-40]", "n123"));
	ck_assert(!cop_hosts_term_has("n[1-12][30-40]", "n123"));
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("hosts");
	TCase *tests = tcase_create("hosts");

	tcase_add_test(tests, term_ends_at_a_comma_outside_brackets);
	tcase_add_test(tests, name_must_match_whole_and_with_its_zeros);
	tcase_add_test(tests, digits_may_be_shared_out_among_brackets);
	suite_add_tcase(suite, tests);
	return suite;
}
