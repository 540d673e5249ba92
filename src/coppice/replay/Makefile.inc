# coppice replay

src_coppice_coppice_SOURCES += \
	src/coppice/replay/column.c \
	src/coppice/replay/column.h \
	src/coppice/replay/command.c \
	src/coppice/replay/compare.c \
	src/coppice/replay/compare.h \
	src/coppice/replay/input.c \
	src/coppice/replay/input.h \
	src/coppice/replay/notes.c \
	src/coppice/replay/notes.h \
	src/coppice/replay/play.c \
	src/coppice/replay/progress.c \
	src/coppice/replay/progress.h \
	src/coppice/replay/recorded.c \
	src/coppice/replay/replay.h \
	src/coppice/replay/runs.c \
	src/coppice/replay/runs.h \
	src/coppice/replay/shape.c \
	src/coppice/replay/shape.h \
	src/coppice/replay/spec.c \
	src/coppice/replay/spec.h \
	src/coppice/replay/unknown.c \
	src/coppice/replay/unknown.h
src_coppice_coppice_LDADD += src/sim/libsim.la src/common/libcommon.la
