/* gauge.c - what one share or pool has accrued */
#include "src/common/totals/gauge.h"

/*
 * Borrowers first use what is guaranteed to nobody. The rest comes from all
 * idle guarantees alike. RET the part of those that is lent
 */
static double _part_lent(const cop_pool_dial_t *dial)
{
	double lent = dial->borrowed - fmax(dial->size - dial->guaranteed, 0);

	if (!cop_above(lent, 0) || !cop_above(dial->idle, 0))
		return 0;
	return fmin(lent / dial->idle, 1);
}

static void _accrue_pool(cop_pool_gauge_t *pool, time_t now)
{
	double seconds = now - pool->time;

	if (now == pool->time)
		return;
	COP_EACH_BIT (r, pool->resources) {
		cop_pool_dial_t *dial = &pool->dials[r];

		dial->capacity += dial->size * seconds;
		dial->lent_by_unit += _part_lent(dial) * seconds;
	}
	pool->time = now;
}

static void _accrue(cop_gauge_t *gauge, time_t now)
{
	double seconds = now - gauge->time;

	_accrue_pool(gauge->pool, now);
	COP_EACH_BIT (r, gauge->pool->resources) {
		cop_dial_t *dial = &gauge->dials[r];
		double lent_by_unit = gauge->pool->dials[r].lent_by_unit;

		dial->sums[COP_TOTAL_GUARANTEED] += dial->guaranteed * seconds;
		dial->sums[COP_TOTAL_USED] += dial->used * seconds;
		dial->sums[COP_TOTAL_IDLE] += dial->spare * seconds;
		dial->sums[COP_TOTAL_BORROWED] += dial->borrowed * seconds;
		dial->sums[COP_TOTAL_LENT] +=
			dial->idle * (lent_by_unit - dial->lent_by_unit);
		dial->lent_by_unit = lent_by_unit;
	}
	gauge->time = now;
}

/* IN pooled - what the queue holds of the pool itself */
static void _set_rates(cop_gauge_t *gauge, int resource, double guaranteed,
		       double pooled)
{
	cop_pool_dial_t *all = &gauge->pool->dials[resource];
	cop_dial_t *dial = &gauge->dials[resource];
	double borrowed =
		cop_above(pooled, guaranteed) ? pooled - guaranteed : 0;
	double idle = cop_above(guaranteed, pooled) ? guaranteed - pooled : 0;

	all->guaranteed += guaranteed - dial->guaranteed;
	all->borrowed += borrowed - dial->borrowed;
	all->idle += idle - dial->idle;
	dial->guaranteed = guaranteed;
	dial->borrowed = borrowed;
	dial->idle = idle;
}

extern void cop_pool_gauge_resize(cop_pool_gauge_t *pool,
				  const cop_tres_t *size, time_t now)
{
	_accrue_pool(pool, now);
	COP_EACH_BIT (r, pool->resources)
		pool->dials[r].size = size->of[r];
}

/* Jobs that no queue takes lie in root, and borrow all that they hold. */
extern void cop_gauge_read(cop_gauge_t *gauge, time_t now)
{
	const cop_share_t *share = gauge->share;
	bool is_leaf = cop_queue_holds_jobs(share->queue);

	_accrue(gauge, now);
	COP_EACH_BIT (r, gauge->pool->resources) {
		gauge->dials[r].used = gauge->dials[r].held;
		gauge->dials[r].spare = gauge->dials[r].held_spare;
	}
	COP_EACH_BIT (r, gauge->pool->resources & share->pool->resources) {
		if (is_leaf)
			_set_rates(gauge, r, share->of[r].guaranteed,
				   share->usage.of[r][COP_USED]);
		else
			_set_rates(gauge, r, 0,
				   gauge->dials[r].used -
					   gauge->dials[r].spare);
	}
	gauge->stale = false;
}

extern void cop_gauge_stop(cop_gauge_t *gauge, time_t now)
{
	_accrue(gauge, now);
	COP_EACH_BIT (r, gauge->pool->resources)
		_set_rates(gauge, r, 0, 0);
}

extern void cop_pool_gauge_flush(cop_pool_gauge_t *pool, cop_totals_t *totals,
				 const int *index, time_t now)
{
	cop_span_t span = { cop_totals_floor(totals, totals->end), 1, { 0 } };

	_accrue_pool(pool, now);
	COP_EACH_BIT (r, pool->resources) {
		cop_cells_add(&span.cells,
			      (cop_cell_t){ COP_TOTAL_CAPACITY, index[r], 0,
					    pool->dials[r].capacity });
		pool->dials[r].capacity = 0;
	}
	cop_totals_add(totals, pool->row, &span);
	cop_cells_free(&span.cells);
}

extern void cop_gauge_flush(cop_gauge_t *gauge, cop_totals_t *totals,
			    const int *index, time_t now)
{
	_accrue(gauge, now);
	for (int total = 0; total < COP_TOTAL_CAPACITY; total++) {
		COP_EACH_BIT (r, gauge->pool->resources) {
			double *sum = &gauge->dials[r].sums[total];

			cop_cells_add(&gauge->cells,
				      (cop_cell_t){ total, index[r], 0, *sum });
			*sum = 0;
		}
	}
	cop_totals_add(totals, gauge->row,
		       &(cop_span_t){ cop_totals_floor(totals, totals->end), 1,
				      gauge->cells });
	gauge->cells.count = 0;
}
