/* tally.h - the column sums of a scope's set, each node counted once */
#ifndef COP_TALLY_H
#define COP_TALLY_H

#include "src/common/place/scope.h"

typedef struct {
	cop_scope_t *scope;
	cop_budget_t *budget;
	uint64_t got[COP_COLUMNS];
	/* Only where leaves share nodes: */
	uint32_t *holders; /* by node: its leaves in the set */
	uint64_t *counted; /* a row a leaf: what of it the set has already */
} cop_tally_t;

extern void cop_tally_init(cop_tally_t *tally, cop_scope_t *scope,
			   cop_budget_t *budget);

extern void cop_tally_fini(cop_tally_t *tally);

/* Counts the scope's set, which from here on changes through the tally only. */
extern void cop_tally_start(cop_tally_t *tally);

/* Must follow each start, before the next. Leaves the set as it is. */
extern void cop_tally_stop(cop_tally_t *tally);

/* As cop_scope_add(), cop_scope_remove() and cop_scope_reset(). */
extern void cop_tally_add(cop_tally_t *tally, uint32_t leaf);
extern void cop_tally_remove(cop_tally_t *tally, size_t position);
extern void cop_tally_reset(cop_tally_t *tally);

/* RET whether the set reaches the need of every column */
extern bool cop_tally_is_enough(const cop_tally_t *tally);

static inline uint64_t cop_tally_lack(const cop_tally_t *tally, size_t column)
{
	return cop_less(tally->scope->table->columns[column].need,
			tally->got[column]);
}

/* RET what a leaf outside the set would add to a column */
static inline uint64_t cop_tally_gain(const cop_tally_t *tally, uint32_t leaf,
				      size_t column)
{
	const cop_table_t *table = tally->scope->table;
	size_t cell = (leaf * table->column_count) + column;

	return table->cells[cell] - (tally->counted ? tally->counted[cell] : 0);
}

#endif
