# Placement on a switch tree, a library of its own.

noinst_LTLIBRARIES += src/common/place/libplace.la
src_common_place_libplace_la_SOURCES = \
	src/common/place/best.c \
	src/common/place/best.h \
	src/common/place/branch.c \
	src/common/place/branch.h \
	src/common/place/cover.c \
	src/common/place/cover.h \
	src/common/place/fabric.c \
	src/common/place/fabric.h \
	src/common/place/fill.c \
	src/common/place/fill.h \
	src/common/place/goal.h \
	src/common/place/greedy.c \
	src/common/place/greedy.h \
	src/common/place/knapsack.c \
	src/common/place/knapsack.h \
	src/common/place/network.c \
	src/common/place/network.h \
	src/common/place/place.c \
	src/common/place/place.h \
	src/common/place/relax.c \
	src/common/place/relax.h \
	src/common/place/scope.c \
	src/common/place/scope.h \
	src/common/place/spread.c \
	src/common/place/spread.h \
	src/common/place/strong.c \
	src/common/place/strong.h \
	src/common/place/table.c \
	src/common/place/table.h \
	src/common/place/tally.c \
	src/common/place/tally.h \
	src/common/place/walk.c \
	src/common/place/walk.h

# The cluster tests use it too.
noinst_LTLIBRARIES += testsuite/unit/libplace_judge.la
testsuite_unit_libplace_judge_la_SOURCES = \
	testsuite/unit/place_judge.c \
	testsuite/unit/place_judge.h \
	testsuite/unit/place_world.c \
	testsuite/unit/place_world.h
testsuite_unit_libplace_judge_la_LIBADD = src/common/place/libplace.la \
	src/common/libcommon.la

check_PROGRAMS += testsuite/unit/place_random_test
testsuite_unit_place_random_test_SOURCES = testsuite/unit/place_random_test.c
testsuite_unit_place_random_test_LDADD = testsuite/unit/libplace_judge.la \
	$(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/place_test
testsuite_unit_place_test_SOURCES = testsuite/unit/place_test.c
testsuite_unit_place_test_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
testsuite_unit_place_test_LDADD = testsuite/unit/libplace_judge.la \
	$(JSON_LIBS) $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/place_scale_test
testsuite_unit_place_scale_test_SOURCES = testsuite/unit/place_scale_test.c
testsuite_unit_place_scale_test_LDFLAGS = -Wl,--wrap=cop_calloc
testsuite_unit_place_scale_test_LDADD = testsuite/unit/libplace_judge.la \
	$(UNIT_LIBS)
