/* view.c - the part of a ledger that someone asks for, and may see */
#include "src/common/report/view.h"

#include <string.h>

static bool _reached(const cop_view_t *view, const void *thing)
{
	return cop_map_get(&view->reached, &thing, sizeof(thing));
}

/* RET whether thing is reached for the first time */
static bool _reach(cop_view_t *view, const void *thing)
{
	if (_reached(view, thing))
		return false;
	cop_map_set(&view->reached, &thing, sizeof(thing), thing);
	return true;
}

static void _reach_assoc(cop_view_t *view, const cop_queue_assoc_t *assoc)
{
	const cop_share_t *share = assoc->share;

	if (!_reach(view, assoc))
		return;
	while (share && _reach(view, share))
		share = share->parent;
}

static bool _is_personal(const cop_view_t *view)
{
	return view->user || view->viewer.owns;
}

static bool _follows(const cop_view_t *view, const cop_job_t *job)
{
	const cop_viewer_t *viewer = &view->viewer;

	if (!job->id)
		return false;
	if (view->user &&
	    strcmp(job->parts->assoc->names[COP_USER], view->user) != 0)
		return false;
	return !viewer->owns || viewer->owns(viewer->arg, job->id);
}

static void _reach_jobs(cop_view_t *view, const cop_vec_t *jobs)
{
	COP_EACH (const cop_job_t, job, jobs) {
		if (!_follows(view, job))
			continue;
		for (size_t i = 0; i < job->part_count; i++) {
			_reach_assoc(view, job->parts[i].assoc);
			_reach_assoc(view, job->parts[i].home);
		}
	}
}

/* plan's pools have no partitions, and are what the input says. */
static bool _has_nodes(const cop_pool_t *pool)
{
	COP_EACH (const cop_partition_t, partition, &pool->partitions)
		if (cop_nodes_count(partition->nodes))
			return true;
	return !pool->partitions.count;
}

static int _choose_pool(cop_view_t *view, const cop_ledger_t *ledger,
			const char *name, cop_error_t *err)
{
	const cop_partition_t *partition =
		cop_map_get_name(&ledger->cluster.partitions, name);

	if (partition) {
		view->pool = partition->pool;
		return 0;
	}
	COP_EACH (const cop_pool_t, pool, &ledger->pools) {
		if (!strcmp(pool->name, name)) {
			view->pool = pool;
			return 0;
		}
	}
	return cop_error_set(err, "there is no partition or pool %s", name);
}

/* The name of an auto-created leaf tells who has jobs. */
static bool _may_be_named(const cop_view_t *view, const cop_queue_t *queue)
{
	COP_EACH (const cop_share_t, share, &queue->shares)
		if (cop_view_has_use(view, share))
			return true;
	return !queue->automatic;
}

static int _choose_queue(cop_view_t *view, const cop_ledger_t *ledger,
			 const char *name, cop_error_t *err)
{
	view->queue = cop_queue_find(ledger, name);
	if (!view->queue || !_may_be_named(view, view->queue))
		return cop_error_set(err, "there is no queue %s", name);
	return 0;
}

extern int cop_viewer_check(const cop_viewer_t *viewer, cop_error_t *err)
{
	if (viewer->no_pools)
		return cop_error_set(
			err,
			"PrivateData in slurm.conf shows partitions or nodes only to operators; 'coppice why' explains your own jobs");
	return 0;
}

extern int cop_view_open(cop_view_t *view, const cop_ledger_t *ledger,
			 const cop_viewer_t *viewer, const cop_filter_t *filter,
			 cop_error_t *err)
{
	*view = (cop_view_t){
		.viewer = *viewer,
		.user = filter->user,
		.queue = ledger->root,
	};
	if (cop_viewer_check(viewer, err) < 0)
		return -1;
	if (_is_personal(view)) {
		_reach_jobs(view, &ledger->running);
		_reach_jobs(view, &ledger->waiting);
	}
	if (filter->partition &&
	    _choose_pool(view, ledger, filter->partition, err) < 0)
		return -1;
	if (filter->queue)
		return _choose_queue(view, ledger, filter->queue, err);
	return 0;
}

extern void cop_view_close(cop_view_t *view)
{
	cop_map_free(&view->reached, NULL);
}

extern bool cop_view_has_pool(const cop_view_t *view, const cop_pool_t *pool)
{
	return (!view->pool || view->pool == pool) && _has_nodes(pool);
}

extern bool cop_view_has_queue(const cop_view_t *view, const cop_queue_t *queue)
{
	return cop_queue_within(queue, view->queue) ||
	       cop_queue_within(view->queue, queue);
}

extern bool cop_view_has_share(const cop_view_t *view, const cop_share_t *share)
{
	if (!cop_view_has_queue(view, share->queue))
		return false;
	if (view->user || (view->viewer.owns && share->queue->automatic))
		return _reached(view, share);
	return true;
}

extern bool cop_view_has_use(const cop_view_t *view, const cop_share_t *share)
{
	return !view->viewer.owns || _reached(view, share);
}

extern bool cop_view_has_assoc(const cop_view_t *view,
			       const cop_queue_assoc_t *assoc)
{
	return cop_queue_within(assoc->queue, view->queue) &&
	       (!view->pool || view->pool == assoc->share->pool) &&
	       (!_is_personal(view) || _reached(view, assoc));
}

extern bool cop_view_has_job(const cop_view_t *view, const cop_job_t *job)
{
	if (!_follows(view, job))
		return false;
	for (size_t i = 0; i < job->part_count; i++)
		if (cop_view_has_assoc(view, job->parts[i].assoc))
			return true;
	return false;
}
