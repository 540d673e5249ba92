/* layout.h - what one job has, or would have, on each of its nodes */
#ifndef COP_LAYOUT_H
#define COP_LAYOUT_H

#include "src/common/ledger/seat.h"

/* Whose a node is, as the job's queue sees it */
typedef enum {
	COP_SHARED,
	COP_OWN,
	COP_FOREIGN,
	COP_RESERVED, /* by the job's reservation: it counts for limits only */
	COP_GROUNDS
} cop_ground_t;

typedef struct {
	uint32_t node;
	cop_ground_t ground;
	const cop_size_t *size; /* with neither jobs nor node */
} cop_slot_t;

typedef struct cop_layout {
	const cop_ledger_t *ledger;
	const cop_size_t *total;
	const cop_size_t *on[COP_GROUNDS]; /* NULL where it has no node */

	/* Where the job closes its nodes to others: see closed.h */
	struct cop_layout *closed; /* the same nodes, whole; else NULL */
	cop_mask_t closes;
	bool leaving; /* really, or in a trial */

	uint32_t count;
	cop_slot_t slots[];
} cop_layout_t;

/* Sets size, which starts empty, for the nth node. RET that node */
typedef uint32_t cop_slot_reader_t(void *arg, uint32_t n, cop_size_t *size);

/*
 * Calls read for each n below count, which must give nodes in rising order.
 * Of extra, takes the licences.
 */
extern cop_layout_t *cop_layout_create(cop_ledger_t *ledger,
				       const cop_queue_t *queue, uint32_t count,
				       cop_slot_reader_t *read, void *arg,
				       const cop_size_t *extra);

/* Call it after setting the ground of some slots to COP_RESERVED. */
extern void cop_layout_recount(cop_ledger_t *ledger, cop_layout_t *layout);

/* Last of all: the job keeps others from all that its nodes have of these. */
extern void cop_layout_close(cop_ledger_t *ledger, cop_layout_t *layout,
			     cop_mask_t resources);

/* RET what the job keeps from others, were it alone on its nodes */
static inline const cop_layout_t *cop_layout_extent(const cop_layout_t *layout)
{
	return layout->closed ? layout->closed : layout;
}

static inline bool cop_layout_is_reserved(const cop_layout_t *layout)
{
	return layout->on[COP_RESERVED] &&
	       layout->on[COP_RESERVED]->of[COP_NODE] == layout->count;
}

/* RET its slot on that node, or NULL */
extern const cop_slot_t *cop_layout_slot(const cop_layout_t *layout,
					 uint32_t node);

/* Accepts NULL. */
extern void cop_layout_destroy(cop_ledger_t *ledger, cop_layout_t *layout);

/* Adds it (sign 1) to a column of the tallies of a kind, or takes it off. */
extern void cop_layout_charge_limits(const cop_layout_t *layout,
				     const cop_seat_t *seat,
				     cop_limit_kind_t kind, cop_column_t column,
				     int sign);

/* The same for the seat's queue and its ancestors */
extern void cop_layout_charge_shares(const cop_layout_t *layout,
				     const cop_seat_t *seat,
				     cop_column_t column, int sign);

#endif
