# The policy, shared by the plugins and the command.

noinst_LTLIBRARIES += src/common/libcommon.la
src_common_libcommon_la_SOURCES = \
	src/common/policy/resource.c \
	src/common/policy/resource.h \
	src/common/util/alloc.c \
	src/common/util/alloc.h \
	src/common/util/error.c \
	src/common/util/error.h \
	src/common/util/map.c \
	src/common/util/map.h \
	src/common/util/vec.c \
	src/common/util/vec.h
