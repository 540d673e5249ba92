# The readers of a history: sacct's text and JSON, and SWF.

noinst_LTLIBRARIES += src/coppice/history/libhistory.la
src_coppice_history_libhistory_la_SOURCES = \
	src/coppice/history/ask.c \
	src/coppice/history/columns.c \
	src/coppice/history/columns.h \
	src/coppice/history/history.c \
	src/coppice/history/history.h \
	src/coppice/history/json.c \
	src/coppice/history/merge.c \
	src/coppice/history/reader.c \
	src/coppice/history/reader.h \
	src/coppice/history/row.c \
	src/coppice/history/size.c \
	src/coppice/history/source.c \
	src/coppice/history/source.h \
	src/coppice/history/split.c \
	src/coppice/history/swf.c \
	src/coppice/history/text.c \
	src/coppice/history/values.c \
	src/coppice/history/values.h
src_coppice_history_libhistory_la_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS)
src_coppice_history_libhistory_la_LIBADD = $(JSON_LIBS)

HISTORY_LIBS = src/coppice/history/libhistory.la src/common/libcommon.la
src_coppice_coppice_LDADD += $(HISTORY_LIBS)

check_PROGRAMS += testsuite/unit/history_test
testsuite_unit_history_test_SOURCES = \
	testsuite/unit/history_print.c \
	testsuite/unit/history_print.h \
	testsuite/unit/history_test.c
testsuite_unit_history_test_LDADD = $(HISTORY_LIBS) $(UNIT_LIBS)

noinst_PROGRAMS += testsuite/cluster/history_client
testsuite_cluster_history_client_SOURCES = \
	testsuite/cluster/history_client.c \
	testsuite/unit/history_print.c
testsuite_cluster_history_client_LDADD = $(HISTORY_LIBS)
