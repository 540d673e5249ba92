/* history_print.h - a history as text, for tests to compare */
#ifndef COP_HISTORY_PRINT_H
#define COP_HISTORY_PRINT_H

#include "src/coppice/history/history.h"

/*
 * A line for each job, omission and note. What a job lacks is left out. Times
 * count from origin, and a run that was lost ends in "!".
 */
extern void history_print(FILE *out, const cop_history_t *history,
			  time_t origin);

#endif
