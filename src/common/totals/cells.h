/* cells.h - the figures of some stretch of time, without those that are 0 */
#ifndef COP_CELLS_H
#define COP_CELLS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
	/* Resource seconds, by resource */
	COP_TOTAL_GUARANTEED,
	COP_TOTAL_USED, /* all that jobs held, on any node; includes lost */
	COP_TOTAL_BORROWED, /* of the pool, above the guarantee */
	COP_TOTAL_LENT, /* of the guarantee, and in use by borrowers */
	COP_TOTAL_LOST,
	COP_TOTAL_IDLE, /* the part of used that idle jobs held */
	COP_TOTAL_CAPACITY,
	COP_TOTAL_AMOUNTS,

	/* By size of job */
	COP_TOTAL_FINISHED = COP_TOTAL_AMOUNTS, /* and by bin of delay */
	COP_TOTAL_DELAY, /* the sum, in seconds */

	COP_TOTAL_JOBS,
	COP_TOTAL_PREEMPTIONS, /* by grounds */
	COP_TOTAL_CLAIMS, /* that were served */
	COP_TOTAL_CLAIM_WAIT, /* the sum, in seconds */
	COP_TOTAL_LONGEST_CLAIM_WAIT, /* the one figure that is not a sum */
	COP_TOTALS
} cop_total_t;

typedef struct {
	uint16_t total; /* a cop_total_t */
	uint16_t of; /* the resource, size or grounds, or 0 */
	uint32_t bin; /* a cop_delay_bin(), or 0 */
	double value;
} cop_cell_t;

/* All zeros is an empty list. It is sorted by total, of and bin. */
typedef struct {
	cop_cell_t *at;
	uint32_t count, room;
} cop_cells_t;

/* COP_EACH_CELL (cell, &cells) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define COP_EACH_CELL(cell, cells)                                             \
	for (const cop_cell_t *cell = (cells)->at;                             \
	     (cells)->count && cell < (cells)->at + (cells)->count; cell++)
/* NOLINTEND(bugprone-macro-parentheses) */

extern void cop_cells_add(cop_cells_t *cells, cop_cell_t cell);

/* Adds other, as if it had happened so many times. */
extern void cop_cells_add_all(cop_cells_t *cells, const cop_cells_t *other,
			      uint32_t times);

/* RET the sum of a total over its bins, for that value of "of" */
extern double cop_cells_get(const cop_cells_t *cells, cop_total_t total,
			    int of);

/* RET whether the two differ by no more than rounding */
extern bool cop_cells_equal(const cop_cells_t *a, const cop_cells_t *b);

/* RET a new list that has no spare room */
extern cop_cells_t cop_cells_copy(const cop_cells_t *cells);

/* Leaves the list empty. */
extern void cop_cells_free(cop_cells_t *cells);

#endif
