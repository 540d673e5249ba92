# How plugins are linked and installed. For example:
#
#   PLUGINS += src/plugins/select/select_cons_tres.la
#   src_plugins_select_select_cons_tres_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
#   src_plugins_select_select_cons_tres_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
#	$(WRAP_SELECT_CONS_TRES) $(LINK_HOST)
#   EXTRA_src_plugins_select_select_cons_tres_la_DEPENDENCIES = $(HOST_LA)
#   EXTRA_DIST += src/plugins/select/select_cons_tres.sym

plugindir = $(libdir)/slurm-coppice

# For plugindir, and for its folder tree. They are installed by the rule below.
PLUGINS =
TREE_PLUGINS =
ALL_PLUGINS = $(PLUGINS) $(TREE_PLUGINS)
noinst_LTLIBRARIES += $(ALL_PLUGINS)

# contribs/lint uses these too, so a macro that a plugin needs belongs here.
PLUGIN_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS) \
	-DCOPPICE_PLUGIN_DIR='"$(plugindir)"'

# Without -rpath, libtool would make an archive of what it does not install.
SHARED_LDFLAGS = -avoid-version -rpath $(plugindir)

# NAME.la exports only the symbols in NAME.sym beside it, one a line. The
# list serves all of Slurm's releases: a name that is not defined is passed over.
PLUGIN_LDFLAGS = -module $(SHARED_LDFLAGS) \
	-export-symbols $(top_srcdir)/$(@:.la=.sym)

# Among its sources, this makes a plugin stop a slurmctld of another release.
CHECK_RELEASE = src/plugins/compat/release.c

# The library that the plugins share. It keeps Slurm's name space clean too.
HOST_LA = src/plugins/host/libcoppice_host.la
HOST_LDFLAGS = $(SHARED_LDFLAGS) -export-symbols-regex '^cop_'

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
$(noinst_LTLIBRARIES): override LDFLAGS += -Wl,-z,lazy -Wl,-z,undefs
%.lo: override CFLAGS += -fplt

# They find the library that they share wherever their folder is put. This comes
# last in RUNPATH, or a wrapper would find itself in place of the stock plugin.
$(PLUGINS): override LDFLAGS += -Wl,-rpath,'$$ORIGIN'

$(ALL_PLUGINS): $(wildcard $(top_srcdir)/src/plugins/*/*.sym)

# Slurm may read the folder at any time, and takes each NAME.so for a plugin.
# libtool would also put a wrapper there under its SONAME, and write in place.
install_plugins = for la in $(1); do \
		name=$$(basename $$la .la).so && to='$(DESTDIR)$(2)'/$$name && \
		$(MKDIR_P) '$(DESTDIR)$(2)' && \
		$(INSTALL_PROGRAM) $$(dirname $$la)/.libs/$$name "$$to.new" && \
		mv -f "$$to.new" "$$to" || exit; \
	done
remove_plugins = rm -f $(addprefix '$(DESTDIR)$(2)'/,$(notdir $(1:.la=.so)))

install-exec-local: $(ALL_PLUGINS)
	$(call install_plugins,$(PLUGINS),$(plugindir))
	$(call install_plugins,$(TREE_PLUGINS),$(plugindir)/tree)

uninstall-local:
	$(call remove_plugins,$(PLUGINS),$(plugindir))
	$(call remove_plugins,$(TREE_PLUGINS),$(plugindir)/tree)
