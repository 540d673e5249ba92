# topology/coppice. See ../link.mk.

plugin_LTLIBRARIES += src/plugins/topology/topology_coppice.la
src_plugins_topology_topology_coppice_la_SOURCES = \
	src/plugins/topology/choose.c \
	src/plugins/topology/choose.h \
	src/plugins/topology/stock.h \
	src/plugins/topology/supply.c \
	src/plugins/topology/supply.h \
	src/plugins/topology/switches.c \
	src/plugins/topology/switches.h \
	src/plugins/topology/topology_coppice.c \
	src/plugins/topology/vet.c \
	src/plugins/topology/vet.h
src_plugins_topology_topology_coppice_la_CPPFLAGS = $(PLUGIN_CPPFLAGS)
src_plugins_topology_topology_coppice_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	$(LINK_TOPOLOGY_TREE)
src_plugins_topology_topology_coppice_la_LIBADD = \
	src/common/place/libplace.la src/common/libcommon.la
EXTRA_DIST += src/plugins/topology/topology_coppice.sym
