/* best.h - the best set of leaves seen so far for a task */
#ifndef COP_BEST_H
#define COP_BEST_H

#include "src/common/place/fill.h"
#include "src/common/place/table.h"
#include "src/common/util/sort.h"

/* Less is better, field by field. */
typedef struct {
	uint32_t level; /* of the common switch */
	uint32_t leaves;
	uint64_t price; /* of the switches above the leaves */
	uint64_t room; /* in the leaves */
	uint64_t hole; /* room under the common switch */
} cop_rank_t;

typedef enum {
	COP_TAKEN,
	COP_NO_BETTER,
	COP_UNFIT,
} cop_verdict_t;

typedef struct {
	const cop_fabric_t *fabric;
	const cop_task_t *task;
	cop_fill_t *fill;
	cop_budget_t *budget;

	bool found;
	cop_rank_t rank;
	uint32_t *picks; /* free nodes, by rising weight */
	size_t picked;
	cop_sort_list_t leaves; /* by rising order */

	cop_sort_list_t trial; /* the leaves being judged */
	cop_sort_list_t members; /* their nodes */
	uint32_t *nodes;
} cop_best_t;

extern void cop_best_init(cop_best_t *best, const cop_fabric_t *fabric,
			  cop_fill_t *fill, cop_budget_t *budget);

extern void cop_best_fini(cop_best_t *best);

/* Forgets what was found. Keeps the pointer to task. */
extern void cop_best_start(cop_best_t *best, const cop_task_t *task);

/* RET below, at or above 0 as a is better than, equal to or worse than b */
extern int cop_rank_compare(const cop_rank_t *a, const cop_rank_t *b);

/* RET the most leaves that a set worth offering can have */
extern uint32_t cop_best_leaf_limit(const cop_best_t *best);

/* RET whether the nodes of these leaves can do the task */
extern bool cop_best_fits(cop_best_t *best, cop_ids_t leaves);

/* Keeps the leaves, and picks their nodes, if they are better and fit. */
extern cop_verdict_t cop_best_offer(cop_best_t *best, const cop_rank_t *rank,
				    cop_ids_t leaves);

/* Fills the goal from nodes, preferring the first. RET whether they can */
extern bool cop_best_take_nodes(cop_best_t *best, const cop_rank_t *rank,
				cop_ids_t nodes);

#endif
