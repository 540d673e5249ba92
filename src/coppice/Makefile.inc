# The command.

bin_PROGRAMS += src/coppice/coppice
src_coppice_coppice_SOURCES = \
	src/coppice/check/advice.c \
	src/coppice/check/advice.h \
	src/coppice/check/check.c \
	src/coppice/check/compare.c \
	src/coppice/check/site.c \
	src/coppice/check/site.h \
	src/coppice/command.c \
	src/coppice/command.h \
	src/coppice/main.c
src_coppice_coppice_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS) $(JSON_CFLAGS)
src_coppice_coppice_LDADD = src/common/libcommon.la $(SLURM_LIBS) $(JSON_LIBS)
