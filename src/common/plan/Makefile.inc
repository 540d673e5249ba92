# When and where a job can start. It needs libplace.la too.

noinst_LTLIBRARIES += src/common/plan/libplan.la
src_common_plan_libplan_la_SOURCES = \
	src/common/plan/earliest.c \
	src/common/plan/planner.c \
	src/common/plan/planner.h \
	src/common/plan/search.c \
	src/common/plan/search.h \
	src/common/plan/shape.c \
	src/common/plan/shape.h \
	src/common/plan/timeline.c \
	src/common/plan/timeline.h

check_PROGRAMS += testsuite/unit/planner_test
testsuite_unit_planner_test_SOURCES = testsuite/unit/planner_test.c
testsuite_unit_planner_test_LDADD = src/common/plan/libplan.la \
	testsuite/unit/libplace_judge.la $(UNIT_LIBS)
