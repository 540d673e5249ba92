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
