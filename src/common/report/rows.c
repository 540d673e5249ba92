/* rows.c - copy each queue's figures out of the ledger */
#include "src/common/report/rows.h"

#include <stdlib.h>

#include "src/common/order/turns.h"
#include "src/common/share/borrowing.h"
#include "src/common/share/share.h"
#include "src/common/totals/totals.h"
#include "src/common/util/memory.h"

typedef struct {
	const cop_ledger_t *ledger;
	const cop_whatif_t *demand;
	cop_status_t *status;
	cop_view_t view;
	cop_map_t rows; /* by share */
	cop_map_t pool_rows; /* by pool */
	cop_pool_row_t *pool;
	cop_round_t round;
} copier_t;

static void _copy_resource(const copier_t *copier, const cop_share_t *share,
			   int r, cop_queue_row_t *row)
{
	const cop_ledger_t *ledger = copier->ledger;
	const cop_tres_share_t *tres_share = &share->of[r];
	const double *of = share->usage.of[r];
	double assured = fmin(share->assured.of[r][COP_USED], of[COP_USED]);
	double idle = cop_share_idle_use(ledger, share, r);
	double figures[COP_FIGURES] = {
		[COP_FIGURE_GUARANTEED] = tres_share->guaranteed,
		[COP_FIGURE_MAX] = tres_share->max,
		[COP_FIGURE_USED] = of[COP_USED],
		[COP_FIGURE_PENDING] =
			cop_share_demand(share, r, copier->demand),
		[COP_FIGURE_TARGET] = tres_share->target,
		[COP_FIGURE_RECLAIM] =
			cop_round_take(ledger, &copier->round, share, r),
		[COP_FIGURE_BORROWED] =
			fmax(of[COP_USED] - tres_share->guaranteed, 0),
		[COP_FIGURE_GUEST_USED] = of[COP_GUEST] - idle,
		[COP_FIGURE_OF_GUARANTEED] = assured,
		[COP_FIGURE_OF_BORROWED] = of[COP_USED] - assured,
		[COP_FIGURE_OF_IDLE] = idle,
		[COP_FIGURE_USER_PART] = cop_team_part(share, r),
		[COP_FIGURE_RECENT_BORROWING] =
			cop_share_recent_borrowing(share, r) / COP_HOUR,
		[COP_FIGURE_WEIGHT_FACTOR] = cop_share_weight_factor(share, r),
	};

	if (row->owner) {
		figures[COP_FIGURE_OWN_TOTAL] = share->queue->own_total->of[r];
		figures[COP_FIGURE_OWN_USED] =
			share->queue->own_use.of[r][COP_USED];
	}
	for (int figure = 0; figure < COP_FIGURES; figure++)
		row->figures[cop_figure_at(copier->status, figure) + r] =
			figures[figure];
}

static cop_queue_row_t *_add_row(copier_t *copier, const cop_share_t *share,
				 cop_queue_row_t *parent)
{
	const cop_queue_t *queue = share->queue;
	size_t figures = cop_figure_at(copier->status, COP_FIGURES);
	cop_queue_row_t *row =
		cop_calloc(1, sizeof(*row) + figures * sizeof(double));

	row->name = cop_strdup(queue->name);
	row->conf = queue->conf;
	row->parent = parent;
	row->automatic = queue->automatic;
	row->leaf = cop_queue_holds_jobs(queue);
	row->express = cop_queue_is_express(copier->ledger, queue);
	row->owner = share->has_own_nodes;
	row->timed = cop_timed_share(share);
	row->shows_use = cop_view_has_use(&copier->view, share);
	COP_EACH_BIT (r, copier->pool->resources)
		_copy_resource(copier, share, r, row);
	cop_vec_add(&copier->pool->queues, row);
	return row;
}

/* A queue that is out of view is counted in the nearest row above it. */
static void _copy_share(copier_t *copier, const cop_share_t *share,
			cop_queue_row_t *row)
{
	if (!row || cop_view_has_share(&copier->view, share))
		row = _add_row(copier, share, row);
	cop_map_set(&copier->rows, &share, sizeof(void *), row);
	for (cop_queue_row_t *up = row; up; up = up->parent)
		cop_reclaim_counts_add(&up->history, &share->history);
	COP_EACH (const cop_queue_t, child, &share->queue->children)
		_copy_share(copier, cop_queue_share(child, share->pool), row);
}

static void _find_unqueued(const cop_share_t *root, cop_tres_t *unqueued)
{
	COP_EACH_BIT (r, root->pool->resources) {
		double left = root->usage.of[r][COP_USED];

		COP_EACH (const cop_queue_t, child, &root->queue->children)
			left -= cop_queue_share(child, root->pool)
					->usage.of[r][COP_USED];
		cop_tres_set(unqueued, r, cop_above(left, 0) ? left : 0);
	}
}

