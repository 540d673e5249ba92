# The policy, shared by the plugins and the command.

noinst_LTLIBRARIES += src/common/libcommon.la
src_common_libcommon_la_SOURCES = \
	src/common/admit/admit.h \
	src/common/admit/router.c \
	src/common/admit/rules.c \
	src/common/gate/gate.c \
	src/common/gate/gate.h \
	src/common/gate/reason.c \
	src/common/gate/reason.h \
	src/common/gate/time.c \
	src/common/ledger/charge.c \
	src/common/ledger/check.c \
	src/common/ledger/check.h \
	src/common/ledger/claim.c \
	src/common/ledger/claim.h \
	src/common/ledger/cluster.c \
	src/common/ledger/cluster.h \
	src/common/ledger/job.c \
	src/common/ledger/job.h \
	src/common/ledger/layout.c \
	src/common/ledger/layout.h \
	src/common/ledger/ledger.c \
	src/common/ledger/ledger.h \
	src/common/ledger/meter.c \
	src/common/ledger/meter.h \
	src/common/ledger/queue.c \
	src/common/ledger/queue.h \
	src/common/ledger/request.c \
	src/common/ledger/request.h \
	src/common/ledger/seat.c \
	src/common/ledger/seat.h \
	src/common/ledger/size.c \
	src/common/ledger/size.h \
	src/common/order/grounds.c \
	src/common/order/order.h \
	src/common/order/review.c \
	src/common/order/survey.c \
	src/common/policy/resource.c \
	src/common/policy/resource.h \
	src/common/reclaim/case.c \
	src/common/reclaim/case.h \
	src/common/reclaim/hold.c \
	src/common/reclaim/hold.h \
	src/common/reclaim/moves.c \
	src/common/reclaim/moves.h \
	src/common/reclaim/reclaim.c \
	src/common/reclaim/reclaim.h \
	src/common/reclaim/rights.c \
	src/common/reclaim/room.c \
	src/common/reclaim/room.h \
	src/common/reclaim/scene.c \
	src/common/reclaim/search.c \
	src/common/reclaim/search.h \
	src/common/share/capacity.c \
	src/common/share/leaves.c \
	src/common/share/share.h \
	src/common/share/target.c \
	src/common/util/alloc.c \
	src/common/util/alloc.h \
	src/common/util/error.c \
	src/common/util/error.h \
	src/common/util/map.c \
	src/common/util/map.h \
	src/common/util/vec.c \
	src/common/util/vec.h

# A fake cluster, for the suites below and the core's benchmark
FAKE_SOURCE_FILES = \
	testsuite/unit/fake.c \
	testsuite/unit/fake.h \
	testsuite/unit/fake_schedule.c \
	testsuite/unit/fake_select.c

check_LTLIBRARIES += testsuite/unit/libscene.la
testsuite_unit_libscene_la_SOURCES = $(FAKE_SOURCE_FILES) \
	testsuite/unit/scene.c \
	testsuite/unit/scene.h
SCENE_LIBS = testsuite/unit/libscene.la src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/cases_test
testsuite_unit_cases_test_SOURCES = testsuite/unit/cases_test.c
testsuite_unit_cases_test_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
testsuite_unit_cases_test_LDADD = $(SCENE_LIBS) $(JSON_LIBS)

check_PROGRAMS += testsuite/unit/history_test
testsuite_unit_history_test_SOURCES = \
	testsuite/unit/history.h \
	testsuite/unit/history_audit.c \
	testsuite/unit/history_test.c \
	testsuite/unit/history_world.c
testsuite_unit_history_test_LDADD = $(SCENE_LIBS)
