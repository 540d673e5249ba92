/* events.h - what is due, the earliest first */
#ifndef COP_SIM_EVENTS_H
#define COP_SIM_EVENTS_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef enum {
	COP_EVENT_JOB, /* a cop_sim_job_t's run ends, or it may start */
	COP_EVENT_EPILOG,
} cop_sim_event_kind_t;

typedef struct {
	time_t time;
	uint64_t serial; /* events of one time keep the order of their adding */
	cop_sim_event_kind_t kind;
	const void *about;
} cop_sim_event_t;

/* A binary heap, so the earliest is at[0]. All zeros is empty; free at. */
typedef struct {
	cop_sim_event_t *at;
	size_t count, room;
	uint64_t added;
} cop_sim_events_t;

extern void cop_sim_events_add(cop_sim_events_t *events, time_t time,
			       cop_sim_event_kind_t kind, const void *about);

/* Removes the earliest event, of which there must be one. RET that event */
extern cop_sim_event_t cop_sim_events_take(cop_sim_events_t *events);

#endif
