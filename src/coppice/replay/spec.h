/* spec.h - a job of the history, as the options that it is submitted with */
#ifndef COP_REPLAY_SPEC_H
#define COP_REPLAY_SPEC_H

#include "src/coppice/replay/replay.h"
#include "src/sim/sim.h"

/*
 * RET a string that lasts as long as the replay. Takes text, which may be NULL
 */
extern const char *cop_replay_keep(cop_replay_t *replay, char *text);

/* Sets the job's names, and its size on that many nodes; with 0, on any. */
extern void cop_spec_describe(cop_replay_t *replay, const cop_past_job_t *job,
			      uint32_t nodes, cop_sim_spec_t *spec);

/* Sets all of spec. RET NULL, or why Slurm would never start the job */
extern const char *cop_spec_make(cop_replay_t *replay,
				 const cop_past_job_t *job,
				 cop_sim_spec_t *spec);

/* RET whether constraints say more than that each node needs some features */
extern bool cop_spec_is_expression(const char *constraints);

/* slurm.conf lacks slurmdbd's licences, so a spec leaves them out. */
extern bool cop_spec_has_remote_license(const cop_site_t *site,
					const char *licenses);

#endif
