/* leaf_search.h - choose the leaves for a problem, and the nodes in them */
#ifndef COP_LEAF_SEARCH_H
#define COP_LEAF_SEARCH_H

#include "src/common/place/best_set.h"

typedef enum {
	COP_LEAVES_ANY, /* any set within max_leaves; the rank is not exact */
	COP_LEAVES_BEST,
	COP_LEAVES_SPREAD, /* the best single leaf, else each leaf in turn */
} cop_leaf_search_mode_t;

typedef struct cop_leaf_search cop_leaf_search_t;

extern cop_leaf_search_t *cop_leaf_search_create(cop_workspace_t *work,
						 cop_node_picker_t *picker);

/* RET the result, valid until the next call; or NULL if none was found */
extern const cop_best_set_t *cop_leaf_search(cop_leaf_search_t *search,
					     const cop_problem_t *problem,
					     cop_leaf_search_mode_t mode);

#endif
