# The command.

bin_PROGRAMS += src/coppice/coppice
src_coppice_coppice_SOURCES = \
	src/coppice/check/accounting.c \
	src/coppice/check/amounts.c \
	src/coppice/check/check.c \
	src/coppice/check/ctld.c \
	src/coppice/check/ctld.h \
	src/coppice/check/names.c \
	src/coppice/check/overlap.c \
	src/coppice/check/owners.c \
	src/coppice/check/owners.h \
	src/coppice/check/query.c \
	src/coppice/check/query.h \
	src/coppice/check/sharing.c \
	src/coppice/check/suspended.c \
	src/coppice/check/teams.c \
	src/coppice/check/warnings.c \
	src/coppice/check/warnings.h \
	src/coppice/command.c \
	src/coppice/command.h \
	src/coppice/main.c \
	src/coppice/report/report.c
src_coppice_coppice_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS) $(JSON_CFLAGS)
src_coppice_coppice_LDADD = src/common/libcommon.la $(SLURM_LIBS) $(JSON_LIBS)
