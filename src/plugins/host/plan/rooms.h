/* rooms.h - keep the planner's timeline equal to Slurm's nodes and jobs */
#ifndef COP_HOST_ROOMS_H
#define COP_HOST_ROOMS_H

#include "src/plugins/host/host.h"

#include "src/common/plan/planner.h"

typedef struct {
	cop_timeline_t *timeline;
	cop_planner_t *planner;
} host_rooms_t;

/* The job is starting, ending or changing. Needs only the job lock. */
extern void host_rooms_note(const job_record_t *job_ptr);

/* Has all nodes and jobs read again. Needs only the node lock. */
extern void host_rooms_outdate(void);

/* Reads what has been noted. RET what is valid until the next call */
extern host_rooms_t host_rooms_catch_up(void);

/*
 * Slurm tells no plugin of a new time limit, or of a node's new GRES. This
 * compares all records, if that takes no more than the given part of the time.
 * RET whether the timeline has changed
 */
extern bool host_rooms_recheck(double part);

#endif
