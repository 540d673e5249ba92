# Placement on a switch tree, a library of its own.

noinst_LTLIBRARIES += src/common/place/libplace.la
src_common_place_libplace_la_SOURCES = \
	src/common/place/best_set.c \
	src/common/place/best_set.h \
	src/common/place/branch_bound.c \
	src/common/place/branch_bound.h \
	src/common/place/demand.h \
	src/common/place/fabric.c \
	src/common/place/fabric.h \
	src/common/place/greedy.c \
	src/common/place/greedy.h \
	src/common/place/knapsack.c \
	src/common/place/knapsack.h \
	src/common/place/largest.c \
	src/common/place/largest.h \
	src/common/place/leaf_limit.c \
	src/common/place/leaf_limit.h \
	src/common/place/leaf_search.c \
	src/common/place/leaf_search.h \
	src/common/place/leaf_set.c \
	src/common/place/leaf_set.h \
	src/common/place/leaf_table.c \
	src/common/place/leaf_table.h \
	src/common/place/network.c \
	src/common/place/network.h \
	src/common/place/one_leaf.c \
	src/common/place/one_leaf.h \
	src/common/place/pack.c \
	src/common/place/pack.h \
	src/common/place/pick_nodes.c \
	src/common/place/pick_nodes.h \
	src/common/place/place.c \
	src/common/place/place.h \
	src/common/place/spread.c \
	src/common/place/spread.h \
	src/common/place/subtree.c \
	src/common/place/subtree.h \
	src/common/place/workspace.h

# The cluster tests use it too.
noinst_LTLIBRARIES += testsuite/unit/libplace_judge.la
testsuite_unit_libplace_judge_la_SOURCES = \
	testsuite/unit/place_judge.c \
	testsuite/unit/place_judge.h \
	testsuite/unit/place_world.c \
	testsuite/unit/place_world.h
testsuite_unit_libplace_judge_la_LIBADD = src/common/place/libplace.la \
	src/common/libcommon.la

check_PROGRAMS += testsuite/unit/pack_test
testsuite_unit_pack_test_SOURCES = testsuite/unit/pack_test.c
testsuite_unit_pack_test_LDADD = testsuite/unit/libplace_judge.la $(UNIT_LIBS)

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
