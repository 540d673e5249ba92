/* moves.h - sets of candidates that make room for a job, best value first */
#ifndef COP_MOVES_H
#define COP_MOVES_H

#include "src/common/reclaim/fit.h"

/* Candidates that are of use only together */
typedef struct {
	double price; /* for each part of the job that it makes room for */
	double worth;
	uint32_t group;
	uint32_t first, count; /* in members */
} cop_move_t;

typedef struct {
	cop_move_t *moves;
	size_t count;
	cop_vec_t members; /* cop_candidate_t */
} cop_moves_t;

/*
 * A job that is large pays for itself only if the claimant can use all that it
 * frees, so its cost is counted in two ways: by that use, or whole.
 */
typedef enum {
	COP_COST_BY_USE,
	COP_COST,
	COP_AGE,
	COP_SIZE
} cop_price_t;

/* The next two list moves of open candidates, for the fit model as it is. */

/* Lists one move for each candidate that costs less than below. */
extern void cop_moves_by_job(const cop_fit_model_t *model, cop_price_t price,
			     double below, cop_moves_t *moves);

/* Lists for each node the cheapest way to fit an even part of the job. */
extern void cop_moves_by_node(const cop_fit_model_t *model, bool by_use,
			      cop_moves_t *moves);

/* RET a new array of the groups, the cheapest to fill with those moves first */
extern uint32_t *cop_moves_rank_groups(const cop_fit_model_t *model,
				       const cop_moves_t *moves);

extern void cop_moves_free(cop_moves_t *moves);

#endif
