# Takes the place of src/plugins/Makefile.inc in a skeleton; see skeleton.bash.

PLUGINS += src/plugins/host/libcoppice_host.la
src_plugins_host_libcoppice_host_la_SOURCES = src/plugins/host/host.c
src_plugins_host_libcoppice_host_la_LDFLAGS = $(HOST_LDFLAGS)

PLUGINS += src/plugins/host/select_cons_tres.la
src_plugins_host_select_cons_tres_la_SOURCES = src/plugins/host/select.c
src_plugins_host_select_cons_tres_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_host_select_cons_tres_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(WRAP_SELECT_CONS_TRES) $(LINK_HOST)
EXTRA_src_plugins_host_select_cons_tres_la_DEPENDENCIES = $(HOST_LA)

PLUGINS += src/plugins/host/job_submit_coppice.la
src_plugins_host_job_submit_coppice_la_SOURCES = src/plugins/host/job_submit.c
src_plugins_host_job_submit_coppice_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_host_job_submit_coppice_la_LDFLAGS = $(PLUGIN_LDFLAGS) $(LINK_HOST)
EXTRA_src_plugins_host_job_submit_coppice_la_DEPENDENCIES = $(HOST_LA)
