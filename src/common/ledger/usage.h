/* usage record.h - what a set of jobs holds, and is about to hold or give up */
#ifndef COP_USAGE_H
#define COP_USAGE_H

#include "src/common/cluster/tres.h"

typedef enum {
	COP_USED,
	COP_GUEST, /* on nodes that another queue owns; not in COP_USED */
	COP_CLAIMED, /* by claims in progress */
	COP_CLOSED, /* of nodes that they close, and not in COP_USED */
	COP_IDLE, /* the part of those nodes that no job holds */
	COP_LEAVING, /* the part of COP_USED and COP_CLOSED being preempted */

	/* These last for one ranking of the waiting jobs. */
	COP_PLANNED, /* by those that the guarantee or limit has room for */
	COP_AIMED, /* by those that the target has room for */
	COP_PENDING, /* by all that could run */
	COP_COUNTERS
} cop_counter_t;

typedef struct {
	double (*of)[COP_COUNTERS]; /* by resource */
	int resources;
	uint32_t ranking;

	/* Whether a node that several jobs share counts once in COP_USED */
	bool counts_nodes;
	cop_map_t nodes;
} cop_usage_t;

extern void cop_usage_init(cop_usage_t *usage, int resources);
extern void cop_usage_free(cop_usage_t *usage);

extern void cop_usage_add(cop_usage_t *usage, cop_counter_t counter,
			  const cop_tres_t *tres, double times);

/* A job comes to a node (sign 1) or leaves it (-1), after cop_usage_add(). */
extern void cop_usage_count_node(cop_usage_t *usage, uint32_t node, int sign);

/* Only for a usage record that counts nodes */
extern bool cop_usage_has_node(const cop_usage_t *usage, uint32_t node);

/* Clears the last three columns, if they are from another ranking. */
extern void cop_usage_begin_ranking(cop_usage_t *usage, uint32_t ranking);

/* What a hard bound sees: victims still count, and so do claimants. */
static inline double cop_usage_held(const cop_usage_t *usage, int resource)
{
	const double *of = usage->of[resource];

	return of[COP_USED] + of[COP_CLOSED] + of[COP_GUEST] + of[COP_CLAIMED];
}

/* What a guarantee sees: claimants as running, and victims as gone. */
static inline double cop_usage_standing(const cop_usage_t *usage, int resource)
{
	const double *of = usage->of[resource];

	return of[COP_USED] + of[COP_CLOSED] + of[COP_CLAIMED] -
	       of[COP_LEAVING];
}

#endif
