/* choice.h - a set of victims as the search tries it, and the best so far */
#ifndef COP_CHOICE_H
#define COP_CHOICE_H

#include "src/common/reclaim/moves.h"
#include "src/common/reclaim/cheapest.h"

/* Questions to the selector in one search, once the model has been wrong */
#define COP_MAX_CONFIRMS 128

typedef struct {
	cop_fit_model_t *model;
	const cop_judge_t *judge;

	cop_vec_t chosen, best; /* the chosen candidates are gone and marked */
	double cost, best_cost;

	uint64_t reorder_until; /* in the model's work */
	bool wary; /* the model has been wrong */
	int confirms;
} cop_choice_t;

/* Adds the candidate to the chosen set, whether or not it may go. */
extern void cop_choice_take(cop_choice_t *choice, cop_candidate_t *candidate);

/* Puts back all chosen candidates but the first keep. */
extern void cop_choice_put_back(cop_choice_t *choice, size_t keep);

/* Makes the chosen set equal to the best set. */
extern void cop_choice_load_best(cop_choice_t *choice);

/*
 * Takes all candidates of a move, if the chosen set is then allowed.
 * RET whether the set has grown
 */
extern bool cop_choice_move(cop_choice_t *choice, const cop_moves_t *list,
			    size_t index);

/* RET whether the selector places the job with the chosen set gone */
extern bool cop_choice_confirm(cop_choice_t *choice);

/* RET whether the job fits the model and, when wary, the selector too */
extern bool cop_choice_fits(cop_choice_t *choice);

/*
 * Drops each victim that the job does not need, costliest first. Never drops
 * keep.
 */
extern void cop_choice_prune(cop_choice_t *choice, const cop_candidate_t *keep);

static inline bool cop_choice_is_cheaper(const cop_choice_t *choice,
					 double cost)
{
	return cost < choice->best_cost * (1 - 1e-12);
}

/* Call it when the job fits. RET whether the chosen set is the new best */
extern bool cop_choice_record(cop_choice_t *choice);

/*
 * Reorders set, which holds the chosen candidates, so that each may go next.
 * RET whether there is such an order
 */
extern bool cop_choice_order(cop_choice_t *choice, void **set, size_t count);

/*
 * exact.c: tries every set of jobs, which are in order of cost and at most
 * COP_BRANCHED_CANDIDATES, unless the model's work reaches until first
 */
extern void cop_choice_try_all(cop_choice_t *choice, const cop_moves_t *jobs,
			       uint64_t until);

#define COP_BRANCHED_CANDIDATES 64

#endif
