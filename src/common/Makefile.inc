# The policy, shared by the plugins and the command.

noinst_LTLIBRARIES += src/common/libcommon.la
src_common_libcommon_la_SOURCES = \
	src/common/admit/admit.h \
	src/common/admit/router.c \
	src/common/admit/rules.c \
	src/common/cluster/cluster.c \
	src/common/cluster/cluster.h \
	src/common/cluster/future.c \
	src/common/cluster/future.h \
	src/common/cluster/nodes.c \
	src/common/cluster/nodes.h \
	src/common/cluster/request.c \
	src/common/cluster/request.h \
	src/common/cluster/tres.c \
	src/common/cluster/tres.h \
	src/common/ledger/alloc.c \
	src/common/ledger/alloc.h \
	src/common/ledger/charge.c \
	src/common/ledger/check.c \
	src/common/ledger/check.h \
	src/common/ledger/claim.c \
	src/common/ledger/claim.h \
	src/common/ledger/exclusive.c \
	src/common/ledger/exclusive.h \
	src/common/ledger/forfeit.c \
	src/common/ledger/forfeit.h \
	src/common/ledger/job.c \
	src/common/ledger/job.h \
	src/common/ledger/ledger.c \
	src/common/ledger/ledger.h \
	src/common/ledger/pool.c \
	src/common/ledger/pool.h \
	src/common/ledger/queue.c \
	src/common/ledger/queue.h \
	src/common/ledger/queue_assoc.c \
	src/common/ledger/queue_assoc.h \
	src/common/ledger/usage.c \
	src/common/ledger/usage.h \
	src/common/ledger/whatif.c \
	src/common/ledger/whatif.h \
	src/common/limits/estimate.c \
	src/common/limits/estimate.h \
	src/common/limits/job.c \
	src/common/limits/limits.c \
	src/common/limits/limits.h \
	src/common/limits/reason.c \
	src/common/limits/reason.h \
	src/common/limits/time.c \
	src/common/order/fetch.h \
	src/common/order/grounds.c \
	src/common/order/grounds.h \
	src/common/order/order.c \
	src/common/order/order.h \
	src/common/order/rank.c \
	src/common/order/rivals.c \
	src/common/order/rivals.h \
	src/common/order/wait.c \
	src/common/order/wait.h \
	src/common/policy/hosts.c \
	src/common/policy/hosts.h \
	src/common/policy/policy.c \
	src/common/policy/policy.h \
	src/common/policy/resource.c \
	src/common/policy/resource.h \
	src/common/policy/window.c \
	src/common/policy/window.h \
	src/common/reclaim/cheapest.c \
	src/common/reclaim/cheapest.h \
	src/common/reclaim/choice.c \
	src/common/reclaim/choice.h \
	src/common/reclaim/exact.c \
	src/common/reclaim/figures.c \
	src/common/reclaim/fit.c \
	src/common/reclaim/fit.h \
	src/common/reclaim/hold.c \
	src/common/reclaim/hold.h \
	src/common/reclaim/model.c \
	src/common/reclaim/moves.c \
	src/common/reclaim/moves.h \
	src/common/reclaim/reclaim.c \
	src/common/reclaim/reclaim.h \
	src/common/reclaim/restore.c \
	src/common/reclaim/restore.h \
	src/common/reclaim/rights.c \
	src/common/reclaim/round.c \
	src/common/reclaim/round.h \
	src/common/reclaim/search.h \
	src/common/reclaim/trial.c \
	src/common/reclaim/victim_search.c \
	src/common/reclaim/victim_search.h \
	src/common/sched/backend.h \
	src/common/sched/backfill.c \
	src/common/sched/backfill.h \
	src/common/sched/forecast.c \
	src/common/sched/forecast.h \
	src/common/sched/nodes.c \
	src/common/sched/nodes.h \
	src/common/sched/pass.c \
	src/common/sched/pass.h \
	src/common/sched/prospect.c \
	src/common/sched/prospect.h \
	src/common/sched/reason.c \
	src/common/sched/reason.h \
	src/common/sched/refit.c \
	src/common/sched/refit.h \
	src/common/sched/sched.c \
	src/common/sched/sched.h \
	src/common/sched/select.c \
	src/common/sched/select.h \
	src/common/sched/tick.c \
	src/common/sched/tick.h \
	src/common/sched/update.c \
	src/common/sched/update.h \
	src/common/share/capacity.c \
	src/common/share/leaves.c \
	src/common/share/share.h \
	src/common/share/target.c \
	src/common/util/error.c \
	src/common/util/error.h \
	src/common/util/map.c \
	src/common/util/map.h \
	src/common/util/memory.c \
	src/common/util/memory.h \
	src/common/util/ptrmap.c \
	src/common/util/ptrmap.h \
	src/common/util/sort.c \
	src/common/util/sort.h \
	src/common/util/text.c \
	src/common/util/text.h \
	src/common/util/vec.c \
	src/common/util/vec.h

