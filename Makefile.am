# One Makefile for the whole tree. Each folder's Makefile.inc adds to the lists
# below, and names its files from the top of the tree.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_builddir)
AM_CFLAGS = $(COP_CFLAGS)
AM_LIBTOOLFLAGS = --quiet

# From configure:
#   SLURM_CPPFLAGS    Slurm's headers: "config.h", "slurm/...", "src/..."
#   SLURM_PLUGIN_DIR  the folder of Slurm's own plugins
#   SLURM_LIBS        libslurm, for a program
#   JSON_, XML_, YAML_, SMARTCOLS_ and CHECK_, each with CFLAGS and LIBS
# libm, libdl and pthreads are always linked.

bin_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
man_MANS =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .shellcheckrc contribs debian \
	slurm-coppice.spec

TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export CK_TIMEOUT_MULTIPLIER=10;

include src/plugins/link.mk

include src/common/Makefile.inc
include src/common/conf/Makefile.inc
include src/common/place/Makefile.inc
include src/common/plan/Makefile.inc
include src/common/report/Makefile.inc
include src/common/totals/Makefile.inc
include src/sim/Makefile.inc
include src/plugins/Makefile.inc
include src/plugins/topology/Makefile.inc
include src/coppice/Makefile.inc
include src/coppice/history/Makefile.inc
include src/coppice/import/Makefile.inc
include src/coppice/replay/Makefile.inc
include src/coppice/result/Makefile.inc
include src/coppice/show/Makefile.inc
include src/coppice/site/Makefile.inc
include testsuite/unit/Makefile.inc
include testsuite/bench/Makefile.inc
include doc/Makefile.inc

# File by file: a whole folder would bring along what was built in it.
EXTRA_DIST += $(filter-out %.o %.lo %.la %.log %.trs $(check_PROGRAMS) \
		$(noinst_PROGRAMS) $(EXTRA_PROGRAMS),\
	$(patsubst $(top_srcdir)/%,%,$(wildcard $(top_srcdir)/testsuite/*/*)))

AM_DISTCHECK_CONFIGURE_FLAGS = --with-slurm-source=$(SLURM_SOURCE_DIR) \
	--with-slurm-build=$(SLURM_BUILD_DIR) \
	--with-slurm-prefix=$(SLURM_PREFIX)

dist-hook:
	@cd $(distdir) && grep -qx 'Version: *$(VERSION)' slurm-coppice.spec && \
	head -n 1 debian/changelog | grep -qF '($(VERSION))' || { \
		echo 'slurm-coppice.spec and debian/changelog must both be' \
			'of $(VERSION)' >&2; exit 1; }
