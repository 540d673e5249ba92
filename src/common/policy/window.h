/* window.h - when a WindowName line is in force, in local time */
#ifndef COP_WINDOW_H
#define COP_WINDOW_H

#include "src/common/policy/policy.h"

#define COP_DAY ((time_t) 86400)
#define COP_EVERY_DAY 0x7fU

typedef struct {
	bool open;
	time_t changes; /* when open next flips; COP_UNLIMITED if never */
} cop_window_state_t;

/*
 * A window is open at its start and closed at its end. Daily spans that touch
 * count as one. Days and Except pick the days on which a span starts.
 */
extern cop_window_state_t cop_window_at(const cop_window_t *window, time_t now);

/* RET the days from 1970-01-01 to one of a window's holidays */
extern time_t cop_window_day_of(const char *date);

/* RET whether Days and Hours leave no gap in the week */
extern bool cop_window_is_unbroken(const cop_window_t *window);

/*
 * IN wall - a local clock reading, in seconds as timegm() counts them
 * RET the first moment at which the clock shows wall or later
 *
 * When the clocks change, a repeated time gives its first occurrence, and a
 * skipped time gives the moment of the jump.
 */
extern time_t cop_window_moment(time_t wall);

#endif
