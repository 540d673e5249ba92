/* notes.h - say what a replay does not model, and what it had to assume */
#ifndef COP_REPLAY_NOTES_H
#define COP_REPLAY_NOTES_H

#include "src/common/report/json.h"
#include "src/coppice/replay/column.h"

/* Adds sentences to an array. IN columns - cop_column_t */
extern void cop_replay_write_notes(const cop_replay_t *replay,
				   const cop_vec_t *columns,
				   json_object *notes);

/* RET whether any line of the policy has the key Interactive */
extern bool cop_policy_asks_interactive(const cop_policy_t *policy);

#endif
