/* compare.h - the columns of a replay, as its JSON result */
#ifndef COP_REPLAY_COMPARE_H
#define COP_REPLAY_COMPARE_H

#include "src/common/report/json.h"
#include "src/coppice/replay/column.h"

/*
 * IN columns - cop_column_t, at least one
 * IN series - whether to add each queue's use over time
 * RET a new document
 */
extern json_object *cop_replay_result(const cop_replay_t *replay,
				      const cop_vec_t *columns, bool series);

#endif
