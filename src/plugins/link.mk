# How plugins are linked and installed. For example:
#
#   plugin_LTLIBRARIES += src/plugins/select/select_cons_tres.la
#   src_plugins_select_select_cons_tres_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
#   src_plugins_select_select_cons_tres_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
#	$(WRAP_SELECT_CONS_TRES) $(LINK_HOST)
#   EXTRA_src_plugins_select_select_cons_tres_la_DEPENDENCIES = $(HOST_LA)
#   EXTRA_DIST += src/plugins/select/select_cons_tres.sym

PLUGIN_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)

# NAME.la exports only the symbols in NAME.sym beside it, one a line. The
# list serves all of Slurm's releases: a name that is not defined is passed over.
PLUGIN_LDFLAGS = -module -avoid-version \
	-export-symbols $(top_srcdir)/$(@:.la=.sym)

# Among its sources, this makes a plugin stop a slurmctld of another release.
CHECK_RELEASE = src/plugins/host/release.c

# The library that the plugins share. It keeps Slurm's name space clean too.
HOST_LA = src/plugins/host/libcoppice_host.la
HOST_LDFLAGS = -avoid-version -export-symbols-regex '^cop_'

# Not through LIBADD, where libtool would put our folder first in RUNPATH.
LINK_HOST = -Wl,src/plugins/host/.libs/libcoppice_host.so \
	-Wl,-rpath,$(plugindir)

# With a stock plugin as DT_NEEDED, Slurm finds there what ours leaves out.
# These go before LINK_HOST.
link_stock = -Wl,-rpath,$(SLURM_PLUGIN_DIR) -Wl,--enable-new-dtags \
	-Wl,--push-state,--no-as-needed,$(SLURM_PLUGIN_DIR)/$(1).so,--pop-state
LINK_TOPOLOGY_TREE = $(call link_stock,topology_tree)

# A wrapper has the stock plugin's file name. It takes another SONAME,
# NAME-wrapper.so, or it would need itself.
WRAP_SELECT_CONS_TRES = -release wrapper $(call link_stock,select_cons_tres)

# Clients load plugins without slurmctld's symbols, so binding must be lazy.
# These come after the site's own flags, which often ask for the opposite.
ALL_PLUGINS = $(plugin_LTLIBRARIES) $(tree_LTLIBRARIES)
$(ALL_PLUGINS): override LDFLAGS += -Wl,-z,lazy -Wl,-z,undefs
%.lo: override CFLAGS += -fplt

$(ALL_PLUGINS): $(wildcard $(top_srcdir)/src/plugins/*/*.sym)

# Slurm takes every file in the folder for a plugin, so each has one name.
install-data-hook:
	@$(MKDIR_P) '$(DESTDIR)$(plugindir)'
	@cd '$(DESTDIR)$(plugindir)' && rm -f ./*.la ./*/*.la && \
	for file in ./*-wrapper.so ./*/*-wrapper.so; do \
		test ! -e "$$file" || \
			mv -f "$$file" "$${file%-wrapper.so}.so" || exit; \
	done

uninstall-hook:
	rm -f $(addprefix '$(DESTDIR)$(plugindir)'/,\
		$(notdir $(plugin_LTLIBRARIES:.la=.so)))
	rm -f $(addprefix '$(DESTDIR)$(treedir)'/,\
		$(notdir $(tree_LTLIBRARIES:.la=.so)))
