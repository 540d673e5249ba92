/*
 * room.h - whether a job of the partition main would fit, were some jobs gone
 *
 * Tests judge the choice of victims by this. It is exact, and shares nothing
 * with the core's model or with the sim's selector.
 */
#ifndef COP_ROOM_H
#define COP_ROOM_H

#include "testsuite/unit/sim_helper.h"

typedef struct {
	int free[DIMS], jobs;
	bool allowed;
} node_room_t;

/*
 * Leaves it to the caller to keep the job off nodes that queues own.
 * RET a new array by node: what neither a job nor a claim other than own holds
 */
extern node_room_t *room_open(const cop_sim_job_t *job, const cop_claim_t *own);

/* Takes one component off its nodes (sign 1), or puts it back. */
extern void room_without(node_room_t *room, const cop_sim_job_t *job, int sign);

/* The job may span two switches at most. Licences are not looked at. */
extern bool room_suffices(const node_room_t *room, const cop_sim_job_t *job);

#endif
