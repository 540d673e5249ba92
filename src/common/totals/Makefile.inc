# What the queues had and did over time, for coppice report and coppice replay.

src_common_libcommon_la_SOURCES += \
	src/common/totals/cells.c \
	src/common/totals/cells.h \
	src/common/totals/delay.c \
	src/common/totals/delay.h \
	src/common/totals/format.c \
	src/common/totals/format.h \
	src/common/totals/gauge.c \
	src/common/totals/gauge.h \
	src/common/totals/grounds.c \
	src/common/totals/grounds.h \
	src/common/totals/meter.c \
	src/common/totals/meter.h \
	src/common/totals/parse.c \
	src/common/totals/recent.c \
	src/common/totals/recent.h \
	src/common/totals/store.c \
	src/common/totals/store.h \
	src/common/totals/summary.c \
	src/common/totals/summary.h \
	src/common/totals/tally.c \
	src/common/totals/tally.h \
	src/common/totals/totals.c \
	src/common/totals/totals.h

check_PROGRAMS += testsuite/unit/meter_test
testsuite_unit_meter_test_SOURCES = testsuite/unit/meter_test.c
testsuite_unit_meter_test_CPPFLAGS = $(REPORT_TEST_CPPFLAGS)
testsuite_unit_meter_test_LDADD = $(REPORT_LA) $(SIM_TEST_LIBS)

check_PROGRAMS += testsuite/unit/store_test
testsuite_unit_store_test_SOURCES = testsuite/unit/store_test.c
testsuite_unit_store_test_CPPFLAGS = $(REPORT_TEST_CPPFLAGS)
testsuite_unit_store_test_LDADD = $(REPORT_LA) $(SIM_TEST_LIBS)

# make testsuite/bench/totals
EXTRA_PROGRAMS += testsuite/bench/totals
CLEANFILES += testsuite/bench/totals
testsuite_bench_totals_SOURCES = testsuite/bench/totals.c
testsuite_bench_totals_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
testsuite_bench_totals_LDADD = $(REPORT_LA) $(SIM_LIBS)
