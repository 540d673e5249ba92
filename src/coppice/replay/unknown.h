/* unknown.h - notes on what a policy names and slurm.conf lacks */
#ifndef COP_REPLAY_UNKNOWN_H
#define COP_REPLAY_UNKNOWN_H

#include "src/common/policy/policy.h"
#include "src/common/report/json.h"
#include "src/coppice/site/site.h"

/* Adds a note for each of the first few such partitions and nodes. */
extern void cop_replay_note_unknown(const cop_site_t *site,
				    const cop_policy_t *policy,
				    json_object *notes);

#endif
