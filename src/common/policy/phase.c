/*
 * phase.c - which of several windows can be open at the same time
 *
 * A mark is a time at which some window leaves its weekly pattern or takes it
 * up: a Start, an End, or the edge of a holiday. Between two marks every week
 * is the same, so one week after each mark shows all that can happen.
 */
#include "src/common/policy/phase.h"

#include <stdlib.h>

#include "src/common/policy/window.h"
#include "src/common/util/memory.h"

/* Two, as a change of the clocks may skip a short phase in one of them */
#define WEEKS (15 * COP_DAY)
#define ANY_TIME (11000 * COP_DAY) /* for windows that have no mark */
#define MAX_TURNS 200000 /* of windows, so that a file is read in good time */
#define NEVER ((time_t) COP_UNLIMITED)

typedef struct {
	const cop_vec_t *windows;
	cop_vec_t *phases;
	time_t *marks;
	size_t mark_count;
	cop_window_state_t states[COP_MAX_PHASE_WINDOWS];
	size_t turns;
} walk_t;

static int _compare_times(const void *a, const void *b)
{
	time_t x = *(const time_t *) a, y = *(const time_t *) b;

	return (x > y) - (x < y);
}

/* A span that starts on a holiday may reach into the day after. */
static void _add_marks(walk_t *walk, const cop_window_t *window)
{
	if (window->start)
		walk->marks[walk->mark_count++] = window->start;
	if (window->end)
		walk->marks[walk->mark_count++] = window->end;
	COP_EACH (const char, date, &window->holidays) {
		time_t wall = cop_window_day_of(date) * COP_DAY;

		walk->marks[walk->mark_count++] = cop_window_moment(wall);
		walk->marks[walk->mark_count++] =
			cop_window_moment(wall + 2 * COP_DAY);
	}
}

/* The first mark lies before all others, and the last is NEVER. */
static void _find_marks(walk_t *walk)
{
	size_t room = 2;

	COP_EACH (const cop_window_t, window, walk->windows)
		room += 2 + 2 * window->holidays.count;
	walk->marks = cop_calloc(room, sizeof(*walk->marks));
	walk->mark_count = 1;
	COP_EACH (const cop_window_t, window, walk->windows)
		_add_marks(walk, window);
	qsort(walk->marks + 1, walk->mark_count - 1, sizeof(*walk->marks),
	      _compare_times);
	walk->marks[0] =
		walk->mark_count > 1 ? walk->marks[1] - WEEKS : ANY_TIME;
	walk->marks[walk->mark_count++] = NEVER;
}

/* now never goes back. RET the phase, with the time of its next change */
static cop_phase_t _phase_at(walk_t *walk, time_t now)
{
	cop_phase_t phase = { .until = NEVER };

	for (size_t i = 0; i < walk->windows->count; i++) {
		cop_window_state_t *state = &walk->states[i];

		if (state->changes <= now) {
			*state = cop_window_at(walk->windows->items[i], now);
			walk->turns++;
		}
		if (state->open)
			phase.open |= COP_BIT(i);
		phase.until = COP_MIN(phase.until, state->changes);
	}
	return phase;
}

static void _note(cop_vec_t *phases, cop_mask_t open, time_t until)
{
	cop_phase_t *found = NULL;

	COP_EACH (cop_phase_t, phase, phases)
		if (phase->open == open)
			found = phase;
	if (!found) {
		found = cop_calloc(1, sizeof(*found));
		found->open = open;
		cop_vec_add(phases, found);
	}
	found->until = COP_MAX(found->until, until);
}

static int _walk_between(walk_t *walk, time_t mark, time_t next_mark)
{
	time_t end = COP_MIN(next_mark, mark + WEEKS);

	for (time_t now = mark; now < end;) {
		cop_phase_t phase = _phase_at(walk, now);

		_note(walk->phases, phase.open,
		      end < next_mark ? next_mark : COP_MIN(phase.until, end));
		if (walk->turns > MAX_TURNS ||
		    walk->phases->count > COP_MAX_PHASES)
			return -1;
		now = phase.until;
	}
	return 0;
}

extern int cop_phases_find(const cop_vec_t *windows, cop_vec_t *phases)
{
	walk_t walk = { .windows = windows, .phases = phases };
	int result = 0;

	_find_marks(&walk);
	for (size_t i = 0; i < windows->count; i++)
		walk.states[i].changes = walk.marks[0];
	for (size_t i = 1; !result && i < walk.mark_count; i++)
		result = _walk_between(&walk, walk.marks[i - 1], walk.marks[i]);
	free(walk.marks);
	return result;
}

extern cop_phase_t cop_phase_at(const cop_vec_t *windows, time_t when)
{
	walk_t walk = { .windows = windows };

	return _phase_at(&walk, when);
}
