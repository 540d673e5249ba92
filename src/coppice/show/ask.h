/* ask.h - put a question to Coppice in slurmctld */
#ifndef COP_ASK_H
#define COP_ASK_H

#include "src/common/report/json.h"

/*
 * Call this only once in a process.
 * IN words - as in report/question.h, ended by NULL
 * RET the answer; or NULL, with a message on standard error. Exits with
 *	COP_EXIT_FAULT where libslurm does, or if libslurm does not return.
 */
extern json_object *cop_ask(const char *const *words);

#endif
