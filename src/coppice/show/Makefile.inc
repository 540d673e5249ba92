# The sub-commands that show a cluster: status, why, metrics and plan.

src_coppice_coppice_SOURCES += \
	src/coppice/show/ask.c \
	src/coppice/show/ask.h \
	src/coppice/show/between.c \
	src/coppice/show/changes.c \
	src/coppice/show/lists.c \
	src/coppice/show/metrics.c \
	src/coppice/show/plan.c \
	src/coppice/show/print.c \
	src/coppice/show/print.h \
	src/coppice/show/prometheus.c \
	src/coppice/show/prometheus.h \
	src/coppice/show/queues.c \
	src/coppice/show/reroute.c \
	src/coppice/show/status.c \
	src/coppice/show/tables.c \
	src/coppice/show/tables.h \
	src/coppice/show/teams.c \
	src/coppice/show/why.c
src_coppice_coppice_CPPFLAGS += $(SMARTCOLS_CFLAGS)
src_coppice_coppice_LDADD += $(REPORT_LA) src/common/libcommon.la \
	$(SMARTCOLS_LIBS)

# What goes with them: the dashboard, the alerts, the timer and the completion.

monitoringdir = $(pkgdatadir)/monitoring
monitoring_DATA = \
	contribs/monitoring/alerts.yml \
	contribs/monitoring/dashboard.json

unitdir = $(prefix)/lib/systemd/system
unit_DATA = coppice-metrics.service contribs/monitoring/coppice-metrics.timer

completiondir = $(datadir)/bash-completion/completions
completion_DATA = contribs/completion/coppice

CLEANFILES += coppice-metrics.service

coppice-metrics.service: contribs/monitoring/coppice-metrics.service.in Makefile
	$(AM_V_GEN)sed 's|@bindir[@]|$(bindir)|' $< >$@
