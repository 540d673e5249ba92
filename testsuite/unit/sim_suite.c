/* sim_suite.c - a Check suite whose tests run on the simulated cluster */
#include "testsuite/unit/sim_suite.h"

#include <stdlib.h>

extern Suite *sim_suite(const char *name, const TTest *const *tests,
			size_t count)
{
	Suite *suite = suite_create(name);

	setenv("TZ", "UTC0", 1);
	tzset();
	for (size_t i = 0; i < count; i++) {
		TCase *tcase = tcase_create(tests[i]->name);

		tcase_add_checked_fixture(tcase, NULL, close_cluster);
		tcase_set_timeout(tcase, unit_rounds(300));
		tcase_add_test(tcase, tests[i]);
		suite_add_tcase(suite, tcase);
	}
	return suite;
}
