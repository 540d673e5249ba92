/* meter.c - count what a ledger's queues have and do into totals */
#include "src/common/totals/meter.h"

#include <stdlib.h>

#include "src/common/ledger/suspension.h"
#include "src/common/totals/delay.h"
#include "src/common/totals/gauge.h"
#include "src/common/totals/grounds.h"
#include "src/common/util/memory.h"

struct cop_meter {
	cop_totals_t *totals;
	cop_ledger_t *ledger;
	time_t now, step_ends;

	cop_mask_t resources; /* those of the ledger that are counted */
	int index[COP_MAX_RESOURCES]; /* of each in the totals */
	int gpu; /* the ledger's gres/gpu, or -1 */

	cop_pool_gauge_t *cluster;
	cop_vec_t pools; /* cop_pool_gauge_t, as in the ledger */
	cop_vec_t gauges, stale;
};

static cop_pool_gauge_t *_create_pool_gauge(const cop_meter_t *meter,
					    const char *name)
{
	cop_pool_gauge_t *pool =
		cop_calloc(1, sizeof(*pool) + meter->ledger->resources *
						      sizeof(cop_pool_dial_t));

	pool->row = cop_totals_row(meter->totals, name, "", "");
	pool->row->holders++;
	pool->time = meter->now;
	pool->resources = meter->resources;
	return pool;
}

static cop_pool_gauge_t *_pool_gauge(cop_meter_t *meter, const cop_pool_t *pool)
{
	while (meter->pools.count <= pool->index) {
		const cop_pool_t *next =
			meter->ledger->pools.items[meter->pools.count];

		cop_vec_add(&meter->pools,
			    _create_pool_gauge(meter, next->name));
	}
	return meter->pools.items[pool->index];
}

/* RET the share's gauge, which is made if it is new */
static cop_gauge_t *_gauge(cop_meter_t *meter, cop_share_t *share)
{
	const cop_queue_t *queue = share->queue;
	cop_gauge_t *gauge = share->gauge;

	if (gauge)
		return gauge;
	gauge = cop_calloc(1, sizeof(*gauge) + meter->ledger->resources *
						       sizeof(cop_dial_t));
	gauge->share = share;
	gauge->pool = _pool_gauge(meter, share->pool);
	gauge->row =
		cop_totals_row(meter->totals, share->pool->name, queue->name,
			       queue->parent ? queue->parent->name : "");
	gauge->row->holders++;
	gauge->time = meter->now;
	gauge->place = meter->gauges.count;
	cop_vec_add(&meter->gauges, gauge);
	return share->gauge = gauge;
}

static void _free_gauge(void *item)
{
	cop_gauge_t *gauge = item;

	gauge->share->gauge = NULL;
	gauge->row->holders--;
	cop_cells_free(&gauge->cells);
	free(gauge);
}

static cop_gauge_t *_touch(cop_meter_t *meter, cop_share_t *share)
{
	cop_gauge_t *gauge = _gauge(meter, share);

	if (!gauge->stale)
		cop_vec_add(&meter->stale, gauge);
	gauge->stale = true;
	return gauge;
}

static void _touch_leaves(cop_meter_t *meter, const cop_queue_t *queue,
			  const cop_pool_t *pool)
{
	if (cop_queue_holds_jobs(queue))
		_touch(meter, cop_queue_share(queue, pool));
	COP_EACH (const cop_queue_t, child, &queue->children)
		_touch_leaves(meter, child, pool);
}

/* A job that comes or goes moves the charge for idle parts of closed nodes. */
static void _touch_neighbours(cop_meter_t *meter, const cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_t *node =
			&meter->ledger->cluster
				 .nodes[alloc->node_allocs[i].node];

		if (node->closers)
			COP_EACH_NODE_JOB (entry, node)
				_touch(meter, entry->job->parts->assoc->share);
	}
}

/* By its nodes, which stay the same for as long as the job is charged */
static bool _is_idle(const cop_job_t *job)
{
	return job->alloc->on[COP_SPARE];
}

