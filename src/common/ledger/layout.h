/* layout.h - what one job has, or would have, on each of its nodes */
#ifndef COP_LAYOUT_H
#define COP_LAYOUT_H

#include "src/common/ledger/seat.h"

/* Whose a node is, as the job's queue sees it */
typedef enum {
	COP_SHARED,
	COP_OWN,
	COP_FOREIGN,
	COP_GROUNDS
} cop_ground_t;

typedef struct {
	uint32_t node;
	cop_ground_t ground;
	const cop_size_t *size; /* with neither jobs nor node */
} cop_slot_t;

typedef struct {
	const cop_size_t *total;
	const cop_size_t *on[COP_GROUNDS]; /* NULL where it has no node */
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
