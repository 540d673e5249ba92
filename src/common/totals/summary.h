/*
 * summary.h - totals added up over a period, for each queue
 *
 * Totals may come in any number of pieces, so that a long period never has to
 * be in memory at once.
 */
#ifndef COP_SUMMARY_H
#define COP_SUMMARY_H

#include "src/common/totals/totals.h"

#define COP_MAX_POINTS 200

typedef struct {
	/* Every step that overlaps the period counts in full. */
	time_t start, end;
	const char *queue; /* with those below it; NULL for all */
	const cop_map_t *visible; /* the names of the queues; NULL for all */
	bool series;
	const char *resource; /* of the series; NULL for the one most in use */
	size_t most_queues; /* 0 for any number */
} cop_scope_t;

/* One queue, over all pools */
typedef struct {
	char *name;
	cop_cells_t cells;
	/* Resource seconds by point; NULL where all are 0 */
	double *points[COP_TOTAL_AMOUNTS][COP_MAX_RESOURCES];
} cop_summary_row_t;

typedef struct {
	cop_scope_t scope;
	cop_resources_t resources; /* by which the cells and points go */
	cop_summary_row_t cluster; /* has only the capacity */
	cop_vec_t queues;
	cop_map_t queues_by_name;
	bool overflows; /* queues past most_queues were left out */

	time_t first_point;
	int64_t point_step;
	size_t point_count;
} cop_summary_t;

/* Borrows what scope points at. IN step - that of the totals to come */
extern cop_summary_t *cop_summary_create(const cop_scope_t *scope,
					 int64_t step);

/* Accepts NULL. */
extern void cop_summary_destroy(cop_summary_t *summary);

extern void cop_summary_add(cop_summary_t *summary, const cop_totals_t *totals);

#endif
