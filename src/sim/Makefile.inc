# A model of Slurm, on which the core runs without a cluster.

noinst_LTLIBRARIES += src/sim/libsim.la
src_sim_libsim_la_SOURCES = \
	src/sim/backend.c \
	src/sim/backfill.c \
	src/sim/backlog.c \
	src/sim/conf.h \
	src/sim/cycle.h \
	src/sim/events.c \
	src/sim/events.h \
	src/sim/future.c \
	src/sim/hetjob.c \
	src/sim/internal.h \
	src/sim/jobs.c \
	src/sim/load.c \
	src/sim/misfit.c \
	src/sim/nodes.c \
	src/sim/pass.c \
	src/sim/placement.c \
	src/sim/planner.c \
	src/sim/plans.c \
	src/sim/plans.h \
	src/sim/priority.c \
	src/sim/request.c \
	src/sim/selector.c \
	src/sim/selector.h \
	src/sim/sim.c \
	src/sim/sim.h \
	src/sim/submit.c \
	src/sim/suspend.c \
	src/sim/vacancy.c \
	src/sim/vacancy.h
src_sim_libsim_la_LIBADD = src/common/place/libplace.la