/* A pool whose nodes all have owners shares nothing out, yet jobs use it. */
static cop_mask_t _shown_resources(const cop_ledger_t *ledger,
				   const cop_pool_t *pool)
{
	cop_mask_t owned = 0;

	if (pool->resources)
		return pool->resources;
	COP_EACH (const cop_queue_t, queue, &ledger->owners)
		if (cop_queue_share(queue, pool)->has_own_nodes)
			owned |= queue->own_total->has;
	return owned & (COP_BIT(COP_CPU) | COP_BIT(COP_MEM) | ledger->gres);
}

static void _copy_pool(copier_t *copier, const cop_pool_t *pool)
{
	const cop_share_t *root = cop_queue_share(copier->ledger->root, pool);
	cop_pool_row_t *row = cop_calloc(1, sizeof(*row));

	row->name = cop_strdup(pool->name);
	row->resources = _shown_resources(copier->ledger, pool);
	row->charge = pool->conf ? pool->conf->charge : COP_CHARGE_ALLOCATED;
	cop_usage_init(&row->outside, copier->ledger->resources);
	cop_map_set(&copier->pool_rows, &pool, sizeof(void *), row);
	COP_EACH (const cop_partition_t, partition, &pool->partitions)
		cop_vec_add(&row->partitions, cop_strdup(partition->name));
	if (!copier->status->partial)
		_find_unqueued(root, &row->unqueued);
	cop_vec_add(&copier->status->pools, row);
	copier->pool = row;
	cop_round_measure(copier->ledger, pool, copier->demand, &copier->round);
	_copy_share(copier, root, NULL);
}

/* RET whether the node is a part of the pool's size */
static bool _counts_for(const cop_node_t *node, const cop_pool_t *pool)
{
	if (!node->usable || node->reserved->of[COP_NODE] > 0)
		return false;
	COP_EACH (const cop_pool_t, its, &node->pools)
		if (its == pool)
			return true;
	return false;
}

/* A job goes on running when its node is drained, reserved or moved. */
static void _add_outside(const copier_t *copier, const cop_job_t *job)
{
	const cop_pool_t *pool = job->parts->assoc->share->pool;
	cop_pool_row_t *row =
		cop_map_get(&copier->pool_rows, &pool, sizeof(void *));

	if (!row || job->reserved)
		return;
	for (uint32_t i = 0; i < job->alloc->count; i++) {
		const cop_node_alloc_t *node_alloc =
			&job->alloc->node_allocs[i];

		if (node_alloc->ownership != COP_SHARED ||
		    _counts_for(
			    &copier->ledger->cluster.nodes[node_alloc->node],
			    pool))
			continue;
		cop_usage_add(&row->outside, COP_USED,
			      cop_node_alloc_charge(node_alloc), 1, NULL);
		cop_usage_count_node(&row->outside, node_alloc->node, 1);
	}
}

static void _destroy_queue_row(void *item)
{
	cop_queue_row_t *row = item;

	cop_vec_free(&row->users, cop_user_row_destroy);
	free(row->name);
	free(row);
}

static void _destroy_pool_row(void *item)
{
	cop_pool_row_t *row = item;

	cop_usage_free(&row->outside);
	cop_vec_free(&row->partitions, free);
	cop_vec_free(&row->queues, _destroy_queue_row);
	free(row->name);
	free(row);
}

extern cop_status_t *cop_status_take(const cop_order_t *order,
				     const cop_viewer_t *viewer,
				     const cop_filter_t *filter, bool preempts,
				     cop_error_t *err)
{
	const cop_ledger_t *ledger = order->ledger;
	copier_t copier = { .ledger = ledger, .demand = &order->demand };

	if (cop_view_open(&copier.view, ledger, viewer, filter, err) < 0)
		goto done;
	copier.status = cop_calloc(1, sizeof(*copier.status));
	copier.status->policy = ledger->policy;
	copier.status->partial = viewer->owns;
	COP_EACH (const cop_pool_t, pool, &ledger->pools)
		if (cop_view_has_pool(&copier.view, pool))
			_copy_pool(&copier, pool);
	COP_EACH (const cop_job_t, job, &ledger->running)
		_add_outside(&copier, job);
	cop_jobs_count(order, preempts, &copier.rows);
	copier.status->claims = cop_claims_list(order, &copier.view);
	cop_running_take(copier.status, ledger, &copier.view);
	cop_users_take(ledger, &copier.view, &copier.rows);
	cop_limits_take(copier.status, ledger, &copier.view);
done:
	cop_map_free(&copier.pool_rows, NULL);
	cop_map_free(&copier.rows, NULL);
	cop_view_close(&copier.view);
	return copier.status;
}

extern void cop_status_destroy(cop_status_t *status)
{
	if (!status)
		return;
	cop_vec_free(&status->pools, _destroy_pool_row);
	cop_vec_free(&status->limits, cop_limit_row_destroy);
	json_object_put(status->claims);
	json_object_put(status->running);
	free(status);
}
