# The ledger as JSON: the one part of src/common that needs json-c.

REPORT_LA = src/common/report/libreport.la

noinst_LTLIBRARIES += src/common/report/libreport.la
src_common_report_libreport_la_SOURCES = \
	src/common/report/jobs.c \
	src/common/report/between.c \
	src/common/report/between.h \
	src/common/report/input.c \
	src/common/report/input.h \
	src/common/report/json.c \
	src/common/report/json.h \
	src/common/report/limits.c \
	src/common/report/outlook.c \
	src/common/report/outlook.h \
	src/common/report/period.c \
	src/common/report/period.h \
	src/common/report/plan.c \
	src/common/report/plan.h \
	src/common/report/question.c \
	src/common/report/question.h \
	src/common/report/remedy.c \
	src/common/report/remedy.h \
	src/common/report/rows.c \
	src/common/report/rows.h \
	src/common/report/run.c \
	src/common/report/run.h \
	src/common/report/safety.c \
	src/common/report/safety.h \
	src/common/report/status.c \
	src/common/report/status.h \
	src/common/report/ticket_queue.c \
	src/common/report/ticket_queue.h \
	src/common/report/users.c \
	src/common/report/view.c \
	src/common/report/view.h \
	src/common/report/why.c \
	src/common/report/why.h
src_common_report_libreport_la_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
src_common_report_libreport_la_LIBADD = $(JSON_LIBS)

REPORT_TEST_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
REPORT_TEST_LIBS = $(REPORT_LA) src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/ticket_queue_test
testsuite_unit_ticket_queue_test_SOURCES = testsuite/unit/ticket_queue_test.c
testsuite_unit_ticket_queue_test_LDADD = $(REPORT_TEST_LIBS)

check_PROGRAMS += testsuite/unit/plan_test
testsuite_unit_plan_test_SOURCES = testsuite/unit/plan_test.c
testsuite_unit_plan_test_CPPFLAGS = $(REPORT_TEST_CPPFLAGS)
testsuite_unit_plan_test_LDADD = $(REPORT_TEST_LIBS)

check_PROGRAMS += testsuite/unit/report_test
testsuite_unit_report_test_SOURCES = testsuite/unit/report_test.c
testsuite_unit_report_test_CPPFLAGS = $(REPORT_TEST_CPPFLAGS)
testsuite_unit_report_test_LDADD = $(REPORT_TEST_LIBS)

check_PROGRAMS += testsuite/unit/estimate_test
testsuite_unit_estimate_test_SOURCES = testsuite/unit/estimate_test.c
testsuite_unit_estimate_test_CPPFLAGS = $(REPORT_TEST_CPPFLAGS)
testsuite_unit_estimate_test_LDADD = $(REPORT_LA) $(SIM_TEST_LIBS)