static void _charged(void *arg, const cop_job_t *job, int sign)
{
	cop_meter_t *meter = arg;
	cop_gauge_t *gauge = _touch(meter, job->parts->assoc->share);
	const cop_tres_t *held = job->alloc->total;

	COP_EACH_BIT (r, held->has) {
		gauge->dials[r].held += sign * held->of[r];
		if (_is_idle(job))
			gauge->dials[r].held_spare += sign * held->of[r];
	}
	if (meter->ledger->closers)
		_touch_neighbours(meter, job->alloc);
}

static void _divided(void *arg, const cop_pool_t *pool)
{
	cop_meter_t *meter = arg;

	cop_pool_gauge_resize(_pool_gauge(meter, pool), &pool->total,
			      meter->now);
	_touch_leaves(meter, meter->ledger->root, pool);
}

static void _measured(void *arg)
{
	cop_meter_t *meter = arg;

	cop_pool_gauge_resize(meter->cluster, &meter->ledger->capacity,
			      meter->now);
}

static void _count(cop_gauge_t *gauge, cop_total_t total, double value)
{
	cop_cells_add(&gauge->cells, (cop_cell_t){ total, 0, 0, value });
}

static void _served(void *arg, cop_share_t *share, int64_t waited)
{
	cop_gauge_t *gauge = _gauge(arg, share);

	_count(gauge, COP_TOTAL_CLAIMS, 1);
	_count(gauge, COP_TOTAL_CLAIM_WAIT, waited);
	_count(gauge, COP_TOTAL_LONGEST_CLAIM_WAIT, waited);
}

static void _forgetting(void *arg, cop_share_t *share)
{
	cop_meter_t *meter = arg;
	cop_vec_t *gauges = &meter->gauges;
	cop_gauge_t *gauge = share->gauge, *last;

	if (!gauge)
		return;
	if (gauge->stale)
		cop_vec_remove(&meter->stale, gauge);
	cop_gauge_stop(gauge, meter->now);
	cop_gauge_flush(gauge, meter->totals, meter->index, meter->now);
	last = gauges->items[gauges->count - 1];
	last->place = gauge->place;
	gauges->items[last->place] = last;
	cop_vec_truncate(gauges, gauges->count - 1);
	_free_gauge(gauge);
}

static const cop_observer_t observer = {
	.charged = _charged,
	.measured = _measured,
	.divided = _divided,
	.served = _served,
	.forgetting = _forgetting,
};

static void _choose_resources(cop_meter_t *meter)
{
	const cop_resources_t *names = &meter->ledger->policy->resources;

	for (int r = 0; r < names->count; r++) {
		meter->index[r] = cop_resources_add(&meter->totals->resources,
						    names->names[r]);
		if (meter->index[r] >= 0 && r != COP_JOBS && r != COP_NODE)
			meter->resources |= COP_BIT(r);
	}
	meter->gpu = cop_resources_find(names, "gres/gpu");
}

/* A suspended job that is requeued loses the work of its CPUs too. */
static const cop_tres_t *_amounts(const cop_job_t *job, cop_total_t total)
{
	if (total == COP_TOTAL_LOST && job->suspension)
		return job->suspension->alloc->total;
	return job->alloc->total;
}

static void _add_amounts(cop_meter_t *meter, const cop_job_t *job,
			 cop_total_t total, double seconds)
{
	cop_gauge_t *gauge = _gauge(meter, job->parts->assoc->share);
	const cop_tres_t *held = _amounts(job, total);

	COP_EACH_BIT (r, held->has & meter->resources)
		gauge->dials[r].sums[total] += held->of[r] * seconds;
}

extern cop_meter_t *cop_meter_create(cop_totals_t *totals, cop_ledger_t *ledger)
{
	cop_meter_t *meter = cop_calloc(1, sizeof(*meter));

	meter->totals = totals;
	meter->ledger = ledger;
	meter->now = totals->end;
	meter->step_ends = cop_totals_floor(totals, meter->now) + totals->step;
	_choose_resources(meter);
	meter->cluster = _create_pool_gauge(meter, "");
	_measured(meter);
	COP_EACH (const cop_pool_t, pool, &ledger->pools)
		_divided(meter, pool);
	COP_EACH (const cop_job_t, job, &ledger->running)
		_charged(meter, job, 1);
	ledger->observer = &observer;
	ledger->observer_arg = meter;
	return meter;
}

