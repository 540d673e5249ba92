# The sub-commands that show a cluster: status, why, metrics and plan.

src_coppice_coppice_SOURCES += \
	src/coppice/show/ask.c \
	src/coppice/show/ask.h \
	src/coppice/show/changes.c \
	src/coppice/show/lists.c \
	src/coppice/show/metrics.c \
	src/coppice/show/plan.c \
	src/coppice/show/print.c \
	src/coppice/show/print.h \
	src/coppice/show/prometheus.c \
	src/coppice/show/prometheus.h \
	src/coppice/show/queues.c \
	src/coppice/show/status.c \
	src/coppice/show/tables.c \
	src/coppice/show/tables.h \
	src/coppice/show/why.c
src_coppice_coppice_CPPFLAGS += $(SMARTCOLS_CFLAGS)
src_coppice_coppice_LDADD += $(REPORT_LA) src/common/libcommon.la \
	$(SMARTCOLS_LIBS)
