# The queue plugins and the library that they share. See link.mk.

PLUGINS += src/plugins/host/libcoppice_host.la
src_plugins_host_libcoppice_host_la_SOURCES = \
	src/plugins/compat/compat.h \
	src/plugins/compat/suspend.h \
	src/plugins/compat/switches.h \
	src/plugins/host/backend/accounting.c \
	src/plugins/host/backend/accounting.h \
	src/plugins/host/backend/backend.c \
	src/plugins/host/backend/backend.h \
	src/plugins/host/backend/cores.c \
	src/plugins/host/backend/cores.h \
	src/plugins/host/backend/describe.c \
	src/plugins/host/backend/describe.h \
	src/plugins/host/backend/point.c \
	src/plugins/host/backend/point.h \
	src/plugins/host/backend/reason.c \
	src/plugins/host/backend/reason.h \
	src/plugins/host/backend/report_mode.c \
	src/plugins/host/backend/report_mode.h \
	src/plugins/host/backend/selector.c \
	src/plugins/host/backend/selector.h \
	src/plugins/host/backend/suspend.c \
	src/plugins/host/backend/suspend.h \
	src/plugins/host/backend/trial.c \
	src/plugins/host/backend/trial.h \
	src/plugins/host/backend/victim.c \
	src/plugins/host/backend/victim.h \
	src/plugins/host/backend/victim_record.h \
	src/plugins/host/backend/warning.c \
	src/plugins/host/backend/warning.h \
	src/plugins/host/command/answer.c \
	src/plugins/host/command/answer.h \
	src/plugins/host/command/explain.c \
	src/plugins/host/command/explain.h \
	src/plugins/host/command/privacy.h \
	src/plugins/host/command/reroute.c \
	src/plugins/host/command/reroute.h \
	src/plugins/host/command/tickets.c \
	src/plugins/host/command/tickets.h \
	src/plugins/host/hooks.h \
	src/plugins/host/hooks/gate.c \
	src/plugins/host/hooks/gate.h \
	src/plugins/host/hooks/hetjob.c \
	src/plugins/host/hooks/hetjob.h \
	src/plugins/host/hooks/order.c \
	src/plugins/host/hooks/order.h \
	src/plugins/host/hooks/preempt.c \
	src/plugins/host/hooks/reclaim.c \
	src/plugins/host/hooks/reclaim.h \
	src/plugins/host/hooks/resume.c \
	src/plugins/host/hooks/resume.h \
	src/plugins/host/hooks/select.c \
	src/plugins/host/hooks/select.h \
	src/plugins/host/hooks/start.c \
	src/plugins/host/hooks/submit.c \
	src/plugins/host/hooks/submit.h \
	src/plugins/host/hooks/thread.c \
	src/plugins/host/host.c \
	src/plugins/host/host.h \
	src/plugins/host/lock.c \
	src/plugins/host/lock.h \
	src/plugins/host/plan/answer.c \
	src/plugins/host/plan/answer.h \
	src/plugins/host/plan/compare.c \
	src/plugins/host/plan/compare.h \
	src/plugins/host/plan/judge.c \
	src/plugins/host/plan/judge.h \
	src/plugins/host/plan/network.c \
	src/plugins/host/plan/network.h \
	src/plugins/host/plan/pack.c \
	src/plugins/host/plan/pack.h \
	src/plugins/host/plan/plan.c \
	src/plugins/host/plan/plan.h \
	src/plugins/host/plan/question.c \
	src/plugins/host/plan/question.h \
	src/plugins/host/plan/rooms.c \
	src/plugins/host/plan/rooms.h \
	src/plugins/host/plan/shape.c \
	src/plugins/host/plan/shape.h \
	src/plugins/host/plan/tenant.c \
	src/plugins/host/plan/tenant.h \
	src/plugins/host/record/allocation.c \
	src/plugins/host/record/allocation.h \
	src/plugins/host/record/association.c \
	src/plugins/host/record/association.h \
	src/plugins/host/record/blank.c \
	src/plugins/host/record/blank.h \
	src/plugins/host/record/blocks.c \
	src/plugins/host/record/blocks.h \
	src/plugins/host/record/cluster.c \
	src/plugins/host/record/cluster.h \
	src/plugins/host/record/comment.c \
	src/plugins/host/record/comment.h \
	src/plugins/host/record/devices.c \
	src/plugins/host/record/devices.h \
	src/plugins/host/record/exclusive.c \
	src/plugins/host/record/exclusive.h \
	src/plugins/host/record/names.c \
	src/plugins/host/record/names.h \
	src/plugins/host/record/nodes.c \
	src/plugins/host/record/nodes.h \
	src/plugins/host/record/readiness.c \
	src/plugins/host/record/readiness.h \
	src/plugins/host/record/request.c \
	src/plugins/host/record/request.h \
	src/plugins/host/record/reservation.c \
	src/plugins/host/record/reservation.h \
	src/plugins/host/record/submission.c \
	src/plugins/host/record/submission.h \
	src/plugins/host/sync/journal.c \
	src/plugins/host/sync/journal.h \
	src/plugins/host/sync/policy.c \
	src/plugins/host/sync/policy.h \
	src/plugins/host/sync/refresh.c \
	src/plugins/host/sync/refresh.h \
	src/plugins/host/sync/standing.c \
	src/plugins/host/sync/standing.h \
	src/plugins/host/sync/state.c \
	src/plugins/host/sync/state.h \
	src/plugins/host/sync/sync.c \
	src/plugins/host/sync/sync.h \
	src/plugins/host/totals/keeper.c \
	src/plugins/host/totals/keeper.h \
	src/plugins/host/totals/runs.c \
	src/plugins/host/totals/runs.h \
	src/plugins/host/totals/totals.c \
	src/plugins/host/totals/totals.h \
	src/plugins/host/wake.c \
	src/plugins/host/wake.h
src_plugins_host_libcoppice_host_la_CPPFLAGS = $(PLUGIN_CPPFLAGS) $(JSON_CFLAGS)
src_plugins_host_libcoppice_host_la_LDFLAGS = $(HOST_LDFLAGS)
src_plugins_host_libcoppice_host_la_LIBADD = $(REPORT_LA) \
	src/common/plan/libplan.la src/common/place/libplace.la \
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
	src/plugins/compat/preempt.c \
	src/plugins/compat/preempt.h \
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
