# The policy, shared by the plugins and the command.

noinst_LTLIBRARIES += src/common/libcommon.la
src_common_libcommon_la_SOURCES = \
	src/common/util/alloc.c \
	src/common/util/alloc.h \
	src/common/util/error.c \
	src/common/util/error.h
