/* cover.h - choose the leaves for a task, and the nodes in them */
#ifndef COP_COVER_H
#define COP_COVER_H

#include "src/common/place/best.h"

typedef enum {
	COP_COVER_ANY, /* within the bound; its rank may understate it */
	COP_COVER_BEST,
	COP_COVER_SPREAD, /* the best single leaf, else each leaf in turn */
} cop_cover_mode_t;

typedef struct cop_cover cop_cover_t;

extern cop_cover_t *cop_cover_create(const cop_fabric_t *fabric,
				     cop_fill_t *fill, cop_budget_t *budget);

extern void cop_cover_destroy(cop_cover_t *cover);

/* RET what was found, valid until the next call; or NULL */
extern const cop_best_t *cop_cover(cop_cover_t *cover, const cop_task_t *task,
				   cop_cover_mode_t mode);

#endif
