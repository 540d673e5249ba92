/* shape.h - how a job lies on nodes, where its history has only the sums */
#ifndef COP_REPLAY_SHAPE_H
#define COP_REPLAY_SHAPE_H

#include "src/coppice/replay/replay.h"
#include "src/sim/sim.h"

/* RET the fewest nodes that could have the job's CPUs, and its GPUs equally */
extern uint32_t cop_shape_count_nodes(const cop_site_t *site,
				      const char *partition,
				      const cop_past_job_t *job);

/*
 * A job that had nodes of several sizes may fit nowhere in equal parts. Its
 * CPUs may then lie anywhere, each with no more memory than any CPU there has.
 */
extern void cop_shape_fit_mixed(const cop_site_t *site, const char *partition,
				cop_sim_spec_t *spec);

#endif
