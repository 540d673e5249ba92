/*
 * workspace.h - the memory and the work budget that the searches share
 *
 * The _init() and _create() functions of the searches take all their memory
 * from the workspace. cop_placer_destroy() frees it.
 */
#ifndef COP_WORKSPACE_H
#define COP_WORKSPACE_H

#include "src/common/place/fabric.h"
#include "src/common/util/memory.h"
#include "src/common/util/sort.h"
#include "src/common/util/vec.h"

/* Steps that a search may still spend on improving its result. */
typedef struct {
	int64_t left;
	bool ran_out;
} cop_budget_t;

typedef struct {
	const cop_fabric_t *fabric;
	cop_budget_t budget; /* of the current call of cop_place() */
	cop_vec_t blocks; /* all that has been allocated */
} cop_workspace_t;

/* RET zeroed memory for count items */
static inline void *cop_workspace_alloc(cop_workspace_t *work, size_t count,
					size_t size)
{
	void *block = cop_calloc(count, size);

	cop_vec_add(&work->blocks, block);
	return block;
}

/* RET an empty list, which must not be passed to cop_sort_fini() */
static inline cop_sort_list_t cop_workspace_list(cop_workspace_t *work,
						 size_t capacity)
{
	cop_sort_list_t list;

	cop_sort_init(&list, capacity);
	cop_vec_add(&work->blocks, list.at);
	cop_vec_add(&work->blocks, list.spare);
	return list;
}

/* RET false if the budget has run out */
static inline bool cop_budget_spend(cop_budget_t *budget, size_t steps)
{
	budget->left -= (int64_t) steps;
	budget->ran_out |= (budget->left < 0);
	return budget->left >= 0;
}

/* Sets half of the budget aside. RET that half, for the caller to add back */
static inline int64_t cop_budget_halve(cop_budget_t *budget)
{
	int64_t kept = budget->left / 2;

	budget->left -= kept;
	return kept;
}

#endif
