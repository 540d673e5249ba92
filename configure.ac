AC_PREREQ([2.69])
AC_INIT([slurm-coppice], [0.1.0])
AC_CONFIG_SRCDIR([src/common/util/error.h])
AC_CONFIG_AUX_DIR([auxdir])
AC_CONFIG_MACRO_DIR([m4])

dnl The first header takes Autoconf's PACKAGE_* macros, which would clash with
dnl those of Slurm's config.h. Nothing includes it.
AC_CONFIG_HEADERS([auxdir/autoconf.h coppice_config.h])
AC_DEFINE([COPPICE_VERSION], ["AC_PACKAGE_VERSION"], [Coppice's release.])

AM_INIT_AUTOMAKE([1.16 foreign subdir-objects nostdinc tar-ustar
		  -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
COP_SLURM
LT_INIT([disable-static pic-only])
COP_COMPILER_FLAGS

PKG_PROG_PKG_CONFIG
COP_LIBRARY([JSON], [json-c], [libjson-c-dev], [json-c-devel])
COP_LIBRARY([XML], [libxml-2.0], [libxml2-dev], [libxml2-devel])
COP_LIBRARY([YAML], [yaml-0.1], [libyaml-dev], [libyaml-devel])
COP_LIBRARY([SMARTCOLS], [smartcols], [libsmartcols-dev], [libsmartcols-devel])
AC_SEARCH_LIBS([floor], [m])
AC_SEARCH_LIBS([dlsym], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])

PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CHECK_PROG([SCDOC], [scdoc], [scdoc])
AM_CONDITIONAL([HAVE_SCDOC], [test -n "$SCDOC"])
AS_IF([test -z "$SCDOC"],
      [AC_MSG_WARN([scdoc is not installed, so there will be no man pages])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
