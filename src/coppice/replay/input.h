/* input.h - read the history and the cluster of a replay */
#ifndef COP_REPLAY_INPUT_H
#define COP_REPLAY_INPUT_H

#include "src/coppice/replay/replay.h"

typedef struct {
	const char *history; /* a path, "-", or NULL to ask sacct */
	const char *fields, *cluster; /* NULL if not given */
	time_t start, end; /* 0 if not given */
	bool submit_lines; /* as for cop_history_ask_sacct() */
} cop_replay_sources_t;

/* RET 0, or -1 after a complaint */
extern int cop_replay_read(cop_replay_t *replay,
			   const cop_replay_sources_t *sources);

/* Also for a replay that has been read only in part. Leaves runs open. */
extern void cop_replay_free(cop_replay_t *replay);

#endif
