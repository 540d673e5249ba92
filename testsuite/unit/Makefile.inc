# Check suites, a program each. A module's own Makefile.inc declares its suite
# as util_test is declared below. A suite with its own CPPFLAGS starts them
# with $(AM_CPPFLAGS).

UNIT_LIBS = testsuite/unit/libunit.la

check_LTLIBRARIES += testsuite/unit/libunit.la
testsuite_unit_libunit_la_SOURCES = testsuite/unit/main.c testsuite/unit/unit.h
testsuite_unit_libunit_la_LIBADD = $(CHECK_LIBS)
AM_CPPFLAGS += $(CHECK_CFLAGS)

if !HAVE_CHECK
.PHONY: need-check
testsuite/unit/main.lo: need-check
need-check:
	@echo 'The unit tests need Check. Install check (Debian) or' \
		'check-devel (RPM), and run configure again.' >&2; exit 1
endif

check_PROGRAMS += testsuite/unit/sort_test
testsuite_unit_sort_test_SOURCES = testsuite/unit/sort_test.c
testsuite_unit_sort_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/util_test
testsuite_unit_util_test_SOURCES = testsuite/unit/util_test.c
testsuite_unit_util_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)
