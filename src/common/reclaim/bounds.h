/*
 * bounds.h - the least that the use of each node could cost a claimant
 *
 * A bound takes the claimant's side wherever the survey does not know. So no
 * set of victims that puts the job on a node costs less than the node's bound.
 */
#ifndef COP_BOUNDS_H
#define COP_BOUNDS_H

#include "src/common/reclaim/lacks.h"

/* How a claimant stands to the jobs of one kind */
typedef struct {
	bool open; /* they may be its victims */
	bool over_soft;
	bool unranked; /* they bear no cost for being within soft limits */
} cop_stance_t;

/*
 * Sets a bound for each of the nodes in lacks: 0 if it may cost no victim, and
 * INFINITY if it is of no use. stances goes by kind.
 * RET a node with an open job that is over a soft limit, in which case the
 *	bounds count that rank; or COP_NO_NODE
 */
extern uint32_t cop_bounds_find(const cop_lacks_t *lacks,
				const cop_stance_t *stances, double *bounds);

#endif
