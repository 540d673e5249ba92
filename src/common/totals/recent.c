/* recent.c - keep the queues' recent borrowing in the store, and find it there
 */
#include "src/common/totals/recent.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/share/borrowing.h"
#include "src/common/util/memory.h"

/* Of what is older, a thousandth is left. */
#define HALF_LIVES 10

typedef struct {
	cop_totals_t *sums;
	const cop_ledger_t *ledger;
} taker_t;

typedef struct {
	cop_totals_t *sums;
	time_t since;
	double half_life;
	const cop_totals_t *day;
} recall_t;

static void _add(cop_totals_t *sums, const char *pool, const char *queue,
		 const char *resource, double seconds)
{
	int index = cop_resources_add(&sums->resources, resource);
	cop_cell_t cell = { COP_TOTAL_BORROWED, index, 0, seconds };

	if (index >= 0)
		cop_totals_add(sums, cop_totals_row(sums, pool, queue, ""),
			       &(cop_span_t){ cop_totals_floor(sums, sums->end),
					      1,
					      { &cell, 1, 1 } });
}

static void _take(void *value, void *arg)
{
	const cop_borrowing_t *borrowing = value;
	const taker_t *taker = arg;

	for (int r = 0; r < taker->ledger->resources; r++)
		if (borrowing->of[r].sum > 0)
			_add(taker->sums, borrowing->pool->name,
			     borrowing->queue,
			     taker->ledger->policy->resources.names[r],
			     borrowing->of[r].sum);
}

static const cop_pool_t *_find_pool(const cop_ledger_t *ledger,
				    const char *name)
{
	COP_EACH (const cop_pool_t, pool, &ledger->pools)
		if (!strcmp(pool->name, name))
			return pool;
	return NULL;
}

static void _restore_row(const cop_totals_t *sums, const cop_totals_row_t *row,
			 double kept, cop_ledger_t *ledger)
{
	const cop_pool_t *pool = _find_pool(ledger, row->pool);

	for (int r = 0; pool && r < ledger->resources; r++) {
		int index = cop_resources_find(
			&sums->resources, ledger->policy->resources.names[r]);

		if (index < 0)
			continue;
		COP_EACH (const cop_span_t, span, &row->spans)
			cop_borrowing_add(
				ledger, pool, row->queue, r,
				kept * cop_cells_get(&span->cells,
						     COP_TOTAL_BORROWED,
						     index));
	}
}

/*
 * What an hour has is taken to lie evenly over the part of it that was counted.
 * RET what is left now of one resource second in each hour of the span
 */
static double _worth(const recall_t *recall, const cop_span_t *span)
{
	time_t end =
		COP_MIN(span->start + span->steps * COP_HOUR, recall->day->end);
	time_t now = recall->sums->end;
	double worth = 0;

	for (time_t hour = span->start; hour < end; hour += COP_HOUR) {
		time_t first = COP_MAX(hour, recall->day->start);
		time_t from = COP_MAX(first, recall->since);
		time_t last = COP_MIN(hour + COP_HOUR, end);
		time_t to = COP_MIN(last, now);

		if (from < to)
			worth += cop_borrowing_of_span(to - from,
						       recall->half_life) *
				 exp2((to - now) / recall->half_life) /
				 (last - first);
	}
	return worth;
}

/* A leaf's own name may have dots; those of its ancestors part the levels. */
static void _add_to_all_above(cop_totals_t *sums, const cop_totals_row_t *row,
			      const char *resource, double seconds)
{
	char *name = cop_strdup(row->parent), *dot;

	do {
		_add(sums, row->pool, name, resource, seconds);
		if ((dot = strrchr(name, '.')))
			*dot = '\0';
	} while (dot);
	free(name);
}

static void _recall_row(const recall_t *recall, const cop_totals_row_t *row)
{
	const cop_resources_t *resources = &recall->day->resources;
	double seconds[COP_MAX_RESOURCES] = { 0 };

	COP_EACH (const cop_span_t, span, &row->spans) {
		double worth = _worth(recall, span);

		for (int r = 0; r < resources->count; r++)
			seconds[r] +=
				worth * cop_cells_get(&span->cells,
						      COP_TOTAL_BORROWED, r);
	}
	for (int r = 0; r < resources->count; r++) {
		if (seconds[r] <= 0)
			continue;
		_add(recall->sums, row->pool, row->queue, resources->names[r],
		     seconds[r]);
		if (strcmp(row->parent, "root") != 0)
			_add_to_all_above(recall->sums, row,
					  resources->names[r], seconds[r]);
	}
}

static void _recall_day(recall_t *recall, const cop_store_t *store, time_t day)
{
	cop_tally_t *tally = cop_store_day(store, day);

	if (!tally)
		return;
	recall->day = tally->totals;
	COP_EACH (const cop_totals_row_t, row, &tally->totals->rows)
		if (*row->parent)
			_recall_row(recall, row);
	cop_tally_destroy(tally);
}

extern cop_tally_t *cop_recent_take(cop_ledger_t *ledger)
{
	cop_tally_t *recent = cop_tally_create(ledger->now);

	cop_borrowings_accrue(ledger);
	cop_map_walk(&ledger->borrowings, _take,
		     &(taker_t){ recent->totals, ledger });
	return recent;
}

extern void cop_recent_restore(const cop_tally_t *recent, cop_ledger_t *ledger)
{
	double age = COP_MAX(ledger->now - recent->totals->end, 0);
	double kept = exp2(-age / ledger->policy->usage_half_life);

	COP_EACH (const cop_totals_row_t, row, &recent->totals->rows)
		_restore_row(recent->totals, row, kept, ledger);
}

extern cop_tally_t *cop_recent_recall(const cop_store_t *store, time_t since,
				      time_t until, int64_t half_life,
				      bool (*go_on)(void))
{
	time_t reach =
		COP_MIN(HALF_LIVES * half_life, COP_STORE_DAYS * COP_DAY);
	cop_tally_t *recent = cop_tally_create(until);
	recall_t recall = { .sums = recent->totals,
			    .since = COP_MAX(since, until - reach),
			    .half_life = half_life };

	for (time_t day = recall.since - recall.since % COP_DAY; day < until;
	     day += COP_DAY) {
		if (!go_on()) {
			cop_tally_destroy(recent);
			return NULL;
		}
		_recall_day(&recall, store, day);
	}
	return recent;
}
