/* sim_suite.h - a Check suite whose tests run on the simulated cluster */
#ifndef COP_SIM_SUITE_H
#define COP_SIM_SUITE_H

#include <string.h>

#include "testsuite/unit/sim_helper.h"
#include "testsuite/unit/unit.h"

/* RET a suite of those tests, in UTC, each of which closes its cluster */
extern Suite *sim_suite(const char *name, const TTest *const *tests,
			size_t count);

#define assert_near(a, b) ck_assert_double_eq_tol(a, b, 1e-6)
#define assert_says(text, part)                                                \
	ck_assert_msg((text) && strstr(text, part), "\"%s\" lacks \"%s\"",     \
		      (text) ? (text) : "", part)

#endif
