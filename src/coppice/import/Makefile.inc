# The importers. command.c joins them to the command.

noinst_LTLIBRARIES += src/coppice/import/libimport.la
src_coppice_import_libimport_la_SOURCES = \
	src/coppice/import/import.c \
	src/coppice/import/import.h \
	src/coppice/import/pbs.c \
	src/coppice/import/pbs.h \
	src/coppice/import/pbs_limit.c \
	src/coppice/import/pbs_qmgr.c \
	src/coppice/import/pbs_queue.c \
	src/coppice/import/pbs_read.c \
	src/coppice/import/pbs_store.c \
	src/coppice/import/pbs_time.c \
	src/coppice/import/pbs_value.c \
	src/coppice/import/render.c \
	src/coppice/import/slurm.c \
	src/coppice/import/slurm.h \
	src/coppice/import/slurm_accounts.c \
	src/coppice/import/slurm_kinds.c \
	src/coppice/import/slurm_notes.c \
	src/coppice/import/slurm_offer.c \
	src/coppice/import/slurm_queue.c \
	src/coppice/import/slurm_read.c \
	src/coppice/import/slurm_roles.c \
	src/coppice/import/slurm_sacctmgr.c \
	src/coppice/import/yarn.c \
	src/coppice/import/yarn.h \
	src/coppice/import/yarn_mapping.c \
	src/coppice/import/yarn_queue.c \
	src/coppice/import/yarn_share.c \
	src/coppice/import/yarn_tree.c \
	src/coppice/import/yarn_value.c \
	src/coppice/import/yarn_xml.c
src_coppice_import_libimport_la_CPPFLAGS = \
	$(AM_CPPFLAGS) $(JSON_CFLAGS) $(XML_CFLAGS)
src_coppice_import_libimport_la_LIBADD = $(JSON_LIBS) $(XML_LIBS)

src_coppice_coppice_SOURCES += \
	src/coppice/import/ask.c \
	src/coppice/import/ask.h \
	src/coppice/import/command.c
src_coppice_coppice_LDADD += \
	src/coppice/import/libimport.la $(SITE_LIBS)
