/* progress.h - a bar on standard error, if that is a terminal */
#ifndef COP_PROGRESS_H
#define COP_PROGRESS_H

#include <stddef.h>

extern void cop_progress_start(const char *title, size_t total);
extern void cop_progress_add(size_t done);

/* Wipes the bar. */
extern void cop_progress_end(void);

#endif
