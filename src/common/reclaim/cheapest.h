/* cheapest.h - the cheapest set of victims that makes room */
#ifndef COP_CHEAPEST_H
#define COP_CHEAPEST_H

#include "src/common/reclaim/fit.h"

/* With no more open candidates than this, the search is exact. */
#define COP_EXACT_CANDIDATES 16

typedef struct {
	/* Counts a candidate as gone (sign 1) or as back (-1), for may_go. */
	void (*mark)(void *arg, const cop_candidate_t *candidate, int sign);

	/*
	 * RET whether the candidate may go next. Marking other candidates never
	 * makes this true.
	 */
	bool (*may_go)(void *arg, const cop_candidate_t *candidate);

	/* Sets picked. RET whether the job fits with the gone jobs away */
	bool (*confirm)(void *arg);

	/* RET whether the search must make do with the answers that it has */
	bool (*overdue)(void *arg);

	void *arg;
} cop_judge_t;

/*
 * Looks among the model's open candidates, and leaves none of them gone or
 * marked. The judge's last call of confirm was on the set found.
 * RET true with that set, which may be empty, added to victims, in an
 *	order in which each may go next
 */
extern bool cop_cheapest_victims(cop_fit_model_t *model,
				 const cop_judge_t *judge, cop_vec_t *victims);

#endif
