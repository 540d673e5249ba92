/* leaf_set.h - a set of leaves being built below one switch, the top */
#ifndef COP_LEAF_SET_H
#define COP_LEAF_SET_H

#include "src/common/place/best_set.h"
#include "src/common/place/subtree.h"

typedef struct {
	const cop_leaf_table_t *table;
	cop_best_set_t *best;
	cop_budget_t *budget;
	cop_subtree_t subtree;

	uint32_t *candidates; /* the leaves that may be added, in tree order */
	size_t candidate_count;
	uint64_t need[COP_MAX_CONDITIONS]; /* beyond the fixed leaves */
	size_t fewest; /* at least this many candidates must be added */
	size_t hardest; /* the condition that takes that many */

	uint32_t *leaves; /* the fixed leaves, then those added */
	size_t fixed_count;
	cop_set_rank_t rank;
	/* By switch: its children in use. For a leaf: 1 if it is in the set. */
	uint32_t *refs;

	/* Kept only after cop_leaf_set_start_sums(): */
	bool summing;
	uint64_t sum[COP_MAX_CONDITIONS]; /* with each node counted once */
	/* These two are NULL unless some node is on several leaves. */
	uint32_t *node_refs; /* by node: how many leaves of the set have it */
	uint64_t *counted; /* by cell of the table: the part already in sum */

	uint32_t *saved;
	size_t saved_count;
	cop_sort_list_t sorted;
} cop_leaf_set_t;

extern void cop_leaf_set_init(cop_leaf_set_t *set, cop_workspace_t *work,
			      const cop_leaf_table_t *table,
			      cop_best_set_t *best);

/*
 * Starts a set that has only the fixed leaves.
 * RET false if all the leaves below top together fail some condition
 */
extern bool cop_leaf_set_load(cop_leaf_set_t *set, uint32_t top);

/* Lists the candidates in set->sorted, by falling sum in a condition. */
extern void cop_leaf_set_sort(cop_leaf_set_t *set, size_t condition);

extern void cop_leaf_set_add(cop_leaf_set_t *set, uint32_t leaf);

/* Removes the leaf at this position. The last leaf takes its place. */
extern void cop_leaf_set_remove(cop_leaf_set_t *set, size_t position);

/* Removes all but the fixed leaves. */
extern void cop_leaf_set_reset(cop_leaf_set_t *set);

/* cop_leaf_set_restore() brings back the leaves that were last saved. */
extern void cop_leaf_set_save(cop_leaf_set_t *set);
extern void cop_leaf_set_restore(cop_leaf_set_t *set);

/* RET false if the fixed leaves and these candidates fail some condition */
extern bool cop_leaf_set_could_meet(const cop_leaf_set_t *set,
				    cop_ids_t candidates);

/* RET what adding the leaf would add to the set's price */
extern uint64_t cop_leaf_set_price(const cop_leaf_set_t *set, uint32_t leaf);

static inline cop_ids_t cop_leaf_set_ids(const cop_leaf_set_t *set)
{
	return (cop_ids_t){ set->leaves, set->rank.leaf_count };
}

/* Proposes the set as the best. RET as cop_best_set_propose() */
static inline bool cop_leaf_set_propose(cop_leaf_set_t *set)
{
	return cop_best_set_propose(set->best, &set->rank,
				    cop_leaf_set_ids(set));
}

/*
 * Between these two calls, each change to the set updates set->sum and is
 * charged to the budget. The functions below work only then. Stop the sums
 * before the set is loaded again.
 */
extern void cop_leaf_set_start_sums(cop_leaf_set_t *set);
extern void cop_leaf_set_stop_sums(cop_leaf_set_t *set);

/* RET whether the set meets every condition */
extern bool cop_leaf_set_is_enough(const cop_leaf_set_t *set);

/* RET how far the set falls short of a condition */
static inline uint64_t cop_leaf_set_lack(const cop_leaf_set_t *set,
					 size_t condition)
{
	return cop_excess(set->table->conditions[condition].need,
			  set->sum[condition]);
}

/* RET what a leaf outside the set would add to the sum of a condition */
static inline uint64_t cop_leaf_set_gain(const cop_leaf_set_t *set,
					 uint32_t leaf, size_t condition)
{
	size_t cell = (leaf * set->table->condition_count) + condition;

	return set->table->cells[cell] -
	       (set->counted ? set->counted[cell] : 0);
}

#endif
