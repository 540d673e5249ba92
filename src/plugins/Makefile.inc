# The queue plugins and the library that they share. See link.mk.

PLUGINS += src/plugins/host/libcoppice_host.la
src_plugins_host_libcoppice_host_la_SOURCES = \
	src/plugins/host/accounting.c \
	src/plugins/host/accounting.h \
	src/plugins/host/allocation.c \
	src/plugins/host/allocation.h \
	src/plugins/host/answer.c \
	src/plugins/host/answer.h \
	src/plugins/host/applicant.c \
	src/plugins/host/applicant.h \
	src/plugins/host/association.c \
	src/plugins/host/association.h \
	src/plugins/host/backfill.c \
	src/plugins/host/backfill.h \
	src/plugins/host/blank.c \
	src/plugins/host/blank.h \
	src/plugins/host/blocks.c \
	src/plugins/host/blocks.h \
	src/plugins/host/cluster.c \
	src/plugins/host/cluster.h \
	src/plugins/host/comment.c \
	src/plugins/host/comment.h \
	src/plugins/host/company.c \
	src/plugins/host/company.h \
	src/plugins/host/compat.h \
	src/plugins/host/devices.c \
	src/plugins/host/devices.h \
	src/plugins/host/evict.c \
	src/plugins/host/evict.h \
	src/plugins/host/explain.c \
	src/plugins/host/forecast.c \
	src/plugins/host/forecast.h \
	src/plugins/host/gate.c \
	src/plugins/host/gate.h \
	src/plugins/host/hooks.h \
	src/plugins/host/host.c \
	src/plugins/host/host.h \
	src/plugins/host/journal.c \
	src/plugins/host/journal.h \
	src/plugins/host/lock.c \
	src/plugins/host/lock.h \
	src/plugins/host/mailbox.c \
	src/plugins/host/mask.c \
	src/plugins/host/mask.h \
	src/plugins/host/names.c \
	src/plugins/host/names.h \
	src/plugins/host/order.c \
	src/plugins/host/place.c \
	src/plugins/host/place.h \
	src/plugins/host/policy.c \
	src/plugins/host/probe.c \
	src/plugins/host/probe.h \
	src/plugins/host/prospect.c \
	src/plugins/host/prospect.h \
	src/plugins/host/readiness.c \
	src/plugins/host/readiness.h \
	src/plugins/host/reason.c \
	src/plugins/host/reason.h \
	src/plugins/host/refresh.c \
	src/plugins/host/request.c \
	src/plugins/host/request.h \
	src/plugins/host/reservation.c \
	src/plugins/host/reservation.h \
	src/plugins/host/select.c \
	src/plugins/host/select.h \
	src/plugins/host/state.c \
	src/plugins/host/state.h \
	src/plugins/host/submit.c \
	src/plugins/host/submit.h \
	src/plugins/host/sync.c \
	src/plugins/host/sync.h \
	src/plugins/host/thread.c \
	src/plugins/host/victim.c \
	src/plugins/host/victim.h \
	src/plugins/host/warning.c \
	src/plugins/host/warning.h \
	src/plugins/host/would.c \
	src/plugins/host/would.h
src_plugins_host_libcoppice_host_la_CPPFLAGS = $(PLUGIN_CPPFLAGS) $(JSON_CFLAGS)
src_plugins_host_libcoppice_host_la_LDFLAGS = $(HOST_LDFLAGS)
src_plugins_host_libcoppice_host_la_LIBADD = $(REPORT_LA) \
	src/common/libcommon.la

PLUGINS += src/plugins/job_submit/job_submit_coppice.la
src_plugins_job_submit_job_submit_coppice_la_SOURCES = \
	$(CHECK_RELEASE) \
	src/plugins/job_submit/job_submit_coppice.c
src_plugins_job_submit_job_submit_coppice_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_job_submit_job_submit_coppice_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(LINK_HOST)
EXTRA_src_plugins_job_submit_job_submit_coppice_la_DEPENDENCIES = $(HOST_LA)
EXTRA_DIST += src/plugins/job_submit/job_submit_coppice.sym

PLUGINS += src/plugins/burst_buffer/burst_buffer_coppice.la
src_plugins_burst_buffer_burst_buffer_coppice_la_SOURCES = \
	src/plugins/burst_buffer/burst_buffer_coppice.c
src_plugins_burst_buffer_burst_buffer_coppice_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_burst_buffer_burst_buffer_coppice_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(LINK_HOST)
EXTRA_src_plugins_burst_buffer_burst_buffer_coppice_la_DEPENDENCIES = $(HOST_LA)
EXTRA_DIST += src/plugins/burst_buffer/burst_buffer_coppice.sym

PLUGINS += src/plugins/preempt/preempt_coppice.la
src_plugins_preempt_preempt_coppice_la_SOURCES = \
	$(CHECK_RELEASE) \
	src/plugins/host/compat_preempt.c \
	src/plugins/preempt/preempt_coppice.c
src_plugins_preempt_preempt_coppice_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_preempt_preempt_coppice_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(LINK_HOST)
EXTRA_src_plugins_preempt_preempt_coppice_la_DEPENDENCIES = $(HOST_LA)
EXTRA_DIST += src/plugins/preempt/preempt_coppice.sym

PLUGINS += src/plugins/select/select_cons_tres.la
src_plugins_select_select_cons_tres_la_SOURCES = \
	$(CHECK_RELEASE) \
	src/plugins/select/select_cons_tres.c \
	src/plugins/select/yaml.c \
	src/plugins/select/yaml.h
src_plugins_select_select_cons_tres_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_select_select_cons_tres_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(WRAP_SELECT_CONS_TRES)
EXTRA_DIST += src/plugins/select/select_cons_tres.sym

noinst_PROGRAMS += testsuite/bench/churn
testsuite_bench_churn_SOURCES = testsuite/bench/churn.c
testsuite_bench_churn_CPPFLAGS = $(PLUGIN_CPPFLAGS)
testsuite_bench_churn_LDADD = $(SLURM_LIBS)
EXTRA_DIST += testsuite/bench/throughput
