/* meter.h - what a set of jobs holds, and is about to hold or give up */
#ifndef COP_METER_H
#define COP_METER_H

#include "src/common/ledger/size.h"

typedef enum {
	COP_USED,
	COP_GUEST, /* on nodes that another queue owns; not in COP_USED */
	COP_CLAIMED, /* by claims in progress */
	COP_CLOSED, /* of nodes that they close, and not in COP_USED */
	COP_IDLE, /* the part of those nodes that no job holds */
	COP_LEAVING, /* the part of COP_USED and COP_CLOSED being preempted */

	/* These last for one survey of the waiting jobs. */
	COP_PLANNED, /* by those that the guarantee or limit has room for */
	COP_AIMED, /* by those that the target has room for */
	COP_PENDING, /* by all that could run */
	COP_COLUMNS
} cop_column_t;

typedef struct {
	double (*of)[COP_COLUMNS]; /* by resource */
	int resources;
	uint32_t survey;

	/* Whether a node that several jobs share counts once in COP_USED */
	bool counts_nodes;
	cop_map_t nodes;
} cop_meter_t;

extern void cop_meter_init(cop_meter_t *meter, int resources);
extern void cop_meter_free(cop_meter_t *meter);

extern void cop_meter_add(cop_meter_t *meter, cop_column_t column,
			  const cop_size_t *size, double times);

/* A job comes to a node (sign 1) or leaves it (-1), after cop_meter_add(). */
extern void cop_meter_count_node(cop_meter_t *meter, uint32_t node, int sign);

/* Only for a meter that counts nodes */
extern bool cop_meter_has_node(const cop_meter_t *meter, uint32_t node);

/* Clears the last three columns, if they are from another survey. */
extern void cop_meter_begin_survey(cop_meter_t *meter, uint32_t survey);

/* What a hard bound sees: victims still count, and so do claimants. */
static inline double cop_meter_held(const cop_meter_t *meter, int resource)
{
	const double *of = meter->of[resource];

	return of[COP_USED] + of[COP_CLOSED] + of[COP_GUEST] + of[COP_CLAIMED];
}

/* What a guarantee sees: claimants as running, and victims as gone. */
static inline double cop_meter_standing(const cop_meter_t *meter, int resource)
{
	const double *of = meter->of[resource];

	return of[COP_USED] + of[COP_CLOSED] + of[COP_CLAIMED] -
	       of[COP_LEAVING];
}

#endif