# A fake cluster, for the suites below and the core's benchmark
check_LTLIBRARIES += testsuite/unit/libfake.la
testsuite_unit_libfake_la_SOURCES = \
	testsuite/unit/crowd.c \
	testsuite/unit/crowd.h \
	testsuite/unit/fake.c \
	testsuite/unit/fake.h \
	testsuite/unit/fake_schedule.c \
	testsuite/unit/fake_select.c

check_LTLIBRARIES += testsuite/unit/libscene.la
testsuite_unit_libscene_la_SOURCES = \
	testsuite/unit/scene.c \
	testsuite/unit/scene.h
FAKE_LIBS = testsuite/unit/libfake.la src/common/libcommon.la
SCENE_LIBS = testsuite/unit/libscene.la $(FAKE_LIBS) $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/wait_test
testsuite_unit_wait_test_SOURCES = testsuite/unit/wait_test.c
testsuite_unit_wait_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/cases_test
testsuite_unit_cases_test_SOURCES = testsuite/unit/cases_test.c
testsuite_unit_cases_test_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
testsuite_unit_cases_test_LDADD = $(REPORT_LA) $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/history_test
testsuite_unit_history_test_SOURCES = \
	testsuite/unit/history.h \
	testsuite/unit/history_audit.c \
	testsuite/unit/history_test.c \
	testsuite/unit/history_world.c
testsuite_unit_history_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/admit_test
testsuite_unit_admit_test_SOURCES = testsuite/unit/admit_test.c
testsuite_unit_admit_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/closed_test
testsuite_unit_closed_test_SOURCES = testsuite/unit/closed_test.c
testsuite_unit_closed_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/container_test
testsuite_unit_container_test_SOURCES = testsuite/unit/container_test.c
testsuite_unit_container_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/hosts_test
testsuite_unit_hosts_test_SOURCES = testsuite/unit/hosts_test.c
testsuite_unit_hosts_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/limits_test
testsuite_unit_limits_test_SOURCES = testsuite/unit/limits_test.c
testsuite_unit_limits_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/hold_test
testsuite_unit_hold_test_SOURCES = testsuite/unit/hold_test.c
testsuite_unit_hold_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/ledger_test
testsuite_unit_ledger_test_SOURCES = testsuite/unit/ledger_test.c
testsuite_unit_ledger_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/order_test
testsuite_unit_order_test_SOURCES = testsuite/unit/order_test.c
testsuite_unit_order_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/reclaim_test
testsuite_unit_reclaim_test_SOURCES = testsuite/unit/reclaim_test.c
testsuite_unit_reclaim_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/share_test
testsuite_unit_share_test_SOURCES = testsuite/unit/share_test.c
testsuite_unit_share_test_LDADD = $(SCENE_LIBS)

check_PROGRAMS += testsuite/unit/victims_test
testsuite_unit_victims_test_SOURCES = testsuite/unit/victims_test.c
testsuite_unit_victims_test_LDADD = $(SCENE_LIBS)

# make testsuite/bench/core
EXTRA_PROGRAMS += testsuite/bench/core
CLEANFILES += testsuite/bench/core
testsuite_bench_core_SOURCES = testsuite/bench/core.c
testsuite_bench_core_LDADD = $(FAKE_LIBS)
