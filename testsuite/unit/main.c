/*
 * main.c - runs one Check suite
 *
 * Check's own variables apply: CK_RUN_CASE=name picks a case, CK_FORK=no suits
 * a debugger, CK_VERBOSITY=verbose lists each test.
 */
#include <stdlib.h>

#include "testsuite/unit/unit.h"

int main(void)
{
	SRunner *runner = srunner_create(unit_suite());
	int failed;

	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
