/*
 * totals.h - what each queue had and did in each pool, step by step
 *
 * A step is an hour in slurmctld, and starts at a multiple of its length. A
 * step in which a queue had nothing takes no memory, and equal steps in a row
 * take that of one.
 */
#ifndef COP_TOTALS_H
#define COP_TOTALS_H

#include <time.h>

#include "src/common/policy/resource.h"
#include "src/common/totals/cells.h"
#include "src/common/util/map.h"
#include "src/common/util/vec.h"

#define COP_HOUR ((time_t) 3600)

/* Steps in a row, each of which has these cells. Spans that overlap add up. */
typedef struct {
	time_t start;
	uint32_t steps;
	cop_cells_t cells;
} cop_span_t;

/* A row with no queue has a pool's capacity; with no pool, the cluster's. */
typedef struct {
	char *pool, *queue, *parent; /* "" for none */
	cop_vec_t spans;
	uint32_t holders; /* who keep a pointer to it */
} cop_totals_row_t;

typedef struct {
	int64_t step; /* seconds */
	time_t start, end; /* of the time that has been counted */
	cop_resources_t resources; /* by which the cells go */
	cop_vec_t rows; /* the oldest first */
	cop_map_t rows_by_name;
} cop_totals_t;

/* RET empty totals, which start and end at that time */
extern cop_totals_t *cop_totals_create(time_t start, int64_t step);

/* Accepts NULL. */
extern void cop_totals_destroy(cop_totals_t *totals);

/*
 * RET a step that cuts so many seconds into a few hundred steps: enough for a
 *	plot, and few enough that years of many queues take little memory
 */
extern int64_t cop_totals_step_for(int64_t seconds);

/* Joins the steps into ones that are at least that long. */
extern void cop_totals_coarsen(cop_totals_t *totals, int64_t step);

/* RET the start of the step that has this time */
static inline time_t cop_totals_floor(const cop_totals_t *totals, time_t time)
{
	return time - time % totals->step;
}

/* RET the row, which is added if it is new */
extern cop_totals_row_t *cop_totals_row(cop_totals_t *totals, const char *pool,
					const char *queue, const char *parent);

/* Copies span. */
extern void cop_totals_add(const cop_totals_t *totals, cop_totals_row_t *row,
			   const cop_span_t *span);

/*
 * Adds the steps of other that start from start and before end. Both must have
 * the same step. A resource for which totals has no room is left out.
 */
extern void cop_totals_merge(cop_totals_t *totals, const cop_totals_t *other,
			     time_t start, time_t end);

/*
 * Drops all spans, and the rows that have no holders. The totals then start
 * where they ended.
 */
extern void cop_totals_clear(cop_totals_t *totals);

#endif
