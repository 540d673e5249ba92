# topology/coppice. See ../link.mk.

PLUGINS += src/plugins/topology/topology_coppice.la
src_plugins_topology_topology_coppice_la_SOURCES = \
	$(CHECK_RELEASE) \
	src/plugins/compat/tree.c \
	src/plugins/compat/tree.h \
	src/plugins/topology/check_conf.c \
	src/plugins/topology/check_conf.h \
	src/plugins/topology/choose.c \
	src/plugins/topology/choose.h \
	src/plugins/topology/hooks.h \
	src/plugins/topology/offer.c \
	src/plugins/topology/offer.h \
	src/plugins/topology/topology_coppice.c \
	src/plugins/topology/trees.c \
	src/plugins/topology/trees.h
src_plugins_topology_topology_coppice_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_topology_topology_coppice_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(LINK_TOPOLOGY_TREE)
src_plugins_topology_topology_coppice_la_LIBADD = \
	src/common/place/libplace.la src/common/libcommon.la
EXTRA_DIST += src/plugins/topology/topology_coppice.sym

# The same plugin under the name that topology.yaml makes Slurm load. It
# defines only what Slurm looks up, so it needs no list of exports.

TREE_PLUGINS += src/plugins/topology/topology_tree.la
src_plugins_topology_topology_tree_la_SOURCES = \
	$(CHECK_RELEASE) \
	src/plugins/topology/topology_tree.c
src_plugins_topology_topology_tree_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_topology_topology_tree_la_LDFLAGS = -module $(SHARED_LDFLAGS) \
	-release wrapper

# For the tests and the benchmark; never installed. The probe loads the
# installed topology/coppice, and -rpath makes libtool build a shared object.

noinst_LTLIBRARIES += testsuite/bench/topology_probe.la
testsuite_bench_topology_probe_la_SOURCES = \
	testsuite/bench/placement_probe.c \
	testsuite/bench/placement_probe.h
testsuite_bench_topology_probe_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
testsuite_bench_topology_probe_la_LDFLAGS = -module -avoid-version \
	-rpath $(plugindir) -Wl,-rpath,$(plugindir) \
	-Wl,--push-state,--no-as-needed,src/plugins/topology/.libs/topology_coppice.so,--pop-state
EXTRA_testsuite_bench_topology_probe_la_DEPENDENCIES = \
	src/plugins/topology/topology_coppice.la

noinst_LTLIBRARIES += testsuite/bench/libplacement_job.la
testsuite_bench_libplacement_job_la_SOURCES = \
	src/plugins/compat/client.h \
	testsuite/bench/placement_job.c \
	testsuite/bench/placement_job.h
testsuite_bench_libplacement_job_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
PLACEMENT_DRIVER_LIBS = testsuite/bench/libplacement_job.la \
	testsuite/unit/libplace_judge.la $(SLURM_LIBS)

noinst_PROGRAMS += testsuite/cluster/placement_diff
testsuite_cluster_placement_diff_SOURCES = testsuite/cluster/placement_diff.c
testsuite_cluster_placement_diff_CPPFLAGS = $(PLUGIN_CPPFLAGS)
testsuite_cluster_placement_diff_LDADD = $(PLACEMENT_DRIVER_LIBS)

noinst_PROGRAMS += testsuite/bench/placement_speed
testsuite_bench_placement_speed_SOURCES = testsuite/bench/placement_speed.c
testsuite_bench_placement_speed_LDADD = $(PLACEMENT_DRIVER_LIBS)

EXTRA_DIST += testsuite/bench/placement testsuite/bench/placement_probe.sh