extern void cop_meter_destroy(cop_meter_t *meter)
{
	if (!meter)
		return;
	cop_meter_flush(meter);
	meter->ledger->observer = NULL;
	cop_vec_free(&meter->stale, NULL);
	cop_vec_free(&meter->gauges, _free_gauge);
	cop_vec_free(&meter->pools, free);
	free(meter->cluster);
	free(meter);
}

extern void cop_meter_read(cop_meter_t *meter)
{
	COP_EACH (cop_gauge_t, gauge, &meter->stale)
		cop_gauge_read(gauge, meter->now);
	cop_vec_truncate(&meter->stale, 0);
}

extern void cop_meter_catch_up(cop_meter_t *meter, time_t until)
{
	const cop_totals_t *totals = meter->totals;

	while (meter->step_ends <= until) {
		meter->now = meter->step_ends;
		cop_meter_flush(meter);
		meter->step_ends =
			cop_totals_floor(totals, meter->now) + totals->step;
	}
	meter->now = COP_MAX(meter->now, until);
}

extern void cop_meter_advance(cop_meter_t *meter, time_t until)
{
	if (until <= meter->now)
		return;
	cop_meter_read(meter);
	cop_meter_catch_up(meter, until);
}

extern void cop_meter_flush(cop_meter_t *meter)
{
	cop_totals_t *totals = meter->totals;

	cop_pool_gauge_flush(meter->cluster, totals, meter->index, meter->now);
	COP_EACH (cop_pool_gauge_t, pool, &meter->pools)
		cop_pool_gauge_flush(pool, totals, meter->index, meter->now);
	COP_EACH (cop_gauge_t, gauge, &meter->gauges)
		cop_gauge_flush(gauge, totals, meter->index, meter->now);
	totals->end = meter->now;
}

extern time_t cop_meter_time(const cop_meter_t *meter)
{
	return meter->now;
}

extern void cop_meter_note_job(cop_meter_t *meter, const cop_job_t *job)
{
	_count(_gauge(meter, job->parts->assoc->share), COP_TOTAL_JOBS,
	       COP_MAX(job->tasks, 1));
}

extern void cop_meter_note_finish(cop_meter_t *meter, const cop_job_t *job,
				  int64_t delay)
{
	cop_cells_t *cells = &_gauge(meter, job->parts->assoc->share)->cells;
	int size = cop_job_size(meter->ledger, job);

	cop_cells_add(cells, (cop_cell_t){ COP_TOTAL_FINISHED, size,
					   cop_delay_bin(delay), 1 });
	cop_cells_add(cells, (cop_cell_t){ COP_TOTAL_DELAY, size, 0,
					   COP_MAX(delay, 0) });
}

extern void cop_meter_note_preemption(cop_meter_t *meter, const cop_job_t *job,
				      int64_t seconds_lost, const char *grounds)
{
	int kind = cop_counted_grounds_find(grounds);
	cop_share_t *share = job->parts->assoc->share;
	const double *held = _amounts(job, COP_TOTAL_LOST)->of;

	cop_cells_add(&_gauge(meter, share)->cells,
		      (cop_cell_t){ COP_TOTAL_PREEMPTIONS, kind, 0, 1 });
	share->history.ended[kind]++;
	_add_amounts(meter, job, COP_TOTAL_LOST, seconds_lost);
	share->history.cpu_lost += held[COP_CPU] * seconds_lost;
	if (meter->gpu >= 0)
		share->history.gpu_lost += held[meter->gpu] * seconds_lost;
}

extern void cop_meter_amend_use(cop_meter_t *meter, const cop_job_t *job,
				int64_t seconds)
{
	_add_amounts(meter, job, COP_TOTAL_USED, seconds);
	if (_is_idle(job))
		_add_amounts(meter, job, COP_TOTAL_IDLE, seconds);
}

extern void cop_meter_take_back(cop_meter_t *meter, const cop_job_t *job,
				int64_t seconds)
{
	cop_gauge_t *gauge = _gauge(meter, job->parts->assoc->share);
	const cop_tres_t *held = job->alloc->total;

	cop_meter_amend_use(meter, job, -seconds);
	if (_is_idle(job))
		return;
	COP_EACH_BIT (r, held->has & meter->resources)
		gauge->dials[r].sums[COP_TOTAL_BORROWED] -=
			fmin(held->of[r], gauge->dials[r].borrowed) * seconds;
}
