/* best_set.h - the best set of leaves found so far, and its nodes */
#ifndef COP_BEST_SET_H
#define COP_BEST_SET_H

#include "src/common/place/leaf_table.h"
#include "src/common/place/pick_nodes.h"

/* Less is better, field by field. See place.h. */
typedef struct {
	uint32_t level; /* of the common switch */
	uint32_t leaf_count;
	uint64_t price; /* of the switches above the leaves */
	uint64_t avail; /* in the leaves */
	uint64_t top_avail; /* under the common switch */
} cop_set_rank_t;

typedef struct {
	const cop_fabric_t *fabric;
	const cop_problem_t *problem;
	cop_node_picker_t *picker;
	cop_budget_t *budget;

	bool found;
	cop_set_rank_t rank;
	uint32_t *picks; /* free nodes, by rising weight */
	size_t picked;
	cop_sort_list_t leaves; /* by rising order */

	cop_sort_list_t trial; /* the leaves being tried */
	cop_sort_list_t members; /* their free and fixed nodes, with repeats */
	uint32_t *free; /* their free nodes */
} cop_best_set_t;

extern void cop_best_set_init(cop_best_set_t *best, cop_workspace_t *work,
			      cop_node_picker_t *picker);

/* RET below, at or above 0 as a is better than, equal to or worse than b */
extern int cop_set_rank_compare(const cop_set_rank_t *a,
				const cop_set_rank_t *b);

/* RET the most leaves that a set can have and still become the best */
static inline uint32_t cop_best_set_max_leaves(const cop_best_set_t *best)
{
	return best->found ? best->rank.leaf_count : best->problem->max_leaves;
}

/* RET whether the nodes of these leaves can hold the job */
extern bool cop_best_set_fits(cop_best_set_t *best, cop_ids_t leaves);

/*
 * Keeps the leaves, and picks their nodes, if they beat the best and fit.
 * RET false only if they would beat the best but do not fit
 */
extern bool cop_best_set_propose(cop_best_set_t *best,
				 const cop_set_rank_t *rank, cop_ids_t leaves);

/* Makes these nodes the result, without comparing them with the best. */
extern void cop_best_set_keep(cop_best_set_t *best, const cop_set_rank_t *rank,
			      cop_ids_t picks);

#endif
