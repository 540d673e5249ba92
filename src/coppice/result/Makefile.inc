# The tables and the page of replay and report.

src_coppice_coppice_SOURCES += \
	src/coppice/result/bars.c \
	src/coppice/result/bars.h \
	src/coppice/result/comparison.c \
	src/coppice/result/comparison.h \
	src/coppice/result/figures.c \
	src/coppice/result/figures.h \
	src/coppice/result/html.c \
	src/coppice/result/html.h \
	src/coppice/result/page.c \
	src/coppice/result/parts.c \
	src/coppice/result/parts.h \
	src/coppice/result/queue_tables.c \
	src/coppice/result/queue_tables.h \
	src/coppice/result/result.h \
	src/coppice/result/summary.c \
	src/coppice/result/summary.h \
	src/coppice/result/tables.c \
	src/coppice/result/timeplot.c \
	src/coppice/result/timeplot.h \
	src/coppice/result/use.c \
	src/coppice/result/use.h
nodist_src_coppice_coppice_SOURCES = page_style.c
src_coppice_coppice_CPPFLAGS += $(XML_CFLAGS)
src_coppice_coppice_LDADD += $(XML_LIBS)

EXTRA_DIST += src/coppice/result/page.css
CLEANFILES += page_style.c

page_style.c: src/coppice/result/page.css
	$(AM_V_GEN){ echo 'const char cop_page_style[] = {' && \
		od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' && echo '0 };'; } >$@
