/* window.h - when a WindowName line is in force, in local time */
#ifndef COP_WINDOW_H
#define COP_WINDOW_H

#include "src/common/policy/policy.h"

typedef struct {
	bool open;
	time_t changes; /* when open next flips; COP_UNLIMITED if never */
} cop_window_state_t;

/* A window has its start and not its end. Spans that touch are one. */
extern cop_window_state_t cop_window_at(const cop_window_t *window, time_t now);

#endif
