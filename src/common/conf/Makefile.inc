# The reader of coppice.conf.

src_common_libcommon_la_SOURCES += \
	src/common/conf/amounts.c \
	src/common/conf/capacity.c \
	src/common/conf/class.c \
	src/common/conf/conf.c \
	src/common/conf/conf.h \
	src/common/conf/copy.c \
	src/common/conf/copy.h \
	src/common/conf/errors.c \
	src/common/conf/field.c \
	src/common/conf/format.c \
	src/common/conf/format.h \
	src/common/conf/global.c \
	src/common/conf/limit.c \
	src/common/conf/line.c \
	src/common/conf/match.c \
	src/common/conf/pool.c \
	src/common/conf/queue.c \
	src/common/conf/queue.h \
	src/common/conf/reader.h \
	src/common/conf/route.c \
	src/common/conf/share.c \
	src/common/conf/share.h \
	src/common/conf/source.c \
	src/common/conf/tree.c \
	src/common/conf/value.c \
	src/common/conf/value.h \
	src/common/conf/window.c

check_PROGRAMS += testsuite/unit/conf_test
testsuite_unit_conf_test_SOURCES = testsuite/unit/conf_test.c
testsuite_unit_conf_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/conf_error_test
testsuite_unit_conf_error_test_SOURCES = testsuite/unit/conf_error_test.c
testsuite_unit_conf_error_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/conf_file_test
testsuite_unit_conf_file_test_SOURCES = testsuite/unit/conf_file_test.c
testsuite_unit_conf_file_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)

check_PROGRAMS += testsuite/unit/window_test
testsuite_unit_window_test_SOURCES = testsuite/unit/window_test.c
testsuite_unit_window_test_LDADD = src/common/libcommon.la $(UNIT_LIBS)
