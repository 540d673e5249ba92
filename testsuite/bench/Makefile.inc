# Benchmarks.

# make testsuite/bench/core
EXTRA_PROGRAMS += testsuite/bench/core
CLEANFILES += testsuite/bench/core
testsuite_bench_core_SOURCES = testsuite/bench/core.c
testsuite_bench_core_LDADD = $(SIM_LIBS)

# Never installed; -rpath makes libtool build a shared object.
noinst_LTLIBRARIES += testsuite/bench/job_submit_backdate.la
testsuite_bench_job_submit_backdate_la_SOURCES = \
	testsuite/bench/reclaim_backdate.c
testsuite_bench_job_submit_backdate_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
testsuite_bench_job_submit_backdate_la_LDFLAGS = -module -avoid-version \
	-rpath $(plugindir)

noinst_PROGRAMS += testsuite/bench/reclaim_measure
testsuite_bench_reclaim_measure_SOURCES = \
	testsuite/bench/controller.c \
	testsuite/bench/controller.h \
	testsuite/bench/median.h \
	testsuite/bench/reclaim_crowd.c \
	testsuite/bench/reclaim_crowd.h \
	testsuite/bench/reclaim_measure.c
testsuite_bench_reclaim_measure_CPPFLAGS = $(PLUGIN_CPPFLAGS)
testsuite_bench_reclaim_measure_LDADD = $(PLACEMENT_DRIVER_LIBS) -lm

noinst_PROGRAMS += testsuite/bench/planning_driver
testsuite_bench_planning_driver_SOURCES = \
	testsuite/bench/controller.c \
	testsuite/bench/controller.h \
	testsuite/bench/median.h \
	testsuite/bench/planning_cycle.c \
	testsuite/bench/planning_driver.c \
	testsuite/bench/planning_driver.h \
	testsuite/bench/planning_fill.c \
	testsuite/bench/planning_mix.c \
	testsuite/bench/planning_start.c \
	testsuite/bench/planning_stream.c
testsuite_bench_planning_driver_CPPFLAGS = $(PLUGIN_CPPFLAGS)
testsuite_bench_planning_driver_LDADD = $(PLACEMENT_DRIVER_LIBS)

EXTRA_DIST += \
	testsuite/bench/planning \
	testsuite/bench/planning_cluster.sh \
	testsuite/bench/planning_cycle.sh \
	testsuite/bench/planning_start.sh \
	testsuite/bench/planning_state.sh \
	testsuite/bench/planning_stream.sh \
	testsuite/bench/planning_waits.sh

EXTRA_DIST += testsuite/bench/claims
EXTRA_DIST += testsuite/bench/replay testsuite/bench/replay_sharing.py
EXTRA_DIST += testsuite/bench/lock testsuite/bench/reclaim
