# The reader of slurm.conf and the topology.

noinst_LTLIBRARIES += src/coppice/site/libsite.la
src_coppice_site_libsite_la_SOURCES = \
	src/coppice/site/files.c \
	src/coppice/site/gres.c \
	src/coppice/site/nodes.c \
	src/coppice/site/partitions.c \
	src/coppice/site/reader.c \
	src/coppice/site/reader.h \
	src/coppice/site/settings.c \
	src/coppice/site/site.c \
	src/coppice/site/site.h \
	src/coppice/site/topology.c \
	src/coppice/site/unmodelled.c \
	src/coppice/site/values.c \
	src/coppice/site/yaml.c
src_coppice_site_libsite_la_CPPFLAGS = \
	$(AM_CPPFLAGS) $(SLURM_CPPFLAGS) $(YAML_CFLAGS)
src_coppice_site_libsite_la_LIBADD = $(YAML_LIBS)

SITE_LIBS = src/coppice/site/libsite.la src/common/place/libplace.la \
	src/common/libcommon.la $(SLURM_LIBS)
src_coppice_coppice_LDADD += $(SITE_LIBS)

check_PROGRAMS += testsuite/unit/site_test
testsuite_unit_site_test_SOURCES = testsuite/unit/site_test.c
testsuite_unit_site_test_LDADD = $(SITE_LIBS) $(UNIT_LIBS)
