/* scope.h - a task as seen from one common switch */
#ifndef COP_SCOPE_H
#define COP_SCOPE_H

#include "src/common/place/best.h"
#include "src/common/place/walk.h"

typedef struct {
	const cop_table_t *table;
	cop_best_t *best;
	cop_walk_t walk;

	uint32_t *options; /* the leaves that may be added, in walk order */
	size_t option_count;
	uint64_t need[COP_COLUMNS]; /* beyond the leaves in use */
	size_t fewest; /* no fewer options than these can do */
	size_t column; /* the one that shows it */

	/* The set being built. It starts with the leaves in use. */
	uint32_t *set;
	size_t in_use;
	cop_rank_t rank;
	uint32_t *users; /* by switch: children in the set; 1 for its leaves */

	uint32_t *saved; /* the added leaves of a set to return to */
	size_t saved_count;
	cop_sort_list_t sorted;
} cop_scope_t;

extern void cop_scope_init(cop_scope_t *scope, const cop_table_t *table,
			   cop_best_t *best);

extern void cop_scope_fini(cop_scope_t *scope);

/* RET false if the leaves below top cannot reach some column's need */
extern bool cop_scope_load(cop_scope_t *scope, uint32_t top);

/* Leaves the options in scope->sorted, the largest in the column first. */
extern void cop_scope_sort(cop_scope_t *scope, size_t column);

extern void cop_scope_add(cop_scope_t *scope, uint32_t leaf);

/* Takes out the leaf at this position of the set; the last takes its place. */
extern void cop_scope_remove(cop_scope_t *scope, size_t position);

/* Takes out all that was added. */
extern void cop_scope_reset(cop_scope_t *scope);

/* Copies the added leaves to scope->saved. */
extern void cop_scope_save(cop_scope_t *scope);

/* RET false if the set falls short in some column */
extern bool cop_scope_reaches_columns(const cop_scope_t *scope);

/* RET what adding the leaf would add to the price */
extern uint64_t cop_scope_price(const cop_scope_t *scope, uint32_t leaf);

static inline cop_verdict_t cop_scope_offer(cop_scope_t *scope)
{
	return cop_best_offer(scope->best, &scope->rank,
			      (cop_ids_t){ scope->set, scope->rank.leaves });
}

#endif
