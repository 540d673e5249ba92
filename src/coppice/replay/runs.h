/* runs.h - the CSV of --runs: a row for each run of each job */
#ifndef COP_REPLAY_RUNS_H
#define COP_REPLAY_RUNS_H

#include "src/coppice/replay/column.h"

/* RET the file, with its header written; or NULL with errno set */
extern FILE *cop_runs_open(const char *path);

extern void cop_runs_write(const cop_column_t *column, const cop_fate_t *fate,
			   const cop_run_end_t *run, const cop_alloc_t *alloc);

#endif
